"""Running a function over chunks on several processes or machines, in order and in bounded memory."""

import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from mtconn.errors import MtconnError, import_extra

T = TypeVar("T")
R = TypeVar("R")
# Starts a call and returns its future.
Submit = Callable[..., Any]
_CHUNKS_PER_WORKER = 3


@dataclass(frozen=True)
class Workers:
    """Where chunks run: here, on `jobs` local processes, or on the Dask cluster at `scheduler`."""

    jobs: int = 1
    scheduler: str | None = None

    def map(self, function: Callable[[T], R], chunks: Iterable[T]) -> Iterator[R]:
        """Like the built-in `map`. A result is yielded as soon as it and those before it are ready."""
        if self.jobs == 1 and not self.scheduler:
            yield from map(function, chunks)
            return
        with self._pool() as (submit, size):
            yield from _ordered(submit, function, chunks, size * _CHUNKS_PER_WORKER)

    @contextmanager
    def _pool(self) -> Iterator[tuple[Submit, int]]:
        if self.scheduler:
            distributed = import_extra("distributed", "dask")
            try:
                client = distributed.Client(self.scheduler, timeout=10)
            except (OSError, ValueError) as error:
                raise MtconnError(f"no Dask scheduler at {self.scheduler}; check the address") from error
            with client:
                # Dask's own futures wait for a lost result to be made again; those of its executor fail.
                yield partial(client.submit, pure=False), max(self.jobs, sum(client.nthreads().values()))
        else:
            # joblib's executor, not joblib.Parallel, which reads ahead of a slow consumer without limit.
            from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

            executor = ProcessPoolExecutor(self.jobs, env={"OPENBLAS_NUM_THREADS": "1"})
            try:
                yield executor.submit, self.jobs
            except BrokenProcessPool as error:
                raise MtconnError("a worker was killed, perhaps for memory; try fewer --jobs") from error
            finally:
                executor.shutdown(kill_workers=True)


def _ordered(submit: Submit, function: Callable[[T], R], chunks: Iterable[T], limit: int) -> Iterator[R]:
    futures: queue.Queue[Any] = queue.Queue(limit)

    # Input is read on a thread, so that waiting for a quiet pipe holds back no finished result.
    def feed() -> None:
        try:
            for chunk in chunks:
                futures.put(submit(function, chunk))
            futures.put(None)
        except Exception as error:
            futures.put(error)

    threading.Thread(target=feed, daemon=True).start()
    for future in iter(futures.get, None):
        if isinstance(future, Exception):
            raise future
        yield future.result()
