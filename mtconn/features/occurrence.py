"""What a feature group is given: one span in its sentence, with its two clauses."""

from collections.abc import Callable, Iterable
from functools import cached_property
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
        self.start, self.end = span.start, span.end
        self._arguments = arguments

    @property
    def classes(self) -> list[str]:
        """Rough English tags for the whole sentence."""
        if self.sentence.classes is None:
            self.sentence.classes = classify_words(self.words)
        return self.sentence.classes

    def around(self, items: list[str], size: int) -> tuple[list[str], list[str]]:
        """The `size` items on each side of the connective, nearest first, padded at the line's ends."""
        before = items[max(0, self.start - size) : self.start][::-1]
        after = items[self.end : self.end + size]
        return before + ["^"] * (size - len(before)), after + ["$"] * (size - len(after))

    @cached_property
    def segment(self) -> tuple[int, int]:
        """Start and end of the stretch between full stops, colons and the like."""
        words = self.words
        left, right = self.start, self.end
        first, last = max(0, left - WINDOW), min(len(words), right + WINDOW)
        while left > first and words[left - 1] not in _SENTENCE_BREAKS:
            left -= 1
        while right < last and words[right] not in _SENTENCE_BREAKS:
            right += 1
        return left, right

    @cached_property
    def clauses(self) -> Clauses:
        """The two clauses that the connective would join."""
        words, classes = self.words, self.classes
        left, right = self.segment
        start = self.end + (self.end < right and words[self.end] == ",")
        end = start
        while end < right and words[end] not in _CLAUSE_BREAKS:
            end += 1
        lead = [word for word in words[max(left, self.start - 2) : self.start] if word != ","]
        fronted = FINITE.isdisjoint(classes[left : self.start]) or (bool(lead) and lead[-1] in _EMBEDDERS)
        if self._arguments:
            first, second = (Clause(argument, classify_words(argument)) for argument in self._arguments)
            return Clauses(first, second, fronted)
        other = slice(end + 1, right) if fronted and end < right else slice(left, self.start)
        return Clauses(Clause(words[other], classes[other]), Clause(words[start:end], classes[start:end]), fronted)


class Group(NamedTuple):
    """A feature group. `needs` names what must be added to a sentence first: `parse` or `translation`.

    `weight` is the value of its features in training: a group with many weak ones gets less.
    """

    extract: Callable[[Occurrence], Iterable[str]]
    needs: str | None = None
    weight: float = 1.0
