"""Logistic regression over named features, with predictions for lines that it did not see."""

import warnings
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

Floats = NDArray[np.float32]
Numbers = NDArray[np.intp]

_FEWEST_USES = 3
_INVERSE_PENALTY = 0.3
_ROUNDS = 40
# Most examples of the last class, "none of these", are there because the aligner failed.
_WEIGHT_OF_NONE = 0.3


class Design(NamedTuple):
    """A row for each example and a column for each of `names`."""

    names: list[str]
    matrix: csr_matrix


class Weights(NamedTuple):
    """A column for each class."""

    features: Floats
    bias: Floats

    def predict(self, matrix: csr_matrix) -> Floats:
        """A row of probabilities for each example."""
        probabilities: Floats = softmax(matrix @ self.features + self.bias, axis=1)
        return probabilities


def design_of(examples: Sequence[Sequence[str]]) -> Design:
    """The features that several examples share, each counted as often as an example lists it."""
    counts = Counter(chain.from_iterable(examples))
    names = [name for name, count in counts.items() if count >= _FEWEST_USES]
    column_of = {name: column for column, name in enumerate(names)}
    columns: list[int] = []
    ends = [0]
    for features in examples:
        columns += [column_of[name] for name in features if name in column_of]
        ends.append(len(columns))
    values = np.ones(len(columns), dtype=np.float32)
    return Design(names, csr_matrix((values, columns, ends), shape=(len(examples), len(names))))


def fit(matrix: csr_matrix, labels: Numbers, classes: int) -> Weights:
    """Weights for labels from 0 to `classes` - 1, which is "none of these". A class with no example never wins."""
    features = np.zeros((matrix.shape[1], classes), dtype=np.float32)
    bias = np.full(classes, -30, dtype=np.float32)
    present = np.unique(labels)
    if len(present) == 1 or matrix.shape[1] == 0:
        bias[present] = np.log(np.bincount(labels)[present])
        return Weights(features, bias)

    with warnings.catch_warnings():
        # Stopping early is meant: later rounds take time and change no decision.
        warnings.simplefilter("ignore", ConvergenceWarning)
        model = LogisticRegression(C=_INVERSE_PENALTY, max_iter=_ROUNDS, tol=1e-3)
        model.fit(matrix, labels, sample_weight=np.where(labels == classes - 1, _WEIGHT_OF_NONE, 1))
    # For two classes, scikit-learn scores only the second.
    scored = present[-len(model.coef_) :]
    bias[present] = 0
    features[:, scored] = model.coef_.T
    bias[scored] = model.intercept_
    return Weights(features, bias)


def held_out_probabilities(matrix: csr_matrix, labels: Numbers, classes: int, folds: int) -> Floats:
    """Each example's probabilities by a model of the other folds.

    A fold is a stretch of the corpus, so that one document seldom lies on both sides.
    """
    fold_of = np.arange(len(labels)) * folds // len(labels)
    probabilities = np.zeros((len(labels), classes), dtype=np.float32)
    for fold in range(folds):
        held_out = fold_of == fold
        probabilities[held_out] = fit(matrix[~held_out], labels[~held_out], classes).predict(matrix[held_out])
    return probabilities
