"""Placing a treebank's character spans on tokens."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from pathlib import Path

from mtconn.corpora.trees import sentence_of
from mtconn.files.reading import read_blocks
from mtconn.text.connectives import UNSPACED_LANGUAGES
from mtconn.text.preparation import tokeniser
from mtconn.text.sentence import Sentence
from mtconn.text.tokens import split_tokens, unescape

Spans = list[tuple[int, int]]
# A treebank respells a few tokens; one that is not found this near is taken to be such.
_SEARCH_REACH = 40


def read_text(path: Path) -> str:
    """A raw text. The WSJ's few Latin-1 bytes each become one character, which keeps the offsets."""
    return b"".join(read_blocks(path)).decode(errors="replace")


def split_sentences(text: str, language: str) -> list[Sentence]:
    """The sentences of a raw text that has no trees. Unspaced scripts come segmented, one to a line."""
    lines = [line for line in text.split("\n") if line.strip()]
    if language in UNSPACED_LANGUAGES:
        return [sentence_of(line.split()) for line in lines]
    from nltk.tokenize import PunktSentenceTokenizer

    parts = (part for line in lines for part in PunktSentenceTokenizer().tokenize(line))
    return [sentence_of(split_tokens(unescape(tokeniser(language)(part)))) for part in parts]


class TokenOffsets:
    """Where each token of a document lies in its raw text."""

    def __init__(self, sentences: Sequence[Sentence], text: str) -> None:
        self._starts: list[int] = []
        self._ends: list[int] = []
        at = 0
        content = re.compile(r"\S")
        for token in (token for sentence in sentences for token in sentence.tokens):
            following = content.search(text, at)
            start = following.start() if following else at
            # A short token is sought only where it should be, or a later twin would derail the search.
            reach = _SEARCH_REACH if len(token) > 2 or token.isalnum() or not at else 0
            found = text.find(token, start, start + reach + len(token))
            self._starts.append(found if found >= 0 else at)
            at = found + len(token) if found >= 0 else at
            self._ends.append(at)

    @classmethod
    def best_fit(cls, sentences: Sequence[Sentence], text: str, spans: Sequence[Spans]) -> "TokenOffsets":
        """Annotation tools differ on whether a BOM and a CR count; take the way that places most spans."""
        unix = text.replace("\r\n", "\n")
        texts = dict.fromkeys(bom + body for body in (text, unix, unix.replace("\n", "\r\n")) for bom in ("", " "))
        readings = (cls(sentences, variant) for variant in texts)
        return max(readings, key=lambda offsets: sum(bool(offsets.exactly(each)) for each in spans))

    def within(self, spans: Spans) -> list[int]:
        """The tokens that lie wholly inside the spans."""
        inside = (range(bisect_left(self._starts, start), bisect_right(self._ends, end)) for start, end in spans)
        return sorted({at for tokens in inside for at in tokens if self._starts[at] < self._ends[at]})

    def exactly(self, spans: Spans) -> list[int]:
        """The tokens of the spans, or none if a span is empty of tokens or cuts one."""
        edges = [edge for span in spans for edge in span]
        preceding = [bisect_left(self._starts, edge) - 1 for edge in edges]
        cuts = any(at >= 0 and self._ends[at] > edge for at, edge in zip(preceding, edges, strict=True))
        return [] if cuts or not all(self.within([span]) for span in spans) else self.within(spans)
