"""The running text in which an encoder reads a connective."""

import re
from typing import NamedTuple

from mtconn.text.connectives import ConnectiveSpan, Inventory
from mtconn.text.sentence import Sentence
from mtconn.text.tokens import surface, unescape

# A long line is read in blocks of tokens, each with a margin on both sides, so that its cost is linear.
_BLOCK = 40
_MARGIN = 20
_LONGEST_TOKEN = 30
# The end of the sentence before is read if a connective stands among the first words.
_OPENING = 6
_CONTEXT = 24
_CLINGS_TO_THE_LEFT = re.compile(r"[,.;:?!)\]%]+|n't|'(s|t|d|m|re|ve|ll)", re.IGNORECASE)
_UNSPACED_SCRIPT = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")


class Place(NamedTuple):
    """A passage, and the start and end in characters of each of the connective's tokens."""

    text: str
    characters: tuple[tuple[int, int], ...]


def place_of(sentence: Sentence, span: ConnectiveSpan, context_for: Inventory | None = None) -> Place:
    """The passage depends little on the span, so the connectives of a sentence can share one reading of it.

    The sentence before is included where one of the connectives of `context_for` may refer to it.
    """
    block = span.start - span.start % _BLOCK
    first = max(0, block - _MARGIN)
    tokens = _readable(sentence.tokens, first, block + _BLOCK + _MARGIN)
    before: list[str] = []
    if context_for and sentence.previous and first == 0 and context_for.find(sentence.words[:_OPENING]):
        length = len(sentence.previous.tokens)
        before = _readable(sentence.previous.tokens, max(0, length - _CONTEXT), length)
    text, characters = _joined([*before, *tokens])
    own = characters[len(before) :]
    return Place(text, tuple(own[at - first] for at in span.positions if at - first < len(own)))


def _readable(tokens: list[str], start: int, end: int) -> list[str]:
    """Tokens without Moses's escapes and factors, and with the capital that truecasing takes from the first."""
    plain = [unescape(surface(token)).replace("@-@", "-").replace("’", "'") for token in tokens[start:end]]
    # A lone surrogate stands for a byte that was no UTF-8, and tokenisers refuse it.
    plain = [token[:_LONGEST_TOKEN].encode(errors="replace").decode() for token in plain]
    if plain and start == 0:
        plain[0] = plain[0][:1].upper() + plain[0][1:]
    return plain


def _joined(tokens: list[str]) -> tuple[str, list[tuple[int, int]]]:
    """Spaced as in the text of pretraining, which also hides whether *don't* was cut before or after its *n*."""
    text = ""
    characters = []
    for token in tokens:
        is_unspaced = _UNSPACED_SCRIPT.match(text[-1:]) and _UNSPACED_SCRIPT.match(token)
        if text and not is_unspaced and not _CLINGS_TO_THE_LEFT.fullmatch(token):
            text += " "
        characters.append((len(text), len(text) + len(token)))
        text += token
    return text, characters
