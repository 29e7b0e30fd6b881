"""The lines of a phrase table. A table is bytes: only lines that hold a connective are taken apart."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat

from mtconn.errors import bad_line
from mtconn.files.reading import StrPath, read_blocks
from phrase_table_tools.sorting import Block, split_block

SEPARATOR = " ||| "
BINARISED = (
    "this table is binarised; give the text table that it was made from, "
    "or keep the model as it is and use mtconn-tag --format xml"
)
_UNSEPARATED = "too few fields; write source ||| target ||| scores"


def to_text(line: bytes) -> str:
    """Bytes that are not UTF-8 survive the way there and back."""
    return line.decode(errors="surrogateescape")


def to_bytes(line: str) -> bytes:
    """The inverse of `to_text`."""
    return line.encode(errors="surrogateescape")


def split_fields(line: bytes) -> list[str]:
    """As Moses splits a line: the spaces around a separator are optional, and a tab is a space."""
    return [field.strip(" ") for field in to_text(line).replace("\t", " ").split("|||")]


def tokens_of(field: str) -> list[str]:
    """The tokens of a field from `split_fields`."""
    tokens = field.split(" ")
    return tokens if all(tokens) else [token for token in tokens if token]


@dataclass(slots=True)
class Entry:
    """`rest` holds the alignment, counts, sparse features and properties, as far as the line has them."""

    source: list[str]
    target: list[str]
    scores: list[str]
    rest: list[str]

    @classmethod
    def parse(cls, line: bytes) -> "Entry":
        """Raises ValueError, with the mend, if Moses could not load the line."""
        fields = split_fields(line)
        source, target, scores = fields[:3]
        if source == "[X]":
            raise ValueError("Hiero's field order; give the table in Moses's own order")
        if scores.startswith("("):
            raise ValueError("the old GIZA format; convert the table with other/convert-pt.perl")
        entry = cls(tokens_of(source), tokens_of(target), scores.split(), fields[3:])
        if not (entry.scores and _are_amounts(entry.scores)):
            raise ValueError(f"bad scores {scores[:40]!r}; the third field holds probabilities, not their logs")
        return entry

    @property
    def hierarchical(self) -> bool:
        """Whether each side ends in a label such as [X]."""
        return len(self.source) > 1 and self.source[-1].startswith("[") and self.source[-1].endswith("]")

    @property
    def length(self) -> int:
        """The number of source words and gaps."""
        return len(self.source) - 1 if self.hierarchical else len(self.source)

    @property
    def alignment(self) -> str:
        """The links within the pair; empty if the line has none."""
        return self.rest[0] if self.rest else ""

    @property
    def source_count(self) -> float:
        """How often training saw the source phrase; 1 if the line does not say."""
        counts = self.rest[1].split() if len(self.rest) > 1 else []
        if len(counts) > 1 and _are_amounts(counts[1:2]):
            return float(counts[1])
        return 1.0

    @property
    def tail(self) -> str:
        """What follows the scores on the line, as training would write it."""
        return "".join([f" ||| {field}" if field else " |||" for field in self.rest])

    def line(self) -> bytes:
        """The entry as training would write it."""
        fields = [" ".join(self.source), " ".join(self.target), " ".join(self.scores)]
        return to_bytes(SEPARATOR.join(fields) + self.tail)


def read_table(path: StrPath, separators: int, name: StrPath | None = None) -> Iterator[tuple[int, Block]]:
    """Blocks of lines, each with the number of its first. Every line is empty or has at least so many separators.

    `name` is what an error calls the file, if that is not its path.
    """
    number = 1
    for block in read_blocks(path):
        lines = split_block(block)
        if min(map(bytes.count, lines, repeat(b"|||"))) < separators:
            for index, line in enumerate(lines):
                if not line.strip():
                    lines[index] = b""
                elif line.count(b"|||") < separators:
                    raise bad_line(name or path, number + index, BINARISED if b"\0" in block else _UNSEPARATED)
        yield number, lines
        number += len(lines)


def _are_amounts(texts: list[str]) -> bool:
    try:
        values = list(map(float, texts))
    except ValueError:
        return False
    return min(values) >= 0 and math.isfinite(sum(values))
