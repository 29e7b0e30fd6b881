"""The scores of a comparison, overall and by connective: BLEU, chrF, ACT, ΔConnectives, faults and word match."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from scipy.stats import binomtest

from mtconn.errors import check_type
from mtconn.evaluation import overlap
from mtconn.evaluation.comparison import Comparison, tagger_for
from mtconn.evaluation.faults import Finding, findings_on
from mtconn.evaluation.items import BETTER, EQUAL, WORSE, Item, by_line
from mtconn.evaluation.overlap import Bleu, Counts
from mtconn.evaluation.suspects import Suspect, against_reference
from mtconn.io.display import Display, Table, p_value, percent

_TEXT_COLUMNS = ("BLEU", "mean", "p", "chrF")
_LEXICON_COLUMNS = ("ACTa", "ACTa5+6", "sense errors", "not judged", "Δ +/=/−", "sign p")
_MATCH_COLUMNS = ("word match", "+/=/−", "sign p")
_FAULT_COLUMNS = ("faults", "+/=/−", "sign p")
_SIGNIFICANT = 0.05
_FAULT_NOTE = (
    "A fault is a translation that does not suit the sense or the frame that the model finds in the source. "
    "For a system that this model tagged, that is circular: a wrong tag counts as right."
)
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
    p_value: float

    @classmethod
    def of(cls, verdicts: Iterable[str]) -> "Delta":
        counts = Counter(verdicts)
        changed = counts[BETTER] + counts[WORSE]
        p_value = float(binomtest(counts[BETTER], changed).pvalue) if changed else 1.0
        return cls(counts[BETTER], counts[EQUAL], counts[WORSE], p_value)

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
    """

    name: str
    leaked_tags: int
    overall: TranslationScores
    connectives: dict[str, TranslationScores]
    suspects: list[Suspect] = field(default_factory=list)
    verdict: str = ""
    frames: dict[str, Faults] = field(default_factory=dict)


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
        overall, by_connective, matches, matches_by_connective = [], [], [], []
        for system in self.systems:
            overall.append((system.name, *system.overall.cells()[: len(columns)], system.leaked_tags))
            if system.overall.word_match:
                matches.append((system.name, *_word_match_cells(system.overall.word_match)))
        for connective in baseline.connectives:
            for system in self.systems:
                scores = system.connectives[connective]
                if any(scores.act.cases) or not has_lexicon:
                    by_connective.append((connective, system.name, *scores.cells()[: len(columns)]))
                if scores.word_match:
                    matches_by_connective.append((connective, system.name, *_word_match_cells(scores.word_match)))
        faults = [(each.name, *each.overall.faults.cells()) for each in self.systems if each.overall.faults]
        by_frame = [(name, each.name, *each.frames[name].cells()) for name in baseline.frames for each in self.systems]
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
        verdicts = [system.verdict for system in self.systems[1:] or self.systems]
        return Display(
            "\n".join([*verdicts, f"{self.lines} lines, {self.occurrences} connectives"]), tables, notes, self.warnings
        )

    def __str__(self) -> str:
        return str(self.display())


def evaluate(comparison: Comparison) -> EvaluationReport:
    """Score every system of a comparison against its references."""
    check_type("comparison", comparison, Comparison)
    metric = overlap.bleu_metric(comparison)
    bleu, chrf = overlap.bleu_counts(comparison, metric), overlap.chrf_counts(comparison)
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
        systems.append(scored)
        scored.verdict = _verdict(scored, systems[0]) if system else _summary(scored)
    bleu_signature, chrf_signature = overlap.signatures(comparison, metric)
    report = EvaluationReport(len(comparison), len(comparison.items), bleu_signature, systems)
    return replace(report, chrf_signature=chrf_signature, warnings=comparison.warnings)


def _findings_by_tag(comparison: Comparison) -> dict[str, list[Finding]]:
    by_tag = defaultdict(list)
    if comparison.has_frames:
        for findings in findings_on(comparison, tagger_for(comparison), list(by_line(comparison.items))):
            for finding in findings:
                if finding.decision and any(finding.doubts):
                    name = f"{finding.decision.connective} {finding.decision.likeliest_tag}"
                    by_tag[name].append(finding._replace(decision=None))
    return by_tag


def _summary(system: SystemReport) -> str:
    faults = system.overall.faults
    about_faults = f", and faults in {faults.faults} of {faults.occurrences} connectives" if faults else ""
    return f"{system.name} has a BLEU of {system.overall.bleu.score:.2f}{about_faults}."


def _verdict(system: SystemReport, baseline: SystemReport) -> str:
    """Each score is named under what its own test of significance says."""
    scores, bleu, before = system.overall, system.overall.bleu, baseline.overall.bleu.score
    counts = (
        ("faults ({} mended, {} new)", scores.faults and scores.faults.delta),
        ("ΔConnectives ({} better, {} worse)", scores.delta),
        ("word match ({} better, {} worse)", scores.word_match and scores.word_match.delta),
    )
    tests = [
        (form.format(delta.better, delta.worse), delta.better - delta.worse, delta.p_value)
        for form, delta in counts
        if delta and delta.better + delta.equal + delta.worse
    ]
    about_bleu = f"BLEU ({bleu.score:.2f} against {before:.2f})", bleu.score - before, bleu.p_value
    named: dict[str, list[str]] = {"better than": [], "worse than": [], "not distinguishable from": []}
    for name, gain, p in (*tests, about_bleu):
        is_clear = p is not None and p < _SIGNIFICANT
        named["not distinguishable from" if not is_clear else "better than" if gain > 0 else "worse than"].append(name)
    clauses: list[str] = []
    for outcome, names in named.items():
        if names:
            said = outcome.rpartition(" ")[0] if clauses else f"{outcome} {baseline.name}"
            listed = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
            clauses.append(f"{said} by {listed}")
    others = f", but {', and '.join(clauses[1:])}" if clauses[1:] else ""
    return f"{system.name} is {clauses[0]}{others}."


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


def _word_match_cells(match: WordMatch) -> tuple[str | None, ...]:
    return _share(match.matches, match.occurrences, match.percent), *_delta_cells(match.delta)


def _delta_cells(delta: Delta | None) -> tuple[str | None, str | None]:
    return (str(delta), p_value(delta.p_value)) if delta else (None, None)


def _share(part: int, whole: int, percent: float | None) -> str | None:
    return None if percent is None else f"{part} of {whole} ({percent:.1f}%)"
