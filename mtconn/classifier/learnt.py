"""The classifier of a learnt model: for each connective, linear scores over features that suit any language."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtconn.classifier.protocol import Packed, Probabilities
from mtconn.features.context import context_features
from mtconn.features.occurrence import Occurrence
from mtconn.text.tags import NOT_CONNECTIVE

_VERSION = 1
_FEATURES, _WEIGHTS = "features.txt", "weights.f16"
# Half precision halves the file, and double precision adds such weights exactly, in any order.
STORED_TYPE = np.dtype("<f2")


@dataclass(frozen=True, eq=False)
class WordWeights:
    """`weights` has a column for each class. Its first row is the bias, and the others go with `features`."""

    classes: list[str]
    features: list[str]
    weights: NDArray[np.float16]

    def predict(self, examples: Sequence[list[str]]) -> list[Probabilities]:
        """The probabilities for each list of features."""
        rows: list[int] = []
        starts = []
        for features in examples:
            starts.append(len(rows))
            rows.append(0)
            rows += filter(None, map(self._rows.get, features))
        scores = np.add.reduceat(self.weights[rows].astype(np.float64), starts)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        probabilities = odds / odds.sum(axis=1, keepdims=True)
        return [dict(zip(self.classes, row, strict=True)) for row in probabilities.tolist()]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {feature: row for row, feature in enumerate(self.features, 1)}


@dataclass(frozen=True, eq=False)
class LearntClassifier:
    """See `Classifier`. `word_classes` has the class that was induced for each frequent word."""

    language: str
    word_classes: Mapping[str, str]
    words: Mapping[str, WordWeights]

    @property
    def kind(self) -> str:
        return "learnt"

    @property
    def connectives(self) -> tuple[str, ...]:
        return tuple(self.words)

    @property
    def needs(self) -> frozenset[str]:
        return frozenset()

    def classes_of(self, connective: str) -> list[str]:
        return list(self.words[connective].classes) if connective in self.words else [NOT_CONNECTIVE]

    def predict(self, occurrences: Sequence[Occurrence]) -> list[Probabilities]:
        positions: dict[str, list[int]] = {}
        for position, occurrence in enumerate(occurrences):
            positions.setdefault(occurrence.span.connective, []).append(position)

        answers = [{NOT_CONNECTIVE: 1.0} for _ in occurrences]
        for connective, own in positions.items():
            if connective in self.words:
                examples = [self._features(occurrences[position]) for position in own]
                for position, probabilities in zip(own, self.words[connective].predict(examples), strict=True):
                    answers[position] = probabilities
        return answers

    def pack(self) -> Packed:
        words = {name: {"classes": word.classes, "features": len(word.features)} for name, word in self.words.items()}
        header = {"version": _VERSION, "language": self.language, "word_classes": self.word_classes, "words": words}
        features = "\n".join(feature for word in self.words.values() for feature in word.features)
        weights = b"".join(word.weights.astype(STORED_TYPE).tobytes() for word in self.words.values())
        return header, {_FEATURES: features.encode(), _WEIGHTS: weights}

    def _features(self, occurrence: Occurrence) -> list[str]:
        near, shape, bags = context_features(occurrence.words, occurrence.start, occurrence.end, self.word_classes)
        return near + shape + bags


def unpack(header: dict[str, Any], members: dict[str, bytes]) -> LearntClassifier:
    """The inverse of `pack`. Raises ValueError if the parts do not fit together."""
    if header["version"] > _VERSION:
        raise NotImplementedError(f"version {header['version']} of the learnt classifier")
    features = members[_FEATURES].decode().split("\n") if members[_FEATURES] else []
    weights = np.frombuffer(members[_WEIGHTS], dtype=STORED_TYPE)
    if not np.isfinite(weights).all():
        raise ValueError("weights that are no numbers")

    words = {}
    features_read = weights_read = 0
    for connective, word in header["words"].items():
        classes, count = list(map(str, word["classes"])), word["features"]
        if not classes or count < 0:
            raise ValueError("a connective without classes")
        size = (count + 1) * len(classes)
        own_weights = weights[weights_read : weights_read + size].reshape(count + 1, len(classes))
        words[connective] = WordWeights(classes, features[features_read : features_read + count], own_weights)
        features_read += count
        weights_read += size
    if (features_read, weights_read) != (len(features), len(weights)):
        raise ValueError("features or weights that belong to no connective")
    word_classes = {word: str(name) for word, name in header["word_classes"].items()}
    return LearntClassifier(str(header["language"]), word_classes, words)
