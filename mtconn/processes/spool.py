"""A queue between two threads that keeps its items on disk."""

import os
import pickle
import tempfile
import threading
from collections.abc import Iterator
from typing import Generic, TypeVar

from mtconn.errors import temporary_files

T = TypeVar("T")
_HEADER_BYTES = 8


class Spool(Generic[T]):
    """First in, first out. `put` never waits, and memory stays flat however far the reader lags."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - lives until close()
        self._changed = threading.Condition()
        self._head = self._tail = 0
        self._ended = False
        self._error: BaseException | None = None

    def put(self, item: T) -> None:
        """Add an item."""
        data = pickle.dumps(item)
        record = memoryview(len(data).to_bytes(_HEADER_BYTES) + data)
        with self._changed:
            written = 0
            try:
                while written < len(record):
                    written += os.pwrite(self._file.fileno(), record[written:], self._tail + written)
            except OSError as error:
                error.filename = temporary_files()
                raise
            self._tail += written
            self._changed.notify()

    def wait(self, seconds: float | None = None) -> bool:
        """Wait until `get` would answer at once, and say whether that came in time."""
        with self._changed:
            return self._changed.wait_for(lambda: self._head < self._tail or self._ended, seconds)

    def get(self) -> T | None:
        """Wait for the next item. None means that there are no more."""
        with self._changed:
            self.wait()
            if self._error:
                raise self._error
            if self._head == self._tail:
                return None
            size = int.from_bytes(os.pread(self._file.fileno(), _HEADER_BYTES, self._head))
            item: T = pickle.loads(os.pread(self._file.fileno(), size, self._head + _HEADER_BYTES))
            self._head += _HEADER_BYTES + size
            if self._head == self._tail:
                self._head = self._tail = 0
            return item

    def __iter__(self) -> Iterator[T]:
        """The items, as they come, until the end."""
        return iter(self.get, None)

    def end(self, error: BaseException | None = None) -> None:
        """Say that no more items will come. With an error, the reader gets that at once."""
        with self._changed:
            self._ended = True
            self._error = self._error or error
            self._changed.notify()

    def close(self) -> None:
        """Free the disk space."""
        with self._changed:
            self._file.close()
