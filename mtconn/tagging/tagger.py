"""Labelling the connectives of lines: find them, classify them, and apply the rules and thresholds."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mtconn.classifier.features.batch import BATCH_SIZE
from mtconn.classifier.features.groups import add_translation
from mtconn.classifier.features.occurrence import Occurrence
from mtconn.classifier.features.syntax import add_trees
from mtconn.classifier.model import Model
from mtconn.classifier.storage import DEFAULT_MODEL, FOLDER_MODEL, load_model, model_file
from mtconn.errors import MtconnError, check_list, check_probability
from mtconn.io.lines import StrPath
from mtconn.lexicon.house_rules import name_of, overruled, thresholds_of
from mtconn.lexicon.lexicon import Lexicon
from mtconn.tagging.contexts import Contexts
from mtconn.tagging.decisions import IN_THE_INPUT, Policy, TagDecision
from mtconn.tagging.formats import in_plain_text, suffix
from mtconn.tagging.written_tags import WrittenTags
from mtconn.text.connectives import MOST_ON_A_LINE, TOO_MANY_ON_A_LINE, ConnectiveSpan
from mtconn.text.conventions import Preparation
from mtconn.text.forms import is_plain, is_tokenised
from mtconn.text.markup import Markup, find_markup, tokenise_around_markup
from mtconn.text.preparation import token_offsets, untokenised
from mtconn.text.tags import NOT_CONNECTIVE, default_tag_set
from mtconn.text.tokens import (
    Sentence,
    escape,
    has_pieces,
    is_factored,
    piece_positions,
    replace_spans,
    split_tokens,
    token_spans,
)
from mtconn.text.verbatim import find_verbatim, hide, restore

# Python's `open` leaves it on a file's first line.
_BOM = "\ufeff"
# An address, a path or code holds one of these. A date or `1999/62/EC` is cut, as it was in the corpus.
_NAME_SIGN = re.compile(r"[/\\@_`]")
_NUMBER = re.compile(r"[\W\dA-Z]*\d/[\W\dA-Z]*")
# A segmenter cuts a tag off its word.
_LOOSE_TAG = re.compile(r"(?<=[\u2e80-\u9fff]) (?=_[A-Z])")


class _Found(NamedTuple):
    """A line that has connectives. Those in `kept_bare` get a sense but no tag; those in `fixed` need no classifier."""

    index_in_chunk: int
    sentence: Sentence
    spans: list[ConnectiveSpan]
    kept_bare: set[ConnectiveSpan]
    fixed: list[TagDecision]


class Tagger:
    """A model, loaded once.

    `model` is a shipped name, a file or a rewritten folder. A tag is written from the model's own threshold, unless
    `threshold` gives one for all connectives or the file `thresholds` gives one for each.
    `all_labels` writes every sense, for training Moses, instead of the tags that rewritten tables know.
    `target` is the lexicon in which `pt-plus` looks up the baseline's translations.

    Each line may be tokenised or plain: `raw` says which, where it does not show it. A plain one is first made into
    tokens by `prepare`, as the corpus of a rewritten folder was, and truecased by `truecase_model` if one is given.
    A tag that a line already has is obeyed.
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
        limits = overruled(self.model.thresholds, thresholds_of(self.model.rules))
        if threshold is not None:
            check_probability("threshold", threshold)
            limits = overruled(limits, dict.fromkeys(self.connectives, threshold))
        if thresholds:
            limits = overruled(limits, self.model.read_thresholds(thresholds))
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
        translations = None if translation is None else [translation]
        return self.tag_all([line], translations, previous=[previous], raw=raw)[0]

    def tag_all(
        self,
        lines: Sequence[str],
        translations: Sequence[str] | None = None,
        *,
        previous: Sequence[str] | None = None,
        raw: bool | None = None,
    ) -> list[str]:
        """`tag` for many lines."""
        tokenised = self._as_tokens(lines, raw)
        before = None if previous is None else self._as_tokens(previous, raw, "previous")
        decisions = self.label_all(tokenised, translations, previous=before, raw=False)
        tagged = []
        for line, tokens, own in zip(lines, tokenised, decisions, strict=True):
            ending = "\n" if line.endswith("\n") else ""
            tagged.append(suffix(self.for_decoder(tokens), own) + ending)
        return tagged

    def tag_text(self, line: str, translation: str | None = None, *, previous: str = "") -> str:
        """A plain line with its tags and no other change: `Since_CAUSE it rained, we left.`"""
        (plain,) = _checked_lines([line])
        tokens = self.prepare(plain, keep_letters=True)
        decisions = self.label(tokens, translation, previous=self.prepare(previous), raw=False)
        offsets = token_offsets(find_markup(plain).text, split_tokens(find_markup(tokens).text))
        return in_plain_text(line.removeprefix(_BOM), offsets, decisions)

    def prepare(self, line: str, *, keep_letters: bool = False) -> str:
        """A plain line as the tokens that the decoder knows. An address, a path or a piece of code is one token.

        With `keep_letters`, no contraction is written out, so that each token can be found in the line.
        """
        if not keep_letters and not find_markup(line).tags:
            plain = untokenised(line, self.language) if is_tokenised(line) else line
            line = self._preparation.written_out(plain)
        return tokenise_around_markup(line, self._tokens)

    def label(
        self, line: str, translation: str | None = None, *, previous: str = "", raw: bool | None = None
    ) -> list[TagDecision]:
        """A decision for every connective in the line. Positions count its tokens, without any markup."""
        translations = None if translation is None else [translation]
        return self.label_all([line], translations, previous=[previous], raw=raw)[0]

    def label_all(
        self,
        lines: Sequence[str],
        translations: Sequence[str] | None = None,
        *,
        previous: Sequence[str] | None = None,
        raw: bool | None = None,
    ) -> list[list[TagDecision]]:
        """`label` for many lines, which is faster."""
        lines = self._as_tokens(lines, raw)
        _check_one_for_each("translations", translations, lines)
        _check_one_for_each("previous", previous, lines)
        if previous is not None and "context" in self._needs:
            previous = self._as_tokens(previous, raw)
        with_tags = [index for index, line in enumerate(lines) if "_" in line]
        searched = sorted({*self.model.inventory.lines_to_search(lines), *with_tags})
        found = [self._find(index, lines[index]) for index in searched]
        to_classify = [line for line in found if line.spans]
        self._annotate(to_classify, translations, previous)
        decisions: list[list[TagDecision]] = [[] for _ in lines]
        waiting = [(line, span) for line in to_classify for span in line.spans]
        for first in range(0, len(waiting), BATCH_SIZE):
            batch = waiting[first : first + BATCH_SIZE]
            answers = self.model.classifier.predict([Occurrence(line.sentence, span) for line, span in batch])
            for (line, span), probabilities in zip(batch, answers, strict=True):
                decision = self.policy.decide(span, probabilities, may_tag=span not in line.kept_bare)
                decisions[line.index_in_chunk].append(decision)
        for line in found:
            if line.fixed:
                own = [*decisions[line.index_in_chunk], *line.fixed]
                decisions[line.index_in_chunk] = sorted(own, key=lambda decision: decision.start)
        return decisions

    def has_candidate(self, line: str) -> bool:
        """Whether the line holds a word that the classifier is asked about."""
        return self.model.inventory.may_occur(line) and bool(self._find(0, line.removesuffix("\n")).spans)

    def untagged(self, line: str) -> str:
        """The line without the tags on its connectives."""
        if "_" not in line:
            return line
        written = self.written_tags.find(find_markup(line).text)
        return replace_spans(line, [(each.start, each.end, "") for each in written])

    def unknown_tag_in(self, line: str) -> str | None:
        """What is wrong, if a line has a tag that the tables made for this model lack."""
        # A model that was made for no table cannot know what the user's table has.
        if not (self._folder or self.model.lexicon):
            return None
        known = (self.policy.tag_set, default_tag_set(self.language))
        for written in self.written_tags.find(find_markup(line).text):
            if not any(self.written_tags.is_in(tag_set, written) for tag_set in known):
                own = ", ".join(self.policy.tag_set.tags_by_word.get(written.word, ()))
                mend = f"write one of {own}" if own else "remove it"
                return f"the model has no tag {written.tag} for {written.word}; {mend}"
        return None

    def for_decoder(self, tokens: str) -> str:
        """A tokenised line without its tags, and with each bar escaped that separates no factors."""
        line = self.untagged(tokens)
        if "|" not in line:
            return line
        text = find_markup(line).text
        # Only the system can tell whether a lone `yes|no` has a factor.
        if is_factored(text) and (len(split_tokens(text)) > 1 or self._preparation.may_have_factors):
            return line
        return replace_spans(line, [(*bar.span(), escape("|")) for bar in re.finditer(r"\|", text)])

    @cached_property
    def written_tags(self) -> WrittenTags:
        return WrittenTags(self.language, [self.model.tag_set, self.model.every_sense])

    def _as_tokens(self, lines: Sequence[str], raw: bool | None, name: str = "lines") -> list[str]:
        check_list(name, lines)
        checked = _checked_lines(lines)
        if raw is False:
            return checked
        return [self.prepare(line) if raw or is_plain(line) else line for line in checked]

    def _tokens(self, plain: str) -> str:
        names = []
        for span in find_verbatim(plain) if _NAME_SIGN.search(plain) else ():
            word = plain[span.start : span.end]
            if not span.is_mark and _NAME_SIGN.search(word) and not _NUMBER.fullmatch(word):
                names.append(span)
        hidden: list[str] = []
        tokens = self._preparation.cased(self._preparation.tokenised(hide(plain, names, hidden)))
        restored = restore(tokens, list(map(self._preparation.as_one_token, hidden)))
        return _LOOSE_TAG.sub("", restored) if hidden else restored

    @cached_property
    def _preparation(self) -> Preparation:
        return Preparation.of_folder(self.language, self._folder, self._truecase_model)

    def _find(self, index: int, line: str) -> _Found:
        written = self._written_in(line) if "_" in line else {}
        markup = find_markup(self.untagged(line) if written else line)
        sentence = Sentence.of(markup.text)
        spans = self.model.inventory.find(sentence.words)
        if len(spans) > MOST_ON_A_LINE:
            raise MtconnError(f"the line that starts {line[:30]!r} has {TOO_MANY_ON_A_LINE}")
        if spans and has_pieces(markup.text):
            pieces = piece_positions(sentence.tokens)
            spans = [span for span in spans if pieces.isdisjoint(span.positions)]
        kept_bare = _cut_or_translated(spans, markup) if markup.tags else set()
        fixed = self._fixed(sentence, spans, written) if written or self._contexts else {}
        if not fixed:
            return _Found(index, sentence, spans, kept_bare, [])
        fixed = {span: decision for span, decision in fixed.items() if span not in kept_bare}
        return _Found(index, sentence, [span for span in spans if span not in fixed], kept_bare, list(fixed.values()))

    def _written_in(self, line: str) -> dict[int, str]:
        """The tags of a line, by the positions of their tokens."""
        if problem := self.unknown_tag_in(line):
            raise MtconnError(f"the line that starts {line[:30]!r}: {problem}")
        text = find_markup(line).text
        token_ends = [end for _, end in token_spans(text)]
        return {bisect_left(token_ends, written.end): written.tag for written in self.written_tags.find(text)}

    def _fixed(
        self, sentence: Sentence, spans: list[ConnectiveSpan], written: dict[int, str]
    ) -> dict[ConnectiveSpan, TagDecision]:
        """The decisions that house rules make, and then those of the line's own tags."""
        fixed = {}
        for span in spans:
            if rule := self._contexts.rule_for(sentence.words, span):
                tag = None if rule.tag == NOT_CONNECTIVE else rule.tag
                fixed[span] = TagDecision.fixed(span, tag, name_of(rule))
        by_last_token = {span.end - 1: span for span in spans} if written else {}
        for position, tag in written.items():
            span = by_last_token.get(position) or ConnectiveSpan(sentence.words[position], position, position + 1)
            fixed[span] = TagDecision.fixed(span, tag, IN_THE_INPUT)
        return fixed

    def _annotate(
        self, found: list[_Found], translations: Sequence[str] | None, previous: Sequence[str] | None
    ) -> None:
        if "parse" in self._needs:
            add_trees([line.sentence for line in found], self.language)
        if self.needs_translation and translations:
            for line in found:
                add_translation(line.sentence, translations[line.index_in_chunk], self._lexicon)
        if "context" in self._needs and previous:
            for line in found:
                before = previous[line.index_in_chunk]
                if before.strip():
                    line.sentence.previous = Sentence.of(find_markup(self.untagged(before)).text)

    @cached_property
    def _contexts(self) -> Contexts:
        return Contexts(self.model.rules, self.model.inventory)

    @cached_property
    def _lexicon(self) -> Lexicon:
        return self.model.lexicon_for(self._target).required()


def _cut_or_translated(spans: list[ConnectiveSpan], markup: Markup) -> set[ConnectiveSpan]:
    """The connectives that markup interrupts, or gives a translation."""
    translated = markup.protected_tokens()
    after_markup = markup.tokens_after_tags()
    return {
        span
        for span in spans
        if translated.intersection(span.positions) or after_markup.intersection(range(span.start + 1, span.end))
    }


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
