"""Sorting and merging more lines than fit in memory, in the byte order that Moses's tools want."""

import os
import subprocess
import tempfile
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from mtconn.errors import MtconnError
from mtconn.io.children import started
from mtconn.io.lines import BLOCK_BYTES

# Lines without their newlines.
Block = list[bytes]
_SORT_MEMORY = "48M"


def split_block(data: bytes) -> Block:
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n")
    return data.split(b"\n")[:-1]


def join_block(lines: Block) -> bytes:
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
        if not self._in_order:
            self._sort()
        with self._path.open("rb") as file:
            while data := file.read(BLOCK_BYTES):
                yield (data + file.readline()).split(b"\n")[:-1]

    def lines(self) -> Iterator[bytes]:
        return chain.from_iterable(self.blocks())

    def _sort(self) -> None:
        path = self._path.absolute()
        command = ["sort", "-S", _SORT_MEMORY, "-T", str(path.parent), "-o", str(path), str(path)]
        with started(command, stderr=subprocess.PIPE, env=os.environ | {"LC_ALL": "C"}) as sort:
            complaint = os.fsdecode(sort.communicate()[1]).strip()
        if sort.returncode:
            raise MtconnError(f"sort failed ({complaint}); free some disk space beside the output")
        self._in_order = True


def merge(blocks: Iterable[Block], additions: Iterable[Block]) -> Iterator[Block]:
    """Two sorted streams as one. The many blocks that gain no line pass through untouched."""
    additions = filter(None, additions)
    waiting = next(additions, [])
    for block in blocks:
        while block and waiting and waiting[0] <= block[-1]:
            # Up to the earlier of the two last lines, nothing that is still unread can come first.
            limit = min(block[-1], waiting[-1])
            own = bisect_right(block, limit)
            added = bisect_right(waiting, limit)
            yield sorted(block[:own] + waiting[:added])
            block = block[own:]
            waiting = waiting[added:] or next(additions, [])
        yield block
    yield waiting
    yield from additions
