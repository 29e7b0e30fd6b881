"""The HTML report: scores, and every changed sentence side by side."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from jinja2 import Environment, FileSystemLoader

from mtconn.evaluation.comparison import Comparison, Item
from mtconn.evaluation.report import COLUMNS, NOTES, EvaluationReport
from mtconn.files.reading import DATA, StrPath
from mtconn.files.writing import protect_inputs, write_lines
from mtconn.spotting.lexicon import Hit
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.sentence import Sentence
from mtconn.text.tokens import unescape


def write_page(path: StrPath, comparison: Comparison, report: EvaluationReport) -> None:
    """Write one page that needs no other file and no network."""
    protect_inputs([path], comparison.files)
    template = Environment(loader=FileSystemLoader(DATA), autoescape=True).get_template("report.html")
    changes = list(_changes(comparison))
    write_lines(path, [template.render(report=report, columns=COLUMNS, notes=NOTES, changes=changes)])


def _changes(comparison: Comparison) -> Iterator[dict[str, Any]]:
    items_on: dict[int, list[Item]] = defaultdict(list)
    for item in comparison.items:
        items_on[item.line].append(item)
    baseline = comparison.systems[0]
    for system, text in enumerate(comparison.systems):
        for line, (before, after) in enumerate(zip(baseline.sentences, text.sentences, strict=True)):
            if before.tokens != after.tokens:
                items = items_on[line]
                yield {
                    "line": line + 1,
                    "system": text.name,
                    "verdicts": [(item.candidate.connective, item.verdict(system)) for item in items],
                    "texts": [
                        _marked(comparison.source.sentences[line], (item.candidate for item in items)),
                        _marked(comparison.reference.sentences[line], (item.reference for item in items)),
                        _marked(before, (item.outputs[0] for item in items)),
                        _marked(after, (item.outputs[system] for item in items)),
                    ],
                }


def _marked(sentence: Sentence, spans: Iterable[ConnectiveSpan | Hit | None]) -> list[tuple[str, bool]]:
    marked = {position for span in spans if span for position in range(span.start, span.end)}
    return [(unescape(token), position in marked) for position, token in enumerate(sentence.tokens)]
