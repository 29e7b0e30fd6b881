"""The time and memory of `mtconn-rewrite --table`, against copying the same table with `zcat | gzip`."""

import argparse
from pathlib import Path

from benchmarks.command_cost import cost
from benchmarks.common import MODEL
from moses_scripts.experiment.steps import shell
from mtconn.io.display import table

HEADER = ["model", "options", "seconds", "CPU seconds", "MB", "of zcat and gzip", "the same in CPU time"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--table", type=Path, default=MODEL / "phrase-table.gz", help="sorted and gzipped")
    parser.add_argument("--models", nargs="+", default=["en", "eu-wide", "eu"], help="names, or learnt models")
    parser.add_argument("--tries", type=int, default=3)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    copy = cost(shell("zcat {} | gzip > {}", args.table, args.work / "copy.gz"), args.tries)
    print(f"zcat | gzip: {copy.seconds:.2f} seconds, {copy.cpu_seconds:.2f} of CPU time\n")
    rows = []
    for model in args.models:
        for options in ("", "--overlay"):
            command = shell("mtconn-rewrite --table {} {} --model {} ", args.table, args.work / "new.gz", model)
            own = cost(command + options, args.tries)
            ratios = own.seconds / copy.seconds, own.cpu_seconds / copy.cpu_seconds
            rows.append([Path(model).name, options, *own, *ratios])
    print(table(HEADER, rows))


if __name__ == "__main__":
    main()
