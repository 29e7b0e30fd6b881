"""Fitting the linear classifier with scikit-learn, and cross-validation for any kind of classifier."""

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
# Takes a feature matrix, and flags for the rows that are connectives.
# Returns each feature's weight in the log-odds of being a connective.
UsageLearner = Callable[[Any, Array], Array]

# A rarer feature is left out.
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
# How many copies of each example dropout makes. Training takes longer with each one.
_DROPOUT_COPIES = 8

# The sizes for `induce_clusters`.
_CLASSES = 64
_CLASSED_WORDS = 8000
_NEIGHBOUR_WORDS = 250
_DIMENSIONS = 50
_FEWEST_CLASSED_USES = 5


class Round(NamedTuple):
    """One round of cross-validation: the indices of the examples to learn from, and of those to score."""

    learnt: list[int]
    scored: list[int]


class FeatureMatrix(NamedTuple):
    """A row for each example, and a column for each feature, BIAS first. A feature counts with its `value`."""

    features: list[str]
    values: Array
    matrix: Any

    def stored(self, weights: Array) -> Weights:
        """The weights for a model file. Tagging counts every feature as 1, so they are multiplied by `values`."""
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

    profiles = {}
    weights: dict[str, Weights] = {}
    if recipe.design == "shared":
        together = list(chain.from_iterable(by_connective.values()))
        labels = {example.label for example in together}
        weights = _fit_scopes({SHARED: together, **by_connective}, _senses(labels), recipe, clusters, usage)
        for name in recipe.connectives:
            profiles[name] = _profile(labels, seen=len(by_connective.get(name, ())))
    else:
        for name, own in by_connective.items():
            labels = {example.label for example in own}
            weights |= _fit_scopes({name: own}, _senses(labels), recipe, clusters, usage)
            profiles[name] = _profile(labels, seen=len(own))
    return LinearClassifier(recipe.language, recipe.groups, profiles, weights, clusters)


def _senses(labels: set[str]) -> list[str]:
    return sorted(labels - {NOT_CONNECTIVE})


def _profile(labels: set[str], seen: int) -> Profile:
    trust = (seen + 1) / (seen + 1 + _HALF_TRUST)
    return Profile(_senses(labels), always_connective=NOT_CONNECTIVE not in labels, trust=round(trust, 3))


def check_some_sense(examples: Iterable[LabelledOccurrence]) -> None:
    if all(example.label == NOT_CONNECTIVE for example in examples):
        raise MtconnError("no labelled connective to learn from; check the corpus and its --format")


def vectorise(occurrences: Sequence[Occurrence], groups: Sequence[str], clusters: Mapping[str, str]) -> FeatureMatrix:
    value_of = {BIAS: _BIAS_VALUE}
    # Looking up a new feature gives it the next column.
    column_of: dict[str, int] = defaultdict(itertools.count().__next__)
    parts = []
    for batch in batches(occurrences, clusters):
        bags = [Column.of([BIAS] * len(batch.occurrences))]
        for name in groups:
            bag = stacked(GROUPS[name].extract(batch))
            value_of.update(dict.fromkeys(bag.values[1:], GROUPS[name].weight))
            bags.append(bag)
        parts.append(_count_matrix(stacked(bags), column_of))
    # An early batch has no columns yet for the features of later ones.
    for part in parts:
        part.resize(part.shape[0], len(column_of))
    counts = sparse.vstack(parts, format="csr")

    is_used = counts.getnnz(axis=0) >= min(_FEWEST_USES, len(occurrences))
    features = sorted(compress(column_of, is_used), key=lambda feature: (feature != BIAS, feature))
    columns = [column_of[feature] for feature in features]
    values = np.array([value_of[feature] for feature in features])
    matrix = counts[:, columns] @ sparse.diags(values)
    return FeatureMatrix(features, values, matrix.tocsr().sorted_indices())


def _count_matrix(bag: Column, column_of: Mapping[str, int]) -> Any:
    """How often each occurrence has each feature of the bag."""
    column_of_code = np.array([0, *map(column_of.__getitem__, bag.values[1:])])
    slots, rows = bag.codes.nonzero()
    columns = column_of_code[bag.codes[slots, rows]]
    return sparse.csr_matrix((np.ones(len(rows)), (rows, columns)))


def fit_weights(
    matrix: Any,
    labels: Array,
    senses: int,
    recipe: Recipe,
    documents: Sequence[str] = (),
    usage: UsageLearner | None = None,
) -> Array:
    """A column of weights for "is it a connective?", and then one for each sense.

    `senses` is how many there are. `labels` number them from 0, and the next number means "no connective".
    """

    def stage(is_used: Array, targets: Array, classes: int, weight_of_first: float = 1.0) -> Array:
        learn = partial(maxent, classes=classes, recipe=recipe, weight_of_first=weight_of_first)
        weights = learn(matrix[is_used], targets[is_used])
        if not recipe.calibrated:
            return weights
        used_documents = list(compress(documents, is_used))
        return weights * _sharpness(learn, matrix[is_used], targets[is_used], used_documents)

    is_connective = labels < senses
    if usage and 0 < is_connective.sum() < len(labels):
        log_odds = usage(matrix, is_connective)
    else:
        every_row = np.ones_like(is_connective)
        no_and_yes = stage(every_row, is_connective.astype(int), classes=2, weight_of_first=recipe.weight_of_none)
        log_odds = np.diff(no_and_yes)
    sense_weights = stage(is_connective, labels, classes=senses)
    return np.column_stack([log_odds, sense_weights])


def maxent(matrix: Any, labels: Array, classes: int, recipe: Recipe, weight_of_first: float = 1.0) -> Array:
    """Logistic regression, with a column of weights for each class. A class that has no example never wins."""
    weights = np.zeros((matrix.shape[1], classes))
    present = np.unique(labels)
    # Row 0 is the bias.
    weights[0] = _NEVER
    weights[0, present] = 0
    if len(present) > 1:
        importance = np.where(labels == 0, weight_of_first, 1)
        if recipe.dropout:
            matrix = _copies_with_dropout(matrix)
            labels = np.tile(labels, _DROPOUT_COPIES)
            # The copies of an example together count as much as it did.
            importance = np.tile(importance, _DROPOUT_COPIES) / _DROPOUT_COPIES
        model = LogisticRegression(C=recipe.strength, fit_intercept=False, max_iter=recipe.rounds)
        # Threads only slow a sparse problem down, and round its sums in an order that depends on the machine.
        with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(matrix, labels, sample_weight=importance)
        # Of two classes, scikit-learn scores only the second.
        scored = present[1:] if len(present) == 2 else present
        weights[:, scored] = model.coef_.T
    return weights


def _copies_with_dropout(matrix: Any) -> Any:
    """Copies of the matrix, one under another, in which each row has lost a random half of its features.

    A model that must often do without its best feature learns to use the others as well.
    The features that stay are doubled, so that a row's scores are about as large as they will be in tagging.
    """
    copies = sparse.vstack([matrix] * _DROPOUT_COPIES, format="csr")
    is_kept = np.random.default_rng(0).integers(2, size=copies.nnz, dtype=bool)
    copies.data *= 2 * is_kept
    copies.eliminate_zeros()
    return copies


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
    """Temperature scaling: the factor on held-out scores that makes their true labels likeliest."""
    rows = np.arange(len(labels))

    def loss(factor: float) -> float:
        log_probabilities = special.log_softmax(factor * scores, axis=1)
        likelihood = log_probabilities[rows, labels].sum()
        # The penalty keeps a handful of easy examples from making a model certain.
        penalty = (factor - 1) ** 2
        return float(penalty - likelihood)

    best = optimize.minimize_scalar(loss, bounds=(0.1, 5), method="bounded")
    return float(best.x)


def _fit_scopes(
    scopes: dict[str, list[LabelledOccurrence]],
    senses: list[str],
    recipe: Recipe,
    clusters: Mapping[str, str],
    usage: UsageLearner | None,
) -> dict[str, Weights]:
    """Fit the weights of these scopes together.

    The first scope has all the examples: it is one connective, or SHARED.
    Any other scopes divide the same examples among them, in the same order.
    """
    parts = []
    for own in scopes.values():
        occurrences = [example.occurrence for example in own]
        parts.append(vectorise(occurrences, recipe.groups, clusters))
    matrix = parts[0].matrix
    if len(parts) > 1:
        # Each example has its features twice: in the shared columns, and in those of its connective.
        own_columns = sparse.block_diag([part.matrix for part in parts[1:]])
        matrix = sparse.hstack([matrix, own_columns], format="csr")

    examples = next(iter(scopes.values()))
    classes = [*senses, NOT_CONNECTIVE]
    labels = np.array([classes.index(example.label) for example in examples])
    documents = [example.document for example in examples]
    weights = fit_weights(matrix, labels, len(senses), recipe, documents, usage)

    by_scope = {}
    start = 0
    for scope, part in zip(scopes, parts, strict=True):
        end = start + len(part.features)
        by_scope[scope] = part.stored(weights[start:end])
        start = end
    return by_scope


def _sharpness(learn: Callable[[Any, Array], Array], matrix: Any, labels: Array, documents: list[str]) -> float:
    if len(set(documents)) < _CALIBRATION_FOLDS or len(np.unique(labels)) < 2:
        return 1.0

    def held_out_scores(each: Round) -> Array:
        weights = learn(matrix[each.learnt], labels[each.learnt])
        scores: Array = matrix[each.scored] @ weights
        return scores

    def class_was_learnt(each: Round) -> Array:
        return np.isin(labels[each.scored], labels[each.learnt])

    rounds = folds(documents, _CALIBRATION_FOLDS)
    scores = np.array(cross_validate(rounds, held_out_scores))
    # No factor could help an example whose class the other folds lack.
    is_known = np.array(cross_validate(rounds, class_was_learnt))
    return best_sharpness(scores[is_known], labels[is_known])


def induce_clusters(sentences: Sequence[Sequence[str]]) -> dict[str, str]:
    """A class for each frequent word, shared by words with similar neighbours.

    Numbers are left out, since features know them by their digits.
    """
    counts = Counter(chain.from_iterable(sentences))
    frequent = [word for word, count in counts.most_common(_CLASSED_WORDS) if count >= _FEWEST_CLASSED_USES]
    classed = [word for word in frequent if not word[0].isdigit()]
    if len(classed) <= 2 * _CLASSES:
        return {}

    profiles = _neighbour_profiles(sentences, classed, frequent[:_NEIGHBOUR_WORDS])
    vectors, strengths, _ = randomized_svd(profiles, _DIMENSIONS, random_state=0)
    points = normalize(vectors * strengths)
    importance = np.sqrt([counts[word] for word in classed])
    distinct_points = len(np.unique(points.round(3), axis=0))
    k_means = KMeans(min(_CLASSES, distinct_points), n_init=1, random_state=0)
    clusters = k_means.fit_predict(points, sample_weight=importance)
    return {word: str(cluster) for word, cluster in zip(classed, clusters, strict=True)}


def _neighbour_profiles(sentences: Sequence[Sequence[str]], words: list[str], neighbours: list[str]) -> Array:
    """A row for each word: how often each neighbour stands on its left, and then how often on its right."""
    rows = {word: row for row, word in enumerate(words)}
    columns = {word: column for column, word in enumerate(neighbours)}
    left = np.zeros((len(rows), len(columns)), dtype=np.float32)
    right = np.zeros_like(left)
    pair_counts = Counter(chain.from_iterable(map(pairwise, sentences)))
    for (first, second), count in pair_counts.items():
        if first in rows and second in columns:
            right[rows[first], columns[second]] = count
        if second in rows and first in columns:
            left[rows[second], columns[first]] = count
    shares = np.hstack([normalize(left, "l1"), normalize(right, "l1")])
    # Square roots keep "the" and the comma from deciding every distance.
    profiles: Array = np.sqrt(shares)
    return profiles
