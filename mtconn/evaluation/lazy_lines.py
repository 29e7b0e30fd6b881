"""Lines that can be read in any order without being held in memory."""

import tempfile
import weakref
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar, overload

T = TypeVar("T")

_KEPT_IN_MEMORY = 2**20
_SAMPLE_LINES = 300


class Mapped(Sequence[T]):
    """Like `map`, but it can be indexed. An item is worked out each time that it is asked for."""

    def __init__(self, item_at: Callable[[int], T], length: int) -> None:
        self._item_at = item_at
        self._indices = range(length)

    def __len__(self) -> int:
        return len(self._indices)

    def __iter__(self) -> Iterator[T]:
        return map(self._item_at, self._indices)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        if isinstance(index, slice):
            return list(map(self._item_at, self._indices[index]))
        return self._item_at(self._indices[index])


def mapped(function: Callable[[str], T], lines: Sequence[str]) -> Sequence[T]:
    """A view of lines through a function."""
    return Mapped(lambda index: function(lines[index]), len(lines))


def stored(lines: Iterable[str]) -> Sequence[str]:
    """A copy of lines in a temporary file, which goes when the copy does. A pipe can be read only once."""
    file = tempfile.SpooledTemporaryFile(_KEPT_IN_MEMORY)  # noqa: SIM115
    starts = array("Q", [0])

    def line_at(index: int) -> str:
        file.seek(starts[index])
        return file.read(starts[index + 1] - starts[index]).decode()

    weakref.finalize(line_at, file.close)
    for line in lines:
        starts.append(starts[-1] + file.write(line.encode()))
    return Mapped(line_at, len(starts) - 1)


def sample_of(lines: Sequence[str]) -> list[str]:
    """A few hundred lines from all over a text, none of them blank."""
    # An odd step, since every other line may be blank.
    step = 2 * (len(lines) // (2 * _SAMPLE_LINES)) + 1
    return [line for line in lines[::step] if line.strip()]
