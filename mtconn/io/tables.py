"""The one reader of tables, for sheets and for corpora: from lines to rows of cells."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mtconn.errors import bad_line
from mtconn.io.lines import MAX_LINE_BYTES

# Of two that fit a table equally well, the earlier is taken.
SEPARATORS = ("\t", ";", ",", "|")
_QUOTED_CELL = r'"[^"]*(?:""[^"]*)*"'
# The rule under the header of a Markdown table, or the fence of a block that was pasted.
_RULE = re.compile(r"[:-]{6,}|```")
# The csv module takes a CR for the end of a row, so it is shown this instead, which no decoded text holds.
_HIDDEN_CR = "\ud80d"


class Row(NamedTuple):
    """`line` is the 1-based line on which the row ends. A rule or a fence is a row without cells."""

    line: int
    cells: list[str]


def read_rows(
    name: object, lines: Iterable[str], separator: str, *, first_line: int = 1, quoted: bool = True
) -> Iterator[Row]:
    """Each row's cells, without the spaces around them. Unless the table is `quoted`, a quote is text."""
    if quoted:
        rows = _quoted_rows(name, lines, separator, first_line)
    else:
        rows = (Row(number, line.split(separator)) for number, line in enumerate(lines, first_line))
    for number, cells in rows:
        stripped = [cell.strip() for cell in cells]
        yield Row(number, [] if _RULE.fullmatch("".join(stripped)) else stripped)


def loose_cells(line: str, separator: str) -> list[str]:
    """One line's cells, for a look at a table whose layout is not known yet. No line is refused."""
    without_inner = re.sub(_QUOTED_CELL, lambda cell: cell[0].replace(separator, " "), line)
    return [cell.strip().strip('"').strip() for cell in without_inner.split(separator)]


def has_quoted_cells(lines: Sequence[str], separator: str) -> bool:
    """Whether these lines have quotes, and only around whole cells, as a spreadsheet writes them."""
    text = "\n".join(lines)
    inside = re.escape(separator) + r"\n"
    # A quote before a space is a token of a sentence.
    whole_cells = rf'(?<![^{inside}])(?!" ){_QUOTED_CELL}(?![^{inside}])'
    return '"' in text and '"' not in re.sub(whole_cells, "", text)


def unquoted(cell: str) -> str:
    """A cell without the quotes that a spreadsheet has put around it and doubled inside it."""
    if '""' in cell and re.fullmatch(_QUOTED_CELL, cell):
        return cell[1:-1].replace('""', '"')
    return cell


def _quoted_rows(name: object, lines: Iterable[str], separator: str, first_line: int) -> Iterator[Row]:
    csv.field_size_limit(MAX_LINE_BYTES)
    shown = (line.replace("\r", _HIDDEN_CR) + "\n" for line in lines)
    reader = csv.reader(shown, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield Row(first_line + reader.line_num - 1, [cell.replace(_HIDDEN_CR, "\r") for cell in cells])
    except csv.Error as error:
        problem = f"{error}; put a cell that holds quotes inside quotes, and double its own"
        raise bad_line(name, first_line + reader.line_num - 1, problem) from None
