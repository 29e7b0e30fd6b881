"""What a command costs."""

import json
import resource
import subprocess
import sys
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
    # A child's peak memory starts at its parent's, so a small new process must be the parent.
    with (folder / "messages").open("wb") as messages:
        result = subprocess.run([sys.executable, "-I", __file__, command], cwd=folder, stderr=messages, check=False)
    if result.returncode:
        raise SystemExit(f"{command} failed; see {messages.name}")


def cost_of(folder: Path) -> Cost:
    """What `measure` found."""
    return Cost(*json.loads((folder / _FILE).read_text()))


if __name__ == "__main__":
    subprocess.run(["bash", "-o", "pipefail", "-c", sys.argv[1]], check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    Path(_FILE).write_text(json.dumps(Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024)))
