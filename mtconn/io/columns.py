"""Sentence pairs from a table: TSV, CSV or `source ||| target`, perhaps with a title, a header and other columns."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from mtconn.errors import MtconnError, bad_line, describe
from mtconn.io.tables import SEPARATORS, Row, has_quoted_cells, loose_cells, read_rows, unquoted

Cells = list[str]
# A column's name in the header, or its number from 1.
ColumnName = str | int
# Whether a word of a header names one side of the corpus.
NamesSide = Callable[[str], bool]
# No sentence holds one of these.
_PLAIN_SEPARATORS = {"\t": "a tab", "|||": "|||"}
# A number, a date, an identifier or an address.
_LABEL = re.compile(r"[\W\dTZ]*|(?=[!-~]*$).*[\d/_].*")
_ONE_WORD = re.compile(r"[\w-]+")
_SCORES = re.compile(r"[\d.e-]+( [\d.e-]+)+")
_SENTENCE_ENDS = tuple('.!?。"”')
_MOST_WORDS_IN_NAME = 2
_NAME_THEM = "name the source's and the target's with --columns, by their headers or their numbers"


class _Layout(NamedTuple):
    """How many rows stand above the first pair, and the 0-based columns of its two sides."""

    rows_above: int
    source: int
    target: int


@dataclass(frozen=True)
class PairTable:
    """A table that messages call `name`. `columns` are the user's choice of the source's and the target's.

    `has_table_suffix` is true of a file such as `corpus.csv`.
    """

    name: object
    names_source: NamesSide
    names_target: NamesSide
    has_table_suffix: bool = False
    columns: Sequence[ColumnName] | None = None

    def pairs(self, first_lines: Sequence[str], lines: Iterable[str]) -> Iterator[tuple[str, str]]:
        """The two sides of each row. `first_lines`, which are among the `lines`, show the table's layout."""
        separator = self._separator(first_lines)
        quoted = has_quoted_cells(first_lines, separator) if separator == "\t" else separator != "|||"
        rows = read_rows(self.name, lines, separator, quoted=quoted)
        opening = list(islice(rows, len(first_lines)))
        layout = self._layout([row.cells for row in opening])
        width = max(_usual_width(row.cells for row in opening), layout.source + 1, layout.target + 1)
        for row in chain(opening[layout.rows_above :], rows):
            self._check(row, separator, width)
            yield _sentence(row.cells, layout.source), _sentence(row.cells, layout.target)

    def _check(self, row: Row, separator: str, width: int) -> None:
        count = len(row.cells)
        if count == 1 and row.cells[0]:
            problem = "no translation; write source and target with a tab or ||| between them, or give two files"
        elif separator == "|||" and _SCORES.fullmatch(_cell(row.cells, 2)):
            problem = f"{count} columns, as in a phrase table; give the corpus"
        elif any(row.cells[width:]):
            problem = f"{count} columns, more than in other rows; put a cell that holds {separator!r} in quotes"
        else:
            return
        raise bad_line(self.name, row.line, problem)

    def _separator(self, lines: Sequence[str]) -> str:
        """The one that most lines have. Sentences hold commas too, so those count only in an evident table."""
        for separator in (*_PLAIN_SEPARATORS, *SEPARATORS[1:]):
            rows = [loose_cells(line, separator) for line in lines if line]
            width = _usual_width(rows)
            full_rows = sum(len(row) >= width for row in rows)
            if width < 2 or full_rows < len(rows) / 2:
                continue
            if separator in _PLAIN_SEPARATORS or self.has_table_suffix or self.columns:
                return separator
            if has_quoted_cells(lines, separator) or any(map(self._named_sides, rows)):
                return separator
        return "\t"

    def _layout(self, rows: list[Cells]) -> _Layout:
        """By `columns`, or else by the header, or else by which two columns hold sentences."""
        # A title fills only one cell.
        top = next((index for index, cells in enumerate(rows) if sum(map(bool, cells)) > 1), 0)
        header = rows[top] if rows else []
        named = self._named_sides(header)
        if self.columns:
            source, target = (self._place_of(column, header, _usual_width(rows)) for column in self.columns)
            are_numbers = all(str(column).isdecimal() for column in self.columns)
            has_header = bool(named) or not are_numbers
            return _Layout(top + has_header, source, target)
        if named:
            return _Layout(top + 1, *named)
        source, target = self._unnamed_sides(rows[top:], top + 1)
        # A sentence that lacks its translation is no title.
        has_title = any(row[0] and not row[0].endswith(_SENTENCE_ENDS) for row in rows[:top] if row)
        return _Layout(top if has_title else 0, source, target)

    def _named_sides(self, header: Cells) -> tuple[int, int] | None:
        """The source's and the target's column, if this row is a header that names them."""
        source = _named_place(header, self.names_source)
        target = _named_place(header, self.names_target)
        if source is not None and target is None and len(header) == 2 and all(map(_ONE_WORD.fullmatch, header)):
            # As in `en,de`, where the user has named no target language.
            target = 1 - source
        if source is None or target is None or source == target:
            return None
        return source, target

    def _unnamed_sides(self, rows: list[Cells], line: int) -> tuple[int, int]:
        width = len(rows[0]) if rows else 0
        places = _columns_of_sentences(rows)
        if width < 2 or (width == 2 and not places):
            places = [0, 1]
        if len(places) != 2:
            raise bad_line(self.name, line, f"{width} columns, of which {len(places)} hold sentences; {_NAME_THEM}")
        are_words = [all(_ONE_WORD.fullmatch(_cell(row, place)) for place in places) for row in rows if any(row)]
        if len(are_words) > 1 and are_words[0] and not any(are_words[1:]):
            raise bad_line(self.name, line, f"this row may be a header or a sentence pair; {_NAME_THEM}")
        return places[0], places[1]

    def _place_of(self, column: ColumnName, header: Cells, width: int) -> int:
        names = [cell.lower() for cell in header]
        wanted = str(column).lower()
        if wanted.isdecimal() and 0 < int(wanted) <= width:
            return int(wanted) - 1
        if wanted not in names:
            raise MtconnError(f"{describe(self.name)} has no column {column!r}; give a header's name, or 1 to {width}")
        return names.index(wanted)


def refuse_columns(name: object, first_lines: Sequence[str]) -> None:
    """Raise an error if a file that should hold one side of a corpus has columns on every line."""
    lines = {line.strip() for line in first_lines} - {""}
    for separator, spoken in _PLAIN_SEPARATORS.items():
        if len(lines) > 1 and all(separator in line for line in lines):
            raise MtconnError(
                f"{describe(name)} has {spoken} on every line, so it holds more than sentences; "
                "give a file of sentence pairs alone, with no second file"
            )


def _named_place(header: Cells, names_side: NamesSide) -> int | None:
    """The column with the shortest name for a side: `source` rather than `source_id`."""
    lengths = {}
    for place, cell in enumerate(header):
        words = re.findall(r"[^\W\d_]+", cell.lower())
        if len(words) <= _MOST_WORDS_IN_NAME and any(map(names_side, words)):
            lengths[place] = len(words)
    return min(lengths, key=lengths.__getitem__, default=None)


def _columns_of_sentences(rows: list[Cells]) -> list[int]:
    """Those whose cells are mostly no labels. If just two of them have spaces, it is these two."""
    places = []
    with_spaces = []
    for place in range(_usual_width(rows)):
        cells = [_cell(row, place) for row in rows if _cell(row, place)]
        labels = sum(bool(_LABEL.fullmatch(cell)) for cell in cells)
        if labels < len(cells) / 2:
            places.append(place)
            if any(" " in cell for cell in cells):
                with_spaces.append(place)
    return with_spaces if len(with_spaces) == 2 else places


def _usual_width(rows: Iterable[Cells]) -> int:
    widths = Counter(len(cells) for cells in rows if any(cells))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _sentence(cells: Cells, place: int) -> str:
    return unquoted(_cell(cells, place)).replace("\n", " ").replace("\r", " ")


def _cell(cells: Cells, place: int) -> str:
    return cells[place] if place < len(cells) else ""
