"""Reports as files: a web page with every changed sentence, and a sheet of suspects."""

from collections.abc import Iterator
from dataclasses import astuple, fields

from mtconn.errors import MtconnError, check_type
from mtconn.evaluation.changes import Change, DiffReport, Piece, SourceConnective, changes_of, characters_of_hit, pieces
from mtconn.evaluation.comparison import Comparison
from mtconn.evaluation.items import BETTER, WORSE, Item, by_line
from mtconn.evaluation.scores import EvaluationReport
from mtconn.evaluation.suspects import CheckReport, Suspect
from mtconn.io.lines import DATA, StrPath
from mtconn.io.outputs import protect_inputs, write_file
from mtconn.io.sheets import SheetFormat
from mtconn.text.tokens import unescape

Report = EvaluationReport | CheckReport | DiffReport
_COLUMNS = ("system", *(field.name for field in fields(Suspect)))
_SUSPECTS = SheetFormat("suspects", 1, _COLUMNS, _COLUMNS)


def write_page(path: StrPath, comparison: Comparison, report: Report) -> None:
    """Write one page that needs no other file and no network."""
    from jinja2 import Environment, FileSystemLoader

    check_type("comparison", comparison, Comparison)
    if not isinstance(report, Report):
        raise MtconnError("report is no report; give what evaluate, check_connectives or diff_translations returns")
    protect_inputs([path], comparison.files)
    template = Environment(loader=FileSystemLoader(DATA), autoescape=True).get_template("report.html")
    parts = template.generate(
        layout=report.display(shown=0) if isinstance(report, CheckReport) else report.display(),
        suspects=list(_suspects(report)) if isinstance(report, CheckReport) else [],
        systems=len(comparison.systems),
        has_reference=bool(comparison.references),
        connectives=list(comparison.by_connective()),
        has_verdicts=bool(comparison.references) or comparison.has_frames,
        rows=_rows(comparison, report),
    )
    with write_file(path) as stream:
        stream.writelines(part.encode() for part in parts)


def write_suspects(path: StrPath, comparison: Comparison, report: EvaluationReport | CheckReport) -> None:
    """Write every system's suspects as a table: comma-separated for a `.csv` name, else tab-separated."""
    protect_inputs([path], comparison.files)
    rows = ((system.name, *astuple(suspect)) for system in report.systems for suspect in system.suspects)
    _SUSPECTS.write(path, rows)


def _suspects(report: CheckReport) -> Iterator[dict[str, object]]:
    for system in report.systems:
        for suspect in system.suspects:
            source = pieces(suspect.source, [suspect.in_source()])
            yield {"system": system.name, "suspect": suspect, "source": source, "output": unescape(suspect.translation)}


def _rows(comparison: Comparison, report: Report) -> Iterator[dict[str, object]]:
    items_on = dict(by_line(comparison.items))
    for system in range(1, len(comparison.systems)):
        changes = report.changes if isinstance(report, DiffReport) else changes_of(comparison, system)
        for change in changes:
            yield _row(comparison, system, change, items_on.get(change.line - 1, []))


def _row(comparison: Comparison, system: int, change: Change, items: list[Item]) -> dict[str, object]:
    """A changed sentence for the template. `labels` are by the character at which each connective ends."""
    connectives = change.connectives
    in_baseline = [each.in_baseline for each in connectives if each.in_baseline]
    verdicts = [_verdict(comparison, item, system, each) for item, each in zip(items, connectives, strict=True)]
    return {
        "line": change.line,
        "system": comparison.systems[system].name,
        "verdicts": list(zip(connectives, verdicts, strict=True)),
        "labels": {each.end: each.label for each in connectives},
        "source": pieces(change.source, [(each.start, each.end) for each in connectives]),
        "reference": _reference(comparison, change.line - 1, items) if comparison.references else None,
        "baseline": pieces(change.baseline, in_baseline, change.removed),
        "output": pieces(change.system, [each.in_system for each in connectives if each.in_system], change.added),
    }


def _verdict(comparison: Comparison, item: Item, system: int, connective: SourceConnective) -> str:
    """By a fault that came or went, else by the reference's sense, else by word match; empty if none can tell."""
    if connective.verdict in (BETTER, WORSE):
        return connective.verdict
    if comparison.references and comparison.lexicon and comparison.has_senses(item):
        return item.verdict(system)
    if comparison.has_links and item.references[0].linked_words:
        return item.verdict(system, Item.matches_word)
    return connective.verdict or ""


def _reference(comparison: Comparison, line: int, items: list[Item]) -> Iterator[Piece]:
    offsets = comparison.reference.offsets(line)
    translations = [characters_of_hit(offsets, item.references[0].hit) for item in items]
    return pieces(comparison.reference.lines[line], list(filter(None, translations)))
