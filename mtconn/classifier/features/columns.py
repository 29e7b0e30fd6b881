"""Arrays of words and other values, on which Python does its work once for each different value."""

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
# Up to this many possible keys, ticking them off in a table is quicker than sorting.
_MOST_TICKED = 2**18


@dataclass(frozen=True)
class Column:
    """A value for each token or each occurrence, as a code into `values`. Code 0 stands for None.

    A *bag* has several values for each occurrence: its `codes` have a row for each, filled up with 0.
    """

    codes: Numbers
    values: NDArray[np.object_]

    @classmethod
    def of(cls, items: Iterable[Hashable]) -> "Column":
        """Equal items get the same code."""
        code_of: dict[Hashable, int] = defaultdict(count(1).__next__, {None: 0})
        codes = np.fromiter(map(code_of.__getitem__, items), np.intp)
        return cls(codes, np.fromiter(code_of, object, len(code_of)))

    @classmethod
    def of_bags(cls, bags: Iterable[Iterable[Hashable]]) -> "Column":
        lists = list(map(list, bags))
        width = max(map(len, lists))
        flat = cls.of(chain.from_iterable(own + [None] * (width - len(own)) for own in lists))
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
        return np.fromiter(map(wanted.__contains__, self.values.tolist()), bool, len(self.values)).take(self.codes)

    def where(self, flags: Flags, otherwise: "Column | str | None" = None) -> "Column":
        """These values where a flag is set, and the others elsewhere."""
        if otherwise is None:
            return Column(self.codes * flags, self.values)
        other = otherwise if isinstance(otherwise, Column) else Column.of([otherwise])
        codes = np.where(flags, self.codes, other.codes + len(self.values))
        return Column(codes, np.concatenate([self.values, other.values]))

    def without_repeats(self) -> "Column":
        """A bag as a set."""
        codes = np.sort(self.codes, axis=0)
        codes[1:] *= codes[1:] != codes[:-1]
        return Column(codes[codes.any(axis=1)], self.values)

    def count_shared(self, other: "Column") -> Numbers:
        """How many different values two bags from one column have in common."""
        codes = np.sort(np.vstack([self.without_repeats().codes, other.without_repeats().codes]), axis=0)
        counts: Numbers = ((codes[1:] == codes[:-1]) & (codes[1:] > 0)).sum(axis=0)
        return counts


def each(function: Callable[..., Any], *arguments: Column | Numbers | Flags) -> Column:
    """The function's result for each occurrence's values. The first argument may be a bag."""
    columns = list(map(_as_column, arguments))
    keys = columns[0].codes
    for column in columns[1:]:
        keys = (keys * len(column.values) + column.codes) * (keys > 0)
    sizes = [len(column.values) for column in columns]
    different, places = distinct(keys, prod(sizes))
    parts = zip(columns, np.unravel_index(different[1:], sizes), strict=True)
    results = map(function, *(column.values.take(codes).tolist() for column, codes in parts))
    return Column(places, np.fromiter(chain([None], results), object, len(different)))


def named(template: str, *arguments: Column | Numbers | Flags) -> Column:
    """A feature: each occurrence's values, put in the place of the template's `{}`."""
    return each(template.format, *arguments)


def first_that_holds(cases: dict[str, Flags], otherwise: str) -> Column:
    """For each occurrence, the name of its first case whose flag is set."""
    flags = np.array(list(cases.values()))
    return Column.of([*cases, otherwise])[np.where(flags.any(axis=0), flags.argmax(axis=0), len(cases))]


def stacked(columns: Sequence[Column]) -> Column:
    """One bag with the values of all these columns and bags."""
    offsets = np.cumsum([0, *(len(column.values) - 1 for column in columns)]).tolist()
    codes = [(column.codes + offset) * (column.codes > 0) for column, offset in zip(columns, offsets, strict=False)]
    return Column(np.vstack(codes), np.concatenate([columns[0].values[:1], *(each.values[1:] for each in columns)]))


def distinct(keys: Numbers, limit: int) -> tuple[Numbers, Numbers]:
    """0 and the other different keys, in order; and the place of each key among those. All are below `limit`."""
    if limit > _MOST_TICKED:
        different, places = np.unique(np.append(keys, 0), return_inverse=True)
        return different, places[:-1].reshape(keys.shape)
    is_there = np.zeros(limit, bool)
    is_there[0] = is_there[keys] = True
    different = is_there.nonzero()[0]
    places = np.empty(limit, np.intp)
    places[different] = np.arange(len(different))
    return different, places.take(keys)


def _as_column(argument: Column | Numbers | Flags) -> Column:
    if isinstance(argument, Column):
        return argument
    values = (False, True) if argument.dtype == bool else range(argument.max() + 1)
    return Column(argument.astype(np.intp) + 1, np.array([None, *values]))
