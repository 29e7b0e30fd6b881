"""Features of English grammar from rough tags alone: the shape of two clauses, what a word governs, and tense.

Tense and time are found by rule, where the 2012 paper used Tarsqi.
"""

import re
from itertools import repeat

from mtconn.classifier.features.occurrence import FINITE, Clause, Occurrence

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
_AUXILIARIES = dict.fromkeys(
    "is are was were has have had will would can could did does do should must may might".split(), "A"
)
_REPEATED = re.compile(r"(.)(?=\1)")
_NOUN_PHRASE = re.compile(r"d?n(?:[pc]d?n)*|[sd]")
_FRAME_REACH = 22


def word_classes(occurrence: Occurrence) -> list[str]:
    (left1, left2, left3), (right1, right2, right3) = occurrence.around(occurrence.classes, 3)
    return [
        f"c-1={left1}",
        f"c+1={right1}",
        f"c+2={right2}",
        f"c-2-1={left2} {left1}",
        f"c-1+1={left1} {right1}",
        f"c+1+2={right1} {right2}",
        f"c-3-2-1={left3} {left2} {left1}",
        f"c+1+2+3={right1} {right2} {right3}",
    ]


def frame(occurrence: Occurrence) -> list[str]:
    """The shape of what follows, to tell a clause from a phrase; and whether the words before have a verb."""
    words, classes, start, end = occurrence.words, occurrence.classes, occurrence.start, occurrence.end
    earlier = max(0, start - _FRAME_REACH)
    after = _shape_of(words[end : end + _FRAME_REACH], classes[end : end + _FRAME_REACH]).partition(".")[0]
    before = _shape_of(words[earlier:start], classes[earlier:start]).rpartition(".")[2]
    # Each noun phrase, with the phrases that hang on it, becomes one N.
    phrases = _NOUN_PHRASE.sub("N", after) + "."
    own, comma, rest = phrases.partition(",")
    place = "V" if "A" in before or "V" in before or "D" in before else "first"
    verbs = "".join([letter for letter in own if letter in "AVDw"][:3])
    return [
        *[f"f{size}={after[:size]}" for size in (2, 3, 4)],
        *[f"F{size}={phrases[:size]}" for size in (2, 3, 4)],
        f"{place} F={phrases[:3]}",
        f"{place} verbs={verbs} {comma}",
        f"{place} verbs={verbs[:1]} then={rest[:2]}",
        f"{place} before={before[-2:]} {phrases[:2]}",
        f"earlier {occurrence.span.connective in words[max(0, start - 6) : start]}",
    ]


def _shape_of(words: list[str], classes: list[str]) -> str:
    """Adverbs and quotes are left out. An auxiliary is a surer sign of a clause than another verb, and is an A."""
    letters = map(_AUXILIARIES.get, words, map(_LETTERS.get, classes, repeat("")))
    return _REPEATED.sub("", "".join(letters))


def shape(occurrence: Occurrence) -> list[str]:
    """Where the connective's clause stands, how each clause opens, and what the two have in common."""
    first, second, fronted = occurrence.clauses
    comma = occurrence.start > 0 and occurrence.words[occurrence.start - 1] == ","
    place = "fronted" if fronted else "comma" if comma else "inside"
    opening1, verb1, form1 = _opening(first)
    opening2, verb2, form2 = _opening(second)
    kinds1 = {_KIND_OF[word] for word in first.words if word in _KIND_OF}
    kinds2 = {_KIND_OF[word] for word in second.words if word in _KIND_OF}
    shared = _content(first) & _content(second)
    numbers = f"{'CD' in first.classes}{'CD' in second.classes}"
    previous_verb = "" if fronted else _first_of(_VERBS, first.classes[::-1])
    return [
        f"place={place}",
        f"opening2={opening2}",
        f"{place} opening2={opening2}",
        f"{place} opening1={opening1}",
        f"{place} next={second.classes[:1]}",
        f"openings={opening1} {opening2}",
        f"verb1={verb1}",
        f"verb2={verb2}",
        f"form2={form2}",
        f"{place} form2={form2}",
        f"forms={form1} {form2}",
        f"verbs={previous_verb} {second.classes[:1]}",
        f"{place} finite={not FINITE.isdisjoint(second.classes)}",
        f"{place} shared={min(len(shared), 3)}",
        f"{place} numbers={numbers}",
        f"{place} same start={first.words[:1] == second.words[:1]}",
        f"length2={len(second.words).bit_length()}",
        f"{place} length1={len(first.words).bit_length()}",
        *[f"{fronted} kind1={kind}" for kind in kinds1],
        *[f"{fronted} kind2={kind}" for kind in kinds2],
    ]


def _opening(clause: Clause) -> tuple[str, str, str]:
    """What precedes the first verb, that verb, and the form of its verb group."""
    words, classes = clause
    for position, word_class in enumerate(classes):
        if word_class in _VERBS:
            subject = classes[0] if position else "none"
            if subject == "PRP":
                subject = words[0]
            form = " ".join([c for c in classes[position : position + 3] if c in _VERBS])
            return f"{subject} {'finite' if word_class in FINITE else word_class}", words[position], form
    return f"{classes[0] if classes else ''} verbless", "", ""


def _content(clause: Clause) -> set[str]:
    classes = clause.classes
    return {word[:5] for position, word in enumerate(clause.words) if classes[position] in _CONTENT}


def cues(occurrence: Occurrence) -> list[str]:
    """Whether a clause or a phrase follows, its head noun and verb, and a perfect in the main clause."""
    main, own, fronted = occurrence.clauses
    words, classes = occurrence.words, occurrence.classes
    start, end = occurrence.start, occurrence.end
    left, right = occurrence.segment
    governed, verb_at = _governed(own)
    verb = tense = after_verb = ""
    if governed == "clause":
        verb, tense = own.words[verb_at], own.classes[verb_at]
        after_verb = str(own.classes[verb_at + 1 : verb_at + 2])
    head, after_head = _head(own)
    perfect = _has_perfect(main)
    main_tense = _first_of(FINITE, main.classes)
    comma = start > 0 and words[start - 1] == ","
    finite_before = not FINITE.isdisjoint(classes[left:start])
    finite_after = len([name for name in classes[end:right] if name in FINITE])
    features = [
        f"finite verbs={finite_before} {min(finite_after, 2)}",
        f"ends={words[right : right + 1]}",
        f"governs={governed}",
        f"perfect={perfect}",
        f"governs={governed} {fronted} {comma}",
        f"governs={governed} {tense} perfect={perfect}",
        f"governs={governed} {tense} main={main_tense} {fronted}",
        f"head={head}",
        f"head ending={head[-3:]}",
        f"after head={after_head} {governed}",
        f"verb={verb} {after_verb}",
    ]
    for word in _OPENERS.intersection(words[left:start]):
        features += [f"earlier={word}", f"earlier={word} {tense} {main_tense}"]
    return features


def _governed(clause: Clause) -> tuple[str, int]:
    """What kind of thing follows the connective, and where its verb is."""
    words, classes = clause.words, clause.classes
    for position, word in enumerate(words):
        if position and word in _RELATIVES:
            return "relative", position
        if classes[position] in FINITE:
            return "clause", position
    if not words:
        return "nothing", 0
    if len(words) > 3 and "VBN" in classes:
        return "participle", 0
    return ("gerund" if classes[0] == "VBG" else "phrase"), 0


def _head(clause: Clause) -> tuple[str, str]:
    head = ""
    for word, word_class in zip(clause.words, clause.classes, strict=True):
        if word_class not in _NOMINAL:
            return head, word_class
        head = word
    return head, "$"


def _has_perfect(clause: Clause) -> bool:
    for position, word in enumerate(clause.words):
        if word in _PERFECT and not _PARTICIPLES.isdisjoint(clause.classes[position + 1 : position + 4]):
            return True
    return False


def _first_of(wanted: frozenset[str], classes: list[str]) -> str:
    return next(filter(wanted.__contains__, classes), "")


def temporal(occurrence: Occurrence) -> list[str]:
    """Tense, aspect and time expressions of both clauses, and which clause's event comes first."""
    first, second, _ = occurrence.clauses
    (tense1, progressive1), (tense2, progressive2) = _tense(first), _tense(second)
    if tense1 in _TIMES and tense2 in _TIMES:
        gap = _TIMES[tense2] - _TIMES[tense1]
        order = "after" if gap > 0 else "before" if gap else "same"
    else:
        order = "unknown"
    return [
        f"tense1={tense1}",
        f"tense2={tense2}",
        f"tenses={tense1} {tense2}",
        f"progressive={progressive1} {progressive2}",
        f"aspect2={tense2} {progressive2}",
        f"order={order}",
        *[f"time1={kind}" for kind in _expressions(first.words)],
        *[f"time2={kind}" for kind in _expressions(second.words)],
        *[f"time next={kind}" for kind in _expressions(second.words[:3])],
    ]


def _tense(clause: Clause) -> tuple[str, bool]:
    words, classes = clause
    for position, word_class in enumerate(classes):
        if word_class in FINITE:
            group = classes[position + 1 : position + 4]
            if word_class == "MD":
                tense = "future" if words[position] in _FUTURE else "modal"
            else:
                tense = "past" if word_class == "VBD" else "present"
                if words[position] in _HAVE and "VBN" in group:
                    tense += " perfect"
            return tense, "VBG" in group[:2]
    return "none", "VBG" in classes[:2]


def _expressions(words: list[str]) -> set[str]:
    kinds = set()
    for word in words:
        if word in _EXPRESSION_OF:
            kinds.add(_EXPRESSION_OF[word])
        elif "1" <= word < "3" and _YEAR.fullmatch(word):
            kinds.add("year")
    return kinds
