"""Choosing thresholds on tuning data, from one translation by each system; then testing and plotting them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from math import ceil
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.stats import ttest_1samp

from mtconn.classifier.model import Model
from mtconn.classifier.storage import DEFAULT_MODEL, load_model, model_file
from mtconn.errors import MtconnError, check_choice, check_type, import_extra
from mtconn.evaluation.comparison import Comparison
from mtconn.evaluation.overlap import Counts, bleu_counts, bleu_metric, bleu_of
from mtconn.io.display import table
from mtconn.io.lines import StrPath, in_chunks
from mtconn.io.outputs import protect_inputs, write_file
from mtconn.lexicon.house_rules import NEVER, HouseRule, show_threshold, write_rules
from mtconn.tagging.decisions import Policy, TagDecision
from mtconn.tagging.tagger import Tagger

METRICS = ("bleu", "act")
GRID = (0.0, *(step / 20 for step in range(8, 20)), NEVER)
LineNumbers = NDArray[np.intp]

_FOLDS = 5

_COLUMNS = 4


class Outcomes:
    """A baseline and a tagged system, each as a row of counts for every line. Counts add up over any lines.

    In the paper's terms `baseline` is BASE, `tagged` is TTC and `combined` gives COMB.
    """

    def __init__(self, comparison: Comparison, model: Model, metric: str) -> None:
        if len(comparison.systems) != 2:
            raise MtconnError(f"tuning takes a baseline and one tagged system, not {len(comparison.systems)} outputs")
        self.metric = metric
        counts = bleu_counts(comparison, bleu_metric(comparison)) if metric == "bleu" else _act_counts(comparison)
        self.baseline, self.tagged = counts
        self.lines = np.arange(len(comparison))
        self._tag_set = model.tag_set
        # Only the lines on which a word takes a tag: no threshold moves any other.
        self._decisions: dict[int, list[TagDecision]] = defaultdict(list)
        self._lines_with: dict[str, set[int]] = defaultdict(set)
        for line, decisions in enumerate(_decisions(comparison, model)):
            for decision in decisions:
                if decision.likeliest_tag:
                    self._decisions[line].append(decision)
                    self._lines_with[decision.connective].add(line)
        self.connectives = sorted(self._lines_with)

    def lines_by_connective(self) -> dict[str, LineNumbers]:
        return {"all": self.lines} | {name: np.array(sorted(self._lines_with[name])) for name in self.connectives}

    def combined(self, thresholds: Mapping[str, float]) -> Counts:
        """Each line's counts from the system that the router would send it to."""
        policy = Policy(self._tag_set, thresholds)
        routed = [line for line, decisions in self._decisions.items() if policy.routes_to_tagged(decisions)]
        counts: Counts = self.baseline.copy()
        counts[routed] = self.tagged[routed]
        return counts

    def score(self, counts: Counts, lines: LineNumbers) -> float:
        totals = counts[lines].sum(axis=0)
        if self.metric == "bleu":
            return bleu_of(totals)
        agreeing, occurrences = totals
        return float(100 * agreeing / max(occurrences, 1))

    def curve(self, lines: LineNumbers, grid: Sequence[float] = GRID) -> list[float]:
        return [self.score(self.combined(dict.fromkeys(self.connectives, value)), lines) for value in grid]


def _decisions(comparison: Comparison, model: Model) -> Iterator[list[TagDecision]]:
    """A classifier that reads the baseline's translation finds it with the comparison's lexicon."""
    tagger = Tagger(replace(model, lexicon=comparison.lexicon))
    baseline = iter(comparison.systems[0].tokenised_lines)
    for lines in in_chunks(comparison.source.tokenised_lines):
        translations = [next(baseline) for _ in lines] if tagger.needs_translation else None
        yield from tagger.label_all(lines, translations, raw=False)


def _act_counts(comparison: Comparison) -> Counts:
    """By system and line: the connectives that agree with the reference, and all of them."""
    if not comparison.lexicon:
        raise MtconnError("ACT needs a lexicon for this language pair; give one with --target, or use --metric bleu")
    counts = np.zeros((2, len(comparison), 2), int)
    for item in filter(comparison.has_senses, comparison.items):
        for system in (0, 1):
            counts[system, item.line] += item.agrees(system), 1
    return counts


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
        check_type("comparison", comparison, Comparison)
        protect_inputs([output, plot], [model_file(model), *comparison.files])
    if plot and Path(plot).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise MtconnError(f"{plot}: a plot's name must end in .png, .svg or .pdf")
    loaded = load_model(model)
    outcomes = Outcomes(tuning, loaded, metric)
    if not outcomes.connectives:
        raise MtconnError(f"{tuning.source.name}: no word takes a tag; give the source text of the model's language")
    thresholds = _best_thresholds(outcomes, loaded.connectives)
    tested = {} if test is None else _scores(Outcomes(test, loaded, metric), thresholds, with_t_test=True)
    if plot:
        _plot_curves(plot, outcomes, thresholds)
    # The sheet can take the place of a folder's own, so it keeps the folder's other rules.
    other_rules = [rule._replace(threshold=None) for rule in loaded.rules if rule.context or rule.prefer or rule.never]
    write_rules(
        output, [*other_rules, *(HouseRule(name, threshold=value) for name, value in sorted(thresholds.items()))]
    )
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


def _gains_steadily(outcomes: Outcomes, trial: Counts, current: Counts) -> bool:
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


def _t_test(outcomes: Outcomes, combined: Counts, lines: LineNumbers) -> float | None:
    """None where there are too few lines, or the folds all differ alike."""
    if len(lines) < _FOLDS:
        return None
    rival = max(outcomes.baseline, outcomes.tagged, key=lambda counts: outcomes.score(counts, lines))
    gains = [outcomes.score(combined, fold) - outcomes.score(rival, fold) for fold in np.array_split(lines, _FOLDS)]
    if min(gains) == max(gains):
        return None
    return float(ttest_1samp(gains, 0).pvalue)


def _plot_curves(path: StrPath, outcomes: Outcomes, thresholds: dict[str, float]) -> None:
    """One panel for all lines and one for each connective, with its chosen threshold."""
    panels = outcomes.lines_by_connective()
    rows = ceil(len(panels) / _COLUMNS)
    figure = import_extra("matplotlib.figure", "plot").Figure((3.2 * _COLUMNS, 2.7 * rows), layout="constrained")
    grid = GRID[1:-1]
    for place, (name, lines) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, _COLUMNS, place)
        axes.axhline(outcomes.score(outcomes.baseline, lines), color="grey", linestyle="--", label="BASE")
        axes.axhline(outcomes.score(outcomes.tagged, lines), color="tab:orange", linestyle=":", label="TTC")
        axes.plot(grid, outcomes.curve(lines, grid), color="tab:blue", marker=".", label="COMB")
        chosen = f", threshold {show_threshold(thresholds[name])}" if name in thresholds else ""
        axes.set_title(f"{name}: {len(lines)} lines{chosen}", fontsize=10)
        axes.set(xlabel="threshold", ylabel=outcomes.metric.upper())
        axes.ticklabel_format(useOffset=False)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    with write_file(path) as stream:
        figure.savefig(stream, format=Path(path).suffix.lower()[1:])
