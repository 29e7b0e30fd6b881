"""Joint cues that a linear model cannot build itself: what the connective governs, against the main clause."""

from mtconn.features.occurrence import Clause, Occurrence
from mtconn.features.word_classes import FINITE

_RELATIVES = frozenset({"which", "who", "that", "when", "where", "whose"})
_PERFECT = frozenset({"have", "has", "had", "'ve", "'s", "having", "haven", "hasn", "hadn"})
_NOMINAL = frozenset({"DT", "PRP$", "JJ", "JJR", "NN", "NNS", "CD", "POS", "HYPH"})
_OPENERS = frozenset({"if", "when", "once", "because", "first", "although", "while", "but", "so", "not", "unless"})
_PARTICIPLES = frozenset({"VBN", "VBD"})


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
    main_tense = _first_finite(main.classes)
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
    """The last word of the noun phrase that opens a clause, and the tag after it."""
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


def _first_finite(classes: list[str]) -> str:
    for word_class in classes:
        if word_class in FINITE:
            return word_class
    return ""
