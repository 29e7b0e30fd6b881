"""The projection file: JSON lines, a header and then one object for each sentence pair."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from mtconn.classifier.treebanks.documents import parse_tree
from mtconn.errors import bad_line, newer_format
from mtconn.io.lines import StrPath, read_lines
from mtconn.io.outputs import write_lines
from mtconn.text.connectives import ConnectiveSpan, Inventory
from mtconn.text.tokens import Sentence

FORMAT_VERSION = 1
_KIND = "mtconn projection"
# What reading can raise if the JSON is broken, or has another shape.
_MALFORMED = (ValueError, KeyError, IndexError, TypeError, AttributeError, RecursionError, OverflowError)
_DAMAGED = "damaged, or no projection file; write it with mtconn-project label"


class Projected(NamedTuple):
    """An English connective, the target tokens `linked` to it, and the target connective that takes its sense.

    A `marker` is an English expression that is no connective of the PDTB's, such as *in order to*.
    """

    english: ConnectiveSpan
    sense: str
    linked: list[int]
    target: ConnectiveSpan | None = None
    marker: bool = False


class Record(NamedTuple):
    """A sentence pair, with the connectives of its English side."""

    english: Sentence
    target: Sentence
    connectives: list[Projected]


def write_projection(path: StrPath, inventory: Inventory, records: Iterable[Record]) -> None:
    header = {
        "format": _KIND,
        "version": FORMAT_VERSION,
        "language": inventory.language,
        "connectives": inventory.connectives,
    }
    items = chain([header], map(_as_json, records))
    write_lines(path, (json.dumps(item, ensure_ascii=False) for item in items))


def read_projection(path: StrPath) -> tuple[Inventory, Iterator[Record]]:
    """The inverse of `write_projection`. Records are read as they are asked for."""
    lines = ((number, line) for number, line in enumerate(read_lines(path), 1) if line.strip())
    number, first = next(lines, (1, ""))
    try:
        header = json.loads(first)
        if header["format"] != _KIND:
            raise ValueError("another kind of file")
        if header["version"] > FORMAT_VERSION:
            raise newer_format(path, "projection", header["version"], FORMAT_VERSION)
        inventory = Inventory(header["connectives"], str(header["language"]))
    except _MALFORMED:
        raise bad_line(path, number, _DAMAGED) from None
    return inventory, (_record(path, number, line) for number, line in lines)


def _as_json(record: Record) -> dict[str, object]:
    fields: dict[str, object] = {
        "english": " ".join(record.english.tokens),
        "target": " ".join(record.target.tokens),
        "connectives": list(map(_projected_as_json, record.connectives)),
    }
    if record.target.tree:
        fields["tree"] = _bracketed(record.target.tree)
    return fields


def _projected_as_json(projected: Projected) -> dict[str, object]:
    fields: dict[str, object] = {
        "english": projected.english._asdict(),
        "sense": projected.sense,
        "linked": projected.linked,
        "target": projected.target._asdict() if projected.target else None,
    }
    if projected.marker:
        fields["marker"] = True
    return fields


def _bracketed(node: Any) -> str:
    """A tree in brackets. Each word is written as `_`, because a word may itself be a bracket."""
    if isinstance(node, str):
        return "_"
    children = " ".join(map(_bracketed, node))
    return f"({node.label()} {children})"


def _record(path: StrPath, number: int, line: str) -> Record:
    try:
        item = json.loads(line)
        english = Sentence.of(item["english"])
        target = Sentence.of(item["target"])
        connectives = [_projected(fields, target) for fields in item["connectives"]]
        if "tree" in item:
            target.tree = parse_tree(item["tree"], path, number)
            if len(target.tree.leaves()) != len(target.words):
                raise ValueError("the tree of another sentence")
    except _MALFORMED:
        raise bad_line(path, number, _DAMAGED) from None
    return Record(english, target, connectives)


def _projected(fields: dict[str, Any], target: Sentence) -> Projected:
    # Looking a link up here raises an error unless it is a whole number within the sentence.
    positions = range(len(target.words))
    return Projected(
        english=_span(fields["english"]),
        sense=str(fields["sense"]),
        linked=[positions[at] for at in fields["linked"]],
        target=_span(fields["target"]) if fields["target"] else None,
        marker=bool(fields.get("marker")),
    )


def _span(fields: dict[str, Any]) -> ConnectiveSpan:
    second_half = fields["paired"]
    paired = (int(second_half[0]), int(second_half[1])) if second_half else None
    return ConnectiveSpan(str(fields["connective"]), int(fields["start"]), int(fields["end"]), paired)
