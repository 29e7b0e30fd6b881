"""Running another program on files: `sort`, or one of Moses's tools."""

import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from mtconn.errors import MtconnError
from mtconn.processes.children import started

_QUOTED_CHARACTERS = 200


def run_program(command: Sequence[object], mend: str, environment: Mapping[str, str] | None = None) -> None:
    """Run a program to its end, in silence. If it fails, the error has its last words and then `mend`."""
    arguments = [str(argument) for argument in command]
    quiet = subprocess.DEVNULL
    with started(arguments, stdin=quiet, stdout=quiet, stderr=subprocess.PIPE, env=environment) as program:
        _, complaint = program.communicate()
    if program.returncode:
        last_words = " ".join(complaint.decode(errors="replace").split())[-_QUOTED_CHARACTERS:]
        name = Path(arguments[0]).name
        raise MtconnError(f"{name} failed with status {program.returncode} ({last_words}); {mend}")
