"""The steps between a plain paragraph and the decoder, and back."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mtconn.errors import MtconnError
from mtconn.tagging.decisions import TagDecision
from mtconn.tagging.formats import LabelledLines, Writer
from mtconn.tagging.tagger import Tagger
from mtconn.text.casing import LOWER, capitalise, copy_capitals
from mtconn.text.conventions import Preparation
from mtconn.text.documents import Paragraph, Passage
from mtconn.text.forms import is_tokenised
from mtconn.text.preparation import detokeniser, rejoined, untokenised
from mtconn.text.sentences import ends_sentence, join_sentences, sentence_spans
from mtconn.text.tags import default_tag_set
from mtconn.text.tokens import replace_spans, split_tokens, without_factors
from mtconn.text.verbatim import Verbatim, find_verbatim, hide, restore, with_placeholders_of

# Moses's memory grows with the square of a sentence's length.
_LONGEST_SENTENCE = 200
_PAUSES = {",", ";", ":", ".", "?", "!", "，", "。"}
# Reordering can bring an abbreviation to the end, where one full stop serves both.
_SECOND_FULL_STOP = re.compile(r"(?<=\w\.) \.$")
_SPACE_BETWEEN_MARKS = re.compile(r"(?<=[!?]) (?=[!?])")
# As in `Sent to: Li`, whose colon a decoder would move to the end.
_FIELD_NAME = re.compile(r"(?:\S+ ){1,3}:(?= .*\w$)")
_WORD = re.compile(r"[^\W_]")


class Piece(NamedTuple):
    """Tokens that are decoded alone, in their own case, so that no word crosses the `marks` before them.

    `marks` are copied. They are None where a field or an overlong sentence was cut.
    """

    marks: str | None
    tokens: str


class SourceSentence(NamedTuple):
    """What finishing a translation needs of its source."""

    pieces: list[Piece]
    hidden: list[str]
    has_capital: bool
    # As in `and/or`, which has no spaces in the translation either.
    has_tight_slash: bool


class SourcePassage(NamedTuple):
    margin: str
    sentences: list[SourceSentence]


SourceParagraph = list[SourcePassage]


class Pipeline(NamedTuple):
    """An untagged model has no `tagger`. `writer` has the format that the decoder reads."""

    preparation: Preparation
    target_language: str
    tagger: Tagger | None
    writer: Writer

    def prepare(
        self, chunks: Iterable[list[Paragraph]], *, splits: bool = True
    ) -> Iterator[tuple[list[SourceParagraph], list[str]]]:
        """For each chunk, what `finish` needs, and a line for the decoder for each piece that has tokens."""
        before = ""
        for chunk in chunks:
            paragraphs = [[self._tokenised(passage, splits) for passage in paragraph] for paragraph in chunk]
            sentences, lines, previous = [], [], []
            for paragraph in paragraphs:
                own = [sentence for passage in paragraph for sentence in passage.sentences]
                before = before if own else ""
                for sentence in own:
                    previous.append(before)
                    before = self.preparation.cased(" ".join(piece.tokens for piece in sentence.pieces if piece.tokens))
                    lines.append(before)
                sentences += own
            labels = self.tagger.label_all(lines, previous=previous, raw=False) if self.tagger else [[] for _ in lines]
            pieces = [piece for each in zip(sentences, lines, labels, strict=True) for piece in _labelled_pieces(*each)]
            yield paragraphs, self.writer.write(LabelledLines([line for line, _ in pieces], [own for _, own in pieces]))

    def finish(self, paragraphs: list[SourceParagraph], translations: list[str]) -> list[str]:
        remaining = iter(translations)

        def finished(passage: SourcePassage) -> str:
            sentences = [self._finished(sentence, remaining) for sentence in passage.sentences]
            return passage.margin + join_sentences(sentences, self.target_language)

        return ["".join(map(finished, paragraph)) for paragraph in paragraphs]

    def _tokenised(self, passage: Passage, splits: bool) -> SourcePassage:
        margin, text = passage
        language = self.preparation.language
        if is_tokenised(text):
            text = untokenised(self.tagger.untagged(text) if self.tagger else text, language)
        spans = find_verbatim(text) if text else []
        sentences = []
        for start, end in sentence_spans(text, language) if splits and text else [(0, len(text))]:
            own = [span.counted_from(start) for span in spans[bisect(spans, (start,)) : bisect(spans, (end,))]]
            plain, hidden = text[start:end], list[str]()
            pieces = list(self._pieces(plain, own, hidden))
            # An item or a fragment that starts with a small letter keeps it.
            is_whole = ends_sentence(plain, language) and not margin.strip() if plain.strip() else False
            words = replace_spans(plain, [(first, last, "") for first, last, is_mark in own if is_mark])
            has_capital = is_whole or not next(filter(str.isalpha, words), "").islower()
            if any(piece.marks or piece.tokens for piece in pieces):
                sentences.append(SourceSentence(pieces, hidden, has_capital, "/" in plain and " / " not in plain))
        return SourcePassage(margin, sentences)

    def _pieces(self, plain: str, spans: list[Verbatim], hidden: list[str]) -> Iterator[Piece]:
        """A sentence, cut at its marks. The spaces beside a mark are copied with it."""
        marks, start, words = "", 0, list[Verbatim]()
        for span in [*spans, Verbatim(len(plain), len(plain), is_mark=True)]:
            if not span.is_mark:
                words.append(span.counted_from(start))
                continue
            text = plain[start : span.start]
            if marks and not _WORD.search(text):
                marks += text
            else:
                if marks and text[:1].isspace():
                    marks += " "
                tokens = self.preparation.tokenised(self.preparation.written_out(hide(text, words, hidden)))
                for number, part in enumerate(_short_parts(tokens)):
                    yield Piece(None if number else marks, part)
                    marks = ""
                marks += " " if tokens and text[-1:].isspace() and span.end > span.start else ""
            marks, start, words = marks + plain[span.start : span.end], span.end, []
        if marks:
            yield Piece(marks, "")

    def _finished(self, source: SourceSentence, translations: Iterator[str]) -> str:
        detokenise, text = detokeniser(self.target_language), ""
        needs_capital = source.has_capital
        for marks, tokens in source.pieces:
            words = _SECOND_FULL_STOP.sub("", without_factors(next(translations))) if tokens else ""
            self._refuse_leaked_tag(tokens, words)
            if _WORD.match(tokens[-1:]):
                # A model of sentences likes to end a heading or a cell with a full stop.
                words = words.removesuffix(" .")
            words = with_placeholders_of(tokens, words)
            if self.preparation.casing == LOWER:
                words = copy_capitals(tokens, words)
            if needs_capital and _WORD.search(words):
                words, needs_capital = capitalise(words), False
            if source.has_tight_slash:
                words = words.replace(" / ", "/")
            plain = detokenise(rejoined(words, self.target_language))
            plain = restore(_SPACE_BETWEEN_MARKS.sub("", plain), source.hidden)
            text = join_sentences([text, plain], self.target_language) if marks is None else text + marks + plain
        return text

    def _refuse_leaked_tag(self, source: str, translation: str) -> None:
        """A tag that the source holds is hidden from the decoder, so any in its answer is the table's fault."""
        tag_set = self.tagger.model.tag_set if self.tagger else default_tag_set(self.preparation.language)
        for word in split_tokens(translation) if "_" in translation else ():
            if tag_set.count_in(word) and word not in source:
                raise MtconnError(
                    f"the decoder wrote the tag {word} in its translation of {source[:40]!r}, so its tables are not "
                    "those that were rewritten for this model; run mtconn-rewrite again, into a new folder"
                )


def _labelled_pieces(
    sentence: SourceSentence, line: str, decisions: list[TagDecision]
) -> Iterator[tuple[str, list[TagDecision]]]:
    """A sentence is cased and tagged whole. An empty piece gives no line: as a lattice, it would stop Moses."""
    tokens, start = split_tokens(line), 0
    for piece in sentence.pieces:
        end = start + len(split_tokens(piece.tokens))
        own = [each for each in decisions if start < each.end <= end]
        if piece.tokens:
            moved = [each._replace(start=max(0, each.start - start), end=each.end - start) for each in own]
            yield " ".join(tokens[start:end]), moved
        start = end


def _short_parts(line: str) -> Iterator[str]:
    """A line, cut after the name of a field, and after punctuation if it is overlong."""
    if name := _FIELD_NAME.match(line):
        yield name[0]
        line = line[name.end() :]
    tokens = split_tokens(line)
    start = 0
    while start < len(tokens):
        end = start + _LONGEST_SENTENCE
        if end < len(tokens):
            after_marks = [position + 1 for position in range(start, end) if tokens[position] in _PAUSES]
            end = max(after_marks, default=end)
        yield " ".join(tokens[start:end])
        start = end
