"""Reports as files: a web page with every changed sentence, and a sheet of suspects."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, fields
from typing import NamedTuple

from mtconn.errors import MtconnError, check_type
from mtconn.evaluation.changes import Change, DiffReport, Piece, SourceConnective, changes_of, characters_of_hit, pieces
from mtconn.evaluation.comparison import Comparison
from mtconn.evaluation.items import BETTER, WORSE, Item, by_line
from mtconn.evaluation.scores import EvaluationReport
from mtconn.evaluation.source_tags import tagger_for
from mtconn.evaluation.suspects import CheckReport, Suspect
from mtconn.io.lines import DATA, StrPath
from mtconn.io.outputs import protect_inputs, write_file
from mtconn.io.sheets import SheetFormat
from mtconn.lexicon.house_rules import RULES, HouseRule, name_of, surroundings_in
from mtconn.tagging.decisions import IN_THE_INPUT
from mtconn.tagging.tagger import Tagger
from mtconn.text.tokens import unescape

Report = EvaluationReport | CheckReport | DiffReport
_COLUMNS = ("system", *(field.name for field in fields(Suspect)))
_SUSPECTS = SheetFormat("suspects", 1, _COLUMNS, _COLUMNS)
_CONTEXT_WORDS = 3
_CONTEXT_CHARACTERS = 200


def write_page(path: StrPath, comparison: Comparison, report: Report) -> None:
    """Write one page that needs no other file and no network."""
    from jinja2 import Environment, FileSystemLoader

    check_type("comparison", comparison, Comparison)
    if not isinstance(report, Report):
        raise MtconnError("report is no report; give what evaluate, check_connectives or diff_translations returns")
    protect_inputs([path], comparison.files)
    template = Environment(loader=FileSystemLoader(DATA), autoescape=True).get_template("report.html")
    tagger = tagger_for(comparison) if len(comparison.systems) > 1 else None
    parts = template.generate(
        layout=report.display(shown=0) if isinstance(report, CheckReport) else report.display(),
        suspects=list(_suspects(report)) if isinstance(report, CheckReport) else [],
        systems=len(comparison.systems),
        has_reference=bool(comparison.references),
        connectives=list(comparison.by_connective()),
        has_verdicts=bool(comparison.references) or comparison.has_frames,
        is_judged=_is_judged(report),
        rows=_rows(comparison, report, tagger),
        can_correct=tagger is not None,
        earlier_rules=[rule.cells for rule in tagger.model.rules] if tagger else [],
        rules_header=[f"# mtconn {RULES.kind} {RULES.version}", ",".join(RULES.columns)],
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


def _is_judged(report: Report) -> bool:
    judged = [report] if isinstance(report, DiffReport) else report.systems
    return any(each.judged for each in judged)


def _rows(comparison: Comparison, report: Report, tagger: Tagger | None) -> Iterator[dict[str, object]]:
    items_on = dict(by_line(comparison.items))
    for system in range(1, len(comparison.systems)):
        if isinstance(report, DiffReport):
            changes: Iterable[Change] = report.changes
        else:
            changes = report.systems[system].changes or changes_of(comparison, system)
        for change in changes:
            row = _row(comparison, system, change, items_on.get(change.line - 1, []))
            yield row | {"corrections": list(_corrections(change, tagger)) if tagger else []}


class _Correction(NamedTuple):
    """What the page offers for one connective: the `tags` that it can take, in this `context`."""

    connective: SourceConnective
    context: str
    tags: Sequence[str]


def _corrections(change: Change, tagger: Tagger) -> Iterator[_Correction]:
    for each in change.connectives:
        tags = tagger.model.writable.tags_of(each.connective)
        # A rule cannot overrule a tag that the input has.
        if tags and each.set_by != IN_THE_INPUT and (context := _context_of(each, change.source, tagger)):
            yield _Correction(each, context, tags)


def _context_of(connective: SourceConnective, line: str, tagger: Tagger) -> str | None:
    """The context of the rule that set its tag. Otherwise a few words on each side, within its sentence."""
    for rule in tagger.model.rules if connective.set_by else ():
        if connective.set_by == name_of(rule):
            return rule.context
    word = line[connective.start : connective.end]
    before = unescape(line[max(0, connective.start - _CONTEXT_CHARACTERS) : connective.start])
    after = unescape(line[connective.end : connective.end + _CONTEXT_CHARACTERS])
    # Plain words only, and no second use of the connective, so that the rule fits this use in any tokenisation.
    plain_word = rf"(?!{re.escape(connective.connective.split()[-1])}\b)[^\W_]+(?:['’-][^\W_]+)*"
    start = re.search(rf"(?i)(?:(?<!\S){plain_word}(?: ?,)? +){{0,{_CONTEXT_WORDS}}}$", before)
    end = re.match(rf"(?i)(?:(?: ?,)? +{plain_word}(?=[\s,.;:?!]|$)){{0,{_CONTEXT_WORDS}}}", after)
    context = " ".join(f"{start[0] if start else ''}{word}{end[0] if end else ''}".split())
    if tagger.model.inventory.unspaced:
        context = "".join([*re.findall(r"\w{1,6}$", before), word, *re.findall(r"^\w{1,6}", after)])
    is_usable = any(surroundings_in(HouseRule(connective.connective, context), tagger.model.inventory))
    return context if is_usable else None


def _row(comparison: Comparison, system: int, change: Change, items: list[Item]) -> dict[str, object]:
    """A changed sentence for the template. `labels` are by the character at which each connective ends."""
    connectives = change.connectives
    in_baseline = [each.in_baseline for each in connectives if each.in_baseline]
    verdicts = [_verdict(comparison, item, system, each) for item, each in zip(items, connectives, strict=True)]
    return {
        "change": change,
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
