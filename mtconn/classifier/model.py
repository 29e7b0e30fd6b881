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
from mtconn.lexicon.house_rules import HouseRule, RulesSheet, Thresholds, read_rules, ruled_lexicon, thresholds_of
from mtconn.lexicon.lexicon import Lexicon, choose_lexicon
from mtconn.text.connectives import Inventory
from mtconn.text.languages import LanguagePair
from mtconn.text.tags import TagSet

# By class: a sense, or NOT_CONNECTIVE.
Probabilities = dict[str, float]
# A JSON object, and the files that go with it by name.
Packed = tuple[dict[str, Any], dict[str, bytes]]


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
    """`thresholds` has the least probability that a tag needs. A word without one is always tagged.

    A model that was made for one target language has its `lexicon`. A user's `rules` overrule both.
    """

    tag_set: TagSet
    classifier: Classifier
    thresholds: Thresholds = field(default_factory=dict)
    lexicon: Lexicon | None = None
    rules: tuple[HouseRule, ...] = ()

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
        """The lexicon to translate or score with, after the rules."""
        return self.with_rules(choose_lexicon(target, LanguagePair(self.language), self.lexicon, sample))

    def with_rules(self, lexicon: Lexicon) -> Lexicon:
        return ruled_lexicon(lexicon, self.tag_set, self.rules)

    def read_rules(self, path: StrPath) -> RulesSheet:
        return read_rules(path, self.connectives, self.writable, self.inventory)

    def read_thresholds(self, path: StrPath) -> dict[str, float]:
        """From a sheet of rules that sets nothing else, or nothing that this model lacks."""
        sheet = self.read_rules(path)
        own = {rule._replace(threshold=None) for rule in self.rules}
        for rule in sheet.rules:
            if (rule.context or rule.prefer or rule.never) and rule._replace(threshold=None) not in own:
                raise sheet.error(rule, "this rule is no threshold; give the sheet to mtconn-rewrite --rules")
        if not sheet.rules:
            raise MtconnError(f"{path}: no thresholds; add a row for each connective under the header")
        return thresholds_of(sheet.rules)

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
