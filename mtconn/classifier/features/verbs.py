"""Features of the verb groups in a connective's own clause and in the main one.

Tense and aspect tell most senses apart: *since it was late* gives a cause, and *has rained since we came* a time.
"""

from typing import NamedTuple

import numpy as np

from mtconn.classifier.features.batch import Batch, Stretch
from mtconn.classifier.features.columns import Column, Flags, Numbers, first_that_holds, named

_AUXILIARIES = {
    "is": "is are am 's 're 'm isn aren",
    "was": "was were wasn weren",
    "been": "been",
    "be": "be being",
    "has": "has have 've hasn haven",
    "had": "had hadn",
    "do": "do does don doesn",
    "did": "did didn",
    "will": "will 'll won shall",
    "can": "can cannot could couldn may might must mustn should shouldn would wouldn 'd ought",
}
_KIND_OF_AUXILIARY = {word: kind for kind, words in _AUXILIARIES.items() for word in words.split()}
AUXILIARY_WORDS = frozenset(_KIND_OF_AUXILIARY)
_FINITE_AUXILIARIES = frozenset(_AUXILIARIES) - {"been", "be"}
_NEGATIONS = frozenset("not 't n't no never cannot nobody nothing none hardly".split())
# After one of these, a connective opens a sentence as it does at the start.
_LEADING_WORDS = frozenset('but and that because so yet even just ever " however also then now'.split())
_COMMANDS = frozenset({"please", "let", "don", "do"})
_LONGEST_COUNTED = 4


class _VerbGroup(NamedTuple):
    """For *has not been sleeping*: the `tense` is `has`, the `form` is `has been VBG`, and the `head` is *sleeping*."""

    tense: Column
    form: Column
    head: Column
    head_at: Numbers
    is_negated: Flags


def verb_groups(batch: Batch) -> list[Column]:
    words, classes = batch.words, batch.classes
    kinds = _kinds(batch)
    is_finite = batch.is_finite | kinds.among(_FINITE_AUXILIARIES)
    before, after = batch.segment
    place = place_in_sentence(batch, is_finite)
    opens = place.among({"first"})

    own_clause = batch.clause_after
    own_verb_at = own_clause.first(is_finite)
    own = _verb_group(batch, kinds, own_clause, own_verb_at)
    subject = own_clause.nth(words, 0).where(own_clause.head(1).has(classes.among({"PRP", "EX"})), "noun")
    words_after_head = np.clip(own_clause.end - own.head_at - 1, 0, _LONGEST_COUNTED)
    class_after_head = own_clause.at(classes, own.head_at + 1)

    following = after.starting_at(own_clause.end + 1)
    main_clause = following.where(opens, before)
    main_verb_at = np.where(opens, following.first(is_finite), before.last(is_finite))
    main = _verb_group(batch, kinds, main_clause, main_verb_at)
    is_command = main_clause.head(1).has(words.among(_COMMANDS) | classes.among({"VB"}))

    return [
        named("v own={}", own.form),
        named("v main={}", main.form),
        named("v {} own={}", place, own.form),
        named("v {} main={}", place, main.form),
        named("v forms={} / {}", own.form, main.form),
        named("v {} tenses={} {}", place, own.tense, main.tense),
        named("v {} negated={} {}", place, own.is_negated, main.is_negated),
        named("v {} command={} {}", place, is_command, own.tense),
        named("v {} subject={} {}", place, subject, own.tense),
        named("v head={}", own.head),
        named("v head={} then={}", own.head, class_after_head),
        named("v main head={}", main.head),
        named("v rest={} {} {}", own.tense, words_after_head, class_after_head),
    ]


def place_in_sentence(batch: Batch, is_finite: Flags) -> Column:
    """Whether the connective stands `first`, after a `comma`, or `inside` a clause."""
    before, _ = batch.segment
    opens = _opens_its_sentence(batch, before, is_finite)
    return first_that_holds({"first": opens, "comma": before.tail(1).has(batch.is_comma)}, "inside")


def _kinds(batch: Batch) -> Column:
    """Each token's kind of auxiliary, or else its word class."""
    auxiliaries = batch.words.map(_KIND_OF_AUXILIARY.get)
    # The 's of "Tom's car" is no verb.
    is_auxiliary = (auxiliaries.codes > 0) & ~batch.classes.among({"POS"})
    return auxiliaries.where(is_auxiliary, batch.classes)


def _opens_its_sentence(batch: Batch, before: Stretch, is_finite: Flags) -> Flags:
    """Whether the main clause is still to come. A command such as *wait here* has no finite verb, but is one."""
    has_verb = before.has(is_finite | batch.classes.among({"VB"}))
    last_word = before.at(batch.words, before.last(~batch.is_comma))
    is_embedded = last_word.among({"that", "because", "but"})
    is_only_lead = (before.length == 0) | last_word.among(_LEADING_WORDS) | before.tail(1).has(batch.is_comma)
    opens: Flags = is_embedded | (is_only_lead & ~has_verb)
    return opens


def _verb_group(batch: Batch, kinds: Column, clause: Stretch, verb_at: Numbers) -> _VerbGroup:
    """The group that starts at `verb_at`. Adverbs inside it are passed over."""
    is_negation = batch.words.among(_NEGATIONS)
    counts = ~(is_negation | batch.classes.among({"RB"}))
    is_auxiliary = kinds.among(_AUXILIARIES)
    has_verb = (clause.start <= verb_at) & (verb_at < clause.end)

    places = [np.where(has_verb, verb_at, clause.end)]
    for _ in range(2):
        # Only an auxiliary leads on to another word of the group.
        following = clause.starting_at(places[-1] + 1).first(counts)
        leads_on = is_auxiliary.take(places[-1], mode="clip")
        places.append(np.where(leads_on, following, clause.end))
    first, second, third = (clause.at(kinds, place) for place in places)

    head_at = places[0]
    for place in places[1:]:
        head_at = np.where(place < clause.end, place, head_at)
    # `map` gives equal forms one code.
    form = named("{} {} {}", first, second, third).map(str.strip)
    return _VerbGroup(first.map(str), form, clause.at(batch.words, head_at), head_at, clause.has(is_negation))
