"""What any choice of thresholds would score, worked out from one translation by each system."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.bleu import BLEU

from mtconn.classifier.thresholds import NEVER
from mtconn.errors import MtconnError
from mtconn.evaluation.comparison import Comparison
from mtconn.tagging.decision import TagDecision
from mtconn.tagging.policy import Policy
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
        self._tag_set = tagger.policy.tag_set
        # Only the lines on which a word takes a tag: no threshold moves any other.
        self._decisions: dict[int, list[TagDecision]] = {}
        self._lines_with: dict[str, set[int]] = defaultdict(set)
        for line, decisions in enumerate(tagger.label_all(source, translations)):
            for decision in decisions:
                if decision.likeliest_tag:
                    self._decisions.setdefault(line, []).append(decision)
                    self._lines_with[decision.connective].add(line)
        self.connectives = sorted(self._lines_with)

    def lines_with(self, connective: str) -> Array:
        """The lines on which a connective takes a tag."""
        return np.array(sorted(self._lines_with[connective]))

    def baseline(self, lines: Array) -> float:
        """The score of BASE, in the paper's terms."""
        return self._score(self._baseline[lines])

    def tagged(self, lines: Array) -> float:
        """The score of TTC."""
        return self._score(self._tagged[lines])

    def combined(self, thresholds: dict[str, float], lines: Array) -> float:
        """The score of COMB, by the router's rule."""
        policy = Policy(self._tag_set, thresholds)
        is_routed = np.zeros(len(self.lines), bool)
        for line, decisions in self._decisions.items():
            is_routed[line] = policy.routes_to_tagged(decisions)
        return self._score(np.where(is_routed[:, None], self._tagged, self._baseline)[lines])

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
