"""BLEU and chrF as counts for each line, which add up over any set of lines."""

import logging
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from mtconn.evaluation import ngrams
from mtconn.evaluation.comparison import Comparison
from mtconn.evaluation.ngrams import Counts
from mtconn.files.display import progress

log = logging.getLogger(__name__)

# Tibetan, Khmer, Lao, Burmese and Thai. sacrebleu would take a whole clause for one word.
_WITHOUT_SPACES_OR_TOKENISER = ("bo", "km", "lo", "my", "th")
_BLEU_ORDERS = 4
_CHRF_ORDERS = CHRF.CHAR_ORDER
# Small enough for the processor's cache.
_BATCH_CHARACTERS = 15_000
# A batch of sentences: the outputs, then each reference.
Sides = Sequence[Sequence[str]]
Scores = NDArray[np.float64]


class BleuCounter:
    """A line's counts are the output's length, the reference's, four n-gram matches and four n-gram totals."""

    def __init__(self, comparison: Comparison) -> None:
        placeholders = [[""] for _ in comparison.references]
        language = comparison.reference.language
        try:
            tokeniser = "char" if language in _WITHOUT_SPACES_OR_TOKENISER else None
            self.metric = BLEU(trg_lang=language, tokenize=tokeniser, references=placeholders)
        except RuntimeError:
            log.warning("warning: BLEU counts characters; for words, run: pip install 'sacrebleu[%s]'", language)
            self.metric = BLEU(tokenize="char", references=placeholders)

    def __call__(self, sides: Sides) -> Counts:
        symbols = ngrams.words([list(map(self._tokenise, side)) for side in sides])
        output_lengths = symbols.lengths[0]
        # The reference that is closest in length counts, and of two the shorter.
        candidates = np.sort(symbols.lengths[1:], axis=0)
        closest = np.abs(candidates - output_lengths).argmin(axis=0)
        reference_lengths = candidates[closest, np.arange(len(closest))]
        matches = ngrams.matches(symbols, _BLEU_ORDERS)
        totals = ngrams.totals(output_lengths, _BLEU_ORDERS)
        return np.column_stack([output_lengths, reference_lengths, matches, totals])

    def _tokenise(self, sentence: str) -> str:
        if self.metric.tokenizer_signature == "13a":
            # This tokeniser never looks across a space, and it remembers its answers: words repeat, sentences do not.
            return " ".join([word if word.isalnum() else self.metric.tokenizer(word) for word in sentence.split()])
        return str(self.metric.tokenizer(sentence.rstrip()))


def bleu_of(counts: Sequence[int] | Counts) -> float:
    """BLEU from the sum of some lines' counts."""
    output_length, reference_length, *by_order = map(int, counts)
    matches, totals = by_order[:_BLEU_ORDERS], by_order[_BLEU_ORDERS:]
    return BLEU.compute_bleu(matches, totals, output_length, reference_length, smooth_method="exp").score


def bleu_of_rows(rows: Scores) -> Scores:
    """`bleu_of` for thousands of sums at once."""
    matches = rows[:, 2 : 2 + _BLEU_ORDERS]
    needs_smoothing = (matches == 0).any(axis=1)
    usual = rows[~needs_smoothing]
    precisions = usual[:, 2 : 2 + _BLEU_ORDERS] / usual[:, 2 + _BLEU_ORDERS :]
    log_brevity_penalty = np.minimum(0, 1 - usual[:, 1] / usual[:, 0])
    scores = np.empty(len(rows))
    scores[~needs_smoothing] = 100 * np.exp(log_brevity_penalty + np.log(precisions).mean(axis=1))
    scores[needs_smoothing] = list(map(bleu_of, rows[needs_smoothing]))
    return scores


def count_chrf(sides: Sides) -> Counts:
    """For each line, six n-gram totals of the output, six of its best reference, and six matches."""
    outputs, *references = sides
    by_reference = []
    for reference in references:
        symbols = ngrams.characters([outputs, reference])
        output_totals = ngrams.totals(symbols.lengths[0], _CHRF_ORDERS)
        reference_totals = ngrams.totals(symbols.lengths[1], _CHRF_ORDERS)
        # As in sacrebleu, n-grams longer than the whole reference are not held against the output.
        output_totals[reference_totals == 0] = 0
        by_reference.append(np.hstack([output_totals, reference_totals, ngrams.matches(symbols, _CHRF_ORDERS)]))
    if len(by_reference) == 1:
        return by_reference[0]
    return np.array([max(of_line, key=chrf_of) for of_line in zip(*by_reference, strict=True)])


def chrf_of(counts: Counts) -> float:
    """chrF (Popović 2015) from the sum of some lines' counts."""
    output_totals, reference_totals, matches = counts.reshape(3, _CHRF_ORDERS)
    if not matches.any():
        return 0.0
    seen = output_totals > 0
    precision = np.mean(matches[seen] / output_totals[seen])
    recall = np.mean(matches[seen] / reference_totals[seen])
    weight = CHRF.BETA**2
    return float(100 * (1 + weight) * precision * recall / (weight * precision + recall))


def chrf_signature(comparison: Comparison) -> str:
    """The settings under which sacrebleu gives the same chrF."""
    return CHRF(references=[[""] for _ in comparison.references]).get_signature().format()


def bleu_statistics(comparison: Comparison) -> Counts:
    """The counts of a `BleuCounter`, by system and line."""
    return count_lines(comparison, [BleuCounter(comparison)])[0]


def count_lines(comparison: Comparison, counters: Sequence[Callable[[Sides], Counts]]) -> list[Counts]:
    """What each counter gives, by system and line. An output that systems share is counted once."""
    parts: list[list[Counts]] = [[] for _ in counters]
    for rows, row_numbers in _batches(comparison):
        sides = list(zip(*rows, strict=True))
        for counter, counted in zip(counters, parts, strict=True):
            counted.append(counter(sides)[np.transpose(row_numbers)])
    return [np.concatenate(counted, axis=1) for counted in parts]


def _batches(comparison: Comparison) -> Iterator[tuple[list[tuple[str, ...]], list[list[int]]]]:
    """Distinct rows of an output and its references, and for each line the number of every system's row."""
    references = zip(*(text.plain for text in comparison.references), strict=True)
    outputs = zip(*(text.plain for text in comparison.systems), strict=True)
    rows: dict[tuple[str, ...], int] = {}
    row_numbers = []
    size = 0
    for expected, translations in progress(zip(references, outputs, strict=True), "scoring"):
        row_numbers.append([rows.setdefault((output, *expected), len(rows)) for output in translations])
        size += 1 + len(expected[0]) + len(translations[0])
        if size >= _BATCH_CHARACTERS:
            yield list(rows), row_numbers
            rows, row_numbers, size = {}, [], 0
    if rows:
        yield list(rows), row_numbers
