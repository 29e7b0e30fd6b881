"""From a document's paragraphs to tagged lines for the decoder."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mtconn.errors import MtconnError, describe
from mtconn.tagging.decisions import TagDecision
from mtconn.tagging.formats import LabelledLines
from mtconn.tagging.tagger import Tagger
from mtconn.tagging.written_tags import WrittenTags
from mtconn.text.conventions import Preparation
from mtconn.text.documents import Paragraph, Passage, as_line
from mtconn.text.forms import is_tokenised
from mtconn.text.markdown import Verbatim
from mtconn.text.preparation import untokenised
from mtconn.text.sentences import ends_sentence, sentence_spans
from mtconn.text.tokens import split_tokens
from mtconn.text.verbatim import blanked, find_verbatim, hide, restore, spans_within

# Moses's memory grows with the square of a sentence's length.
_LONGEST_SENTENCE = 200
_PAUSES = {",", ";", ":", ".", "?", "!", "，", "。"}
# As in `Sent to: Li`, whose colon a decoder would move to the end.
_FIELD_NAME = re.compile(r"(?:\S+ ){1,3}:(?= .*\w$)")
_BESIDE_MARKS = " ,;:.!?()"
_WORD = re.compile(r"[^\W_]")


class Piece(NamedTuple):
    """Tokens that are decoded alone, in their own case, so that no word crosses the `marks` before them.

    `marks` are copied. They are None where a field or an overlong sentence was cut.
    `before` and `after` are the punctuation and spaces between the tokens' words and the marks beside them.
    """

    marks: str | None
    tokens: str
    before: str = ""
    after: str = ""


class SourceSentence(NamedTuple):
    """What finishing a translation needs of its source. `hidden` has the text behind each placeholder."""

    text: str
    pieces: list[Piece]
    hidden: list[str]
    has_capital: bool


class SourcePassage(NamedTuple):
    margin: str
    sentences: list[SourceSentence]


class TaggedWord(NamedTuple):
    """A connective of a source `sentence`, whose translation is on a 1-based `line`.

    `tag` is None if the word stayed bare. `confidence` is the probability of its likeliest tag.
    """

    line: int
    sentence: str
    connective: str
    tag: str | None
    confidence: float


class Prepared(NamedTuple):
    """Some paragraphs: as lines of the `source`, as `passages`, and as a labelled line for each piece with tokens."""

    source: list[str]
    passages: list[list[SourcePassage]]
    pieces: LabelledLines
    words: list[TaggedWord]


class _Placed(NamedTuple):
    """A sentence on a 1-based `line` of the translation, with its cased `tokens` and those of the `previous` one."""

    line: int
    sentence: SourceSentence
    tokens: str
    previous: str


class Pipeline:
    """Splits, tokenises, cases and tags. An untagged model has no `tagger`."""

    def __init__(self, preparation: Preparation, tagger: Tagger | None) -> None:
        self.preparation = preparation
        self.tagger = tagger
        self._written = tagger.written_tags if tagger else WrittenTags(preparation.language)

    def prepare(self, chunks: Iterable[list[Paragraph]], name: object, *, splits: bool) -> Iterator[Prepared]:
        """Unless it `splits` them, each passage is one sentence. An error calls the document `name`."""
        before = ""
        first_line = 1
        for chunk in chunks:
            passages = [[self._tokenised(passage, name, splits) for passage in paragraph] for paragraph in chunk]
            placed = []
            for number, paragraph in enumerate(passages, first_line):
                sentences = [sentence for passage in paragraph for sentence in passage.sentences]
                if not sentences:
                    # A blank line ends the context.
                    before = ""
                for sentence in sentences:
                    tokens = self.preparation.cased(" ".join(piece.tokens for piece in sentence.pieces if piece.tokens))
                    placed.append(_Placed(number, sentence, tokens, before))
                    before = tokens
            prepared = Prepared(list(map(as_line, chunk)), passages, LabelledLines([], []), [])
            for each, decisions in zip(placed, self._labels(placed), strict=True):
                _add_pieces(prepared.pieces, each.sentence, self._written.remove_from(each.tokens), decisions)
                prepared.words.extend(_tagged_word(each, decision) for decision in decisions)
            first_line += len(chunk)
            yield prepared

    def _labels(self, placed: list[_Placed]) -> list[list[TagDecision]]:
        """The tagger is shown what the placeholders hide, as a house rule may quote it."""
        if not self.tagger:
            return [[] for _ in placed]
        shown = []
        for each in placed:
            # Without its underscores, no name is taken for a word with a tag.
            names = [self.preparation.as_one_token(text.replace("_", "-")) for text in each.sentence.hidden]
            shown.append(restore(each.tokens, names))
        return self.tagger.label_all(shown, previous=[each.previous for each in placed], raw=False)

    def _tokenised(self, passage: Passage, name: object, splits: bool) -> SourcePassage:
        margin, text, verbatim = passage
        language = self.preparation.language
        if is_tokenised(text):
            text = untokenised(text, language)
            verbatim = find_verbatim(text)
        places = sentence_spans(text, verbatim, language) if splits and text else [(0, len(text))]
        sentences = []
        for start, end in places:
            plain = text[start:end]
            if self.tagger and "_" in plain and (problem := self.tagger.unknown_tag_in(plain)):
                raise MtconnError(f"{describe(name)}, in the sentence that starts {plain[:30]!r}: {problem}")
            spans = spans_within(verbatim, start, end)
            hidden: list[str] = []
            pieces = list(self._pieces(plain, spans, hidden))
            if any(piece.marks or piece.tokens for piece in pieces):
                sentences.append(SourceSentence(plain, pieces, hidden, _has_capital(plain, spans, margin, language)))
        return SourcePassage(margin, sentences)

    def _pieces(self, plain: str, spans: list[Verbatim], hidden: list[str]) -> Iterator[Piece]:
        """A sentence, cut at its marks. What stands between two marks without a word is copied with them."""
        marks = ""
        start = 0
        end_of_sentence = Verbatim(len(plain), len(plain), is_mark=True)
        for mark in (span for span in [*spans, end_of_sentence] if span.is_mark):
            text = plain[start : mark.start]
            is_last = mark is end_of_sentence
            if not _WORD.search(text) and (marks or not is_last):
                marks += text
            else:
                shown = hide(text, spans_within(spans, start, mark.start), hidden)
                parts = list(_short_parts(self._tokens(shown, hidden)))
                for number, part in enumerate(parts, 1):
                    before = text.removesuffix(text.lstrip(_BESIDE_MARKS)) if marks else ""
                    meets_mark = number == len(parts) and not is_last
                    after = text.removeprefix(text.rstrip(_BESIDE_MARKS)) if meets_mark else ""
                    yield Piece(marks if number == 1 else None, part, before, after)
                    marks = ""
            marks += plain[mark.start : mark.end]
            start = mark.end
        if marks:
            yield Piece(marks, "")

    def _tokens(self, text: str, hidden: list[str]) -> str:
        """A word with a tag was hidden from the tokeniser, which would cut it, and now comes back."""
        tokens = self.preparation.tokenised(self.preparation.written_out(text))
        if not hidden:
            return tokens
        kept: list[str] = []
        for token in split_tokens(tokens):
            name = restore(token, hidden)
            # Where words have no spaces between them, only the tag was hidden.
            is_loose = name.startswith("_") and bool(kept)
            word = kept[-1] + name if is_loose else name
            if not self._written.is_tagged_word(word):
                kept.append(token)
                continue
            if is_loose:
                kept.pop()
            # No truecaser knows the word with its tag.
            connective, _, tag = word.rpartition("_")
            kept.append(f"{connective.lower()}_{tag}")
        return " ".join(kept)


def _tagged_word(placed: _Placed, decision: TagDecision) -> TaggedWord:
    return TaggedWord(placed.line, placed.sentence.text, decision.connective, decision.tag, decision.tag_confidence)


def _has_capital(plain: str, spans: Sequence[Verbatim], margin: str, language: str) -> bool:
    """An item or a fragment that starts with a small letter keeps it."""
    if ends_sentence(plain, language) and not margin.strip():
        return True
    words = blanked(plain, [span for span in spans if span.is_mark])
    return not next(filter(str.isalpha, words), "").islower()


def _add_pieces(labelled: LabelledLines, sentence: SourceSentence, line: str, decisions: list[TagDecision]) -> None:
    """Cut a tagged sentence into its pieces again. An empty one gives no line: as a lattice, it would stop Moses."""
    tokens = split_tokens(line)
    ends = [decision.end for decision in decisions]
    start = 0
    for piece in sentence.pieces:
        end = start + len(split_tokens(piece.tokens))
        if piece.tokens:
            first = bisect(ends, start)
            last = bisect(ends, end)
            moved = [
                each._replace(start=max(0, each.start - start), end=each.end - start) for each in decisions[first:last]
            ]
            labelled.lines.append(" ".join(tokens[start:end]))
            labelled.decisions.append(moved)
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
