"""Where the tokens of a line stand in the plain text that they were made from."""

import unicodedata
from collections.abc import Sequence

from mtconn.text.tokens import unescape


def token_offsets(plain: str, tokens: Sequence[str]) -> list[tuple[int, int]]:
    """The start and end of each token, in characters.

    Preparing text changes punctuation and case, but keeps every letter and digit, so those are counted off.
    """
    offsets = []
    position = 0
    for token in tokens:
        while position < len(plain) and _is_invisible(plain[position]):
            position += 1
        start = None
        for character in unescape(token).replace("@-@", "-"):
            if character.isalnum():
                position = _next_letter(plain, position)
            elif _is_accent(character) or not _is_mark_at(plain, position):
                continue
            if start is None:
                start = position
            position = _after_character(plain, position)
        offsets.append((position if start is None else start, position))
    return offsets


def _is_invisible(character: str) -> bool:
    return character.isspace() or not character.isprintable()


def _is_accent(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def _is_mark_at(text: str, position: int) -> bool:
    return position < len(text) and not text[position].isalnum() and not text[position].isspace()


def _next_letter(text: str, position: int) -> int:
    while position < len(text) and not text[position].isalnum():
        position += 1
    return position


def _after_character(text: str, position: int) -> int:
    position = min(position + 1, len(text))
    while position < len(text) and _is_accent(text[position]):
        position += 1
    return position
