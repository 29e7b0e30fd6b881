"""Counting the n-grams that outputs share with their references, for many sentences at once.

sacrebleu keeps every reference's n-grams in memory, and gives chrF's counts to no caller. The tests hold these
counts to its scores.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int32]
_STARTS_AT_ONCE = 500_000


class Symbols(NamedTuple):
    """Sentences laid end to end as numbers. `lengths` has a row for the outputs, then one for each reference."""

    numbers: Counts
    lengths: Counts


def characters(sides: Sequence[Sequence[str]]) -> Symbols:
    """The characters of the outputs and of each reference, without spaces."""
    sentences = ["".join(sentence.split()) for sentence in chain.from_iterable(sides)]
    numbers = np.frombuffer("".join(sentences).encode("utf-32-le"), "<i4")
    return Symbols(numbers, np.array(list(map(len, sentences)), np.int32).reshape(len(sides), -1))


def words(sides: Sequence[Sequence[str]]) -> Symbols:
    """The words of the outputs and of each reference."""
    number_of: dict[str, int] = defaultdict(count().__next__)
    numbers: list[int] = []
    lengths = []
    for sentence in chain.from_iterable(sides):
        tokens = sentence.split()
        numbers.extend(map(number_of.__getitem__, tokens))
        lengths.append(len(tokens))
    return Symbols(np.array(numbers, np.int32), np.array(lengths, np.int32).reshape(len(sides), -1))


def totals(lengths: Counts, orders: int) -> Counts:
    """How many n-grams sentences of these lengths have: a row for each sentence, a column for each n."""
    return np.maximum(lengths[:, None] - np.arange(orders, dtype=np.int32), 0)


def matches(symbols: Symbols, orders: int) -> Counts:
    """Like `totals`, for an output's n-grams that a reference has. None counts more often than one reference has it."""
    # N-grams that start differently never match, so a huge line can be taken in parts.
    parts = 1 + len(symbols.numbers) // _STARTS_AT_ONCE
    part_of_start = symbols.numbers % parts
    found = np.zeros((symbols.lengths.shape[1], orders), np.int32)
    for part in range(parts):
        found += _matches_from(np.flatnonzero(part_of_start == part), symbols, orders)
    return found


def _matches_from(start: NDArray[np.intp], symbols: Symbols, orders: int) -> Counts:
    """`matches` for the n-grams that start at some places."""
    sides, sentences = symbols.lengths.shape
    alphabet = int(symbols.numbers.max(initial=0)) + 1
    ends = np.cumsum(symbols.lengths)
    holder = np.repeat(np.arange(len(ends), dtype=np.int32), symbols.lengths.ravel())[start]
    # Like `start`, these have an entry for each place. Equal n-grams of one sentence share a number in `ngram`.
    end, side, ngram = ends[holder], holder // sentences, (holder % sentences).astype(np.intp)
    sentence_of_ngram = np.arange(sentences)
    found = np.zeros((sentences, orders), np.int32)
    for order in range(orders):
        distinct, ngram = np.unique(ngram * alphabet + symbols.numbers[start + order], return_inverse=True)
        sentence_of_ngram = sentence_of_ngram[distinct // alphabet]
        counts = np.bincount(side * len(distinct) + ngram, minlength=sides * len(distinct)).reshape(sides, -1)
        shared = np.minimum(counts[0], counts[1:].max(axis=0))
        found[:, order] = np.bincount(sentence_of_ngram, weights=shared, minlength=sentences)
        # Only a shared n-gram with room after it can start a longer shared one.
        kept = np.flatnonzero((shared[ngram] > 0) & (start + order + 1 < end))
        start, end, side, ngram = start[kept], end[kept], side[kept], ngram[kept]
    return found
