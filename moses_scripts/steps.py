"""The one way to run a logged step, once, and again only when something that it depends on has changed."""

import hashlib
import logging
import os
import shlex
import shutil
import sys
import sysconfig
import time
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import subprocess_tee

from mtconn.errors import MtconnError
from mtconn.files.writing import write_lines

log = logging.getLogger(__name__)
_STAMP = "done"


class Call(NamedTuple):
    """Work done in Python. The function gets the step's folder, then the arguments."""

    function: Callable[..., None]
    arguments: tuple[Any, ...] = ()

    def __str__(self) -> str:
        return f"(python) {self.function.__name__} {' '.join(map(str, self.arguments))}"


def shell(template: str, *values: object) -> str:
    """A shell command with each `{}` filled by a quoted value."""
    return template.format(*(shlex.quote(str(value)) for value in values))


class Steps:
    """Each step fills the folder `work/NAME` and writes `work/logs/NAME.log`."""

    def __init__(self, work: Path, dry_run: bool) -> None:
        self._work, self._dry_run = work, dry_run
        self._stamps: dict[Path, str] = {}

    def run(self, name: str, inputs: Sequence[Path], *actions: str | Call) -> Path:
        """Do the actions in the step's folder, unless that is up to date. Inputs are files or other steps."""
        folder = self._work / name
        if folder in self._stamps:
            return folder
        description = [*map(self._fingerprint, inputs), *map(str, actions)]
        key = hashlib.sha256("\n".join(description).encode()).hexdigest()
        stamp = (folder / _STAMP).read_text().strip() if (folder / _STAMP).exists() else ""
        if stamp.startswith(key):
            log.info("%s: up to date", name)
        else:
            # Unique, so that whatever depends on a step that ran again runs again too.
            stamp = f"{key} {uuid.uuid4()}"
            if self._dry_run:
                write_lines("-", [f"{name}:", *(f"    {action}" for action in actions)])
            else:
                self._execute(folder, actions)
                write_lines(folder / _STAMP, [stamp])
        self._stamps[folder] = stamp
        return folder

    def _fingerprint(self, path: Path) -> str:
        if path in self._stamps:
            return self._stamps[path]
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    def _execute(self, folder: Path, actions: Sequence[str | Call]) -> None:
        log_path = self._work / "logs" / f"{folder.name}.log"
        if folder.exists():
            if not log_path.exists():
                raise MtconnError(f"{folder} was not made by this experiment; move it, or choose another work folder")
            shutil.rmtree(folder)
        log_path.parent.mkdir(parents=True, exist_ok=True)
        log.info("%s: running", folder.name)
        started = time.monotonic()
        with log_path.open("w", encoding="utf-8", buffering=1) as log_file:
            folder.mkdir()
            for action in actions:
                print(f"$ {action}", file=log_file)
                if isinstance(action, Call):
                    action.function(folder, *action.arguments)
                elif status := _run_command(action, folder, log_file):
                    raise MtconnError(f"step {folder.name} failed with status {status}; see {log_path}, then run again")
        log.info("%s: done in %.0f s", folder.name, time.monotonic() - started)


class _LiveLog:
    """A log file that a terminal sees too."""

    def __init__(self, file: TextIO) -> None:
        self._streams = [file, sys.stderr] if sys.stderr.isatty() else [file]

    def write(self, text: str) -> None:
        for stream in self._streams:
            stream.write(text)


def _run_command(command: str, folder: Path, log_file: TextIO) -> int:
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    live = _LiveLog(log_file)
    # subprocess-tee stops at bytes that are not UTF-8, which Moses logs when it cuts a word; iconv drops them.
    script = f"({command}) 2>&1 </dev/null | (iconv -c -f UTF-8 -t UTF-8 || true)"
    arguments = ["bash", "-o", "pipefail", "-c", script]
    return subprocess_tee.run(
        arguments, cwd=folder, env=os.environ | {"PATH": path}, stdout=live, stderr=live
    ).returncode
