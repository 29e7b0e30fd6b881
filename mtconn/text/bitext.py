"""A parallel corpus, in any of the forms in which people hold one."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from mtconn.errors import MtconnError, check_list, describe
from mtconn.io.columns import ColumnName, NamesSide, PairTable, refuse_columns
from mtconn.io.display import progress
from mtconn.io.lines import (
    StrPath,
    TextInput,
    compression_of,
    in_chunks,
    in_step,
    is_path,
    read_bytes,
    read_lines,
    read_saved_lines,
)
from mtconn.text.forms import SAMPLE_LINES, is_xml, looks_plain, refuse_xml
from mtconn.text.languages import DEFAULT_TARGET, LanguagePair, same_language
from mtconn.text.links import Pair, links_on_line
from mtconn.text.preparation import tokeniser
from mtconn.text.tokens import Sentence, split_tokens
from mtconn.text.words import listed_words

log = logging.getLogger(__name__)
T = TypeVar("T")
# Source, target and, if the corpus has them, links.
Row = tuple[str, ...]
# Each label repeats its sentence, so a line that is a whole document would fill the disk.
_LONGEST_PAIR = 1000
_SOURCE_HEADERS = {"source", "src", "input", "original"}
_TARGET_HEADERS = {"target", "tgt", "trg", "output", "translation", "reference"}
_XML_DECLARATION = re.compile(r"^\s*<\?xml [^>]*>")


@dataclass
class Bitext:
    """Sentences and their translations, and perhaps their word alignment.

    Each is a file or a list of lines. Without a `target`, `source` holds both sides: as a table, with `|||` between
    them, or as TMX. Plain text and TMX are tokenised. With `raw`, any text is.
    `columns` picks a table's source and target, each by its header or by its number from 1.
    """

    source: Any
    target: Any = None
    alignment: TextInput | None = None
    raw: bool = False
    columns: Sequence[ColumnName] | None = None
    _plain_sides: tuple[bool, ...] = field(default=(False, False), init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.raw and self.aligned:
            raise MtconnError("an alignment counts tokens; give the tokenised text with it, without --raw")
        if [self.source, self.target, self.alignment].count("-") > 1:
            raise MtconnError("only one file can be standard input; give the others by name")
        if self.columns is not None:
            check_list("columns", self.columns)
            if len(set(self.columns)) != 2 or len(self.columns) != 2 or self.target is not None:
                raise MtconnError("--columns takes two different columns of one table; give that table alone")

    @property
    def aligned(self) -> bool:
        return self.alignment not in (None, "")

    @property
    def paths(self) -> list[StrPath]:
        return [text for text in (self.source, self.target, self.alignment) if text and is_path(text)]

    def held_rows(self, languages: LanguagePair) -> Iterator[tuple[int, Row]]:
        """Each row as the files hold it, with its line number. The languages pick TMX's sides."""
        links = [self.alignment] if self.alignment is not None and self.aligned else []
        is_tmx = False
        if self.target is not None:
            rows = _read_sides(self.source, self.target, *links)
        else:
            rows, is_tmx = _read_both(self.source, languages, self.columns)
            if links:
                linked = in_step([self.source, *links], [rows, read_lines(*links)], may_end_blank=True)
                rows = ((*sides, line) for sides, line in linked)
        numbered: Iterator[tuple[int, Row]] = enumerate(progress(rows, "reading"), 1)
        if self.target is None and not links:
            # An empty row is no pair, but keeps its number. Only an alignment has a line for it.
            numbered = ((number, row) for number, row in numbered if any(row))
        first_rows, numbered = peek(numbered)
        if not first_rows:
            raise MtconnError(f"{describe(self.source)}: no sentence pairs; check the paths")
        self._plain_sides = self._which_are_plain([row for _, row in first_rows], is_tmx)
        return numbered

    def _which_are_plain(self, rows: list[Row], is_tmx: bool) -> tuple[bool, ...]:
        looks = [looks_plain([row[side] for row in rows]) for side in (0, 1)]
        if self.aligned and any(looks):
            name = describe(self.source if looks[0] else self.target or self.source)
            raise MtconnError(f"{name} is plain text, but links count tokens; give the tokenised text, or no alignment")
        if is_tmx and not self.aligned:
            return True, True
        # A side that does not show its form has that of the other.
        return tuple(any(looks) if own is None else own for own in looks)

    def tokenised(self, row: Row, languages: LanguagePair) -> Row:
        if not (self.raw or any(self._plain_sides)):
            return row
        sides = []
        for text, language, is_plain in zip(row, languages, self._plain_sides, strict=False):
            sides.append(tokeniser(language)(text) if self.raw or is_plain else text)
        return tuple(sides)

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


def pair_of(number: int, row: Row, alignment: object = None) -> Pair:
    """A tokenised row as a pair. `alignment` is what an error calls the file of its links."""
    source = Sentence.of(row[0])
    target = Sentence.of(row[1])
    links = links_on_line(alignment, number, row[2], len(source.words), len(target.words)) if row[2:] else []
    return Pair(number, source, target, links)


def _read_sides(source: TextInput, target: TextInput, *links: TextInput) -> Iterator[Row]:
    """Two files of sentences. Their form is checked first, as it explains a difference in length."""
    sides = []
    for text in (source, target):
        if _is_named(text, ".tmx"):
            refuse_xml(text, ["<tmx>"])
        first_lines, lines = peek(read_lines(text))
        refuse_xml(text, first_lines)
        refuse_columns(text, first_lines)
        sides.append(lines)
    return in_step([source, target, *links], [*sides, *map(read_lines, links)], may_end_blank=True)


def _read_both(
    text: TextInput, languages: LanguagePair, columns: Sequence[ColumnName] | None
) -> tuple[Iterator[Row], bool]:
    """The rows of a file that holds both sides, and whether it is TMX."""
    if is_path(text) and _is_named(text, ".tmx"):
        data = read_bytes(text)
    else:
        first_lines, lines = peek(read_saved_lines(text))
        if not is_xml(first_lines):
            names_source = _names_side(_SOURCE_HEADERS, languages.source)
            names_target = _names_side(_TARGET_HEADERS, languages.target or DEFAULT_TARGET)
            has_table_suffix = _is_named(text, ".csv") or _is_named(text, ".tsv")
            table = PairTable(text, names_source, names_target, has_table_suffix, columns)
            return table.pairs(first_lines, lines), False
        # The declaration names an encoding that these lines no longer have.
        data = (f"{_XML_DECLARATION.sub('', line)}\n".encode() for line in lines)
    from mtconn.text.tmx import read_tmx

    return read_tmx(text, data, *languages), True


def _names_side(usual: set[str], language: str | None) -> NamesSide:
    names = usual | listed_words(language, "name")
    return lambda word: word in names or same_language(word, language)


def _is_named(text: TextInput, suffix: str) -> bool:
    """Whether a file has this suffix, perhaps before that of its compression."""
    if not is_path(text):
        return False
    suffixes = Path(Path(text).name.lower()).suffixes
    return suffix in suffixes[-2 if compression_of(text) else -1 :]


def peek(items: Iterable[T]) -> tuple[list[T], Iterator[T]]:
    rest = iter(items)
    first = next(in_chunks(islice(rest, SAMPLE_LINES)), [])
    return first, chain(first, rest)
