"""Which of a connective's known translations the word links point to."""

from collections.abc import Sequence
from typing import NamedTuple

from mtconn.alignment.links import Links
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.phrases import PhraseFinder


class PhraseHit(NamedTuple):
    """A phrase at target tokens `start` to `end`. `order` is its place in the list."""

    order: int
    phrase: str
    start: int
    end: int


class LinkedPhrases:
    """The target phrases of one connective, the most telling first.

    Learning labels a corpus with this and rewriting labels table entries, so that both mean the same by a label.
    """

    def __init__(self, phrases: Sequence[str]) -> None:
        self._finder = PhraseFinder({phrase: (order, phrase) for order, phrase in enumerate(phrases)})

    def found(self, target: Sequence[str]) -> list[PhraseHit]:
        """Every phrase among the target's words, from left to right."""
        return [PhraseHit(order, phrase, start, end) for start, end, (order, phrase) in self._finder.find(target)]

    def linked(self, span: ConnectiveSpan, target: Sequence[str], links: Links) -> PhraseHit | None:
        """The most telling phrase that has a link to the connective."""
        linked = {j for i, j in links if span.start <= i < span.end}
        hits = [hit for hit in self.found(target) if not linked.isdisjoint(range(hit.start, hit.end))]
        return min(hits, default=None)
