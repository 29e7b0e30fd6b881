"""Sorting more lines than fit in memory, in the byte order that Moses's tools want."""

import os
import subprocess
import tempfile
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from xopen import xopen

from mtconn.errors import MtconnError
from mtconn.files.reading import StrPath, read_blocks
from mtconn.files.writing import write_file

Block = list[bytes]
_SORT_MEMORY = "100M"


class Sorter:
    """Takes lines in any order and gives them back sorted. Lines that arrive in order cost no sort."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = Path(tempfile.mkdtemp(dir=scratch))
        self._path = self._scratch / "lines.gz"
        self._file = xopen(self._path, "wb", compresslevel=1, threads=0)
        self._last = b""
        self._in_order = True

    def add(self, lines: Block) -> None:
        """Add lines, which have no newline."""
        if lines:
            self._in_order = self._in_order and self._last <= lines[0] and lines == sorted(lines)
            self._last = lines[-1]
            self._file.write(b"\n".join([*lines, b""]))

    def blocks(self) -> Iterator[Block]:
        """All the lines, in order. Nothing can be added after this."""
        self._file.close()
        if not self._in_order:
            self._path, self._in_order = self._sorted_file(), True
        for block in read_blocks(self._path):
            yield block.split(b"\n")[:-1]

    def lines(self) -> Iterator[bytes]:
        """`blocks`, line by line."""
        return chain.from_iterable(self.blocks())

    def _sorted_file(self) -> Path:
        output = self._scratch / "sorted"
        command = ["sort", "-S", _SORT_MEMORY, "-T", str(self._scratch), "-o", str(output)]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, env=os.environ | {"LC_ALL": "C"}
        ) as sort:
            assert sort.stdin
            with suppress(BrokenPipeError):
                sort.stdin.writelines(read_blocks(self._path))
            _, complaint = sort.communicate()
        if sort.returncode:
            reason = " ".join(complaint.decode(errors="replace").split())
            raise MtconnError(f"sort failed ({reason}); free some disk space beside the output")
        return output


def merge(blocks: Iterable[Block], additions: Iterable[Block]) -> Iterator[Block]:
    """Two sorted streams as one. The many blocks that gain no line pass through untouched."""
    additions = iter(additions)
    waiting: Block = []
    for block in blocks:
        while block and (waiting := waiting or next(additions, [])):
            # Up to the earlier of the two last lines, nothing that is still unread can come first.
            limit = min(block[-1], waiting[-1])
            own, added = bisect_right(block, limit), bisect_right(waiting, limit)
            yield sorted(block[:own] + waiting[:added]) if added else block[:own]
            block, waiting = block[own:], waiting[added:]
        yield block
    yield waiting
    yield from additions


def write_merged(path: StrPath, lines: Sorter, additions: Sorter) -> None:
    """Write two sets of lines as one sorted file."""
    with write_file(path) as stream:
        for block in merge(lines.blocks(), additions.blocks()):
            stream.write(b"\n".join([*block, b""]))
