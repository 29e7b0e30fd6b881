"""Labelling the connectives of tokenised lines: find them, classify them, and apply the policy."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from mtconn.classifier.features.groups import add_translation
from mtconn.classifier.features.occurrence import Occurrence
from mtconn.classifier.features.syntax import add_trees
from mtconn.classifier.model import Model, read_thresholds
from mtconn.classifier.storage import DEFAULT_MODEL, load_model
from mtconn.errors import MtconnError, check_list, check_probability
from mtconn.io.lines import StrPath
from mtconn.lexicon.lexicon import Lexicon
from mtconn.tagging.decisions import Policy, TagDecision
from mtconn.tagging.formats import suffix
from mtconn.text.connectives import MOST_ON_A_LINE, TOO_MANY_ON_A_LINE, ConnectiveSpan
from mtconn.text.markup import Markup, find_markup
from mtconn.text.tags import TagSet, default_tag_set
from mtconn.text.tokens import Sentence, has_pieces, piece_positions

# Bounds the memory that a line with very many connectives takes.
_BATCH_SIZE = 256
# Python's `open` leaves it on a file's first line.
_BOM = "\ufeff"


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
        target: StrPath | None = None,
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
        return self.model.connectives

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
        decisions = self.label_all(lines, translations, previous=previous)
        return [suffix(line.removeprefix(_BOM), own) for line, own in zip(lines, decisions, strict=True)]

    def label(self, line: str, translation: str | None = None, *, previous: str = "") -> list[TagDecision]:
        """A decision for every connective in the line. Positions count its tokens, without any markup."""
        return self.label_all([line], None if translation is None else [translation], previous=[previous])[0]

    def label_all(
        self, lines: Sequence[str], translations: Sequence[str] | None = None, *, previous: Sequence[str] | None = None
    ) -> list[list[TagDecision]]:
        """`label` for many lines, which is faster."""
        lines = _checked_lines(lines)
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
                decision = self.policy.decide(span, probabilities, may_tag=span not in line.kept_bare)
                decisions[line.index_in_chunk].append(decision)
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
        spans = self.model.inventory.find(sentence.words)
        if len(spans) > MOST_ON_A_LINE:
            raise MtconnError(f"the line that starts {line[:30]!r} has {TOO_MANY_ON_A_LINE}")
        if spans and has_pieces(markup.text):
            pieces = piece_positions(sentence.tokens)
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
        return self.model.lexicon_for(self._target).required()


def _checked_lines(lines: Sequence[str]) -> list[str]:
    """Lines may come as a file gives them, each with a newline at its end."""
    check_list("lines", lines)
    try:
        text = "".join(lines)
    except TypeError:
        mend = "give tag and label one string, and tag_all and label_all a list"
        raise MtconnError(f"a line is no string; {mend}") from None
    if "\n" not in text and _BOM not in text:
        return list(lines)
    for line in lines:
        if "\n" in line[:-1]:
            raise MtconnError(f"{line[:40]!r} holds several lines; give them to tag_all or label_all as a list")
    return [line.removeprefix(_BOM).removesuffix("\n") for line in lines]


def _check_one_for_each(name: str, items: Sequence[str] | None, lines: Sequence[str]) -> None:
    if items is not None:
        check_list(name, items)
        if len(items) != len(lines):
            raise MtconnError(f"{name} has {len(items)} items for {len(lines)} lines; give one for each")
