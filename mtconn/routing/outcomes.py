"""What any choice of thresholds would score, worked out from one translation by each system."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtconn.classifier.model import Model
from mtconn.classifier.thresholds import NEVER
from mtconn.errors import MtconnError
from mtconn.evaluation.comparison import Comparison
from mtconn.evaluation.overlap import bleu_of, bleu_statistics
from mtconn.files.reading import in_text_chunks
from mtconn.tagging.decision import TagDecision
from mtconn.tagging.policy import Policy
from mtconn.tagging.tagger import Tagger

METRICS = ("bleu", "act")
GRID = (0.0, *(step / 20 for step in range(8, 20)), NEVER)
Array = NDArray[Any]


class Outcomes:
    """A baseline and a tagged system, each as a row of counts for every line. Counts add up over any lines.

    In the paper's terms `baseline` is BASE, `tagged` is TTC and `combined` gives COMB.
    """

    def __init__(self, comparison: Comparison, model: Model, metric: str) -> None:
        if len(comparison.systems) != 2:
            raise MtconnError(f"tuning takes a baseline and one tagged system, not {len(comparison.systems)} outputs")
        self.metric = metric
        self.baseline, self.tagged = bleu_statistics(comparison) if metric == "bleu" else _act_counts(comparison)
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

    def lines_by_connective(self) -> dict[str, Array]:
        """`all` the lines, and for each connective those on which it takes a tag."""
        return {"all": self.lines} | {name: np.array(sorted(self._lines_with[name])) for name in self.connectives}

    def combined(self, thresholds: Mapping[str, float]) -> Array:
        """Each line's counts from the system that the router would send it to."""
        policy = Policy(self._tag_set, thresholds)
        routed = [line for line, decisions in self._decisions.items() if policy.routes_to_tagged(decisions)]
        counts: Array = self.baseline.copy()
        counts[routed] = self.tagged[routed]
        return counts

    def score(self, counts: Array, lines: Array) -> float:
        """The metric on some lines."""
        totals = counts[lines].sum(axis=0)
        if self.metric == "bleu":
            return bleu_of(totals)
        agreeing, occurrences = totals
        return float(100 * agreeing / max(occurrences, 1))

    def curve(self, lines: Array, grid: Sequence[float] = GRID) -> list[float]:
        """The score with one threshold for all connectives, for each value of the grid."""
        return [self.score(self.combined(dict.fromkeys(self.connectives, value)), lines) for value in grid]


def _decisions(comparison: Comparison, model: Model) -> Iterator[list[TagDecision]]:
    """A classifier that reads the baseline's translation finds it with the comparison's lexicon."""
    tagger = Tagger(replace(model, lexicon=comparison.lexicon or model.lexicon))
    baseline = iter(comparison.systems[0].tokenised_lines)
    for lines in in_text_chunks(comparison.source.tokenised_lines):
        translations = [next(baseline) for _ in lines] if tagger.needs_translation else None
        yield from tagger.label_all(lines, translations)


def _act_counts(comparison: Comparison) -> Array:
    """By system and line: the connectives that agree with the reference, and all of them."""
    if not comparison.lexicon:
        raise MtconnError("ACT needs a lexicon for this language pair; give one with --target, or use --metric bleu")
    counts = np.zeros((2, len(comparison), 2), int)
    for item in comparison.items:
        for system in (0, 1):
            counts[system, item.line] += item.agrees(system), 1
    return counts
