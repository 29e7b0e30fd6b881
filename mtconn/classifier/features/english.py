"""Features of English grammar from rough tags alone: the shape of two clauses, what a word governs, and tense.

Tense and time are found by rule, where the 2012 paper used Tarsqi.
"""

import re

import numpy as np

from mtconn.classifier.features.batch import Batch, Stretch
from mtconn.classifier.features.columns import Column, Flags, Numbers, each, first_that_holds, named
from mtconn.classifier.features.word_classes import FINITE

_VERBS = FINITE | {"VB", "VBG", "VBN"}
_CONTENT = frozenset({"NN", "NNS", "JJ", "JJR", "VB", "VBG", "VBN", "VBD", "VBZ"})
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
    **dict.fromkeys(("NN", "NNS", "JJ", "JJR", "CD", "POS", "HYPH"), "n"),
    **dict.fromkeys(("DT", "PRP$"), "d"),
    **dict.fromkeys(("PRP", "EX"), "s"),
    **dict.fromkeys(("VBZ", "VBP", "MD"), "V"),
    **dict.fromkeys(("WDT", "WP", "WRB"), "w"),
    **dict(zip("VBD VBN VBG VB TO IN CC , . :".split(), "DEGBtpc,..", strict=True)),
}
_AUXILIARIES = frozenset("is are was were has have had will would can could did does do should must may might".split())
_NOUN_PHRASE = re.compile(r"d?n(?:[pc]d?n)*|[sd]")
_ONLY_VERBS = str.maketrans("", "", "NndsEGBtpc.")
_FRAME_REACH = 22


def word_classes(batch: Batch) -> list[Column]:
    left1, left2, left3, right1, right2, right3 = batch.around(batch.classes)
    return [
        named("c-1={}", left1),
        named("c+1={}", right1),
        named("c+2={}", right2),
        named("c-2-1={} {}", left2, left1),
        named("c-1+1={} {}", left1, right1),
        named("c+1+2={} {}", right1, right2),
        named("c-3-2-1={} {} {}", left3, left2, left1),
        named("c+1+2+3={} {} {}", right1, right2, right3),
    ]


def frame(batch: Batch) -> list[Column]:
    """The shape of what follows, to tell a clause from a phrase; and whether the words before have a verb."""
    # Adverbs and quotes get no letter. An auxiliary is a surer sign of a clause than another verb, and is an A.
    letters = batch.classes.map(_LETTERS.get).where(~batch.words.among(_AUXILIARIES), "A")
    is_stop = letters.among({"."})
    earlier, later = batch.before.tail(_FRAME_REACH), batch.after.head(_FRAME_REACH)
    earlier, later = earlier.starting_at(earlier.last(is_stop) + 1), later.up_to(later.first(is_stop))
    shapes = later.spelt(letters)
    place = first_that_holds({"V": earlier.has(letters.among({"A", "V", "D"}))}, "first")
    # Each noun phrase, with the phrases that hang on it, becomes one N.
    phrases = (_NOUN_PHRASE.sub("N", ".\n".join(shapes)) + ".").split("\n")
    shape_start, phrases_start = (Column.of([shape[:4] for shape in own]) for own in (shapes, phrases))
    own_verbs = Column.of(phrases).map(_own_verbs)
    last_letters = Column.of([shape[-2:] for shape in earlier.spelt(letters)])
    repeats = [
        own.connective in sentence.words[max(0, own.start - 6) : own.start] for sentence, own, _ in batch.occurrences
    ]
    return [
        *[named(template, shape_start) for template in ("f2={:.2}", "f3={:.3}", "f4={}")],
        *[named(template, phrases_start) for template in ("F2={:.2}", "F3={:.3}", "F4={}")],
        named("{} F={:.3}", place, phrases_start),
        named("{0} verbs={1[0]} {1[1]}", place, own_verbs),
        named("{0} verbs={1[0]:.1} then={1[2]}", place, own_verbs),
        named("{} before={} {:.2}", place, last_letters, phrases_start),
        named("earlier {}", np.array(repeats)),
    ]


def _own_verbs(phrases: str) -> tuple[str, str, str]:
    """The first verbs before a comma, that comma, and how the words after it start."""
    own, comma, rest = phrases.partition(",")
    return own.translate(_ONLY_VERBS)[:3], comma, rest[:2]


def shape(batch: Batch) -> list[Column]:
    """Where the connective's clause stands, how each clause opens, and what the two have in common."""
    words, classes = batch.words, batch.classes
    first, second, fronted = batch.clauses
    place = first_that_holds({"fronted": fronted, "comma": batch.before.tail(1).has(batch.is_comma)}, "inside")
    is_verb, is_number, kinds = classes.among(_VERBS), classes.among({"CD"}), words.map(_KIND_OF.get)
    opening1, verb1, form1 = _opening(batch, first, first.first(is_verb))
    opening2, verb2, form2 = _opening(batch, second, second.first(is_verb))
    stems = words.map(lambda word: word[:5]).where(classes.among(_CONTENT))
    shared = first.bag(stems).count_shared(second.bag(stems))
    previous_verb = first.at(classes, first.last(is_verb)).where(~fronted, "")
    next_class = _as_list(second.nth(classes, 0))
    return [
        named("place={}", place),
        named("opening2={}", opening2),
        named("{} opening2={}", place, opening2),
        named("{} opening1={}", place, opening1),
        named("{} next={}", place, next_class),
        named("openings={} {}", opening1, opening2),
        named("verb1={}", verb1),
        named("verb2={}", verb2),
        named("form2={}", form2),
        named("{} form2={}", place, form2),
        named("forms={} {}", form1, form2),
        named("verbs={} {}", previous_verb, next_class),
        named("{} finite={}", place, second.has(batch.is_finite)),
        named("{} shared={}", place, np.minimum(shared, 3)),
        named("{} numbers={}{}", place, first.has(is_number), second.has(is_number)),
        named("{} same start={}", place, first.nth(words, 0).codes == second.nth(words, 0).codes),
        named("length2={}", each(int.bit_length, second.length)),
        named("{} length1={}", place, each(int.bit_length, first.length)),
        named("{1} kind1={0}", first.set(kinds), fronted),
        named("{1} kind2={0}", second.set(kinds), fronted),
    ]


def _opening(batch: Batch, clause: Stretch, verb_at: Numbers) -> tuple[Column, Column, Column]:
    """What precedes the first verb, that verb, and the form of its verb group."""
    first_class = clause.nth(batch.classes, 0)
    subject = clause.nth(batch.words, 0).where(first_class.among({"PRP"}), first_class)
    group = [clause.at(batch.classes, verb_at + offset) for offset in range(3)]
    with_verb = named(
        "{} {}", subject.where(verb_at > clause.start, "none"), group[0].where(~group[0].among(FINITE), "finite")
    )
    opening = with_verb.where(verb_at < clause.end, named("{} verbless", first_class))
    form = each(lambda *classes: " ".join(filter(_VERBS.__contains__, classes)), *group)
    return opening, clause.at(batch.words, verb_at), form


def _as_list(column: Column) -> Column:
    """Stored models have some values as a list of one or none: `['DT']`."""
    return each(lambda value: str([value] if value else []), column)


def cues(batch: Batch) -> list[Column]:
    """Whether a clause or a phrase follows, its head noun and verb, and a perfect in the main clause."""
    words, classes = batch.words, batch.classes
    main, own, fronted = batch.clauses
    before, after = batch.segment
    governed = _governed(batch, own)
    governs_clause = governed.among({"clause"})
    verb_at = np.where(governs_clause, own.first(batch.is_finite), own.end)
    tense, after_verb = own.at(classes, verb_at), _as_list(own.at(classes, verb_at + 1)).where(governs_clause, "")
    head_end = own.first(~classes.among(_NOMINAL))
    head = own.at(words, head_end - 1)
    perfect = _has_perfect(batch, main)
    main_tense = main.at(classes, main.first(batch.is_finite))
    two_verbs_after = after.starting_at(after.first(batch.is_finite) + 1).has(batch.is_finite)
    finite_after = after.has(batch.is_finite).astype(np.intp) + two_verbs_after
    openers = before.set(words.where(words.among(_OPENERS)))
    return [
        named("finite verbs={} {}", before.has(batch.is_finite), finite_after),
        named("ends={}", _as_list(batch.after.at(words, after.end))),
        named("governs={}", governed),
        named("perfect={}", perfect),
        named("governs={} {} {}", governed, fronted, batch.before.tail(1).has(batch.is_comma)),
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
    is_have, is_participle = batch.words.among(_PERFECT), batch.classes.among(_PARTICIPLES)
    found = [clause.up_to(clause.end - gap).has(is_have & np.roll(is_participle, -gap)) for gap in (1, 2, 3)]
    return found[0] | found[1] | found[2]


def temporal(batch: Batch) -> list[Column]:
    """Tense, aspect and time expressions of both clauses, and which clause's event comes first."""
    first, second, _ = batch.clauses
    (tense1, progressive1), (tense2, progressive2) = _tense(batch, first), _tense(batch, second)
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
    verb, word_class = clause.at(batch.words, verb_at), clause.at(batch.classes, verb_at)
    group = clause.starting_at(verb_at + 1).head(3)
    # Many verbs give one tense, and `map` gives that one code.
    tense = each(_tense_of, word_class, verb, group.has(batch.classes.among({"VBN"}))).map(str)
    is_progressive = group.where(verb_at < clause.end, clause).head(2).has(batch.classes.among({"VBG"}))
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
    return "after" if gap > 0 else "before" if gap else "same"


def _expression(word: str) -> str | None:
    return "year" if "1" <= word < "3" and _YEAR.fullmatch(word) else _EXPRESSION_OF.get(word)
