"""Where the data lies, and the count of sense errors that comes with it.

That count is not independent: its word list shares 93 of its 98 forms with the French lexicon.
"""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

SHARED = Path(os.environ.get("MTCONN_DATA", "../shared")).resolve()
DATA = SHARED / "data"
MODEL = DATA / "moses-en-fr"
TEST_SETS = ("europarl", "news")
_COUNTS = re.compile(r"(\d+) occurrences; errors (\d+) -> (\d+) \(-?\d+% fewer\); better (\d+), worse (\d+)")


class SenseErrors(NamedTuple):
    """The errors of the recorded baseline (`before`) and of a system (`after`)."""

    occurrences: int
    before: int
    after: int
    better: int
    worse: int

    def cells(self) -> list[str]:
        """The errors, how many fewer they are, and better against worse."""
        fewer = 1 - self.after / self.before
        return [f"{self.after} of {self.occurrences}", f"{fewer:.0%}", f"{self.better} : {self.worse}"]


def yardstick(name: str, output: Path, alignment: Path, shared: Path = SHARED) -> str:
    """The line that sense_errors.py prints for a translation of one of its texts."""
    command = [sys.executable, shared / "sense_errors.py", name, output, alignment]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def sense_errors(name: str, output: Path, alignment: Path, shared: Path = SHARED) -> SenseErrors:
    """The same line as numbers."""
    counts = _COUNTS.match(yardstick(name, output, alignment, shared))
    assert counts
    return SenseErrors(*map(int, counts.groups()))
