"""The shipped lists of each language's connectives."""

from functools import cache

from mtconn.files.reading import DATA, read_lines
from mtconn.text.connectives import Inventory

_LISTS = DATA / "connectives"


def listed_languages() -> list[str]:
    """The codes of the languages that have a list."""
    return sorted(path.stem for path in _LISTS.glob("*.txt"))


@cache
def listed_connectives(language: str) -> Inventory | None:
    """A language's connectives, phrases included, or None if it has no list."""
    if language not in listed_languages():
        return None
    lines = read_lines(_LISTS / f"{language}.txt")
    return Inventory([line for line in lines if not line.startswith("#")], language)
