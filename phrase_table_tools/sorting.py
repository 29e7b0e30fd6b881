"""Sorting and merging more lines than fit in memory, in the byte order that Moses's tools want."""

import os
import tempfile
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from phrase_table_tools.programs import run_program

# Lines without their newlines.
Block = list[bytes]
_SORT_MEMORY = "48M"
_BLOCK_BYTES = 2**17


def split_block(data: bytes) -> Block:
    """Whole lines, which end in LF or CRLF, as a block."""
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n")
    return data.split(b"\n")[:-1]


def join_block(lines: Block) -> bytes:
    """The inverse of `split_block`."""
    return b"\n".join([*lines, b""])


class Sorter:
    """Takes lines in any order, keeps them in a file under `scratch`, and gives them back sorted."""

    def __init__(self, scratch: Path) -> None:
        self._path = Path(tempfile.mkdtemp(dir=scratch)) / "lines"
        self._path.touch()
        self._in_order = True

    def add(self, lines: Block) -> None:
        """Add lines. Each call opens the file, so give many at once."""
        if lines:
            self._in_order = False
            with self._path.open("ab") as file:
                file.write(join_block(lines))

    def blocks(self) -> Iterator[Block]:
        """All the lines so far, in order."""
        if not self._in_order:
            self._sort()
        with self._path.open("rb") as file:
            while data := file.read(_BLOCK_BYTES):
                yield (data + file.readline()).split(b"\n")[:-1]

    def lines(self) -> Iterator[bytes]:
        """`blocks`, line by line."""
        return chain.from_iterable(self.blocks())

    def _sort(self) -> None:
        path = self._path.absolute()
        command = ["sort", "-S", _SORT_MEMORY, "-T", path.parent, "-o", path, path]
        run_program(command, "free some disk space beside the output", os.environ | {"LC_ALL": "C"})
        self._in_order = True


def merge(blocks: Iterable[Block], additions: Iterable[Block]) -> Iterator[Block]:
    """Two sorted streams as one. The many blocks that gain no line pass through untouched."""
    additions = filter(None, additions)
    waiting = next(additions, [])
    for block in blocks:
        while block and waiting and waiting[0] <= block[-1]:
            # Up to the earlier of the two last lines, nothing that is still unread can come first.
            limit = min(block[-1], waiting[-1])
            own, added = bisect_right(block, limit), bisect_right(waiting, limit)
            yield sorted(block[:own] + waiting[:added])
            block = block[own:]
            waiting = waiting[added:] or next(additions, [])
        yield block
    yield waiting
    yield from additions


def subtract(blocks: Iterable[Block], unwanted: Iterator[bytes]) -> Iterator[Block]:
    """A sorted stream without some of its lines, which are sorted too."""
    upcoming = next(unwanted, None)
    for block in blocks:
        kept = []
        for line in block:
            if line == upcoming:
                upcoming = next(unwanted, None)
            else:
                kept.append(line)
        yield kept
