"""Word alignment for users who have none: sil-thot's fast_align, run in both directions."""

import importlib
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from types import ModuleType
from typing import Any, NamedTuple

from mtconn.alignment.links import Links
from mtconn.errors import MtconnError
from mtconn.files.display import progress
from mtconn.files.reading import in_chunks
from mtconn.processes.spool import Spool
from mtconn.text.sentence import Sentence

_ROUNDS = 4
_LONGEST_SENTENCE = 200
# Inflected forms share their first letters, which gives better links from less text.
_STEM = 5


class Pair(NamedTuple):
    """A sentence and its translation, on a 1-based line. No links means no evidence."""

    line: int
    source: Sentence
    target: Sentence
    links: Links


class Aligner:
    """Links by grow-diag-final-and, or only those on which both directions agree. Its memory grows with `examples`."""

    def __init__(self, examples: Iterable[Pair], agreed_only: bool = False) -> None:
        thot = _import_thot()
        forward, backward = thot.FastAlignModel(), thot.FastAlignModel()
        for pair in filter(_alignable, examples):
            source, target = _stems(pair.source), _stems(pair.target)
            forward.add_sentence_pair(source, target)
            backward.add_sentence_pair(target, source)
        _train(forward)
        _train(backward)
        heuristics = thot.SymmetrizationHeuristic
        self._both = thot.SymmetrizedAligner(forward, backward)
        self._both.heuristic = heuristics.INTERSECTION if agreed_only else heuristics.GROW_DIAG_FINAL_AND
        # The symmetrised aligner only points to these.
        self._directions = forward, backward

    def linked(self, batch: list[Pair]) -> Iterator[Pair]:
        """The pairs with their links. An empty or overlong one gets none."""
        usable = list(filter(_alignable, batch))
        sources = [_stems(pair.source) for pair in usable]
        targets = [_stems(pair.target) for pair in usable]
        alignments = iter(self._both.get_best_alignments(sources, targets))
        for pair in batch:
            if not _alignable(pair):
                yield pair
                continue
            _score, matrix = next(alignments)
            rows, columns = matrix.to_numpy().nonzero()
            yield pair._replace(links=list(zip(rows.tolist(), columns.tolist(), strict=True)))


def align(pairs: Iterable[Pair], sample: int, agreed_only: bool = False) -> Iterator[Pair]:
    """All the pairs with links, from an `Aligner` that learns from the first `sample` of them."""
    pairs = iter(pairs)
    with closing(Spool[Pair]()) as first:
        aligner = Aligner(kept_in(first, islice(pairs, sample)), agreed_only)
        for batch in in_chunks(chain(progress(first, "aligning"), pairs)):
            yield from aligner.linked(batch)


def kept_in(spool: Spool[Pair], pairs: Iterable[Pair]) -> Iterator[Pair]:
    """The pairs, which can then be read once more from the spool."""
    for pair in pairs:
        spool.put(pair)
        yield pair
    spool.end()


def _import_thot() -> ModuleType:
    try:
        return importlib.import_module("thot.alignment")
    except ImportError as error:
        raise MtconnError(
            "aligning words needs sil-thot, which is not installed (it has no build for Linux on Arm); "
            "give the links of your own aligner as the alignment, or run: pip install sil-thot"
        ) from error


def _train(model: Any) -> None:
    model.variational_bayes = True
    model.start_training()
    for _ in progress(range(_ROUNDS), "learning links", "rounds"):
        model.train()
    model.end_training()


def _alignable(pair: Pair) -> bool:
    return all(0 < len(side.words) <= _LONGEST_SENTENCE for side in (pair.source, pair.target))


def _stems(sentence: Sentence) -> list[str]:
    return [word[:_STEM] for word in sentence.words]
