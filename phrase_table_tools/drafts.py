"""Tagged copies of entries on their way into a table. They wait on disk, sorted, until p(e|f) can be shared out."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from phrase_table_tools.entries import SEPARATOR, to_bytes

_SEPARATOR = to_bytes(SEPARATOR)


class Draft(NamedTuple):
    """A tagged copy that lacks its p(e|f)."""

    # `source ||| target ||| `, so that drafts sort as the table's lines do.
    pair: bytes
    scores: bytes
    # What follows the scores on the line.
    tail: bytes
    # How often training would have seen the pair with these tags.
    evidence: bytes
    # The source phrase without its tags.
    origin: bytes
    # Each connective and its tag, with tabs between them.
    tags: bytes

    @classmethod
    def parse(cls, line: bytes) -> "Draft":
        return cls._make(line.split(b"\t", len(cls._fields) - 1))

    def line(self) -> bytes:
        return b"\t".join(self)


class NewEntry(NamedTuple):
    """A line for the table. `origin` and `tags` are those of its draft."""

    line: bytes
    origin: bytes
    tags: bytes


def finished(sorted_drafts: Iterable[bytes], column: int, paper: bool) -> Iterator[list[NewEntry]]:
    """For each source phrase, its entries. Their shares of its evidence go in a 0-based column."""
    for _, lines in groupby(sorted_drafts, lambda line: line.partition(_SEPARATOR)[0]):
        drafts, evidence = _one_for_each_pair(map(Draft.parse, lines))
        total = sum(evidence)
        entries = []
        for draft, own in zip(drafts, evidence, strict=True):
            share = own / total if total else 1 / len(drafts)
            scores = draft.scores.split(b" ")
            scores[column] = b"%g" % (1 if paper else share)
            entries.append(NewEntry(draft.pair + b" ".join(scores) + draft.tail, draft.origin, draft.tags))
        yield entries


def _one_for_each_pair(drafts: Iterable[Draft]) -> tuple[list[Draft], list[float]]:
    """`While` and `while` can both have drafted a pair. Their evidence adds up, and the better attested one stays."""
    kept: list[Draft] = []
    evidence: list[float] = []
    for draft in drafts:
        own = float(draft.evidence)
        if kept and draft.pair == kept[-1].pair:
            evidence[-1] += own
            if own >= float(kept[-1].evidence):
                kept[-1] = draft
        else:
            kept.append(draft)
            evidence.append(own)
    return kept, evidence
