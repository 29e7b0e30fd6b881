"""The CPU time of tagging and learning, each beside its peer in the same run, and the memory that they take."""

import os
import sys
from itertools import chain, islice
from pathlib import Path

from benchmarks.command_cost import Cost, cost
from benchmarks.common import DATA
from mtconn.io.display import table
from mtconn.io.lines import read_lines
from mtconn.io.outputs import write_lines

SIZES = {"small": 40_000, "large": 400_000}
# `eu-wide` stands for the models that mtconn-learn makes.
MODELS = ("eu", "en", "eu-wide")
GROWING = {
    "mtconn-tag": "mtconn-tag < {0}.tok > out",
    "mtconn-corpus": "mtconn-corpus {0}.tok {0}.tok out",
    "mtconn-route": "mtconn-route --baseline cat --tagged cat < {0}.tok > out",
    "mtconn-learn": "mtconn-learn --raw --languages en fr {0}.en {0}.fr --output out",
}
Row = tuple[str, float, float, float]


def write_corpora() -> None:
    for language in ("en", "fr"):
        years = sorted(DATA.glob(f"en-fr/europarl-20*.{language}.gz"))
        for name, size in SIZES.items():
            write_lines(f"{name}.{language}", islice(chain.from_iterable(map(read_lines, years)), size))


def ratio(work: str, first: Cost, second: Cost) -> Row:
    return work, first.cpu_seconds, second.cpu_seconds, first.cpu_seconds / second.cpu_seconds


def main() -> None:
    write_corpora()
    tokeniser = {size: cost(f"sacremoses -q -l en tokenize < {size}.en > {size}.tok") for size in SIZES}
    rows = [
        ratio(f"sacremoses : --model {model}", tokeniser["large"], cost(f"mtconn-tag --model {model} < large.tok"))
        for model in MODELS
    ]
    print(table([f"tagging {SIZES['large']:,} lines", "CPU s", ": CPU s", "ratio"], rows, 1), end="\n\n", flush=True)

    costs = {name: [cost(f"rm -rf out; {line.format(size)}") for size in SIZES] for name, line in GROWING.items()}
    learning = ratio("mtconn-learn --raw : sacremoses", costs["mtconn-learn"][0], tokeniser["small"])
    print(table([f"learning from {SIZES['small']:,} pairs", "CPU s", ": CPU s", "ratio"], [learning], 1), end="\n\n")
    growth = [(*ratio(name, large, small), large.megabytes, small.megabytes) for name, (small, large) in costs.items()]
    print(
        table([f"{SIZES['large']:,} : {SIZES['small']:,} lines", "CPU s", ": CPU s", "ratio", "MB", ": MB"], growth, 1)
    )


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    os.chdir(sys.argv[1])
    main()
