"""Moses's XML markup in a line, such as `<n translation="1990">1990</n>` and `<wall />`."""

import re
from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

from mtconn.text.preparation import token_offsets
from mtconn.text.tokens import replace_spans, split_tokens, token_spans

_TAG = re.compile(r"""<(?P<closing>/?)(?P<name>[A-Za-z][\w.:-]*)(?P<rest>(?:\s(?:[^<>"']|"[^"]*"|'[^']*')*)?/?)>""")
_FORCES_TRANSLATION = re.compile(r"\s(?:translation|english)\s*=")
# Any other tag is markup only if it gives a translation: `<b>` is text.
_RESERVED_NAMES = frozenset({"wall", "zone", "ne", "dlt", "update", "weight-overwrite", "seg", "tree"})
Span = tuple[int, int]


class Markup(NamedTuple):
    """`text` is the line with spaces in place of its markup, so that a position means the same in both.

    `tags` are the character spans of the markup, in order. `forced` are those of text that is given a translation.
    """

    text: str
    tags: list[Span]
    forced: list[Span]

    def protected_tokens(self) -> set[int]:
        starts = [start for start, _ in token_spans(self.text)]
        positions: set[int] = set()
        for start, end in self.forced:
            positions.update(range(bisect_left(starts, start), bisect_left(starts, end)))
        return positions

    def tokens_after_tags(self) -> set[int]:
        starts = [start for start, _ in token_spans(self.text)]
        return {bisect_left(starts, end) for _, end in self.tags}


def find_markup(line: str) -> Markup:
    """A line's markup. A tag that is never closed, or closes nothing, is text."""
    tags: list[Span] = []
    forced: list[Span] = []
    if "<" not in line:
        return Markup(line, tags, forced)
    open_tags: list[re.Match[str]] = []
    for tag in _TAG.finditer(line):
        if tag["closing"]:
            if open_tags and open_tags[-1]["name"] == tag["name"]:
                opening = open_tags.pop()
                tags += [opening.span(), tag.span()]
                if _FORCES_TRANSLATION.search(opening["rest"]):
                    forced.append((opening.end(), tag.start()))
        elif tag["name"] in _RESERVED_NAMES or _FORCES_TRANSLATION.search(tag["rest"]):
            if tag["rest"].endswith("/"):
                tags.append(tag.span())
            else:
                open_tags.append(tag)
    tags.sort()
    return Markup(replace_spans(line, [(start, end, " " * (end - start)) for start, end in tags]), tags, forced)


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
