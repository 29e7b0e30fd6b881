"""GUM's CoNLL-U files, whose MISC column holds GDTB's relations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mtconn.classifier.treebanks.documents import DEV, TEST, TRAIN, UNUSED, Document, Relation, read_trees, sentence_of
from mtconn.classifier.treebanks.pdtb import files_by_name
from mtconn.errors import bad_line
from mtconn.io.lines import read_lines

_NEW_DOCUMENT = re.compile(r"#\s*newdoc(?:[ _]+id\s*=\s*(.*))?")
_TOKENS = r"(_?|[0-9]{1,7}(?:[-,][0-9]{1,7})*)"
_EXPLICIT = re.compile(rf"Explicit:([^:]+):.*:{_TOKENS}:{_TOKENS}:{_TOKENS}")
_PDTB_ATTRIBUTE = re.compile(r"(?:^|\|)PDTB=([^|]*)")
_COLUMNS = 10


class _Entry(NamedTuple):
    """An explicit relation as the file writes it. Its parts are ranges of tokens, such as `3-5,9`."""

    sense: str
    connective: str
    first: str
    second: str


@dataclass
class _Annotated:
    """One document of a file. Its entries count tokens from its own start."""

    name: str = ""
    sentences: list[list[str]] = field(default_factory=list)
    entries: list[_Entry] = field(default_factory=list)


def read_gum(path: Path) -> Iterator[Document]:
    """Read GUM's own folder (`dep`, `const`, `splits.md`), or bare CoNLL-U files. A file may hold several documents."""
    splits_file = path / "splits.md"
    splits = _splits(splits_file) if splits_file.exists() else {}
    conllu = path / "dep" if (path / "dep").is_dir() else path
    for stem, file in files_by_name(conllu).items():
        documents = _read_conllu(file)
        for number, annotated in enumerate(documents, 1):
            name = stem
            if len(documents) > 1:
                name = annotated.name or f"{stem}-{number}"
            tree_file = path / "const" / f"{name}.ptb"
            yield _document(name, annotated, tree_file, splits.get(name, TRAIN))


def genre_of(document: str) -> str:
    """The middle of a name such as `GUM_news_worship`; empty for a name of another form."""
    parts = document.split("_", 2)
    return parts[1] if len(parts) == 3 else ""


def _document(name: str, annotated: _Annotated, tree_file: Path, split: str) -> Document:
    token_lists = [tokens for tokens in annotated.sentences if tokens]
    trees = dict(enumerate(read_trees(tree_file))) if tree_file.exists() else {}
    sentences = [sentence_of(tokens, trees.get(index)) for index, tokens in enumerate(token_lists)]
    length = sum(map(len, token_lists))
    relations = []
    for entry in annotated.entries:
        connective = _positions(entry.connective, length)
        if connective:
            first = _positions(entry.first, length)
            second = _positions(entry.second, length)
            relations.append(Relation(connective, [entry.sense], first, second))
    return Document(name, sentences, relations, split, unplaced=len(annotated.entries) - len(relations))


def _read_conllu(path: Path) -> list[_Annotated]:
    documents = [_Annotated()]
    for number, line in enumerate(read_lines(path), 1):
        if start := _NEW_DOCUMENT.fullmatch(line.strip()):
            documents.append(_Annotated(start[1] or ""))
        if not line.strip() or line.startswith("#"):
            continue
        fields = line.split("\t")
        if len(fields) != _COLUMNS:
            raise bad_line(path, number, f"{len(fields)} columns; CoNLL-U has ten, separated by tabs")
        token_id, token, *_, misc = fields
        document = documents[-1]
        if token_id == "1" or not document.sentences:
            document.sentences.append([])
        # An id such as 1-2 or 1.1 is not that of a token.
        if token_id.isdecimal():
            document.sentences[-1].append(token)
        document.entries += _entries(misc, path, number)
    return [document for document in documents if document.sentences]


def _entries(misc: str, path: Path, number: int) -> list[_Entry]:
    """The explicit relations in the MISC column of one line."""
    attribute = _PDTB_ATTRIBUTE.search(misc.strip())
    if not attribute:
        return []
    entries = []
    for text in attribute[1].split(";"):
        if match := _EXPLICIT.fullmatch(text):
            entries.append(_Entry(*match.groups()))
        elif text.startswith("Explicit"):
            raise bad_line(path, number, "bad PDTB entry; write Type:Sense:connective:tokens:arg1:arg2")
    return entries


def _positions(ranges: str, length: int) -> list[int]:
    """`3-5,9`, counted from 1, as positions from 0; none if any lies outside the document."""
    if ranges in ("", "_"):
        return []
    positions: set[int] = set()
    for part in ranges.split(","):
        bounds = [int(bound) for bound in part.split("-")]
        if min(bounds) < 1 or max(bounds) > length:
            return []
        positions.update(range(bounds[0] - 1, bounds[-1]))
    return sorted(positions)


def _splits(path: Path) -> dict[str, str]:
    """Each document's split, from headings such as `## dev` with a list of names under each."""
    splits = {}
    split = TRAIN
    for line in read_lines(path):
        if line.startswith("## "):
            heading = line.removeprefix("## ").strip()
            split = heading if heading in (TRAIN, DEV, TEST) else UNUSED
        elif line.strip().startswith("* "):
            name = line.strip().removeprefix("* ")
            splits[name] = split
    return splits
