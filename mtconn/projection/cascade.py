"""Learning from positive and unlabelled examples (Elkan and Noto 2008).

A target connective without a projected label may still be one: the translator may have left it implicit.
"""

from typing import Any

import numpy as np
from scipy import sparse, special
from sklearn.svm import LinearSVC

from mtconn.classifier.fitting import Array, Learner, as_class_weights, maxent

# Squared hinge loss estimates 2p - 1, which near the boundary is half the log-odds.
_MARGIN_TO_LOG_ODDS = 2
_SVM_STRENGTH = 0.01
_TINY = 1e-9


def unlabelled_weights(matrix: Any, labelled: Array, strength: float) -> tuple[float, Array]:
    """The estimated labelling rate e, and for each unlabelled example the chance w that it is positive."""
    chance = special.expit(matrix @ np.diff(maxent(strength)(matrix, labelled)).ravel())
    rate, unlabelled = float(chance[labelled].mean()), chance[~labelled]
    return rate, np.clip((unlabelled / rate) * (1 - rate) / np.maximum(1 - unlabelled, _TINY), 0, 1)


def representative(matrix: Any, labelled: Array, strength: float) -> Array:
    """Which examples to keep so that the unlabelled ones can pass for negatives, in their true proportion.

    Only a share e of the positives has a label, so the same share of the likely negatives is drawn.
    """
    kept = labelled.copy()
    if not labelled.all():
        rate, weights = unlabelled_weights(matrix, labelled, strength)
        kept[~labelled] = np.random.default_rng(0).random(len(weights)) < rate * (1 - weights)
    return kept


def cascade(strength: float) -> Learner:
    """A linear SVM that sees each unlabelled example twice: positive with weight w, negative with 1 - w."""

    def learn(matrix: Any, labelled: Array) -> Array:
        _, weights = unlabelled_weights(matrix, labelled, strength)
        examples = sparse.vstack([matrix[labelled], matrix[~labelled], matrix[~labelled]]).tocsr()
        classes = np.arange(examples.shape[0]) < len(labelled)
        svm = LinearSVC(C=_SVM_STRENGTH, fit_intercept=False, dual=False)
        svm.fit(examples, classes, sample_weight=np.concatenate([np.ones(labelled.sum()), weights, 1 - weights]))
        return _MARGIN_TO_LOG_ODDS * as_class_weights(svm.coef_)

    return learn
