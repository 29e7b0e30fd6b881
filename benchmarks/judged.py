"""What each method changes in a whole news set, and what the judge says of it: judged.py --help"""

import argparse
import json
import logging
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from benchmarks.whole_system import METHODS, SETS, Method, WholeSystem
from mtconn import Comparison, evaluate
from mtconn.evaluation.items import BETTER, WORSE
from mtconn.evaluation.judge import SAME
from mtconn.io.display import table
from mtconn.io.lines import read_lines
from mtconn.text.tags import default_tag_set, framed_tag_set

# One change of `mtconn-diff --json`.
Change = dict[str, Any]


def read_changes(folder: Path) -> list[Change]:
    changes: list[Change] = json.loads((folder / "changes.json").read_bytes())["changes"]
    return changes


def counts(changes: list[Change]) -> list[object]:
    verdicts = Counter(change["judged"] for change in changes)
    return [len(changes), f"{verdicts[BETTER]} : {verdicts[WORSE]}", verdicts[SAME]]


def scores(system: WholeSystem, folders: list[Path]) -> list[list[object]]:
    """For each folder's output, its BLEU and its sense errors, as `mtconn-eval` gives them."""
    outputs = [folder / "output" for folder in folders]
    comparison = Comparison(system.text() / "source", system.text() / "reference", outputs, target=system.target)
    rows: list[list[object]] = []
    for scored in evaluate(comparison).systems:
        senses = scored.overall.sense_errors
        judged = senses.occurrences - senses.not_judged
        rows.append([scored.overall.bleu.score, f"{senses.errors} of {judged}"])
    return rows


def leaked_tags(folder: Path) -> int:
    tag_sets = (framed_tag_set(), default_tag_set("en"))
    return sum(max(tags.count_in(line) for tags in tag_sets) for line in read_lines(folder / "output"))


def rows_by_tag(changes: list[Change]) -> list[list[object]]:
    """A line with several tags counts for each."""
    by_tag = defaultdict(list)
    for change in changes:
        for tag in {f"{each['connective']}_{each['tag']}" for each in change["connectives"] if each["tag"]}:
            by_tag[tag].append(change)
    return [[tag, *counts(by_tag[tag])] for tag in sorted(by_tag)]


def print_report(system: WholeSystem, methods: dict[str, Method]) -> None:
    folders = {name: system.translated(name, method) for name, method in methods.items()}
    lines = sum(1 for _ in read_lines(system.text() / "source"))
    print(f"en-{system.target}, {', '.join(SETS[system.target][system.set_name])}: {lines} lines")
    columns = ["changed", "better : worse", "same"]
    baseline_scores, *method_scores = scores(system, [system.baseline(), *folders.values()])
    rows = [["baseline", None, None, None, *baseline_scores, None]]
    for (name, folder), own_scores in zip(folders.items(), method_scores, strict=True):
        rows.append([name, *counts(read_changes(folder)), *own_scores, leaked_tags(folder)])
    print(table(["method", *columns, "BLEU", "sense errors", "leaked tags"], rows), end="\n\n")
    for name, folder in folders.items():
        print(table([f"tag of {name}", *columns], rows_by_tag(read_changes(folder))), end="\n\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--targets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--set", choices=["tuning", "test"], default="test")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--against", metavar="REVISION", help="add the default method of a git revision")
    args = parser.parse_args()
    methods = {name: METHODS[name] for name in args.methods}
    if args.against:
        methods[args.against] = Method(revision=args.against)
    for target in args.targets:
        print_report(WholeSystem(target, args.set), methods)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    main()
