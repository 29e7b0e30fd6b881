"""Speed and memory, as ratios to familiar tools within one run. Each time is the best of a few tries."""

import os
import shutil
import subprocess
import sys
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import DATA, MODEL
from moses_scripts.steps import shell
from mtconn.files.display import table
from mtconn.files.reading import read_lines
from mtconn.files.writing import write_lines

LINES = 450_000
SLOW_MODEL_LINES = 90_000
GROWTH = 10
# Run by a fresh interpreter, since a child's peak memory starts at its parent's.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1], shell=True, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost(command: str, tries: int = 2) -> Cost:
    """Wall time, and the peak memory of the largest process."""
    arguments = [sys.executable, "-c", _MEASURE, f"rm -rf out; {command}"]
    runs = (subprocess.run(arguments, stdout=subprocess.PIPE, check=True) for _ in range(tries))
    return min(Cost(*map(float, run.stdout.split())) for run in runs)


def write_inputs() -> None:
    years = sorted(DATA.glob("en-fr/europarl-20*.en.gz"))
    write_lines("raw", islice(chain.from_iterable(map(read_lines, years)), LINES))
    entries = MODEL / "phrase-table.gz"
    shutil.copyfile(entries, "table-small.gz")
    # Copies under new first words, as a table of ten times as many phrases would have.
    write_lines("table-large.gz", (f"{n} {line}" for n in range(GROWTH) for line in read_lines(entries)))


def speed_rows() -> list[tuple[str, float, float, float, str]]:
    tokeniser = cost("sacremoses -q -l en tokenize < raw > large", tries=1).seconds
    write_lines("small", islice(read_lines("large"), LINES // GROWTH))
    write_lines("medium", islice(read_lines("large"), SLOW_MODEL_LINES))
    eu, pt = (cost(f"mtconn-tag --model {model} < large > out").seconds for model in ("eu", "pt"))
    numpy = cost(shell("{} -c 'import numpy'", sys.executable), tries=9).seconds
    first_line = cost("echo 'since it rained , we left .' | mtconn-tag > out", tries=9).seconds
    rows = [
        ("eu, against sacremoses tokenize", eu, tokeniser, tokeniser / eu, "10 times as fast"),
        ("pt, against sacremoses tokenize", pt, tokeniser, tokeniser / pt, "3 times as fast"),
        ("first line, against import numpy", first_line, numpy, first_line / numpy, "within 3 times"),
    ]
    for model in ("pdtb100", "pt-full"):
        one, two = (cost(f"mtconn-tag --model {model} --jobs {n} < medium > jobs-{n}", 1).seconds for n in (1, 2))
        subprocess.run(["cmp", "jobs-1", "jobs-2"], check=True)
        rows.append((f"{model} --jobs 2, against 1", two, one, one / two, "1.7 times as fast"))
    rewrite = cost("mtconn-rewrite --table table-small.gz out.gz").seconds
    copy = cost("zcat table-small.gz | gzip > out").seconds
    return [*rows, ("rewrite, against zcat and gzip", rewrite, copy, rewrite / copy, "within 1.5 times")]


def growth_rows() -> list[tuple[object, ...]]:
    commands = {
        "tag": "mtconn-tag < {0} > out",
        "rewrite": "mtconn-rewrite --table table-{0}.gz out.gz",
        "corpus": "mtconn-corpus {0} {0} out",
        "route": "mtconn-route --baseline cat --tagged cat < {0} > out",
    }
    rows = []
    for name, command in commands.items():
        small, large = (cost(command.format(size), tries=1) for size in ("small", "large"))
        rows.append((name, small.seconds, large.seconds, large.seconds / small.seconds, small[1], large[1]))
    return rows


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    os.chdir(sys.argv[1])
    write_inputs()
    print(table(["work", "seconds", "the other", "ratio", "target"], speed_rows()), end="\n\n", flush=True)
    print(table(["ten times the input", "seconds", "then", "ratio", "MB", "then"], growth_rows(), digits=1))
