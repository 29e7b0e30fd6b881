"""Tokens as Moses sees them, with their escapes and factors; and the pieces that a neural system cuts them into."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

_ENTITIES = {
    "&apos;": "'",
    "&quot;": '"',
    "&#124;": "|",
    "&lt;": "<",
    "&gt;": ">",
    "&#91;": "[",
    "&#93;": "]",
    "&amp;": "&",
}
_ENTITY = re.compile("|".join(_ENTITIES))
_ESCAPES = str.maketrans({character: entity for entity, character in _ENTITIES.items()})
_RESERVED = str.maketrans({character: character.translate(_ESCAPES) for character in "|<>[]"})
_TOKEN = re.compile(r"[^ \t]+")

if TYPE_CHECKING:
    from nltk import Tree

BAR = "|"

_JOINS_NEXT = ("@@", "￭")
_JOINS_PREVIOUS = ("##", "￭")
_WORD_START = "▁"
SUBWORD_MARKS = ("@@", "##", "￭", _WORD_START)
_PIECE_SIGN = re.compile(r"\w(?:@@|￭)[ \t]|[ \t](?:##|￭)\w|▁\w")


def split_tokens(line: str) -> list[str]:
    """Only a space or a tab separates tokens; `str.split` knows more separators than Moses does."""
    tokens = line.removesuffix("\r").replace("\t", " ").split(" ")
    return tokens if all(tokens) else [token for token in tokens if token]


def token_spans(line: str) -> list[tuple[int, int]]:
    body = line.removesuffix("\n").removesuffix("\r")
    return [token.span() for token in _TOKEN.finditer(body)]


def replace_spans(line: str, replacements: Iterable[tuple[int, int, str]]) -> str:
    pieces = []
    position = 0
    for start, end, text in replacements:
        pieces += [line[position:start], text]
        position = end
    return "".join(pieces) + line[position:]


def surface(token: str) -> str:
    """A token's first factor."""
    return token.partition("|")[0] or token


def without_factors(line: str) -> str:
    return " ".join(map(surface, split_tokens(line)))


def is_factored(line: str) -> bool:
    """Whether the bars in a line separate factors: each token has equally many, and none is empty."""
    if BAR not in line:
        return False
    factors = [token.split(BAR) for token in split_tokens(line)]
    return all(len(parts) == len(factors[0]) and all(parts) for parts in factors)


def unescape(text: str) -> str:
    return _ENTITY.sub(lambda entity: _ENTITIES[entity[0]], text) if "&" in text else text


def escape(text: str) -> str:
    return text.translate(_ESCAPES)


def escape_reserved(token: str) -> str:
    """Escape only what would be markup to the decoder. Escaped text comes through unchanged."""
    return token.translate(_RESERVED)


def as_moses_input(tokens: list[str]) -> str:
    """Tokens from any source as a line that a decoder reads safely, token for token."""
    return " ".join(escape(unescape(surface(token))) for token in tokens)


def as_word(text: str) -> str:
    """Text as dictionaries list it: lower case, unescaped, with composed accents and a plain apostrophe."""
    text = unescape(text.lower()).replace("@-@", "-")
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text).replace("’", "'")


def plain_words(line: str) -> list[str]:
    """One word for each token: `as_word`, and without factors."""
    return split_tokens(as_word(without_factors(line) if "|" in line else line))


def as_listed(text: str) -> str:
    """A word or phrase that a person typed, as dictionaries list it."""
    return " ".join(plain_words(" ".join(text.split())))


@dataclass(slots=True)
class Sentence:
    """`line` has the tokens as they are written; `words` are the same as dictionaries list them."""

    line: str
    words: list[str]
    # Its leaves are the tokens, one each.
    tree: Tree | None = None
    # What the baseline system made of the connective that starts at a position: sense and words.
    translations: dict[int, tuple[str, str]] | None = None
    # The sentence before, where the text is read in context.
    previous: Sentence | None = None
    # Where each token is in the tree, filled in once by the feature groups that use it.
    leaf_paths: list[tuple[int, ...]] | None = None
    _tokens: list[str] | None = field(default=None, init=False, compare=False, repr=False)

    @classmethod
    def of(cls, line: str) -> Sentence:
        return cls(line, plain_words(line))

    @property
    def tokens(self) -> list[str]:
        """Split when they are first asked for, since most classifiers read only the words."""
        if self._tokens is None:
            self._tokens = split_tokens(self.line)
        return self._tokens

    def tree_and_paths(self) -> tuple[Tree, list[tuple[int, ...]]]:
        assert self.tree is not None
        self.leaf_paths = self.leaf_paths or self.tree.treepositions("leaves")
        return self.tree, self.leaf_paths


def has_pieces(line: str) -> bool:
    has_a_mark = "@" in line or "#" in line or "￭" in line or _WORD_START in line
    return has_a_mark and _PIECE_SIGN.search(line) is not None


def piece_positions(tokens: Sequence[str]) -> set[int]:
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
