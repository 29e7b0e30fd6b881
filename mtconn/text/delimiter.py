"""Factors that are joined by something other than a bar, as `[factor-delimiter]` in moses.ini allows."""

import re

from mtconn.text.tokens import split_tokens

BAR = "|"
# Unicode reserves it for a program's inner use, so no text has it.
_LITERAL_BAR = "\uffff"
_INNER_MARKS = re.compile(r"\w([^\w\s|&;]+)\w")
_FEWEST_TOKENS = 3


def with_bars(line: str, delimiter: str) -> str:
    """The line as the rest of mtconn reads factors."""
    return line.replace(BAR, _LITERAL_BAR).replace(delimiter, BAR)


def without_bars(line: str, delimiter: str) -> str:
    """The inverse of `with_bars`."""
    return line.replace(BAR, delimiter).replace(_LITERAL_BAR, BAR)


def other_delimiter(line: str) -> str | None:
    """The marks that stand inside every token of a line, if any do."""
    tokens = split_tokens(line)
    marks = _INNER_MARKS.search(tokens[0]) if len(tokens) >= _FEWEST_TOKENS else None
    if marks and all(marks[1] in token[1:-1] for token in tokens):
        return marks[1]
    return None
