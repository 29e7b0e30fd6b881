"""Deciding which target words translate one occurrence of a connective."""

from collections.abc import Sequence

from mtconn.alignment.links import Links
from mtconn.spotting.lexicon import Hit, Lexicon
from mtconn.text.connectives import ConnectiveSpan

# How many words from its expected place an unlinked translation may stand.
_REACH = 3
_WEAK_REACH = 1
# With no links the expected place is a guess, which is worse the longer the sentence.
_DRIFT_PER_WORD = 0.12
_WINDOW = 60


def linked_hit(hits: Sequence[Hit], span: ConnectiveSpan, links: Links) -> Hit | None:
    """The translation that shares most links with the connective; a weak one only if there is no other."""
    linked = [target for source, target in links if span.start <= source < span.end]
    overlaps = {hit: sum(hit.start <= target < hit.end for target in linked) for hit in hits}
    return max(
        (hit for hit in hits if overlaps[hit]), key=lambda hit: (not hit.translation.weak, overlaps[hit]), default=None
    )


def spot(lexicon: Lexicon, span: ConnectiveSpan, source_length: int, target: Sequence[str], links: Links) -> Hit | None:
    """The listed translation linked to the connective, else the nearest to where it should be."""
    nearby = [j for i, j in links if span.start - 1 <= i <= span.end]
    if nearby:
        expected, drift = sum(nearby) / len(nearby), 0.0
    else:
        expected = span.start * len(target) / source_length
        drift = _DRIFT_PER_WORD * min(len(target), _WINDOW) if span.start else 0.0
    offset = max(0, int(expected) - _WINDOW)
    found = lexicon.hits(span.connective, target[offset : int(expected) + _WINDOW])
    hits = [Hit(translation, start + offset, end + offset) for translation, start, end in found]
    if linked := linked_hit(hits, span, links):
        return linked

    def excess_distance(hit: Hit) -> float:
        distance = max(hit.start - expected, expected - (hit.end - 1), 0)
        return distance - (_WEAK_REACH + drift / 2 if hit.translation.weak else _REACH + drift)

    def belongs_elsewhere(hit: Hit) -> bool:
        sources = [i for i, j in links if hit.start <= j < hit.end]
        return hit.translation.weak and bool(sources)

    plausible = [hit for hit in hits if excess_distance(hit) <= 0 and not belongs_elsewhere(hit)]
    return min(plausible, key=excess_distance, default=None)
