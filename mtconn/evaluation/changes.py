"""The sentences whose translation changed between two systems. It takes no reference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise, takewhile
from operator import eq
from typing import NamedTuple

from mtconn.errors import MtconnError, check_type
from mtconn.evaluation.comparison import Comparison, tagger_for
from mtconn.evaluation.faults import Finding, findings_on
from mtconn.evaluation.items import BETTER, WORSE, by_line
from mtconn.evaluation.texts import Offsets, characters_of
from mtconn.io.display import Display, harmless
from mtconn.lexicon.lexicon import Hit
from mtconn.text.tokens import unescape

_RED, _GREEN, _BOLD, _RESET = "\x1b[31m", "\x1b[32m", "\x1b[1m", "\x1b[0m"

# Matching takes up to cubic time, so a longer stretch is marked as a whole.
_LONGEST_MATCHED = 300


@dataclass
class SourceConnective:
    """A connective at characters `start` to `end` of the source, and where each output has a listed translation.

    `tag` is what the model writes on it, if anything. `confidence` is the probability of the likeliest tag.
    Where there are frames, `baseline_fault` and `system_fault` say what is wrong with each translation, if anything.
    `verdict` is then `better` for a fault that is mended, `worse` for a new one, and otherwise `equal`.
    """

    connective: str
    start: int
    end: int
    tag: str | None
    confidence: float | None
    in_baseline: Offsets | None
    in_system: Offsets | None
    baseline_fault: str | None = None
    system_fault: str | None = None
    verdict: str | None = None

    @property
    def remark(self) -> str:
        if self.system_fault:
            return f"{'new' if self.verdict == WORSE else 'a'} fault ({self.system_fault})"
        return f"mended ({self.baseline_fault})" if self.verdict == BETTER else ""

    @property
    def label(self) -> str:
        return "" if self.confidence is None else f"{self.tag or 'no tag'} {self.confidence:.2f}"


@dataclass
class Change:
    """A 1-based line. `removed` are the characters of `baseline` that changed, and `added` those of `system`."""

    line: int
    source: str
    baseline: str
    system: str
    connectives: list[SourceConnective]
    removed: list[Offsets]
    added: list[Offsets]

    def text(self, colour: bool) -> str:
        labels = {each.end: each.label for each in self.connectives}
        source = ""
        for piece in pieces(self.source, [(each.start, each.end) for each in self.connectives]):
            if piece.is_connective:
                labelled = f"{piece.text} {labels.get(piece.end, '')}".rstrip()
                source += _painted(f"[[{labelled}]]", _BOLD, colour)
            else:
                source += harmless(piece.text)
        before = _with_changes(self.baseline, self.removed, "[-{}-]", _RED, colour)
        after = _with_changes(self.system, self.added, "{{+{}+}}", _GREEN, colour)
        remarks = "".join(f"\n  {each.connective}: {each.remark}" for each in self.connectives if each.remark)
        return f"line {self.line}\n  {source}\n- {before}\n+ {after}{remarks}"


@dataclass
class DiffReport:
    """What `mtconn-diff` prints. `baseline` and `system` are the names of the two outputs."""

    lines: int
    baseline: str
    system: str
    changes: list[Change]
    warnings: list[str]

    def display(self) -> Display:
        with_connective = sum(1 for change in self.changes if change.connectives)
        summary = (
            f"{len(self.changes)} of {self.lines} lines changed from {self.baseline} to {self.system}, "
            f"{with_connective} of them with a connective"
        )
        verdicts = [each.verdict for change in self.changes for each in change.connectives if each.verdict]
        if verdicts:
            summary += f"; faults mended: {verdicts.count(BETTER)}, new: {verdicts.count(WORSE)}"
        return Display(summary, [], [], self.warnings)

    def text(self, colour: bool = False) -> str:
        return "\n\n".join([*(change.text(colour) for change in self.changes), str(self.display())])

    def __str__(self) -> str:
        return self.text()


def diff_translations(comparison: Comparison) -> DiffReport:
    """What changed from the baseline to the one other system of a comparison."""
    check_type("comparison", comparison, Comparison)
    if len(comparison.systems) != 2:
        raise MtconnError(f"a diff takes a baseline and one system, not {len(comparison.systems)} outputs")
    baseline, system = comparison.systems
    changes = list(changes_of(comparison, 1))
    return DiffReport(len(comparison), baseline.name, system.name, changes, comparison.warnings)


def changes_of(comparison: Comparison, system: int) -> Iterator[Change]:
    baseline, output = comparison.systems[0], comparison.systems[system]
    items_on = dict(by_line(comparison.items))
    lines = [(line, items_on.get(line, [])) for line in range(len(comparison)) if output.differs(baseline, line)]
    for (line, _), findings in zip(lines, findings_on(comparison, tagger_for(comparison), lines), strict=True):
        in_source, before, after = (text.offsets(line) for text in (comparison.source, baseline, output))
        connectives = []
        for finding in findings:
            item, decision, _ = finding
            start, end = characters_of(in_source, item.span.start, item.span.end)
            tag = decision.tag if decision else None
            confidence = round(decision.tag_confidence, 4) if decision and decision.likeliest_tag else None
            places = characters_of_hit(before, _hit(finding, 0)), characters_of_hit(after, _hit(finding, system))
            connective = SourceConnective(item.span.connective, start, end, tag, confidence, *places)
            if comparison.has_frames and any(finding.doubts):
                connective.baseline_fault, connective.system_fault = _fault(finding, 0), _fault(finding, system)
                connective.verdict = finding.verdict(system)
            connectives.append(connective)
        removed, added = _changed_tokens(baseline.spellings(line), output.spellings(line))
        yield Change(
            line + 1,
            comparison.source.lines[line],
            baseline.lines[line],
            output.lines[line],
            connectives,
            removed=[characters_of(before, tokens.start, tokens.stop) for tokens in removed],
            added=[characters_of(after, tokens.start, tokens.stop) for tokens in added],
        )


def _hit(finding: Finding, system: int) -> Hit | None:
    doubt = finding.doubts[system]
    return doubt.hit if doubt else finding.item.outputs[system].hit


def _fault(finding: Finding, system: int) -> str | None:
    doubt = finding.doubts[system]
    return doubt.reason if doubt and doubt.is_fault else None


def characters_of_hit(offsets: list[Offsets], hit: Hit | None) -> Offsets | None:
    return characters_of(offsets, hit.start, hit.end) if hit else None


def _with_changes(text: str, changes: list[Offsets], mark: str, paint: str, colour: bool) -> str:
    parts = []
    for piece in pieces(text, (), changes):
        parts.append(_painted(mark.format(piece.text), paint, colour) if piece.is_changed else harmless(piece.text))
    return "".join(parts)


def _painted(text: str, paint: str, colour: bool) -> str:
    return f"{paint}{harmless(text)}{_RESET}" if colour else harmless(text)


class Piece(NamedTuple):
    """A stretch of a sentence that is marked in one way. It ends at character `end`."""

    text: str
    end: int
    is_connective: bool
    is_changed: bool


def _changed_tokens(before: list[str], after: list[str]) -> tuple[list[range], list[range]]:
    head = _shared_start(before, after)
    tail = _shared_start(before[head:][::-1], after[head:][::-1])
    old, new = before[head : len(before) - tail], after[head : len(after) - tail]
    if max(len(old), len(new)) > _LONGEST_MATCHED:
        edits = [(0, len(old), 0, len(new))]
    else:
        opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        edits = [opcode[1:] for opcode in opcodes if opcode[0] != "equal"]
    removed = [range(head + start, head + end) for start, end, _, _ in edits if start < end]
    added = [range(head + start, head + end) for _, _, start, end in edits if start < end]
    return removed, added


def _shared_start(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def pieces(text: str, connectives: Sequence[Offsets], changes: Sequence[Offsets] = ()) -> Iterator[Piece]:
    """A sentence, unescaped, and cut wherever a connective or a change starts or ends."""
    cuts = {0, len(text)}
    for start, end in (*connectives, *changes):
        cuts.update((start, end))
    in_connective, in_change = _covered(text, connectives), _covered(text, changes)
    for start, end in pairwise(sorted(cuts)):
        yield Piece(unescape(text[start:end]), end, bool(in_connective[start]), bool(in_change[start]))


def _covered(text: str, spans: Sequence[Offsets]) -> bytearray:
    covered = bytearray(len(text))
    for start, end in spans:
        covered[start:end] = b"\1" * (end - start)
    return covered
