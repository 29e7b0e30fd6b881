"""The HTML page of any report: its tables, and every changed sentence side by side."""

from collections.abc import Iterator
from typing import NamedTuple

from mtconn.errors import MtconnError
from mtconn.evaluation.changes import Change, DiffReport, SourceConnective, changes_of, characters_of_hit
from mtconn.evaluation.checking import CheckReport
from mtconn.evaluation.comparison import Comparison, check_comparison
from mtconn.evaluation.items import Item, by_line, verdict_of
from mtconn.evaluation.marks import Piece, pieces
from mtconn.evaluation.report import EvaluationReport
from mtconn.files.reading import DATA, StrPath
from mtconn.files.writing import protect_inputs, write_file

Report = EvaluationReport | CheckReport | DiffReport


class _Row(NamedTuple):
    """A changed sentence. `labels` follow the source's connectives, by the character at which each ends."""

    line: int
    system: str
    verdicts: list[tuple[SourceConnective, str]]
    labels: dict[int, str]
    source: Iterator[Piece]
    reference: Iterator[Piece] | None
    baseline: Iterator[Piece]
    output: Iterator[Piece]


def write_page(path: StrPath, comparison: Comparison, report: Report) -> None:
    """Write one page that needs no other file and no network."""
    from jinja2 import Environment, FileSystemLoader

    check_comparison(comparison)
    if not isinstance(report, Report):
        raise MtconnError("report is no report; give what evaluate, check_connectives or diff_translations returns")
    protect_inputs([path], comparison.files)
    template = Environment(loader=FileSystemLoader(DATA), autoescape=True).get_template("report.html")
    parts = template.generate(
        layout=report.layout(),
        systems=len(comparison.systems),
        has_reference=bool(comparison.references),
        connectives=list(comparison.by_connective()),
        rows=_rows(comparison, report),
    )
    with write_file(path) as stream:
        stream.writelines(part.encode() for part in parts)


def _rows(comparison: Comparison, report: Report) -> Iterator[_Row]:
    items_on = dict(by_line(comparison.items))
    for system in range(1, len(comparison.systems)):
        changes = report.changes if isinstance(report, DiffReport) else changes_of(comparison, system)
        for change in changes:
            yield _row(comparison, system, change, items_on.get(change.line - 1, []))


def _row(comparison: Comparison, system: int, change: Change, items: list[Item]) -> _Row:
    connectives = change.connectives
    verdicts = [_verdict(comparison, item, system) for item in items]
    return _Row(
        change.line,
        comparison.systems[system].name,
        list(zip(connectives, verdicts, strict=True)),
        labels={each.end: each.label for each in connectives},
        source=pieces(change.source, [(each.start, each.end) for each in connectives]),
        reference=_reference(comparison, change.line - 1, items) if comparison.references else None,
        baseline=pieces(
            change.baseline, [each.in_baseline for each in connectives if each.in_baseline], change.removed
        ),
        output=pieces(change.system, [each.in_system for each in connectives if each.in_system], change.added),
    )


def _verdict(comparison: Comparison, item: Item, system: int) -> str:
    """By the lexicon, or else by word match; empty if neither can tell."""
    if comparison.references and comparison.lexicon:
        return item.verdict(system)
    if item.word_matches:
        return verdict_of(item.word_matches[0], item.word_matches[system])
    return ""


def _reference(comparison: Comparison, line: int, items: list[Item]) -> Iterator[Piece]:
    offsets = comparison.reference.offsets(line)
    translations = [characters_of_hit(offsets, item.reference) for item in items]
    return pieces(comparison.reference.lines[line], list(filter(None, translations)))
