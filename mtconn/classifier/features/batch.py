"""What a feature group is given: many occurrences at once, as positions in one array of all their words."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mtconn.classifier.features.columns import Column, Flags, Numbers
from mtconn.classifier.features.occurrence import WINDOW, Occurrence
from mtconn.classifier.features.word_classes import FINITE, classify

# More occurrences at once take more memory, and no less time.
BATCH_SIZE = 4096
_SENTENCE_BREAKS = frozenset(".;:?!")
_CLAUSE_BREAKS = frozenset({",", "-", "--", "–", "—", "(", ")"})
_EMBEDDERS = frozenset({"that", "because", "but", "as", "since", "so", "if", "whereas"})


class Stretch(NamedTuple):
    """For each occurrence, the tokens from a `start` up to an `end`. Flags and columns are of all a batch's tokens."""

    start: Numbers
    end: Numbers

    @property
    def length(self) -> Numbers:
        return self.end - self.start

    def head(self, size: int) -> "Stretch":
        return Stretch(self.start, np.minimum(self.start + size, self.end))

    def tail(self, size: int) -> "Stretch":
        return Stretch(np.maximum(self.end - size, self.start), self.end)

    def starting_at(self, positions: Numbers) -> "Stretch":
        return Stretch(np.minimum(positions, self.end), self.end)

    def up_to(self, positions: Numbers) -> "Stretch":
        return Stretch(self.start, np.maximum(positions, self.start))

    def where(self, flags: Flags, otherwise: "Stretch") -> "Stretch":
        return Stretch(np.where(flags, self.start, otherwise.start), np.where(flags, self.end, otherwise.end))

    def first(self, flags: Flags) -> Numbers:
        """The position of the first flagged token, or else the end."""
        flagged: Numbers = np.concatenate([flags.nonzero()[0], [len(flags)]])
        return np.minimum(flagged.take(flagged.searchsorted(self.start)), self.end)

    def last(self, flags: Flags) -> Numbers:
        """The position of the last flagged token, or else the one before the start."""
        flagged: Numbers = np.concatenate([[-1], flags.nonzero()[0]])
        return np.maximum(flagged.take(flagged.searchsorted(self.end) - 1), self.start - 1)

    def has(self, flags: Flags) -> Flags:
        return self.first(flags) < self.end

    def at(self, column: Column, positions: Numbers, outside: str | None = "") -> Column:
        return column[positions].where((self.start <= positions) & (positions < self.end), outside)

    def nth(self, column: Column, index: int, outside: str = "") -> Column:
        """As in a list, -1 is the last token."""
        return self.at(column, (self.start if index >= 0 else self.end) + index, outside)

    def bag(self, column: Column) -> Column:
        return self.at(column, self.start + np.arange(self.length.max())[:, None], None)

    def set(self, column: Column) -> Column:
        """A bag without repeats."""
        filled = column.codes.nonzero()[0]
        among_filled = Stretch(filled.searchsorted(self.start), filled.searchsorted(self.end))
        return among_filled.bag(column[filled]).without_repeats()

    def spelt(self, letters: Column, may_repeat: Flags | bool = False) -> list[str]:
        """Each stretch as a string of its tokens' letters. A run of one letter is written once."""
        has_letter = letters.codes > 0
        starts_a_run = has_letter.copy()
        starts_a_run[has_letter] = np.diff(letters.codes[has_letter], prepend=0) != 0
        runs = (starts_a_run | may_repeat).nonzero()[0]
        # A stretch may begin in the middle of a run.
        first, ends = self.first(has_letter), runs.searchsorted(self.end)
        starts = np.where(first < self.end, runs.searchsorted(first, "right") - 1, ends)
        return Stretch(starts, ends).slices("".join(letters[runs].tolist()))

    def slices(self, items: Sequence[Any]) -> list[Any]:
        """Each occurrence's part of a list, or of a string that has a letter for each token."""
        return [items[start:end] for start, end in zip(self.start.tolist(), self.end.tolist(), strict=True)]


class Clauses(NamedTuple):
    """`second` holds the connective's own clause. `fronted` says that it comes before `first`."""

    first: Stretch
    second: Stretch
    fronted: Flags


class Batch:
    """`before` and `after` are the rest of each occurrence's line. `clusters` are word classes from a corpus."""

    def __init__(self, occurrences: Sequence[Occurrence], clusters: Mapping[str, str]) -> None:
        self.occurrences = occurrences
        self.clusters = clusters
        words: list[str | None] = [None]

        def added(own: list[str]) -> tuple[int, int]:
            words.extend(own)
            words.append(None)
            return len(words) - len(own) - 1, len(words) - 1

        bounds = []
        last_sentence = None
        self._arguments: dict[int, list[tuple[int, int]]] = {}
        for index, (sentence, span, arguments) in enumerate(occurrences):
            if sentence is not last_sentence:
                last_sentence, (start, end) = sentence, added(sentence.words)
            bounds += [start, start + span.start, start + span.end, end]
            if arguments:
                self._arguments[index] = list(map(added, arguments))
        self.words = Column.of(words)
        line_starts, starts, ends, line_ends = np.array(bounds).reshape(-1, 4).T.copy()
        self.before, self.after = Stretch(line_starts, starts), Stretch(ends, line_ends)

    @cached_property
    def classes(self) -> Column:
        return classify(self.words)

    @cached_property
    def is_finite(self) -> Flags:
        return self.classes.among(FINITE)

    @cached_property
    def is_comma(self) -> Flags:
        return self.words.among({","})

    def around(self, column: Column, start: str = "^", end: str = "$") -> list[Column]:
        """Three tokens to the left, the nearest first, and then three to the right, padded at the line's ends."""
        left = [self.before.nth(column, index, start) for index in (-1, -2, -3)]
        return left + [self.after.nth(column, index, end) for index in (0, 1, 2)]

    @cached_property
    def segment(self) -> tuple[Stretch, Stretch]:
        """The words before and after the connective, as far as its sentence goes."""
        before, after, is_break = self.before.tail(WINDOW), self.after.head(WINDOW), self.words.among(_SENTENCE_BREAKS)
        return before.starting_at(before.last(is_break) + 1), after.up_to(after.first(is_break))

    @cached_property
    def clauses(self) -> Clauses:
        before, after = self.segment
        # No finite verb comes before the connective, or it opens a clause within another: *that while it rains*.
        leading = before.tail(2).at(self.words, before.last(~self.is_comma))
        fronted = ~before.has(self.is_finite) | leading.among(_EMBEDDERS)
        rest = after.starting_at(after.start + self.is_comma[after.start])
        second = rest.up_to(rest.first(self.words.among(_CLAUSE_BREAKS)))
        first = after.starting_at(second.end + 1).where(fronted & (second.end < after.end), before)
        for index, arguments in self._arguments.items():
            for clause, (start, end) in zip((first, second), arguments, strict=True):
                clause.start[index], clause.end[index] = start, end
        return Clauses(first, second, fronted)


def batches(occurrences: Sequence[Occurrence], clusters: Mapping[str, str]) -> Iterator[Batch]:
    for first in range(0, len(occurrences), BATCH_SIZE):
        yield Batch(occurrences[first : first + BATCH_SIZE], clusters)


# Gives columns and bags of features. A feature counts as often as it is listed.
Extractor = Callable[[Batch], list[Column]]


def one_by_one(features_of: Callable[[Occurrence], Iterable[str]]) -> Extractor:
    """For features that are rare, or slow for another reason, such as a parser."""
    return lambda batch: [Column.of_bags(map(features_of, batch.occurrences))]
