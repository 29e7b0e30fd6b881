"""The sentences whose translation changed between two systems. It takes no reference."""

from collections.abc import Iterator
from dataclasses import dataclass

from mtconn.errors import MtconnError
from mtconn.evaluation.comparison import Comparison, check_comparison
from mtconn.evaluation.decisions import decisions_on, tagger_for
from mtconn.evaluation.items import by_line
from mtconn.evaluation.layout import Layout, harmless
from mtconn.evaluation.marks import changed_tokens, pieces
from mtconn.evaluation.texts import Offsets, characters_of
from mtconn.spotting.lexicon import Hit
from mtconn.tagging.decision import TagDecision

_RED, _GREEN, _BOLD, _RESET = "\x1b[31m", "\x1b[32m", "\x1b[1m", "\x1b[0m"


@dataclass
class SourceConnective:
    """A connective at characters `start` to `end` of the source, and where each output has a listed translation.

    `tag` is what the model writes on it, if anything. `confidence` is the probability of the likeliest tag.
    """

    connective: str
    start: int
    end: int
    tag: str | None
    confidence: float | None
    in_baseline: Offsets | None
    in_system: Offsets | None

    @property
    def label(self) -> str:
        """The tag and its confidence; empty for a word that the model has no tag for."""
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
        """The three sentences, with the marks of `git diff --word-diff`."""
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
        return f"line {self.line}\n  {source}\n- {before}\n+ {after}"


@dataclass
class DiffReport:
    """What `mtconn-diff` prints. `baseline` and `system` are the names of the two outputs."""

    lines: int
    baseline: str
    system: str
    changes: list[Change]
    warnings: list[str]

    def layout(self) -> Layout:
        """How much changed."""
        with_connective = sum(1 for change in self.changes if change.connectives)
        summary = (
            f"{len(self.changes)} of {self.lines} lines changed from {self.baseline} to {self.system}, "
            f"{with_connective} of them with a connective"
        )
        return Layout(summary, [], [], self.warnings)

    def text(self, colour: bool = False) -> str:
        """Every change, then the summary."""
        return "\n\n".join([*(change.text(colour) for change in self.changes), str(self.layout())])

    def __str__(self) -> str:
        return self.text()


def diff_translations(comparison: Comparison) -> DiffReport:
    """What changed from the baseline to the one other system of a comparison."""
    check_comparison(comparison)
    if len(comparison.systems) != 2:
        raise MtconnError(f"a diff takes a baseline and one system, not {len(comparison.systems)} outputs")
    baseline, system = comparison.systems
    changes = list(changes_of(comparison, 1))
    return DiffReport(len(comparison), baseline.name, system.name, changes, comparison.warnings)


def changes_of(comparison: Comparison, system: int) -> Iterator[Change]:
    """Each line on which a system differs from the baseline."""
    baseline, output = comparison.systems[0], comparison.systems[system]
    items_on = dict(by_line(comparison.items))
    lines = [(line, items_on.get(line, [])) for line in range(len(comparison)) if output.differs(baseline, line)]
    all_decisions = decisions_on(comparison, tagger_for(comparison), lines)
    for (line, items), decisions in zip(lines, all_decisions, strict=True):
        in_source, before, after = (text.offsets(line) for text in (comparison.source, baseline, output))
        connectives = []
        for item, decision in zip(items, decisions, strict=True):
            start, end = characters_of(in_source, item.candidate.start, item.candidate.end)
            tag, confidence = _tag_and_confidence(decision)
            translations = characters_of_hit(before, item.outputs[0]), characters_of_hit(after, item.outputs[system])
            connectives.append(SourceConnective(item.candidate.connective, start, end, tag, confidence, *translations))
        removed, added = changed_tokens(baseline.spellings(line), output.spellings(line))
        yield Change(
            line + 1,
            comparison.source.lines[line],
            baseline.lines[line],
            output.lines[line],
            connectives,
            removed=[characters_of(before, tokens.start, tokens.stop) for tokens in removed],
            added=[characters_of(after, tokens.start, tokens.stop) for tokens in added],
        )


def characters_of_hit(offsets: list[Offsets], hit: Hit | None) -> Offsets | None:
    """Where a listed translation stands in its line."""
    return characters_of(offsets, hit.start, hit.end) if hit else None


def _tag_and_confidence(decision: TagDecision | None) -> tuple[str | None, float | None]:
    if not decision or not decision.likeliest_tag:
        return None, None
    return decision.tag, round(decision.tag_confidence, 4)


def _with_changes(text: str, changes: list[Offsets], mark: str, paint: str, colour: bool) -> str:
    parts = []
    for piece in pieces(text, (), changes):
        parts.append(_painted(mark.format(piece.text), paint, colour) if piece.is_changed else harmless(piece.text))
    return "".join(parts)


def _painted(text: str, paint: str, colour: bool) -> str:
    return f"{paint}{harmless(text)}{_RESET}" if colour else harmless(text)
