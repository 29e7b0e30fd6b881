"""Choosing the routing thresholds on tuning data, and testing them."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import ttest_rel

from mtconn.classifier.thresholds import show_threshold, write_thresholds
from mtconn.errors import MtconnError
from mtconn.evaluation.comparison import Comparison
from mtconn.files.display import table
from mtconn.files.reading import StrPath
from mtconn.files.writing import protect_inputs
from mtconn.routing.outcomes import GRID, Array, Outcomes
from mtconn.routing.plot import plot_curves
from mtconn.tagging.tagger import Tagger

_FOLDS = 5


@dataclass
class RoutedScores:
    """`p_value` is from a paired t-test over five folds, of COMB against the better of the other two."""

    lines: int
    base: float
    ttc: float
    comb: float
    p_value: float | None


@dataclass
class TuningReport:
    """Scores for `all` lines and for those of each connective."""

    metric: str
    thresholds: dict[str, float]
    tuning: dict[str, RoutedScores]
    test: dict[str, RoutedScores]

    def __str__(self) -> str:
        limits = {name: show_threshold(value) for name, value in self.thresholds.items()}
        header = [f"{self.metric.upper()} on", "threshold", "lines", "BASE", "TTC", "COMB", "t-test p"]
        rows = [
            (f"{data}: {name}", limits.get(name), *vars(scores).values())
            for data, parts in (("tuning", self.tuning), ("test", self.test))
            for name, scores in parts.items()
        ]
        return table(header, rows, digits=3)


def tune(
    tuning: Comparison,
    output: StrPath,
    *,
    model: StrPath = "eu",
    metric: str = "bleu",
    test: Comparison | None = None,
    plot: StrPath | None = None,
) -> TuningReport:
    """Write the thresholds that score best. The tagged system's input must have been tagged with threshold 0."""
    protect_inputs([output, plot], [model, *tuning.files, *(test.files if test else ())])
    tagger = Tagger(model, threshold=0)
    outcomes = Outcomes(tuning, tagger, metric)
    if not outcomes.connectives:
        raise MtconnError(f"{tuning.source.name}: no connective takes a tag; give the untagged English tuning text")
    thresholds = _best_thresholds(outcomes, tagger.connectives)
    tested = _scores(Outcomes(test, tagger, metric), thresholds, with_test=True) if test else {}
    if plot:
        plot_curves(plot, outcomes, thresholds)
    write_thresholds(output, thresholds)
    return TuningReport(metric, thresholds, _scores(outcomes, thresholds, with_test=False), tested)


def _best_thresholds(outcomes: Outcomes, connectives: tuple[str, ...]) -> dict[str, float]:
    """The best common threshold first, the highest of equals. A connective leaves it only for a steady gain."""
    common = max(zip(outcomes.curve(outcomes.lines), GRID, strict=True))[1]
    thresholds = dict.fromkeys(connectives, common)
    # A gain must survive the loss of any one fold, so that a single sentence cannot set a threshold.
    samples = [outcomes.lines[outcomes.lines % _FOLDS != fold] for fold in range(_FOLDS)]
    for connective in outcomes.connectives:
        trials = (thresholds | {connective: value} for value in sorted(GRID, key=lambda value: abs(value - common)))
        steady = [
            trial
            for trial in trials
            if all(outcomes.combined(trial, lines) > outcomes.combined(thresholds, lines) for lines in samples)
        ]
        thresholds = max(steady, key=lambda trial: outcomes.combined(trial, outcomes.lines), default=thresholds)
    return thresholds


def _scores(outcomes: Outcomes, thresholds: dict[str, float], with_test: bool) -> dict[str, RoutedScores]:
    parts = {"all": outcomes.lines} | {name: outcomes.lines_with(name) for name in outcomes.connectives}
    return {
        name: RoutedScores(
            len(lines),
            outcomes.baseline(lines),
            outcomes.tagged(lines),
            outcomes.combined(thresholds, lines),
            _t_test(outcomes, thresholds, lines) if with_test else None,
        )
        for name, lines in parts.items()
    }


def _t_test(outcomes: Outcomes, thresholds: dict[str, float], lines: Array) -> float | None:
    if len(lines) < _FOLDS:
        return None
    rival = max(outcomes.baseline, outcomes.tagged, key=lambda score: score(lines))
    folds = np.array_split(lines, _FOLDS)
    combined, rivals = [outcomes.combined(thresholds, fold) for fold in folds], list(map(rival, folds))
    varies = np.ptp(np.subtract(combined, rivals)) > 0
    return float(ttest_rel(combined, rivals).pvalue) if varies else None
