"""What a feature group is given: many occurrences at once, as positions in one array of all their words."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from mtconn.classifier.features.columns import Column, Flags, Numbers, stacked
from mtconn.classifier.features.occurrence import WINDOW, Occurrence
from mtconn.classifier.features.word_classes import FINITE, classify

# A larger batch takes more memory, and is no faster.
BATCH_SIZE = 4096
_SENTENCE_BREAKS = frozenset(".;:?!")
_CLAUSE_BREAKS = frozenset({",", "-", "--", "–", "—", "(", ")"})
_EMBEDDERS = frozenset({"that", "because", "but", "as", "since", "so", "if", "whereas"})


class Stretch(NamedTuple):
    """One run of tokens for each occurrence, from `start` up to `end`.

    Positions count all the tokens of the batch. The flags and columns that are searched have an item for each token.
    """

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

    def before_first(self, flags: Flags) -> "Stretch":
        """The tokens before the first flagged one; all of them if none is flagged."""
        return self.up_to(self.first(flags))

    def after_last(self, flags: Flags) -> "Stretch":
        """The tokens after the last flagged one; all of them if none is flagged."""
        return self.starting_at(self.last(flags) + 1)

    def without_leading(self, flags: Flags) -> "Stretch":
        """The stretch without its first token, if that is flagged."""
        return self.starting_at(self.start + flags[self.start])

    def where(self, flags: Flags, otherwise: "Stretch") -> "Stretch":
        """This stretch for the flagged occurrences, and `otherwise` for the rest."""
        return Stretch(np.where(flags, self.start, otherwise.start), np.where(flags, self.end, otherwise.end))

    def first(self, flags: Flags) -> Numbers:
        """The position of the first flagged token, or else the end."""
        flagged: Numbers = np.concatenate([flags.nonzero()[0], [len(flags)]])
        next_flagged = flagged.take(flagged.searchsorted(self.start))
        return np.minimum(next_flagged, self.end)

    def last(self, flags: Flags) -> Numbers:
        """The position of the last flagged token, or else the one before the start."""
        flagged: Numbers = np.concatenate([[-1], flags.nonzero()[0]])
        last_flagged = flagged.take(flagged.searchsorted(self.end) - 1)
        return np.maximum(last_flagged, self.start - 1)

    def has(self, flags: Flags) -> Flags:
        return self.first(flags) < self.end

    def at(self, column: Column, positions: Numbers, outside: str | None = "") -> Column:
        """The column's values at these positions. A position that is not in the stretch gives `outside`."""
        is_inside = (self.start <= positions) & (positions < self.end)
        return column[positions].where(is_inside, outside)

    def nth(self, column: Column, index: int, outside: str = "") -> Column:
        """As in a list, -1 is the last token."""
        origin = self.start if index >= 0 else self.end
        return self.at(column, origin + index, outside)

    def bag(self, column: Column) -> Column:
        """The values of all the stretch's tokens."""
        offsets = np.arange(self.length.max())[:, None]
        return self.at(column, self.start + offsets, None)

    def set(self, column: Column) -> Column:
        """A bag without repeats."""
        # Leaving out the tokens without a value first keeps the bag small.
        filled = column.codes.nonzero()[0]
        among_filled = Stretch(filled.searchsorted(self.start), filled.searchsorted(self.end))
        return among_filled.bag(column[filled]).without_repeats()

    def spelt(self, letters: Column, may_repeat: Flags | bool = False) -> list[str]:
        """Each stretch as a string of its tokens' letters.

        A run of one letter is written once, except for the tokens that `may_repeat`.
        """
        has_letter = letters.codes > 0
        starts_a_run = has_letter.copy()
        starts_a_run[has_letter] = np.diff(letters.codes[has_letter], prepend=0) != 0
        run_starts = (starts_a_run | may_repeat).nonzero()[0]
        run_letters = "".join(letters[run_starts].tolist())

        # A stretch may begin in the middle of a run.
        first_letter_at = self.first(has_letter)
        first_run = run_starts.searchsorted(first_letter_at, "right") - 1
        ends = run_starts.searchsorted(self.end)
        starts = np.where(first_letter_at < self.end, first_run, ends)
        return Stretch(starts, ends).slices(run_letters)

    def slices(self, items: Sequence[Any]) -> list[Any]:
        """Each occurrence's part of a list, or of a string that has a letter for each token."""
        return [items[start:end] for start, end in zip(self.start.tolist(), self.end.tolist(), strict=True)]


class Clauses(NamedTuple):
    """`second` is the connective's own clause, and `first` the main one. `fronted` says that `second` comes first."""

    first: Stretch
    second: Stretch
    fronted: Flags


class Neighbours(NamedTuple):
    """The three tokens on each side of the connective. `left1` and `right1` are next to it."""

    left1: Column
    left2: Column
    left3: Column
    right1: Column
    right2: Column
    right3: Column


class Batch:
    """`before` and `after` are the rest of each occurrence's line. `clusters` are word classes from a corpus."""

    def __init__(self, occurrences: Sequence[Occurrence], clusters: Mapping[str, str]) -> None:
        self.occurrences = occurrences
        self.clusters = clusters
        # A None stands before and after every sentence.
        words: list[str | None] = [None]

        def add(new_words: list[str]) -> tuple[int, int]:
            """Returns where the new words start and end."""
            start = len(words)
            words.extend(new_words)
            words.append(None)
            return start, start + len(new_words)

        bounds = []
        last_sentence = None
        # Where a treebank's own two clauses are, by the index of their occurrence.
        self._arguments: dict[int, list[tuple[int, int]]] = {}
        for index, (sentence, span, arguments) in enumerate(occurrences):
            if sentence is not last_sentence:
                line_start, line_end = add(sentence.words)
                last_sentence = sentence
            bounds += [line_start, line_start + span.start, line_start + span.end, line_end]
            if arguments:
                self._arguments[index] = [add(clause) for clause in arguments]
        self.words = Column.of(words)
        line_starts, span_starts, span_ends, line_ends = np.array(bounds).reshape(-1, 4).T.copy()
        self.before = Stretch(line_starts, span_starts)
        self.after = Stretch(span_ends, line_ends)

    @cached_property
    def classes(self) -> Column:
        return classify(self.words)

    @cached_property
    def is_finite(self) -> Flags:
        return self.classes.among(FINITE)

    @cached_property
    def is_comma(self) -> Flags:
        return self.words.among({","})

    def around(self, column: Column, start: str = "^", end: str = "$") -> Neighbours:
        """The column's values beside the connective. `start` and `end` stand in beyond the ends of the line."""
        return Neighbours(
            left1=self.before.nth(column, -1, start),
            left2=self.before.nth(column, -2, start),
            left3=self.before.nth(column, -3, start),
            right1=self.after.nth(column, 0, end),
            right2=self.after.nth(column, 1, end),
            right3=self.after.nth(column, 2, end),
        )

    @cached_property
    def segment(self) -> tuple[Stretch, Stretch]:
        """The words before and after the connective, as far as its sentence goes."""
        is_break = self.words.among(_SENTENCE_BREAKS)
        return self.before.tail(WINDOW).after_last(is_break), self.after.head(WINDOW).before_first(is_break)

    @cached_property
    def is_clause_break(self) -> Flags:
        return self.words.among(_CLAUSE_BREAKS)

    @cached_property
    def clause_after(self) -> Stretch:
        """The words from the connective to the next comma, dash or bracket. It is empty if one follows at once."""
        _, after = self.segment
        return after.before_first(self.is_clause_break)

    @cached_property
    def clauses(self) -> Clauses:
        """The two clauses that the connective joins: a treebank's own if they are given, or else a guess."""
        before, after = self.segment
        # A clause is fronted if no finite verb comes before it, or if it opens another: *that while it rains*.
        leading_word = before.tail(2).at(self.words, before.last(~self.is_comma))
        fronted = ~before.has(self.is_finite) | leading_word.among(_EMBEDDERS)

        second = after.without_leading(self.is_comma).before_first(self.is_clause_break)
        main_follows = fronted & (second.end < after.end)
        first = after.starting_at(second.end + 1).where(main_follows, before)

        for index, arguments in self._arguments.items():
            for clause, (start, end) in zip((first, second), arguments, strict=True):
                clause.start[index] = start
                clause.end[index] = end
        return Clauses(first, second, fronted)


def batches(occurrences: Sequence[Occurrence], clusters: Mapping[str, str]) -> Iterator[Batch]:
    for first in range(0, len(occurrences), BATCH_SIZE):
        yield Batch(occurrences[first : first + BATCH_SIZE], clusters)


# Gives columns and bags of features. A feature counts as often as it is listed.
Extractor = Callable[[Batch], list[Column]]


def one_by_one(features_of: Callable[[Occurrence], Iterable[str]]) -> Extractor:
    """An extractor from a function of one occurrence. It is slower, so it suits rare groups and those that parse."""
    return lambda batch: [Column.of_bags(map(features_of, batch.occurrences))]


def only_for(connectives: Container[str], *extractors: Extractor) -> Extractor:
    """An extractor that runs `extractors` on the uses of these connectives alone. Other uses get no features."""

    def extract(batch: Batch) -> list[Column]:
        is_wanted = [occurrence.span.connective in connectives for occurrence in batch.occurrences]
        if not any(is_wanted):
            return [Column.of([None] * len(is_wanted))]
        wanted = Batch(list(compress(batch.occurrences, is_wanted)), batch.clusters)
        bag = stacked([column for extractor in extractors for column in extractor(wanted)])
        # The other occurrences get the code 0, which stands for no feature.
        codes = np.zeros((len(bag.codes), len(is_wanted)), np.intp)
        codes[:, is_wanted] = bag.codes
        return [Column(codes, bag.values)]

    return extract
