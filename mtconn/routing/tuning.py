"""Choosing the routing thresholds on tuning data, and testing them."""

from dataclasses import astuple, dataclass

import numpy as np

from mtconn.arguments import check_choice
from mtconn.classifier.storage import DEFAULT_MODEL, load_model, model_file
from mtconn.classifier.thresholds import show_threshold, write_thresholds
from mtconn.errors import MtconnError
from mtconn.evaluation.comparison import Comparison, check_comparison
from mtconn.files.display import table
from mtconn.files.reading import StrPath
from mtconn.files.writing import protect_inputs
from mtconn.routing.outcomes import GRID, METRICS, Array, Outcomes
from mtconn.routing.plot import check_plot_name, plot_curves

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
        header = [f"{self.metric.upper()} on", "threshold", "lines", "BASE", "TTC", "COMB", "t-test p"]
        rows = []
        for data, by_connective in (("tuning", self.tuning), ("test", self.test)):
            for name, scores in by_connective.items():
                threshold = show_threshold(self.thresholds[name]) if name in self.thresholds else None
                rows.append((f"{data}: {name}", threshold, *astuple(scores)))
        return table(header, rows, digits=3)


def tune(
    tuning: Comparison,
    output: StrPath,
    *,
    model: StrPath = DEFAULT_MODEL,
    metric: str = "bleu",
    test: Comparison | None = None,
    plot: StrPath | None = None,
) -> TuningReport:
    """Write the thresholds that score best. The tagged system's input must have been tagged with threshold 0."""
    check_choice("metric", metric, METRICS)
    comparisons = [tuning] if test is None else [tuning, test]
    for comparison in comparisons:
        check_comparison(comparison)
        protect_inputs([output, plot], [model_file(model), *comparison.files])
    if plot:
        check_plot_name(plot)
    loaded = load_model(model)
    outcomes = Outcomes(tuning, loaded, metric)
    if not outcomes.connectives:
        raise MtconnError(f"{tuning.source.name}: no word takes a tag; give the source text of the model's language")
    thresholds = _best_thresholds(outcomes, loaded.classifier.connectives)
    tested = {} if test is None else _scores(Outcomes(test, loaded, metric), thresholds, with_t_test=True)
    if plot:
        plot_curves(plot, outcomes, thresholds)
    write_thresholds(output, thresholds)
    return TuningReport(metric, thresholds, _scores(outcomes, thresholds, with_t_test=False), tested)


def _best_thresholds(outcomes: Outcomes, connectives: tuple[str, ...]) -> dict[str, float]:
    """The best common threshold first, the highest of equals. A connective leaves it only for a steady gain."""
    _, common = max(zip(outcomes.curve(outcomes.lines), GRID, strict=True))
    thresholds = dict.fromkeys(connectives, common)
    nearest_first = sorted(GRID, key=lambda value: abs(value - common))
    for connective in outcomes.connectives:
        current = outcomes.combined(thresholds)
        scores = {}
        for value in nearest_first:
            trial = outcomes.combined(thresholds | {connective: value})
            if _gains_steadily(outcomes, trial, current):
                scores[value] = outcomes.score(trial, outcomes.lines)
        if scores:
            thresholds[connective] = max(scores, key=scores.__getitem__)
    return thresholds


def _gains_steadily(outcomes: Outcomes, trial: Array, current: Array) -> bool:
    """A gain must survive the loss of any one fold, so that a single sentence cannot set a threshold."""
    for fold in range(_FOLDS):
        kept = outcomes.lines[outcomes.lines % _FOLDS != fold]
        if outcomes.score(trial, kept) <= outcomes.score(current, kept):
            return False
    return True


def _scores(outcomes: Outcomes, thresholds: dict[str, float], with_t_test: bool) -> dict[str, RoutedScores]:
    combined = outcomes.combined(thresholds)
    scores = {}
    for name, lines in outcomes.lines_by_connective().items():
        scores[name] = RoutedScores(
            lines=len(lines),
            base=outcomes.score(outcomes.baseline, lines),
            ttc=outcomes.score(outcomes.tagged, lines),
            comb=outcomes.score(combined, lines),
            p_value=_t_test(outcomes, combined, lines) if with_t_test else None,
        )
    return scores


def _t_test(outcomes: Outcomes, combined: Array, lines: Array) -> float | None:
    """None where there are too few lines, or the folds all differ alike."""
    from scipy.stats import ttest_1samp

    if len(lines) < _FOLDS:
        return None
    rival = max(outcomes.baseline, outcomes.tagged, key=lambda counts: outcomes.score(counts, lines))
    gains = [outcomes.score(combined, fold) - outcomes.score(rival, fold) for fold in np.array_split(lines, _FOLDS)]
    if min(gains) == max(gains):
        return None
    return float(ttest_1samp(gains, 0).pvalue)
