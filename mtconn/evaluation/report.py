"""The scores of a comparison, overall and by connective."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from mtconn.evaluation.comparison import Comparison, check_comparison
from mtconn.evaluation.items import Item
from mtconn.evaluation.layout import Layout, Table, p_value
from mtconn.evaluation.metrics import (
    Act,
    Bleu,
    Delta,
    SenseErrors,
    WordMatch,
    act,
    bleu_scores,
    sense_errors,
    word_match,
)
from mtconn.evaluation.ngrams import Counts
from mtconn.evaluation.overlap import BleuCounter, chrf_of, chrf_signature, count_chrf, count_lines
from mtconn.evaluation.significance import RESAMPLES, bootstrap_seed
from mtconn.evaluation.suspects import Suspect, against_reference

_TEXT_COLUMNS = ("BLEU", "mean", "p", "chrF")
_LEXICON_COLUMNS = ("ACTa", "ACTa5+6", "sense errors", "not judged", "Δ +/=/−", "sign p")
_WORD_MATCH_COLUMNS = ("word match", "+/=/−", "sign p")
_BLEU_NOTE = "BLEU is on detokenised text; mean and p are from 1,000 paired bootstrap resamples."
_LEXICON_NOTE = (
    "ACT and ΔConnectives (automatic form) use the lexicon; for labels made with it, the gain is partly circular."
)
NOTES = (_BLEU_NOTE, _LEXICON_NOTE)
_NO_LEXICON_NOTE = (
    "ACT, sense errors and ΔConnectives take a lexicon: give a lexicon file as --target, or a learnt --model."
)
_WORD_MATCH_NOTE = (
    "Word match counts connectives translated by the reference's own word. It uses links, and no lexicon."
)
_NO_LINKS_NOTE = (
    "Word match takes word links: give --reference-alignment and an --alignment for each output, "
    "or --align to learn them."
)


@dataclass
class TranslationScores:
    """One system on some lines. `delta` is None for the baseline, and `word_match` without word links.

    Without a lexicon, `act` and `sense_errors` count nothing and `delta` is None.
    """

    bleu: Bleu
    act: Act
    sense_errors: SenseErrors
    delta: Delta | None
    chrf: float | None = None
    word_match: WordMatch | None = None

    def cells(self) -> tuple[object, ...]:
        """A row of the report's tables: the scores of the text, then those that take a lexicon."""
        errors = self.sense_errors
        return (
            self.bleu.score,
            self.bleu.bootstrap_mean,
            p_value(self.bleu.p_value),
            self.chrf,
            self.act.acta,
            self.act.acta5_6,
            _share(errors.errors, errors.occurrences - errors.not_judged, errors.percent),
            errors.not_judged,
            *_delta_cells(self.delta),
        )


@dataclass
class SystemReport:
    """`leaked_tags` counts tags that reached the translation. A connective's BLEU is on the lines that hold it.

    `suspects` are the sense errors, one by one.
    """

    name: str
    leaked_tags: int
    overall: TranslationScores
    connectives: dict[str, TranslationScores]
    suspects: list[Suspect] = field(default_factory=list)


@dataclass
class EvaluationReport:
    """What `mtconn-eval` prints. The first system is the baseline."""

    lines: int
    occurrences: int
    bleu_signature: str
    systems: list[SystemReport]
    delta_form: str = "automatic"
    chrf_signature: str = ""
    warnings: list[str] = field(default_factory=list)

    def layout(self) -> Layout:
        """The tables, without the scores that these inputs cannot give."""
        baseline = self.systems[0]
        has_lexicon = any(baseline.overall.act.cases)
        columns = _TEXT_COLUMNS + _LEXICON_COLUMNS if has_lexicon else _TEXT_COLUMNS
        overall, by_connective, matches, matches_by_connective = [], [], [], []
        for system in self.systems:
            overall.append((system.name, *system.overall.cells()[: len(columns)], system.leaked_tags))
            if system.overall.word_match:
                matches.append((system.name, *_word_match_cells(system.overall.word_match)))
        for connective in baseline.connectives:
            for system in self.systems:
                scores = system.connectives[connective]
                by_connective.append((connective, system.name, *scores.cells()[: len(columns)]))
                if scores.word_match:
                    matches_by_connective.append((connective, system.name, *_word_match_cells(scores.word_match)))
        tables = [
            Table("All lines", ("system", *columns, "tags"), overall),
            Table("Word match", ("system", *_WORD_MATCH_COLUMNS), matches),
            Table("By connective", ("connective", "system", *columns), by_connective, True),
            Table(
                "Word match by connective", ("connective", "system", *_WORD_MATCH_COLUMNS), matches_by_connective, True
            ),
        ]
        notes = [_BLEU_NOTE]
        if self.occurrences:
            notes.append(_LEXICON_NOTE if has_lexicon else _NO_LEXICON_NOTE)
            notes.append(_WORD_MATCH_NOTE if matches else _NO_LINKS_NOTE)
        notes += [f"BLEU signature: {self.bleu_signature}", f"chrF signature: {self.chrf_signature}"]
        return Layout(f"{self.lines} lines, {self.occurrences} connectives", tables, notes, self.warnings)

    def __str__(self) -> str:
        return str(self.layout())


def evaluate(comparison: Comparison) -> EvaluationReport:
    """Score every system of a comparison against its references."""
    check_comparison(comparison)
    count_bleu = BleuCounter(comparison)
    bleu_counts, chrf_counts = count_lines(comparison, [count_bleu, count_chrf])
    overall = _scores(comparison, comparison.items, bleu_counts, chrf_counts)
    by_connective = {}
    for connective, items in comparison.by_connective().items():
        lines = sorted({item.line for item in items})
        by_connective[connective] = _scores(comparison, items, bleu_counts[:, lines], chrf_counts[:, lines])
    systems = []
    for system, text in enumerate(comparison.systems):
        connectives = {connective: scores[system] for connective, scores in by_connective.items()}
        suspects = list(against_reference(comparison, system))
        systems.append(SystemReport(text.name, comparison.leaked_tags(system), overall[system], connectives, suspects))
    signature = count_bleu.metric.get_signature()
    signature.update("bs", RESAMPLES)
    signature.update("seed", str(bootstrap_seed()).lower())
    return EvaluationReport(
        len(comparison),
        len(comparison.items),
        signature.format(),
        systems,
        chrf_signature=chrf_signature(comparison),
        warnings=comparison.warnings,
    )


def _scores(
    comparison: Comparison, items: Sequence[Item], bleu_counts: Counts, chrf_counts: Counts
) -> list[TranslationScores]:
    """Each system's scores on some items, and on the lines that these counts are of."""
    listed = items if comparison.lexicon else []
    scores = []
    for system, bleu in enumerate(bleu_scores(bleu_counts)):
        has_delta = system > 0 and comparison.lexicon is not None
        scores.append(
            TranslationScores(
                bleu,
                act(listed, system),
                sense_errors(listed, system),
                delta=Delta.of(item.verdict(system) for item in items) if has_delta else None,
                chrf=chrf_of(chrf_counts[system].sum(axis=0)),
                word_match=word_match(items, system),
            )
        )
    return scores


def _word_match_cells(match: WordMatch) -> tuple[str | None, ...]:
    return _share(match.matches, match.occurrences, match.percent), *_delta_cells(match.delta)


def _delta_cells(delta: Delta | None) -> tuple[str | None, str | None]:
    return (str(delta), p_value(delta.p_value)) if delta else (None, None)


def _share(part: int, whole: int, percent: float | None) -> str | None:
    return None if percent is None else f"{part} of {whole} ({percent:.1f}%)"
