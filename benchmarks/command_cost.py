"""The time and memory that a shell command takes."""

import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

# Run by a fresh interpreter, since a child's peak memory starts at its parent's.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(["bash", "-o", "pipefail", "-c", sys.argv[1]], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    """`megabytes` is the peak of the largest process."""

    seconds: float
    cpu_seconds: float
    megabytes: float


def cost(command: str, tries: int = 1, folder: Path | None = None) -> Cost:
    """The quickest of some tries. The command's messages are shown only if it fails."""
    costs = []
    for _ in range(tries):
        run = subprocess.run([sys.executable, "-c", _MEASURE, command], cwd=folder, capture_output=True, text=True)
        if run.returncode:
            sys.exit(run.stderr)
        costs.append(Cost(*map(float, run.stdout.split())))
    return min(costs)


def measure(folder: Path, command: str) -> None:
    """Run a command in a step's folder, and leave its cost there for `cost_of`."""
    (folder / "cost").write_text(" ".join(map(str, cost(command, folder=folder))))


def cost_of(folder: Path) -> Cost:
    return Cost(*map(float, (folder / "cost").read_text().split()))
