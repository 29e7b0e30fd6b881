"""Keeping memory flat: a list on disk, a queue made of it, and a sample of fixed size."""

import pickle
import random
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import IO, Any, Generic, TypeVar, overload

T = TypeVar("T")
R = TypeVar("R")
_KEPT_IN_MEMORY = 2**18
_OFFSET_BYTES = 8


class View(Sequence[T]):
    """Like `map`, but it can be indexed. An item is worked out each time that it is asked for."""

    def __init__(self, item_at: Callable[[int], T], length: int) -> None:
        self._item_at = item_at
        self._length = length

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        return map(self._item_at, range(self._length))

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        # A range handles negative indices and slices, and raises IndexError, just as a list does.
        chosen = range(self._length)[index]
        if isinstance(chosen, range):
            return list(map(self._item_at, chosen))
        return self._item_at(chosen)


def mapped(function: Callable[[T], R], items: Sequence[T]) -> Sequence[R]:
    return View(lambda index: function(items[index]), len(items))


class Scratch(View[T]):
    """A list in temporary files, which are deleted with it. It lets a pipe be read again."""

    def __init__(self, items: Iterable[T] = ()) -> None:
        # One file has the pickled items, and the other says where each of them starts.
        self._data = self._temporary_file()
        self._offsets = self._temporary_file()
        super().__init__(partial(_load, self._data, self._offsets), 0)
        self._end = 0
        for item in items:
            self.append(item)

    def append(self, item: T) -> None:
        self._offsets.seek(self._length * _OFFSET_BYTES)
        self._offsets.write(self._end.to_bytes(_OFFSET_BYTES))
        self._data.seek(self._end)
        self._end += self._data.write(pickle.dumps(item))
        self._length += 1

    def __iter__(self) -> Iterator[T]:
        # A generator holds on to the list, and so keeps its files open.
        yield from super().__iter__()

    def clear(self) -> None:
        self._length = 0
        self._end = 0

    def _temporary_file(self) -> IO[bytes]:
        file = tempfile.SpooledTemporaryFile(_KEPT_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file


def _load(data: IO[bytes], offsets: IO[bytes], index: int) -> Any:
    offsets.seek(index * _OFFSET_BYTES)
    start = int.from_bytes(offsets.read(_OFFSET_BYTES))
    data.seek(start)
    return pickle.load(data)


class Spool(Generic[T]):
    """A queue between two threads. `put` never waits, and memory stays flat however far the reader lags."""

    def __init__(self) -> None:
        self._items = Scratch[T]()
        self._taken = 0
        self._changed = threading.Condition()
        self._ended = False
        self._error: BaseException | None = None

    def put(self, item: T) -> None:
        with self._changed:
            self._items.append(item)
            self._changed.notify()

    def wait(self, seconds: float | None = None) -> bool:
        """Wait until `get` would answer at once, and say whether that came in time."""
        with self._changed:
            return self._changed.wait_for(lambda: len(self._items) > 0 or self._ended, seconds)

    def get(self) -> T | None:
        """Wait for the next item. None means that there are no more."""
        with self._changed:
            self.wait()
            if self._error:
                raise self._error
            if not self._items:
                return None
            item = self._items[self._taken]
            self._taken += 1
            if self._taken == len(self._items):
                self._items.clear()
                self._taken = 0
            return item

    def end(self, error: BaseException | None = None) -> None:
        """Say that no more items will come. With an error, the reader gets that at once."""
        with self._changed:
            self._ended = True
            self._error = self._error or error
            self._changed.notify()


class Reservoir(Generic[T]):
    """A random sample of at most `size` of the items that are offered. The same items give the same sample."""

    def __init__(self, size: int, items: Iterable[T] = ()) -> None:
        self.offered = 0
        self._size = size
        self._kept: list[tuple[int, T]] = []
        self._chance = random.Random(0)
        for item in items:
            self.offer(item)

    def offer(self, item: T) -> None:
        self.offered += 1
        if len(self._kept) < self._size:
            self._kept.append((self.offered, item))
            return
        slot = self._chance.randrange(self.offered)
        if slot < self._size:
            self._kept[slot] = self.offered, item

    def sample(self) -> list[T]:
        """The items that were kept, in the order in which they were offered."""
        return [item for _, item in sorted(self._kept)]
