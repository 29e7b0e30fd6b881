"""The scores of a comparison, overall and by connective: BLEU, chrF, ACT, ΔConnectives, faults and word match."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from mtconn.errors import check_type
from mtconn.evaluation import overlap
from mtconn.evaluation.changes import Change, about_untagged, changes_of, judge_changes
from mtconn.evaluation.comparison import Comparison
from mtconn.evaluation.faults import Finding, findings_on
from mtconn.evaluation.items import BETTER, EQUAL, WORSE, Item, by_line
from mtconn.evaluation.judge import Judge
from mtconn.evaluation.overlap import Bleu, Counts
from mtconn.evaluation.source_tags import tagger_for
from mtconn.evaluation.suspects import Suspect, against_reference
from mtconn.evaluation.verdicts import SIGNIFICANT, Judged, sign_test
from mtconn.io.display import Display, Table, p_value, percent

_TEXT_COLUMNS = ("BLEU", "mean", "p", "chrF")
_LEXICON_COLUMNS = ("ACTa", "ACTa5+6", "sense errors", "not judged", "Δ +/=/−", "sign p")
_MATCH_COLUMNS = ("word match", "+/=/−", "sign p")
_FAULT_COLUMNS = ("faults", "+/=/−", "sign p")
_FAULT_NOTE = (
    "A fault is a translation that does not suit the sense or the frame that the model finds in the source. "
    "For a system that this model tagged, that is circular: a wrong tag counts as right."
)
_NO_DIFFERENCE = "not distinguishable from"
_NO_JUDGE_NOTE = "BLEU hardly sees a connective. For a verdict on the changes that needs no word list, add --judge."
_BLEU_NOTE = "BLEU is on detokenised text; mean and p are from 1,000 paired bootstrap resamples."
_LEXICON_NOTE = "ACT and ΔConnectives use the lexicon; for labels made with it, the gain is partly circular."
_NO_LEXICON_NOTE = "ACT, sense errors and ΔConnectives take a lexicon: give its file as --target, or a learnt --model."
_WORD_MATCH_NOTE = "Word match counts connectives translated by the reference's own word. It uses no lexicon."
_NO_LINKS_NOTE = (
    "Word match takes word links: give --reference-alignment and an --alignment for each output, "
    "or --align to learn them."
)


@dataclass
class Act:
    """`cases` counts cases 1 to 6. `acta` is (1 + 2) / all; `acta5_6` leaves out cases 5 and 6. In percent."""

    cases: list[int]
    acta: float | None
    acta5_6: float | None


@dataclass
class Delta:
    better: int
    equal: int
    worse: int
    p_value: float | None

    @classmethod
    def of(cls, verdicts: Iterable[str]) -> "Delta":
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

    def cells(self) -> tuple[str | None, ...]:
        return _share(self.matches, self.occurrences, self.percent), *_delta_cells(self.delta)


@dataclass
class Faults:
    """Among the `occurrences` with a listed translation, those that do not suit their sense or frame.

    `delta` is None for the baseline.
    """

    occurrences: int
    faults: int
    percent: float | None
    delta: Delta | None

    def cells(self) -> tuple[str | None, ...]:
        return _share(self.faults, self.occurrences, self.percent), *_delta_cells(self.delta)


@dataclass
class TranslationScores:
    """One system on some lines. `delta` is None for the baseline, and `word_match` without word links.

    Without a lexicon, `act` and `sense_errors` count nothing and `delta` is None. `faults` takes frames.
    """

    bleu: Bleu
    act: Act
    sense_errors: SenseErrors
    delta: Delta | None
    chrf: float | None = None
    word_match: WordMatch | None = None
    faults: Faults | None = None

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

    `suspects` are the sense errors, one by one. `verdict` says in a sentence how it compares with the baseline.
    `frames` has the faults by connective and tag, such as `since TIME-CLAUSE`.
    With a judge, `changes` has each changed line. `judged` counts those with a tag, and `judged_untagged` the others.
    """

    name: str
    leaked_tags: int
    overall: TranslationScores
    connectives: dict[str, TranslationScores]
    suspects: list[Suspect] = field(default_factory=list)
    verdict: str = ""
    frames: dict[str, Faults] = field(default_factory=dict)
    judged: Judged | None = None
    judged_untagged: Judged | None = None
    changes: list[Change] = field(default_factory=list)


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

    def display(self) -> Display:
        baseline = self.systems[0]
        has_lexicon = any(baseline.overall.act.cases)
        columns = _TEXT_COLUMNS + _LEXICON_COLUMNS if has_lexicon else _TEXT_COLUMNS
        overall = [(each.name, *each.overall.cells()[: len(columns)], each.leaked_tags) for each in self.systems]
        faults = [(each.name, *each.overall.faults.cells()) for each in self.systems if each.overall.faults]
        matches = [(each.name, *each.overall.word_match.cells()) for each in self.systems if each.overall.word_match]
        by_frame = [(name, each.name, *each.frames[name].cells()) for name in baseline.frames for each in self.systems]
        by_connective = []
        matches_by_connective = []
        for connective in baseline.connectives:
            for system in self.systems:
                scores = system.connectives[connective]
                if any(scores.act.cases) or not has_lexicon:
                    by_connective.append((connective, system.name, *scores.cells()[: len(columns)]))
                if scores.word_match:
                    matches_by_connective.append((connective, system.name, *scores.word_match.cells()))
        tables = [
            Table("All lines", ("system", *columns, "tags"), overall),
            Table("Faults of sense or frame", ("system", *_FAULT_COLUMNS), faults),
            Table("Word match", ("system", *_MATCH_COLUMNS), matches),
            Table("By connective", ("connective", "system", *columns), by_connective, True),
            Table("Faults by frame", ("connective and tag", "system", *_FAULT_COLUMNS), by_frame, True),
            Table("Word match by connective", ("connective", "system", *_MATCH_COLUMNS), matches_by_connective, True),
        ]
        notes = [_BLEU_NOTE, _FAULT_NOTE] if faults else [_BLEU_NOTE]
        if self.occurrences:
            notes.append(_LEXICON_NOTE if has_lexicon else _NO_LEXICON_NOTE)
            notes.append(_WORD_MATCH_NOTE if matches else _NO_LINKS_NOTE)
        notes += [f"BLEU signature: {self.bleu_signature}", f"chrF signature: {self.chrf_signature}"]
        return Display("\n".join(self._opening()), tables, notes, self.warnings)

    def _opening(self) -> Iterator[str]:
        for system in self.systems[1:] or self.systems:
            yield system.verdict
            if system.judged:
                yield str(system.judged)
            if untagged := sum(not change.tagged for change in system.changes):
                yield about_untagged(untagged, system.judged_untagged)
        if len(self.systems) > 1 and not self.systems[1].judged:
            yield _NO_JUDGE_NOTE
        yield f"{self.lines} lines, {self.occurrences} connectives"

    def __str__(self) -> str:
        return str(self.display())


def evaluate(comparison: Comparison, *, judge: Judge | None = None) -> EvaluationReport:
    """Score every system of a comparison against its references. A `judge` also compares each with the baseline."""
    check_type("comparison", comparison, Comparison)
    metric = overlap.bleu_metric(comparison)
    bleu = overlap.bleu_counts(comparison, metric)
    chrf = overlap.chrf_counts(comparison)
    by_tag = _findings_by_tag(comparison)
    findings = [finding for own in by_tag.values() for finding in own]
    overall = _scores(comparison, comparison.items, findings, bleu, chrf)
    by_connective = {}
    for connective, items in comparison.by_connective().items():
        lines = sorted({item.line for item in items})
        own = [finding for finding in findings if finding.item.span.connective == connective]
        by_connective[connective] = _scores(comparison, items, own, bleu[:, lines], chrf[:, lines])
    systems = []
    for system, text in enumerate(comparison.systems):
        connectives = {connective: scores[system] for connective, scores in by_connective.items()}
        suspects = list(against_reference(comparison, system))
        scored = SystemReport(text.name, comparison.leaked_tags(system), overall[system], connectives, suspects)
        scored.frames = {name: _faults(by_tag[name], system) for name in sorted(by_tag)}
        if judge and system:
            scored.changes = list(changes_of(comparison, system))
            scored.judged, scored.judged_untagged = judge_changes(comparison, system, scored.changes, judge)
        systems.append(scored)
        scored.verdict = (
            _verdict(scored, systems[0]) if system else f"{text.name} has a BLEU of {scored.overall.bleu.score:.2f}."
        )
    bleu_signature, chrf_signature = overlap.signatures(comparison, metric)
    report = EvaluationReport(len(comparison), len(comparison.items), bleu_signature, systems)
    return replace(report, chrf_signature=chrf_signature, warnings=comparison.warnings)


def _findings_by_tag(comparison: Comparison) -> dict[str, list[Finding]]:
    by_tag = defaultdict(list)
    lines = list(by_line(comparison.items)) if comparison.has_frames else []
    for found in findings_on(comparison, tagger_for(comparison), lines) if lines else ():
        for finding in found.findings:
            if finding.source_tag and finding.source_tag.decision.likeliest_tag and any(finding.doubts):
                decision = finding.source_tag.decision
                by_tag[f"{decision.connective} {decision.likeliest_tag}"].append(finding._replace(source_tag=None))
    return by_tag


class _Test(NamedTuple):
    """A score as the verdict names it, by how much it beats the baseline's, and how likely that is by chance."""

    name: str
    gain: float
    p_value: float | None

    @property
    def outcome(self) -> str:
        if self.p_value is None or self.p_value >= SIGNIFICANT:
            return _NO_DIFFERENCE
        return "better than" if self.gain > 0 else "worse than"


def _verdict(system: SystemReport, baseline: SystemReport) -> str:
    """It rests on no score that uses the lexicon, since that is the list which made the changes."""
    tests = []
    match = system.overall.word_match
    for name, counts in (("the judge", system.judged), ("word match", match and match.delta)):
        if counts:
            label = f"{name} ({counts.better} better, {counts.worse} worse)"
            tests.append(_Test(label, counts.better - counts.worse, counts.p_value))
    bleu = system.overall.bleu
    before = baseline.overall.bleu.score
    tests.append(_Test(f"BLEU ({bleu.score:.2f} against {before:.2f})", bleu.score - before, bleu.p_value))
    clauses: list[str] = []
    for outcome in ("better than", "worse than", _NO_DIFFERENCE):
        if names := [test.name for test in tests if test.outcome == outcome]:
            # Only the first clause names the baseline.
            said = outcome.rpartition(" ")[0] if clauses else f"{outcome} {baseline.name}"
            clauses.append(f"{said} by {' and '.join(names)}")
    first, *others = clauses
    return f"{system.name} is {first}, but {', and '.join(others)}." if others else f"{system.name} is {first}."


def _scores(
    comparison: Comparison, items: Sequence[Item], findings: Sequence[Finding], bleu: Counts, chrf: Counts
) -> list[TranslationScores]:
    """Each system's scores on some items, and on the lines that these counts are of."""
    listed = list(filter(comparison.has_senses, items)) if comparison.lexicon else []
    linked = [item for item in items if item.references[0].linked_words] if comparison.has_links else []
    return [
        TranslationScores(
            score,
            _act(listed, system),
            _sense_errors(listed, system),
            delta=Delta.of(item.verdict(system) for item in listed) if system and comparison.lexicon else None,
            chrf=overlap.chrf_of(chrf[system].sum(axis=0).tolist()),
            word_match=_word_match(linked, system) if linked else None,
            faults=_faults(findings, system) if findings else None,
        )
        for system, score in enumerate(overlap.bleu_scores(bleu))
    ]


def _act(items: Sequence[Item], system: int) -> Act:
    counts = Counter(item.case(system) for item in items)
    cases = [counts[case] for case in range(1, 7)]
    agreeing = sum(cases[:2])
    return Act(cases, percent(agreeing, sum(cases)), percent(agreeing, sum(cases[:4])))


def _sense_errors(items: Sequence[Item], system: int) -> SenseErrors:
    clear = [item for item in items if item.expected_sense]
    errors = sum(item.is_error(system) for item in clear)
    not_judged = sum(item.is_paraphrased(system) for item in clear)
    return SenseErrors(len(clear), errors, percent(errors, len(clear) - not_judged), not_judged)


def _faults(findings: Sequence[Finding], system: int) -> Faults:
    judged = [is_fault for finding in findings if (is_fault := finding.is_fault(system)) is not None]
    delta = Delta.of(finding.verdict(system) for finding in findings) if system else None
    return Faults(len(judged), sum(judged), percent(sum(judged), len(judged)), delta)


def _word_match(items: Sequence[Item], system: int) -> WordMatch:
    matches = sum(item.matches_word(system) for item in items)
    delta = Delta.of(item.verdict(system, Item.matches_word) for item in items) if system else None
    return WordMatch(len(items), matches, percent(matches, len(items)), delta)


def _delta_cells(delta: Delta | None) -> tuple[str | None, str | None]:
    return (str(delta), p_value(delta.p_value)) if delta else (None, None)


def _share(part: int, whole: int, percent: float | None) -> str | None:
    return None if percent is None else f"{part} of {whole} ({percent:.1f}%)"
