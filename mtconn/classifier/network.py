"""A small convolutional network over the words around a connective.

Nothing trains one. It is the classifier of `eu` and `pt` in models and rewritten folders of format 2.
"""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from mtconn.classifier.features.occurrence import Occurrence
from mtconn.classifier.model import Packed, Probabilities, read_floats, softmax
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.tokens import Sentence

Floats = NDArray[np.float32]
# Words on each side of the connective, which takes one place between them however long it is.
_SIDE = 20
_WIDTH = 2 * _SIDE + 1
_PAUSES = (",", "-", "--", "–", "—", "(", ")")
_STOPS = (".", ";", ":", "?", "!", "line break")
# A word's region is the number of pauses between it and the connective, up to two. Beyond a stop is one more region.
_TWO_PAUSES_AWAY = 2
_BEYOND_A_STOP = 3


class NetworkClassifier:
    """A `Classifier`, from the parts of its file. The order of `classes` numbers the connectives."""

    kind: ClassVar[str] = "network"

    def __init__(self, header: dict[str, Any], members: dict[str, bytes]) -> None:
        self._packed = header, members
        self.language = str(header["language"])
        self.needs = frozenset({"context"} if header["context"] else ())
        self.classes = {name: list(map(str, own)) for name, own in header["classes"].items()}
        # Where each connective's classes are among the network's outputs.
        self._columns = {name: list(map(header["outputs"].index, own)) for name, own in self.classes.items()}
        self._words = {word: number for number, word in enumerate(header["vocabulary"])}
        self._layers: dict[str, Floats] = {}
        for name, shape in header["shapes"].items():
            self._layers[name] = read_floats(members[f"{name}.f16"], "<f2").reshape(shape)

    def predict(self, occurrences: Sequence[Occurrence]) -> list[Probabilities]:
        answers = []
        for occurrence in occurrences:
            name = occurrence.span.connective
            scores = self._scores(_window(occurrence), list(self.classes).index(name))
            own_scores = scores[self._columns[name]].astype(np.float64)
            probabilities = softmax(own_scores).tolist()
            answers.append(dict(zip(self.classes[name], probabilities, strict=True)))
        return answers

    def pack(self) -> Packed:
        return self._packed

    def _scores(self, window: list[str], connective: int) -> Floats:
        layers = self._layers
        word_numbers = [self._number(word) for word in window]
        inputs = layers["words"][word_numbers] + layers["connectives"][connective]
        inputs += layers["places"][_place_numbers(window)]

        first = _convolved(inputs, layers["first"], layers["first_bias"], dilation=1)
        second = first + _convolved(first, layers["second"], layers["second_bias"], dilation=2)

        middle_three = second[_SIDE - 1 : _SIDE + 2]
        left_peaks = second[:_SIDE].max(axis=0)
        right_peaks = second[_SIDE + 1 :].max(axis=0)
        summary = np.hstack([*middle_three, left_peaks, right_peaks])
        hidden = np.maximum(summary @ layers["hidden"] + layers["hidden_bias"][connective], 0)
        scores: Floats = hidden @ layers["output"] + layers["output_bias"][connective]
        return scores

    def _number(self, word: str) -> int:
        """A word that the vocabulary lacks counts as a number, as its ending, or as unknown."""
        if word in self._words:
            return self._words[word]
        if word[:1].isdigit():
            is_year = len(word) == 4 and word.isdigit()
            return self._words["a year" if is_year else "a number"]
        for length in (3, 2, 1):
            ending = f"ends in {word[-length:]}"
            if ending in self._words:
                return self._words[ending]
        return self._words["unknown word"]


def _window(occurrence: Occurrence) -> list[str]:
    """The words around the connective. Stand-ins such as "no word" have a space, so no token can be taken for one."""
    words = occurrence.words
    previous = occurrence.sentence.previous
    padding = ["no word"] * _SIDE
    earlier = previous.words[-_SIDE:] if previous else []
    before = [*padding, *earlier, "line break", *words[max(0, occurrence.start - _SIDE) : occurrence.start]]
    after = [*words[occurrence.end : occurrence.end + _SIDE], *padding]
    return [*before[-_SIDE:], "the connective", *after[:_SIDE]]


def _place_numbers(window: list[str]) -> NDArray[np.intp]:
    """For each word, one number for its region and its position in the window."""
    leftwards = window[:_SIDE][::-1]
    rightwards = window[_SIDE + 1 :]
    regions = [*reversed(_regions(leftwards)), 0, *_regions(rightwards)]
    numbers: NDArray[np.intp] = np.array(regions) * _WIDTH + np.arange(_WIDTH)
    return numbers


def _regions(outwards: list[str]) -> list[int]:
    """The region of each word, going away from the connective."""
    regions = []
    region = 0
    for word in outwards:
        if word in _STOPS:
            region = _BEYOND_A_STOP
        elif word in _PAUSES and region < _TWO_PAUSES_AWAY:
            region += 1
        regions.append(region)
    return regions


def _convolved(inputs: Floats, kernel: Floats, bias: Floats, dilation: int) -> Floats:
    """`kernel` has a matrix for the place to the left, the place itself, and the place to the right."""
    left, middle, right = kernel
    outputs: Floats = inputs @ middle + bias
    outputs[dilation:] += inputs[:-dilation] @ left
    outputs[:-dilation] += inputs[dilation:] @ right
    return np.maximum(outputs, 0)


def unpack(header: dict[str, Any], members: dict[str, bytes]) -> NetworkClassifier:
    """A damaged network fails here, on a trial sentence, and not in the middle of a text."""
    classifier = NetworkClassifier(header, members)
    sentence = Sentence.of("a , b . 1990 7 ∎")
    classifier.predict([Occurrence(sentence, ConnectiveSpan(name, 0, 1)) for name in classifier.classes])
    return classifier
