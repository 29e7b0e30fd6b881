"""Which tags the connectives of a table entry can take, going by its target side."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from mtconn.alignment.links import parse_links
from mtconn.spotting.lexicon import Lexicon
from mtconn.spotting.spotter import linked_hit
from mtconn.text.connectives import Inventory
from mtconn.text.english import AMBIGUOUS
from mtconn.text.tags import attach_tag, known_tags
from mtconn.text.tokens import plain_words
from phrase_table_tools.entries import Entry
from phrase_table_tools.sorting import Block

TAGS_BY_WORD = {connective: tags for connective, tags in known_tags().items() if " " not in connective}
_TAGGED_WORDS = Inventory(TAGS_BY_WORD)
# Tagged forms double with each connective in a phrase; shorter entries serve those beyond this many.
_MOST_CONNECTIVES = 4


class Reading(NamedTuple):
    """A tag for the token at `position`. `share` is below 1 where the translation has other senses too."""

    connective: str
    position: int
    tag: str
    share: float


def factor_of(token: str, index: int) -> str:
    """One factor of a token; the whole of a token that has too few, such as a gap."""
    factors = token.split("|")
    return (factors[index] if index < len(factors) else "") or token


def tag_token(token: str, surface: int, tag: str) -> str:
    """The token with a tag on its factor number `surface`."""
    factors = token.split("|")
    at = surface if surface < len(factors) else 0
    factors[at] = attach_tag(factors[at], tag)
    return "|".join(factors)


def lines_with_connectives(lines: Block) -> list[int]:
    """The indices of the lines that may hold a word that takes a tag."""
    # Latin-1 reads any bytes, and the words sought are ASCII.
    sources = b"\n".join([line.partition(b"|||")[0] for line in lines]).decode("latin-1")
    return _TAGGED_WORDS.lines_to_search(sources.split("\n"))


def tagged_forms(
    entry: Entry, lexicon: Lexicon, surfaces: tuple[int, int], unambiguous_only: bool
) -> Iterator[list[Reading]]:
    """Every way to tag one or more of the entry's connectives. `surfaces` says which factors are words."""
    source, target = (
        plain_words(" ".join(factor_of(token, index) for token in side).replace("|", "&#124;"))
        for side, index in zip((entry.source, entry.target), surfaces, strict=True)
    )
    spans = [c for c in AMBIGUOUS.find(source) if c.connective in known_tags()][:_MOST_CONNECTIVES]
    choices: list[list[Reading | None]] = []
    for order, span in enumerate(spans):
        if not (hits := lexicon.hits(span.connective, target)):
            continue
        if links := parse_links(entry.alignment, len(source), len(target)):
            hit = linked_hit(hits, span, links)
        else:
            # With no links, the translations of a repeated connective are taken to keep its order.
            rank = sum(other.connective == span.connective for other in spans[:order])
            hit = dict(enumerate([hit for hit in hits if not hit.translation.weak] or hits)).get(rank)
        if hit and (hit.translation.sense or not unambiguous_only):
            share = 1 / len(hit.translation.senses)
            readings = [Reading(span.connective, span.end - 1, tag, share) for tag in hit.translation.tags]
            choices.append([None, *readings])
    return filter(None, ([reading for reading in combination if reading] for combination in product(*choices)))
