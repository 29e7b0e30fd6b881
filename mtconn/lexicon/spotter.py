"""Deciding which target words translate one occurrence of a connective."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter

from mtconn.lexicon.lexicon import Hit, Lexicon, linked_hit
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.links import Links

# How many words from its expected place an unlinked translation may stand.
_REACH = 3
_WEAK_REACH = 1
# With no links the expected place is a guess, which is worse the longer the sentence.
_DRIFT_PER_WORD = 0.12
# No translation stands further than this from its expected place, linked or not.
_WINDOW = 60


class Spotter:
    """One sentence pair, with its links indexed. `target` holds `plain_words`."""

    def __init__(self, lexicon: Lexicon, source_length: int, target: Sequence[str], links: Links) -> None:
        self._lexicon = lexicon
        self._source_length = source_length
        self._target = target
        self._targets_of: dict[int, list[int]] = defaultdict(list)
        for source_position, target_position in links:
            self._targets_of[source_position].append(target_position)
        self._linked_targets = {target_position for _, target_position in links}
        self._hits: dict[str, list[Hit]] = {}

    def spot(self, span: ConnectiveSpan) -> Hit | None:
        """The listed translation linked to the connective, else the nearest to where it should be."""
        expected, drift = self._expected_place(span)
        linked = [target for target in self.linked_to(span.start, span.end) if abs(target - expected) <= _WINDOW]
        if linked:
            hit = linked_hit(self._hits_between(span.connective, min(linked), max(linked)), linked)
            if hit:
                return hit
        reach = _REACH + drift
        return self._nearest(self._hits_between(span.connective, expected - reach, expected + reach), expected, drift)

    def linked_to(self, start: int, end: int) -> list[int]:
        return [target for source in range(start, end) for target in self._targets_of.get(source, ())]

    def _expected_place(self, span: ConnectiveSpan) -> tuple[float, float]:
        """Where the translation should stand, and by how many words that may be off."""
        nearby = self.linked_to(span.start - 1, span.end + 1)
        if nearby:
            return sum(nearby) / len(nearby), 0.0
        if span.start == 0:
            return 0.0, 0.0
        length = len(self._target)
        return span.start * length / self._source_length, _DRIFT_PER_WORD * min(length, _WINDOW)

    def _hits_between(self, connective: str, first: float, last: float) -> list[Hit]:
        if connective not in self._hits:
            listed = self._lexicon.hits(connective, self._target)
            self._hits[connective] = [hit for hit in listed if hit.translation.senses]
        hits = self._hits[connective]
        start = bisect_right(hits, first, key=attrgetter("end"))
        end = bisect_right(hits, last, key=attrgetter("start"))
        return hits[start:end]

    def _nearest(self, hits: list[Hit], expected: float, drift: float) -> Hit | None:
        def excess_distance(hit: Hit) -> float:
            distance = max(hit.start - expected, expected - (hit.end - 1), 0)
            reach = _WEAK_REACH + drift / 2 if hit.translation.weak else _REACH + drift
            return distance - reach

        plausible = [hit for hit in hits if excess_distance(hit) <= 0 and not self._belongs_elsewhere(hit)]
        return min(plausible, key=excess_distance, default=None)

    def _belongs_elsewhere(self, hit: Hit) -> bool:
        return hit.translation.weak and not self._linked_targets.isdisjoint(range(hit.start, hit.end))
