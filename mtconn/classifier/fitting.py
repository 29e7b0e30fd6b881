"""Fitting calibrated MaxEnt models with scikit-learn."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from threadpoolctl import threadpool_limits

from mtconn.classifier.linear import SHARED, LinearClassifier, Profile
from mtconn.classifier.recipes import Recipe
from mtconn.errors import MtconnError
from mtconn.text.tags import NOT_CONNECTIVE

Array = NDArray[Any]
# Fits a matrix and its labels; returns a weight for each feature and each class, in sorted order.
Learner = Callable[[Any, Array], Array]

_MIN_COUNT = 2
_CALIBRATION_FOLDS = 3
# A connective seen this often has its scores halved.
_HALF_TRUST = 5


class FeatureVector(NamedTuple):
    """An example as features with their values. `label` is a sense or NOT_CONNECTIVE."""

    document: str
    connective: str
    features: dict[str, float]
    label: str


def fit(vectors: Sequence[FeatureVector], recipe: Recipe, usage_learner: Learner | None = None) -> LinearClassifier:
    """`usage_learner` replaces MaxEnt for the decision "connective or not"."""
    senses = sorted({vector.label for vector in vectors} - {NOT_CONNECTIVE})
    if not senses:
        raise MtconnError("no labelled connective to learn from; check the corpus and its --format")
    by_connective = defaultdict(list)
    for vector in vectors:
        by_connective[vector.connective].append(vector)
    shared = recipe.design == "shared"
    rows: dict[str, dict[str, int]] = defaultdict(dict)
    blocks: list[Array] = []
    profiles = {}
    for members in [vectors] if shared else by_connective.values():
        keys, matrix, values = _vectorise(members, shared)
        for row, (scope, feature) in enumerate(keys, sum(map(len, blocks))):
            rows[scope][feature] = row
        # Features are 0 or 1 when tagging, so their values go into the weights.
        blocks.append(_fit_stages(members, matrix, senses, recipe, usage_learner) * values[:, None])
        labels = {vector.label for vector in members}
        for name in recipe.connectives if shared else [members[0].connective]:
            seen = len(by_connective.get(name, ()))
            trust = round((seen + 1) / (seen + 1 + _HALF_TRUST), 3)
            profiles[name] = Profile(sorted(labels - {NOT_CONNECTIVE}), NOT_CONNECTIVE not in labels, trust)
    weights = np.concatenate(blocks).round(3).astype(np.float32)
    return LinearClassifier(recipe.language, recipe.groups, senses, profiles, dict(rows), weights)


def folds(documents: Sequence[str], count: int) -> Iterator[tuple[Array, Array]]:
    """Indices to train and to test on, with no document on both sides."""
    if len(set(documents)) < count:
        raise MtconnError(f"{count} folds need {count} documents, not {len(set(documents))}; use fewer --folds")
    return GroupKFold(count, shuffle=True, random_state=0).split(documents, groups=documents)  # type: ignore[no-any-return]


def maxent(strength: float) -> Learner:
    """Logistic regression. The intercept is the BIAS feature."""

    def learn(matrix: Any, labels: Array) -> Array:
        with threadpool_limits(1):  # threads only slow a sparse problem down
            fitted = LogisticRegression(C=strength, fit_intercept=False, max_iter=1000).fit(matrix, labels)
        return as_class_weights(fitted.coef_)

    return learn


def as_class_weights(coefficients: Array) -> Array:
    """scikit-learn's coefficients with a column for each class, even when there are two."""
    columns: Array = coefficients.T
    return np.hstack([np.zeros_like(columns), columns]) if len(coefficients) == 1 else columns


def _vectorise(vectors: Sequence[FeatureVector], shared: bool) -> tuple[list[tuple[str, str]], Any, Array]:
    """The (scope, feature) of each column, the matrix, and the value that each column's feature takes."""

    def keys_of(vector: FeatureVector) -> list[tuple[str, str]]:
        scopes = (SHARED, vector.connective) if shared else (vector.connective,)
        return [(scope, feature) for scope in scopes for feature in vector.features]

    counts = Counter(key for vector in vectors for key in keys_of(vector))
    keys = sorted(key for key, count in counts.items() if count >= min(_MIN_COUNT, len(vectors)))
    columns = {key: column for column, key in enumerate(keys)}
    indices: list[int] = []
    ends = [0]
    for vector in vectors:
        indices += sorted(columns[key] for key in keys_of(vector) if key in columns)
        ends.append(len(indices))
    value_of = {feature: value for vector in vectors for feature, value in vector.features.items()}
    values = np.array([value_of[feature] for _, feature in keys])
    return keys, sparse.csr_matrix((values[indices], indices, ends), (len(vectors), len(keys))), values


def _fit_stages(
    vectors: Sequence[FeatureVector], matrix: Any, senses: list[str], recipe: Recipe, usage: Learner | None
) -> Array:
    labels = np.array([vector.label for vector in vectors])
    documents = np.array([vector.document for vector in vectors])
    positive = labels != NOT_CONNECTIVE
    weights = np.zeros((matrix.shape[1], 1 + len(senses)))

    def stage(chosen: Array, targets: Array) -> Array:
        learner, problem = maxent(recipe.strength), (matrix[chosen], targets[chosen])
        return learner(*problem) * (_sharpness(learner, *problem, documents[chosen]) if recipe.calibrated else 1)

    if 0 < positive.sum() < len(labels):
        weights[:, 0] = np.diff(usage(matrix, positive) if usage else stage(np.ones_like(positive), positive)).ravel()
    if len(present := sorted(set(labels[positive]))) > 1:
        weights[:, [1 + senses.index(sense) for sense in present]] = stage(positive, labels)
    return weights


def _sharpness(learner: Learner, matrix: Any, labels: Array, documents: Array) -> float:
    """Temperature scaling: the factor on the scores that best predicts documents held out from training."""
    if len(set(documents)) < _CALIBRATION_FOLDS:
        return 1.0
    held_out = []
    for train, test in folds(documents.tolist(), _CALIBRATION_FOLDS):
        if len(classes := np.unique(labels[train])) > 1:
            known = test[np.isin(labels[test], classes)]
            scores = matrix[known] @ learner(matrix[train], labels[train])
            held_out.append((scores, np.searchsorted(classes, labels[known])))
    return best_sharpness(held_out)


def best_sharpness(held_out: Sequence[tuple[Array, Array]]) -> float:
    """The factor under which matrices of scores best predict their rows' right columns."""

    def loss(factor: float) -> float:
        log_probabilities = ((special.log_softmax(factor * scores, axis=1), gold) for scores, gold in held_out)
        # The last term keeps a handful of easy examples from making a model certain.
        return (factor - 1) ** 2 - sum(logs[np.arange(len(gold)), gold].sum() for logs, gold in log_probabilities)

    return float(optimize.minimize_scalar(loss, bounds=(0.1, 5), method="bounded").x)
