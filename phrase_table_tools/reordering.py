"""Giving every new phrase pair a reordering line. Moses would let a pair without one move for free."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from mtconn.errors import MtconnError, bad_line
from mtconn.files.reading import StrPath
from phrase_table_tools.entries import SEPARATOR, read_table, split_fields, to_bytes, to_text
from phrase_table_tools.senses import factor_of, lines_with_connectives
from phrase_table_tools.sorting import Sorter, write_merged

# In the join, a pair's scores sort before the requests for them.
_SCORES, _REQUEST = b"1", b"2"


class NewPairs(NamedTuple):
    """A phrase table's new pairs, and which of its source and target factors the reordering table uses."""

    pairs: Iterable[tuple[bytes, bytes, bytes]]
    source_factors: list[int]
    target_factors: list[int]


def rewrite_reordering(source: StrPath, output: StrPath, tables: Iterable[NewPairs], scratch: Path) -> None:
    """Copy a reordering table, with the original pair's scores for each new pair, or else average ones."""
    kept, join, additions = Sorter(scratch), Sorter(scratch), Sorter(scratch)
    totals: list[float] = []
    width = count = 0
    for first, lines in read_table(source, separators=1):
        probe = [] if count else [index for index, line in enumerate(lines) if line][:1]
        for index in sorted({*probe, *lines_with_connectives(lines)}):
            *key, scores = split_fields(lines[index])
            try:
                values = list(map(float, scores.split()))
                totals = [a + b for a, b in zip(totals, values, strict=True)] if count else values
            except ValueError:
                raise bad_line(source, first + index, "bad scores; every line ends in equally many numbers") from None
            width, count = len(key), count + 1
            join.add([b"\t".join([to_bytes(SEPARATOR.join(key)), _SCORES, scores.encode()])])
        kept.add(list(filter(None, lines)))
    if not count:
        raise MtconnError(f"{source}: the table is empty; check the path")
    for table in tables:
        for original, target, tagged in table.pairs:
            old, new = (_key(phrase, target, table, width) for phrase in (original, tagged))
            join.add([b"\t".join([old, _REQUEST, new])] if old != new else [])
    average = " ".join(f"{total / count:g}" for total in totals).encode()
    copies = Sorter(scratch)
    for line in _joined(join.lines(), average):
        copies.add([line])
    # Several pairs can share a key: by case, by factors, or in a table that leaves out the target.
    for _, twins in groupby(copies.lines(), key=lambda line: line.partition(b"\t")[0]):
        pair, _, copied = next(twins).split(b"\t")
        additions.add([pair + SEPARATOR.encode() + copied])
    write_merged(output, kept, additions)


def _key(source: bytes, target: bytes, table: NewPairs, width: int) -> bytes:
    sides = (
        " ".join("|".join(factor_of(token, at) for at in factors) for token in to_text(phrase).split(" "))
        for phrase, factors in ((source, table.source_factors), (target, table.target_factors))
    )
    return to_bytes(SEPARATOR.join(list(sides)[:width]))


def _joined(lines: Iterable[bytes], average: bytes) -> Iterator[bytes]:
    """Each new key with its scores, ranked so that those of a lower-case original come first."""
    for key, rows in groupby((line.split(b"\t") for line in lines), key=lambda row: row[0]):
        scores, rank = average, b"3"
        for _, kind, value in rows:
            if kind == _SCORES:
                scores, rank = value, b"1" if key.partition(b"|||")[0].islower() else b"2"
            else:
                yield b"\t".join([value, rank, scores])
