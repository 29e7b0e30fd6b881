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
# A word is in the connective's own clause, one or two pauses away, or beyond a stop.
_REGIONS = 4


class NetworkClassifier:
    """A `Classifier`, from the parts of its file. The order of `classes` numbers the connectives."""

    kind: ClassVar[str] = "network"

    def __init__(self, header: dict[str, Any], members: dict[str, bytes]) -> None:
        self._packed = header, members
        self.language = str(header["language"])
        self.classes = {name: list(map(str, own)) for name, own in header["classes"].items()}
        self.needs = frozenset({"context"} if header["context"] else ())
        self._columns = {name: list(map(header["outputs"].index, own)) for name, own in self.classes.items()}
        self._words = {word: number for number, word in enumerate(header["vocabulary"])}
        shapes = header["shapes"].items()
        self._layers = {name: read_floats(members[f"{name}.f16"], "<f2").reshape(shape) for name, shape in shapes}

    def predict(self, occurrences: Sequence[Occurrence]) -> list[Probabilities]:
        answers = []
        for occurrence in occurrences:
            name = occurrence.span.connective
            scores = self._scores(_window(occurrence), list(self.classes).index(name))[self._columns[name]]
            answers.append(dict(zip(self.classes[name], softmax(scores.astype(np.float64)).tolist(), strict=True)))
        return answers

    def pack(self) -> Packed:
        return self._packed

    def _scores(self, window: list[str], connective: int) -> Floats:
        layers = self._layers
        regions = [*_regions(window[:_SIDE][::-1])[::-1], 0, *_regions(window[_SIDE + 1 :])]
        inputs = layers["words"][list(map(self._number, window))] + layers["connectives"][connective]
        inputs += layers["places"][np.array(regions) * _WIDTH + np.arange(_WIDTH)]
        first = _convolved(inputs, layers["first"], layers["first_bias"], dilation=1)
        second = first + _convolved(first, layers["second"], layers["second_bias"], dilation=2)
        summary = np.hstack([*second[_SIDE - 1 : _SIDE + 2], second[:_SIDE].max(0), second[_SIDE + 1 :].max(0)])
        hidden = np.maximum(summary @ layers["hidden"] + layers["hidden_bias"][connective], 0)
        scores: Floats = hidden @ layers["output"] + layers["output_bias"][connective]
        return scores

    def _number(self, word: str) -> int:
        """A word that the vocabulary lacks counts as a number, as its ending, or as unknown."""
        if word in self._words:
            return self._words[word]
        if word[:1].isdigit():
            return self._words["a year" if len(word) == 4 and word.isdigit() else "a number"]
        endings = [f"ends in {word[-length:]}" for length in (3, 2, 1)]
        return self._words[next(filter(self._words.__contains__, endings), "unknown word")]


def _window(occurrence: Occurrence) -> list[str]:
    words, previous, padding = occurrence.words, occurrence.sentence.previous, ["no word"] * _SIDE
    earlier = previous.words[-_SIDE:] if previous else []
    before = [*padding, *earlier, "line break", *words[max(0, occurrence.start - _SIDE) : occurrence.start]]
    after = [*words[occurrence.end : occurrence.end + _SIDE], *padding]
    return [*before[-_SIDE:], "the connective", *after[:_SIDE]]


def _regions(outwards: list[str]) -> list[int]:
    regions = [0]
    for word in outwards:
        if word in _STOPS or regions[-1] == _REGIONS - 1:
            regions.append(_REGIONS - 1)
        else:
            regions.append(min(regions[-1] + (word in _PAUSES), _REGIONS - 2))
    return regions[1:]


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
