"""A trained classifier: linear scores for "is it a connective?" and for each sense."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import exp

import numpy as np
from numpy.typing import NDArray

from mtconn.features.groups import GROUPS
from mtconn.features.occurrence import Occurrence
from mtconn.text.connectives import Inventory
from mtconn.text.tags import NOT_CONNECTIVE

SHARED = ""
BIAS = "bias"


@dataclass
class Profile:
    """What a model knows of one connective.

    `trust` below 1 flattens the probabilities of a connective with few training examples.
    """

    senses: list[str]
    always_connective: bool
    trust: float
    threshold: float = 0.0


@dataclass
class Model:
    """`rows` gives each feature's row of `weights`, by connective or under SHARED for all of them.

    Column 0 of `weights` is the log-odds of being a connective; the others are the scores of `senses`.
    """

    language: str
    groups: tuple[str, ...]
    senses: list[str]
    profiles: dict[str, Profile]
    rows: dict[str, dict[str, int]]
    weights: NDArray[np.float32]

    @cached_property
    def inventory(self) -> Inventory:
        """The connectives that the model labels."""
        return Inventory(self.profiles, self.language)

    def predict(self, occurrence: Occurrence) -> dict[str, float]:
        """The probability of each class."""
        features = {BIAS}
        for name in self.groups:
            features.update(GROUPS[name].extract(occurrence))
        return self.probabilities(occurrence.span.connective, features)

    def probabilities(self, connective: str, features: Iterable[str]) -> dict[str, float]:
        """`predict` from distinct features, BIAS among them."""
        if (profile := self.profiles.get(connective)) is None:
            return {NOT_CONNECTIVE: 1.0}
        rows: list[int] = []
        for scope in filter(None, map(self.rows.get, (connective, SHARED))):
            rows += map(scope.__getitem__, scope.keys() & features)
        # Double precision adds these weights exactly, so the order of a set cannot change the result.
        totals = np.add.reduce(self.weights.take(rows, axis=0), dtype=np.float64).tolist()
        usage, *scores = [total * profile.trust for total in totals]
        own = {sense: scores[self.senses.index(sense)] for sense in profile.senses}
        top = max(own.values(), default=0.0)
        odds = {sense: exp(score - top) for sense, score in own.items()}
        is_connective = 1.0 if profile.always_connective else _sigmoid(usage) if odds else 0.0
        total = sum(odds.values())
        probabilities = {sense: is_connective * value / total for sense, value in odds.items()}
        if not profile.always_connective:
            probabilities[NOT_CONNECTIVE] = 1 - is_connective
        return probabilities


def best_class(probabilities: dict[str, float]) -> str:
    """The likeliest class."""
    return max(probabilities, key=probabilities.__getitem__)


def _sigmoid(score: float) -> float:
    return 1 / (1 + exp(min(-score, 50)))
