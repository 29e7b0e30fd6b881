"""Features for any language: nearby words, affixes, clause position and word classes induced from a corpus.

Stored learnt models depend on these names, so a change needs a new version of the learnt classifier.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

# Features look no further than this many tokens each way.
REACH = 30
_PUNCTUATION = frozenset(',.;:?!()-–—"«»，。；：？！、（）“”') | {"--", "...", "…"}
_SENTENCE_ENDS = frozenset(".;:?!。；：？！")
_EDGE = "<>"
_BAG_WORDS = 12
_OPENING_WORDS = 4


class ContextFeatures(NamedTuple):
    """`near` is what a phrase table sees too. `bags` are many and weak, so training gives them less weight."""

    near: list[str]
    shape: list[str]
    bags: list[str]


def context_features(words: Sequence[str], start: int, end: int, classes: Mapping[str, str]) -> ContextFeatures:
    """The features of the connective at `words[start:end]`."""
    before = words[max(0, start - REACH) : start][::-1]
    after = words[end : end + REACH]
    left1, left2, left3 = [*before[:3], _EDGE, _EDGE, _EDGE][:3]
    right1, right2, right3 = [*after[:3], _EDGE, _EDGE, _EDGE][:3]
    near = [
        f"-1 {left1}",
        f"+1 {right1}",
        f"-2-1 {left2} {left1}",
        f"+1+2 {right1} {right2}",
        f"-1+1 {left1} {right1}",
    ]

    # The clause of "however , we ..." starts after the comma.
    clause_start = 1 if right1 in _PUNCTUATION else 0
    clause_end = _next_mark(after, clause_start)
    clause = after[clause_start:clause_end]
    closing_mark = after[clause_end] if clause_end < len(after) else _EDGE
    next_clause = [] if closing_mark in _SENTENCE_ENDS else after[clause_end + 1 : clause_end + 1 + _BAG_WORDS]
    lead = _next_mark(before, 0)
    place = _place(before, lead)

    class_l1, class_l2, class_l3, class_r1, class_r2, class_r3 = [
        classes.get(word) or _unknown_class(word) for word in (left1, left2, left3, right1, right2, right3)
    ]
    shared = {word for word in clause if len(word) > 3}.intersection(next_clause or before)
    shape = [
        f"-2 {left2}",
        f"+2 {right2}",
        f"+3 {right3}",
        f"-1$ {left1[-2:]}",
        f"+1$ {right1[-3:]}",
        f"+1$$ {right1[-1:]}",
        f"+2$ {right2[-2:]}",
        f"+1^ {right1[:4]}",
        f"c-1 {class_l1}",
        f"c-2 {class_l2}",
        f"c-3 {class_l3}",
        f"c+1 {class_r1}",
        f"c+2 {class_r2}",
        f"c+3 {class_r3}",
        f"c-2-1 {class_l2} {class_l1}",
        f"c-1+1 {class_l1} {class_r1}",
        f"c+1+2 {class_r1} {class_r2}",
        f"c+1+2+3 {class_r1} {class_r2} {class_r3}",
        f"place {place}",
        f"place+1 {place} {class_r1}",
        f"mark {place} {closing_mark}",
        f"length {len(clause).bit_length()}",
        f"lead {lead.bit_length()}",
        f"shared {min(len(shared), 3)}",
        f"then {place} {' '.join(next_clause[:1])}",
    ]
    bags = [
        *_classes_among("has-in ", clause[:_BAG_WORDS], classes),
        *_classes_among("has-pre ", before[:_BAG_WORDS], classes),
        *_classes_among("has-next ", next_clause[:_OPENING_WORDS], classes),
        *["in " + word for word in clause[:_BAG_WORDS]],
        *["pre " + word for word in before[:_BAG_WORDS]],
        *["next " + word for word in next_clause],
        *["c-in " + classes[word] for word in clause[:_BAG_WORDS] if word in classes],
        *["c-open " + classes[word] for word in clause[:_OPENING_WORDS] if word in classes],
        *["c-pre " + classes[word] for word in before[:_OPENING_WORDS] if word in classes],
    ]
    return ContextFeatures(near, shape, bags)


def _classes_among(prefix: str, words: Sequence[str], classes: Mapping[str, str]) -> list[str]:
    """Each class once, with numbers and rare words, which are most of what text from another domain offers."""
    return [prefix + name for name in dict.fromkeys([classes.get(word) or _unknown_class(word) for word in words])]


def _next_mark(words: Sequence[str], start: int) -> int:
    for position in range(start, len(words)):
        if words[position] in _PUNCTUATION:
            return position
    return len(words)


def _place(before: Sequence[str], lead: int) -> str:
    """Where the connective stands, given how many words lie between it and the punctuation before."""
    if lead > 0:
        return "inside"
    return "first" if not before or before[0] in _SENTENCE_ENDS else "after-mark"


def _unknown_class(word: str) -> str:
    if word == _EDGE:
        return _EDGE
    return "number" if word[0].isdigit() else "rare"
