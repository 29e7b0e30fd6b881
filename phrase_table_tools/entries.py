"""The lines of a phrase table. A table is bytes: only lines that hold a connective are taken apart."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import repeat

from mtconn.errors import MtconnError, bad_line, check_count
from mtconn.io.lines import StrPath, read_blocks
from mtconn.text.links import format_links, parse_links
from mtconn.text.tags import attach_tag
from mtconn.text.tokens import plain_words, split_tokens
from phrase_table_tools.sorting import Block, split_block

SEPARATOR = " ||| "
_BINARISED = "this table is binarised; give mtconn-rewrite a moses.ini that names it as such"
_UNSEPARATED = "too few fields; write source ||| target ||| scores"

# Training writes p(f|e), lex(f|e), p(e|f), lex(e|f), and once wrote a constant after them.
_USUAL_WIDTHS = (4, 5)
_USUAL_INVERSE = 0
_USUAL_DIRECT = 2

# A 1-based place, or one for each of some tables by their names in moses.ini.
Columns = int | Mapping[str, int] | None


def to_text(line: bytes) -> str:
    """Bytes that are not UTF-8 survive the way there and back."""
    return line.decode("utf-8", "surrogateescape")


def to_bytes(line: str) -> bytes:
    return line.encode("utf-8", "surrogateescape")


def split_fields(line: bytes) -> list[str]:
    """As Moses splits a line: the spaces around a separator are optional, and a tab is a space."""
    return [field.strip(" ") for field in to_text(line).replace("\t", " ").split("|||")]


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
        entry = cls(split_tokens(source), split_tokens(target), scores.split(), fields[3:])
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
        return _count(counts[1]) if len(counts) > 1 else 1.0

    @property
    def tail(self) -> str:
        """What follows the scores on the line, as training would write it."""
        return "".join([f" ||| {field}" if field else " |||" for field in self.rest])

    def line(self) -> bytes:
        fields = [" ".join(self.source), " ".join(self.target), " ".join(self.scores)]
        return to_bytes(SEPARATOR.join(fields) + self.tail)

    def after(self, source: list[str], target: list[str], start: int) -> "Entry":
        """The entry with a pair of phrases put before it, and without its target words before `start`."""
        links = [(0, position) for position in range(len(target))]
        for i, j in parse_links(self.alignment, len(self.source), len(self.target)):
            if j >= start:
                links.append((i + len(source), j - start + len(target)))
        rest = [format_links(links), *self.rest[1:]] if self.alignment else self.rest
        return Entry(source + self.source, target + self.target[start:], self.scores, rest)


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
                    raise bad_line(name or path, number + index, _BINARISED if b"\0" in block else _UNSEPARATED)
        yield number, lines
        number += len(lines)


@lru_cache(maxsize=2**10)
def _count(text: str) -> float:
    return float(text) if _are_amounts([text]) else 1.0


def _are_amounts(texts: list[str]) -> bool:
    try:
        values = list(map(float, texts))
    except ValueError:
        return False
    return min(values) >= 0 and math.isfinite(sum(values))


@dataclass(frozen=True)
class Factors:
    delimiter: str = "|"
    word_place: int = 0

    def pick(self, token: str, place: int) -> str:
        """One factor of a token; the whole of a token that has too few, such as a gap."""
        factors = token.split(self.delimiter)
        if place < len(factors) and factors[place]:
            return factors[place]
        return token

    def word(self, token: str) -> str:
        return self.pick(token, self.word_place)

    def plain_words(self, tokens: Sequence[str]) -> list[str]:
        text = " ".join(tokens)
        if self.delimiter in text:
            text = " ".join(map(self.word, tokens))
        if text.endswith("\r"):
            text += " "  # inside a line, a CR is no line end
        # A bar that is left is part of a word.
        return plain_words(text.replace("|", "&#124;"))

    def with_tag(self, token: str, tag: str) -> str:
        factors = token.split(self.delimiter)
        place = self.word_place if self.word_place < len(factors) else 0
        factors[place] = attach_tag(factors[place], tag)
        return self.delimiter.join(factors)

    def project(self, phrase: str, places: Sequence[int]) -> str:
        """A phrase with only some of each token's factors."""
        factors = [[self.pick(token, place) for place in places] for token in phrase.split(" ")]
        return " ".join(map(self.delimiter.join, factors))


@dataclass(frozen=True)
class Layout:
    """`sample` is the table's first entry. `direct` and `inverse` are the 0-based places of p(e|f) and p(f|e)."""

    sample: Entry
    direct: int
    inverse: int | None
    source: Factors
    target: Factors

    @classmethod
    def of(cls, sample: Entry, column: int | None, source: Factors, target: Factors) -> "Layout":
        """`column` is the user's 1-based place of p(e|f). Raises ValueError if it is needed, or too large."""
        if has_usual_scores(sample) and column in (None, _USUAL_DIRECT + 1):
            return cls(sample, _USUAL_DIRECT, _USUAL_INVERSE, source, target)
        width = len(sample.scores)
        if column is None or column > width:
            raise ValueError(f"which of the {width} scores is p(e|f)? Give its place with --probability-column")
        return cls(sample, column - 1, None, source, target)

    def check(self, entry: Entry) -> None:
        found = len(entry.scores)
        expected = len(self.sample.scores)
        if found != expected:
            raise ValueError(f"{found} scores, but the first line has {expected}; every line needs as many")

    @cached_property
    def is_factored(self) -> bool:
        return self.has_source_factors or any(self.target.delimiter in token for token in self.sample.target)

    @property
    def has_source_factors(self) -> bool:
        return any(self.source.delimiter in token for token in self.sample.source)

    def probability(self, entry: Entry) -> float:
        return float(entry.scores[self.direct])


def has_usual_scores(entry: Entry) -> bool:
    return len(entry.scores) in _USUAL_WIDTHS


def check_columns(columns: Columns) -> None:
    for column in columns.values() if isinstance(columns, Mapping) else [columns]:
        if column is not None:
            check_count("probability_column", column)


def column_by_table(columns: Columns, first_entries: Mapping[str, Entry]) -> dict[str, int]:
    """The user's place for each table that has one.

    A single place is for the tables that need one, with other than the usual scores. If none does, it is for all.
    """
    if columns is None:
        return {}
    if isinstance(columns, Mapping):
        for name in columns:
            if name not in first_entries:
                raise MtconnError(f"--probability-column: no table is named {name}; use {', '.join(first_entries)}")
        return dict(columns)
    unusual = [name for name, entry in first_entries.items() if not has_usual_scores(entry)]
    return dict.fromkeys(unusual or first_entries, columns)
