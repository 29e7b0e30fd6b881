"""The heart of rewriting: from an entry to its tagged copies. Nothing here reads, sorts or writes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from operator import attrgetter
from typing import NamedTuple

from mtconn.alignment.links import parse_links
from mtconn.spotting.fit import Fit
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.tag_set import TagSet
from phrase_table_tools.carriers import Carriers, tags_by_carrier
from phrase_table_tools.drafts import Draft, join_tags
from phrase_table_tools.entries import Entry
from phrase_table_tools.layout import Layout

# Three connectives with eight tags each could be tagged in 728 ways. Shorter entries serve those that fit worst.
MOST_COPIES = 32
# Moses matches phrases of up to 20 words by default. Copying takes time with the square of the length.
_LONGEST_PHRASE = 200


class Mark(NamedTuple):
    """A tag for the connective whose tagged token is at `position`."""

    position: int
    connective: str
    tag: str


class Reading(NamedTuple):
    """One way to tag an entry, and how well its target fits that."""

    marks: tuple[Mark, ...]
    weight: float


@dataclass(frozen=True)
class Rules:
    """What decides the tagged entries of any table.

    With `paper`, an entry is tagged only where it has a single sense, and gets p(e|f) = 1.
    The entries of the `moved` connectives are then taken away from the untagged word.
    """

    tag_set: TagSet
    fit: Fit
    paper: bool = False
    moved: frozenset[str] = frozenset()

    @cached_property
    def carriers(self) -> Carriers:
        """The words that can carry the tags."""
        return tags_by_carrier(self.tag_set)

    def spans(self, words: Sequence[str]) -> list[ConnectiveSpan]:
        """The connectives that take a tag, among the plain words of a source phrase."""
        if len(words) > _LONGEST_PHRASE:
            return []
        return [span for span in self.tag_set.inventory.find(words) if self.tag_set.tags_of(span.connective)]

    def readings(self, entry: Entry, spans: Sequence[ConnectiveSpan], layout: Layout) -> list[Reading]:
        """The ways to tag one or more of an entry's connectives. Raises ValueError for bad links."""
        target = layout.target.plain_words(entry.target)
        links = parse_links(entry.alignment, len(entry.source), len(target))
        untagged = Reading((), 1.0)
        readings: list[Reading] = []
        earlier: list[str] = []
        for span in spans:
            weights = self.fit.weights(span, target, links, earlier.count(span.connective))
            earlier.append(span.connective)
            extended = []
            for tag, weight in self._usable(span.connective, weights).items():
                mark = Mark(span.end - 1, span.connective, tag)
                for reading in (untagged, *readings):
                    extended.append(Reading((*reading.marks, mark), reading.weight * weight))
            readings += extended
            if len(earlier) > 1 and len(readings) > MOST_COPIES:
                readings = nlargest(MOST_COPIES, readings, key=attrgetter("weight"))
        return readings

    def takes_away(self, readings: Sequence[Reading]) -> bool:
        """Whether an entry with these readings leaves the table."""
        if not self.moved:
            return False
        return any(mark.connective in self.moved for reading in readings for mark in reading.marks)

    def _usable(self, connective: str, weights: dict[str, float]) -> dict[str, float]:
        known = self.tag_set.senses[connective]
        if not self.paper:
            return {tag: weight for tag, weight in weights.items() if tag in known and weight > 0}
        favoured = [tag for tag, weight in weights.items() if tag in known and weight >= 1]
        return {favoured[0]: 1.0} if len(favoured) == 1 else {}


def tagged_copy(entry: Entry, reading: Reading, layout: Layout) -> Draft:
    """An entry with tags on its source. The reading's weight multiplies p(f|e), and the evidence for p(e|f)."""
    source = entry.source.copy()
    for mark in reading.marks:
        source[mark.position] = layout.source.with_tag(source[mark.position], mark.tag)
    scores = entry.scores.copy()
    if reading.weight != 1 and layout.inverse is not None:
        scores[layout.inverse] = f"{float(scores[layout.inverse]) * reading.weight:g}"
    return Draft(
        source=" ".join(source),
        target=" ".join(entry.target),
        scores=" ".join(scores),
        tail=entry.tail,
        evidence=layout.probability(entry) * entry.source_count * reading.weight,
        origin=" ".join(entry.source),
        tags=join_tags([(mark.connective, mark.tag) for mark in reading.marks]),
    )
