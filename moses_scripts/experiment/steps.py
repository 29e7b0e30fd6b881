"""The one way to run a logged step, once, and again only when something that it depends on has changed."""

import fcntl
import hashlib
import logging
import os
import shlex
import shutil
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from mtconn import __version__
from mtconn.errors import MtconnError, printable
from mtconn.io.lines import StrPath
from mtconn.io.logged import open_log, run_logged
from mtconn.io.outputs import encode_lines, protect_inputs, write_lines

log = logging.getLogger(__name__)
# The file that marks a step as whole. It holds the step's stamp, then the names of all that the step made.
_DONE = "done"


class _Done(NamedTuple):
    stamp: str
    names: list[str]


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
    """Each step fills the folder `work/NAME`, which it empties first, and writes `work/logs/NAME.log`."""

    def __init__(self, work: Path, dry_run: bool) -> None:
        self._work = work
        self._dry_run = dry_run
        self._logs = work / "logs"
        self._stamps: dict[Path, str] = {}
        self._not_run: set[Path] = set()

    def protect(self, inputs: Iterable[StrPath | None]) -> None:
        logs = sorted(self._logs.glob("*.log"))
        protect_inputs([*logs, *(self._work / file.stem for file in logs)], inputs)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out of the work folder. The system lifts the lock when we end, however that is."""
        if self._dry_run:
            yield
            return
        self._work.mkdir(parents=True, exist_ok=True)
        with (self._work / ".lock").open("ab") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                problem = f"another experiment is running in {self._work}"
                raise MtconnError(f"{problem}; wait for it, or choose another work folder") from None
            yield

    def run(self, name: str, inputs: Sequence[Path], *actions: str | Call) -> Path:
        """Do the actions in the step's folder, unless that is up to date. Inputs are files or other steps."""
        folder = self._work / name
        if folder in self._stamps:
            return folder
        description = [__version__, *map(self._fingerprint, inputs), *map(str, actions)]
        key = hashlib.sha256(encode_lines(description)).hexdigest()
        stamp = _read_done(folder).stamp
        if stamp.startswith(key):
            log.info("%s: up to date", name)
        else:
            # Unique, so that whatever depends on a step that ran again runs again too.
            stamp = f"{key} {uuid.uuid4()}"
            if self._dry_run:
                self._not_run.add(folder)
                write_lines("-", [f"{name}:", *(f"    {action}" for action in actions)])
            else:
                self._empty(folder)
                self._execute(folder, actions)
                write_lines(folder / _DONE, [stamp, _DONE, *sorted(path.name for path in folder.iterdir())])
        self._stamps[folder] = stamp
        return folder

    def has_run(self, folder: Path) -> bool:
        """Whether a step's files can be read. A dry run leaves them missing or stale."""
        return folder not in self._not_run

    def _fingerprint(self, path: Path) -> str:
        if path in self._stamps:
            return self._stamps[path]
        if path.parent in self._not_run:
            return self._stamps[path.parent]  # a dry run cannot know what the file will hold
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    def _log_of(self, folder: Path) -> Path:
        return self._logs / f"{folder.name}.log"

    def _empty(self, folder: Path) -> None:
        if not folder.exists():
            return
        if not self._log_of(folder).exists():
            raise MtconnError(f"{folder} was not made by this experiment; move it, or choose another work folder")
        made = _read_done(folder).names
        for path in folder.iterdir():
            if made and path.name not in made and not path.name.startswith("."):
                raise MtconnError(f"{path} was not made by this experiment and would be deleted; move it first")
        (folder / _DONE).unlink(missing_ok=True)  # first, so that a half-emptied folder never passes for whole
        shutil.rmtree(folder)

    def _execute(self, folder: Path, actions: Sequence[str | Call]) -> None:
        log_path = self._log_of(folder)
        self._logs.mkdir(parents=True, exist_ok=True)
        log.info("%s: running", folder.name)
        start = time.monotonic()
        with open_log(log_path, "w") as log_file:
            folder.mkdir()
            for action in actions:
                print(printable(f"$ {action}"), file=log_file, flush=True)
                if isinstance(action, Call):
                    action.function(folder, *action.arguments)
                elif status := run_logged(action, folder, log_file):
                    raise MtconnError(f"step {folder.name} failed with status {status}; see {log_path}, then run again")
        log.info("%s: done in %.0f s", folder.name, time.monotonic() - start)


def _read_done(folder: Path) -> _Done:
    """Both fields are empty for a step that is not whole."""
    if not (folder / _DONE).exists():
        return _Done("", [])
    stamp, *names = os.fsdecode((folder / _DONE).read_bytes()).split("\n")
    return _Done(stamp, [name for name in names if name])
