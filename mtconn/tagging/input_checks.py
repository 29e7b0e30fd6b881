"""What the tagger tells a user about input that is not what it seems."""

import logging
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from mtconn.errors import bad_line, describe
from mtconn.tagging.settings import Tagging
from mtconn.text import subwords
from mtconn.text.delimiter import BAR, other_delimiter
from mtconn.text.forms import refuse_xml, warn_if_plain
from mtconn.text.markup import find_markup
from mtconn.text.tokens import is_factored, split_tokens

log = logging.getLogger(__name__)
_OWN_OUTPUTS = ("((('", '{"connectives": [')


class _Check(NamedTuple):
    """Only a chunk that holds one of the `signs` is looked at line by line. A fault is named once."""

    signs: tuple[str, ...]
    is_at_fault: Callable[[str], bool]
    problem: str
    is_fatal: bool = False


def _has_bare_bar(line: str) -> bool:
    text = find_markup(line).text
    return "|" in text and not is_factored(split_tokens(text))


_BARE_BAR = _Check(("|",), _has_bare_bar, "has a bare |, which Moses reads as a factor; escape it as &#124;")
_SUBWORDS = _Check(
    subwords.MARKS, subwords.has_pieces, "has pieces of words, which stay untagged; tag the text before splitting it"
)
_MARKUP_IN_LATTICE = _Check(
    ("<",),
    lambda line: bool(find_markup(line).tags),
    "Moses reads no markup in a lattice; remove it, or use another --format",
    is_fatal=True,
)
_EMPTY_ARC = _Check(
    ("*EPS*",),
    lambda line: "*EPS*" in split_tokens(line),
    "the token *EPS* in a lattice stops Moses; remove it, or use another --format",
    is_fatal=True,
)


def checked_chunks(
    chunks: Iterable[list[str]], tagging: Tagging, name: object, is_tagged: Callable[[str], bool]
) -> Iterator[list[str]]:
    """The same chunks, with a warning for the first line of each kind that Moses or the tagger would misread."""
    checks = [*_checks_for(tagging), _Check(("_",), is_tagged, "is tagged already; give the untagged text")]
    first_number = 1
    for lines in chunks:
        if first_number == 1:
            _check_opening(lines, tagging, name)
        text = "\n".join(lines)
        for check in [check for check in checks if _holds_any(text, check.signs)]:
            number = next((number for number, line in enumerate(lines, first_number) if check.is_at_fault(line)), None)
            if number and check.is_fatal:
                raise bad_line(name, number, check.problem)
            if number:
                log.warning("warning: %s, line %d %s", describe(name), number, check.problem)
                checks.remove(check)
        first_number += len(lines)
        yield lines


def _holds_any(text: str, signs: tuple[str, ...]) -> bool:
    # One character is found many times faster than two.
    return any(sign[0] in text and sign in text for sign in signs)


def _check_opening(lines: list[str], tagging: Tagging, name: object) -> None:
    refuse_xml(name, lines)
    if lines and lines[0].startswith(_OWN_OUTPUTS):
        raise bad_line(name, 1, "a lattice or JSON, as mtconn-tag writes it; give the text that it was made from")
    if not tagging.raw:
        warn_if_plain(name, lines)
    delimiter = other_delimiter(lines[0]) if lines else None
    if delimiter and tagging.factor_delimiter == BAR:
        mend = f"if it joins factors, give --factor-delimiter '{delimiter}'"
        log.warning("warning: %s has %s in every token, so no word is found; %s", describe(name), delimiter, mend)


def _checks_for(tagging: Tagging) -> list[_Check]:
    checks = [] if tagging.raw else [_SUBWORDS]
    if tagging.format == "suffix" and not tagging.raw and tagging.factor_delimiter == BAR:
        checks.append(_BARE_BAR)
    if tagging.format == "lattice":
        checks += [_MARKUP_IN_LATTICE, _EMPTY_ARC]
    return checks
