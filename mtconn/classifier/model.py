"""A model: a classifier and its thresholds, with all that a tagger and a table must agree on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from mtconn.classifier.features.occurrence import Occurrence
from mtconn.errors import MtconnError
from mtconn.io.lines import StrPath
from mtconn.io.sheets import SheetFormat, SheetRow
from mtconn.lexicon.lexicon import Lexicon, choose_lexicon
from mtconn.text.connectives import Inventory
from mtconn.text.languages import LanguagePair
from mtconn.text.tags import TagSet
from mtconn.text.tokens import as_listed

# By class: a sense, or NOT_CONNECTIVE.
Probabilities = dict[str, float]
# A JSON object, and the files that go with it by name.
Packed = tuple[dict[str, Any], dict[str, bytes]]

_THRESHOLDS = SheetFormat("thresholds", 1, ("connective", "threshold"), ("connective", "threshold"))
# Above every probability, even one that rounds to 1.
NEVER = 2.0


class Classifier(Protocol):
    """Gives a probability for each class, and knows nothing of thresholds, tags or formats."""

    # The module of this package whose `unpack(header, members)` is the inverse of `pack`.
    kind: ClassVar[str]
    language: str

    @property
    def needs(self) -> frozenset[str]:
        """What it reads from a sentence besides the words: `parse`, `translation` or `context`."""

    @property
    def classes(self) -> Mapping[str, list[str]]:
        """The words and phrases that it classes, each with every class that it can get."""

    def predict(self, occurrences: Sequence[Occurrence]) -> list[Probabilities]:
        """The probabilities for each occurrence, whatever else is in the batch."""

    def pack(self) -> Packed:
        """What a model file must hold."""


def best_class(probabilities: Probabilities) -> str:
    return max(probabilities, key=probabilities.__getitem__)


def softmax(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """Rows of scores as probabilities. SciPy's would add a fifth of a second to the tagger's start."""
    odds: NDArray[np.float64] = np.exp(scores - scores.max(axis=-1, keepdims=True))
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds


def read_floats(data: bytes, stored_type: str) -> NDArray[np.float32]:
    """An array of a model file. Raises ValueError if it is damaged."""
    numbers = np.frombuffer(data, stored_type).astype(np.float32, copy=False)
    if not np.isfinite(numbers).all():
        raise ValueError("weights that are no numbers")
    return numbers


@dataclass(frozen=True)
class Model:
    """`thresholds` has the least probability of a tag, by connective; 0 where it has none.

    A model that was made for one target language has its `lexicon`.
    """

    tag_set: TagSet
    classifier: Classifier
    thresholds: Mapping[str, float] = field(default_factory=dict)
    lexicon: Lexicon | None = None

    @property
    def language(self) -> str:
        return self.classifier.language

    @cached_property
    def connectives(self) -> tuple[str, ...]:
        return tuple(sorted(self.classifier.classes))

    @cached_property
    def inventory(self) -> Inventory:
        return Inventory(self.connectives, self.language, self._hiding)

    @cached_property
    def writable(self) -> TagSet:
        """The part of the tag set that the classifier's answers can reach."""
        senses: dict[str, dict[str, tuple[str, ...]]] = {connective: {} for connective in self._hiding}
        for connective in self.connectives:
            tags = {self.tag_set.tag_for(connective, name) for name in self.classifier.classes[connective]}
            senses[connective] = {tag: self.tag_set.senses[connective][tag] for tag in sorted(filter(None, tags))}
        return TagSet(self.language, senses)

    @cached_property
    def every_sense(self) -> TagSet:
        """A tag for each of the classifier's senses, for a system that is trained on tagged text."""
        return TagSet.of_senses(self.language, self.classifier.classes)

    def lexicon_for(self, target: StrPath | None, sample: Iterable[str] = ()) -> Lexicon:
        return choose_lexicon(target, LanguagePair(self.language), self.lexicon, sample)

    def languages_with(self, languages: Sequence[str] | None) -> LanguagePair:
        """The model's language as the source, and any target that the user's `languages` name."""
        source, target = LanguagePair.parse(languages)
        if source not in (None, self.language):
            raise MtconnError(f"the model translates from {self.language}, not from {source}; mend --languages")
        return LanguagePair(self.language, target)

    @cached_property
    def _hiding(self) -> frozenset[str]:
        untagged = frozenset(name for name in self.tag_set.connectives if not self.tag_set.tags_of(name))
        return untagged.difference(self.connectives)


def read_thresholds(path: StrPath, known: tuple[str, ...]) -> dict[str, float]:
    """Thresholds by connective, which must be among the `known` ones."""
    thresholds: dict[str, float] = {}
    for row in _THRESHOLDS.read(path):
        connective = as_listed(row["connective"])
        if connective not in known:
            raise row.error(f"the model has no connective {connective!r}; mend the row, or check --model")
        if connective in thresholds:
            raise row.error(f"{connective} has a threshold already; keep one row")
        thresholds[connective] = _threshold(row)
    if not thresholds:
        raise MtconnError(f"{path}: no thresholds; add a row for each connective under the header")
    return thresholds


def _threshold(row: SheetRow) -> float:
    if row["threshold"].lower() == "never":
        return NEVER
    value = row.fraction("threshold")
    if value is None or value > 1:
        raise row.error(f"the threshold is {row['threshold']!r}; write a number from 0 to 1, or never")
    return value


def write_thresholds(path: StrPath, thresholds: dict[str, float]) -> None:
    _THRESHOLDS.write(path, [(name, show_threshold(value)) for name, value in sorted(thresholds.items())])


def show_threshold(value: float) -> str:
    return "never" if value > 1 else f"{value:g}"
