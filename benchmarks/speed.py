"""The speed and memory of tagging, as ratios to familiar tools within one run. A time is the best of a few tries."""

import os
import subprocess
import sys
from itertools import chain, islice
from pathlib import Path

from benchmarks.command_cost import cost
from benchmarks.common import DATA
from moses_scripts.experiment.steps import shell
from mtconn.io.display import table
from mtconn.io.lines import read_lines
from mtconn.io.outputs import write_lines

LINES = 450_000
GROWTH = 10
# `eu-wide` stands for the models that mtconn-learn makes.
TARGETS = {"eu": 25, "pt": 10, "eu-wide": 3}


def speed_rows() -> list[tuple[str, float, float, float, str]]:
    years = sorted(DATA.glob("en-fr/europarl-20*.en.gz"))
    write_lines("raw", islice(chain.from_iterable(map(read_lines, years)), LINES))
    tokeniser = cost("sacremoses -q -l en tokenize < raw > large").seconds
    rows = []
    for model, target in TARGETS.items():
        own = cost(f"mtconn-tag --model {model} < large > out", tries=2).seconds
        rows.append(
            (f"{model}, against sacremoses tokenize", own, tokeniser, tokeniser / own, f"{target} times as fast")
        )
    one, two = (cost(f"mtconn-tag --model pdtb100 --jobs {n} < large > jobs-{n}").seconds for n in (1, 2))
    subprocess.run(["cmp", "jobs-1", "jobs-2"], check=True)
    rows.append(("pdtb100 --jobs 2, against 1", two, one, one / two, "1.8 times as fast"))
    numpy = cost(shell("{} -c 'import numpy'", sys.executable), tries=9).seconds
    first_line = cost("echo 'since it rained , we left .' | mtconn-tag > out", tries=9).seconds
    return [*rows, ("first line, against import numpy", first_line, numpy, first_line / numpy, "within 3 times")]


def growth_rows() -> list[tuple[object, ...]]:
    write_lines("small", islice(read_lines("large"), LINES // GROWTH))
    commands = {
        "tag": "mtconn-tag < {0} > out",
        "corpus": "mtconn-corpus {0} {0} out",
        "route": "mtconn-route --baseline cat --tagged cat < {0} > out",
    }
    rows = []
    for name, command in commands.items():
        small, large = (cost(f"rm -rf out; {command.format(size)}") for size in ("small", "large"))
        rows.append(
            (name, small.seconds, large.seconds, large.seconds / small.seconds, small.megabytes, large.megabytes)
        )
    return rows


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    os.chdir(sys.argv[1])
    print(table(["work", "seconds", "the other", "ratio", "target"], speed_rows()), end="\n\n", flush=True)
    print(table(["ten times the input", "seconds", "then", "ratio", "MB", "then"], growth_rows(), digits=1))
