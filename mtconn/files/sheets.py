"""Versioned tables that people edit, in a text editor or a spreadsheet."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mtconn.errors import MtconnError, bad_line, describe, newer_format
from mtconn.files.reading import MAX_LINE_BYTES, StrPath, read_lines
from mtconn.files.writing import write_file

_SEPARATORS = "\t;,|"
_VERSION = re.compile(r'"?#\s*mtconn ([a-z ]+) (\d{1,9})\b', re.IGNORECASE)
_NOTE = re.compile(r'"?#\s*(\w+)\s*:(.*)')
# A spreadsheet pads a note with separators and quotes.
_NOTE_WORD = re.compile(r'[^\s,;|"]+')
# A spreadsheet's error, such as #REF!, is no comment.
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A)")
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
        """The error for a fault in this row."""
        return bad_line(self.path, self.line, problem)

    def integer(self, column: str) -> int:
        """A cell that holds a whole number, perhaps as a spreadsheet formats it."""
        cell = self[column]
        if re.fullmatch(r"\d{1,3}([,\s]\d{3}){1,4}", cell):
            return int(re.sub(r"\D", "", cell))
        if whole := re.fullmatch(r"(\d{1,15})([.,]0{1,2})?", cell):
            return int(whole[1])
        raise self.error(f"{column} is {cell!r}; write a whole number in plain digits")


@dataclass(frozen=True)
class SheetFormat:
    """A kind of sheet: its name, its version, and its columns, of which `required` must be there."""

    kind: str
    version: int
    columns: tuple[str, ...]
    required: tuple[str, ...]

    def read(self, path: StrPath, errors: str = "strict") -> Iterator[SheetRow]:
        """The rows under the header. Titles, comments and empty rows are passed over."""
        lines = read_lines(path, errors)
        notes: dict[str, str] = {}
        header_line, separator, names = self._find_header(path, lines, notes)
        csv.field_size_limit(MAX_LINE_BYTES)
        reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, strict=True)
        try:
            for raw in reader:
                cells = [cell.strip() for cell in raw]
                if not any(cells) or _COMMENT.match(cells[0]):
                    continue
                values = dict(zip(names, map(_unprotect, cells), strict=False))
                row = SheetRow(path, header_line + reader.line_num, values, notes)
                if any(cells[len(names) :]):
                    raise row.error(f"more cells than the header has; quote any that holds {separator!r}")
                yield row
        except csv.Error as error:
            problem = f"{error}; put a cell that holds quotes inside quotes, and double its own"
            raise bad_line(path, header_line + reader.line_num, problem) from None

    def write(self, path: StrPath, rows: Iterable[Sequence[object]], notes: Sequence[str] = ()) -> None:
        """Write a sheet: comma-separated, with the BOM that Excel needs, for `.csv`; else tab-separated."""
        for_excel = Path(path).suffix.lower() == ".csv"
        with write_file(path) as stream:
            text = codecs.getwriter("utf-8-sig" if for_excel else "utf-8")(stream)
            for note in (f"mtconn {self.kind} {self.version}", *notes):
                text.write(f"# {note}\n")
            writer = csv.writer(text, delimiter="," if for_excel else "\t", lineterminator="\n")
            writer.writerow(self.columns)
            writer.writerows([_protect(str(cell)) for cell in row] for row in rows)

    def _find_header(self, path: StrPath, lines: Iterator[str], notes: dict[str, str]) -> tuple[int, str, list[str]]:
        for number, line in enumerate(lines, 1):
            if note := _NOTE.match(line):
                notes[note[1].lower()] = " ".join(_NOTE_WORD.findall(note[2]))
            if stamp := _VERSION.match(line):
                kind, version = stamp[1].lower(), int(stamp[2])
                if kind != self.kind:
                    raise bad_line(path, number, f"this is a {kind} file; give a {self.kind} file")
                if version > self.version:
                    raise newer_format(path, kind, version, self.version)
            for separator in _SEPARATORS:
                names = [name.strip().strip('"').strip().lower() for name in line.split(separator)]
                if set(self.required) <= set(names):
                    return number, separator, names
        raise MtconnError(
            f"{describe(path)}: no header row; a {self.kind} file is UTF-8 and has the columns "
            f"{', '.join(self.required)}, separated by tabs, commas or semicolons"
        )


def _protect(cell: str) -> str:
    return f"'{cell}" if cell.startswith(_NEEDS_QUOTE) else cell


def _unprotect(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_NEEDS_QUOTE) else cell
