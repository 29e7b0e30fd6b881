"""The linear classifier: one score for "is it a connective?", and one for each sense."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import repeat
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from mtconn.classifier.features.groups import GROUPS, needs_of
from mtconn.classifier.features.occurrence import Occurrence
from mtconn.classifier.model import Packed, Probabilities, read_floats, softmax
from mtconn.text.tags import NOT_CONNECTIVE

# The scope of the weights that count for every connective.
SHARED = ""
BIAS = "bias"
WEIGHTS_FILE = "weights.f32"
STORED_FLOAT = "<f4"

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


class Weights:
    """A row for each feature. Column 0 is the log-odds of being a connective, and the others score its senses."""

    def __init__(self, features: Sequence[str], matrix: NDArray[Any]) -> None:
        self.features = features
        self.matrix = matrix
        # Row 0 stands for an unknown feature.
        self._rows = dict(zip(features, range(1, len(features) + 1), strict=True))
        self._padded = np.vstack([np.zeros(matrix.shape[1], np.float32), matrix], dtype=np.float32)

    def scores(self, features: Sequence[str], starts: Sequence[int]) -> Scores:
        """A row of sums for each example, whose features begin at one of the `starts`.

        Double precision adds the weights exactly, in any order.
        """
        rows = np.fromiter(map(self._rows.get, features, repeat(0)), np.intp, len(features))
        return np.add.reduceat(self._padded.take(rows, axis=0).astype(np.float64), starts)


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
        by_connective = defaultdict(list)
        for position, occurrence in enumerate(occurrences):
            by_connective[occurrence.span.connective].append(position)
        answers = [{NOT_CONNECTIVE: 1.0} for _ in occurrences]
        for connective, positions in by_connective.items():
            profile = self.profiles.get(connective)
            if profile and profile.senses:
                scores = self._scores(connective, [occurrences[position] for position in positions])
                rows = probabilities_of(scores, profile.always_connective)
                classes = profile.classes
                for position, row in zip(positions, rows.tolist(), strict=True):
                    answers[position] = dict(zip(classes, row, strict=False))
        return answers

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

    def _scores(self, connective: str, occurrences: list[Occurrence]) -> Scores:
        extractors = [GROUPS[name].extract for name in self.groups]
        features: list[str] = []
        starts = []
        for occurrence in occurrences:
            occurrence.clusters = self.clusters
            starts.append(len(features))
            features.append(BIAS)
            for extract in extractors:
                features += extract(occurrence)
        profile = self.profiles[connective]
        scores = np.zeros((len(occurrences), 1 + len(profile.senses)))
        for scope in (connective, SHARED) if profile.shares_weights else (connective,):
            if scope in self.weights:
                scores += self.weights[scope].scores(features, starts)
        return scores * profile.trust


def probabilities_of(scores: Scores, always_connective: bool = False) -> Scores:
    """For each row of scores, the probability of each sense, and last that of no connective."""
    is_connective = np.ones((len(scores), 1)) if always_connective else (1 + np.tanh(scores[:, :1] / 2)) / 2
    return np.hstack([is_connective * softmax(scores[:, 1:]), 1 - is_connective])


def unpack(header: Mapping[str, Any], members: Mapping[str, bytes]) -> LinearClassifier:
    """The inverse of `LinearClassifier.pack`. Raises ValueError for parts that do not fit together."""
    for group in header["groups"]:
        if group not in GROUPS:
            raise NotImplementedError(f"the feature group {group!r}")
    profiles = {name: _profile(fields) for name, fields in header["connectives"].items()}
    numbers = read_floats(members[WEIGHTS_FILE], STORED_FLOAT)
    weights = {}
    for scope, features in header["features"].items():
        # Connectives that share weights have the same senses.
        owners = [profiles[scope]] if scope != SHARED else [each for each in profiles.values() if each.shares_weights]
        (width,) = {1 + len(profile.senses) for profile in owners}
        own, numbers = np.split(numbers, [len(features) * width])
        weights[scope] = Weights(features, own.reshape(len(features), width))
    if len(numbers):
        raise ValueError("weights that belong to no feature")
    clusters = {word: str(name) for word, name in header["clusters"].items()}
    groups = tuple(dict.fromkeys(header["groups"]))
    return LinearClassifier(str(header["language"]), groups, profiles, weights, clusters)


def _profile(fields: Mapping[str, Any]) -> Profile:
    profile = Profile(list(map(str, fields["senses"])), bool(fields["always_connective"]), float(fields["trust"]))
    profile.shares_weights = bool(fields.get("shares_weights", True))
    if not (profile.classes and 0 <= profile.trust <= 1):
        raise ValueError("a connective's profile is inconsistent")
    return profile
