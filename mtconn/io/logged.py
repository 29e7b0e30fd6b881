"""Running one of Moses's long steps through subprocess-tee, with its output live and in a log.

subprocess-tee stops at a byte that is no UTF-8, and cannot end what it has started. So it runs this module, which
runs the step, spells such bytes out, and ends the step when its own input is closed.
"""

import os
import signal
import subprocess
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from mtconn.io.children import started

_LONGEST_LINE = 2**16


def run_logged(command: str, folder: Path, log: IO[str]) -> int:
    """Run a bash command in a folder, and return its status. What it prints goes to `log`, and to a terminal."""
    import subprocess_tee

    relay = [sys.executable, "-P", "-m", __name__, command]
    relay_end, our_end = os.pipe()
    # A thread of its own lets subprocess-tee start an event loop, even where the caller has one running.
    with ThreadPoolExecutor(1) as thread, os.fdopen(relay_end) as lifeline, os.fdopen(our_end, "w") as holder:
        sink = _LogAndTerminal(log, end_step=holder.close)
        step = thread.submit(subprocess_tee.run, relay, cwd=folder, stdin=lifeline, stdout=sink, stderr=sink)
        status = int(step.result().returncode)
    if sink.failure:
        raise sink.failure
    return status


@contextmanager
def open_log(path: Path, mode: str) -> Iterator[IO[str]]:
    """A log whose errors name it, also those that only closing it reveals."""
    try:
        with path.open(mode, encoding="utf-8") as log:
            yield log
    except OSError as error:
        error.filename = error.filename or str(path)
        raise


@dataclass
class _LogAndTerminal:
    """An error that was raised here would be lost in subprocess-tee, so it is kept, and the step is ended."""

    log: IO[str]
    end_step: Callable[[], None]
    failure: OSError | None = None

    def write(self, text: str) -> None:
        if self.failure:
            return
        try:
            for stream in [self.log, sys.stderr] if sys.stderr.isatty() else [self.log]:
                stream.write(text)
                stream.flush()
        except OSError as error:
            self.failure = error
            self.end_step()


def _relay(command: str) -> int:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the caller, who then closes our input
    threading.Thread(target=_exit_at_end_of_input, daemon=True).start()
    # A step may run mtconn's own commands, which need not be on the user's PATH.
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with started(["bash", "-o", "pipefail", "-c", command], env=os.environ | {"PATH": path}, **streams) as step:
        assert step.stdout
        while line := step.stdout.readline(_LONGEST_LINE):
            sys.stdout.buffer.write(line.removesuffix(b"\n").decode(errors="backslashreplace").encode() + b"\n")
            sys.stdout.flush()
        status = step.wait()
    return status if status >= 0 else 128 - status


def _exit_at_end_of_input() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    sys.exit(_relay(sys.argv[1]))
