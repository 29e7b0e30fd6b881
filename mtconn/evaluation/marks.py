"""Which words of a sentence changed, and a sentence cut up so that they can be marked."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from mtconn.evaluation.texts import Offsets
from mtconn.text.tokens import unescape

# Matching takes up to cubic time, so a longer stretch is marked as a whole.
_LONGEST_MATCHED = 300


class Piece(NamedTuple):
    """A stretch of a sentence that is marked in one way. It ends at character `end`."""

    text: str
    end: int
    is_connective: bool
    is_changed: bool


def changed_tokens(before: list[str], after: list[str]) -> tuple[list[range], list[range]]:
    """The stretches of each sentence that the other lacks."""
    head = _common_start(before, after)
    tail = _common_start(before[head:][::-1], after[head:][::-1])
    old, new = before[head : len(before) - tail], after[head : len(after) - tail]
    if max(len(old), len(new)) > _LONGEST_MATCHED:
        edits = [(0, len(old), 0, len(new))]
    else:
        opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        edits = [opcode[1:] for opcode in opcodes if opcode[0] != "equal"]
    removed = [range(head + start, head + end) for start, end, _, _ in edits if start < end]
    added = [range(head + start, head + end) for _, _, start, end in edits if start < end]
    return removed, added


def _common_start(one: list[str], other: list[str]) -> int:
    for position, (token, other_token) in enumerate(zip(one, other, strict=False)):
        if token != other_token:
            return position
    return min(len(one), len(other))


def pieces(text: str, connectives: Sequence[Offsets], changes: Sequence[Offsets] = ()) -> Iterator[Piece]:
    """A sentence, unescaped, and cut wherever a connective or a change starts or ends."""
    cuts = {0, len(text)}
    for start, end in (*connectives, *changes):
        cuts.update((start, end))
    in_connective, in_change = _covered(text, connectives), _covered(text, changes)
    for start, end in pairwise(sorted(cuts)):
        yield Piece(unescape(text[start:end]), end, bool(in_connective[start]), bool(in_change[start]))


def _covered(text: str, spans: Sequence[Offsets]) -> bytearray:
    covered = bytearray(len(text))
    for start, end in spans:
        covered[start:end] = b"\1" * (end - start)
    return covered
