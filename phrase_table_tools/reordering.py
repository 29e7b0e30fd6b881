"""Giving every new phrase pair a reordering line. Moses would let a pair without one move for free."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path

from mtconn.errors import bad_line
from mtconn.io.lines import StrPath, in_chunks
from mtconn.text.tokens import split_tokens
from phrase_table_tools.asking import Asker
from phrase_table_tools.entries import SEPARATOR, Factors, split_fields, to_bytes, to_text
from phrase_table_tools.moses_ini import Feature
from phrase_table_tools.phrase_table import PhraseTable
from phrase_table_tools.sorting import Sorter, merge
from phrase_table_tools.table_file import NumberedLine, TableFile, write_table

_SEPARATOR = to_bytes(SEPARATOR)
# Sorting joins the two tables: a pair's scores come right before the new pairs that ask for them.
_SCORES = b"1"
_REQUEST = b"2"
# Where several new pairs share one reordering line, the scores of an original beat the average.
_COPIED = b"1"
_AVERAGED = b"2"


@dataclass(frozen=True)
class KeyedTable:
    """A phrase table, and the places among its source and target factors of those that the reordering table uses."""

    table: PhraseTable
    source_places: Sequence[int]
    target_places: Sequence[int]

    def keys(self, with_target: bool) -> Iterator[tuple[bytes, bytes]]:
        """For each new pair, how the reordering table names its original, and how it must name the new one."""
        layout = self.table.layout
        for line, origin, _ in chain.from_iterable(self.table.new_entries()):
            source, target, _ = line.split(_SEPARATOR, 2)
            ending = _SEPARATOR + _project(target, layout.target, self.target_places) if with_target else b""
            old = _project(origin, layout.source, self.source_places)
            new = _project(source, layout.source, self.source_places)
            yield old + ending, new + ending


def _project(phrase: bytes, factors: Factors, places: Sequence[int]) -> bytes:
    if len(places) == 1 and to_bytes(factors.delimiter) not in phrase:
        return phrase
    return to_bytes(factors.project(to_text(phrase), places))


def rewrite_reordering(
    file: TableFile,
    output: StrPath,
    tables: Iterable[KeyedTable],
    concerns: Callable[[str], bool],
    scratch: Path,
    overlay: bool,
    defaults: Sequence[float],
) -> None:
    """Copy a reordering table, with the original pair's scores for each new pair, or else average ones.

    `concerns` says of a token whether it can carry a tag. An overlay has only the new pairs. The original table
    gives those its `defaults`, if it has any, so the overlay's scores are divided by them.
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
    new_lines = _one_for_each_pair(answers.lines())
    if overlay and defaults:
        new_lines = (_divided(line, defaults) for line in new_lines)
    write_table(output, merge([] if overlay else file.sorted_blocks(), in_chunks(new_lines)))


def reordering_excerpt(
    asker: Asker, feature: Feature, width: int, tables: Iterable[KeyedTable], scratch: Path
) -> TableFile:
    """The lines of a binarised table that the new pairs copy."""
    pairs = Sorter(scratch)
    with_target = "f" not in feature.options.get("type", "").split("-")
    for table in tables:
        for keys in in_chunks(table.keys(with_target)):
            pairs.add([old for old, _ in keys])
    lines = asker.reordering_lines(pair for pair, _ in groupby(pairs.lines()))
    # A table that knows none of the pairs has no average either, and lets them move for free.
    free = b"x ||| " * (1 + with_target) + b"1 " * width
    write_table(scratch / "reordering.gz", in_chunks(chain([next(lines, free)], lines)))
    return TableFile(scratch / "reordering.gz", 1, scratch)


def _divided(line: bytes, divisors: Sequence[float]) -> bytes:
    start, separator, scores = line.rpartition(b"||| ")
    quotients = (float(score) / (divisor or 1) for score, divisor in zip(scores.split(), divisors, strict=False))
    return start + separator + " ".join(f"{quotient:g}" for quotient in quotients).encode()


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
    """For each new pair: the start of its line, whether its scores are copied or averaged, and the scores."""
    offered_key = None
    offered_scores = b""
    for line in join:
        key, kind, value = line.split(b"\t")
        if kind == _SCORES:
            offered_key = key
            offered_scores = value
        elif key == offered_key:
            yield b"\t".join([value + _SEPARATOR, _COPIED, offered_scores])
        else:
            yield b"\t".join([value + _SEPARATOR, _AVERAGED, average])


def _one_for_each_pair(answers: Iterable[bytes]) -> Iterator[bytes]:
    """New pairs share a line where they differ only in another factor, or the table leaves out the target."""
    for start, twins in groupby(answers, key=lambda answer: answer.partition(b"\t")[0]):
        yield start + next(twins).rpartition(b"\t")[2]
