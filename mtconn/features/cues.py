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
    first, second, fronted = occurrence.clauses
    governed, verb_at = _governed(second)
    perfect = not _PERFECT.isdisjoint(first.words) and any(
        word in _PERFECT and not _PARTICIPLES.isdisjoint(first.classes[at + 1 : at + 4])
        for at, word in enumerate(first.words)
    )
    size = next((at for at, name in enumerate(second.classes) if name not in _NOMINAL), len(second.words))
    head = second.words[size - 1] if size else ""
    after_head = second.classes[size] if size < len(second.words) else "$"
    verb = second.words[verb_at] if governed == "clause" else ""
    tense = second.classes[verb_at] if verb else ""
    main_tense = next((name for name in first.classes if name in FINITE), "")
    comma = occurrence.words[occurrence.start - 1 : occurrence.start] == [","]
    left, right = occurrence.segment
    openers = _OPENERS.intersection(occurrence.words[left : occurrence.start])
    finite_before = not FINITE.isdisjoint(occurrence.classes[left : occurrence.start])
    verbs_after = sum(name in FINITE for name in occurrence.classes[occurrence.end : right])
    return [
        *[f"earlier={word}" for word in openers],
        *[f"earlier={word} {tense} {main_tense}" for word in openers],
        f"finite verbs={finite_before} {min(verbs_after, 2)}",
        f"ends={occurrence.words[right : right + 1]}",
        f"governs={governed}",
        f"perfect={perfect}",
        f"governs={governed} {fronted} {comma}",
        f"governs={governed} {tense} perfect={perfect}",
        f"governs={governed} {tense} main={main_tense} {fronted}",
        f"head={head}",
        f"head ending={head[-3:]}",
        f"after head={after_head} {governed}",
        f"verb={verb} {second.classes[verb_at + 1 : verb_at + 2] if verb else ''}",
    ]


def _governed(clause: Clause) -> tuple[str, int]:
    for at, (word, word_class) in enumerate(zip(*clause, strict=True)):
        if word in _RELATIVES and at:
            return "relative", at
        if word_class in FINITE:
            return "clause", at
    if len(clause.words) > 3 and "VBN" in clause.classes:
        return "participle", 0
    return ("gerund" if clause.classes[:1] == ["VBG"] else "phrase" if clause.words else "nothing"), 0
