"""A corpus in a scratch file, and samples of it that take the same memory whatever its size."""

import random
import sys
import tempfile
from array import array
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mtconn.alignment.links import Links


class WordPair(NamedTuple):
    """A sentence and its translation as `plain_words`, with the links between them."""

    source: list[str]
    target: list[str]
    links: Links


class Reservoir:
    """An even, repeatable sample of at most `size` of the numbers offered."""

    def __init__(self, size: int) -> None:
        self.offered = 0
        self._size = size
        self._kept = array("q")
        self._random = random.Random(0)

    def offer(self, number: int) -> None:
        """Keep the number, or not, so that every number so far is equally likely to be in the sample."""
        self.offered += 1
        if len(self._kept) < self._size:
            self._kept.append(number)
        elif (slot := self._random.randrange(self.offered)) < self._size:
            self._kept[slot] = number

    def sample(self) -> list[int]:
        """The numbers kept, in rising order."""
        return sorted(self._kept)


class PairStore:
    """Pairs that can be read again, in order or by their offset. Fill it before reading it."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._end = 0
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[WordPair]:
        return (_decoded(record) for _, record in self._records())

    def extend(self, pairs: Iterable[WordPair]) -> None:
        """Add pairs at the end. One with an empty side teaches nothing, and is left out."""
        for source, target, links in pairs:
            if source and target:
                positions = " ".join([f"{i} {j}" for i, j in links])
                self._end += self._file.write(f"{' '.join(source)}\t{' '.join(target)}\t{positions}\n".encode())
                self._size += 1

    def sources(self) -> Iterator[tuple[int, list[str]]]:
        """The offset and source words of every pair."""
        for offset, record in self._records():
            yield offset, record.partition(b"\t")[0].decode().split(" ")

    def at(self, offset: int) -> WordPair:
        """The pair at an offset that `sources` gave."""
        self._file.seek(offset)
        return _decoded(self._file.readline())

    def sample(self, size: int) -> list[WordPair]:
        """An even, repeatable sample of the pairs."""
        reservoir = Reservoir(size)
        for offset, _ in self._records():
            reservoir.offer(offset)
        return [self.at(offset) for offset in reservoir.sample()]

    def close(self) -> None:
        """Remove the scratch file."""
        self._file.close()

    def _records(self) -> Iterator[tuple[int, bytes]]:
        offset = 0
        while offset < self._end:
            self._file.seek(offset)
            record = self._file.readline()
            yield offset, record
            offset += len(record)


def _decoded(record: bytes) -> WordPair:
    source, target, links = record.decode().split("\t")
    positions = list(map(int, links.split()))
    return WordPair(_shared(source), _shared(target), list(zip(positions[::2], positions[1::2], strict=True)))


def _shared(words: str) -> list[str]:
    # A sample repeats its words many times over, and holds each only once this way.
    return list(map(sys.intern, words.split(" ")))
