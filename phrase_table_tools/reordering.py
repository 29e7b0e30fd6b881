"""Giving every new phrase pair a reordering line. Moses would let a pair without one move for free."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from mtconn.errors import bad_line
from mtconn.io.lines import StrPath, in_chunks
from mtconn.text.tokens import split_tokens
from phrase_table_tools.entries import SEPARATOR, split_fields, to_bytes
from phrase_table_tools.phrase_table import PhraseTable
from phrase_table_tools.sorting import Sorter, merge
from phrase_table_tools.table_file import NumberedLine, TableFile, write_table

# Sorting joins the two tables: a pair's scores come right before the new pairs that ask for them.
_SCORES, _REQUEST = b"1", b"2"
# Where several new pairs share one reordering line, the scores of an original beat the average.
_COPIED, _AVERAGED = b"1", b"2"


@dataclass(frozen=True)
class KeyedTable:
    """A phrase table, and the places among its source and target factors of those that the reordering table uses."""

    table: PhraseTable
    source_places: Sequence[int]
    target_places: Sequence[int]

    def keys(self, with_target: bool) -> Iterator[tuple[bytes, bytes]]:
        """For each new pair, how the reordering table names its original, and how it must name the new one."""
        layout = self.table.layout
        for draft, _ in self.table.new_entries():
            ending = ""
            if with_target:
                ending = SEPARATOR + layout.target.project(draft.target, self.target_places)
            old = layout.source.project(draft.origin, self.source_places)
            new = layout.source.project(draft.source, self.source_places)
            yield to_bytes(old + ending), to_bytes(new + ending)


def rewrite_reordering(
    file: TableFile, output: StrPath, tables: Iterable[KeyedTable], concerns: Callable[[str], bool], scratch: Path
) -> None:
    """Copy a reordering table, with the original pair's scores for each new pair, or else average ones.

    `concerns` says of a token whether it can carry a tag.
    """
    first = file.opening()[0]
    with_target = len(split_fields(first[1])) > 2
    average = _Average(file.name)
    average.add(first)

    join = Sorter(scratch)
    for batch in file.search(concerns):
        for numbered in batch:
            average.add(numbered)
        join.add([_offer(line) for _, line in batch])
    for table in tables:
        for keys in in_chunks(table.keys(with_target)):
            join.add([b"\t".join([old, _REQUEST, new]) for old, new in keys])

    answers = Sorter(scratch)
    for lines in in_chunks(_answers(join.lines(), average.scores())):
        answers.add(lines)
    write_table(output, merge(file.sorted_blocks(), in_chunks(_one_for_each_pair(answers.lines()))))


class _Average:
    def __init__(self, name: StrPath) -> None:
        self._name = name
        self._totals: list[float] = []
        self._count = 0

    def add(self, numbered: NumberedLine) -> None:
        number, line = numbered
        try:
            values = [float(score) for score in line.rpartition(b"|||")[2].split()]
            totals = self._totals or [0.0] * max(len(values), 1)
            self._totals = [total + value for total, value in zip(totals, values, strict=True)]
        except ValueError:
            raise bad_line(self._name, number, "bad scores; every line ends in equally many numbers") from None
        self._count += 1

    def scores(self) -> bytes:
        return " ".join(f"{total / self._count:g}" for total in self._totals).encode()


def _offer(line: bytes) -> bytes:
    fields = [" ".join(split_tokens(field)) for field in split_fields(line)]
    return b"\t".join([to_bytes(SEPARATOR.join(fields[:-1])), _SCORES, to_bytes(fields[-1])])


def _answers(join: Iterable[bytes], average: bytes) -> Iterator[bytes]:
    """The start of each new line, the rank of its scores, and those."""
    offered_key, offered_scores = None, b""
    for line in join:
        key, kind, value = line.split(b"\t")
        if kind == _SCORES:
            offered_key, offered_scores = key, value
        elif key == offered_key:
            yield b"\t".join([value + to_bytes(SEPARATOR), _COPIED, offered_scores])
        else:
            yield b"\t".join([value + to_bytes(SEPARATOR), _AVERAGED, average])


def _one_for_each_pair(answers: Iterable[bytes]) -> Iterator[bytes]:
    """New pairs share a line where they differ only in another factor, or the table leaves out the target."""
    for start, twins in groupby(answers, key=lambda answer: answer.partition(b"\t")[0]):
        yield start + next(twins).rpartition(b"\t")[2]
