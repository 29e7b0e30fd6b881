"""Senses, which classifiers predict, and tags, which Moses sees."""

import re
from functools import cache

from mtconn.files.reading import DATA
from mtconn.files.sheets import SheetFormat, SheetRow

NOT_CONNECTIVE = "NONE"
COMPOSITE = "/"
_TAGS = SheetFormat("tags", 1, ("connective", "tag", "senses"), ("connective", "tag"))
_SENSE = re.compile(r"[A-Z][A-Z0-9-]*")


def parse_senses(row: SheetRow, column: str) -> tuple[str, ...]:
    """A cell such as `temporal/cause`, as sorted upper-case senses."""
    senses = {sense.strip().upper() for sense in row[column].split(COMPOSITE)} - {""}
    if not all(map(_SENSE.fullmatch, senses)):
        raise row.error(f"{row[column]!r} is no sense; use letters and hyphens, with / between two senses")
    return tuple(sorted(senses))


@cache
def _tag_by_sense() -> dict[tuple[str, str], str]:
    return {
        (row["connective"], sense): row["tag"]
        for row in _TAGS.read(DATA / "tags.tsv")
        for sense in (row["tag"], *parse_senses(row, "senses"))
    }


@cache
def known_tags() -> dict[str, tuple[str, ...]]:
    """The tags that a rewritten table knows, by connective."""
    tags: dict[str, set[str]] = {}
    for (connective, _), tag in _tag_by_sense().items():
        tags.setdefault(connective, set()).add(tag)
    return {connective: tuple(sorted(names)) for connective, names in tags.items()}


@cache
def tag_for(connective: str, sense: str) -> str | None:
    """The known tag for a sense. A composite has one only where its parts agree."""
    tags = {_tag_by_sense().get((connective, part)) for part in sense.split(COMPOSITE)}
    return tags.pop() if len(tags) == 1 else None


def sense_as_tag(sense: str) -> str:
    """Any sense in a form that can follow a word, for systems trained on every label."""
    return sense.replace(COMPOSITE, "-")


def attach_tag(token: str, tag: str) -> str:
    """`While|IN` becomes `while_TAG|IN`."""
    word, bar, factors = token.partition("|")
    return f"{word.lower()}_{tag}{bar}{factors}"


def count_tags(line: str) -> int:
    """How many known tags a line holds, as a translation should not."""
    pairs = (
        f"{connective}_{tag}" for connective, tags in known_tags().items() for tag in tags if " " not in connective
    )
    return sum(map(line.count, pairs)) if "_" in line else 0
