"""Child processes that never outlive us, and the one way to stream lines through them, as through decoders.

One thread feeds the children and one thread per child drains it to disk, so nothing can deadlock,
even if a child answers only when its input ends. Children share our standard error.
"""

import logging
import os
import select
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from numbers import Real
from typing import Any, TypeVar

from mtconn.errors import MtconnError
from mtconn.io.lines import BLOCK_BYTES, decode_blocks, split_blocks
from mtconn.io.outputs import encode_lines
from mtconn.io.scratch import Spool

log = logging.getLogger(__name__)
T = TypeVar("T")
# Lines by the name of the command that they go to, or come from.
Lines = dict[str, list[str]]
# For each batch that was sent: its first item, and how many lines went to each command.
_Plan = Spool[tuple[T, dict[str, int]]]

# The guard is a shell that kills a child when we end, even if we end by SIGKILL.
# It reads the child's id, and then waits for the end of its input, which comes when we are gone.
# It kills its own process group, in which the child starts, and the child's, if that has made one as `timeout` does.
_GUARD = "trap '' HUP INT TERM; read -r child; read -r nothing; kill -s KILL -- ${child:+-$child} 0 2>/dev/null"
# After this many seconds of silence, the user is told what we are waiting for.
NOTICE_SECONDS = 5.0
# The time that a child gets between closing its output and exiting, or the reverse.
_GRACE_SECONDS = 1.0
_TICK_SECONDS = 0.1
_LONGEST_QUOTED = 120
_SIGNALS = {number.value: number.name for number in signal.Signals}
# A shell reports that a signal killed its command by adding this to the signal's number.
_SHELL_SIGNAL_BASE = 128


@contextmanager
def started(command: str | Sequence[str | os.PathLike[str]], **options: Any) -> Iterator[subprocess.Popen[Any]]:
    """Start a program, or a shell command. It and all that it starts are killed when the block or this process ends."""
    with ExitStack() as stack:
        # The guard starts first, so that the child is never without one.
        guard = subprocess.Popen(_GUARD, shell=True, stdin=subprocess.PIPE, text=True, process_group=0)
        stack.callback(_stop, guard, guard.pid)
        process = subprocess.Popen(command, shell=isinstance(command, str), process_group=guard.pid, **options)
        stack.callback(_stop, process, process.pid, guard.pid)
        with suppress(BrokenPipeError):
            print(process.pid, file=guard.stdin, flush=True)
        yield process


def _stop(process: subprocess.Popen[Any], *groups: int) -> None:
    for group in groups:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)
    # Leaving a Popen's context closes its pipes and waits for it. Input that was still buffered is dropped.
    with suppress(BrokenPipeError), process:
        pass


def exchange(
    commands: Mapping[str, str], batches: Iterable[tuple[T, Lines]], timeout: float | None = None
) -> Generator[tuple[T, Lines], None, None]:
    """Send each batch's lines to the shell commands they are filed under; yield the answers in order.

    The first item of a batch comes back with its answers. A child must answer one line for each line.
    It fails if it keeps us waiting for `timeout` seconds in which it neither reads nor writes.
    """
    if timeout is not None and not (isinstance(timeout, Real) and timeout > 0):
        raise MtconnError(f"timeout is {timeout!r}; give a number of seconds above 0")
    children: dict[str, _Child] = {}

    def watch() -> None:
        _watch(children.values(), timeout)

    def run_and_pass_on_errors(work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:
            plan.end(error)
            for child in children.values():
                child.answers.end(error)

    with ExitStack() as stack:
        plan: _Plan[T] = Spool()
        for name, command in commands.items():
            process = stack.enter_context(started(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0))
            children[name] = _Child(_label(name, command), process)
        feed = partial(_feed, batches, plan, children)
        drains = [child.drain for child in children.values()]
        for work in (feed, *drains):
            threading.Thread(target=run_and_pass_on_errors, args=[work], daemon=True).start()
        for payload, counts in iter(plan.get, None):
            yield payload, {name: children[name].receive(count, watch) for name, count in counts.items()}
        for child in children.values():
            child.finish(watch)


def _label(name: str, command: str) -> str:
    if len(command) > _LONGEST_QUOTED:
        return f"the {name} command"
    return f"the {name} command ({command})"


class _Child:
    """One running command. The feeding thread calls `send`, its own thread `drain`, and the reader `receive`."""

    def __init__(self, label: str, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self._label = label
        self._process = process
        self._input = process.stdin
        self._output = process.stdout
        self.answers = Spool[list[str]]()
        self.was_announced = False
        self._unclaimed: list[str] = []
        self._sent = 0
        self._answered = 0
        self._last_sign_of_life = time.monotonic()
        self._drained = threading.Event()

    def send(self, lines: list[str]) -> None:
        if self._answered == self._sent:
            self._last_sign_of_life = time.monotonic()  # it has been waiting for us
        self._sent += len(lines)
        data = memoryview(encode_lines(lines))
        try:
            while data:
                written = self._input.write(data[:BLOCK_BYTES])
                data = data[written:]
                self._last_sign_of_life = time.monotonic()
        except BrokenPipeError:
            self._drained.wait(_GRACE_SECONDS)  # so that the message has the final count
            raise self._mismatch() from None

    def end_input(self) -> None:
        self._last_sign_of_life = time.monotonic()
        self._input.close()

    def drain(self) -> None:
        name = f"output of {self._label}"
        blocks = split_blocks(self._pieces(), name)
        for lines in decode_blocks(blocks, name):
            self._answered += len(lines)
            if self._answered > self._sent:
                raise self._mismatch()
            self.answers.put(lines)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)
        self._drained.set()
        if self._process.returncode or self._answered != self._sent:
            raise self._mismatch()
        self.answers.end()

    def receive(self, count: int, watch: Callable[[], None]) -> list[str]:
        while len(self._unclaimed) < count:
            lines = self._next_answers(watch)
            if lines is None:
                raise self._mismatch()
            self._unclaimed += lines
        claimed = self._unclaimed[:count]
        self._unclaimed = self._unclaimed[count:]
        return claimed

    def finish(self, watch: Callable[[], None]) -> None:
        self._next_answers(watch)
        while self._process.poll() is None:
            time.sleep(_TICK_SECONDS)
            watch()
        if self._process.returncode:
            raise self._mismatch()

    def silence(self) -> float:
        """For how many seconds it has owed us an answer, or its exit, and done nothing."""
        owes_exit = self._input.closed and self._process.poll() is None
        if self._answered < self._sent or owes_exit:
            return time.monotonic() - self._last_sign_of_life
        return 0.0

    def debt(self) -> str:
        """What it owes us, in words that can follow "waiting for"."""
        if self._answered == self._sent:
            return f"{self._label} to exit"
        return f"{self._label}, which has answered {self._answered} of {self._sent} lines"

    def _pieces(self) -> Iterator[bytes]:
        """Its output. That ends when it exits, even if something that it left running holds the pipe open."""
        readable = select.poll()
        readable.register(self._output, select.POLLIN)
        while True:
            has_exited = self._process.poll() is not None
            if readable.poll(1000 * _GRACE_SECONDS):
                piece = self._output.read(BLOCK_BYTES)
                if not piece:
                    return
                self._last_sign_of_life = time.monotonic()
                yield piece
            elif has_exited:
                return

    def _next_answers(self, watch: Callable[[], None]) -> list[str] | None:
        while not self.answers.wait(_TICK_SECONDS):
            watch()
        return self.answers.get()

    def _mismatch(self) -> MtconnError:
        """The error for a child that failed, or did not answer one line for each line."""
        status = self._process.poll()
        counts = f"was sent {self._sent} lines, answered {self._answered}"
        if killer := _killing_signal(status):
            mend = "it may have run out of memory" if killer == "SIGKILL" else "see its own messages"
            return MtconnError(f"{self._label} was killed by {killer}; it {counts}; {mend}")
        if status:
            return MtconnError(f"{self._label} {counts} and exited with status {status}; see its own messages")
        ending = ""
        if status == 0:
            ending = " and exited with status 0"
        elif self._drained.is_set():
            ending = " and closed its output"
        return MtconnError(f"{self._label} {counts}{ending}; it must write one line for each line that it reads")


def _killing_signal(status: int | None) -> str | None:
    """The name of the signal that an exit status reports, if it reports one."""
    if not status:
        return None
    number = -status if status < 0 else status - _SHELL_SIGNAL_BASE
    return _SIGNALS.get(number)


def _feed(batches: Iterable[tuple[T, Lines]], plan: _Plan[T], children: dict[str, _Child]) -> None:
    for payload, requests in batches:
        counts = {name: len(lines) for name, lines in requests.items()}
        plan.put((payload, counts))
        for name, lines in requests.items():
            children[name].send(lines)
    for child in children.values():
        child.end_input()
    plan.end()


def _watch(children: Iterable[_Child], timeout: float | None) -> None:
    """Announce a child that has been silent for long, and fail on one that has passed the timeout.

    Every child is checked: one that stops reading blocks the feeding thread, and so starves the others.
    """
    overdue = []
    for child in children:
        silence = child.silence()
        if timeout is not None and silence > timeout:
            overdue.append(child.debt())
        elif silence > NOTICE_SECONDS and not child.was_announced:
            log.info("waiting for %s", child.debt())
            child.was_announced = True
    if overdue:
        raise MtconnError(f"waited {timeout:g} s for {' and for '.join(overdue)}; check it, or raise --timeout")
