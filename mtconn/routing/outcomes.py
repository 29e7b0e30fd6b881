"""What any choice of thresholds would score, worked out from one translation by each system."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.bleu import BLEU

from mtconn.classifier.thresholds import NEVER
from mtconn.errors import MtconnError
from mtconn.evaluation.comparison import Comparison
from mtconn.routing.router import taggable
from mtconn.tagging.tagger import Tagger

METRICS = ("bleu", "act")
GRID = (0.0, *(step / 20 for step in range(8, 20)), NEVER)
Array = NDArray[Any]


class Outcomes:
    """A comparison of a baseline and a tagged system, as statistics for each line that add up."""

    def __init__(self, comparison: Comparison, tagger: Tagger, metric: str) -> None:
        if metric not in METRICS or len(comparison.systems) != 2:
            raise MtconnError(f"tuning takes a baseline, one tagged system and a metric: {' or '.join(METRICS)}")
        self.metric = metric
        statistics = _bleu_statistics if metric == "bleu" else _act_statistics
        self._baseline, self._tagged = statistics(comparison, 0), statistics(comparison, 1)
        self.lines = np.arange(len(self._baseline))
        source, translations = (
            [" ".join(sentence.tokens) for sentence in text.sentences]
            for text in (comparison.source, comparison.systems[0])
        )
        # For each connective, the lowest confidence on each line; infinite where it has no label.
        self._confidence: dict[str, Array] = {}
        for line, labels in enumerate(tagger.label_all(source, translations)):
            for label in taggable(labels):
                lowest = self._confidence.setdefault(label.connective, np.full(len(source), np.inf))
                lowest[line] = min(lowest[line], label.confidence)
        self.connectives = sorted(self._confidence)

    def lines_with(self, connective: str) -> Array:
        """The lines on which a connective has a label."""
        return np.flatnonzero(np.isfinite(self._confidence[connective]))

    def baseline(self, lines: Array) -> float:
        """The score of BASE, in the paper's terms."""
        return self._score(self._baseline[lines])

    def tagged(self, lines: Array) -> float:
        """The score of TTC."""
        return self._score(self._tagged[lines])

    def combined(self, thresholds: dict[str, float], lines: Array) -> float:
        """The score of COMB, by the router's rule."""
        labelled, confident = np.zeros(len(self.lines), bool), np.ones(len(self.lines), bool)
        for connective, lowest in self._confidence.items():
            labelled |= np.isfinite(lowest)
            confident &= lowest >= thresholds[connective]
        return self._score(np.where((labelled & confident)[:, None], self._tagged, self._baseline)[lines])

    def curve(self, lines: Array, grid: Sequence[float] = GRID) -> list[float]:
        """COMB with one threshold for all connectives, for each value of the grid."""
        return [self.combined(dict.fromkeys(self.connectives, value), lines) for value in grid]

    def _score(self, statistics: Array) -> float:
        totals = statistics.sum(axis=0).tolist()
        if self.metric == "act":
            return float(100 * totals[0] / max(totals[1], 1))
        return BLEU.compute_bleu(totals[2:6], totals[6:], totals[0], totals[1], smooth_method="exp").score


def _bleu_statistics(comparison: Comparison, system: int) -> Array:
    bleu = BLEU(effective_order=True)
    pairs = zip(comparison.systems[system].plain, comparison.reference.plain, strict=True)
    scores = (bleu.sentence_score(output, [reference]) for output, reference in pairs)
    return np.array([[score.sys_len, score.ref_len, *score.counts, *score.totals] for score in scores])


def _act_statistics(comparison: Comparison, system: int) -> Array:
    statistics = np.zeros((len(comparison.source.sentences), 2), int)
    for item in comparison.items:
        statistics[item.line] += item.agrees(system), 1
    return statistics
