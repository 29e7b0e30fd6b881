"""Word links for a corpus that has none. Aligning is most of spotting's time, so it does as little as will serve."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, islice

from mtconn.alignment.aligner import Aligner, Pair, kept_in
from mtconn.files.display import progress
from mtconn.files.reading import in_chunks
from mtconn.processes.spool import Spool
from mtconn.spotting.lexicon import Lexicon
from mtconn.spotting.spotter import Spotter

# Connectives are common words, so the aligner learns them from few pairs.
_SAMPLE = 20_000
# A pair's cost grows with the square of its length. A small corpus has none to spare, so the first count at any length.
_SHORT = 30
_OF_ANY_LENGTH = 1000


def with_needed_links(lexicon: Lexicon, pairs: Iterable[Pair]) -> Iterator[Pair]:
    """The pairs, with links for those in which a connective's translation is not evident without them."""
    pairs = iter(pairs)
    with closing(Spool[Pair]()) as first:
        aligner = Aligner(_examples(kept_in(first, islice(pairs, _SAMPLE))))
        for batch in in_chunks(chain(progress(first, "aligning"), pairs)):
            unclear = [pair for pair in batch if _needs_links(lexicon, pair)]
            linked = {pair.line: pair for pair in aligner.linked(unclear)}
            yield from (linked.get(pair.line, pair) for pair in batch)


def _examples(pairs: Iterable[Pair]) -> Iterator[Pair]:
    for number, pair in enumerate(pairs):
        if number < _OF_ANY_LENGTH or max(len(pair.source.words), len(pair.target.words)) <= _SHORT:
            yield pair


def _needs_links(lexicon: Lexicon, pair: Pair) -> bool:
    spotter = Spotter(lexicon, len(pair.source.words), pair.target.words, links=[])
    return not all(map(spotter.is_evident, lexicon.inventory.find(pair.source.words)))
