"""Features of what kind of verb a connective's clause has, from a model-written list.

The kind hints at the sense: *as she said* gives a manner, *as prices rose* a time, and *as it cost nothing* a cause.
The list also finds verbs that the rough word classes take for nouns, as in *as the population ages*.
Stored models were trained with this list, so it must not change. To use other words, add a new feature group.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from mtconn.classifier.features.batch import Batch
from mtconn.classifier.features.columns import Column, each, named
from mtconn.classifier.features.verbs import AUXILIARY_WORDS, place_in_sentence

# The verbs of each kind. Irregular forms are listed, and `_forms` makes the regular ones.
# If two kinds have the same form, the earlier kind gets it.
_VERBS = {
    "saying": "acknowledge admit advise allege announce argue ask assert attest call claim comment conclude confirm "
    "declare define demonstrate describe discuss dub emphasise emphasize explain forecast highlight hint illustrate "
    "imply indicate insist instruct joke maintain mention name note observe order outline phrase point preach predict "
    "promise propose prove put quote recall recommend reiterate remark remind repeat report request reveal said say "
    "show shown specify state stipulate stress suggest taught teach tell term testify told underline warn write "
    "written wrote",
    "knowing": "appear assume believe deserve discover expect fear find found guess happen hear heard hope imagine "
    "intend knew know known learn learnt like notice plan please prefer realise realize recognise recognize remember "
    "saw see seem seen suppose suspect think thought understand understood wish",
    "changing": "accelerate advance age approach became become burn change climb collapse continue cool darken dawn "
    "decline decrease deepen deteriorate develop diminish draw drew drop dry dwindle ease emerge erode escalate "
    "evolve expand fade fall fallen fell freeze froze gain get go gone got grew grow grown heat improve increase "
    "intensify lengthen loom mature melt mount multiply narrow near pass plunge proceed progress rally rebound recede "
    "recover ripen rise risen rose settle shift shrank shrink slid slide slow slump soar spread strengthen subside "
    "surge swell thicken tighten tumble unfold wane warm weaken went widen worsen",
    "moving": "arrive board came carry come crawl cross depart descend disappear drift drive drove enter exit fled "
    "flee flew flow fly follow gather head hurry jump land lead leap leave led left march move pour pull push race "
    "ran reach return ride rode roll run rush sail step stroll swam sweep swept swim travel turn walk wander",
    "doing": "ate await bathe began begin browse celebrate chat clean close cook cry dance drank dress drink eat end "
    "finish hand held hit hold kiss knock laugh lay lie lift listen look meet met open paint pick play pray rang read "
    "rest ring sang sat scream shop shout shut sing sit sleep slept smile speak spoke stand stare start stir stood "
    "strike struck study talk threw throw type visit wait wash watch wave work",
    "striving": "aim attempt battle bid brace chase cope deal embark face fight fought gear grapple ponder prepare "
    "pursue scramble search seek sought strive strove struggle tackle try vie weigh",
    "being": "address affect allow apply belong cause concern consist constitute contain contravene cost cover damage "
    "depend enable ensure exist fail feel felt fit forget forgot give guarantee harm hate help hurt include involve "
    "lack live lose lost love matter mean meant miss need offer own prevent provide reduce reflect refuse relate "
    "remain represent require serve suit support tend threaten undermine want",
}
# A word that follows one of these classes is a noun or an infinitive: *the rise*, *to rise*.
_BEFORE_NO_VERB = frozenset({"DT", "PRP$", "IN", "TO", "POS", "JJ"})
_FORMS_OF_BE = frozenset("is are am 'm 're was were isn aren wasn weren".split())
_ENDINGS = ("ing", "ed", "s")
_LONGEST_COUNTED = 3


def verb_kinds(batch: Batch) -> list[Column]:
    words = batch.words
    kinds = words.map(_kind_of_form().get)
    is_listed = kinds.codes > 0
    # Rolling by one gives each token the flag of the token before it.
    is_ruled_out = np.roll(batch.classes.among(_BEFORE_NO_VERB), 1)
    is_verb = is_listed & ~is_ruled_out

    clause = batch.clause_after
    verb_at = clause.first(is_verb)
    kind = clause.at(kinds, verb_at, "none")
    ending = each(_ending, clause.at(words, verb_at))
    distance = each(int.bit_length, verb_at - clause.start)
    words_after_verb = np.clip(clause.end - verb_at - 1, 0, _LONGEST_COUNTED)
    before_verb = clause.up_to(verb_at)
    has_auxiliary = before_verb.has(words.among(AUXILIARY_WORDS))
    has_be = before_verb.has(words.among(_FORMS_OF_BE))

    before, _ = batch.segment
    earlier_kind = before.at(kinds, before.last(is_verb), "none")
    place = place_in_sentence(batch, batch.is_finite)
    return [
        named("k {}", kind),
        named("k {} {}", kind, place),
        named("k {} distance={}", kind, distance),
        named("k {} rest={}", kind, words_after_verb),
        named("k {} form={} {} {}", kind, ending, has_auxiliary, has_be),
        named("k {} then={}", kind, clause.at(batch.classes, verb_at + 1)),
        named("k {} earlier={}", kind, earlier_kind),
        named("k earlier={}", earlier_kind),
        named("k distance={} ending={} {}", distance, ending, place),
    ]


def _ending(word: str) -> str:
    return next(filter(word.endswith, _ENDINGS), "")


@cache
def _kind_of_form() -> dict[str, str]:
    kinds: dict[str, str] = {}
    for kind, verbs in _VERBS.items():
        for verb in verbs.split():
            for form in _forms(verb):
                kinds.setdefault(form, kind)
    return kinds


def _forms(verb: str) -> Iterator[str]:
    """Every spelling that the rules of English might give. Those that are no words do no harm."""
    yield from (verb, f"{verb}s", f"{verb}es")
    with_doubled_letter = verb + verb[-1]
    for stem in (verb.removesuffix("e"), with_doubled_letter):
        yield from (f"{stem}ed", f"{stem}ing")
    if verb.endswith("y"):
        stem = verb.removesuffix("y")
        yield from (f"{stem}ies", f"{stem}ied")
