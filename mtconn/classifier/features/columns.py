"""Columns: arrays of words or other values, stored as codes.

A text repeats its words, so a Python function is called once for each distinct value, and NumPy does the rest.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.intp]
Flags = NDArray[np.bool_]
# Up to this many possible keys, `distinct` ticks them off in a table, which is quicker than sorting.
_MOST_TICKED = 2**18


@dataclass(frozen=True)
class Column:
    """A value for each token or each occurrence, as a code into `values`. Code 0 stands for None.

    A *bag* has several values for each occurrence. `codes[n, i]` is then the n-th value of occurrence i,
    or 0 if it has fewer.
    """

    codes: Numbers
    values: NDArray[np.object_]

    @classmethod
    def of(cls, items: Iterable[Hashable]) -> "Column":
        """Equal items get the same code."""
        # Looking up a new item gives it the next code.
        code_of: dict[Hashable, int] = defaultdict(count(1).__next__, {None: 0})
        codes = np.fromiter(map(code_of.__getitem__, items), np.intp)
        values = np.fromiter(code_of, object, len(code_of))
        return cls(codes, values)

    @classmethod
    def of_bags(cls, bags: Iterable[Iterable[Hashable]]) -> "Column":
        """A bag, from the values of each occurrence."""
        lists = [list(bag) for bag in bags]
        width = max(map(len, lists))
        padded = (items + [None] * (width - len(items)) for items in lists)
        flat = cls.of(chain.from_iterable(padded))
        return cls(flat.codes.reshape(len(lists), width).T, flat.values)

    def __getitem__(self, positions: Numbers) -> "Column":
        return Column(self.codes.take(positions, mode="clip"), self.values)

    def tolist(self) -> list[Any]:
        items: list[Any] = self.values.take(self.codes).tolist()
        return items

    def map(self, function: Callable[[Any], Hashable]) -> "Column":
        """The function's result for each value but None. Equal results get the same code."""
        results = Column.of(chain([None], map(function, self.values[1:].tolist())))
        return results[self.codes]

    def among(self, wanted: Container[Any]) -> Flags:
        is_wanted = np.fromiter(map(wanted.__contains__, self.values.tolist()), bool, len(self.values))
        return is_wanted.take(self.codes)

    def where(self, flags: Flags, otherwise: "Column | str | None" = None) -> "Column":
        """This column's values where a flag is set, and `otherwise` elsewhere."""
        if otherwise is None:
            return Column(self.codes * flags, self.values)
        other = otherwise if isinstance(otherwise, Column) else Column.of([otherwise])
        codes = np.where(flags, self.codes, other.codes + len(self.values))
        return Column(codes, np.concatenate([self.values, other.values]))

    def without_repeats(self) -> "Column":
        """This bag, with each value at most once for each occurrence."""
        codes = np.sort(self.codes, axis=0)
        is_new = codes[1:] != codes[:-1]
        codes[1:] *= is_new
        filled_rows = codes.any(axis=1)
        return Column(codes[filled_rows], self.values)

    def count_shared(self, other: "Column") -> Numbers:
        """How many distinct values two bags have in common. Both must be taken from the same column."""
        both = np.vstack([self.without_repeats().codes, other.without_repeats().codes])
        codes = np.sort(both, axis=0)
        is_in_both = (codes[1:] == codes[:-1]) & (codes[1:] > 0)
        counts: Numbers = is_in_both.sum(axis=0)
        return counts


def each(function: Callable[..., Any], *arguments: Column | Numbers | Flags) -> Column:
    """The function's result for each occurrence's values. The first argument may be a bag.

    The function is called once for each combination of values. Where the first is None, so is the result.
    """
    columns = [_as_column(argument) for argument in arguments]
    sizes = [len(column.values) for column in columns]

    # A key is one number for a combination: the columns' codes are its digits.
    keys = columns[0].codes
    for column in columns[1:]:
        has_value = keys > 0
        keys = (keys * len(column.values) + column.codes) * has_value
    distinct_keys, places = distinct(keys, prod(sizes))

    digits = np.unravel_index(distinct_keys[1:], sizes)
    values_by_column = [column.values.take(codes).tolist() for column, codes in zip(columns, digits, strict=True)]
    results = chain([None], map(function, *values_by_column))
    return Column(places, np.fromiter(results, object, len(distinct_keys)))


def named(template: str, *arguments: Column | Numbers | Flags) -> Column:
    """A feature: each occurrence's values, put in the place of the template's `{}`."""
    return each(template.format, *arguments)


def first_that_holds(cases: dict[str, Flags], otherwise: str) -> Column:
    """For each occurrence, the name of the first case whose flag is set."""
    names = Column.of([*cases, otherwise])
    flags = np.array(list(cases.values()))
    chosen = np.where(flags.any(axis=0), flags.argmax(axis=0), len(cases))
    return names[chosen]


def stacked(columns: Sequence[Column]) -> Column:
    """One bag with the values of all these columns and bags."""
    codes = []
    # Every column's values start with None, which the bag needs only once.
    values = [columns[0].values[:1]]
    offset = 0
    for column in columns:
        has_value = column.codes > 0
        codes.append((column.codes + offset) * has_value)
        values.append(column.values[1:])
        offset += len(column.values) - 1
    return Column(np.vstack(codes), np.concatenate(values))


def distinct(keys: Numbers, limit: int) -> tuple[Numbers, Numbers]:
    """The distinct keys in order, always starting with 0, and each key's place among them.

    Every key must be below `limit`.
    """
    if limit > _MOST_TICKED:
        distinct_keys, places = np.unique(np.append(keys, 0), return_inverse=True)
        return distinct_keys, places[:-1].reshape(keys.shape)
    is_there = np.zeros(limit, bool)
    is_there[0] = True
    is_there[keys] = True
    distinct_keys = is_there.nonzero()[0]
    places = np.empty(limit, np.intp)
    places[distinct_keys] = np.arange(len(distinct_keys))
    return distinct_keys, places.take(keys)


def _as_column(argument: Column | Numbers | Flags) -> Column:
    if isinstance(argument, Column):
        return argument
    values = (False, True) if argument.dtype == bool else range(argument.max() + 1)
    return Column(argument.astype(np.intp) + 1, np.array([None, *values]))
