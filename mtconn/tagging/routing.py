"""Sending each sentence to the baseline or to the tagged system, by `Policy.routes_to_tagged`."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from typing import NamedTuple

from mtconn.errors import MtconnError
from mtconn.io.children import Lines, exchange
from mtconn.io.lines import StrPath, TextInput, read_chunks, read_parallel
from mtconn.io.outputs import encode_lines, files_named_in, protect_inputs, write_chunks, write_file
from mtconn.io.workers import Workers
from mtconn.tagging.decisions import TagDecision
from mtconn.tagging.formats import LabelledLines, escaped
from mtconn.tagging.stream import Tagging, TaggingRun, given_or_default

BASELINE, TAGGED = "baseline", "tagged"


class Route(NamedTuple):
    system: str
    decisions: list[TagDecision]


# The route of each line of a chunk, and the lines of each system.
Routed = tuple[list[Route], Lines]


def route(
    source: TextInput,
    output: StrPath,
    baseline: str,
    tagged: str,
    tagging: Tagging | None = None,
    *,
    log: StrPath | None = None,
    timeout: float | None = None,
) -> Counter[str]:
    """Translate with two shell commands, each started once. Returns how many lines went to each.

    `timeout` is how many seconds a command may stay silent while it owes an answer.
    """
    tagging = given_or_default(tagging)
    if tagging.format == "jsonl":
        raise MtconnError("no decoder reads jsonl; route with another format")
    protect_inputs([output, log], [source, *tagging.files, *files_named_in(baseline), *files_named_in(tagged)])
    run = TaggingRun(tagging)
    requests = run.run(read_chunks(source), _requests, Workers(), source)
    with closing(exchange({BASELINE: baseline, TAGGED: tagged}, requests, timeout)) as answers:
        return _write(answers, output, log)


def combine(
    source: TextInput,
    output: StrPath,
    baseline: TextInput,
    tagged: TextInput,
    tagging: Tagging | None = None,
    *,
    log: StrPath | None = None,
) -> Counter[str]:
    """`route` for two finished translations. `tagged` must come from input tagged with threshold 0."""
    tagging = given_or_default(tagging)
    protect_inputs([output, log], [source, baseline, tagged, *tagging.files])
    return _write(_chosen(TaggingRun(tagging), source, baseline, tagged), output, log)


def _route_of(run: TaggingRun, decisions: list[TagDecision]) -> Route:
    system = TAGGED if run.tagger.policy.routes_to_tagged(decisions) else BASELINE
    return Route(system, [decision for decision in decisions if decision.likeliest_tag])


def _requests(run: TaggingRun, chunk: LabelledLines) -> Routed:
    routes = [_route_of(run, decisions) for decisions in chunk.decisions]
    untagged = list(chunk.lines)
    if run.settings.keep_text:
        for index, plain in chunk.plain.items():
            untagged[index] = run.tagger.untagged(plain.text)
    requests: Lines = {BASELINE: [], TAGGED: []}
    for (system, _), without_tags, with_tags in zip(routes, untagged, run.writer.write(chunk), strict=True):
        if system == TAGGED:
            line = with_tags
        elif run.settings.format == "suffix":
            line = without_tags
        else:
            line = escaped(without_tags)
        requests[system].append(line.removesuffix("\r"))
    return routes, requests


def _chosen(run: TaggingRun, source: TextInput, baseline: TextInput, tagged: TextInput) -> Iterator[Routed]:
    for rows, decisions in run.label_rows(read_parallel(source, baseline, tagged), Workers(), source):
        routes = [_route_of(run, own) for own in decisions]
        translations: Lines = {BASELINE: [], TAGGED: []}
        for (system, _), (_, by_baseline, by_tagged) in zip(routes, rows, strict=True):
            translations[system].append(by_tagged if system == TAGGED else by_baseline)
        yield routes, translations


def _write(answers: Iterable[Routed], output: StrPath, log: StrPath | None) -> Counter[str]:
    counts = Counter({BASELINE: 0, TAGGED: 0})
    with ExitStack() as files:
        log_stream = files.enter_context(write_file(log)) if log else None

        def in_input_order() -> Iterator[list[str]]:
            for routes, translations in answers:
                if log_stream:
                    numbered = enumerate(routes, counts.total() + 1)
                    log_stream.write(encode_lines(_log_record(number, own) for number, own in numbered))
                counts.update(system for system, _ in routes)
                remaining = {system: iter(lines) for system, lines in translations.items()}
                yield [next(remaining[system]) for system, _ in routes]

        write_chunks(output, in_input_order())
    return counts


def _log_record(number: int, own: Route) -> str:
    connectives = [
        {
            "connective": decision.connective,
            "sense": decision.sense,
            "confidence": round(decision.tag_confidence, 4),
            "confident": bool(decision.tag),
        }
        for decision in own.decisions
    ]
    return json.dumps({"line": number, "system": own.system, "connectives": connectives})
