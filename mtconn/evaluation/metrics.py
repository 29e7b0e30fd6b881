"""BLEU, ACT, ΔConnectives and sense errors."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.significance import PairedTest, Result
from scipy.stats import binomtest

from mtconn.evaluation.comparison import BETTER, EQUAL, WORSE, Comparison, Item
from mtconn.files.display import percent

_RESAMPLES = 1000


@dataclass
class Bleu:
    """`p_value` is from paired bootstrap resampling against the baseline."""

    score: float
    bootstrap_mean: float
    interval: float
    p_value: float | None


@dataclass
class Act:
    """`cases` counts cases 1 to 6. `acta` is (1 + 2) / all; `acta5_6` leaves out cases 5 and 6. In percent."""

    cases: list[int]
    acta: float | None
    acta5_6: float | None


@dataclass
class Delta:
    """Counts of occurrences against the baseline, with a two-sided sign test."""

    better: int
    equal: int
    worse: int
    p_value: float

    @classmethod
    def of(cls, verdicts: Iterable[str]) -> "Delta":
        """Count verdicts."""
        counts = Counter(verdicts)
        changed = counts[BETTER] + counts[WORSE]
        p_value = float(binomtest(counts[BETTER], changed).pvalue) if changed else 1.0
        return cls(counts[BETTER], counts[EQUAL], counts[WORSE], p_value)

    def __str__(self) -> str:
        counts = (self.better, self.equal, self.worse)
        shares = "/".join(f"{percent(count, sum(counts)) or 0:.0f}" for count in counts)
        return f"{'/'.join(map(str, counts))} ({shares}%)"


@dataclass
class SenseErrors:
    """Among the `occurrences` whose reference shows one sense, those that a system renders otherwise."""

    occurrences: int
    errors: int
    percent: float | None


def bleu_scores(comparison: Comparison, lines: Sequence[int]) -> tuple[list[Bleu], str]:
    """Each system's BLEU on some lines, and sacrebleu's signature."""
    logging.getLogger("sacrebleu").setLevel(logging.ERROR)
    reference, *outputs = ([text.plain[line] for line in lines] for text in (comparison.reference, *comparison.systems))
    named: list[tuple[str, Sequence[str]]] = [(str(index), output) for index, output in enumerate(outputs)]
    # sacrebleu wants a second system, even for the baseline's own bootstrap.
    test = PairedTest(
        named + [("copy", outputs[0])] * (len(named) == 1), {"BLEU": BLEU()}, [reference], "bs", _RESAMPLES
    )
    signatures, results = test()
    scores: list[Bleu] = []
    for result in results["BLEU"][: len(outputs)]:
        assert isinstance(result, Result)
        # Its strict comparison makes two equal scores look significantly different.
        p_value = None if not scores else 1.0 if result.score == scores[0].score else float(result.p_value or 0)
        scores.append(Bleu(float(result.score), float(result.mean or 0), float(result.ci or 0), p_value))
    return scores, signatures["BLEU"].format()


def act(items: Sequence[Item], system: int) -> Act:
    """An ACT-style score: ACT's cases, with this project's lexicon."""
    counts = Counter(item.case(system) for item in items)
    cases = [counts[case] for case in range(1, 7)]
    return Act(cases, percent(sum(cases[:2]), sum(cases)), percent(sum(cases[:2]), sum(cases[:4])))


def sense_errors(items: Sequence[Item], system: int) -> SenseErrors:
    """A missing connective is an error too."""
    clear = [item for item in items if item.reference and item.reference.translation.sense]
    errors = sum(not item.agrees(system) for item in clear)
    return SenseErrors(len(clear), errors, percent(errors, len(clear)))
