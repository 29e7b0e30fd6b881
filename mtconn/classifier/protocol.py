"""What tagging, routing, tuning and scoring may ask of a classifier."""

from collections.abc import Sequence
from typing import Any, Protocol

from mtconn.features.occurrence import Occurrence

# By class: a sense, or NOT_CONNECTIVE.
Probabilities = dict[str, float]
# A JSON object, and the files that go with it by name.
Packed = tuple[dict[str, Any], dict[str, bytes]]


class Classifier(Protocol):
    """Gives a probability for each class, and knows nothing of thresholds, tags or formats."""

    @property
    def kind(self) -> str:
        """The module of this package whose `unpack(header, members)` is the inverse of `pack`."""

    @property
    def language(self) -> str:
        """The code of the language that it reads."""

    @property
    def connectives(self) -> tuple[str, ...]:
        """The words and phrases that it classes."""

    @property
    def needs(self) -> frozenset[str]:
        """What it reads from a sentence besides the words: `parse`, `translation` or `context`."""

    def classes_of(self, connective: str) -> list[str]:
        """Every class that it can give a connective."""

    def predict(self, occurrences: Sequence[Occurrence]) -> list[Probabilities]:
        """The probabilities for each occurrence, whatever else is in the batch."""

    def pack(self) -> Packed:
        """What a model file must hold."""


def best_class(probabilities: Probabilities) -> str:
    """The likeliest class."""
    return max(probabilities, key=probabilities.__getitem__)
