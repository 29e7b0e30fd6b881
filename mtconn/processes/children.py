"""The one way to stream lines through long-lived child processes, such as decoders.

One thread feeds the children and one thread per child drains it to disk, so nothing can deadlock,
even if a child answers only when its input ends. Children share our standard error.
"""

import os
import signal
import subprocess
import threading
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from typing import TypeVar

from mtconn.errors import MtconnError
from mtconn.files.reading import decode_blocks, split_blocks
from mtconn.files.writing import encode_lines
from mtconn.processes.spool import Spool

T = TypeVar("T")
Lines = dict[str, list[str]]


def exchange(commands: Mapping[str, str], batches: Iterable[tuple[T, Lines]]) -> Generator[tuple[T, Lines], None, None]:
    """Send each batch's lines to the shell commands they are filed under; yield the answers in order.

    The first item of a batch comes back with its answers. A child must answer one line for each line.
    """
    children: dict[str, _Child] = {}
    plan: Spool[tuple[T, dict[str, int]]] = Spool()

    def guarded(work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:
            plan.end(error)
            for child in children.values():
                child.answers.end(error)

    with ExitStack() as cleanup:
        cleanup.callback(plan.close)
        for name, command in commands.items():
            children[name] = _Child(name, command)
            cleanup.callback(children[name].stop)
        for work in (partial(_feed, batches, plan, children), *(child.drain for child in children.values())):
            threading.Thread(target=guarded, args=[work], daemon=True).start()
        for payload, counts in plan:
            yield payload, {name: children[name].receive(count) for name, count in counts.items()}
        for child in children.values():
            child.wait()


class _Child:
    def __init__(self, name: str, command: str) -> None:
        self._label = f"the {name} command ({command})"
        # Its own process group, so that stop() reaches a whole pipeline.
        self._process = subprocess.Popen(
            command, shell=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, process_group=0
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self.answers: Spool[list[str]] = Spool()
        self._unclaimed: list[str] = []
        self._sent = self._answered = 0
        self._drained = threading.Event()

    def send(self, lines: list[str]) -> None:
        self._sent += len(lines)
        data = memoryview(encode_lines(lines))
        try:
            while data:
                data = data[self._input.write(data) :]
        except BrokenPipeError:
            self._drained.wait(timeout=1)  # so that the message has the final count
            raise self._mismatch() from None

    def end_input(self) -> None:
        self._input.close()

    def drain(self) -> None:
        for lines in decode_blocks(split_blocks(self._output, self._label), f"output of {self._label}"):
            self._answered += len(lines)
            if self._answered > self._sent:
                raise self._mismatch()
            self.answers.put(lines)
        status = self._process.wait()
        self._drained.set()
        if status or self._answered != self._sent:
            raise self._mismatch()
        self.answers.end()

    def receive(self, count: int) -> list[str]:
        while len(self._unclaimed) < count:
            if (lines := self.answers.get()) is None:
                raise self._mismatch()
            self._unclaimed += lines
        claimed, self._unclaimed = self._unclaimed[:count], self._unclaimed[count:]
        return claimed

    def wait(self) -> None:
        """Wait for a clean end; drain() reports any other."""
        self.answers.get()

    def stop(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self.answers.close()
        self._input.close()
        self._output.close()

    def _mismatch(self) -> MtconnError:
        status = self._process.poll()
        ending = "" if status is None else f" and exited with status {status}"
        return MtconnError(
            f"{self._label} was sent {self._sent} lines, answered {self._answered}{ending}; "
            "it must write one line for each line that it reads"
        )


def _feed(
    batches: Iterable[tuple[T, Lines]], plan: Spool[tuple[T, dict[str, int]]], children: dict[str, _Child]
) -> None:
    for payload, requests in batches:
        plan.put((payload, {name: len(lines) for name, lines in requests.items()}))
        for name, lines in requests.items():
            children[name].send(lines)
    for child in children.values():
        child.end_input()
    plan.end()
