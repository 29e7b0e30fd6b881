"""The pipe formats: PDTB-2, and PDTB-3 as also used by GDTB, TED-MDB and TED-CDB."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mtconn.corpora.example import TEST, TRAIN, UNUSED, Document, Relation
from mtconn.corpora.offsets import Spans, TokenOffsets, read_text, split_sentences
from mtconn.corpora.trees import read_trees, sentence_of
from mtconn.errors import MtconnError, bad_line
from mtconn.files.reading import read_lines


class Layout(NamedTuple):
    """Which 0-based fields of a line hold what."""

    name: str
    connective: int
    senses: tuple[int, int]
    first: int
    second: int


PDTB2 = Layout("PDTB-2", connective=3, senses=(11, 12), first=22, second=32)
PDTB3 = Layout("PDTB-3", connective=1, senses=(8, 9), first=14, second=20)
_SPAN = re.compile(r"([0-9]{1,9})\.\.([0-9]{1,9})")


class _Entry(NamedTuple):
    connective: Spans
    senses: list[str]
    first: Spans
    second: Spans


def read_pipes(path: Path, layout: Layout, texts: Path, trees: Path | None, language: str) -> Iterator[Document]:
    """The pipe files under `path`, each with the raw text, and perhaps the trees, of the same name."""
    text_files, tree_files = files_by_name(texts), files_by_name(trees) if trees else {}
    for name, file in files_by_name(path).items():
        if name not in text_files:
            raise MtconnError(f"{file}: no raw text named {name} under {texts}; check --text")
        if trees and name not in tree_files:
            raise MtconnError(f"{file}: no trees named {name} under {trees}; check --trees")
        text, entries = read_text(text_files[name]), list(_entries(file, layout))
        if trees:
            sentences = [sentence_of(tree.leaves(), tree) for tree in read_trees(tree_files[name])]
        else:
            sentences = split_sentences(text, language)
        offsets = TokenOffsets.best_fit(sentences, text, [entry.connective for entry in entries])
        relations = [
            Relation(tokens, entry.senses, offsets.within(entry.first), offsets.within(entry.second))
            for entry in entries
            if (tokens := offsets.exactly(entry.connective))
        ]
        yield Document(name, sentences, relations, wsj_split(name), len(entries) - len(relations))


def files_by_name(path: Path) -> dict[str, Path]:
    """A file, or the visible files of a corpus under a folder, by name without suffix."""
    if not path.exists():
        raise MtconnError(f"{path}: no such file or folder; check the path")
    files = filter(_is_corpus_file, sorted(path.rglob("[!.]*"))) if path.is_dir() else [path]
    return {file.stem.strip(): file for file in files}


def _is_corpus_file(file: Path) -> bool:
    """The PDTB's annotation tool keeps XML beside the annotation, such as TED-MDB's `adjudication_groups.xml`."""
    return file.is_file() and file.suffix.lower() != ".xml" and not file.name.upper().startswith(("README", "LICEN"))


def wsj_split(name: str) -> str:
    """Sections 02 to 21 train and 23 tests, as in the paper. Any other text trains."""
    if not (section := re.fullmatch(r"wsj_(\d\d)\d\d", name, re.IGNORECASE)):
        return TRAIN
    return TRAIN if 2 <= int(section[1]) <= 21 else TEST if section[1] == "23" else UNUSED


def _entries(path: Path, layout: Layout) -> Iterator[_Entry]:
    for number, line in enumerate(read_lines(path, errors="replace"), 1):
        fields = [field.strip() for field in line.split("|")]
        if line.strip() and len(fields) <= layout.second:
            problem = f"{len(fields)} fields are too few for {layout.name}; check the line and --format"
            raise bad_line(path, number, problem)
        if fields[0].lower() != "explicit" or "Rejected" in fields:
            continue
        try:
            spans = [_spans(fields[at]) for at in (layout.connective, layout.first, layout.second)]
        except ValueError as error:
            raise bad_line(path, number, f"{error}; write spans as 12..17;20..24, and check --format") from None
        senses = [fields[at] for at in layout.senses if fields[at]]
        # A relation with no sense cannot be an example; without a span it is counted as unplaced.
        yield _Entry(spans[0] if senses else [], senses, spans[1], spans[2])


def _spans(field: str) -> Spans:
    matches = [_SPAN.fullmatch(part.strip()) for part in field.split(";") if part.strip()]
    if not all(matches):
        raise ValueError(f"{field[:40]!r} is no list of spans")
    return [(int(match[1]), int(match[2])) for match in matches if match]
