"""A word's sampled uses, as labels and features."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np
from scipy.sparse import hstack

from mtconn.classifier.learnt import STORED_TYPE, WordWeights
from mtconn.features.context import context_features
from mtconn.learning.evidence import Evidence
from mtconn.learning.grouping import full_spellings
from mtconn.learning.regression import Numbers, design_of, fit
from mtconn.learning.translations import label_uses

# The value of a feature in training, for each part of `ContextFeatures`. A lower one is trusted less.
_FEATURE_VALUES = (1.0, 0.6, 0.3)
# Features whose weights all lie closer together than this hardly count, and would be most of the file.
_LEAST_WEIGHT = 0.02


class Sample:
    """`labels` has each use's translation, if it has a known one, and `as_written` the same with its elisions.

    `features` has a row for each use; `near_features` has only those that a phrase table sees too.
    """

    def __init__(self, evidence: Evidence, word_classes: Mapping[str, str]) -> None:
        self.word = evidence.word
        self.uses = evidence.uses
        self.as_written = label_uses(evidence.uses, list(evidence.translations))
        self.full_spelling = full_spellings(Counter(label for label in self.as_written if label))
        self.labels = [self.full_spelling[label] if label else None for label in self.as_written]
        self.counts = Counter(label for label in self.labels if label)
        self.sources: dict[str, Counter[str]] = defaultdict(Counter)
        for spelling, translation in self.full_spelling.items():
            self.sources[translation] += evidence.translations[spelling]
            # Every translation stands for the word itself, so only the others tell.
            for own_word in self.word.split():
                del self.sources[translation][own_word]

        contexts = [context_features(pair.source, span.start, span.end, word_classes) for pair, span in self.uses]
        designs = [design_of(part) for part in zip(*contexts, strict=True)]
        self._names = [name for design in designs for name in design.names]
        self._values = np.repeat(np.array(_FEATURE_VALUES, np.float32), [len(design.names) for design in designs])
        self.near_features = designs[0].matrix
        self.features = hstack([design.matrix for design in designs], format="csr")
        self.features.data *= self._values[self.features.indices]

    def spellings(self, translation: str) -> tuple[str, ...]:
        """A translation, and then its elided spellings."""
        elided = [spelling for spelling, full in self.full_spelling.items() if full == translation != spelling]
        return translation, *sorted(elided)

    def train(self, classes: list[str], truth: Numbers) -> WordWeights:
        """A classifier that learns from every use."""
        fitted = fit(self.features, truth, len(classes))
        weights = fitted.features * self._values[:, np.newaxis]
        telling = np.flatnonzero(np.ptp(weights, axis=1) >= _LEAST_WEIGHT)
        stored = np.vstack([fitted.bias, weights[telling]]).astype(STORED_TYPE)
        return WordWeights(classes, [self._names[row] for row in telling], stored)
