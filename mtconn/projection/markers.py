"""English expressions that mark a relation, though the PDTB counts none of them as a connective.

A translation often has a connective for one: 为了 for *in order to*, 甚至 for *even*.
"""

from functools import cache
from typing import NamedTuple

from mtconn.features.word_classes import classify_words
from mtconn.files.reading import DATA
from mtconn.files.sheets import SheetFormat
from mtconn.text.connectives import ConnectiveSpan, Inventory

_SHEET = SheetFormat("markers", 1, ("marker", "sense", "before"), ("marker", "sense"))


class _Marker(NamedTuple):
    sense: str
    # The Penn tag that the next word must have, or nothing.
    before: str


def find_markers(words: list[str]) -> list[tuple[ConnectiveSpan, str]]:
    """Each marker of a sentence with its one sense."""
    inventory, markers = _markers()
    spans = inventory.find(words)
    classes = classify_words(words) if any(markers[span.connective].before for span in spans) else []
    found = []
    for span in spans:
        sense, before = markers[span.connective]
        if not before or classes[span.end : span.end + 1] == [before]:
            found.append((span, sense))
    return found


@cache
def _markers() -> tuple[Inventory, dict[str, _Marker]]:
    rows = _SHEET.read(DATA / "projection" / "en-markers.tsv")
    markers = {row["marker"]: _Marker(row["sense"], row["before"]) for row in rows}
    return Inventory(markers), markers
