"""BLEU, ACT, ΔConnectives, sense errors and word match."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sacrebleu.significance import estimate_ci

from mtconn.evaluation.items import BETTER, EQUAL, WORSE, Item, verdict_of
from mtconn.evaluation.ngrams import Counts
from mtconn.evaluation.overlap import bleu_of
from mtconn.evaluation.significance import paired_bootstrap, resampled_bleu, sign_test
from mtconn.files.display import percent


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
        return cls(counts[BETTER], counts[EQUAL], counts[WORSE], sign_test(counts[BETTER], counts[WORSE]))

    def __str__(self) -> str:
        counts = (self.better, self.equal, self.worse)
        shares = "/".join(f"{percent(count, sum(counts)) or 0:.0f}" for count in counts)
        return f"{self.better}/{self.equal}/{self.worse} ({shares}%)"


@dataclass
class SenseErrors:
    """Among the `occurrences` whose reference shows one sense, those that a system renders otherwise or not at all.

    Paraphrases are `not_judged`, and `percent` leaves them out.
    """

    occurrences: int
    errors: int
    percent: float | None
    not_judged: int = 0


@dataclass
class WordMatch:
    """Among the `occurrences` that are linked to a word of the reference, those for which a system has that word.

    `delta` is None for the baseline.
    """

    occurrences: int
    matches: int
    percent: float | None
    delta: Delta | None


def bleu_scores(counts: Counts) -> list[Bleu]:
    """Each system's BLEU, from its counts on some lines."""
    scores = [bleu_of(of_system.sum(axis=0)) for of_system in counts]
    resampled = resampled_bleu(counts)
    results = []
    for system, score in enumerate(scores):
        mean, interval = estimate_ci(resampled[system])
        p_value = paired_bootstrap(score - scores[0], resampled[0], resampled[system]) if system else None
        results.append(Bleu(score, float(mean), float(interval), p_value))
    return results


def act(items: Sequence[Item], system: int) -> Act:
    """An ACT-style score: ACT's cases, with this project's lexicon."""
    counts = Counter(item.case(system) for item in items)
    cases = [counts[case] for case in range(1, 7)]
    agreeing = sum(cases[:2])
    return Act(cases, percent(agreeing, sum(cases)), percent(agreeing, sum(cases[:4])))


def sense_errors(items: Sequence[Item], system: int) -> SenseErrors:
    """A missing connective is an error too, unless a paraphrase stands in its place."""
    clear = [item for item in items if item.expected_sense]
    errors = sum(item.is_error(system) for item in clear)
    not_judged = sum(item.is_paraphrased(system) for item in clear)
    return SenseErrors(len(clear), errors, percent(errors, len(clear) - not_judged), not_judged)


def word_match(items: Sequence[Item], system: int) -> WordMatch | None:
    """None if no item has the links that it takes."""
    linked = [item.word_matches for item in items if item.word_matches]
    if not linked:
        return None
    matches = sum(of_item[system] for of_item in linked)
    delta = Delta.of(verdict_of(of_item[0], of_item[system]) for of_item in linked) if system else None
    return WordMatch(len(linked), matches, percent(matches, len(linked)), delta)
