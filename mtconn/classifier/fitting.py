"""Fitting the linear classifier with scikit-learn, and testing anything that is fitted on what it did not see."""

import itertools
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain, compress, pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from mtconn.classifier.features.batch import batches
from mtconn.classifier.features.columns import Column, stacked
from mtconn.classifier.features.groups import GROUPS, needs_of
from mtconn.classifier.features.occurrence import Occurrence
from mtconn.classifier.linear import BIAS, SHARED, LinearClassifier, Profile, Weights
from mtconn.classifier.recipes import Recipe
from mtconn.classifier.treebanks.documents import LabelledOccurrence
from mtconn.errors import MtconnError
from mtconn.text.tags import NOT_CONNECTIVE

T = TypeVar("T")
Array = NDArray[Any]
# From a matrix and which of its rows are connectives, to each column's weight in the log-odds of being one.
UsageLearner = Callable[[Any, Array], Array]

_FEWEST_USES = 2
_CALIBRATION_FOLDS = 3
# A connective seen this often has its scores halved.
_HALF_TRUST = 5
# The connective's own bias is hardly regularised, so that rare ones keep their usual sense.
_BIAS_VALUE = 3.0
# The bias of a class that has no example.
_NEVER = -10.0
# A feature whose weights are all smaller than this hardly counts, and such features would be most of the file.
_LEAST_WEIGHT = 0.01
_CLASSES = 64
_CLASSED_WORDS = 8000
_NEIGHBOUR_WORDS = 250
_DIMENSIONS = 50
_FEWEST_CLASSED_USES = 5


class Round(NamedTuple):
    learnt: list[int]
    scored: list[int]


class FeatureMatrix(NamedTuple):
    """A row for each example, and a column for each feature, BIAS first. A feature counts with its `value`."""

    features: list[str]
    values: Array
    matrix: Any

    def stored(self, weights: Array) -> Weights:
        """Features only count once each when tagging, so their values go into the weights."""
        scaled = (weights * self.values[:, None]).round(3)
        kept = np.flatnonzero(np.abs(scaled).max(axis=1) >= _LEAST_WEIGHT)
        return Weights([self.features[row] for row in kept], scaled[kept].astype(np.float32))


def fit(examples: Sequence[LabelledOccurrence], recipe: Recipe, usage: UsageLearner | None = None) -> LinearClassifier:
    """`usage` replaces MaxEnt for the decision "connective or not"."""
    check_some_sense(examples)
    clusters = {}
    if "clusters" in needs_of(recipe.groups):
        clusters = induce_clusters([example.sentence.words for example in examples])
    by_connective = defaultdict(list)
    for example in examples:
        by_connective[example.span.connective].append(example)
    is_shared = recipe.design == "shared"
    profiles = {}
    weights: dict[str, Weights] = {}
    for members in [by_connective] if is_shared else [{name: own} for name, own in by_connective.items()]:
        together = list(chain.from_iterable(members.values()))
        labels = {example.label for example in together}
        senses = sorted(labels - {NOT_CONNECTIVE})
        scopes = ({SHARED: together} if is_shared else {}) | members
        weights |= _fit_scopes(scopes, senses, recipe, clusters, usage)
        for name in recipe.connectives if is_shared else members:
            seen = len(members.get(name, ()))
            trust = round((seen + 1) / (seen + 1 + _HALF_TRUST), 3)
            profiles[name] = Profile(senses, NOT_CONNECTIVE not in labels, trust)
    return LinearClassifier(recipe.language, recipe.groups, profiles, weights, clusters)


def check_some_sense(examples: Iterable[LabelledOccurrence]) -> None:
    if all(example.label == NOT_CONNECTIVE for example in examples):
        raise MtconnError("no labelled connective to learn from; check the corpus and its --format")


def vectorise(occurrences: Sequence[Occurrence], groups: Sequence[str], clusters: Mapping[str, str]) -> FeatureMatrix:
    value_of = {BIAS: _BIAS_VALUE}
    number_of: dict[str, int] = defaultdict(itertools.count().__next__)
    parts = []
    for batch in batches(occurrences, clusters):
        bags = [stacked(GROUPS[name].extract(batch)) for name in groups]
        for name, own in zip(groups, bags, strict=True):
            value_of.update(dict.fromkeys(own.values[1:], GROUPS[name].weight))
        bag = stacked([Column.of([BIAS] * len(batch.occurrences)), *bags])
        numbers = np.array([0, *map(number_of.__getitem__, bag.values[1:])])
        slots, rows = bag.codes.nonzero()
        parts.append(sparse.csr_matrix((np.ones(len(rows)), (rows, numbers[bag.codes[slots, rows]]))))
    for part in parts:
        part.resize(part.shape[0], len(number_of))
    counts = sparse.vstack(parts, format="csr")
    is_used = counts.getnnz(axis=0) >= min(_FEWEST_USES, len(occurrences))
    features = sorted(compress(number_of, is_used), key=lambda feature: (feature != BIAS, feature))
    values = np.array([value_of[feature] for feature in features])
    matrix = counts[:, [number_of[feature] for feature in features]] @ sparse.diags(values)
    return FeatureMatrix(features, values, matrix.tocsr().sorted_indices())


def fit_weights(
    matrix: Any,
    labels: Array,
    senses: int,
    recipe: Recipe,
    documents: Sequence[str] = (),
    usage: UsageLearner | None = None,
) -> Array:
    """A column for "is it a connective?", and one for each sense. The label `senses` stands for "it is none"."""

    def stage(rows: Array, targets: Array, classes: int, weight_of_first: float = 1.0) -> Array:
        learn = partial(maxent, classes=classes, recipe=recipe, weight_of_first=weight_of_first)
        weights = learn(matrix[rows], targets[rows])
        if not recipe.calibrated:
            return weights
        return weights * _sharpness(learn, matrix[rows], targets[rows], list(compress(documents, rows)))

    is_connective = labels < senses
    if usage and 0 < is_connective.sum() < len(labels):
        log_odds = usage(matrix, is_connective)
    else:
        log_odds = np.diff(stage(np.ones_like(is_connective), is_connective.astype(int), 2, recipe.weight_of_none))
    return np.column_stack([log_odds, stage(is_connective, labels, senses)])


def maxent(matrix: Any, labels: Array, classes: int, recipe: Recipe, weight_of_first: float = 1.0) -> Array:
    """Logistic regression, with a column of weights for each class. One that has no example never wins."""
    weights = np.zeros((matrix.shape[1], classes))
    present = np.unique(labels)
    weights[0] = _NEVER
    weights[0, present] = 0
    if len(present) > 1:
        model = LogisticRegression(C=recipe.strength, fit_intercept=False, max_iter=recipe.rounds)
        # Threads only slow a sparse problem down, and round its sums in an order that depends on the machine.
        with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(matrix, labels, sample_weight=np.where(labels == 0, weight_of_first, 1))
        # Of two classes, scikit-learn scores only the second.
        weights[:, present[-len(model.coef_) :]] = model.coef_.T
    return weights


def folds(documents: Sequence[object], count: int) -> list[Round]:
    """Rounds that score each example once, with no document on both sides."""
    if len(set(documents)) < count:
        raise MtconnError(f"{count} folds need {count} documents, not {len(set(documents))}; use fewer --folds")
    splits = GroupKFold(count, shuffle=True, random_state=0).split(documents, groups=documents)
    return [Round(learnt.tolist(), scored.tolist()) for learnt, scored in splits]


def cross_validate(rounds: Iterable[Round], answer: Callable[[Round], Iterable[T]]) -> list[T]:
    """What `answer` says of each round's scored examples, in the order of the examples."""
    answers: dict[int, T] = {}
    for each in rounds:
        answers.update(zip(each.scored, answer(each), strict=True))
    return [answers[index] for index in sorted(answers)]


def best_sharpness(scores: Array, labels: Array) -> float:
    """Temperature scaling: the factor under which held-out rows of scores best predict their right columns."""

    def loss(factor: float) -> float:
        likelihood = special.log_softmax(factor * scores, axis=1)[np.arange(len(labels)), labels].sum()
        # The first term keeps a handful of easy examples from making a model certain.
        return float((factor - 1) ** 2 - likelihood)

    return float(optimize.minimize_scalar(loss, bounds=(0.1, 5), method="bounded").x)


def _fit_scopes(
    scopes: dict[str, list[LabelledOccurrence]],
    senses: list[str],
    recipe: Recipe,
    clusters: Mapping[str, str],
    usage: UsageLearner | None,
) -> dict[str, Weights]:
    """Fit one connective, or SHARED and then the connectives whose examples it holds in the same order."""
    parts = [vectorise([example.occurrence for example in own], recipe.groups, clusters) for own in scopes.values()]
    first, *others = (part.matrix for part in parts)
    matrix = sparse.hstack([first, sparse.block_diag(others)], format="csr") if others else first
    examples = next(iter(scopes.values()))
    labels = np.array([[*senses, NOT_CONNECTIVE].index(example.label) for example in examples])
    weights = fit_weights(matrix, labels, len(senses), recipe, [example.document for example in examples], usage)
    blocks = np.split(weights, np.cumsum([len(part.features) for part in parts[:-1]], dtype=int))
    return {scope: part.stored(block) for scope, part, block in zip(scopes, parts, blocks, strict=True)}


def _sharpness(learn: Callable[[Any, Array], Array], matrix: Any, labels: Array, documents: list[str]) -> float:
    if len(set(documents)) < _CALIBRATION_FOLDS or len(np.unique(labels)) < 2:
        return 1.0
    rounds = folds(documents, _CALIBRATION_FOLDS)
    scores = cross_validate(rounds, lambda each: matrix[each.scored] @ learn(matrix[each.learnt], labels[each.learnt]))
    # No factor could help an example whose class the other folds lack.
    is_known = np.array(cross_validate(rounds, lambda each: np.isin(labels[each.scored], labels[each.learnt])))
    return best_sharpness(np.array(scores)[is_known], labels[is_known])


def induce_clusters(sentences: Sequence[Sequence[str]]) -> dict[str, str]:
    """A class for each frequent word, shared by words with the same neighbours. Numbers are known by their digits."""
    counts = Counter(word for words in sentences for word in words)
    frequent = [word for word, count in counts.most_common(_CLASSED_WORDS) if count >= _FEWEST_CLASSED_USES]
    classed = [word for word in frequent if not word[0].isdigit()]
    if len(classed) <= 2 * _CLASSES:
        return {}

    rows = {word: row for row, word in enumerate(classed)}
    columns = {word: column for column, word in enumerate(frequent[:_NEIGHBOUR_WORDS])}
    left, right = np.zeros((2, len(rows), len(columns)), dtype=np.float32)
    for (first, second), count in Counter(pair for words in sentences for pair in pairwise(words)).items():
        if first in rows and second in columns:
            right[rows[first], columns[second]] = count
        if second in rows and first in columns:
            left[rows[second], columns[first]] = count

    # Square roots of shares keep "the" and the comma from deciding every distance.
    profiles = np.sqrt(np.hstack([normalize(left, "l1"), normalize(right, "l1")]))
    vectors, strengths, _ = randomized_svd(profiles, _DIMENSIONS, random_state=0)
    points = normalize(vectors * strengths)
    importance = np.sqrt([counts[word] for word in classed])
    distinct = len(np.unique(points.round(3), axis=0))
    clusters = KMeans(min(_CLASSES, distinct), n_init=1, random_state=0).fit_predict(points, sample_weight=importance)
    return {word: str(cluster) for word, cluster in zip(classed, clusters, strict=True)}
