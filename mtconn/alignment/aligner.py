"""Word alignment for users who have none: sil-thot's fast_align, run in both directions."""

import importlib
from collections.abc import Callable, Iterable, Iterator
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


def align(
    pairs: Iterable[Pair], sample: int, agreed_only: bool = False, wanted: Callable[[Pair], bool] | None = None
) -> Iterator[Pair]:
    """The pairs with links: by grow-diag-final-and, or only those on which both directions agree.

    The aligner learns from the first `sample` pairs, which bounds its memory, and is applied to all.
    A pair that is not `wanted` may be learnt from, but is left out.
    """
    thot = _import_thot()
    pairs = iter(pairs)
    forward, backward = thot.FastAlignModel(), thot.FastAlignModel()
    with closing(Spool[Pair]()) as learnt_from:
        for pair in islice(pairs, sample):
            learnt_from.put(pair)
            if _alignable(pair):
                source, target = _stems(pair.source), _stems(pair.target)
                forward.add_sentence_pair(source, target)
                backward.add_sentence_pair(target, source)
        learnt_from.end()
        _train(forward)
        _train(backward)
        both = thot.SymmetrizedAligner(forward, backward)
        heuristics = thot.SymmetrizationHeuristic
        both.heuristic = heuristics.INTERSECTION if agreed_only else heuristics.GROW_DIAG_FINAL_AND
        everything = chain(progress(learnt_from, "aligning"), pairs)
        for batch in in_chunks(filter(wanted, everything)):
            yield from _align_batch(both, batch)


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


def _align_batch(aligner: Any, batch: list[Pair]) -> Iterator[Pair]:
    usable = list(filter(_alignable, batch))
    sources = [_stems(pair.source) for pair in usable]
    targets = [_stems(pair.target) for pair in usable]
    alignments = iter(aligner.get_best_alignments(sources, targets))
    for pair in batch:
        if not _alignable(pair):
            yield pair
            continue
        _score, matrix = next(alignments)
        rows, columns = matrix.to_numpy().nonzero()
        yield pair._replace(links=list(zip(rows.tolist(), columns.tolist(), strict=True)))


def _alignable(pair: Pair) -> bool:
    return all(0 < len(side.words) <= _LONGEST_SENTENCE for side in (pair.source, pair.target))


def _stems(sentence: Sentence) -> list[str]:
    return [word[:_STEM] for word in sentence.words]
