"""The label file: one row for each connective, in its sentence, for a person to read and correct."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mtconn.errors import MtconnError, describe
from mtconn.io.lines import StrPath
from mtconn.io.sheets import SheetFormat, SheetRow
from mtconn.text.connectives import ConnectiveSpan, connective_name
from mtconn.text.tags import COMPOSITE, SenseReader, source_language
from mtconn.text.tokens import Sentence, plain_words, split_tokens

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


def write_labels(path: StrPath, labels: Iterable[LabelRow], notes: Sequence[str] = ()) -> None:
    """Write a label file. `notes` declare its language and its own senses; see `Lexicon.notes`."""
    LABELS.write(path, map(_cells, labels), notes)


def label_language(path: StrPath) -> str:
    first = next(LABELS.read(path), None)
    return source_language(first) if first else "en"


def read_labels(path: StrPath) -> Iterator[LabelRow]:
    """Read a label file. Without a `line` column, rows are numbered by their own lines."""
    senses = SenseReader()
    # What the rows for the current line have said so far, by occurrence, with the row that said it.
    given: dict[ConnectiveSpan, tuple[str, int]] = {}
    previous: LabelRow | None = None
    for row in LABELS.read(path):
        label = _label(row, senses)
        if previous and (previous.line, previous.sentence.words) != (label.line, label.sentence.words):
            given.clear()
        previous = label
        if label.sense:
            first_sense, first_row = given.setdefault(label.span, (label.sense, row.line))
            if first_sense != label.sense:
                raise row.error(f"line {first_row} labels the same word as {first_sense}; keep one of the two rows")
        yield label


def _label(row: SheetRow, senses: SenseReader) -> LabelRow:
    before = split_tokens(row["before"])
    connective = split_tokens(row["connective"])
    if not connective:
        raise row.error("the connective is empty; put it between the before and after columns")
    sentence = Sentence.of(" ".join([*before, *connective, row["after"]]))
    start, end = len(before), len(before) + len(connective)
    name = connective_name(range(start, end), sentence.words, source_language(row))
    return LabelRow(
        line=row.integer("line") if "line" in row.cells else row.line,
        sentence=sentence,
        span=ConnectiveSpan(name, start, end),
        sense=COMPOSITE.join(senses.read(row, "sense")) or None,
        translation=row["translation"],
        target=row["target"],
    )


class LabelCursor:
    def __init__(self, path: StrPath, corpus: object) -> None:
        self._path, self._corpus = path, describe(corpus)
        self._rows = (row for row in read_labels(path) if row.sense)
        self._next = next(self._rows, None)
        if self._next is None:
            raise MtconnError(f"{path}: no row has a sense; add a row for each labelled connective under the header")

    def on_line(self, number: int, line: str) -> list[LabelRow]:
        """The rows that give a sense on this tokenised line, one for each occurrence. Lines are asked for in order."""
        rows = {}
        while self._next and self._next.line == number:
            if self._next.sentence.words != plain_words(line):
                raise MtconnError(
                    f"{self._path}: the sentence for line {number} is not that line of {self._corpus}; "
                    "give the corpus that was labelled"
                )
            rows[self._next.span] = self._next
            self._next = next(self._rows, None)
        return sorted(rows.values(), key=lambda row: row.span.start)

    def finish(self) -> None:
        if self._next:
            raise MtconnError(
                f"{self._path}: line {self._next.line} is out of order or beyond the corpus; "
                "sort the rows by their line column"
            )


def _cells(label: LabelRow) -> tuple[object, ...]:
    tokens = label.sentence.tokens
    before = " ".join(tokens[: label.span.start])
    connective = " ".join(tokens[label.span.start : label.span.end])
    after = " ".join(tokens[label.span.end :])
    return label.line, label.sense or "", before, connective, after, label.translation, label.target
