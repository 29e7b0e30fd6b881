"""Tokens as Moses sees them."""

import re
import unicodedata
from collections.abc import Iterable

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


def split_tokens(line: str) -> list[str]:
    """Only a space or a tab separates tokens; `str.split` knows more separators than Moses does."""
    tokens = line.removesuffix("\r").replace("\t", " ").split(" ")
    return tokens if all(tokens) else [token for token in tokens if token]


def token_spans(line: str) -> list[tuple[int, int]]:
    """The start and end, in characters, of each token."""
    body = line.removesuffix("\n").removesuffix("\r")
    return [token.span() for token in _TOKEN.finditer(body)]


def replace_spans(line: str, replacements: Iterable[tuple[int, int, str]]) -> str:
    """The line with new text at some character spans, given from left to right."""
    pieces = []
    position = 0
    for start, end, text in replacements:
        pieces += [line[position:start], text]
        position = end
    return "".join(pieces) + line[position:]


def surface(token: str) -> str:
    """A token's first factor."""
    return token.partition("|")[0] or token


def is_factored(tokens: list[str]) -> bool:
    """Whether the bars in these tokens separate factors: each has equally many, and none is empty."""
    factors = [token.split("|") for token in tokens]
    return all(len(parts) == len(factors[0]) > 1 and all(parts) for parts in factors)


def unescape(text: str) -> str:
    """Undo the escaping of Moses's tokeniser."""
    return _ENTITY.sub(lambda entity: _ENTITIES[entity[0]], text) if "&" in text else text


def escape(text: str) -> str:
    """Escape plain text as Moses's tokeniser does."""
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
    if "|" in line:
        line = " ".join(map(surface, split_tokens(line)))
    return split_tokens(as_word(line))
