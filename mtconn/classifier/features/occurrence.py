"""What a feature group is given: one connective in its sentence, with its two clauses."""

import json
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from typing import NamedTuple

from mtconn.io.lines import DATA
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.tokens import Sentence

# Features look no further than this many tokens, so a very long line costs linear time.
WINDOW = 40
_SENTENCE_BREAKS = frozenset(".;:?!")
_CLAUSE_BREAKS = frozenset({",", "-", "--", "–", "—", "(", ")"})
_EMBEDDERS = frozenset({"that", "because", "but", "as", "since", "so", "if", "whereas"})

FINITE = frozenset({"VBZ", "VBP", "VBD", "MD"})
_SUFFIXES = ("ing", "ed", "ly", "al", "ous", "ive", "s")


class Clause(NamedTuple):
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
        # The class that was induced for each frequent word, which the classifier supplies.
        self.clusters: Mapping[str, str] = {}

    @property
    def classes(self) -> list[str]:
        if self.sentence.classes is None:
            self.sentence.classes = classify_words(self.words)
        return self.sentence.classes

    def around(self, items: list[str], size: int, start: str = "^", end: str = "$") -> tuple[list[str], list[str]]:
        """The `size` items on each side of the connective, nearest first, padded at the line's ends."""
        before = items[max(0, self.start - size) : self.start][::-1]
        after = items[self.end : self.end + size]
        return before + [start] * (size - len(before)), after + [end] * (size - len(after))

    @cached_property
    def segment(self) -> tuple[int, int]:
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


class FeatureGroup(NamedTuple):
    """A feature group. `needs` names what must be added to a sentence first: `parse`, `translation` or `clusters`.

    `weight` is the value of its features in training: a group with many weak ones gets less.
    A feature counts as often as it is listed.
    """

    extract: Callable[[Occurrence], Iterable[str]]
    needs: str | None = None
    weight: float = 1.0


def guess_readings(word: str) -> str:
    """What stands in for the possible tags of a word that the table lacks."""
    if word[0].isdigit():
        return "CD"
    for suffix in _SUFFIXES:
        if word.endswith(suffix):
            return f"?|{suffix}"
    return "?|"


def classify_words(words: list[str]) -> list[str]:
    """One tag for each word. The tag before and the word after choose among several readings."""
    readings, choices = _tables()
    options = [readings.get(word) or guess_readings(word) for word in words]
    classes = options.copy()
    options.append("$")
    previous = "^"
    for position, option in enumerate(classes):
        if "|" in option:
            context = f"{option} {previous}"
            best = choices.get(f"{context} {options[position + 1]}") or choices.get(context)
            classes[position] = best or choices[option]
        previous = classes[position]
    return classes


@cache
def _tables() -> tuple[dict[str, str], dict[str, str]]:
    tables = json.loads((DATA / "word-classes.json").read_bytes())
    return tables["readings"], tables["choices"]
