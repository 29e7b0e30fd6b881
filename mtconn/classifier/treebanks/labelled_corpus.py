"""A labelled corpus on disk, in any of the formats."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from mtconn.classifier.treebanks.documents import (
    DEV,
    TEST,
    TRAIN,
    UNUSED,
    Document,
    ExampleSet,
    LabelledOccurrence,
    examples_of,
)
from mtconn.classifier.treebanks.gum import read_gum
from mtconn.classifier.treebanks.pdtb import PDTB2, PDTB3, read_conll16, read_pipes
from mtconn.errors import MtconnError, check_choice, check_list, describe
from mtconn.io.lines import StrPath
from mtconn.io.sheets import SheetFormat
from mtconn.lexicon.labels import LabelRow, read_labels
from mtconn.text.connectives import ConnectiveSpan, Inventory
from mtconn.text.tokens import Sentence

log = logging.getLogger(__name__)

TREEBANK_FORMATS = ("labels", "pdtb2", "pdtb3", "conll16", "gum")
_SPLITS = SheetFormat("splits", 1, ("doc", "split"), ("doc", "split"))
# A label file names no documents, so runs of this many lines stand in for them.
_LINES_PER_DOCUMENT = 200


@dataclass(frozen=True)
class LabelledCorpus:
    """Labelled files or folders. The pipe formats need `text`, their raw texts, and may have `trees`.

    `splits` is a sheet of `doc` and `split`; the PDTB and GUM have splits of their own.
    """

    paths: Sequence[StrPath]
    format: str = "labels"
    text: StrPath | None = None
    trees: StrPath | None = None
    splits: StrPath | None = None

    def __post_init__(self) -> None:
        check_list("paths", self.paths)
        check_choice("format", self.format, TREEBANK_FORMATS)

    @property
    def files(self) -> list[StrPath | None]:
        """The files and folders that it reads."""
        return [*self.paths, self.text, self.trees, self.splits]

    def examples(
        self, inventory: Inventory, top_level: bool = False, context: bool = False, oracle: bool = False
    ) -> ExampleSet:
        """An example for each use of the inventory's words. With `context`, its sentence knows the one before."""
        if self.format != "labels":
            documents = self.documents(inventory.language, context)
            return examples_of(documents, inventory, top_level, oracle=oracle)
        if context:
            raise MtconnError("a label file does not hold the sentence before; drop --context, or give a treebank")
        examples = []
        for index, path in enumerate(self.paths):
            for row in _consistent_labels(path):
                if row.sense and row.span.connective in inventory.connectives:
                    document = f"{index}:{row.line // _LINES_PER_DOCUMENT}"
                    examples.append(LabelledOccurrence(document, TRAIN, row.sentence, row.span, row.sense))
        return ExampleSet(examples)

    def documents(self, language: str, context: bool = False) -> Iterator[Document]:
        splits = _read_splits(self.splits) if self.splits else {}
        unmatched = set(splits)
        for path in self.paths:
            for document in self._read(Path(path), language):
                document.split = splits.get(document.name, document.split)
                unmatched.discard(document.name)
                if context:
                    _add_context(document.sentences)
                yield document
        if unmatched:
            problem = f"names {len(unmatched)} documents that the corpus lacks, such as {min(unmatched)!r}"
            log.warning("warning: %s %s; check their spelling", describe(self.splits), problem)

    def _read(self, path: Path, language: str) -> Iterator[Document]:
        if self.format == "gum":
            return read_gum(path)
        if self.format == "conll16":
            return read_conll16(path)
        if self.format not in ("pdtb2", "pdtb3"):
            raise MtconnError(f"{self.format} is no format of whole documents; use pdtb2, pdtb3, conll16 or gum")
        if not self.text:
            raise MtconnError(f"{self.format} files point into raw texts; give their folder with --text")
        layout = PDTB2 if self.format == "pdtb2" else PDTB3
        trees = Path(self.trees) if self.trees else None
        return read_pipes(path, layout, Path(self.text), trees, language)


def _add_context(sentences: list[Sentence]) -> None:
    for before, sentence in pairwise(sentences):
        # A copy, or every sentence would hold a chain of all the earlier ones.
        sentence.previous = Sentence(before.line, before.words)


def _read_splits(path: StrPath) -> dict[str, str]:
    splits: dict[str, str] = {}
    for row in _SPLITS.read(path):
        split = row["split"].lower()
        if split not in (TRAIN, DEV, TEST, UNUSED):
            raise row.error(f"unknown split {row['split']!r}; write train, dev, test or unused")
        first_split = splits.setdefault(row["doc"], split)
        if first_split != split:
            raise row.error(f"{row['doc']} is in the split {first_split} already; keep one row")
    return splits


def _consistent_labels(path: StrPath) -> Iterator[LabelRow]:
    """The rows that have a sense. A use with two senses is refused, however far apart its rows are.

    `read_labels` compares only neighbouring rows, and would miss a correction added at the end of the file.
    """
    senses: dict[tuple[int, ConnectiveSpan, str], str] = {}
    for row in read_labels(path):
        if not row.sense:
            continue
        use = (row.line, row.span, " ".join(row.sentence.words))
        first_sense = senses.setdefault(use, row.sense)
        if first_sense != row.sense:
            raise MtconnError(
                f"{describe(path)}: {row.span.connective} in sentence {row.line} is labelled both {first_sense} and "
                f"{row.sense}; keep one of the two rows"
            )
        yield row
