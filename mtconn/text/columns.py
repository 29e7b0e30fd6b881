"""Sentence pairs from a table: TSV, CSV or `source ||| target`, perhaps with a title, a header and other columns."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from statistics import median_low

from mtconn.errors import MtconnError, bad_line, describe
from mtconn.io.lines import MAX_LINE_BYTES
from mtconn.text.languages import LanguagePair, language_code

_SEPARATORS = {"\t": "a tab", "|||": "|||"}
_QUOTED = re.compile(r'"[^"]*(?:""[^"]*)*"')
# A number, a date, an identifier, an address, a language's code or a mark.
_LABEL = re.compile(r"[\d\s.,:%/+TZ-]+|\S*[\d/_]\S*|[a-z]{2}(?:-[A-Za-z]{2,4})?|(?i:yes|no|true|false|n/a)|\W*")
_SIDES = (r"source|src|original|sentence ?1", r"target|tgt|trg|translation|traduction|reference|sentence ?2")
_LANGUAGE_NAMES = {
    "en": "english anglais englisch",
    "fr": "french français francais",
    "de": "german deutsch allemand",
    "es": "spanish español",
    "it": "italian italiano",
    "zh": "chinese 中文",
}
_CODES_BY_NAME = {name: code for code, names in _LANGUAGE_NAMES.items() for name in names.split()}
_FILLER = re.compile(r"[ _.-]?(?:text|sentence|segment)(?! ?\d)[ _.-]?|^# ?| ?\(.*\)")
_MOST_TITLE_ROWS = 10
Cells = list[str]


def read_columns(
    name: object, first_lines: Sequence[str], lines: Iterable[str], languages: LanguagePair, is_table: bool
) -> Iterator[tuple[str, str]]:
    """The two sides of each row. `first_lines`, which are among the `lines`, show the table's layout."""
    separator = _separator(first_lines, languages, is_table)
    sample = [cells for _, cells in _rows(name, first_lines, separator, first_lines, strict=False)]
    start, header = _top(sample, languages)
    widths = [len(cells) for cells in sample[start:] if any(cells)]
    width = max(len(header), median_low(widths or [0]), 2)
    if separator == "|||" and width > 2 and re.fullmatch(r"[\d.e-]+( [\d.e-]+)+", _cell(sample[start], 2)):
        raise bad_line(name, 1, f"{width} columns, as in a phrase table; give the corpus")
    source, target = _sides(name, start, header, sample[start:], languages)
    for number, cells in islice(_rows(name, lines, separator, first_lines), start, None):
        # A table that was copied from a page may still have the fence around it.
        if not any(cells) or cells == ["```"]:
            yield "", ""
        elif len(cells) == 1:
            problem = "no translation; write source and target with a tab or ||| between them, or give two files"
            raise bad_line(name, number, problem)
        elif any(cells[width:]):
            problem = f"{len(cells)} columns, more than in other rows; put a cell that holds {separator!r} in quotes"
            raise bad_line(name, number, problem)
        else:
            yield _cell(cells, source), _cell(cells, target)


def refuse_columns(name: object, first_lines: Sequence[str]) -> None:
    """Raise an error if a file that should hold one side of a corpus has columns on every line."""
    lines = {line.strip() for line in first_lines} - {""}
    for separator, spoken in _SEPARATORS.items():
        if len(lines) > 1 and all(separator in line for line in lines):
            raise MtconnError(
                f"{describe(name)} has {spoken} on every line, so it holds more than sentences; "
                "give a file of sentence pairs alone, with no second file"
            )


def _separator(lines: Sequence[str], languages: LanguagePair, is_table: bool) -> str:
    """Sentences hold commas too, so only a file's name, a header or quotes show that commas part its cells."""

    def rows_with(separator: str) -> int:
        return sum(separator in line for line in lines)

    def regularity(separator: str) -> tuple[int, int]:
        rows = list(csv.reader((line.replace("\r", " ") for line in lines), delimiter=separator))
        widths = [len(row) for row in rows if len(row) > 1]
        has_header = any(_is_header(row, languages) for row in rows[:_MOST_TITLE_ROWS])
        has_quotes = 2 * sum(f'"{separator}"' in line for line in lines) > len(lines)
        # A comma in a few sentences of a single column parts nothing.
        is_in_most_rows = is_table and 2 * len(widths) >= sum(map(bool, lines))
        if not (is_in_most_rows or has_header or has_quotes):
            return 0, 0
        return max(map(widths.count, set(widths)), default=0), separator == ";"

    csv.field_size_limit(MAX_LINE_BYTES)
    usual = max(_SEPARATORS, key=rows_with)
    if 2 * rows_with(usual) > sum(map(bool, lines)):
        return usual
    other = max(",;|", key=regularity)
    return other if regularity(other)[0] > rows_with(usual) else usual


def _rows(
    name: object, lines: Iterable[str], separator: str, first_lines: Sequence[str], strict: bool = True
) -> Iterator[tuple[int, Cells]]:
    if separator not in _SEPARATORS or (separator == "\t" and _is_from_spreadsheet(first_lines)):
        shown = (line.replace("\r", " ") + "\n" for line in lines)
        reader = csv.reader(shown, delimiter=separator, skipinitialspace=True, strict=strict)
        try:
            for cells in reader:
                yield reader.line_num, [cell.replace("\n", " ").strip(" \t") for cell in cells]
        except csv.Error as error:
            problem = f"{error}; put a cell that holds quotes inside quotes, and double its own"
            raise bad_line(name, reader.line_num, problem) from None
        return
    # Where some quotes stand bare, those around a cell belong to its sentence.
    cells_shown = (cell.strip() for line in first_lines for cell in line.split(separator))
    unquotes = separator == "\t" and all(_QUOTED.fullmatch(cell) for cell in cells_shown if '"' in cell)
    for number, line in enumerate(lines, 1):
        cells = [cell.strip(" \t") for cell in line.split(separator)]
        yield number, [_unquoted(cell, unquotes) for cell in cells] if '"' in line else cells


def _is_from_spreadsheet(lines: Sequence[str]) -> bool:
    """Whether a cell in quotes holds a line break or a tab, and no quote stands anywhere else."""
    text = "\n".join(lines)
    cells = re.compile(rf"(?<![^\t\n]){_QUOTED.pattern}(?![^\t\n])")
    return '"' not in cells.sub("", text) and any(("\n" in cell) != ("\t" in cell) for cell in cells.findall(text))


def _unquoted(cell: str, unquotes: bool) -> str:
    is_tokenised = cell.startswith('" ') and '""' not in cell
    if _QUOTED.fullmatch(cell) and not is_tokenised and (unquotes or '""' in cell):
        return cell[1:-1].replace('""', '"')
    return cell


def _top(sample: list[Cells], languages: LanguagePair) -> tuple[int, Cells]:
    """How many rows stand above the first pair, and the header if one is among them."""
    for index, cells in enumerate(sample[:_MOST_TITLE_ROWS]):
        is_followed = index + 1 < len(sample) and not all(cells) and _is_header(sample[index + 1], languages)
        if sum(map(bool, cells)) < 2 or is_followed:
            continue
        below = [row for row in sample[index + 1 :] if any(row)]
        names_numbers = len(cells) > 2 and any(
            below and cell[:1].isalpha() and all(re.fullmatch(r"[\d.,-]+", _cell(row, place)) for row in below)
            for place, cell in enumerate(cells)
        )
        if _is_header(cells, languages) or names_numbers:
            return index + 1, cells
        # A spreadsheet pads a title with empty cells. A sentence that lacks its translation ends in punctuation.
        has_title = any(row and row[0] and (len(row) == 1 or row[0][-1] not in '.!?。"”') for row in sample[:index])
        return index if has_title else 0, []
    return 0, []


def _is_header(cells: Cells, languages: LanguagePair) -> bool:
    named = {_column_name(cell) for cell in cells} - {None}
    return len(named) > 1 and not named.isdisjoint({"0", "1", *languages, *_LANGUAGE_NAMES})


def _column_name(cell: str) -> str | None:
    """`0` for a column that is named as the source, `1` as the target, or else the code of its language."""
    name = _FILLER.sub("", cell.strip().lower())
    for side, pattern in enumerate(_SIDES):
        if re.fullmatch(rf"(?:{pattern})(?:[ _-][a-z]{{2}})?", name):
            return str(side)
    is_code = re.fullmatch(r"[a-z]{2}(?:[-_][a-z]{2,4})?|eng|fra|fre|deu|ger|spa|ita|zho", name)
    return language_code(name) if is_code else _CODES_BY_NAME.get(name)


def _sides(name: object, start: int, header: Cells, rows: list[Cells], languages: LanguagePair) -> tuple[int, int]:
    """The columns of the source and the target: those that the header names, or else the two that hold sentences."""
    names = list(map(_column_name, header))
    for source, target in (languages, ("0", "1")):
        if source and target and source != target and source in names and target in names:
            return names.index(source), names.index(target)
    rows = [row for row in rows if any(row)]
    places = [place for place in range(max(map(len, rows), default=0)) if _is_filled(rows, place)]
    if len(places) > 2:
        places = [place for place in places if not _holds_labels(rows, place)]
    elif len(places) < 2:
        places = [0, 1]
    if len(places) > 2:
        places = [place for place in places if any(" " in _cell(row, place) for row in rows)] or places
    if len(places) != 2:
        mend = "name two of them source and target in a header row"
        raise bad_line(name, start + 1, f"{len(rows[0])} columns, and any may hold the sentences; {mend}")
    is_reversed = languages.source and names[places[1] : places[1] + 1] == [languages.source]
    return (places[1], places[0]) if is_reversed else (places[0], places[1])


def _holds_labels(rows: list[Cells], place: int) -> bool:
    return 2 * sum(bool(_LABEL.fullmatch(_cell(row, place))) for row in rows) > len(rows)


def _is_filled(rows: list[Cells], place: int) -> bool:
    """A stray separator in one row makes no column."""
    return 2 * sum(place < len(row) for row in rows) > len(rows) and any(_cell(row, place) for row in rows)


def _cell(row: Cells, place: int) -> str:
    return row[place] if place < len(row) else ""
