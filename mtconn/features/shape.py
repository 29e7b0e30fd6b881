"""The shape of the two clauses, from rough tags alone: position, subjects, verb forms, parallelism."""

from mtconn.features.occurrence import Clause, Occurrence
from mtconn.features.word_classes import FINITE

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


def word_classes(occurrence: Occurrence) -> list[str]:
    """The tags on either side, singly and in runs."""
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
    previous_verb = "" if fronted else _last_verb(first)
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


def _last_verb(clause: Clause) -> str:
    for word_class in reversed(clause.classes):
        if word_class in _VERBS:
            return word_class
    return ""


def _content(clause: Clause) -> set[str]:
    """The stems of its nouns, verbs and adjectives."""
    classes = clause.classes
    return {word[:5] for position, word in enumerate(clause.words) if classes[position] in _CONTENT}
