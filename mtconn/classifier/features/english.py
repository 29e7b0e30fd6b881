"""Features of English grammar from rough tags alone: the shape of two clauses, what a word governs, and tense.

Tense and time are found by rule, where the 2012 paper used Tarsqi.
"""

import re
from typing import NamedTuple

import numpy as np

from mtconn.classifier.features.batch import Batch, Stretch
from mtconn.classifier.features.columns import Column, Flags, each, first_that_holds, named
from mtconn.classifier.features.word_classes import FINITE

_VERBS = FINITE | {"VB", "VBG", "VBN"}
_CONTENT = frozenset({"NN", "NNS", "JJ", "JJR", "VB", "VBG", "VBN", "VBD", "VBZ"})
# Two words that start with the same letters count as one.
_STEM_LETTERS = 5
# Words that hint at a sense, such as *admittedly* at a concession.
_KINDS = {
    "stance": "agree accept acknowledge recognise recognize understand welcome support appreciate admit "
    "share respect sympathise true clear certainly undoubtedly admittedly obviously course may might "
    "important necessary right good useful positive welcomed believe think laudable progress possible",
    "other": "other others another rest remaining latter former same elsewhere counterparts hand",
    "some": "some many most half few several majority one",
    "negation": "not n't 't no never nothing cannot hardly neither none",
    "quantity": "% percent cent million billion $ € £ euros dollars points third quarter average",
    "still": "still nevertheless nonetheless remain remains also must should",
    "only": "only just merely",
    "change": "rose fell increased decreased declined grew gained lost dropped climbed up down higher lower",
    "saying": "said says told added say according",
    "speaker": "i we my our me us",
    "activity": "driving working waiting walking trying travelling traveling sitting playing talking "
    "visiting serving watching sleeping studying living riding away here there home",
}
_KIND_OF = {word: kind for kind, words in _KINDS.items() for word in words.split()}

_RELATIVES = frozenset({"which", "who", "that", "when", "where", "whose"})
_PERFECT = frozenset({"have", "has", "had", "'ve", "'s", "having", "haven", "hasn", "hadn"})
_NOMINAL = frozenset({"DT", "PRP$", "JJ", "JJR", "NN", "NNS", "CD", "POS", "HYPH"})
_OPENERS = frozenset({"if", "when", "once", "because", "first", "although", "while", "but", "so", "not", "unless"})
_PARTICIPLES = frozenset({"VBN", "VBD"})

_EXPRESSIONS = {
    "date": "january february march april june july august september october november december "
    "monday tuesday wednesday thursday friday saturday sunday spring summer autumn winter",
    "duration": "second seconds minute minutes hour hours day days week weeks month months year years "
    "decade decades century centuries time period morning evening night",
    "deictic": "today yesterday tomorrow now then ago last recently currently already ever",
    "boundary": "beginning start end outset inception creation entry adoption accession launch birth "
    "war fall collapse arrival introduction establishment",
}
_EXPRESSION_OF = {word: kind for kind, words in _EXPRESSIONS.items() for word in words.split()}
_YEAR = re.compile(r"(1[5-9]|20)\d\ds?")
_HAVE = frozenset({"have", "has", "had", "'ve", "haven", "hasn", "hadn"})
_FUTURE = frozenset({"will", "shall", "'ll"})
# When an event of this tense lies, relative to the time of speaking.
_TIMES = {"past perfect": -3, "past": -2, "present perfect": -1, "present": 0, "future": 1}
# One letter for each kind of word, so that a run of them shows the shape of a clause.
_LETTERS = {
    "n": ("NN", "NNS", "JJ", "JJR", "CD", "POS", "HYPH"),  # part of a noun phrase
    "d": ("DT", "PRP$"),  # determiner
    "s": ("PRP", "EX"),  # pronoun, or *there*
    "w": ("WDT", "WP", "WRB"),  # *which*, *who*, *where*
    "V": ("VBZ", "VBP", "MD"),  # present tense, or modal
    "D": ("VBD",),  # past tense
    "E": ("VBN",),  # past participle
    "G": ("VBG",),  # *-ing* form
    "B": ("VB",),  # base form
    "t": ("TO",),
    "p": ("IN",),  # preposition
    "c": ("CC",),  # *and*, *or*
    ",": (",",),
    ".": (".", ":"),
}
_LETTER_OF = {word_class: letter for letter, classes in _LETTERS.items() for word_class in classes}
_AUXILIARIES = frozenset("is are was were has have had will would can could did does do should must may might".split())
# In those letters: a noun phrase with the phrases that hang on it, or a pronoun or determiner alone.
_NOUN_PHRASE = re.compile(r"d?n(?:[pc]d?n)*|[sd]")
# Leaves the letters of finite verbs, and w.
_ONLY_VERBS = str.maketrans("", "", "NndsEGBtpc.")
_FRAME_REACH = 22
# The words that may open a comparison, as *same* does in *the same street as*.
_COMPARING = frozenset({"as", "same", "so", "such"})
# The other half of a comparison is sought among this many tokens on each side of the connective.
_COMPARISON_REACH = 10
# How far back to look for the same word, as in *as soon as*.
_REPEAT_REACH = 6


class _FirstVerbs(NamedTuple):
    """A shape cut at its first comma: the verbs before it, the comma if there is one, and the letters after it."""

    verbs: str
    comma: str
    then: str


class _Opening(NamedTuple):
    """For *we have left*: the `pattern` is `we finite`, the `verb` is *have*, and the `form` is `VBP VBN`."""

    pattern: Column
    verb: Column
    form: Column


def word_classes(batch: Batch) -> list[Column]:
    near = batch.around(batch.classes)
    return [
        named("c-1={}", near.left1),
        named("c+1={}", near.right1),
        named("c+2={}", near.right2),
        named("c-2-1={} {}", near.left2, near.left1),
        named("c-1+1={} {}", near.left1, near.right1),
        named("c+1+2={} {}", near.right1, near.right2),
        named("c-3-2-1={} {} {}", near.left3, near.left2, near.left1),
        named("c+1+2+3={} {} {}", near.right1, near.right2, near.right3),
    ]


def frame(batch: Batch) -> list[Column]:
    """The shape of what follows, to tell a clause from a phrase; and whether the words before have a verb."""
    # Adverbs and quotes get no letter. An auxiliary is a surer sign of a clause than another verb, and is an A.
    is_auxiliary = batch.words.among(_AUXILIARIES)
    letters = batch.classes.map(_LETTER_OF.get).where(~is_auxiliary, "A")
    is_stop = letters.among({"."})

    before = batch.before.tail(_FRAME_REACH).after_last(is_stop)
    verb_before = before.has(letters.among({"A", "V", "D"}))
    place = first_that_holds({"V": verb_before}, "first")
    last_letters = Column.of([shape[-2:] for shape in before.spelt(letters)])

    after = batch.after.head(_FRAME_REACH).before_first(is_stop)
    shapes = after.spelt(letters)
    phrase_shapes = _with_noun_phrases(shapes)
    shape_start = Column.of([shape[:4] for shape in shapes])
    phrases_start = Column.of([shape[:4] for shape in phrase_shapes])
    first_verbs = Column.of(phrase_shapes).map(_first_verbs)

    is_repeated = [
        span.connective in sentence.words[max(0, span.start - _REPEAT_REACH) : span.start]
        for sentence, span, _ in batch.occurrences
    ]
    # In a template, {:.2} keeps the first two letters.
    return [
        named("f2={:.2}", shape_start),
        named("f3={:.3}", shape_start),
        named("f4={}", shape_start),
        named("F2={:.2}", phrases_start),
        named("F3={:.3}", phrases_start),
        named("F4={}", phrases_start),
        named("{} F={:.3}", place, phrases_start),
        named("{0} verbs={1.verbs} {1.comma}", place, first_verbs),
        named("{0} verbs={1.verbs:.1} then={1.then}", place, first_verbs),
        named("{} before={} {:.2}", place, last_letters, phrases_start),
        named("earlier {}", np.array(is_repeated)),
    ]


def _with_noun_phrases(shapes: list[str]) -> list[str]:
    """Each shape with an N for each noun phrase, and a stop at its end: `dnpnVE` becomes `NVE.`."""
    # One substitution in all the shapes together is quicker than one in each.
    lines = ".\n".join(shapes) + "."
    return _NOUN_PHRASE.sub("N", lines).split("\n")


def _first_verbs(shape: str) -> _FirstVerbs:
    clause, comma, rest = shape.partition(",")
    verbs = clause.translate(_ONLY_VERBS)
    return _FirstVerbs(verbs[:3], comma, rest[:2])


def comparisons(batch: Batch) -> list[Column]:
    """The other half of a comparison, as in *the same street as* and *so cold that*."""
    before, after = batch.segment
    before = before.tail(_COMPARISON_REACH).after_last(batch.is_comma)
    opener_at = before.last(batch.words.among(_COMPARING))
    opener = before.at(batch.words, opener_at)

    after = after.head(_COMPARISON_REACH).before_first(batch.is_comma)
    closer = after.at(batch.words, after.first(batch.words.among({"as", "that"})))
    return [
        named("opener={} then={}", opener, before.at(batch.classes, opener_at + 1)),
        named("opener={} distance={}", opener, each(int.bit_length, before.end - opener_at)),
        named("closer={} next={}", closer, after.nth(batch.classes, 0)),
    ]


def shape(batch: Batch) -> list[Column]:
    """Where the connective's clause stands, how each clause opens, and what the two have in common."""
    words = batch.words
    classes = batch.classes
    first, second, fronted = batch.clauses
    follows_comma = batch.before.tail(1).has(batch.is_comma)
    place = first_that_holds({"fronted": fronted, "comma": follows_comma}, "inside")

    is_verb = classes.among(_VERBS)
    opening1 = _opening(batch, first, is_verb)
    opening2 = _opening(batch, second, is_verb)
    previous_verb = first.at(classes, first.last(is_verb)).where(~fronted, "")
    next_class = _as_list(second.nth(classes, 0))

    stems = words.map(lambda word: word[:_STEM_LETTERS]).where(classes.among(_CONTENT))
    shared_stems = first.bag(stems).count_shared(second.bag(stems))
    same_start = first.nth(words, 0).codes == second.nth(words, 0).codes
    is_number = classes.among({"CD"})
    kinds = words.map(_KIND_OF.get)
    return [
        named("place={}", place),
        named("opening2={}", opening2.pattern),
        named("{} opening2={}", place, opening2.pattern),
        named("{} opening1={}", place, opening1.pattern),
        named("{} next={}", place, next_class),
        named("openings={} {}", opening1.pattern, opening2.pattern),
        named("verb1={}", opening1.verb),
        named("verb2={}", opening2.verb),
        named("form2={}", opening2.form),
        named("{} form2={}", place, opening2.form),
        named("forms={} {}", opening1.form, opening2.form),
        named("verbs={} {}", previous_verb, next_class),
        named("{} finite={}", place, second.has(batch.is_finite)),
        named("{} shared={}", place, np.minimum(shared_stems, 3)),
        named("{} numbers={}{}", place, first.has(is_number), second.has(is_number)),
        named("{} same start={}", place, same_start),
        named("length2={}", each(int.bit_length, second.length)),
        named("{} length1={}", place, each(int.bit_length, first.length)),
        named("{1} kind1={0}", first.set(kinds), fronted),
        named("{1} kind2={0}", second.set(kinds), fronted),
    ]


def _opening(batch: Batch, clause: Stretch, is_verb: Flags) -> _Opening:
    verb_at = clause.first(is_verb)
    group_classes = [clause.at(batch.classes, verb_at + offset) for offset in range(3)]
    verb_class = group_classes[0]
    verb_kind = verb_class.where(~verb_class.among(FINITE), "finite")

    # A pronoun stands for itself, and any other word for its class.
    first_class = clause.nth(batch.classes, 0)
    first_word = clause.nth(batch.words, 0).where(first_class.among({"PRP"}), first_class)
    subject = first_word.where(verb_at > clause.start, "none")

    with_verb = named("{} {}", subject, verb_kind)
    verbless = named("{} verbless", first_class)
    return _Opening(
        pattern=with_verb.where(verb_at < clause.end, verbless),
        verb=clause.at(batch.words, verb_at),
        form=each(_verb_form, *group_classes),
    )


def _verb_form(*classes: str) -> str:
    return " ".join(word_class for word_class in classes if word_class in _VERBS)


def _as_list(column: Column) -> Column:
    """Each value as Python prints a list of it, `['DT']` or `[]`. Stored models spell some features that way."""
    return each(lambda value: str([value] if value else []), column)


def cues(batch: Batch) -> list[Column]:
    """Whether a clause or a phrase follows, its head noun and verb, and a perfect in the main clause."""
    words = batch.words
    classes = batch.classes
    main, own, fronted = batch.clauses
    before, after = batch.segment

    governed = _governed(batch, own)
    governs_clause = governed.among({"clause"})
    verb_at = np.where(governs_clause, own.first(batch.is_finite), own.end)
    tense = own.at(classes, verb_at)
    after_verb = _as_list(own.at(classes, verb_at + 1)).where(governs_clause, "")
    head_end = own.first(~classes.among(_NOMINAL))
    head = own.at(words, head_end - 1)

    perfect = _has_perfect(batch, main)
    main_tense = main.at(classes, main.first(batch.is_finite))

    # The finite verbs after the connective are counted up to two.
    two_verbs_after = after.starting_at(after.first(batch.is_finite) + 1).has(batch.is_finite)
    finite_after = after.has(batch.is_finite).astype(np.intp) + two_verbs_after
    openers = before.set(words.where(words.among(_OPENERS)))
    follows_comma = batch.before.tail(1).has(batch.is_comma)
    closing_mark = batch.after.at(words, after.end)
    return [
        named("finite verbs={} {}", before.has(batch.is_finite), finite_after),
        named("ends={}", _as_list(closing_mark)),
        named("governs={}", governed),
        named("perfect={}", perfect),
        named("governs={} {} {}", governed, fronted, follows_comma),
        named("governs={} {} perfect={}", governed, tense, perfect),
        named("governs={} {} main={} {}", governed, tense, main_tense, fronted),
        named("head={}", head),
        each(lambda word: f"head ending={word[-3:]}", head),
        named("after head={} {}", own.at(classes, head_end, "$"), governed),
        named("verb={} {}", own.at(words, verb_at), after_verb),
        named("earlier={}", openers),
        named("earlier={} {} {}", openers, tense, main_tense),
    ]


def _governed(batch: Batch, clause: Stretch) -> Column:
    """What kind of thing follows the connective."""
    relative_at = clause.starting_at(clause.start + 1).first(batch.words.among(_RELATIVES))
    verb_at = clause.first(batch.is_finite)
    cases = {
        "relative": (relative_at < clause.end) & (relative_at <= verb_at),
        "clause": verb_at < clause.end,
        "nothing": clause.length == 0,
        "participle": (clause.length > 3) & clause.has(batch.classes.among({"VBN"})),
        "gerund": clause.nth(batch.classes, 0).among({"VBG"}),
    }
    return first_that_holds(cases, "phrase")


def _has_perfect(batch: Batch, clause: Stretch) -> Flags:
    """Whether a participle follows a form of *have* within three words."""
    is_have = batch.words.among(_PERFECT)
    is_participle = batch.classes.among(_PARTICIPLES)
    found = np.zeros(len(batch.occurrences), bool)
    for gap in (1, 2, 3):
        participle_follows = np.roll(is_participle, -gap)
        # The participle must be inside the clause too.
        found |= clause.up_to(clause.end - gap).has(is_have & participle_follows)
    return found


def temporal(batch: Batch) -> list[Column]:
    """Tense, aspect and time expressions of both clauses, and which clause's event comes first."""
    first, second, _ = batch.clauses
    tense1, progressive1 = _tense(batch, first)
    tense2, progressive2 = _tense(batch, second)
    expressions = batch.words.map(_expression)
    return [
        named("tense1={}", tense1),
        named("tense2={}", tense2),
        named("tenses={} {}", tense1, tense2),
        named("progressive={} {}", progressive1, progressive2),
        named("aspect2={} {}", tense2, progressive2),
        named("order={}", each(_order, tense1, tense2)),
        named("time1={}", first.set(expressions)),
        named("time2={}", second.set(expressions)),
        named("time next={}", second.head(3).set(expressions)),
    ]


def _tense(batch: Batch, clause: Stretch) -> tuple[Column, Flags]:
    """The tense of a clause's first finite verb, and whether it is progressive."""
    verb_at = clause.first(batch.is_finite)
    verb = clause.at(batch.words, verb_at)
    verb_class = clause.at(batch.classes, verb_at)
    after_verb = clause.starting_at(verb_at + 1).head(3)
    has_participle = after_verb.has(batch.classes.among({"VBN"}))
    # Many verbs have the same tense, and `map` gives equal tenses one code.
    tense = each(_tense_of, verb_class, verb, has_participle).map(str)

    # Without a finite verb, the -ing form opens the clause: *while walking home*.
    searched = after_verb.where(verb_at < clause.end, clause).head(2)
    is_progressive = searched.has(batch.classes.among({"VBG"}))
    return tense, is_progressive


def _tense_of(word_class: str, verb: str, has_participle: bool) -> str:
    if not verb:
        return "none"
    if word_class == "MD":
        return "future" if verb in _FUTURE else "modal"
    tense = "past" if word_class == "VBD" else "present"
    return f"{tense} perfect" if verb in _HAVE and has_participle else tense


def _order(tense1: str, tense2: str) -> str:
    if tense1 not in _TIMES or tense2 not in _TIMES:
        return "unknown"
    gap = _TIMES[tense2] - _TIMES[tense1]
    if gap == 0:
        return "same"
    return "after" if gap > 0 else "before"


def _expression(word: str) -> str | None:
    # The comparison spares most words the slower pattern.
    starts_with_1_or_2 = "1" <= word < "3"
    if starts_with_1_or_2 and _YEAR.fullmatch(word):
        return "year"
    return _EXPRESSION_OF.get(word)
