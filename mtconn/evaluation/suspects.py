"""Connectives that a system seems to have mistranslated: by the reference, or else by the sense in the source."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from mtconn.errors import MtconnError, check_probability, check_type
from mtconn.evaluation.changes import Change, about_untagged, changes_of, judge_changes
from mtconn.evaluation.comparison import Comparison
from mtconn.evaluation.faults import MISSING, SUSPECT_THRESHOLD, WRONG_SENSE, Doubt, findings_on
from mtconn.evaluation.items import Item, by_line
from mtconn.evaluation.judge import Judge
from mtconn.evaluation.source_tags import tagger_for
from mtconn.evaluation.texts import Offsets, Text, characters_of
from mtconn.evaluation.verdicts import Judged
from mtconn.io.display import Display, Table
from mtconn.lexicon.lexicon import Hit
from mtconn.text.tags import COMPOSITE
from mtconn.text.tokens import unescape

# Each suspect repeats its sentences, so a line that is a whole document is cut down.
_LONGEST_SENTENCE = 2000
_EXCERPT_REACH = 60
_CUT = "…"
_WORDS_BEFORE = 4
_WORDS_ONWARDS = 7

_SHOWN_SUSPECTS = 20


@dataclass
class Suspect:
    """A connective at characters `start` to `end` of a 1-based source line.

    `expected_sense` is the reference's or, with a `confidence`, the model's. `found_sense` is that of the
    `system_words`; both are None where the system has no listed translation. `reason` says what is wrong.
    """

    line: int
    connective: str
    start: int
    end: int
    expected_sense: str
    found_sense: str | None
    confidence: float | None
    reference_words: str | None
    system_words: str | None
    source: str
    reference: str | None
    translation: str
    reason: str = WRONG_SENSE

    def in_source(self) -> Offsets:
        """The connective's characters in `source`, which may be an excerpt of the line."""
        is_excerpt = self.source.startswith(_CUT) and self.source.endswith(_CUT)
        start = min(self.start, _EXCERPT_REACH) + len(_CUT) if is_excerpt else self.start
        return start, start + self.end - self.start

    def context(self) -> str:
        start, _ = self.in_source()
        before = self.source[:start].split()[-_WORDS_BEFORE:]
        onwards = self.source[start:].split()[:_WORDS_ONWARDS]
        return unescape(" ".join([*before, *onwards]))


class _SuspectLine:
    """One line of one system. It is read once for all of its suspects, and only if it has any."""

    def __init__(self, comparison: Comparison, line: int, system: int) -> None:
        self._system = system
        self._source = comparison.source
        self._output = comparison.systems[system]
        self._references = comparison.references
        self._text = cache(lambda text: text.lines[line])
        self._offsets = cache(lambda text: text.offsets(line))
        self._tokens = cache(lambda text: text.spellings(line))

    def suspect(self, item: Item, expected_sense: str, doubt: Doubt | None = None) -> Suspect:
        start, end = characters_of(self._offsets(self._source), item.span.start, item.span.end)
        place = start / len(self._text(self._source))
        output = doubt.hit if doubt else item.outputs[self._system].hit
        reference_words = reference = None
        for translation, (hit, *_) in zip(self._references, item.references, strict=True):
            if hit and hit.translation.sense == expected_sense:
                reference_words, reference = self._words(translation, hit), self._excerpt(translation, place)
                break
        reason_by_reference = WRONG_SENSE if output else MISSING
        return Suspect(
            line=item.line + 1,
            connective=item.span.connective,
            start=start,
            end=end,
            expected_sense=expected_sense,
            found_sense=COMPOSITE.join(output.translation.senses or output.translation.weights) if output else None,
            confidence=round(doubt.confidence, 4) if doubt else None,
            reference_words=reference_words,
            system_words=self._words(self._output, output) if output else None,
            source=self._excerpt(self._source, place),
            reference=reference,
            translation=self._excerpt(self._output, place),
            reason=doubt.reason if doubt else reason_by_reference,
        )

    def _words(self, text: Text, hit: Hit) -> str:
        return " ".join(self._tokens(text)[hit.start : hit.end])

    def _excerpt(self, text: Text, place: float) -> str:
        """A sentence whole, or the part of an overlong line that lies a share of the way through it."""
        line: str = self._text(text)
        middle = round(place * len(line))
        part = line[max(0, middle - _EXCERPT_REACH) : middle + _EXCERPT_REACH]
        return line if len(line) <= _LONGEST_SENTENCE else _CUT + part + _CUT


def against_reference(comparison: Comparison, system: int) -> Iterator[Suspect]:
    errors = (item for item in comparison.items if comparison.has_senses(item) and item.is_error(system))
    for line, items in by_line(errors):
        on_line = _SuspectLine(comparison, line, system)
        for item in items:
            assert item.expected_sense
            yield on_line.suspect(item, item.expected_sense)


@dataclass
class SystemCheck:
    """`not_judged` counts paraphrases, and what the model or the lexicon does not know. The surest suspect is first.

    The last three fields are as in `evaluate`'s report.
    """

    name: str
    leaked_tags: int
    not_judged: int
    suspects: list[Suspect]
    judged: Judged | None = None
    judged_untagged: Judged | None = None
    changes: list[Change] = field(default_factory=list)


@dataclass
class CheckReport:
    """What `mtconn-eval` prints when it has no reference."""

    lines: int
    occurrences: int
    threshold: float
    systems: list[SystemCheck]
    warnings: list[str]

    def display(self, shown: int = _SHOWN_SUSPECTS) -> Display:
        counts = [(system.name, len(system.suspects), system.not_judged, system.leaked_tags) for system in self.systems]
        tables = [Table("Without a reference", ("system", "suspects", "not judged", "tags"), counts)]
        summary = []
        for system in self.systems:
            judged = self.occurrences - system.not_judged
            summary.append(
                f"{system.name} has suspect translations for {len(system.suspects)} of {judged} connectives."
            )
            if system.judged:
                summary.append(str(system.judged))
            if untagged := sum(not change.tagged for change in system.changes):
                summary.append(about_untagged(untagged, system.judged_untagged))
            rows = list(map(_suspect_cells, system.suspects[:shown]))
            title = f"{system.name}: the surest {len(rows)} of {len(system.suspects)}"
            tables.append(Table(title, ("line", "confidence", "source", "expected", "translation", "reason"), rows))
        notes = [f"Confidence is how sure the model is that a translation is wrong. Suspects reach {self.threshold}."]
        if shown:
            notes.append("--html FILE, --errors FILE and --json list them all.")
        summary.append(f"{self.lines} lines, {self.occurrences} connectives")
        return Display("\n".join(summary), tables, notes, self.warnings)

    def __str__(self) -> str:
        return str(self.display())


def check_connectives(
    comparison: Comparison, *, threshold: float = SUSPECT_THRESHOLD, judge: Judge | None = None
) -> CheckReport:
    """Find each system's suspects, from a confidence of `threshold` up. A `judge` also compares each with the first."""
    check_type("comparison", comparison, Comparison)
    check_probability("threshold", threshold)
    tagger = tagger_for(comparison)
    if not tagger or not comparison.lexicon:
        raise MtconnError(
            f"checking {comparison.languages} takes a model and a lexicon; "
            "give a model from mtconn-learn as --model, a lexicon file as --target, or a reference"
        )
    checks = []
    for system, text in enumerate(comparison.systems):
        checks.append(SystemCheck(text.name, comparison.leaked_tags(system), not_judged=0, suspects=[]))
    lines = list(by_line(comparison.items))
    for (line, _), found in zip(lines, findings_on(comparison, tagger, lines), strict=True):
        for system, check in enumerate(checks):
            on_line = _SuspectLine(comparison, line, system)
            for item, _, doubts in found.findings:
                if (doubt := doubts[system]) is None:
                    check.not_judged += 1
                elif doubt.confidence and doubt.confidence >= threshold:
                    check.suspects.append(on_line.suspect(item, doubt.expected, doubt))
    for system, check in enumerate(checks):
        if judge and system:
            check.changes = list(changes_of(comparison, system))
            check.judged, check.judged_untagged = judge_changes(comparison, system, check.changes, judge)
        check.suspects.sort(key=lambda suspect: suspect.confidence or 0, reverse=True)
    return CheckReport(len(comparison), len(comparison.items), threshold, checks, comparison.warnings)


def _suspect_cells(suspect: Suspect) -> tuple[object, ...]:
    found = f"{suspect.system_words} ({suspect.found_sense})" if suspect.system_words else "none found"
    expected = f"{suspect.connective}: {suspect.expected_sense}"
    return suspect.line, suspect.confidence, suspect.context(), expected, found, suspect.reason
