"""Labelling the connectives of lines: find them, classify them, and apply the policy."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mtconn.classifier.features.batch import BATCH_SIZE
from mtconn.classifier.features.groups import add_translation
from mtconn.classifier.features.occurrence import Occurrence
from mtconn.classifier.features.syntax import add_trees
from mtconn.classifier.model import Model, read_thresholds
from mtconn.classifier.storage import DEFAULT_MODEL, FOLDER_MODEL, load_model, model_file
from mtconn.errors import MtconnError, check_list, check_probability
from mtconn.io.lines import StrPath
from mtconn.lexicon.lexicon import Lexicon
from mtconn.tagging.decisions import Policy, TagDecision
from mtconn.tagging.formats import in_plain_text, suffix
from mtconn.text.connectives import MOST_ON_A_LINE, TOO_MANY_ON_A_LINE, ConnectiveSpan
from mtconn.text.conventions import Preparation
from mtconn.text.forms import is_tokenised, looks_plain
from mtconn.text.markup import Markup, find_markup, tokenise_around_markup
from mtconn.text.preparation import token_offsets, untokenised
from mtconn.text.tags import TagSet, default_tag_set
from mtconn.text.tokens import Sentence, escape, has_pieces, piece_positions, split_tokens
from mtconn.text.verbatim import find_verbatim, hide, restore

# Python's `open` leaves it on a file's first line.
_BOM = "\ufeff"
# An address, a path or code holds one of these. A date or `1999/62/EC` is cut, as it was in the corpus.
_NAME_SIGN = re.compile(r"[/\\@_`]")
_NUMBER = re.compile(r"[\W\dA-Z]*\d/[\W\dA-Z]*")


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

    Lines may be tokenised or plain: `raw` says which, where they do not show it. Plain ones are first made into
    tokens by `prepare`, as the corpus of a rewritten folder was, and truecased by `truecase_model` if one is given.
    """

    def __init__(
        self,
        model: StrPath | Model = DEFAULT_MODEL,
        *,
        threshold: float | None = None,
        thresholds: StrPath | None = None,
        all_labels: bool = False,
        target: StrPath | None = None,
        truecase_model: StrPath | None = None,
    ) -> None:
        self.model = model if isinstance(model, Model) else load_model(model)
        self._target = target
        self._truecase_model = truecase_model
        self._folder = None if isinstance(model, Model) else _folder_of(model)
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

    def tag(self, line: str, translation: str | None = None, *, previous: str = "", raw: bool | None = None) -> str:
        """The line in the suffix format: `since_CAUSE it rained`. `previous` is the sentence before it."""
        return self.tag_all([line], None if translation is None else [translation], previous=[previous], raw=raw)[0]

    def tag_all(
        self,
        lines: Sequence[str],
        translations: Sequence[str] | None = None,
        *,
        previous: Sequence[str] | None = None,
        raw: bool | None = None,
    ) -> list[str]:
        """`tag` for many lines."""
        bare = _checked_lines(lines)
        if raw or (raw is None and looks_plain(bare)):
            lines = [self.prepare(own) + "\n" * line.endswith("\n") for own, line in zip(bare, lines, strict=True)]
            previous = self._prepared(previous, lines)
        decisions = self.label_all(lines, translations, previous=previous, raw=False)
        return [suffix(line.removeprefix(_BOM), own) for line, own in zip(lines, decisions, strict=True)]

    def tag_text(self, line: str, translation: str | None = None, *, previous: str = "") -> str:
        """A plain line with its tags and no other change: `Since_CAUSE it rained, we left.`"""
        (plain,) = _checked_lines([line])
        if self.is_tagged(plain):
            return line
        tokens = self.prepare(plain, keep_letters=True)
        decisions = self.label(tokens, translation, previous=self.prepare(previous), raw=False)
        offsets = token_offsets(find_markup(plain).text, split_tokens(find_markup(tokens).text))
        return in_plain_text(line.removeprefix(_BOM), offsets, decisions)

    def prepare(self, line: str, *, keep_letters: bool = False) -> str:
        """A plain line as the tokens that the decoder knows. An address, a path or a piece of code is one token.

        With `keep_letters`, no contraction is written out, so that each token can be found in the line.
        """
        if not keep_letters and not find_markup(line).tags:
            line = self._preparation.written_out(untokenised(line, self.language) if is_tokenised(line) else line)
        return tokenise_around_markup(line, self._tokens)

    def label(
        self, line: str, translation: str | None = None, *, previous: str = "", raw: bool | None = None
    ) -> list[TagDecision]:
        """A decision for every connective in the line. Positions count its tokens, without any markup."""
        return self.label_all([line], None if translation is None else [translation], previous=[previous], raw=raw)[0]

    def label_all(
        self,
        lines: Sequence[str],
        translations: Sequence[str] | None = None,
        *,
        previous: Sequence[str] | None = None,
        raw: bool | None = None,
    ) -> list[list[TagDecision]]:
        """`label` for many lines, which is faster."""
        lines = _checked_lines(lines)
        _check_one_for_each("translations", translations, lines)
        _check_one_for_each("previous", previous, lines)
        if raw or (raw is None and looks_plain(lines)):
            lines, previous = list(map(self.prepare, lines)), self._prepared(previous, lines)
        found = [self._find(index, lines[index]) for index in self.model.inventory.lines_to_search(lines)]
        found = [line for line in found if line.spans]
        self._annotate(found, translations, previous)
        decisions: list[list[TagDecision]] = [[] for _ in lines]
        waiting = [(line, span) for line in found for span in line.spans]
        for first in range(0, len(waiting), BATCH_SIZE):
            batch = waiting[first : first + BATCH_SIZE]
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

    def _prepared(self, previous: Sequence[str] | None, lines: Sequence[str]) -> list[str] | None:
        _check_one_for_each("previous", previous, lines)
        return None if previous is None else list(map(self.prepare, previous))

    def _tokens(self, plain: str) -> str:
        hidden: list[str] = []
        spans = find_verbatim(plain) if _NAME_SIGN.search(plain) else []
        words = {span: plain[span.start : span.end] for span in spans if not span.is_mark}
        names = [span for span, word in words.items() if _NAME_SIGN.search(word) and not _NUMBER.fullmatch(word)]
        tokens = self._preparation.cased(self._preparation.tokenised(hide(plain, names, hidden)))
        # Moses cuts at no other space than the ordinary one.
        return restore(tokens, [self._preparation.escaped(escape("\xa0".join(name.split()))) for name in hidden])

    @cached_property
    def _preparation(self) -> Preparation:
        return Preparation.of_folder(self.language, self._folder, self._truecase_model)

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


def _folder_of(model: StrPath) -> Path | None:
    """The rewritten folder that a model comes from. One of the first release holds no model file."""
    file = model_file(model)
    if file.name == FOLDER_MODEL:
        return file.parent
    return Path(model) if Path(model, "moses.ini").is_file() else None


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
