"""The label file: one row for each connective, in its sentence, for a person to read and correct."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mtconn.errors import MtconnError
from mtconn.files.reading import StrPath
from mtconn.files.sheets import SheetFormat
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.sentence import Sentence
from mtconn.text.tags import COMPOSITE, parse_senses
from mtconn.text.tokens import plain_words, split_tokens

LABELS = SheetFormat(
    "labels",
    1,
    columns=("line", "sense", "before", "connective", "after", "translation", "target"),
    required=("sense", "before", "connective", "after"),
)


class LabelRow(NamedTuple):
    """One occurrence on a 1-based corpus line. `sense` is None where nobody has labelled it."""

    line: int
    sentence: Sentence
    span: ConnectiveSpan
    sense: str | None
    translation: str = ""
    target: str = ""


def write_labels(path: StrPath, labels: Iterable[LabelRow]) -> None:
    """Write a label file."""
    LABELS.write(path, map(_cells, labels))


def read_labels(path: StrPath) -> Iterator[LabelRow]:
    """Read a label file. Without a `line` column, rows are numbered by their own lines."""
    for row in LABELS.read(path):
        before, connective, after = (split_tokens(row[column]) for column in ("before", "connective", "after"))
        if not connective:
            raise row.error("the connective is empty; put it between the before and after columns")
        sentence = Sentence.of(" ".join([*before, *connective, *after]))
        start, end = len(before), len(before) + len(connective)
        yield LabelRow(
            row.integer("line") if "line" in row.cells else row.line,
            sentence,
            ConnectiveSpan(" ".join(sentence.words[start:end]), start, end),
            COMPOSITE.join(parse_senses(row, "sense")) or None,
            row["translation"],
            row["target"],
        )


class LabelCursor:
    """Reads a label file in step with the corpus that it labels."""

    def __init__(self, path: StrPath, corpus: StrPath) -> None:
        self._path, self._corpus = path, corpus
        self._rows = (row for row in read_labels(path) if row.sense)
        self._next = next(self._rows, None)

    def on_line(self, number: int, line: str) -> list[LabelRow]:
        """The rows that give a sense on this tokenised line. Lines are asked for in order."""
        rows = []
        while self._next and self._next.line == number:
            if self._next.sentence.words != plain_words(line):
                raise MtconnError(
                    f"{self._path}: the sentence for line {number} is not that line of {self._corpus}; "
                    "give the corpus that was labelled"
                )
            rows.append(self._next)
            self._next = next(self._rows, None)
        return rows

    def finish(self) -> None:
        """Raise an error if a row was never reached."""
        if self._next:
            raise MtconnError(
                f"{self._path}: line {self._next.line} is out of order or beyond the corpus; "
                "sort the rows by their line column"
            )


def _cells(label: LabelRow) -> tuple[object, ...]:
    tokens, start, end = label.sentence.tokens, label.span.start, label.span.end
    context = (" ".join(part) for part in (tokens[:start], tokens[start:end], tokens[end:]))
    return label.line, label.sense or "", *context, label.translation, label.target
