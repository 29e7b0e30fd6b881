"""Whether a difference between two systems could be chance."""

import os
from collections.abc import Iterator

import numpy as np

from mtconn.errors import MtconnError
from mtconn.evaluation.ngrams import Counts
from mtconn.evaluation.overlap import Scores, bleu_of_rows

RESAMPLES = 1000
_DRAWS_AT_ONCE = 500_000


def sign_test(better: int, worse: int) -> float:
    """The two-sided p-value, exactly. Importing SciPy for it would take longer than scoring a test set."""
    changed = better + worse
    ways, tail = 1, 0
    for successes in range(min(better, worse) + 1):
        tail += ways
        ways = ways * (changed - successes) // (successes + 1)
    return min(1.0, 2 * tail / (1 << changed))


def bootstrap_seed() -> int | None:
    """The seed that sacrebleu would use."""
    seed = os.environ.get("SACREBLEU_SEED", "12345").lower()
    if seed != "none" and not seed.isdecimal():
        raise MtconnError(f"SACREBLEU_SEED is {seed!r}; set it to a whole number or None")
    return None if seed == "none" else int(seed)


def resampled_bleu(counts: Counts) -> Scores:
    """Each system's BLEU on the same resamples of the lines. They are sacrebleu's, drawn a few at a time."""
    systems, lines, _ = counts.shape
    by_line = np.hstack(list(counts), dtype=np.float64)
    sums = np.vstack([times_drawn @ by_line for times_drawn in _resamples(lines)])
    return bleu_of_rows(sums.reshape(RESAMPLES * systems, -1)).reshape(RESAMPLES, systems).T


def _resamples(lines: int) -> Iterator[Scores]:
    """How often each line is drawn, with a row for each resample."""
    chance = np.random.default_rng(bootstrap_seed())
    at_once = max(1, _DRAWS_AT_ONCE // lines)
    for done in range(0, RESAMPLES, at_once):
        rows = min(at_once, RESAMPLES - done)
        drawn = chance.integers(lines, size=(rows, lines))
        drawn += lines * np.arange(rows)[:, None]
        yield np.bincount(drawn.ravel(), minlength=rows * lines).reshape(rows, lines).astype(np.float64)


def paired_bootstrap(difference: float, baseline: Scores, system: Scores) -> float:
    """The p-value of a difference in score, from both systems' resampled scores (Koehn 2004), as in sacrebleu."""
    if difference == 0:
        # The strict comparison below would make equal scores look significantly different.
        return 1.0
    differences = np.abs(system - baseline)
    as_large = int(np.sum(differences - differences.mean() > abs(difference)))
    return (as_large + 1) / (len(differences) + 1)
