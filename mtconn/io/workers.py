"""Running a function over chunks on several processes or machines, in order and in bounded memory."""

import logging
import multiprocessing
import operator
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from mtconn.errors import MtconnError, check_count, import_extra

log = logging.getLogger(__name__)
T = TypeVar("T")
R = TypeVar("R")
# Starts the work on a chunk and returns its future.
Submit = Callable[[Any], Any]
_CHUNKS_PER_WORKER = 3
_CONNECT_SECONDS = 10

# A forked worker has the model loaded already, and does not run the caller's script again. Only Linux forks safely.
_PROCESSES = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")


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
            with _local_pool(self.jobs, function) as submit:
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
        # The function is sent as a task's result. If its worker is lost, Dask redoes a task, but loses scattered data.
        shipped = client.submit(pickle.loads, pickle.dumps(function), pure=False)
        try:
            submit = partial(client.submit, operator.call, shipped, pure=False)
            yield submit, threads
        except (distributed.KilledWorker, distributed.CancelledError) as error:
            raise MtconnError(f"the Dask cluster at {address} lost the work; see its logs, then run again") from error


def _ordered(submit: Submit, chunks: Iterable[Any], workers: int) -> Iterator[Any]:
    """The chunks' results in order. Only a few chunks for each worker are submitted ahead of the reader."""
    # After the last future comes None, or the error that ended the input.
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
        # The feeding thread may be waiting for room, and must wake to see that it should stop.
        room.release()


@contextmanager
def _local_pool(size: int, function: Callable[[Any], Any]) -> Iterator[Callable[[Any], Future[Any]]]:
    """Start the workers, and give the call that hands a chunk to the next free one.

    `ProcessPoolExecutor` has one pipe for all its workers, and hangs if one of them is killed while it writes there.
    Here each worker has a pipe of its own, so its death is simply the end of that pipe.
    """
    idle: queue.SimpleQueue[Connection] = queue.SimpleQueue()
    with ExitStack() as stack:
        threads = ThreadPoolExecutor(size)
        stack.callback(threads.shutdown, cancel_futures=True)
        for _ in range(size):
            ours, theirs = _PROCESSES.Pipe()
            worker = _PROCESSES.Process(target=_serve, args=(function, theirs), daemon=True)
            worker.start()
            stack.callback(worker.join)
            stack.callback(worker.kill)
            theirs.close()
            idle.put(ours)
        yield lambda chunk: threads.submit(_ask, idle, chunk)


def _ask(idle: queue.SimpleQueue[Connection], chunk: Any) -> Any:
    worker = idle.get()
    try:
        worker.send(chunk)
        result, error = worker.recv()
    except (EOFError, OSError):
        raise MtconnError("a worker was killed, perhaps for memory; try fewer --jobs") from None
    finally:
        idle.put(worker)
    if error:
        raise error
    return result


def _serve(function: Callable[[Any], Any], parent: Connection) -> None:
    # These signals can reach every process of a job, and only the parent should handle them.
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with threadpool_limits(1), suppress(EOFError, OSError, MemoryError):
        while True:
            # A name for the chunk or its result would keep it in memory while the next one arrives.
            parent.send(_attempt(function, parent.recv()))


def _attempt(function: Callable[[Any], Any], chunk: Any) -> tuple[Any, Exception | None]:
    try:
        return function(chunk), None
    except Exception as error:
        if not isinstance(error, MtconnError):
            error.add_note(f"In a worker:\n{traceback.format_exc()}")  # pickling drops the traceback
        return None, error


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
