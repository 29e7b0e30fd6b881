"""The time and memory of `mtconn-rewrite --table`, against copying the same table with `zcat | gzip`."""

import argparse
import subprocess
from pathlib import Path

from benchmarks.command_cost import Cost, cost
from benchmarks.common import MODEL
from moses_scripts.experiment.steps import shell
from mtconn.io.display import table

HEADER = ["tags", "jobs", "seconds", "CPU seconds", "MB", "of zcat and gzip", "the same in CPU time", "target"]


def cost_of_compressing_additions(original: Path, rewritten: Path, tries: int) -> Cost:
    added = rewritten.with_name("added")
    cost(shell("LC_ALL=C comm -13 <(zcat {}) <(zcat {}) > {}", original, rewritten, added))
    return cost(shell("gzip < {} > {}", added, added.with_suffix(".gz")), tries)


def rows(original: Path, model: str | None, work: Path, copy: Cost, tries: int) -> list[list[object]]:
    """One row for one job and one for two, which must give the same bytes."""
    outputs = {jobs: work / f"jobs-{jobs}.gz" for jobs in (1, 2)}
    option = shell(" --model {}", model) if model else ""
    costs = {}
    for jobs, output in outputs.items():
        costs[jobs] = cost(shell("mtconn-rewrite --table {} {} --jobs {}", original, output, jobs) + option, tries)
    subprocess.run(["cmp", *outputs.values()], check=True)
    target = 0.5
    if model:
        target = 3 + cost_of_compressing_additions(original, outputs[1], tries).seconds / copy.seconds
    name = Path(model).name if model else "default"
    return [
        [name, jobs, *own, own.seconds / copy.seconds, own.cpu_seconds / copy.cpu_seconds, target]
        for jobs, own in costs.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--table", type=Path, default=MODEL / "phrase-table.gz", help="sorted and gzipped")
    parser.add_argument("--model", default="eu-wide", help="a learnt model")
    parser.add_argument("--tries", type=int, default=3)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    copy = cost(shell("zcat {} | gzip > {}", args.table, args.work / "copy.gz"), args.tries)
    print(f"zcat | gzip: {copy.seconds:.2f} seconds, {copy.cpu_seconds:.2f} of CPU time\n")
    measured = [row for model in (None, args.model) for row in rows(args.table, model, args.work, copy, args.tries)]
    print(table(HEADER, measured))


if __name__ == "__main__":
    main()
