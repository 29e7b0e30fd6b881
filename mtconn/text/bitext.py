"""A parallel corpus, in any of the forms in which people hold one."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from mtconn.errors import MtconnError, bad_line, describe
from mtconn.io.display import progress
from mtconn.io.lines import StrPath, TextInput, compression_of, in_chunks, in_step, is_path, read_bytes, read_lines
from mtconn.text.forms import SAMPLE_LINES, is_xml, refuse_xml, warn_if_plain
from mtconn.text.languages import LanguagePair
from mtconn.text.links import Pair, links_on_line
from mtconn.text.preparation import tokeniser
from mtconn.text.tokens import Sentence, split_tokens

log = logging.getLogger(__name__)
T = TypeVar("T")
# Source, target and, if the corpus has them, links.
Row = tuple[str, ...]
# Each label repeats its sentence, so a line that is a whole document would fill the disk.
_LONGEST_PAIR = 1000

_SEPARATORS = {"\t": "a tab", "|||": "|||"}
# How a spreadsheet saves a cell that holds quotes: inside quotes, with its own doubled.
_CELL_WITH_QUOTES = re.compile(r'"[^"]*(?:""[^"]*)+"')
_CELL_IN_QUOTES = re.compile(r'"[^"]*(?:""[^"]*)*"')


@dataclass
class Bitext:
    """Sentences and their translations, tokenised unless `raw`, and perhaps their word alignment.

    Each is a file or a list of lines. Without a `target`, `source` holds both sides: with a tab or `|||`
    between them, or as TMX. TMX counts as `raw` unless it comes with an alignment.
    """

    source: Any
    target: Any = None
    alignment: TextInput | None = None
    raw: bool = False

    def __post_init__(self) -> None:
        if self.raw and self.aligned:
            raise MtconnError("an alignment counts tokens; give the tokenised text with it, without --raw")
        if [self.source, self.target, self.alignment].count("-") > 1:
            raise MtconnError("only one file can be standard input; give the others by name")

    @property
    def aligned(self) -> bool:
        return self.alignment not in (None, "")

    @property
    def paths(self) -> list[StrPath]:
        return [text for text in (self.source, self.target, self.alignment) if text and is_path(text)]

    def held_rows(self, languages: LanguagePair) -> Iterator[tuple[int, Row]]:
        """Each row as the files hold it, with its line number. The languages pick TMX's sides."""
        links = [self.alignment] if self.alignment is not None and self.aligned else []
        if self.target is not None:
            rows = _read_sides(self.source, self.target, *links)
        else:
            rows, is_tmx = _read_both(self.source, languages)
            self.raw = self.raw or (is_tmx and not links)
            if links:
                rows = ((*sides, line) for sides, line in in_step([self.source, *links], [rows, read_lines(*links)]))
        first_rows, rows = peek(rows)
        if not self.raw:
            self._warn_if_plain(first_rows)
        return enumerate(progress(rows, "reading"), 1)

    def tokenised(self, row: Row, languages: LanguagePair) -> Row:
        return (tokeniser(languages.source)(row[0]), tokeniser(languages.target)(row[1])) if self.raw else row

    def pairs(self, languages: LanguagePair, rows: Iterable[tuple[int, Row]] | None = None) -> Iterator[Pair]:
        """Some of the `held_rows`, or all of them, as pairs. An overlong pair comes empty."""
        for number, row in self.held_rows(languages) if rows is None else rows:
            pair = pair_of(number, self.tokenised(row, languages), self.alignment)
            if max(len(pair.source.words), len(pair.target.words)) > _LONGEST_PAIR:
                log.warning("warning: line %d has over %d tokens and is left unlabelled", number, _LONGEST_PAIR)
                pair = Pair(number, Sentence.of(""), Sentence.of(""), [])
            yield pair

    def checked(self, number: int, row: Row) -> Row:
        if self.aligned:
            links_on_line(self.alignment, number, row[2], len(split_tokens(row[0])), len(split_tokens(row[1])))
        return row

    def _warn_if_plain(self, first_rows: list[Row]) -> None:
        mend = "give the tokenised text that was aligned" if self.aligned else "tokenise it, or add --raw"
        for side, text in enumerate([self.source, self.target or self.source]):
            if warn_if_plain(text, [row[side] for row in first_rows], mend):
                return


def pair_of(number: int, row: Row, alignment: object = None) -> Pair:
    """A tokenised row as a pair. `alignment` is what an error calls the file of its links."""
    source, target = Sentence.of(row[0]), Sentence.of(row[1])
    links = links_on_line(alignment, number, row[2], len(source.words), len(target.words)) if row[2:] else []
    return Pair(number, source, target, links)


def _read_sides(source: TextInput, target: TextInput, *links: TextInput) -> Iterator[Row]:
    """Two files of sentences. Their form is checked first, as it explains a difference in length."""
    sides = []
    for text in (source, target):
        if _is_named_tmx(text):
            refuse_xml(text, ["<tmx>"])
        first_lines, lines = peek(read_lines(text))
        refuse_xml(text, first_lines)
        _refuse_columns(text, first_lines)
        sides.append(lines)
    return in_step([source, target, *links], [*sides, *map(read_lines, links)])


def _read_both(text: TextInput, languages: LanguagePair) -> tuple[Iterator[Row], bool]:
    if is_path(text) and _is_named_tmx(text):
        data = read_bytes(text)
    else:
        first_lines, lines = peek(read_lines(text))
        if not is_xml(first_lines):
            return _read_columns(text, first_lines, lines), False
        data = (f"{line}\n".encode() for line in lines)
    from mtconn.text.tmx import read_tmx

    return read_tmx(text, data, *languages), True


def _is_named_tmx(text: TextInput) -> bool:
    return is_path(text) and ".tmx" in Path(Path(text).name.lower()).suffixes[-2 if compression_of(text) else -1 :]


def peek(items: Iterable[T]) -> tuple[list[T], Iterator[T]]:
    rest = iter(items)
    first = next(in_chunks(islice(rest, SAMPLE_LINES)), [])
    return first, chain(first, rest)


def _read_columns(name: object, first_lines: Sequence[str], lines: Iterable[str]) -> Iterator[tuple[str, str]]:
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


def _refuse_columns(name: object, first_lines: Sequence[str]) -> None:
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
