"""A parallel corpus, in any of the forms in which people hold one."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from mtconn.alignment.aligner import Pair
from mtconn.alignment.columns import read_columns, refuse_columns
from mtconn.alignment.links import links_on_line
from mtconn.errors import MtconnError
from mtconn.files.compression import COMPRESSED
from mtconn.files.display import progress
from mtconn.files.reading import StrPath, TextInput, in_step, in_text_chunks, is_path, read_bytes, read_lines
from mtconn.text.forms import SAMPLE_LINES, is_xml, refuse_xml, warn_if_plain
from mtconn.text.preparation import tokeniser
from mtconn.text.sentence import Sentence
from mtconn.text.tokens import split_tokens

log = logging.getLogger(__name__)
T = TypeVar("T")
# Source, target and, if the corpus has them, links.
Row = tuple[str, ...]
# Each label repeats its sentence, so a line that is a whole document would fill the disk.
_LONGEST_PAIR = 1000


class _Reading(NamedTuple):
    rows: Iterator[Row]
    is_tmx: bool = False


def _any_line(_line: str) -> bool:
    return True


@dataclass(frozen=True)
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
        """Whether the corpus comes with its links."""
        return self.alignment not in (None, "")

    @property
    def paths(self) -> list[StrPath]:
        """The files that make up the corpus."""
        return [text for text in (self.source, self.target, self.alignment) if text and is_path(text)]

    def rows(self, source_language: str | None = None, target_language: str | None = None) -> Iterator[tuple[int, Row]]:
        """Each line number with its source, target and links as they are held. The languages pick TMX's sides."""
        return enumerate(progress(self._read(source_language, target_language).rows, "reading"), 1)

    def tokenised_rows(
        self, source_language: str, target_language: str, wanted: Callable[[str], bool] = _any_line
    ) -> Iterator[tuple[int, Row]]:
        """The `rows` whose source line is `wanted`, tokenised if they are not yet."""
        # A lexicon that names no language has its source's.
        reading = self._read(source_language, None if target_language == source_language else target_language)
        plain = self.raw or (reading.is_tmx and not self.aligned)
        first_rows, rows = _peek(reading.rows)
        if not plain:
            self._warn_if_plain(first_rows)
        for number, row in enumerate(progress(rows, "reading"), 1):
            if not wanted(row[0]):
                continue
            if plain:
                yield number, (tokeniser(source_language)(row[0]), tokeniser(target_language)(row[1]))
            else:
                yield number, row

    def pairs(
        self, target_language: str, wanted: Callable[[str], bool] = _any_line, source_language: str = "en"
    ) -> Iterator[Pair]:
        """The `tokenised_rows` as pairs. An overlong pair comes empty."""
        for number, row in self.tokenised_rows(source_language, target_language, wanted):
            pair = self.pair(number, row)
            if max(len(pair.source.words), len(pair.target.words)) > _LONGEST_PAIR:
                log.warning("warning: line %d has over %d tokens and is left unlabelled", number, _LONGEST_PAIR)
                pair = Pair(number, Sentence.of(""), Sentence.of(""), [])
            yield pair

    def check(self, number: int, row: Row) -> None:
        """Raise an error if a row's links do not fit its tokens."""
        if self.aligned:
            links_on_line(self.alignment, number, row[2], len(split_tokens(row[0])), len(split_tokens(row[1])))

    def pair(self, number: int, row: Row) -> Pair:
        """A tokenised row, with its links checked."""
        source, target = Sentence.of(row[0]), Sentence.of(row[1])
        if not self.aligned:
            return Pair(number, source, target, [])
        links = links_on_line(self.alignment, number, row[2], len(source.words), len(target.words))
        return Pair(number, source, target, links)

    def _read(self, source_language: str | None, target_language: str | None) -> _Reading:
        links = [self.alignment] if self.alignment is not None and self.aligned else []
        if self.target is not None:
            return _Reading(_read_sides(self.source, self.target, *links))
        reading = _read_both(self.source, source_language, target_language)
        if links:
            return reading._replace(rows=_with_links(reading.rows, self.source, links[0]))
        return reading

    def _warn_if_plain(self, first_rows: list[Row]) -> None:
        mend = "give the tokenised text that was aligned" if self.aligned else "tokenise it, or add --raw"
        for side, text in enumerate([self.source, self.target or self.source]):
            if warn_if_plain(text, [row[side] for row in first_rows], mend):
                return


def _read_sides(source: TextInput, target: TextInput, *links: TextInput) -> Iterator[Row]:
    """Two files of sentences. Their form is checked first, as it explains a difference in length."""
    sides = []
    for text in (source, target):
        if _is_named_tmx(text):
            refuse_xml(text, ["<tmx>"])
        first_lines, lines = _peek(read_lines(text))
        refuse_xml(text, first_lines)
        refuse_columns(text, first_lines)
        sides.append(lines)
    return in_step([source, target, *links], [*sides, *map(read_lines, links)])


def _read_both(text: TextInput, source_language: str | None, target_language: str | None) -> _Reading:
    """One file that holds both sides."""
    if _is_named_tmx(text):
        assert is_path(text)
        data = read_bytes(text)
    else:
        first_lines, lines = _peek(read_lines(text))
        if not is_xml(first_lines):
            return _Reading(read_columns(text, first_lines, lines))
        data = (f"{line}\n".encode() for line in lines)
    from mtconn.alignment.tmx import read_tmx

    return _Reading(read_tmx(text, data, source_language, target_language), is_tmx=True)


def _with_links(rows: Iterator[Row], text: TextInput, alignment: TextInput) -> Iterator[Row]:
    for sides, links in in_step([text, alignment], [rows, read_lines(alignment)]):
        yield *sides, links


def _is_named_tmx(text: TextInput) -> bool:
    if not is_path(text):
        return False
    path = Path(Path(text).name.lower())
    if path.suffix in COMPRESSED:
        path = Path(path.stem)
    return path.suffix == ".tmx"


def _peek(items: Iterable[T]) -> tuple[list[T], Iterator[T]]:
    """The first items, and all of them still to be read."""
    rest = iter(items)
    first = next(in_text_chunks(islice(rest, SAMPLE_LINES)), [])
    return first, chain(first, rest)
