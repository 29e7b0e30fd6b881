"""Word links: Moses's notation (`0-0 1-2`, source first, from zero), and an aligner for users who have none.

The aligner is fast_align's model, with its two directions trained to agree (Liang 2006).
On 40,000 pairs it errs on 0.11 of the Hansard's gold links. sil-thot errs on 0.19 in seven times the time; eflomal on
0.08 in three times, but it must be compiled, and holds a whole corpus in memory.
"""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, islice, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtconn.errors import bad_line
from mtconn.io.display import progress
from mtconn.io.lines import in_chunks
from mtconn.io.scratch import Scratch
from mtconn.text.tokens import Sentence

_ROUNDS = 5
_LONGEST_SENTENCE = 200
# Inflected forms share their first letters, which gives better links from less text.
_STEM = 5
# The commonest stems have a number each, and the others share the rest. So the table has 64 MB for any corpus.
_OWN_NUMBERS = 3072
_NUMBERS = 4096
# How strongly links prefer the diagonal.
_TENSION = 6.0
# The probability that a word translates none.
_UNLINKED = 0.08
_SMOOTHING = 1e-4
_LEAST_LINK = 0.02
_NEIGHBOURS = ((-1, 0), (0, -1), (1, 0), (0, 1), *product((-1, 1), repeat=2))

Numbers = NDArray[np.int32]
Floats = NDArray[np.float32]
Links = list[tuple[int, int]]
# Gold alignments write p or ? for a link that is possible but not sure.
_LINK = re.compile(r"([0-9]{1,9})[-pP?]([0-9]{1,9})")
# fast_align can add the alignment's score.
_SCORE = re.compile(r"\|\|\|\s*[-+]?([0-9.]+(e[-+]?[0-9]+)?|inf|nan)\s*$", re.IGNORECASE)


def parse_links(text: str, source_length: int, target_length: int) -> Links:
    """Raises ValueError, with the mend, for a link that is malformed or out of range."""
    if "|||" in text:
        text = _SCORE.sub("", text)
    links = list(map(_parse_link, text.split()))
    for source, target in links:
        if source >= source_length or target >= target_length:
            raise ValueError(
                f"link {source}-{target} is outside {source_length} source and {target_length} target tokens; "
                f"{_range_mend(links, source_length, target_length)}"
            )
    return links


# The same few thousand links make up any corpus.
@lru_cache(maxsize=2**14)
def _parse_link(item: str) -> tuple[int, int]:
    link = _LINK.fullmatch(item)
    if not link:
        raise ValueError(f"{item[:40]!r} is no word link; write source-target positions, as in 0-0 1-2")
    return int(link[1]), int(link[2])


def _range_mend(links: Links, source_length: int, target_length: int) -> str:
    if all(0 < source <= source_length and 0 < target <= target_length for source, target in links):
        return "these seem to count from 1, but links count from 0: subtract 1 from each position"
    if all(source < target_length and target < source_length for source, target in links):
        return "they fit with the sides swapped, but links give the source first: check the order of the two texts"
    return "links count from 0, source first, over the same tokenised text"


def links_on_line(path: object, number: int, text: str, source_length: int, target_length: int) -> Links:
    try:
        return parse_links(text, source_length, target_length)
    except ValueError as error:
        raise bad_line(path, number, str(error)) from None


def format_links(links: Links) -> str:
    return " ".join(f"{source}-{target}" for source, target in links)


class Pair(NamedTuple):
    """A sentence and its translation, on a 1-based line. No links means no evidence."""

    line: int
    source: Sentence
    target: Sentence
    links: Links


class Aligner:
    """Learns from the `examples`, which it reads twice, and then links any pair."""

    def __init__(self, examples: Sequence[Pair]) -> None:
        self._sources = _Stems()
        self._targets = _Stems()
        for pair in filter(_is_alignable, progress(examples, "counting words")):
            self._sources.count(pair.source)
            self._targets.count(pair.target)
        self._together = np.ones((_NUMBERS, _NUMBERS), np.float32)
        self._of_source = self._of_target = np.full(_NUMBERS, _NUMBERS, np.float32)
        numbered = self._batches(progress(examples, "numbering words"))
        batches = [(sources, targets) for _, sources, targets in numbered]
        for _ in progress(range(_ROUNDS), "learning links", "rounds"):
            self._learn(batches)

    def linked(self, pairs: Sequence[Pair], agreed_only: bool = False) -> list[Pair]:
        """The pairs with links by grow-diag-final-and, or only those on which both directions agree."""
        linked = list(pairs)
        for indices, sources, targets in self._batches(pairs):
            forward, backward = self._posteriors(sources, targets)
            both = forward * backward
            for index, by_target, by_source in zip(indices, _best(both, 1), _best(both, 2), strict=True):
                one = {(i, j) for j, i in enumerate(by_target) if i >= 0}
                other = {(i, j) for i, j in enumerate(by_source) if j >= 0}
                links = sorted(one & other) if agreed_only else _grown(one, other)
                linked[index] = pairs[index]._replace(links=links)
        return linked

    def _batches(self, pairs: Iterable[Pair]) -> Iterator[tuple[Sequence[int], Numbers, Numbers]]:
        """Pairs with the same two lengths: their indices, and a row of numbers for each sentence."""
        by_lengths = defaultdict(list)
        for index, pair in enumerate(pairs):
            if _is_alignable(pair):
                source = self._sources.numbers(pair.source)
                target = self._targets.numbers(pair.target)
                by_lengths[len(source), len(target)].append((index, source, target))
        for rows in by_lengths.values():
            indices, sources, targets = zip(*rows, strict=True)
            yield indices, np.array(sources), np.array(targets)

    def _learn(self, batches: list[tuple[Numbers, Numbers]]) -> None:
        counts = np.full(_NUMBERS * _NUMBERS, _SMOOTHING, np.float32)
        for sources, targets in batches:
            forward, backward = self._posteriors(sources, targets)
            np.add.at(counts, _cells(sources, targets).ravel(), (forward * backward).ravel())
        self._together = counts.reshape(_NUMBERS, _NUMBERS)
        self._of_source = self._together.sum(axis=1)
        self._of_target = self._together.sum(axis=0)

    def _posteriors(self, sources: Numbers, targets: Numbers) -> tuple[Floats, Floats]:
        """Each direction's probability of a link, indexed by pair, source position and target position."""
        together = self._together.take(_cells(sources, targets))
        closeness = _closeness(sources.shape[1], targets.shape[1])
        forward = together / self._of_source[sources][:, :, None] * (closeness / closeness.sum(axis=0))
        backward = together / self._of_target[targets][:, None, :] * (closeness / closeness.sum(axis=1)[:, None])
        forward /= forward.sum(axis=1, keepdims=True) + _UNLINKED * self._targets.shares[targets][:, None, :]
        backward /= backward.sum(axis=2, keepdims=True) + _UNLINKED * self._sources.shares[sources][:, :, None]
        return forward, backward


def align(pairs: Iterable[Pair], sample: int, agreed_only: bool = False) -> Iterator[Pair]:
    """All the pairs with links, from an `Aligner` that learns from the first `sample` of them."""
    pairs = iter(pairs)
    first = Scratch(progress(islice(pairs, sample), "sampling"))
    aligner = Aligner(first)
    for batch in in_chunks(progress(chain(first, pairs), "aligning")):
        yield from aligner.linked(batch, agreed_only)


class _Stems:
    """One language's words as numbers. Count every sentence before asking for any."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._number_of_word = lru_cache(2**15)(lambda word: self._number(word[:_STEM]))

    def count(self, sentence: Sentence) -> None:
        self._counts.update([word[:_STEM] for word in sentence.words])

    def numbers(self, sentence: Sentence) -> Numbers:
        return np.fromiter(map(self._number_of_word, sentence.words), np.int32)

    @cached_property
    def shares(self) -> Floats:
        counts = np.ones(_NUMBERS, np.float32)
        for stem, count in self._counts.items():
            counts[self._number(stem)] += count
        counts /= counts.sum()
        return counts

    @cached_property
    def _ranks(self) -> dict[str, int]:
        return {stem: rank for rank, (stem, _) in enumerate(self._counts.most_common(_OWN_NUMBERS), 1)}

    def _number(self, stem: str) -> int:
        if stem in self._ranks:
            return self._ranks[stem]
        return _OWN_NUMBERS + zlib.crc32(stem.encode()) % (_NUMBERS - _OWN_NUMBERS)


def _is_alignable(pair: Pair) -> bool:
    return all(0 < len(side.words) <= _LONGEST_SENTENCE for side in (pair.source, pair.target))


def _cells(sources: Numbers, targets: Numbers) -> Numbers:
    return sources[:, :, None] * np.int32(_NUMBERS) + targets[:, None, :]


@lru_cache(maxsize=4096)
def _closeness(sources: int, targets: int) -> Floats:
    source_places = (np.arange(sources) + 0.5) / sources
    target_places = (np.arange(targets) + 0.5) / targets
    distances = np.abs(source_places[:, None] - target_places)
    closeness: Floats = np.exp(-_TENSION * distances).astype(np.float32)
    return closeness


def _best(posteriors: Floats, axis: int) -> list[list[int]]:
    """The likeliest position along an axis, or -1 where no link is likely."""
    is_likely = posteriors.max(axis) >= _LEAST_LINK
    best: list[list[int]] = np.where(is_likely, posteriors.argmax(axis), -1).tolist()
    return best


def _grown(one: set[tuple[int, int]], other: set[tuple[int, int]]) -> Links:
    """The links of both directions, then their neighbours, then any between two words that still have none."""
    links = sorted(one & other)
    open_links = one ^ other
    if not open_links:
        return links
    sources = {i for i, _ in links}
    targets = {j for _, j in links}

    def add(i: int, j: int) -> None:
        links.append((i, j))
        sources.add(i)
        targets.add(j)

    # The list grows as it is read, so that new links have their neighbours tried too.
    for source, target in links:
        for down, across in _NEIGHBOURS:
            i, j = source + down, target + across
            if (i, j) in open_links and not (i in sources and j in targets):
                add(i, j)
    for i, j in sorted(open_links):
        if i not in sources and j not in targets:
            add(i, j)
    return sorted(links)
