"""Sentence pairs that share a line: `source<TAB>target`, or fast_align's `source ||| target`."""

import re
from collections.abc import Iterable, Iterator, Sequence

from mtconn.errors import MtconnError, bad_line, describe

_SEPARATORS = {"\t": "a tab", "|||": "|||"}
# How a spreadsheet saves a cell that holds quotes: inside quotes, with its own doubled.
_QUOTED_CELL = re.compile(r'"[^"]*(?:""[^"]*)+"')


def read_columns(name: object, first_lines: Sequence[str], lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The two sides of each line. `first_lines`, which are among the `lines`, show which separator is in use."""
    separator = max(_SEPARATORS, key=lambda candidate: sum(candidate in line for line in first_lines))
    for number, line in enumerate(lines, 1):
        cells = [_unquoted(cell.strip(" \t")) for cell in line.split(separator)]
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


def _unquoted(cell: str) -> str:
    if _QUOTED_CELL.fullmatch(cell):
        return cell[1:-1].replace('""', '"')
    return cell
