"""Text that was cut into pieces of words for a neural system, by BPE, WordPiece or SentencePiece."""

import re
from collections.abc import Sequence

_JOINS_NEXT = ("@@", "￭")
_JOINS_PREVIOUS = ("##", "￭")
_WORD_START = "▁"
MARKS = ("@@", "##", "￭", _WORD_START)
_FIRST_CHARACTERS = tuple(mark[0] for mark in MARKS)
_SIGN = re.compile(r"\w(?:@@|￭)[ \t]|[ \t](?:##|￭)\w|▁\w")


def has_pieces(line: str) -> bool:
    """Whether a line shows any of the marks."""
    return any(map(line.__contains__, _FIRST_CHARACTERS)) and _SIGN.search(line) is not None


def pieces(tokens: Sequence[str]) -> set[int]:
    """The positions of the tokens that are only part of a word, although they may look like a whole one."""
    starts_are_marked = any(token.startswith(_WORD_START) for token in tokens)
    positions = set()
    for position, token in enumerate(tokens):
        if token.endswith(_JOINS_NEXT):
            positions.add(position + 1)
        if token.startswith(_JOINS_PREVIOUS):
            positions.add(position - 1)
        if starts_are_marked and not token.startswith(_WORD_START):
            positions.add(position)
    return positions
