"""Running a function over chunks on several processes or machines, in order and in bounded memory."""

import logging
import operator
import pickle
import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from mtconn.arguments import check_count
from mtconn.errors import MtconnError, import_extra

log = logging.getLogger(__name__)
T = TypeVar("T")
R = TypeVar("R")
# Starts the work on a chunk and returns its future.
Submit = Callable[[Any], Any]
_CHUNKS_PER_WORKER = 3
_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Workers:
    """Where chunks run: here, on `jobs` local processes, or on the Dask cluster at `scheduler`."""

    jobs: int = 1
    scheduler: str | None = None

    def __post_init__(self) -> None:
        check_count("jobs", self.jobs)

    def map(self, function: Callable[[T], R], chunks: Iterable[T]) -> Iterator[R]:
        """Like the built-in `map`. A result is yielded as soon as it and those before it are ready.

        `function` must pickle. It travels to each worker once, so it may hold a model.
        """
        if self.scheduler:
            with _dask_cluster(self.scheduler, function) as (submit, threads):
                yield from _ordered(submit, chunks, max(self.jobs, threads))
        elif self.jobs > 1:
            from mtconn.processes.pool import local_pool

            with local_pool(self.jobs, function) as submit:
                yield from _ordered(submit, chunks, self.jobs)
        else:
            yield from map(function, chunks)


@contextmanager
def _dask_cluster(address: str, function: Callable[[Any], Any]) -> Iterator[tuple[Submit, int]]:
    distributed = import_extra("distributed", "dask")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise MtconnError(f"no Dask scheduler at {address}; check the address") from error
    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            log.info("waiting for a Dask worker to join %s", address)
        # The function is the result of a task, which Dask makes again if its worker is lost; scattered data is not.
        shipped = client.submit(pickle.loads, pickle.dumps(function), pure=False)
        try:
            yield partial(client.submit, operator.call, shipped, pure=False), threads
        except (distributed.KilledWorker, distributed.CancelledError) as error:
            raise MtconnError(f"the Dask cluster at {address} lost the work; see its logs, then run again") from error


def _ordered(submit: Submit, chunks: Iterable[Any], workers: int) -> Iterator[Any]:
    futures: queue.SimpleQueue[Any] = queue.SimpleQueue()
    room = threading.Semaphore(workers * _CHUNKS_PER_WORKER)
    stopped = threading.Event()

    # Input is read on a thread, so that waiting for a quiet pipe holds back no finished result.
    def feed() -> None:
        try:
            for chunk in chunks:
                room.acquire()
                if stopped.is_set():
                    return
                futures.put(submit(chunk))
            futures.put(None)
        except Exception as error:
            futures.put(error)

    threading.Thread(target=feed, daemon=True).start()
    try:
        for future in iter(futures.get, None):
            if isinstance(future, Exception):
                raise future
            yield future.result()
            room.release()
    finally:
        stopped.set()
        room.release()
