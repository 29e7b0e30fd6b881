"""Decoding with XML options, to which Moses gives no word links. Without links, their words could not be scored."""

import re
from itertools import product
from pathlib import Path

from mtconn.io.lines import read_parallel
from mtconn.io.outputs import write_parallel
from mtconn.tagging.formats import XML_MODE
from mtconn.text.links import format_links, parse_links
from mtconn.text.tokens import split_tokens

XML_FLAGS = f"-xml-input {XML_MODE} -report-segmentation"
# It follows each phrase, and gives the first and last source token.
_SPAN = re.compile(r"\|(\d+)-(\d+)\|")


def restore_links(folder: Path) -> None:
    """Make `output` and `alignment`, as decoded under XML_FLAGS, like those of any other system."""
    files = [folder / "output", folder / "alignment"]
    write_parallel(files, (_restored(*row) for row in read_parallel(*files)))


def _restored(output: str, alignment: str) -> tuple[str, str]:
    words: list[str] = []
    phrases = []
    start = 0
    for token in split_tokens(output):
        if span := _SPAN.fullmatch(token):
            phrases.append((range(int(span[1]), int(span[2]) + 1), range(start, len(words))))
            start = len(words)
        else:
            words.append(token)
    links = parse_links(alignment, sum(len(sources) for sources, _ in phrases), len(words))
    linked = {source for source, _ in links}
    for sources, targets in phrases:
        if linked.isdisjoint(sources):
            links += product(sources, targets)
    return " ".join(words), format_links(sorted(links))
