"""Tokenising a plain line around the markup that it holds."""

from collections.abc import Callable

from mtconn.text.markup import find_markup
from mtconn.text.offsets import token_offsets
from mtconn.text.tokens import split_tokens


def tokenise_around_markup(plain: str, tokenise: Callable[[str], str]) -> str:
    """The text is tokenised as one sentence, and each piece of markup then put back between its tokens."""
    markup = find_markup(plain)
    tokenised = tokenise(markup.text)
    if not markup.tags:
        return tokenised
    tokens = split_tokens(tokenised)
    token_starts = [start for start, _ in token_offsets(markup.text, tokens)]
    pieces = [(start, plain[start:end]) for start, end in markup.tags]
    pieces += zip(token_starts, tokens, strict=True)
    pieces.sort(key=lambda piece: piece[0])
    return " ".join(text for _, text in pieces)
