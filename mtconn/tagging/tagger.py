"""Labelling the connectives of tokenised lines: find them, classify them, and apply the policy."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from mtconn.arguments import check_list, check_probability
from mtconn.classifier.model import Model
from mtconn.classifier.storage import DEFAULT_MODEL, load_model
from mtconn.classifier.thresholds import read_thresholds
from mtconn.errors import MtconnError
from mtconn.features.occurrence import Occurrence
from mtconn.features.parsing import add_trees
from mtconn.features.translation import add_translation
from mtconn.files.reading import StrPath
from mtconn.spotting.lexicon import DEFAULT_TARGET, Lexicon
from mtconn.tagging.decision import TagDecision
from mtconn.tagging.formats import suffix
from mtconn.tagging.policy import Policy
from mtconn.text import subwords
from mtconn.text.connectives import MOST_ON_A_LINE, TOO_MANY_ON_A_LINE, ConnectiveSpan
from mtconn.text.markup import Markup, find_markup
from mtconn.text.sentence import Sentence
from mtconn.text.tag_set import TagSet, default_tag_set

# Bounds the memory that a line with very many connectives takes.
_BATCH_SIZE = 256


class _Found(NamedTuple):
    """A line that has connectives. Those in `kept_bare` get a sense but no tag."""

    index_in_chunk: int
    sentence: Sentence
    spans: list[ConnectiveSpan]
    kept_bare: set[ConnectiveSpan]


class Tagger:
    """A model, loaded once.

    `model` is a shipped name, a file or a rewritten folder. A tag is written from the model's own threshold, unless
    `threshold` gives one for all connectives or the file `thresholds` gives one for each.
    `all_labels` writes every sense, for training Moses, instead of the tags that rewritten tables know.
    `target` is the lexicon in which `pt-plus` looks up the baseline's translations.
    """

    def __init__(
        self,
        model: StrPath | Model = DEFAULT_MODEL,
        *,
        threshold: float | None = None,
        thresholds: StrPath | None = None,
        all_labels: bool = False,
        target: StrPath = DEFAULT_TARGET,
    ) -> None:
        self.model = model if isinstance(model, Model) else load_model(model)
        self._target = target
        self._needs = self.model.classifier.needs
        limits = dict(self.model.thresholds)
        if threshold is not None:
            check_probability("threshold", threshold)
            limits = dict.fromkeys(self.connectives, threshold)
        if thresholds:
            limits |= read_thresholds(thresholds, self.connectives)
        self.policy = Policy(self.model.every_sense if all_labels else self.model.tag_set, limits)

    @property
    def language(self) -> str:
        """The code of the language that the model labels."""
        return self.model.language

    @property
    def connectives(self) -> tuple[str, ...]:
        """The words that the model labels."""
        return self.model.classifier.connectives

    @property
    def needs_translation(self) -> bool:
        """Whether lines must come with a baseline system's translation."""
        return "translation" in self._needs

    def tag(self, line: str, translation: str | None = None, *, previous: str = "") -> str:
        """The line in the suffix format: `since_CAUSE it rained`. `previous` is the sentence before it."""
        return self.tag_all([line], None if translation is None else [translation], previous=[previous])[0]

    def tag_all(
        self, lines: Sequence[str], translations: Sequence[str] | None = None, *, previous: Sequence[str] | None = None
    ) -> list[str]:
        """`tag` for many lines."""
        lines = _without_bom(lines)
        decisions = self.label_all(lines, translations, previous=previous)
        return list(map(suffix, lines, decisions))

    def label(self, line: str, translation: str | None = None, *, previous: str = "") -> list[TagDecision]:
        """A decision for every connective in the line. Positions count its tokens, without any markup."""
        return self.label_all([line], None if translation is None else [translation], previous=[previous])[0]

    def label_all(
        self, lines: Sequence[str], translations: Sequence[str] | None = None, *, previous: Sequence[str] | None = None
    ) -> list[list[TagDecision]]:
        """`label` for many lines, which is faster."""
        lines = _without_newlines(_without_bom(lines))
        _check_one_for_each("translations", translations, lines)
        _check_one_for_each("previous", previous, lines)
        found = [self._find(index, lines[index]) for index in self.model.inventory.lines_to_search(lines)]
        found = [line for line in found if line.spans]
        self._annotate(found, translations, previous)
        decisions: list[list[TagDecision]] = [[] for _ in lines]
        waiting = [(line, span) for line in found for span in line.spans]
        for first in range(0, len(waiting), _BATCH_SIZE):
            batch = waiting[first : first + _BATCH_SIZE]
            answers = self.model.classifier.predict([Occurrence(line.sentence, span) for line, span in batch])
            for (line, span), probabilities in zip(batch, answers, strict=True):
                decisions[line.index_in_chunk].append(
                    self.policy.decide(span, probabilities, span not in line.kept_bare)
                )
        return decisions

    def has_candidate(self, line: str) -> bool:
        """Whether the line holds a word that the model labels."""
        return self.model.inventory.may_occur(line) and bool(self._find(0, line.removesuffix("\n")).spans)

    def is_tagged(self, line: str) -> bool:
        """Whether a connective of the line has a tag already."""
        return "_" in line and self.untagged(line) != line

    def untagged(self, line: str) -> str:
        """The line without the tags on its connectives."""
        if "_" in line:
            for tag_set in self._recognised_tags:
                line = tag_set.remove_from(line)
        return line

    def _find(self, index: int, line: str) -> _Found:
        markup = find_markup(line)
        sentence = Sentence.of(markup.text)
        spans = self.model.find(sentence.words)
        if len(spans) > MOST_ON_A_LINE:
            raise MtconnError(f"the line that starts {line[:30]!r} has {TOO_MANY_ON_A_LINE}")
        if spans and subwords.has_pieces(markup.text):
            pieces = subwords.pieces(sentence.tokens)
            spans = [span for span in spans if pieces.isdisjoint(span.positions)]
        return _Found(index, sentence, spans, self._kept_bare(spans, markup))

    def _kept_bare(self, spans: list[ConnectiveSpan], markup: Markup) -> set[ConnectiveSpan]:
        # A tag hides its word from the features of others, so a tagged line is left as it is.
        if self.is_tagged(markup.text):
            return set(spans)
        bare = set()
        if markup.tags:
            protected, interrupted = markup.protected_tokens(), markup.tokens_after_tags()
            for span in spans:
                if protected.intersection(span.positions) or interrupted.intersection(range(span.start + 1, span.end)):
                    bare.add(span)
        return bare

    def _annotate(
        self, found: list[_Found], translations: Sequence[str] | None, previous: Sequence[str] | None
    ) -> None:
        """Add what the classifier needs besides the words."""
        if "parse" in self._needs:
            add_trees([line.sentence for line in found], self.language)
        for index, sentence, _, _ in found:
            if self.needs_translation and translations:
                add_translation(sentence, translations[index], self._lexicon)
            if "context" in self._needs and previous and previous[index].strip():
                before = find_markup(previous[index].removesuffix("\n")).text
                sentence.previous = Sentence.of(self.untagged(before))

    @cached_property
    def _recognised_tags(self) -> list[TagSet]:
        """This model's tags, and those that a shipped one may have written."""
        return [self.model.tag_set, self.model.every_sense, default_tag_set(self.language)]

    @cached_property
    def _lexicon(self) -> Lexicon:
        return self.model.lexicon_for(self._target)


def _without_bom(lines: Sequence[str]) -> Sequence[str]:
    """Python's `open` leaves a file's BOM on its first line."""
    check_list("lines", lines)
    copy = list(lines)
    if copy and isinstance(copy[0], str):
        copy[0] = copy[0].removeprefix("\ufeff")
    return copy


def _without_newlines(lines: Sequence[str]) -> Sequence[str]:
    """Lines may come as a file gives them, each with a newline at its end."""
    try:
        if "\n" not in "".join(lines):
            return lines
    except TypeError:
        raise MtconnError(
            "a line is no string; give tag and label one string, and tag_all and label_all a list"
        ) from None
    lines = [line.removesuffix("\n") for line in lines]
    for line in lines:
        if "\n" in line:
            raise MtconnError(f"{line[:40]!r} holds several lines; give them to tag_all or label_all as a list")
    return lines


def _check_one_for_each(name: str, items: Sequence[str] | None, lines: Sequence[str]) -> None:
    if items is not None:
        check_list(name, items)
        if len(items) != len(lines):
            raise MtconnError(f"{name} has {len(items)} items for {len(lines)} lines; give one for each")
