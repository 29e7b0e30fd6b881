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
    write_lines(path, (json.dumps(item, ensure_ascii=False) for item in chain([header], map(_as_json, records))))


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
    tree = record.target.tree
    return {
        "english": " ".join(record.english.tokens),
        "target": " ".join(record.target.tokens),
        "connectives": list(map(_projected_as_json, record.connectives)),
        **({"tree": _bracketed(tree)} if tree else {}),
    }


def _projected_as_json(projected: Projected) -> dict[str, object]:
    return {
        "english": projected.english._asdict(),
        "sense": projected.sense,
        "linked": projected.linked,
        "target": projected.target and projected.target._asdict(),
        **({"marker": True} if projected.marker else {}),
    }


def _bracketed(node: Any) -> str:
    """A tree's categories. Its words are the target's tokens, which may themselves be brackets."""
    return "_" if isinstance(node, str) else f"({node.label()} {' '.join(map(_bracketed, node))})"


def _record(path: StrPath, number: int, line: str) -> Record:
    try:
        item = json.loads(line)
        english, target = Sentence.of(item["english"]), Sentence.of(item["target"])
        connectives = [
            Projected(
                _candidate(c["english"]),
                str(c["sense"]),
                [range(len(target.words))[at] for at in c["linked"]],
                _candidate(c["target"]) if c["target"] else None,
                bool(c.get("marker")),
            )
            for c in item["connectives"]
        ]
        if "tree" in item:
            target.tree = parse_tree(item["tree"], path, number)
            if len(target.tree.leaves()) != len(target.words):
                raise ValueError("the tree of another sentence")
    except _MALFORMED:
        raise bad_line(path, number, _DAMAGED) from None
    return Record(english, target, connectives)


def _candidate(fields: dict[str, Any]) -> ConnectiveSpan:
    paired = (int(fields["paired"][0]), int(fields["paired"][1])) if fields["paired"] else None
    return ConnectiveSpan(str(fields["connective"]), int(fields["start"]), int(fields["end"]), paired)
