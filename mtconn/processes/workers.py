"""Running a function over chunks on several processes or machines, in order and in bounded memory."""

import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from mtconn.errors import MtconnError, import_extra

T = TypeVar("T")
R = TypeVar("R")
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
        with self._executor() as (executor, size):
            yield from _ordered(executor, function, chunks, size * _CHUNKS_PER_WORKER)

    @contextmanager
    def _executor(self) -> Iterator[tuple[Executor, int]]:
        if self.scheduler:
            distributed = import_extra("distributed", "dask")
            try:
                client = distributed.Client(self.scheduler, timeout=10)
            except (OSError, ValueError) as error:
                raise MtconnError(f"no Dask scheduler at {self.scheduler}; check the address") from error
            with client:
                yield client.get_executor(pure=False), max(self.jobs, sum(client.nthreads().values()))
        else:
            # joblib's executor, not joblib.Parallel, which reads ahead of a slow consumer without limit.
            from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

            executor = ProcessPoolExecutor(self.jobs, env={"OPENBLAS_NUM_THREADS": "1"})
            try:
                yield executor, self.jobs
            except BrokenProcessPool as error:
                raise MtconnError("a worker was killed, perhaps for memory; try fewer --jobs") from error
            finally:
                executor.shutdown(kill_workers=True)


def _ordered(executor: Executor, function: Callable[[T], R], chunks: Iterable[T], limit: int) -> Iterator[R]:
    futures: queue.Queue[Future[R] | Exception | None] = queue.Queue(limit)

    # Input is read on a thread, so that waiting for a quiet pipe holds back no finished result.
    def submit() -> None:
        try:
            for chunk in chunks:
                futures.put(executor.submit(function, chunk))
            futures.put(None)
        except Exception as error:
            futures.put(error)

    threading.Thread(target=submit, daemon=True).start()
    for future in iter(futures.get, None):
        if isinstance(future, Exception):
            raise future
        yield future.result()
