"""Sentence pairs that share a line: `source<TAB>target`, or fast_align's `source ||| target`."""

import re
from collections.abc import Iterable, Iterator, Sequence

from mtconn.errors import MtconnError, bad_line, describe

_SEPARATORS = {"\t": "a tab", "|||": "|||"}
# How a spreadsheet saves a cell that holds quotes: inside quotes, with its own doubled.
_CELL_WITH_QUOTES = re.compile(r'"[^"]*(?:""[^"]*)+"')
_CELL_IN_QUOTES = re.compile(r'"[^"]*(?:""[^"]*)*"')


def read_columns(name: object, first_lines: Sequence[str], lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The two sides of each line. `first_lines`, which are among the `lines`, show which separator is in use."""
    separator = max(_SEPARATORS, key=lambda candidate: sum(candidate in line for line in first_lines))
    quoted = _CELL_IN_QUOTES if _quotes_every_cell(first_lines, separator) else _CELL_WITH_QUOTES
    for number, line in enumerate(lines, 1):
        cells = [_unquoted(cell.strip(" \t"), quoted) for cell in line.split(separator)]
        if not any(cells):
            yield "", ""
        elif len(cells) == 1:
            problem = "no translation; write source and target with a tab or ||| between them, or give two files"
            raise bad_line(name, number, problem)
        elif any(cells[2:]):
            problem = f"{len(cells)} columns with {_SEPARATORS[separator]} between them; keep only source and target"
            raise bad_line(name, number, problem)
        else:
            yield cells[0], cells[1]


def refuse_columns(name: object, first_lines: Sequence[str]) -> None:
    """Raise an error if a file that should hold one side of a corpus has columns on every line."""
    lines = {line.strip() for line in first_lines} - {""}
    for separator, spoken in _SEPARATORS.items():
        if len(lines) > 1 and all(separator in line for line in lines):
            raise MtconnError(
                f"{describe(name)} has {spoken} on every line, so it holds more than sentences; "
                "give a file of sentence pairs alone, with no second file"
            )


def _quotes_every_cell(first_lines: Sequence[str], separator: str) -> bool:
    """A single pair in quotes may well be a quotation."""
    lines = [line for line in first_lines if line.strip()]
    return len(lines) > 1 and all(_CELL_IN_QUOTES.fullmatch(cell) for line in lines for cell in line.split(separator))


def _unquoted(cell: str, quoted: re.Pattern[str]) -> str:
    if quoted.fullmatch(cell):
        return cell[1:-1].replace('""', '"')
    return cell
