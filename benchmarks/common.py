"""Where the data lies, and the independent count of sense errors that comes with it."""

import os
import subprocess
import sys
from pathlib import Path

SHARED = Path(os.environ.get("MTCONN_DATA", "../shared")).resolve()
DATA = SHARED / "data"
MODEL = DATA / "moses-en-fr"
TEST_SETS = ("europarl", "news")


def yardstick(name: str, output: Path, alignment: Path, shared: Path = SHARED) -> str:
    """One line of sense errors against the recorded baseline, by a word list that mtconn never reads."""
    command = [sys.executable, shared / "sense_errors.py", name, output, alignment]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
