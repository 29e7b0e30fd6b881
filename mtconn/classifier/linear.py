"""The linear classifier: one score for "is it a connective?", and one for each sense."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import chain, count, repeat
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtconn.classifier.features.batch import Batch, batches
from mtconn.classifier.features.columns import Column, Numbers, distinct, stacked
from mtconn.classifier.features.groups import GROUPS, needs_of
from mtconn.classifier.features.occurrence import Occurrence
from mtconn.classifier.model import Packed, Probabilities, read_floats, softmax
from mtconn.text.tags import NOT_CONNECTIVE

# The scope of the weights that count for every connective.
SHARED = ""
BIAS = "bias"
WEIGHTS_FILE = "weights.f32"
STORED_FLOAT = "<f4"
# The weights of a whole batch of occurrences would take 80 MB.
_ADDED_AT_ONCE = 128

Scores = NDArray[np.float64]


@dataclass
class Profile:
    """What the classifier knows of one connective.

    `trust` below 1 flattens the probabilities of a connective with few training examples.
    """

    senses: list[str]
    always_connective: bool
    trust: float = 1.0
    shares_weights: bool = True

    @property
    def classes(self) -> list[str]:
        return self.senses if self.always_connective else [*self.senses, NOT_CONNECTIVE]


class Weights(NamedTuple):
    """A row for each feature. Column 0 is the log-odds of being a connective, and the others score its senses."""

    features: Sequence[str]
    matrix: NDArray[Any]


class _Table:
    """A scope's weights, by the numbers that a classifier gives its features."""

    def __init__(self, numbers: Numbers, matrix: NDArray[Any]) -> None:
        order = numbers.argsort()
        # The last row stands for an unknown feature.
        self._numbers = np.append(numbers[order], np.iinfo(np.intp).max)
        self._matrix = np.vstack([matrix[order], np.zeros(matrix.shape[1])], dtype=np.float32)

    def weights_of(self, numbers: Numbers) -> NDArray[np.float32]:
        rows = self._numbers.searchsorted(numbers)
        is_known = self._numbers[rows] == numbers
        return self._matrix.take(np.where(is_known, rows, -1), axis=0)


@dataclass
class LinearClassifier:
    """A `Classifier` whose `weights` are by connective, and perhaps SHARED. `clusters` are induced word classes."""

    kind: ClassVar[str] = "linear"

    language: str
    groups: tuple[str, ...]
    profiles: dict[str, Profile]
    weights: dict[str, Weights]
    clusters: Mapping[str, str] = field(default_factory=dict)

    @property
    def classes(self) -> dict[str, list[str]]:
        return {connective: self.profiles[connective].classes for connective in sorted(self.profiles)}

    @property
    def needs(self) -> frozenset[str]:
        return needs_of(self.groups)

    def predict(self, occurrences: Sequence[Occurrence]) -> list[Probabilities]:
        return [answer for batch in batches(occurrences, self.clusters) for answer in self._answers(batch)]

    def pack(self) -> Packed:
        header = {
            "language": self.language,
            "groups": self.groups,
            "connectives": {name: asdict(profile) for name, profile in self.profiles.items()},
            "features": {scope: list(weights.features) for scope, weights in self.weights.items()},
            "clusters": self.clusters,
        }
        matrices = [weights.matrix.astype(STORED_FLOAT).tobytes() for weights in self.weights.values()]
        return header, {WEIGHTS_FILE: b"".join(matrices)}

    def _answers(self, batch: Batch) -> list[Probabilities]:
        columns = [Column.of([BIAS] * len(batch.occurrences))]
        for name in self.groups:
            columns += GROUPS[name].extract(batch)
        features = stacked(columns)
        numbers = self._numbered(features.values.tolist()).take(features.codes)
        by_connective = defaultdict(list)
        for position, occurrence in enumerate(batch.occurrences):
            by_connective[occurrence.span.connective].append(position)
        answers = [{NOT_CONNECTIVE: 1.0} for _ in batch.occurrences]
        for connective, positions in by_connective.items():
            profile = self.profiles.get(connective)
            if profile and profile.senses:
                scores = self._scores(connective, numbers.take(positions, axis=1))
                rows = probabilities_of(scores, profile.always_connective)
                classes = profile.classes
                for position, row in zip(positions, rows.tolist(), strict=True):
                    answers[position] = dict(zip(classes, row, strict=False))
        return answers

    def _scores(self, connective: str, numbers: Numbers) -> Scores:
        """`numbers` has a column for each occurrence. Double precision adds their weights exactly, in any order."""
        profile = self.profiles[connective]
        used, places = distinct(numbers, len(self._numbers) + 1)
        weights = np.zeros((len(used), 1 + len(profile.senses)))
        scopes = [connective, SHARED] if profile.shares_weights else [connective]
        for scope in scopes:
            if scope in self.weights:
                weights += self._tables[scope].weights_of(used)
        parts = np.array_split(places, 1 + places.shape[1] // _ADDED_AT_ONCE, axis=1)
        scores: Scores = np.vstack([weights.take(part, axis=0).sum(axis=0) for part in parts])
        return scores * profile.trust

    @cached_property
    def _numbers(self) -> dict[str, int]:
        """A number from 1 for each feature, so that its name is looked up once for all scopes."""
        features = dict.fromkeys(chain.from_iterable(weights.features for weights in self.weights.values()))
        return dict(zip(features, count(1)))

    @cached_property
    def _tables(self) -> dict[str, _Table]:
        return {scope: _Table(self._numbered(features), matrix) for scope, (features, matrix) in self.weights.items()}

    def _numbered(self, features: Sequence[str]) -> Numbers:
        return np.fromiter(map(self._numbers.get, features, repeat(0)), np.intp, len(features))


def probabilities_of(scores: Scores, always_connective: bool = False) -> Scores:
    """For each row of scores, the probability of each sense, and last that of no connective."""
    if always_connective:
        is_connective = np.ones((len(scores), 1))
    else:
        log_odds = scores[:, :1]
        # This is the logistic function, written so that it cannot overflow.
        is_connective = (1 + np.tanh(log_odds / 2)) / 2
    return np.hstack([is_connective * softmax(scores[:, 1:]), 1 - is_connective])


def unpack(header: Mapping[str, Any], members: Mapping[str, bytes]) -> LinearClassifier:
    """The inverse of `LinearClassifier.pack`. Raises ValueError for parts that do not fit together."""
    for group in header["groups"]:
        if group not in GROUPS:
            raise NotImplementedError(f"the feature group {group!r}")
    profiles = {name: _profile(fields) for name, fields in header["connectives"].items()}
    numbers = read_floats(members[WEIGHTS_FILE], STORED_FLOAT)
    sharing = [profile for profile in profiles.values() if profile.shares_weights]
    weights = {}
    for scope, features in header["features"].items():
        # Connectives that share weights have the same senses.
        owners = sharing if scope == SHARED else [profiles[scope]]
        (width,) = {1 + len(profile.senses) for profile in owners}
        own, numbers = np.split(numbers, [len(features) * width])
        weights[scope] = Weights(list(map(str, features)), own.reshape(len(features), width))
    if len(numbers):
        raise ValueError("weights that belong to no feature")
    clusters = {word: str(name) for word, name in header["clusters"].items()}
    groups = tuple(dict.fromkeys(header["groups"]))
    return LinearClassifier(str(header["language"]), groups, profiles, weights, clusters)


def _profile(fields: Mapping[str, Any]) -> Profile:
    profile = Profile(
        senses=list(map(str, fields["senses"])),
        always_connective=bool(fields["always_connective"]),
        trust=float(fields["trust"]),
        shares_weights=bool(fields.get("shares_weights", True)),
    )
    if not (profile.classes and 0 <= profile.trust <= 1):
        raise ValueError("a connective's profile is inconsistent")
    return profile
