"""BLEU and chrF by sacrebleu, as counts for each line, which add up over any set of lines; and their bootstrap."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.helpers import extract_all_char_ngrams
from sacrebleu.significance import estimate_ci

from mtconn.errors import MtconnError
from mtconn.evaluation.comparison import Comparison
from mtconn.io.display import progress

log = logging.getLogger(__name__)

RESAMPLES = 1000
# Tibetan, Khmer, Lao, Burmese and Thai. sacrebleu would take a whole clause for one word.
_WITHOUT_SPACES_OR_TOKENISER = ("bo", "km", "lo", "my", "th")
_BLEU_ORDERS = 4
# With fewer lines, even a sign test that all of them win stays above 0.05.
_FEWEST_TESTED = 6

# By system and line, the counts of a metric.
Counts = NDArray[np.int32]


@dataclass
class Bleu:
    """`p_value` is from paired bootstrap resampling against the baseline. It is None for a handful of lines."""

    score: float
    bootstrap_mean: float
    interval: float
    p_value: float | None


def bleu_metric(comparison: Comparison) -> BLEU:
    placeholders = _placeholders(comparison)
    language = comparison.reference.language or ""
    try:
        tokeniser = "char" if language in _WITHOUT_SPACES_OR_TOKENISER else None
        return BLEU(trg_lang=language, tokenize=tokeniser, references=placeholders, force=True)
    except RuntimeError:
        log.warning("warning: BLEU counts characters; for words, run: pip install 'sacrebleu[%s]'", language)
        return BLEU(tokenize="char", references=placeholders)


def _placeholders(comparison: Comparison) -> list[list[str]]:
    """sacrebleu's signature gives the number of references, so it must see that many."""
    return [[""] for _ in comparison.references]


def bleu_counts(comparison: Comparison, metric: BLEU) -> Counts:
    """The output's length, the reference's, four n-gram matches and four n-gram totals."""

    def count(output: str, references: Sequence[str]) -> list[int]:
        score = metric.corpus_score([output], [[reference] for reference in references])
        return [score.sys_len, score.ref_len, *score.counts, *score.totals]

    return _count_lines(comparison, count)


def bleu_of(counts: Counts) -> float:
    output_length, reference_length, *by_order = counts.tolist()
    matches = by_order[:_BLEU_ORDERS]
    totals = by_order[_BLEU_ORDERS:]
    return BLEU.compute_bleu(matches, totals, output_length, reference_length, smooth_method="exp").score


def bleu_scores(counts: Counts) -> list[Bleu]:
    """Each system's BLEU, with the paired bootstrap of Koehn (2004) against the first."""
    resampled = _resampled_bleu(counts)
    scores = list(map(bleu_of, counts.sum(axis=1)))
    results = []
    for system, score in enumerate(scores):
        p_value = None
        if system > 0 and _can_be_tested(counts[system], counts[0]):
            p_value = _p_value(score - scores[0], resampled[system] - resampled[0])
        mean, interval = estimate_ci(resampled[system])
        results.append(Bleu(score, float(mean), float(interval), p_value))
    return results


def _resampled_bleu(counts: Counts) -> NDArray[np.float64]:
    """A row of scores for each system.

    These are sacrebleu's resamples, one at a time. Its `PairedTest` holds them all: 1.2 GB for 17,000 lines.
    """
    chance = np.random.default_rng(bootstrap_seed())
    lines = counts.shape[1]
    by_line = counts.astype(np.float64)
    resamples = []
    for _ in range(RESAMPLES):
        drawn = chance.integers(lines, size=lines)
        times_drawn = np.bincount(drawn, minlength=lines)
        by_system = (times_drawn @ by_line).astype(np.int32)
        resamples.append(list(map(bleu_of, by_system)))
    return np.array(resamples).T


def _can_be_tested(own: Counts, baseline: Counts) -> bool:
    """Where a handful of lines changed, no resample can go the other way, so any difference would look certain."""
    changed_lines = np.count_nonzero((own != baseline).any(axis=1))
    has_a_handful = 0 < changed_lines < _FEWEST_TESTED
    return len(own) >= _FEWEST_TESTED and not has_a_handful


def _p_value(difference: float, resampled_differences: NDArray[np.float64]) -> float:
    # The strict comparison below would make equal scores look significantly different.
    if difference == 0:
        return 1.0
    sizes = np.abs(resampled_differences)
    larger = int(np.sum(sizes - sizes.mean() > abs(difference)))
    return (larger + 1) / (RESAMPLES + 1)


def bootstrap_seed() -> int | None:
    seed = os.environ.get("SACREBLEU_SEED", "12345").lower()
    if seed != "none" and not seed.isdecimal():
        raise MtconnError(f"SACREBLEU_SEED is {seed!r}; set it to a whole number or None")
    return None if seed == "none" else int(seed)


def chrf_counts(comparison: Comparison) -> Counts:
    """For each of six orders, the n-grams of the output, those of its best reference, and their matches.

    `CHRF` gives no caller a line's counts, and for a whole text it holds every n-gram: 1.3 GB for 17,000 lines.
    """

    @lru_cache(maxsize=1 + len(comparison.references))
    def ngrams_of(line: str) -> list[Counter[str]]:
        return extract_all_char_ngrams(line, CHRF.CHAR_ORDER)

    def count(output: str, reference: str) -> list[int]:
        counts = []
        for own, expected in zip(ngrams_of(output), ngrams_of(reference), strict=True):
            # N-grams that are longer than the whole reference are not held against the output.
            counts += [own.total() if expected else 0, expected.total(), (own & expected).total()]
        return counts

    def count_for_best(output: str, references: Sequence[str]) -> list[int]:
        return max((count(output, reference) for reference in references), key=chrf_of)

    return _count_lines(comparison, count_for_best)


def chrf_of(counts: Sequence[int]) -> float:
    """chrF (Popović 2015) from the sum of some lines' counts."""
    orders = [counts[start : start + 3] for start in range(0, len(counts), 3) if counts[start]]
    precision = sum(matches / own for own, _, matches in orders)
    recall = sum(matches / expected for _, expected, matches in orders)
    if not recall:
        return 0.0
    weight = CHRF.BETA**2
    f_score = (1 + weight) * precision * recall / (weight * precision + recall)
    # Precision and recall are sums over the orders, so this takes their mean.
    return 100 * f_score / len(orders)


def signatures(comparison: Comparison, bleu: BLEU) -> tuple[str, str]:
    """Of BLEU and of chrF. They name any difference in spelling that was evened out, as sacrebleu would count it."""
    of_bleu = bleu.get_signature()
    of_chrf = CHRF(references=_placeholders(comparison)).get_signature()
    of_bleu.update("bs", RESAMPLES)
    of_bleu.update("seed", str(bootstrap_seed()).lower())
    if uneven := comparison.reference.uneven:
        for signature in (of_bleu, of_chrf):
            signature.update("evened", ",".join(sorted(uneven)).replace(" ", "-"))
    return of_bleu.format(), of_chrf.format()


def _count_lines(comparison: Comparison, count: Callable[[str, Sequence[str]], list[int]]) -> Counts:
    """An output that several systems share is counted once."""
    references = zip(*(text.plain for text in comparison.references), strict=True)
    outputs = zip(*(text.plain for text in comparison.systems), strict=True)
    counts = []
    for expected, translations in progress(zip(references, outputs, strict=True), "scoring"):
        by_output = {output: count(output, expected) for output in set(translations)}
        counts.append(np.array([by_output[output] for output in translations], np.int32))
    return np.stack(counts, axis=1)
