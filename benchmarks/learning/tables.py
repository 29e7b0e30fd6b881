"""Cutting Moses's tables down to what some lines need, so that they load in seconds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import nlargest
from pathlib import Path

from mtconn.io.lines import read_lines
from mtconn.text.connectives import listed_connectives
from mtconn.text.tokens import plain_words

SEPARATOR = " ||| "
LONGEST_PHRASE = 5
_TARGETS = 20
# A tag can bring a connective's rare translations to the top.
_TARGETS_OF_CONNECTIVE = 200
_DIRECT_PROBABILITY = 2


def phrases_of(lines: Iterable[str]) -> set[str]:
    """Every source phrase that a decoder could look up."""
    phrases: set[str] = set()
    for words in map(str.split, lines):
        for length in range(1, LONGEST_PHRASE + 1):
            phrases.update(" ".join(words[start : start + length]) for start in range(len(words) - length + 1))
    return phrases


def entries_for(table: Path, phrases: set[str]) -> Iterator[str]:
    """The lines of a table that have one of these sources."""
    return (line for line in read_lines(table) if line.partition(SEPARATOR)[0] in phrases)


def inverted_entries_for(table: Path, phrases: set[str]) -> Iterator[str]:
    """The same for the opposite direction. From the same links Moses extracts the same pairs, with the same scores."""
    for line in read_lines(table):
        source, target, rest = line.split(SEPARATOR, 2)
        if target in phrases:
            scores, links, counts = (field.split() for field in rest.split("|||")[:3])
            fields = scores[2:] + scores[:2], swapped(links), [counts[1], counts[0], counts[2]]
            yield SEPARATOR.join([target, source, *map(" ".join, fields)])


def swapped(links: Iterable[str]) -> list[str]:
    """Links with the target's position first."""
    return [f"{target}-{source}" for source, _, target in (link.partition("-") for link in links)]


def likeliest(entries: Iterable[str], language: str) -> Iterator[str]:
    """Each source phrase's likeliest entries, in Moses's order."""
    by_source = defaultdict(list)
    for entry in entries:
        by_source[entry[: entry.index(SEPARATOR) + len(SEPARATOR)]].append(entry)
    connectives = listed_connectives(language)
    for source in sorted(by_source):
        own = by_source[source]
        if len(own) > _TARGETS:
            has_connective = connectives and connectives.find(plain_words(source.removesuffix(SEPARATOR)))
            own = nlargest(_TARGETS_OF_CONNECTIVE if has_connective else _TARGETS, own, key=_probability)
        yield from sorted(own)


def with_pairs_of(phrase_table: Path, table: Path) -> Iterator[str]:
    """The lines of a reordering table whose phrase pair is in the phrase table."""
    pairs = {SEPARATOR.join(line.split(SEPARATOR, 2)[:2]) for line in read_lines(phrase_table)}
    return (line for line in read_lines(table) if line.rpartition(SEPARATOR)[0] in pairs)


def _probability(entry: str) -> float:
    return float(entry.split(SEPARATOR, 3)[2].split(" ")[_DIRECT_PROBABILITY])
