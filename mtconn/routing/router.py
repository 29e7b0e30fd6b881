"""Sending each sentence to the baseline or to the tagged system.

The rule: a sentence goes to the tagged system if it has a label that takes a tag, and every such label
reaches its threshold. The tagged system thus always sees the same text, whatever the thresholds.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, nullcontext
from itertools import count
from typing import NamedTuple

from mtconn.files.reading import StrPath, read_chunks, read_parallel
from mtconn.files.writing import encode_lines, protect_inputs, write_chunks, write_file
from mtconn.processes.children import Lines, exchange
from mtconn.processes.workers import Workers
from mtconn.tagging.decision import TagDecision
from mtconn.tagging.stream import Tagging

BASELINE, TAGGED = "baseline", "tagged"


class Decision(NamedTuple):
    """Where a line goes, and the labels that decided it."""

    system: str
    labels: list[TagDecision]


Routed = tuple[list[Decision], Lines]


def taggable(labels: list[TagDecision]) -> list[TagDecision]:
    """The labels that have a tag, or would have one if they were confident enough."""
    return [label for label in labels if label.likeliest_tag]


def route(
    source: StrPath,
    output: StrPath,
    baseline: str,
    tagged: str,
    tagging: Tagging | None = None,
    *,
    log: StrPath | None = None,
) -> Counter[str]:
    """Translate with two shell commands, each started once. Returns how many lines went to each."""
    tagging = tagging or Tagging()
    protect_inputs([output, log], [source, *tagging.files])
    requests = tagging.run(read_chunks(source), _requests, Workers())
    with closing(exchange({BASELINE: baseline, TAGGED: tagged}, requests)) as answers:
        return _write(answers, output, log)


def combine(
    source: StrPath,
    output: StrPath,
    baseline: StrPath,
    tagged: StrPath,
    tagging: Tagging | None = None,
    *,
    log: StrPath | None = None,
) -> Counter[str]:
    """`route` for two finished translations. `tagged` must come from input tagged with threshold 0."""
    tagging = tagging or Tagging()
    protect_inputs([output, log], [source, baseline, tagged, *tagging.files])

    def answers() -> Iterator[Routed]:
        for rows, labels in tagging.label_rows(read_parallel(source, baseline, tagged), Workers()):
            decisions = list(map(_decide, labels))
            pairs = list(zip(decisions, rows, strict=True))
            columns = {BASELINE: 1, TAGGED: 2}
            yield (decisions, {name: [row[at] for d, row in pairs if d.system == name] for name, at in columns.items()})

    return _write(answers(), output, log)


def _decide(labels: list[TagDecision]) -> Decision:
    labels = taggable(labels)
    return Decision(TAGGED if labels and all(label.tag for label in labels) else BASELINE, labels)


def _requests(tagging: Tagging, lines: list[str], labels: list[list[TagDecision]]) -> Routed:
    lines = [line.removesuffix("\r") for line in lines]
    decisions = list(map(_decide, labels))
    chosen = [index for index, decision in enumerate(decisions) if decision.system == TAGGED]
    return decisions, {
        BASELINE: [line for line, decision in zip(lines, decisions, strict=True) if decision.system == BASELINE],
        TAGGED: tagging.write([lines[index] for index in chosen], [labels[index] for index in chosen]),
    }


def _write(answers: Iterable[Routed], output: StrPath, log: StrPath | None) -> Counter[str]:
    counts = Counter({BASELINE: 0, TAGGED: 0})
    numbers = count(1)
    with write_file(log) if log else nullcontext() as log_stream:

        def chunks() -> Iterator[list[str]]:
            for decisions, lines in answers:
                counts.update(decision.system for decision in decisions)
                if log_stream:
                    log_stream.write(encode_lines(_record(next(numbers), decision) for decision in decisions))
                remaining = {system: iter(translations) for system, translations in lines.items()}
                yield [next(remaining[decision.system]) for decision in decisions]

        write_chunks(output, chunks())
    return counts


def _record(line: int, decision: Decision) -> str:
    labels = [
        {"connective": x.connective, "sense": x.sense, "confidence": round(x.confidence, 4), "confident": bool(x.tag)}
        for x in decision.labels
    ]
    return json.dumps({"line": line, "system": decision.system, "connectives": labels})
