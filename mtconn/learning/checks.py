"""Refusing a corpus from which only a wrong model could be learnt: swapped, out of step, or badly linked."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from statistics import correlation, pstdev

from mtconn.errors import MtconnError
from mtconn.files.reading import in_chunks
from mtconn.learning.store import WordPair
from mtconn.text.connective_lists import listed_connectives

log = logging.getLogger(__name__)

_LONGEST_SAMPLE = 5000
# A language's own text has connectives in about half of its lines, and another language's in very few.
_SWAP_FACTOR = 3
# The lengths of translations correlate at about 0.9, and those of neighbouring sentences at under 0.3.
_LEAST_CORRELATION = 0.4
_FEWEST_LINES = 100
_LEAST_SPREAD = 3
_MOST_LINES_ASTRAY = 0.2
_LEAST_LINKED = 0.25


class StepCheck:
    """Watches pairs go by for stretches in which the two sides are no translations of each other."""

    def __init__(self) -> None:
        self._lines = 0
        self._astray = 0
        self._first_stretch = ""

    def watch(self, pairs: Iterable[WordPair]) -> Iterator[WordPair]:
        """The same pairs."""
        for stretch in in_chunks(pairs):
            if _is_out_of_step(stretch):
                self._astray += len(stretch)
                self._first_stretch = self._first_stretch or f"{self._lines + 1} to {self._lines + len(stretch)}"
            self._lines += len(stretch)
            yield from stretch

    def conclude(self, name: str) -> None:
        """Refuse a corpus that is much out of step, and warn of one that is a little."""
        problem = f"{name}: the two sides do not translate each other line for line, first in lines"
        if self._astray > _MOST_LINES_ASTRAY * self._lines:
            raise MtconnError(f"{problem} {self._first_stretch}; look for a missing line there, or align the sentences")
        if self._astray:
            log.warning("warning: %s %s (about %d lines in all)", problem, self._first_stretch, self._astray)


def check_direction(pairs: Sequence[WordPair], languages: Sequence[str], name: str) -> None:
    """Refuse sides that hold each other's connectives."""
    sample = pairs[:: 1 + len(pairs) // _LONGEST_SAMPLE]
    sides = [pair.source for pair in sample], [pair.target for pair in sample]
    as_given = _connectives_in(sides[0], languages[0]) + _connectives_in(sides[1], languages[1])
    swapped = _connectives_in(sides[1], languages[0]) + _connectives_in(sides[0], languages[1])
    if swapped > _SWAP_FACTOR * as_given + 1:
        source, target = languages
        raise MtconnError(
            f"{name}: the source is not {source} and the target not {target}, but the other way round; "
            f"swap the two sides, or give the languages as {target} {source}"
        )


def check_links(pairs: Sequence[WordPair], name: str) -> None:
    """Refuse an alignment that leaves most words without a link."""
    linked = sum(len({i for i, _ in pair.links}) for pair in pairs)
    words = sum(len(pair.source) for pair in pairs)
    if linked < _LEAST_LINKED * words:
        raise MtconnError(
            f"{name}: only {linked / words:.0%} of the source words have a link; "
            "give the corpus's word alignment, or leave it out to have one made"
        )


def _is_out_of_step(pairs: list[WordPair]) -> bool:
    whole = [pair for pair in pairs if pair.source and pair.target]
    sources, targets = [len(pair.source) for pair in whole], [len(pair.target) for pair in whole]
    if len(whole) < _FEWEST_LINES or min(pstdev(sources), pstdev(targets)) < _LEAST_SPREAD:
        return False
    # Roots keep one very long line from deciding the result.
    return correlation([n**0.5 for n in sources], [n**0.5 for n in targets]) < _LEAST_CORRELATION


def _connectives_in(sentences: list[list[str]], language: str) -> int:
    inventory = listed_connectives(language)
    return sum(len(inventory.find(words)) for words in sentences) if inventory else 0
