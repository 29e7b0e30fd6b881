"""Where the data lies, and the two counts of errors that come with it.

Neither count is independent: their word lists share most of their French with the shipped lexicon.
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


class Errors(NamedTuple):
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


def sense_errors(name: str, output: Path, alignment: Path, shared: Path = SHARED) -> Errors:
    """What sense_errors.py counts in a translation of one of its texts."""
    counts = _COUNTS.match(_printed_by(shared / "sense_errors.py", name, output, alignment))
    assert counts
    return Errors(*map(int, counts.groups()))


def faults(name: str, output: Path, alignment: Path) -> Errors:
    """The totals of connective_faults.py, which judges grammar as well as sense."""
    lines = _printed_by(SHARED / "connective_faults.py", name, output, alignment).splitlines()
    totals = next(line for line in lines if line.startswith("all\t"))
    return Errors(*map(int, totals.split("\t")[1:]))


def _printed_by(script: Path, name: str, output: Path, alignment: Path) -> str:
    command = [sys.executable, script, name, output, alignment]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
