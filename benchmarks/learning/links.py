"""Word links for whole training corpora: fast_align's model on arrays, with a fixed tension.

mtconn's own aligner streams, and takes twenty minutes over Europarl. This holds the corpus in memory, and takes two.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma

from mtconn.alignment.links import Links

_ROUNDS = 5
_STEM = 5
_TENSION = 6.0
_NULL_PROBABILITY = 0.08
_SMOOTHING = 0.01
_NEIGHBOURS = ((-1, 0), (0, -1), (1, 0), (0, 1), *product((-1, 1), repeat=2))

Integers = NDArray[np.int32]


class _Batch(NamedTuple):
    """Lines of the same lengths. `cells` numbers the pair of words at each line, source and target position."""

    lines: Integers
    sources: Integers
    targets: Integers
    cells: Integers

    def reversed(self) -> "_Batch":
        return _Batch(self.lines, self.targets, self.sources, self.cells.transpose(0, 2, 1))


def word_links(sources: Sequence[str], targets: Sequence[str], learnt_from: int) -> Iterator[Links]:
    """Links by grow-diag-final-and for every line, learnt from the first so many."""
    batches, (source_of, target_of) = _batches(_numbered(sources), _numbered(targets))
    forward = _best_sources(batches, source_of, learnt_from)
    backward = _best_sources([batch.reversed() for batch in batches], target_of, learnt_from)
    for line in range(len(sources)):
        one = {(i, j) for j, i in enumerate(forward.get(line, ())) if i >= 0}
        other = {(i, j) for i, j in enumerate(backward.get(line, ())) if j >= 0}
        yield _symmetrised(one, other)


def _numbered(lines: Sequence[str]) -> list[list[int]]:
    """Stems by their rank. Those that occur once share the number 0."""
    stems = [[word[:_STEM] for word in line.lower().split()] for line in lines]
    ranked = Counter(chain.from_iterable(stems)).most_common()
    numbers = {stem: rank if count > 1 else 0 for rank, (stem, count) in enumerate(ranked, 1)}
    return [list(map(numbers.__getitem__, line)) for line in stems]


def _batches(sources: list[list[int]], targets: list[list[int]]) -> tuple[list[_Batch], tuple[Integers, ...]]:
    """The batches, and each cell's source word and target word."""
    by_lengths = defaultdict(list)
    for line, (source, target) in enumerate(zip(sources, targets, strict=True)):
        if source and target:
            by_lengths[len(source), len(target)].append(line)
    groups = [
        [np.array(rows, np.int32) for rows in (lines, [sources[n] for n in lines], [targets[n] for n in lines])]
        for lines in by_lengths.values()
    ]
    width = max(chain.from_iterable(targets)) + 1
    numbers = np.zeros((max(chain.from_iterable(sources)) + 1) * width, np.int32)

    def places(source: Integers, target: Integers) -> NDArray[np.intp]:
        return source.astype(np.intp)[:, :, None] * width + target[:, None, :]

    for _, source_rows, target_rows in groups:
        numbers[places(source_rows, target_rows)] = 1
    seen = np.flatnonzero(numbers)
    numbers[seen] = np.arange(len(seen))
    batches = [_Batch(lines, one, other, numbers[places(one, other)]) for lines, one, other in groups]
    return batches, tuple(part.astype(np.int32) for part in np.divmod(seen, width))


def _best_sources(batches: list[_Batch], source_of: Integers, learnt_from: int) -> dict[int, list[int]]:
    """For each line, each target word's likeliest source position, or -1 for none."""
    table = np.ones(len(source_of), np.float32)
    null_table = np.ones(max(batch.targets.max() for batch in batches) + 1, np.float32)
    for _ in range(_ROUNDS):
        counts, null_counts = np.zeros(len(table)), np.zeros(len(null_table))
        for batch in batches:
            cells, targets = (part[batch.lines < learnt_from] for part in (batch.cells, batch.targets))
            scores, null_scores = table[cells] * _diagonal(*cells.shape[1:]), null_table[targets] * _NULL_PROBABILITY
            totals = (scores.sum(axis=1) + null_scores).astype(np.float64)
            np.add.at(counts, cells.ravel(), (scores / totals[:, None, :]).ravel())
            np.add.at(null_counts, targets.ravel(), (null_scores / totals).ravel())
        table, null_table = _estimated(counts, source_of), _estimated(null_counts, np.zeros(len(null_counts), np.int32))

    best = {}
    for batch in batches:
        scores = table[batch.cells] * _diagonal(*batch.cells.shape[1:])
        is_linked = scores.max(axis=1) > null_table[batch.targets] * _NULL_PROBABILITY
        best.update(zip(batch.lines.tolist(), np.where(is_linked, scores.argmax(axis=1), -1).tolist(), strict=True))
    return best


def _diagonal(sources: int, targets: int) -> NDArray[np.float32]:
    distances = np.abs(np.subtract.outer(np.arange(1, sources + 1) / sources, np.arange(1, targets + 1) / targets))
    closeness = np.exp(-_TENSION * distances)
    prior: NDArray[np.float32] = ((1 - _NULL_PROBABILITY) * closeness / closeness.sum(axis=0)).astype(np.float32)
    return prior


def _estimated(counts: NDArray[np.float64], source_of: Integers) -> NDArray[np.float32]:
    """Variational Bayes. The floor keeps single precision from its slow, subnormal numbers."""
    smoothed = counts + _SMOOTHING
    logarithms = digamma(smoothed) - digamma(np.bincount(source_of, smoothed) + _SMOOTHING)[source_of]
    probabilities: NDArray[np.float32] = np.exp(np.maximum(logarithms, -30)).astype(np.float32)
    return probabilities


def _symmetrised(one: set[tuple[int, int]], other: set[tuple[int, int]]) -> Links:
    links, open_links = sorted(one & other), one ^ other
    sources, targets = {i for i, _ in links}, {j for _, j in links}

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
    for i, j in [*sorted(one - other), *sorted(other - one)]:
        if i not in sources and j not in targets:
            add(i, j)
    return sorted(links)
