"""Whether tags would help, judged on held-out lines against a stand-in for the baseline system.

A phrase table and a language model already know the neighbouring words. So the stand-in picks a translation by
its probability given those, and under a tag among the tag's translations alone. A decoder weighs other things
too, so the stand-in only leans towards the likeliest, and its gains and losses are expected counts.
"""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np

from mtconn.learning.regression import Numbers, held_out_probabilities
from mtconn.learning.sample import Sample
from mtconn.learning.senses import Sense, numbered

UNTAGGED = -1
_FOLDS = 3
# The stand-in chooses among this many of the commonest translations, and the commonest of each sense.
_BASELINE_TRANSLATIONS = 8
# The stand-in picks by this power of the probabilities.
_LEANING = 2
_THRESHOLDS = (0.9, 0.8, 0.7, 0.6, 0.5)
# A user minds a spoilt translation more than a missed mend.
_COST_OF_WORSE = 2
# In standard deviations of a fair coin.
_LEAST_LEAD = 2
# A smaller gain for each use does not pay for the chance changes that any tag brings.
_LEAST_WORTH = 0.005


class Gain(NamedTuple):
    """The held-out uses that were tagged, and those whose translation became the corpus's own or ceased to be it."""

    threshold: float
    uses: int
    tagged: int
    better: int
    worse: int

    @property
    def worth(self) -> int:
        """What thresholds are compared by."""
        return self.better - _COST_OF_WORSE * self.worse

    @property
    def is_clear(self) -> bool:
        """Whether the gain outweighs the loss, by more than chance would give."""
        has_lead = self.better - self.worse >= _LEAST_LEAD * sqrt(self.better + self.worse)
        return has_lead and self.worth >= _LEAST_WORTH * self.uses


class Trial:
    """`truth` has the number of each use's sense, and `probabilities` its held-out prediction.

    In both, "none of these senses" comes after the senses.
    """

    def __init__(self, sample: Sample, senses: Sequence[Sense]) -> None:
        members = [sense.translations for sense in senses]
        self.truth = numbered(sample.labels, members)
        self.probabilities = held_out_probabilities(sample.features, self.truth, len(senses) + 1, _FOLDS)

        commonest = [translation for translation, _ in sample.counts.most_common(_BASELINE_TRANSLATIONS)]
        choices = list(dict.fromkeys(commonest + [own[0] for own in members]))
        self._sense_of_choice = numbered(choices, members)
        self._right_choice = numbered(sample.labels, [[choice] for choice in choices])
        with_others = held_out_probabilities(sample.near_features, self._right_choice, len(choices) + 1, _FOLDS)
        preferences = with_others[:, :-1].astype(np.float64) ** _LEANING
        self._baseline = preferences / preferences.sum(axis=1, keepdims=True)

    def tags(self, threshold: float) -> Numbers:
        """The sense that each use is tagged with, or UNTAGGED."""
        best = self.probabilities.argmax(axis=1)
        is_sense = best < self.probabilities.shape[1] - 1
        return np.where(is_sense & (self.probabilities.max(axis=1) >= threshold), best, UNTAGGED)

    def gain(self, threshold: float) -> Gain:
        """What tagging from this threshold would change."""
        tags = self.tags(threshold)
        tagged = np.flatnonzero(tags != UNTAGGED)
        baseline = self._baseline[tagged]
        is_allowed = self._sense_of_choice == tags[tagged, np.newaxis]
        is_right = np.arange(baseline.shape[1]) == self._right_choice[tagged, np.newaxis]
        # A pick that the tag allows stays. Any other is made again.
        allowed = baseline.sum(axis=1, where=is_allowed)
        better = (1 - allowed) * baseline.sum(axis=1, where=is_allowed & is_right) / allowed
        worse = baseline.sum(where=is_right & ~is_allowed)
        return Gain(threshold, len(tags), len(tagged), round(better.sum()), round(worse))

    def best_gain(self) -> Gain:
        """The gain at the best threshold; the highest such, if several are as good."""
        return max(map(self.gain, _THRESHOLDS), key=lambda gain: (gain.is_clear, gain.worth))
