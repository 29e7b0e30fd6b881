"""The scores of a comparison, overall and by connective."""

from collections.abc import Sequence
from dataclasses import dataclass

from mtconn.evaluation.comparison import Comparison, Item, lines_of
from mtconn.evaluation.metrics import Act, Bleu, Delta, SenseErrors, act, bleu_scores, sense_errors
from mtconn.files.display import table
from mtconn.text.tags import count_tags

COLUMNS = ("BLEU", "mean", "p", "ACTa", "ACTa5+6", "sense errors", "Δ +/=/−", "sign p")
NOTES = (
    "BLEU is on detokenised text; mean and p are from 1,000 paired bootstrap resamples.",
    "ACT and ΔConnectives (automatic form) use the lexicon; for labels made with it, the gain is partly circular.",
)


@dataclass
class TranslationScores:
    """One system on some lines. `delta` is None for the baseline."""

    bleu: Bleu
    act: Act
    sense_errors: SenseErrors
    delta: Delta | None

    def cells(self) -> tuple[object, ...]:
        """The values of COLUMNS."""
        errors, delta = self.sense_errors, self.delta
        return (
            *(self.bleu.score, self.bleu.bootstrap_mean, _p(self.bleu.p_value), self.act.acta, self.act.acta5_6),
            f"{errors.errors} of {errors.occurrences} ({errors.percent or 0:.1f}%)",
            *((str(delta), _p(delta.p_value)) if delta else (None, None)),
        )


@dataclass
class SystemReport:
    """`leaked_tags` counts tags that reached the translation. A connective's BLEU is on the lines that hold it."""

    name: str
    leaked_tags: int
    overall: TranslationScores
    connectives: dict[str, TranslationScores]


@dataclass
class EvaluationReport:
    """What `mtconn-eval` prints. The first system is the baseline."""

    lines: int
    occurrences: int
    bleu_signature: str
    systems: list[SystemReport]
    delta_form: str = "automatic"

    def __str__(self) -> str:
        overall = [(system.name, *system.overall.cells(), system.leaked_tags) for system in self.systems]
        by_connective = [
            (connective, system.name, *system.connectives[connective].cells())
            for connective in self.systems[0].connectives
            for system in self.systems
        ]
        sections = (
            f"{self.lines} lines, {self.occurrences} connectives",
            table(["system", *COLUMNS, "tags"], overall),
            table(["connective", "system", *COLUMNS], by_connective),
            "\n".join([*NOTES, f"BLEU signature: {self.bleu_signature}"]),
        )
        return "\n\n".join(sections)


def evaluate(comparison: Comparison) -> EvaluationReport:
    """Score every system of a comparison."""
    lines = range(len(comparison.source.sentences))
    overall, signature = _scores(comparison, comparison.items, lines)
    parts = {name: _scores(comparison, items, lines_of(items))[0] for name, items in comparison.by_connective().items()}
    systems = [
        SystemReport(
            text.name,
            sum(map(count_tags, text.plain)),
            overall[index],
            {connective: scores[index] for connective, scores in parts.items()},
        )
        for index, text in enumerate(comparison.systems)
    ]
    return EvaluationReport(len(lines), len(comparison.items), signature, systems)


def _scores(comparison: Comparison, items: Sequence[Item], lines: Sequence[int]) -> tuple[list[TranslationScores], str]:
    bleus, signature = bleu_scores(comparison, lines)
    scores = [
        TranslationScores(
            bleu,
            act(items, system),
            sense_errors(items, system),
            Delta.of(item.verdict(system) for item in items) if system else None,
        )
        for system, bleu in enumerate(bleus)
    ]
    return scores, signature


def _p(value: float | None) -> str | None:
    return None if value is None else "<0.001" if value < 0.001 else f"{value:.3f}"
