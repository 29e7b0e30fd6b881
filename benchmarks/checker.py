"""How far the checker can be trusted without a reference: its false alarms, precision and recall."""

import runpy
from collections.abc import Iterator

from benchmarks.common import MODEL, SHARED, TEST_SETS
from mtconn import Comparison
from mtconn.evaluation.faults import SUSPECT_THRESHOLD
from mtconn.evaluation.suspects import check_connectives
from mtconn.io.display import percent, table
from mtconn.io.lines import read_lines
from mtconn.text.tokens import token_spans

# The threshold is chosen on the tuning set, and the test sets are scored with that one alone.
TUNING_THRESHOLDS = (0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
# A 1-based line, and the character at which the connective ends.
Place = tuple[int, int]


def is_fault_at(name: str) -> dict[Place, bool]:
    """The verdict of connective_faults.py on each of its items in the baseline's output."""
    verdicts = runpy.run_path(str(SHARED / "connective_faults.py"))["verdicts"]
    spans = [token_spans(line) for line in read_lines(MODEL / f"{name}.en")]
    files = [MODEL / f"{name}.{suffix}" for suffix in ("items.tsv", "base.fr", "base.align")]
    return {(line, spans[line - 1][token][1]): not suits for line, token, _, _, suits in verdicts(*files)}


def checker_rows(name: str) -> Iterator[tuple[object, ...]]:
    is_fault = is_fault_at(name)
    faults = sum(is_fault.values())
    comparison = Comparison(MODEL / f"{name}.en", None, [MODEL / f"{name}.base.fr", MODEL / f"{name}.fr"])
    for threshold in TUNING_THRESHOLDS if name == "tune" else [SUSPECT_THRESHOLD]:
        report = check_connectives(comparison, threshold=threshold)
        baseline, human = report.systems
        alarms, checked = len(human.suspects), report.occurrences - human.not_judged
        judged = [is_fault[each.line, each.end] for each in baseline.suspects if (each.line, each.end) in is_fault]
        real = sum(judged)
        on_human = f"{alarms} of {checked}", percent(alarms, checked)
        on_baseline = len(baseline.suspects), len(judged), real, faults
        yield name, threshold, *on_human, *on_baseline, percent(real, len(judged)), percent(real, faults)


if __name__ == "__main__":
    header = ["set", "threshold", "human: flagged", "%", "baseline: flagged", "on the script's items", "real"]
    header += ["faults", "precision %", "recall %"]
    print(table(header, [row for name in ("tune", *TEST_SETS) for row in checker_rows(name)], digits=1))
