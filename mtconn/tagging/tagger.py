"""Labelling the connectives of tokenised lines."""

import re
from collections.abc import Sequence
from functools import cached_property

from mtconn.classifier.model import best_class
from mtconn.classifier.storage import load_model
from mtconn.classifier.thresholds import read_thresholds
from mtconn.features.groups import needs_of
from mtconn.features.occurrence import Occurrence
from mtconn.features.parsing import add_trees
from mtconn.features.translation import add_translation
from mtconn.files.reading import StrPath
from mtconn.spotting.lexicon import Lexicon, load_lexicon
from mtconn.tagging.decision import TagDecision
from mtconn.tagging.formats import suffix
from mtconn.text.connectives import GAP, ConnectiveSpan
from mtconn.text.english import AMBIGUOUS
from mtconn.text.sentence import Sentence
from mtconn.text.tags import NOT_CONNECTIVE, known_tags, sense_as_tag, tag_for


class Tagger:
    """A classifier, loaded once.

    `model` is a shipped name or a file. A label is used from the model's own confidence threshold, unless
    `threshold` gives one for all connectives or the file `thresholds` gives one for each.
    `all_labels` writes every sense, for training Moses, instead of the tags that rewritten tables know.
    `target` is the lexicon in which `pt-plus` looks up the baseline's translations.
    """

    def __init__(
        self,
        model: StrPath = "eu",
        *,
        threshold: float | None = None,
        thresholds: StrPath | None = None,
        all_labels: bool = False,
        target: StrPath = "fr",
    ) -> None:
        self._model = load_model(model)
        self._inventory = self._model.inventory
        self._needs = needs_of(self._model.groups)
        self._target = target
        # Rewritten tables know English tags only.
        self._all_labels = all_labels or self._model.language != "en"
        self._thresholds = {
            connective: profile.threshold if threshold is None else threshold
            for connective, profile in self._model.profiles.items()
        } | (read_thresholds(thresholds, self._inventory.connectives) if thresholds else {})

    @property
    def language(self) -> str:
        """The code of the language that the model labels."""
        return self._model.language

    @property
    def connectives(self) -> tuple[str, ...]:
        """The words that the model labels."""
        return self._inventory.connectives

    @property
    def needs_translation(self) -> bool:
        """Whether lines must come with a baseline system's translation."""
        return "translation" in self._needs

    def tag(self, line: str, translation: str | None = None) -> str:
        """The line in the suffix format: `since_CAUSE it rained`."""
        return suffix(line, self.label(line, translation))

    def label(self, line: str, translation: str | None = None) -> list[TagDecision]:
        """A label for every span in the line."""
        return self.label_all([line], None if translation is None else [translation])[0]

    def has_candidate(self, line: str) -> bool:
        """Whether the line holds a word that the model labels."""
        return self._inventory.may_occur(line) and bool(self._inventory.find(Sentence.of(line).words))

    def label_all(self, lines: Sequence[str], translations: Sequence[str] | None = None) -> list[list[TagDecision]]:
        """`label` for many lines, which is faster for models that parse."""
        found = {}
        for index in self._inventory.lines_to_search(lines):
            sentence = Sentence.of(lines[index])
            if spans := self._inventory.find(sentence.words):
                found[index] = sentence, spans
        if "parse" in self._needs:
            add_trees([sentence for sentence, _ in found.values()], self.language)
        labels: list[list[TagDecision]] = [[] for _ in lines]
        for index, (sentence, spans) in found.items():
            if self.needs_translation and translations:
                add_translation(sentence, translations[index], self._lexicon)
            # A tag hides its word from the features of others, so a tagged line is left as it is.
            taggable = "_" not in lines[index] or not self._tagged.search(lines[index])
            labels[index] = [self._label(sentence, span, taggable) for span in spans]
        return labels

    def _label(self, sentence: Sentence, span: ConnectiveSpan, taggable: bool) -> TagDecision:
        connective, start, end, paired = span
        probabilities = self._model.predict(Occurrence(sentence, span))
        by_tag: dict[str, float] = {}
        for name, probability in probabilities.items():
            if taggable and (tag := self._tag_for(connective, name)):
                by_tag[tag] = by_tag.get(tag, 0.0) + probability
        best = best_class(probabilities)
        confidence = probabilities[best]
        likeliest = self._tag_for(connective, best) if taggable else None
        tag = likeliest if confidence >= self._thresholds[connective] else None
        sense = None if best == NOT_CONNECTIVE else best
        return TagDecision(start, end, connective, sense, tag, confidence, probabilities, likeliest, by_tag, paired)

    def _tag_for(self, connective: str, sense: str) -> str | None:
        if sense == NOT_CONNECTIVE:
            return None
        return sense_as_tag(sense) if self._all_labels else tag_for(connective, sense)

    @cached_property
    def _lexicon(self) -> Lexicon:
        return load_lexicon(self._target)

    @cached_property
    def _tagged(self) -> re.Pattern[str]:
        names = (*AMBIGUOUS.connectives, *self._inventory.connectives)
        words = {name.partition(GAP)[0].split()[-1] for name in names}
        endings = {word if word.isascii() else word[-1] for word in words}
        tags = {*map(sense_as_tag, self._model.senses), *(tag for tags in known_tags().values() for tag in tags)}
        return re.compile("(?:{})_(?:{})".format(*("|".join(map(re.escape, each)) for each in (endings, tags))))
