"""A phrase or reordering table on disk. It is read twice: to find the lines with a connective, then to be copied."""

import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import chain, compress, islice
from pathlib import Path

from mtconn.errors import MtconnError, bad_line, describe
from mtconn.io.lines import StrPath, read_blocks
from mtconn.io.outputs import STANDARD_INPUT, is_stream, write_file
from phrase_table_tools.entries import Entry, Factors, Layout, read_table, to_text
from phrase_table_tools.sorting import Block, Sorter, join_block, split_block

# A line with its 1-based number.
NumberedLine = tuple[int, bytes]
_BATCH_LINES = 1000
_SAMPLE_ENTRIES = 20_000
_PIECE_BYTES = 2**21
_REMEMBERED_TOKENS = 2**16


class TableFile:
    def __init__(self, path: StrPath, separators: int, scratch: Path) -> None:
        self.name = path
        self._separators = separators
        self._scratch = scratch
        self.path = rereadable(path, scratch)
        self._in_order = False

    def opening(self) -> list[NumberedLine]:
        """The first lines that are not empty: at least one, and about a thousand if there are as many."""
        for first, lines in self._read():
            if any(lines):
                return [(number, line) for number, line in enumerate(lines, first) if line]
        raise MtconnError(f"{describe(self.name)}: the table is empty; check the path")

    def first_entry(self) -> Entry:
        number, line = self.opening()[0]
        try:
            return Entry.parse(line)
        except ValueError as error:
            raise bad_line(self.name, number, str(error)) from None

    def layout(self, column: int | None, source: Factors, target: Factors) -> Layout:
        try:
            return Layout.of(self.first_entry(), column, source, target)
        except ValueError as error:
            raise bad_line(self.name, self.opening()[0][0], str(error)) from None

    def words(self, side: int, factors: Factors) -> list[str]:
        return list(map(factors.word, table_words(self.path, side, self.name)))

    def search(
        self, is_wanted: Callable[[str], bool], phrases: re.Pattern[bytes] | None = None
    ) -> Iterator[list[NumberedLine]]:
        """Batches of the lines whose source phrase holds a wanted token, or is one of the `phrases`."""

        @lru_cache(_REMEMBERED_TOKENS)
        def is_wanted_token(token: bytes) -> bool:
            return is_wanted(to_text(token))

        batch: list[NumberedLine] = []
        in_order = True
        last = b""
        for first, lines in self._read():
            # Only sorting removes empty lines, so a table that has one counts as unsorted.
            in_order = in_order and bool(lines[0]) and last <= lines[0] and lines == sorted(lines)
            last = lines[-1]
            batch += compress(enumerate(lines, first), _hold_a_token(lines, is_wanted_token, phrases))
            if len(batch) >= _BATCH_LINES:
                yield batch
                batch = []
        if batch:
            yield batch
        self._in_order = in_order

    def sorted_blocks(self) -> Iterator[Block]:
        """Every line that is not empty, in byte order. A table that `search` found in order costs no sort."""
        if self._in_order:
            return map(split_block, read_blocks(self.path))
        sorter = Sorter(self._scratch)
        for _, lines in self._read():
            sorter.add([line for line in lines if line])
        return sorter.blocks()

    def _read(self) -> Iterator[tuple[int, Block]]:
        return read_table(self.path, self._separators, self.name)


def table_words(path: StrPath, side: int, name: StrPath | None = None) -> list[str]:
    """The different tokens of the first source phrases (side 0) or target phrases (1), which show their language."""
    lines = islice(chain.from_iterable(lines for _, lines in read_table(path, 2, name)), _SAMPLE_ENTRIES)
    tokens = dict.fromkeys(token for line in lines if line for token in line.split(b"|||", 2)[side].split())
    return [token for token in map(to_text, tokens) if token.isprintable()]


def write_table(path: StrPath, blocks: Iterable[Block]) -> None:
    """Write a table. A thread compresses one large piece while the next is made, and so uses a second core."""
    with write_file(path) as stream, ThreadPoolExecutor(1) as thread:
        writing = thread.submit(stream.write, b"")
        for piece in _large_pieces(blocks):
            writing.result()
            writing = thread.submit(stream.write, piece)
        writing.result()


def _large_pieces(blocks: Iterable[Block]) -> Iterator[bytearray]:
    piece = bytearray()
    for block in blocks:
        piece += join_block(block)
        if len(piece) >= _PIECE_BYTES:
            yield piece
            piece = bytearray()
    yield piece


def _hold_a_token(
    lines: Block, is_wanted: Callable[[bytes], bool], pattern: re.Pattern[bytes] | None
) -> Iterable[bool]:
    """For each line, whether its source holds a wanted token. Each distinct phrase and token is looked at once."""
    sources = [line.partition(b"|||")[0] for line in lines]
    phrases = set(sources)
    vocabulary = set(b" ".join(phrases).split())
    tokens = set(filter(is_wanted, vocabulary))
    wanted = {phrase for phrase in phrases if not tokens.isdisjoint(phrase.split())}
    wanted.update(filter(pattern.fullmatch, phrases) if pattern else ())
    return map(wanted.__contains__, sources) if wanted else ()


def rereadable(path: StrPath, scratch: Path) -> StrPath:
    """A file as it is, or a copy of what a pipe holds."""
    if not is_stream(path, STANDARD_INPUT):
        return path
    copy = Path(tempfile.mkdtemp(dir=scratch)) / "table.gz"
    with write_file(copy) as stream:
        stream.writelines(read_blocks(path))
    return copy
