"""The sentences whose translation changed between two systems. It takes no reference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import pairwise, takewhile
from operator import eq
from typing import NamedTuple

from mtconn.errors import MtconnError, check_type
from mtconn.evaluation.comparison import Comparison
from mtconn.evaluation.faults import Finding, findings_on
from mtconn.evaluation.items import BETTER, WORSE, by_line
from mtconn.evaluation.judge import Judge
from mtconn.evaluation.source_tags import tagger_for
from mtconn.evaluation.texts import Offsets, characters_of
from mtconn.evaluation.verdicts import Judged, judge_lines
from mtconn.io.display import Display, harmless
from mtconn.lexicon.lexicon import Hit, Translation
from mtconn.tagging.reasons import telling_words
from mtconn.tagging.tagger import Tagger
from mtconn.text.tokens import unescape

_RED = "\x1b[31m"
_GREEN = "\x1b[32m"
_BOLD = "\x1b[1m"
_RESET = "\x1b[0m"

# Matching takes up to cubic time, so a longer stretch is marked as a whole.
_LONGEST_MATCHED = 300
# Finding reasons takes time for each connective, and a line with more than this is a whole document.
_MOST_EXPLAINED = 100


@dataclass
class SourceConnective:
    """A connective at characters `start` to `end` of the source, and where each output has a listed translation.

    `tag` is what the model writes on it, if anything. `confidence` is the probability of the likeliest tag.
    Where there are frames, `baseline_fault` and `system_fault` say what is wrong with each translation, if anything.
    `verdict` is then `better` for a fault that is mended, `worse` for a new one, and otherwise `equal`.
    It is None where the lexicon lacks either translation.

    `set_by` names the house rule that decided the tag. Otherwise `telling_words` weighed most with the classifier.
    `lexicon_row` is the row behind the new translation.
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
    set_by: str | None = None
    telling_words: list[str] = field(default_factory=list)
    lexicon_row: str | None = None

    @property
    def reason(self) -> str:
        if self.set_by:
            return f"set by {self.set_by}"
        return f"mostly by “{'”, “'.join(self.telling_words)}”" if self.telling_words else ""

    @property
    def remark(self) -> str:
        if self.system_fault:
            return f"by the lexicon, {'a new' if self.verdict == WORSE else 'a'} fault ({self.system_fault})"
        return f"by the lexicon, mended ({self.baseline_fault})" if self.verdict == BETTER else ""

    @property
    def label(self) -> str:
        return "" if self.confidence is None else f"{self.tag or 'no tag'} {self.confidence:.2f}"


@dataclass
class Change:
    """A 1-based line. `removed` are the characters of `baseline` that changed, and `added` those of `system`.

    A line that is not `tagged` changed by chance, as Moses breaks ties, or for a cause that is not mtconn's.
    `judged` is the judge's `better`, `worse` or `same`, and `gain` its measure. Both are None if it was not judged.
    """

    line: int
    source: str
    baseline: str
    system: str
    connectives: list[SourceConnective]
    removed: list[Offsets]
    added: list[Offsets]
    tagged: bool = True
    judged: str | None = None
    gain: float | None = None

    @property
    def heading(self) -> str:
        notes = [f"line {self.line}"]
        if self.judged:
            notes.append(f"judged {self.judged} ({self.gain:+.1f})")
        if not self.tagged:
            notes.append("no tag")
        return ", ".join(notes)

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
        return f"{self.heading}\n  {source}\n- {before}\n+ {after}{remarks}"


@dataclass
class DiffReport:
    """What `mtconn-diff` prints. `baseline` and `system` are the names of the two outputs.

    `judged` counts the judge's verdicts on the tagged lines, and `judged_untagged` those on the others.
    """

    lines: int
    baseline: str
    system: str
    changes: list[Change]
    warnings: list[str]
    judged: Judged | None = None
    judged_untagged: Judged | None = None

    def display(self) -> Display:
        tagged = [change for change in self.changes if change.tagged]
        sentences = [f"{len(self.changes)} of {self.lines} lines changed from {self.baseline} to {self.system}."]
        if self.judged:
            sentences.append(str(self.judged))
        elif tagged:
            sentences.append(_by_the_lexicon(tagged))
        if untagged := len(self.changes) - len(tagged):
            sentences.append(about_untagged(untagged, self.judged_untagged))
        return Display("\n".join(sentences), [], [], self.warnings)

    def text(self, colour: bool = False) -> str:
        return "\n\n".join([*(change.text(colour) for change in self.changes), str(self.display())])

    def __str__(self) -> str:
        return self.text()


def about_untagged(count: int, judged: Judged | None) -> str:
    text = f"Counted apart: {count} with no tag, which Moses changed by chance, or which differ for another cause"
    return f"{text} ({judged.better} better, {judged.worse} worse)." if judged else f"{text}."


def _by_the_lexicon(changes: list[Change]) -> str:
    verdicts = [{each.verdict for each in change.connectives} - {None} for change in changes]
    known = [own for own in verdicts if own]
    worse = sum(WORSE in own for own in known)
    better = sum(BETTER in own and WORSE not in own for own in known)
    counts = f" ({better} suit their tags better, {worse} worse)" if known else ""
    return (
        f"The lexicon can speak for {len(known)} of them{counts}, and not for {len(changes) - len(known)}.\n"
        "It is the list that made the changes, so that is no verdict: add --judge, or read them."
    )


def diff_translations(comparison: Comparison, *, judge: Judge | None = None, worst_first: bool = False) -> DiffReport:
    """What changed from the baseline to the one other system of a comparison, in the order of the lines.

    With a `judge`, each change is judged, and the `worst_first` can be listed.
    """
    check_type("comparison", comparison, Comparison)
    if len(comparison.systems) != 2:
        raise MtconnError(f"a diff takes a baseline and one system, not {len(comparison.systems)} outputs")
    if worst_first and not judge:
        raise MtconnError("only a judge can tell which changes are worst; give one")
    baseline, system = comparison.systems
    changes = list(changes_of(comparison, 1))
    report = DiffReport(len(comparison), baseline.name, system.name, changes, comparison.warnings)
    if judge:
        report.judged, report.judged_untagged = judge_changes(comparison, 1, changes, judge)
    if worst_first:
        changes.sort(key=lambda change: change.gain or 0)
    return report


def judge_changes(comparison: Comparison, system: int, changes: list[Change], judge: Judge) -> tuple[Judged, Judged]:
    """Give each change its verdict. Returns the counts of the tagged lines, and of the others."""
    judgements = judge_lines(comparison, system, [change.line - 1 for change in changes], judge)
    for change, judgement in zip(changes, judgements, strict=True):
        change.judged, change.gain = judgement
    tagged = Judged.of(judge, (change.judged for change in changes if change.tagged))
    return tagged, Judged.of(judge, (change.judged for change in changes if not change.tagged))


def changes_of(comparison: Comparison, system: int) -> Iterator[Change]:
    baseline = comparison.systems[0]
    output = comparison.systems[system]
    tagger = tagger_for(comparison)
    items_on = dict(by_line(comparison.items))
    lines = [(line, items_on.get(line, [])) for line in range(len(comparison)) if output.differs(baseline, line)]
    for (line, _), found in zip(lines, findings_on(comparison, tagger, lines), strict=True):
        offsets = _LineOffsets(comparison.source.offsets(line), baseline.offsets(line), output.offsets(line))
        connectives = [_connective(finding, system, offsets, comparison.has_frames) for finding in found.findings]
        for connective, finding in zip(connectives, found.findings, strict=True):
            if tagger and len(connectives) <= _MOST_EXPLAINED:
                _explain(connective, finding, system, tagger)
        removed, added = _changed_tokens(baseline.spellings(line), output.spellings(line))
        yield Change(
            line + 1,
            comparison.source.lines[line],
            baseline.lines[line],
            output.lines[line],
            connectives,
            removed=[characters_of(offsets.baseline, tokens.start, tokens.stop) for tokens in removed],
            added=[characters_of(offsets.system, tokens.start, tokens.stop) for tokens in added],
            # Without a model, nothing shows that a line had no tag.
            tagged=found.is_tagged or tagger is None,
        )


class _LineOffsets(NamedTuple):
    """The characters of each token of one line, in the three texts."""

    source: list[Offsets]
    baseline: list[Offsets]
    system: list[Offsets]


def _connective(finding: Finding, system: int, offsets: _LineOffsets, has_frames: bool) -> SourceConnective:
    span = finding.item.span
    start, end = characters_of(offsets.source, span.start, span.end)
    decision = finding.source_tag.decision if finding.source_tag else None
    connective = SourceConnective(
        span.connective,
        start,
        end,
        tag=decision.tag if decision else None,
        confidence=round(decision.tag_confidence, 4) if decision and decision.likeliest_tag else None,
        in_baseline=characters_of_hit(offsets.baseline, _hit(finding, 0)),
        in_system=characters_of_hit(offsets.system, _hit(finding, system)),
    )
    if has_frames:
        connective.baseline_fault = _fault(finding, 0)
        connective.system_fault = _fault(finding, system)
    if finding.is_listed(system):
        connective.verdict = finding.verdict(system)
    return connective


def _explain(connective: SourceConnective, finding: Finding, system: int, tagger: Tagger) -> None:
    if not finding.source_tag:
        return
    decision, sentence = finding.source_tag
    connective.set_by = decision.set_by
    if decision.tag and not decision.set_by:
        connective.telling_words = telling_words(tagger.model, sentence, decision)
    if decision.tag and (hit := _hit(finding, system)):
        connective.lexicon_row = _row_of(hit.translation, decision.tag, tagger)


def _row_of(translation: Translation, tag: str, tagger: Tagger) -> str:
    weight = translation.weights_in(tagger.model.tag_set).get(tag, 0)
    return f"{translation.connective} → {' / '.join(translation.forms)}, {tag}={weight:g}"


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
    old = before[head : len(before) - tail]
    new = after[head : len(after) - tail]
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
    in_connective = _covered(text, connectives)
    in_change = _covered(text, changes)
    for start, end in pairwise(sorted(cuts)):
        yield Piece(unescape(text[start:end]), end, bool(in_connective[start]), bool(in_change[start]))


def _covered(text: str, spans: Sequence[Offsets]) -> bytearray:
    covered = bytearray(len(text))
    for start, end in spans:
        covered[start:end] = b"\1" * (end - start)
    return covered
