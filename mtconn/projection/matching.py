"""Matching the English connectives of one sentence pair with expressions of the target."""

from collections.abc import Callable
from typing import NamedTuple

from mtconn.projection.records import Projected, Record
from mtconn.text.connectives import ConnectiveSpan, Inventory

# Whether a target expression may take the sense of an English connective.
Fits = Callable[[ConnectiveSpan, Projected], bool]


class Aligned(NamedTuple):
    """A record, with the target positions that translate English words other than its connectives."""

    record: Record
    taken: frozenset[int]


def is_linked(candidate: ConnectiveSpan, projected: Projected) -> bool:
    """Whether the aligner joined any token of a target expression to an English connective."""
    return not set(projected.linked).isdisjoint(candidate.positions)


def with_targets(pair: Aligned, inventory: Inventory, if_linked: Fits, if_free: Fits) -> Record:
    """Give each English connective the candidate that it is linked to, or else the nearest free one that fits."""
    english, target, connectives = pair.record
    unclaimed = inventory.find(target.words) if connectives else []

    def claim(projected: Projected, options: list[ConnectiveSpan]) -> Projected:
        if projected.target or not options:
            return projected
        expected = projected.english.start * len(target.words) / len(english.words)
        nearest = min(options, key=lambda candidate: abs(candidate.start - expected))
        unclaimed.remove(nearest)
        return projected._replace(target=nearest)

    def linked_to(projected: Projected) -> list[ConnectiveSpan]:
        return [span for span in unclaimed if is_linked(span, projected) and if_linked(span, projected)]

    def free_for(projected: Projected) -> list[ConnectiveSpan]:
        return [span for span in unclaimed if not pair.taken.issuperset(span.positions) and if_free(span, projected)]

    by_links = [claim(projected, linked_to(projected)) for projected in connectives]
    return Record(english, target, [claim(projected, free_for(projected)) for projected in by_links])
