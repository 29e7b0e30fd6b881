"""A new entry that still lacks its p(e|f), which is known only once all those of its source phrase lie together."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from phrase_table_tools.entries import SEPARATOR, to_bytes, to_text


class Draft(NamedTuple):
    """Plain strings, since millions of drafts go through a file.

    `evidence` is how often training would have seen the pair with these tags. `origin` is the source phrase
    without them. `tags` holds each connective and its tag, as `join_tags` gives them.
    """

    source: str
    target: str
    scores: str
    tail: str
    evidence: float
    origin: str
    tags: str

    def pack(self) -> bytes:
        """One line. It starts as the entry will, so sorted drafts give sorted entries."""
        pair = f"{self.source}{SEPARATOR}{self.target}{SEPARATOR}"
        return to_bytes(f"{pair}\t{self.scores}\t{self.tail}\t{self.evidence!r}\t{self.origin}\t{self.tags}")

    @classmethod
    def unpack(cls, line: bytes) -> "Draft":
        """The inverse of `pack`."""
        pair, scores, tail, evidence, origin, tags = to_text(line).split("\t", 5)
        source, _, target = pair.removesuffix(SEPARATOR).partition(SEPARATOR)
        return cls(source, target, scores, tail, float(evidence), origin, tags)

    def line(self, column: int, probability: float) -> bytes:
        """The finished entry, with p(e|f) in a 0-based column."""
        scores = self.scores.split(" ")
        scores[column] = f"{probability:g}"
        return to_bytes(SEPARATOR.join([self.source, self.target, " ".join(scores)]) + self.tail)


def join_tags(pairs: Iterable[tuple[str, str]]) -> str:
    """Connectives and their tags, as `Draft.tags`."""
    return "\t".join([f"{connective}\t{tag}" for connective, tag in pairs])


def split_tags(tags: str) -> set[tuple[str, str]]:
    """The distinct pairs that `join_tags` was given."""
    parts = tags.split("\t")
    return set(zip(parts[::2], parts[1::2], strict=True))


def with_probabilities(drafts: Iterable[Draft]) -> Iterator[tuple[Draft, float]]:
    """One draft for each pair among sorted drafts, with its share of the evidence for its source phrase.

    `While` and `while` can both have drafted a pair. Their evidence is added up, and the better attested one stays.
    """
    for _, group in groupby(drafts, key=attrgetter("source")):
        best: dict[str, Draft] = {}
        evidence: dict[str, float] = {}
        for draft in group:
            evidence[draft.target] = evidence.get(draft.target, 0.0) + draft.evidence
            if draft.evidence >= best.get(draft.target, draft).evidence:
                best[draft.target] = draft
        total = sum(evidence.values())
        for target, draft in best.items():
            yield draft, evidence[target] / total if total else 1 / len(best)
