"""Sentence pairs from a table: TSV, CSV or `source ||| target`, perhaps with a title, a header and other columns."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from mtconn.errors import MtconnError, bad_line, describe
from mtconn.io.tables import SEPARATORS, has_quoted_cells, loose_cells, read_rows, unquoted
from mtconn.text.languages import LanguagePair, same_language
from mtconn.text.words import listed_words

Cells = list[str]
# A column's name in the header, or its number from 1.
ColumnName = str | int
# No sentence holds one of these.
_PLAIN_SEPARATORS = {"\t": "a tab", "|||": "|||"}
_SIDE_NAMES = (
    {"source", "src", "input", "original"},
    {"target", "tgt", "trg", "output", "translation", "reference"},
)
# A number, a date, an identifier or an address.
_LABEL = re.compile(r"[\W\dTZ]*|[!-~]*[\d/_][!-~]*")
_SCORES = re.compile(r"[\d.e-]+( [\d.e-]+)+")
_LONGEST_NAME = 2
_NAME_THEM = "name the source's and the target's with --columns, by their headers or their numbers"


def read_columns(
    name: object,
    first_lines: Sequence[str],
    lines: Iterable[str],
    languages: LanguagePair,
    is_table: bool,
    columns: Sequence[ColumnName] | None,
) -> Iterator[tuple[str, str]]:
    """The two sides of each row. `first_lines`, which are among the `lines`, show the table's layout."""
    separator = _separator(first_lines, languages, is_table or bool(columns))
    quoted = separator not in _PLAIN_SEPARATORS or (separator == "\t" and has_quoted_cells(first_lines, separator))
    rows = read_rows(name, lines, separator, quoted=quoted)
    opening = list(islice(rows, len(first_lines)))
    start, source, target = _layout(name, [row.cells for row in opening], languages, columns)
    width = max(_usual_width(row.cells for row in opening), source + 1, target + 1)
    for part in (opening[start:], rows):
        for number, cells in part:
            if len(cells) == 1 and cells[0]:
                problem = "no translation; write source and target with a tab or ||| between them, or give two files"
                raise bad_line(name, number, problem)
            if separator == "|||" and _SCORES.fullmatch(_cell(cells, 2)):
                raise bad_line(name, number, f"{len(cells)} columns, as in a phrase table; give the corpus")
            if any(cells[width:]):
                problem = (
                    f"{len(cells)} columns, more than in other rows; put a cell that holds {separator!r} in quotes"
                )
                raise bad_line(name, number, problem)
            yield _sentence(cells, source), _sentence(cells, target)


def refuse_columns(name: object, first_lines: Sequence[str]) -> None:
    """Raise an error if a file that should hold one side of a corpus has columns on every line."""
    lines = {line.strip() for line in first_lines} - {""}
    for separator, spoken in _PLAIN_SEPARATORS.items():
        if len(lines) > 1 and all(separator in line for line in lines):
            raise MtconnError(
                f"{describe(name)} has {spoken} on every line, so it holds more than sentences; "
                "give a file of sentence pairs alone, with no second file"
            )


def _separator(lines: Sequence[str], languages: LanguagePair, is_table: bool) -> str:
    """The one that most lines have. Sentences hold commas too, so those count only in what is known to be a table."""
    filled = list(filter(None, lines))
    for separator in ("\t", "|||", *SEPARATORS[1:]):
        rows = [loose_cells(line, separator) for line in filled]
        width = _usual_width(rows)
        is_regular = 2 * sum(len(row) >= width > 1 for row in rows) >= len(rows)
        has_header = any(_named_sides(row, languages) for row in rows)
        may_part_cells = separator in _PLAIN_SEPARATORS or is_table or has_header or has_quoted_cells(lines, separator)
        if is_regular and may_part_cells:
            return separator
    return "\t"


def _layout(
    name: object, rows: list[Cells], languages: LanguagePair, columns: Sequence[ColumnName] | None
) -> tuple[int, int, int]:
    """How many rows stand above the first pair, and the 0-based columns of the source and the target."""
    top = next((index for index, cells in enumerate(rows) if sum(map(bool, cells)) > 1), 0)
    first = rows[top] if rows else []
    named = _named_sides(first, languages)
    if columns:
        source, target = (_place_of(name, column, first, _usual_width(rows)) for column in columns)
        has_header = bool(named) or not all(str(column).isdecimal() for column in columns)
        return top + has_header, source, target
    if named:
        return top + 1, *named
    places = _columns_of_sentences(rows[top:]) if len(first) > 1 else []
    if len(places) != 2 and (places or len(first) > 2):
        raise bad_line(name, top + 1, f"{len(first)} columns, of which {len(places)} hold sentences; {_NAME_THEM}")
    source, target = places if len(places) == 2 else (0, 1)
    pairs = [[_cell(row, source), _cell(row, target)] for row in rows[top:] if any(row)]
    if len(pairs) > 1 and _are_words(pairs[0]) and not any(map(_are_words, pairs[1:])):
        raise bad_line(name, top + 1, f"this row may be a header or a sentence pair; {_NAME_THEM}")
    # Rows above the first pair are a title, unless they are empty or a sentence that lacks its translation.
    has_title = any(row[0] and row[0][-1] not in '.!?。"”' for row in rows[:top] if row)
    return top if has_title else 0, source, target


def _named_sides(cells: Cells, languages: LanguagePair) -> tuple[int, int] | None:
    """The columns that a header names after the two languages, or as source and target."""
    names = [re.findall(r"[^\W\d_]+", cell.lower()) for cell in cells]
    places = []
    for language, side_names in zip(languages, _SIDE_NAMES, strict=True):
        known = side_names | listed_words(language, "name")
        own = [
            place
            for place, words in enumerate(names)
            if len(words) <= _LONGEST_NAME and any(word in known or same_language(word, language) for word in words)
        ]
        # "source_id" stands beside "source".
        places.append(min(own, key=lambda place: len(names[place]), default=None))
    source, target = places
    if source is not None and target is None and len(cells) == 2 and not languages.target and _are_words(cells):
        target = 1 - source
    return None if source is None or target is None or source == target else (source, target)


def _place_of(name: object, column: ColumnName, header: Cells, width: int) -> int:
    names = [cell.lower() for cell in header]
    wanted = str(column).lower()
    if wanted.isdecimal() and 0 < int(wanted) <= width:
        return int(wanted) - 1
    if wanted not in names:
        raise MtconnError(f"{describe(name)} has no column {column!r}; give a header's name, or 1 to {width}")
    return names.index(wanted)


def _columns_of_sentences(rows: list[Cells]) -> list[int]:
    places = []
    for place in range(_usual_width(rows)):
        cells = [_cell(row, place) for row in rows if _cell(row, place)]
        if 2 * sum(not _LABEL.fullmatch(cell) for cell in cells) > len(cells):
            places.append(place)
    with_spaces = [place for place in places if any(" " in _cell(row, place) for row in rows)]
    return with_spaces if len(with_spaces) == 2 else places


def _are_words(cells: Cells) -> bool:
    return all(re.fullmatch(r"[\w-]+", cell) for cell in cells)


def _usual_width(rows: Iterable[Cells]) -> int:
    widths = Counter(len(cells) for cells in rows if any(cells))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _sentence(cells: Cells, place: int) -> str:
    return unquoted(_cell(cells, place)).replace("\n", " ").replace("\r", " ")


def _cell(cells: Cells, place: int) -> str:
    return cells[place] if place < len(cells) else ""
