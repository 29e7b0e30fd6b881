"""Versioned tables that people edit, in a text editor or a spreadsheet."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import NamedTuple

from mtconn.errors import MtconnError, bad_line, describe, newer_format
from mtconn.io.lines import StrPath, read_saved_lines
from mtconn.io.outputs import write_file
from mtconn.io.tables import SEPARATORS, loose_cells, read_rows

_VERSION = re.compile(r'"?#\s*mtconn ([a-z ]+) (\d{1,9})\b', re.IGNORECASE)
_NOTE = re.compile(r'"?#\s*(\w+)\s*:(.*)')
# A spreadsheet pads a note with separators and quotes.
_NOTE_WORD = re.compile(r'[^\s,;|"]+')
# A spreadsheet's error, such as #REF!, is no comment.
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A)")
_GROUPED_DIGITS = re.compile(r"\d{1,3}([,\s]\d{3}){1,4}")
_WHOLE_NUMBER = re.compile(r"(\d{1,15})([.,]0{1,2})?")
_WITH_EXPONENT = re.compile(r"[0-9](?:[.,][0-9]{1,14})?[eE]\+(?:0?[0-9]|1[0-4])")
_DECIMAL = re.compile(r"([0-9]*[.,]?[0-9]+(?:[eE][+-]?[0-9]{1,2})?)\s*(%?)")
# A cell that starts so would be a formula or a comment, or would lose its own quote when read.
_NEEDS_QUOTE = tuple("=+-@\t\r'#")


@dataclass(frozen=True)
class SheetRow:
    """One row of a sheet, by lower-cased column name. `notes` are the `# name: value` lines above the header."""

    path: StrPath
    line: int
    cells: dict[str, str]
    notes: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def error(self, problem: str) -> MtconnError:
        return bad_line(self.path, self.line, problem)

    def integer(self, column: str) -> int:
        """A cell that holds a whole number, perhaps as a spreadsheet formats it."""
        cell = self[column]
        if _GROUPED_DIGITS.fullmatch(cell):
            return int(re.sub(r"\D", "", cell))
        if whole := _WHOLE_NUMBER.fullmatch(cell):
            return int(whole[1])
        if _WITH_EXPONENT.fullmatch(cell) and (number := float(cell.replace(",", "."))).is_integer():
            return int(number)
        raise self.error(f"{column} is {cell!r}; write a whole number in plain digits")

    def fraction(self, column: str) -> float | None:
        """A cell such as 0.9, 0,9 or 90%; None if it holds no number."""
        decimal = _DECIMAL.fullmatch(self[column])
        if not decimal:
            return None
        value = float(decimal[1].replace(",", "."))
        return value / 100 if decimal[2] else value


class _Header(NamedTuple):
    line: int
    separator: str
    names: list[str]
    notes: dict[str, str]


@dataclass(frozen=True)
class SheetFormat:
    """A kind of sheet: its name, its version, and its columns, of which `required` must be there.

    It also reads the sheets of its `narrower_kinds`, which have some of its columns.
    """

    kind: str
    version: int
    columns: tuple[str, ...]
    required: tuple[str, ...]
    narrower_kinds: tuple[str, ...] = ()

    def read(self, path: StrPath) -> Iterator[SheetRow]:
        """The rows under the header. Titles, comments and empty rows are passed over."""
        lines = read_saved_lines(path)
        header = self._find_header(path, lines)
        for number, cells in read_rows(path, lines, header.separator, first_line=header.line + 1):
            if not any(cells) or _COMMENT.match(cells[0]):
                continue
            texts = [_unprotect(_spaced(cell)) for cell in cells]
            values = dict(zip(header.names, texts, strict=False))
            row = SheetRow(path, number, values, header.notes)
            if header.separator == ",":
                self._refuse_split_decimal(row, header.names, cells)
            if any(cells[len(header.names) :]):
                raise row.error(f"more cells than the header has; quote any that holds {header.separator!r}")
            yield row

    def write(self, path: StrPath, rows: Iterable[Sequence[object]], notes: Sequence[str] = ()) -> None:
        """Write a sheet: comma-separated, with the BOM that Excel needs, for `.csv`; else tab-separated."""
        for_excel = Path(path).suffix.lower() == ".csv"
        separator = "," if for_excel else "\t"
        with write_file(path) as stream:
            text = codecs.getwriter("utf-8-sig" if for_excel else "utf-8")(stream, "backslashreplace")
            for note in (f"mtconn {self.kind} {self.version}", *notes):
                text.write(f"# {note}\n")
            plain = csv.writer(text, delimiter=separator, lineterminator="\n")
            quoting = csv.writer(text, delimiter=separator, lineterminator="\n", quoting=csv.QUOTE_ALL)
            plain.writerow(self.columns)
            for row in rows:
                cells = ["" if cell is None else _protect(str(cell)) for cell in row]
                # A spreadsheet ends a row at a CR outside quotes, and csv does not always quote one.
                writer = quoting if "\r" in "".join(cells) else plain
                writer.writerow(cells)

    def _find_header(self, path: StrPath, lines: Iterator[str]) -> _Header:
        notes: dict[str, str] = {}
        for number, line in enumerate(lines, 1):
            if note := _NOTE.match(line):
                notes[note[1].lower()] = " ".join(_NOTE_WORD.findall(note[2]))
            if stamp := _VERSION.match(line):
                self._check_stamp(path, number, stamp[1].lower(), int(stamp[2]))
            for separator in SEPARATORS:
                names = loose_cells(line.lower(), separator)
                if not set(self.required) <= set(names):
                    continue
                for column in self.columns:
                    if names.count(column) > 1:
                        raise bad_line(path, number, f"several columns are named {column}; keep or rename one")
                return _Header(number, separator, names, notes)
        raise MtconnError(
            f"{describe(path)}: no header row; a {self.kind} file has the columns "
            f"{', '.join(self.required)}, separated by tabs, commas or semicolons and not by spaces"
        )

    def _check_stamp(self, path: StrPath, number: int, kind: str, version: int) -> None:
        if kind not in (self.kind, *self.narrower_kinds):
            raise bad_line(path, number, f"this is a {kind} file; give a {self.kind} file")
        if version > self.version:
            raise newer_format(path, kind, version, self.version)

    def _refuse_split_decimal(self, row: SheetRow, names: list[str], cells: list[str]) -> None:
        """`since,0,9` would be read as 0, with the 9 lost in a column that nothing reads."""
        for (name, cell), (next_name, next_cell) in pairwise(zip_longest(names, cells, fillvalue="")):
            if name in self.columns and cell == "0" and next_name not in self.columns and next_cell.isdecimal():
                raise row.error(f"{name} could be 0 or 0.{next_cell}, as commas part the cells; write a dot")


def _spaced(cell: str) -> str:
    """A cell pasted from a web page may have only no-break spaces. Beside ordinary spaces, one is part of a token."""
    return cell.replace("\xa0", " ") if " " not in cell and cell.count("\xa0") > 1 else cell


def _protect(cell: str) -> str:
    return f"'{cell}" if cell.startswith(_NEEDS_QUOTE) or cell.lstrip().startswith(_NEEDS_QUOTE) else cell


def _unprotect(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _protect(cell[1:]) == cell else cell
