"""A model: a classifier, with all that a tagger and a table must agree on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from mtconn.classifier.protocol import Classifier
from mtconn.errors import MtconnError
from mtconn.files.reading import StrPath
from mtconn.spotting.fit import Fit, LexiconFit
from mtconn.spotting.lexicon import DEFAULT_TARGET, Lexicon, load_lexicon
from mtconn.spotting.ratio_fit import RatioFit
from mtconn.text.connectives import ConnectiveSpan, Inventory
from mtconn.text.tag_set import TagSet


@dataclass(frozen=True)
class Model:
    """`thresholds` has the least probability of a tag, by connective; 0 where it has none.

    A model that was made for one target language has its `lexicon`, and a learnt one its `ratios` too.
    """

    tag_set: TagSet
    classifier: Classifier
    thresholds: Mapping[str, float] = field(default_factory=dict)
    lexicon: Lexicon | None = None
    ratios: RatioFit | None = None

    @property
    def language(self) -> str:
        """The code of the source language."""
        return self.classifier.language

    @cached_property
    def inventory(self) -> Inventory:
        """The classifier's connectives, and the phrases that hide one."""
        return Inventory([*self.classifier.connectives, *self._hiding], self.language)

    def find(self, words: Sequence[str]) -> list[ConnectiveSpan]:
        """The occurrences to classify among a sentence's `plain_words`."""
        spans = self.inventory.find(words)
        return [span for span in spans if span.connective not in self._hiding] if self._hiding else spans

    @cached_property
    def writable(self) -> TagSet:
        """The part of the tag set that the classifier's answers can reach."""
        senses: dict[str, dict[str, tuple[str, ...]]] = {connective: {} for connective in self._hiding}
        for connective in self.classifier.connectives:
            tags = sorted(tag for tag in self._outcomes(connective) if tag)
            senses[connective] = {tag: self.tag_set.senses[connective][tag] for tag in tags}
        return TagSet(self.language, senses)

    @cached_property
    def every_sense(self) -> TagSet:
        """A tag for each of the classifier's senses, for a system that is trained on tagged text."""
        return senses_as_tags(self.classifier)

    def always_tags(self, connective: str) -> bool:
        """Whether every class of a connective has a tag, so that only a threshold can leave it bare."""
        return connective in self.classifier.connectives and None not in self._outcomes(connective)

    def lexicon_for(self, target: StrPath = DEFAULT_TARGET) -> Lexicon:
        """The lexicon that `target` names. The default stands for the model's own, if it has one."""
        if self.lexicon and self._is_own(target):
            return self.lexicon
        lexicon = load_lexicon(target)
        if lexicon.source_language == self.language:
            return lexicon
        if target == DEFAULT_TARGET:
            return Lexicon([], lexicon.language, self.language)
        raise MtconnError(
            f"the lexicon {target} translates from {lexicon.source_language}, but the model reads {self.language}; "
            f"give a lexicon with the line '# source: {self.language}' above its header"
        )

    def fit_for(self, target: StrPath = DEFAULT_TARGET) -> Fit:
        """What decides the tags of a table's entries, with `target` as in `lexicon_for`."""
        if self.ratios and self._is_own(target):
            return self.ratios
        lexicon = self.lexicon_for(target)
        writable = set(self.writable.pairs)
        for translation in lexicon.translations:
            if any((translation.connective, tag) in writable for tag in translation.tags_in(self.tag_set)):
                return LexiconFit(lexicon, self.writable)
        raise MtconnError(
            f"the lexicon {target} translates none of this model's tags; give its own lexicon with --target, "
            "or learn a model for this language pair with mtconn-learn"
        )

    def _is_own(self, target: StrPath) -> bool:
        return target == DEFAULT_TARGET or (self.lexicon is not None and target == self.lexicon.language)

    def _outcomes(self, connective: str) -> set[str | None]:
        return {self.tag_set.tag_for(connective, name) for name in self.classifier.classes_of(connective)}

    @cached_property
    def _hiding(self) -> frozenset[str]:
        untagged = frozenset(name for name in self.tag_set.connectives if not self.tag_set.tags_of(name))
        return untagged.difference(self.classifier.connectives)


def senses_as_tags(classifier: Classifier) -> TagSet:
    """The tag set with a tag for every sense that a classifier can give."""
    classes = {connective: classifier.classes_of(connective) for connective in classifier.connectives}
    return TagSet.of_senses(classifier.language, classes)
