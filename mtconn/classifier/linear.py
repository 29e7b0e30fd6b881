"""The linear classifier: one score for "is it a connective?", and one for each sense."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import chain
from math import exp
from typing import Any, ClassVar, cast

import numpy as np
from numpy.typing import NDArray

from mtconn.classifier.protocol import Packed, Probabilities
from mtconn.features.groups import GROUPS, needs_of
from mtconn.features.occurrence import Occurrence
from mtconn.text.tags import NOT_CONNECTIVE

SHARED = ""
BIAS = "bias"
_WEIGHTS = "weights.f32"
_FLOAT = "<f4"


@dataclass
class Profile:
    """What the classifier knows of one connective.

    `trust` below 1 flattens the probabilities of a connective with few training examples.
    """

    senses: list[str]
    always_connective: bool
    trust: float


@dataclass
class LinearClassifier:
    """`rows` gives each feature's row of `weights`, by connective or under SHARED for all of them.

    Column 0 of `weights` is the log-odds of being a connective; the others are the scores of `senses`.
    """

    kind: ClassVar[str] = "linear"

    language: str
    groups: tuple[str, ...]
    senses: list[str]
    profiles: dict[str, Profile]
    rows: dict[str, dict[str, int]]
    weights: NDArray[np.float32]

    @property
    def connectives(self) -> tuple[str, ...]:
        """See `Classifier`."""
        return tuple(sorted(self.profiles))

    @property
    def needs(self) -> frozenset[str]:
        """See `Classifier`."""
        return frozenset(need for need in needs_of(self.groups) if need)

    def classes_of(self, connective: str) -> list[str]:
        """See `Classifier`."""
        profile = self.profiles[connective]
        return list(profile.senses) if profile.always_connective else [*profile.senses, NOT_CONNECTIVE]

    def predict(self, occurrences: Sequence[Occurrence]) -> list[Probabilities]:
        """See `Classifier`."""
        extractors = [GROUPS[name].extract for name in self.groups]
        found = []
        for occurrence in occurrences:
            features = [BIAS]
            for extract in extractors:
                features += extract(occurrence)
            found.append(self._rows_of(occurrence.span.connective, features))
        connectives = [occurrence.span.connective for occurrence in occurrences]
        return list(map(self._normalised, connectives, self._scores(found)))

    def probabilities(self, connective: str, features: Collection[str]) -> Probabilities:
        """The answer for one occurrence from its features, BIAS among them."""
        (scores,) = self._scores([self._rows_of(connective, features)])
        return self._normalised(connective, scores)

    def _rows_of(self, connective: str, features: Collection[str]) -> set[int]:
        rows: set[int | None] = set()
        for scope in (connective, SHARED):
            if scope in self.rows:
                rows.update(map(self.rows[scope].get, features))
        rows.discard(None)
        return cast(set[int], rows)

    def _scores(self, found: list[set[int]]) -> list[list[float]]:
        """The sum of each set of rows. Double precision adds them exactly, so their order cannot change it."""
        sizes = np.array([len(rows) for rows in found], np.intp)
        weights = self.weights.take(np.fromiter(chain.from_iterable(found), np.intp), axis=0)
        starts = sizes.cumsum() - sizes
        scores = np.zeros((len(found), self.weights.shape[1]))
        has_rows = sizes > 0
        if has_rows.any():
            scores[has_rows] = np.add.reduceat(weights.astype(np.float64), starts[has_rows])
        sums: list[list[float]] = scores.tolist()
        return sums

    def _normalised(self, connective: str, scores: list[float]) -> Probabilities:
        profile = self.profiles.get(connective)
        if profile is None or not profile.senses:
            return {NOT_CONNECTIVE: 1.0}
        is_connective = 1.0 if profile.always_connective else _sigmoid(scores[0] * profile.trust)
        sense_scores = [scores[self._columns[sense]] * profile.trust for sense in profile.senses]
        top = max(sense_scores)
        odds = [exp(score - top) for score in sense_scores]
        total = sum(odds)
        probabilities = {sense: is_connective * own / total for sense, own in zip(profile.senses, odds, strict=True)}
        if not profile.always_connective:
            probabilities[NOT_CONNECTIVE] = 1 - is_connective
        return probabilities

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {sense: column for column, sense in enumerate(self.senses, 1)}

    def pack(self) -> Packed:
        """See `Classifier`. The rows of weights follow the order of the features in the header."""
        header = {
            "language": self.language,
            "groups": self.groups,
            "senses": self.senses,
            "connectives": {name: asdict(profile) for name, profile in self.profiles.items()},
            "features": {scope: list(features) for scope, features in self.rows.items()},
        }
        order = [row for features in self.rows.values() for row in features.values()]
        return header, {_WEIGHTS: self.weights[order].astype(_FLOAT).tobytes()}


def unpack(header: Mapping[str, Any], members: Mapping[str, bytes]) -> LinearClassifier:
    """The inverse of `LinearClassifier.pack`. Raises ValueError for parts that do not fit together."""
    for group in header["groups"]:
        if group not in GROUPS:
            raise NotImplementedError(f"the feature group {group!r}")
    rows = {}
    count = 0
    for scope, features in header["features"].items():
        rows[scope] = dict(zip(features, range(count, count + len(features)), strict=True))
        count += len(features)
    senses = list(map(str, header["senses"]))
    weights = np.frombuffer(members[_WEIGHTS], _FLOAT).reshape(count, 1 + len(senses))
    if not np.isfinite(weights).all():
        raise ValueError("weights that are no numbers")
    profiles = {name: _profile(fields, senses) for name, fields in header["connectives"].items()}
    return LinearClassifier(str(header["language"]), tuple(header["groups"]), senses, profiles, rows, weights)


def _profile(fields: Mapping[str, Any], senses: list[str]) -> Profile:
    profile = Profile(list(fields["senses"]), bool(fields["always_connective"]), float(fields["trust"]))
    has_a_class = profile.senses or not profile.always_connective
    if not (has_a_class and 0 <= profile.trust <= 1 and set(profile.senses) <= set(senses)):
        raise ValueError("a connective's profile is inconsistent")
    return profile


def _sigmoid(score: float) -> float:
    return 1 / (1 + exp(min(-score, 50)))
