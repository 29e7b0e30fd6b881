"""What a feature group is given: one connective in its sentence, with its two clauses."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from mtconn.features.word_classes import FINITE, classify_words
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.sentence import Sentence

# Features look no further than this many tokens, so a very long line costs linear time.
WINDOW = 40
_SENTENCE_BREAKS = frozenset(".;:?!")
_CLAUSE_BREAKS = frozenset({",", "-", "--", "–", "—", "(", ")"})
_EMBEDDERS = frozenset({"that", "because", "but", "as", "since", "so", "if", "whereas"})


class Clause(NamedTuple):
    """Words with their rough tags."""

    words: list[str]
    classes: list[str]


class Clauses(NamedTuple):
    """`second` holds the connective's own clause. `fronted` says that it comes before `first`."""

    first: Clause
    second: Clause
    fronted: bool


class Occurrence:
    """`arguments` are the treebank's own clauses, for the oracle condition; else clauses are guessed."""

    def __init__(
        self, sentence: Sentence, span: ConnectiveSpan, arguments: tuple[list[str], list[str]] | None = None
    ) -> None:
        self.sentence = sentence
        self.words = sentence.words
        self.span = span
        self.start = span.start
        self.end = span.end
        self._arguments = arguments
        self._segment: tuple[int, int] | None = None
        self._clauses: Clauses | None = None

    @property
    def classes(self) -> list[str]:
        """Rough English tags for the whole sentence."""
        if self.sentence.classes is None:
            self.sentence.classes = classify_words(self.words)
        return self.sentence.classes

    @property
    def segment(self) -> tuple[int, int]:
        """Start and end of the stretch between full stops, colons and the like."""
        if self._segment is None:
            self._segment = self._find_segment()
        return self._segment

    @property
    def clauses(self) -> Clauses:
        """The two clauses that the connective would join."""
        if self._clauses is None:
            self._clauses = self._find_clauses()
        return self._clauses

    def around(self, items: list[str], size: int) -> tuple[list[str], list[str]]:
        """The `size` items on each side of the connective, nearest first, padded at the line's ends."""
        before = items[max(0, self.start - size) : self.start]
        before.reverse()
        after = items[self.end : self.end + size]
        return before + ["^"] * (size - len(before)), after + ["$"] * (size - len(after))

    def _find_segment(self) -> tuple[int, int]:
        words = self.words
        left, right = self.start, self.end
        first, last = max(0, left - WINDOW), min(len(words), right + WINDOW)
        while left > first and words[left - 1] not in _SENTENCE_BREAKS:
            left -= 1
        while right < last and words[right] not in _SENTENCE_BREAKS:
            right += 1
        return left, right

    def _find_clauses(self) -> Clauses:
        left, right = self.segment
        fronted = self._is_fronted(left)
        if self._arguments:
            first, second = self._arguments
            return Clauses(Clause(first, classify_words(first)), Clause(second, classify_words(second)), fronted)
        words = self.words
        start = self.end
        if start < right and words[start] == ",":
            start += 1
        end = start
        while end < right and words[end] not in _CLAUSE_BREAKS:
            end += 1
        other = self._clause(end + 1, right) if fronted and end < right else self._clause(left, self.start)
        return Clauses(other, self._clause(start, end), fronted)

    def _is_fronted(self, left: int) -> bool:
        """No finite verb comes before the connective, or it opens a clause within another: *that while it rains*."""
        if FINITE.isdisjoint(self.classes[left : self.start]):
            return True
        leading = [word for word in self.words[max(left, self.start - 2) : self.start] if word != ","]
        return bool(leading) and leading[-1] in _EMBEDDERS

    def _clause(self, start: int, end: int) -> Clause:
        return Clause(self.words[start:end], self.classes[start:end])


class Group(NamedTuple):
    """A feature group. `needs` names what must be added to a sentence first: `parse` or `translation`.

    `weight` is the value of its features in training: a group with many weak ones gets less.
    """

    extract: Callable[[Occurrence], Iterable[str]]
    needs: str | None = None
    weight: float = 1.0
