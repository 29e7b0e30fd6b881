"""Local worker processes that start at once, can be stopped at any moment, and die with their parent.

`ProcessPoolExecutor` has one pipe for all its workers, and hangs if one of them is killed while it writes there.
Here each worker has a pipe of its own, so its death is simply the end of that pipe.
"""

import multiprocessing
import os
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any

from threadpoolctl import threadpool_limits

from mtconn.errors import MtconnError

# A forked worker has the model loaded already, and does not run the caller's script again. Only Linux forks safely.
_PROCESSES = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")


@contextmanager
def local_pool(size: int, function: Callable[[Any], Any]) -> Iterator[Callable[[Any], Future[Any]]]:
    """Start the workers, and give the call that hands a chunk to the next free one."""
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
    # Ctrl-C reaches every process of the terminal, and is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with threadpool_limits(1), suppress(EOFError, OSError, MemoryError):
        while True:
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
