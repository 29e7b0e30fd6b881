"""How well a tag goes with the target words of a phrase table entry."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from mtconn.alignment.links import Links
from mtconn.spotting.lexicon import Hit, Lexicon
from mtconn.spotting.spotter import linked_hit
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.tag_set import TagSet


class Fit(Protocol):
    """Knows words and tags, and nothing of tables or files."""

    def weights(self, span: ConnectiveSpan, target: Sequence[str], links: Links, rank: int = 0) -> dict[str, float]:
        """The tags that a connective can take where its phrase is translated as `target`, each with a weight.

        Without links, the translations of a repeated connective are taken to keep its order:
        `rank` counts its earlier uses in the phrase.
        """


@dataclass(frozen=True)
class LexiconFit:
    """A listed translation has weight 1 for the tag of its sense. An ambiguous one is shared between its senses."""

    lexicon: Lexicon
    tag_set: TagSet

    def weights(self, span: ConnectiveSpan, target: Sequence[str], links: Links, rank: int = 0) -> dict[str, float]:
        """See `Fit`."""
        hits = self.lexicon.hits(span.connective, target)
        hit = linked_hit(hits, span, links) if links else _hit_by_order(hits, rank)
        if hit is None:
            return {}
        share = 1 / len(hit.translation.senses)
        return dict.fromkeys(hit.translation.tags_in(self.tag_set), share)


def _hit_by_order(hits: list[Hit], rank: int) -> Hit | None:
    strong = [hit for hit in hits if not hit.translation.weak]
    ranked = strong or hits
    return ranked[rank] if rank < len(ranked) else None
