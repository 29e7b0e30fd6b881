"""How well a tag goes with the target words of a phrase table entry."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from mtconn.alignment.links import Links
from mtconn.spotting.lexicon import Hit, Lexicon
from mtconn.spotting.spotter import linked_hit
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.tag_set import TagSet

# A subject and its verb.
_WORDS_UP_TO_THE_VERB = 2


class Fit(Protocol):
    """Knows words and tags, and nothing of tables or files."""

    def weights(self, span: ConnectiveSpan, target: Sequence[str], links: Links, rank: int = 0) -> dict[str, float]:
        """The tags that a connective can take where its phrase is translated as `target`, each with a weight.

        Without links, the translations of a repeated connective are taken to keep its order:
        `rank` counts its earlier uses in the phrase.
        """


@dataclass(frozen=True)
class LexiconFit:
    """A listed translation has weight 1 for the tag of its sense. An ambiguous one is shared between its senses.

    The decoder picks the verb after `bien que` as if any conjunction stood there, unless one entry holds both.
    So a translation that inflects its verb has `open_verb_weight` in an entry that ends too soon to hold that.
    """

    lexicon: Lexicon
    tag_set: TagSet
    open_verb_weight: float = 0.1

    def weights(self, span: ConnectiveSpan, target: Sequence[str], links: Links, rank: int = 0) -> dict[str, float]:
        """See `Fit`."""
        hits = self.lexicon.hits(span.connective, target)
        hit = linked_hit(hits, span, links) if links else _hit_by_order(hits, rank)
        if hit is None or _is_said_twice(hit, hits, span, links):
            return {}
        weight = 1 / len(hit.translation.senses)
        if hit.translation.inflects and len(target) - hit.end < _WORDS_UP_TO_THE_VERB:
            weight *= self.open_verb_weight
        return dict.fromkeys(hit.translation.tags_in(self.tag_set), weight)


def _is_said_twice(hit: Hit, hits: list[Hit], span: ConnectiveSpan, links: Links) -> bool:
    """Whether the target repeats a translation (`cependant , cependant`) that no other source word is linked to."""
    if not links:
        return False
    for other in hits:
        if other is not hit and other.translation is hit.translation:
            sources = [source for source, target in links if other.start <= target < other.end]
            if all(span.start <= source < span.end for source in sources):
                return True
    return False


def _hit_by_order(hits: list[Hit], rank: int) -> Hit | None:
    strong = [hit for hit in hits if not hit.translation.weak]
    ranked = strong or hits
    return ranked[rank] if rank < len(ranked) else None
