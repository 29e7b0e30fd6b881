"""The steps between a plain paragraph and the decoder, and back."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from moses_scripts.translation.casing import Casing
from mtconn.tagging.formats import LabelledLines, Writer
from mtconn.tagging.tagger import Tagger
from mtconn.text.casing import capitalise, copy_capitals
from mtconn.text.documents import Paragraph, join_sentences
from mtconn.text.preparation import detokeniser, tokeniser
from mtconn.text.tokens import split_tokens, without_factors

# Moses's memory grows with the square of a sentence's length.
_LONGEST_SENTENCE = 200
_PAUSES = {",", ";", ":", ".", "?", "!", "，", "。"}
# Reordering can bring an abbreviation to the end, where one full stop serves both.
_SECOND_FULL_STOP = re.compile(r"(?<=\w\.) \.$")

_ADDRESS = re.compile(
    r"""(?:https?://|www\.)[^\s<>"“”]*[\w/]  # to its last letter, so that a sentence keeps its punctuation
      | (?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+""",
    re.VERBOSE,
)
# No model knows such a word, so the decoder copies it.
_PLACEHOLDER = re.compile(r"mtconnaddress(\d{1,9})x", re.IGNORECASE)


class SourceSentence(NamedTuple):
    """What finishing a translation needs of its source: the tokens in their own case, and what was hidden."""

    tokens: str
    addresses: list[str]
    # False for a piece of an overlong sentence, but the first.
    is_start: bool


class SourceParagraph(NamedTuple):
    margin: str
    sentences: list[SourceSentence]


class Pipeline(NamedTuple):
    """An untagged model has no `tagger`. `writer` has the format that the decoder reads."""

    source_language: str
    target_language: str
    casing: Casing
    tagger: Tagger | None
    writer: Writer

    def prepare(self, chunks: Iterable[list[Paragraph]]) -> Iterator[tuple[list[SourceParagraph], list[str]]]:
        """For each chunk, what `finish` needs, and a line for the decoder for each sentence."""
        before = ""
        for chunk in chunks:
            paragraphs = list(map(self._tokenised, chunk))
            lines, previous = [], []
            for paragraph in paragraphs:
                if not paragraph.sentences:
                    before = ""
                for sentence in paragraph.sentences:
                    previous.append(before)
                    before = self.casing.apply(sentence.tokens)
                    lines.append(before)
            yield paragraphs, self._tagged(lines, previous)

    def finish(self, paragraphs: list[SourceParagraph], translations: list[str]) -> list[str]:
        remaining = iter(translations)
        lines = []
        for margin, sentences in paragraphs:
            finished = [self._finished(sentence, next(remaining)) for sentence in sentences]
            lines.append(margin + join_sentences(finished, self.target_language))
        return lines

    def _tokenised(self, paragraph: Paragraph) -> SourceParagraph:
        sentences = []
        for plain in paragraph.sentences:
            text, addresses = hide_addresses(plain)
            for number, tokens in enumerate(_pieces(tokeniser(self.source_language)(text))):
                sentences.append(SourceSentence(tokens, addresses, is_start=number == 0))
        return SourceParagraph(paragraph.margin, sentences)

    def _tagged(self, lines: list[str], previous: list[str]) -> list[str]:
        decisions = self.tagger.label_all(lines, previous=previous) if self.tagger else [[] for _ in lines]
        return self.writer.write(LabelledLines(lines, decisions))

    def _finished(self, source: SourceSentence, translation: str) -> str:
        words = _SECOND_FULL_STOP.sub("", without_factors(translation))
        if self.casing.is_lower:
            words = copy_capitals(source.tokens, words)
        if source.is_start:
            words = capitalise(words)
        return restore_addresses(detokeniser(self.target_language)(words), source.addresses)


def _pieces(line: str) -> Iterator[str]:
    """A line, cut after punctuation if it is overlong. An empty one gives none: as a lattice, it would stop Moses."""
    tokens = split_tokens(line)
    start = 0
    while start < len(tokens):
        end = start + _LONGEST_SENTENCE
        if end < len(tokens):
            after_marks = [position + 1 for position in range(start, end) if tokens[position] in _PAUSES]
            end = max(after_marks, default=end)
        yield " ".join(tokens[start:end])
        start = end


def hide_addresses(sentence: str) -> tuple[str, list[str]]:
    addresses: list[str] = []

    def placeholder(address: re.Match[str]) -> str:
        addresses.append(address[0])
        return f" mtconnaddress{len(addresses) - 1}x "

    return _ADDRESS.sub(placeholder, sentence), addresses


def restore_addresses(translation: str, addresses: list[str]) -> str:
    def address(placeholder: re.Match[str]) -> str:
        number = int(placeholder[1])
        return addresses[number] if number < len(addresses) else placeholder[0]

    return _PLACEHOLDER.sub(address, translation)
