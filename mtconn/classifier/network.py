"""A small convolutional network over the words around a connective. It runs on numpy alone, and fast.

`recipes/distil.py` trains one from labels and from a slower classifier's answers.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtconn.classifier.protocol import Packed, Probabilities
from mtconn.features.occurrence import Occurrence
from mtconn.features.window import PLACEHOLDERS, REGIONS, SIDE, WIDTH, Vocabulary

Array = NDArray[np.float32]
# How far apart the three places lie that each convolution reads.
DILATIONS = (1, 2)
# The places on each side of the connective that the hidden layer reads one by one.
NEAR = 1
# So many occurrences keep every layer in the processor's cache.
_BATCH_SIZE = 32
_STORED_FLOAT = "<f2"


class Weights(NamedTuple):
    """A place's input is the sum of the vectors of its word, the place, and the connective."""

    words: Array
    places: Array
    connectives: Array
    first: Array
    first_bias: Array
    second: Array
    second_bias: Array
    hidden: Array
    # These two have a row for each connective.
    hidden_bias: Array
    output_bias: Array
    output: Array


@dataclass
class NetworkClassifier:
    """`classes` has each connective's possible answers, and its order numbers the connectives.

    `outputs` names the columns of the last layer.
    """

    kind: ClassVar[str] = "network"

    language: str
    classes: dict[str, list[str]]
    outputs: list[str]
    vocabulary: Vocabulary
    weights: Weights
    reads_context: bool

    @property
    def connectives(self) -> tuple[str, ...]:
        """See `Classifier`."""
        return tuple(sorted(self.classes))

    @property
    def needs(self) -> frozenset[str]:
        """See `Classifier`."""
        return frozenset({"context"} if self.reads_context else ())

    def classes_of(self, connective: str) -> list[str]:
        """See `Classifier`."""
        return list(self.classes[connective])

    def predict(self, occurrences: Sequence[Occurrence]) -> list[Probabilities]:
        """See `Classifier`."""
        names = [occurrence.span.connective for occurrence in occurrences]
        connectives = np.array([self._numbers[name] for name in names], np.intp)
        windows = self.vocabulary.windows(occurrences)
        places = self.vocabulary.places(windows)
        scores = np.empty((len(names), len(self.outputs)))
        for first in range(0, len(names), _BATCH_SIZE):
            batch = slice(first, first + _BATCH_SIZE)
            scores[batch] = _scores(self.weights, windows[batch], places[batch], connectives[batch])
        scores[~self._is_possible[connectives]] = -np.inf
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        rows = (odds / odds.sum(axis=1, keepdims=True)).tolist()
        return [
            {sense: row[column] for sense, column in self._columns[name]} for name, row in zip(names, rows, strict=True)
        ]

    def pack(self) -> Packed:
        """See `Classifier`."""
        arrays = self.weights._asdict()
        header = {
            "language": self.language,
            "classes": self.classes,
            "outputs": self.outputs,
            "vocabulary": list(self.vocabulary),
            "context": self.reads_context,
            "shapes": {name: array.shape for name, array in arrays.items()},
        }
        return header, {f"{name}.f16": array.astype(_STORED_FLOAT).tobytes() for name, array in arrays.items()}

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.classes)}

    @cached_property
    def _columns(self) -> dict[str, list[tuple[str, int]]]:
        return {name: [(sense, self.outputs.index(sense)) for sense in own] for name, own in self.classes.items()}

    @cached_property
    def _is_possible(self) -> NDArray[np.bool_]:
        return np.array([[output in own for output in self.outputs] for own in self.classes.values()])


def _scores(
    weights: Weights, windows: NDArray[np.intp], places: NDArray[np.intp], connectives: NDArray[np.intp]
) -> Array:
    """Each product is a stack with one matrix for each occurrence, so its rounding does not depend on the batch."""
    inputs = weights.words.take(windows, axis=0)
    inputs += weights.places.take(places, axis=0)
    inputs += weights.connectives[connectives, None]
    first = _convolved(inputs, weights.first, weights.first_bias, DILATIONS[0])
    second = _convolved(first, weights.second, weights.second_bias, DILATIONS[1])
    second += first
    near = second[:, SIDE - NEAR : SIDE + NEAR + 1].reshape(len(windows), -1)
    summary = np.hstack([near, second[:, :SIDE].max(axis=1), second[:, SIDE + 1 :].max(axis=1)])
    hidden = np.maximum(summary[:, None] @ weights.hidden + weights.hidden_bias[connectives, None], 0)
    scores: Array = (hidden @ weights.output)[:, 0] + weights.output_bias[connectives]
    return scores


def _convolved(inputs: Array, kernel: Array, bias: Array, dilation: int) -> Array:
    """`kernel` has a matrix for the place to the left, the place itself, and the place to the right."""
    left, middle, right = kernel
    outputs: Array = inputs @ middle
    outputs[:, dilation:] += inputs[:, :-dilation] @ left
    outputs[:, :-dilation] += inputs[:, dilation:] @ right
    outputs += bias
    return np.maximum(outputs, 0, out=outputs)


def unpack(header: Mapping[str, Any], members: Mapping[str, bytes]) -> NetworkClassifier:
    """The inverse of `NetworkClassifier.pack`. Raises ValueError for parts that do not fit together."""
    arrays = {}
    for name, shape in header["shapes"].items():
        arrays[name] = np.frombuffer(members[f"{name}.f16"], _STORED_FLOAT).astype(np.float32).reshape(shape)
    classifier = NetworkClassifier(
        language=str(header["language"]),
        classes={name: list(map(str, own)) for name, own in header["classes"].items()},
        outputs=list(map(str, header["outputs"])),
        vocabulary=Vocabulary(header["vocabulary"]),
        weights=Weights(**arrays),
        reads_context=bool(header["context"]),
    )
    _check(classifier)
    return classifier


def _check(classifier: NetworkClassifier) -> None:
    weights, vocabulary = classifier.weights, classifier.vocabulary
    if not all(np.isfinite(array).all() for array in weights):
        raise ValueError("weights that are no numbers")
    if not all(own and set(own) <= set(classifier.outputs) for own in classifier.classes.values()):
        raise ValueError("a connective whose classes are not the network's")
    if not set(PLACEHOLDERS) <= vocabulary.keys():
        raise ValueError("a vocabulary without its placeholders")
    # The last row of each table shows, by an error, whether the layers fit together.
    windows = np.full((1, WIDTH), max(vocabulary.values()))
    places = np.full((1, WIDTH), REGIONS * WIDTH - 1)
    scores = _scores(weights, windows, places, np.array([len(classifier.classes) - 1]))
    if scores.shape != (1, len(classifier.outputs)):
        raise ValueError("a last layer of another size")
