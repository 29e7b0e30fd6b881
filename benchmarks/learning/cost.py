"""What a command costs."""

import json
import os
import subprocess
from pathlib import Path
from typing import NamedTuple

_FILE = "cost.json"


class Cost(NamedTuple):
    """CPU seconds of a command and all its children, and the memory of the largest of them."""

    seconds: float
    megabytes: int

    def __str__(self) -> str:
        return f"{self.seconds:.1f} CPU s, {self.megabytes} MB"


def measure(folder: Path, command: str) -> None:
    """Run a shell command in a step's folder, and leave its cost there."""
    with (
        (folder / "messages").open("wb") as messages,
        subprocess.Popen(["bash", "-o", "pipefail", "-c", command], cwd=folder, stderr=messages) as process,
    ):
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed; see {messages.name}")
    (folder / _FILE).write_text(json.dumps(Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024)))


def cost_of(folder: Path) -> Cost:
    """What `measure` found."""
    return Cost(*json.loads((folder / _FILE).read_text()))
