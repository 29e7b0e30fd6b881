"""GUM's CoNLL-U files, whose MISC column holds GDTB's relations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mtconn.classifier.treebanks.documents import DEV, TEST, TRAIN, UNUSED, Document, Relation, read_trees, sentence_of
from mtconn.classifier.treebanks.pdtb import files_by_name
from mtconn.errors import bad_line
from mtconn.io.lines import read_lines

_COLUMNS = 10
_NEW_DOCUMENT = re.compile(r"#\s*newdoc(?:[ _]+id\s*=\s*(.*))?")
_TOKENS = r"(_?|[0-9]{1,7}(?:[-,][0-9]{1,7})*)"
_EXPLICIT = re.compile(rf"Explicit:([^:]+):.*:{_TOKENS}:{_TOKENS}:{_TOKENS}")


@dataclass
class _Annotated:
    """One document of a file. Its entries count tokens from its own start."""

    name: str = ""
    sentences: list[list[str]] = field(default_factory=list)
    entries: list[re.Match[str]] = field(default_factory=list)


def read_gum(path: Path) -> Iterator[Document]:
    """GUM's own folder (`dep`, `const`, `splits.md`), or just CoNLL-U files, of one document or several."""
    splits = _splits(path / "splits.md") if (path / "splits.md").exists() else {}
    for stem, file in files_by_name(path / "dep" if (path / "dep").is_dir() else path).items():
        documents = _read_conllu(file)
        for number, annotated in enumerate(documents, 1):
            name = stem if len(documents) == 1 else annotated.name or f"{stem}-{number}"
            yield _document(name, annotated, path / "const" / f"{name}.ptb", splits.get(name, TRAIN))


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
        connective, first, second = (_positions(ranges, length) for ranges in entry.groups()[1:])
        relations.append(Relation(connective, [entry[1]], first, second))
    placed = [relation for relation in relations if relation.connective]
    return Document(name, sentences, placed, split, len(relations) - len(placed))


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
        document = documents[-1]
        if fields[0] == "1" or not document.sentences:
            document.sentences.append([])
        if fields[0].isdecimal():
            document.sentences[-1].append(fields[1])
        attribute = re.search(r"(?:^|\|)PDTB=([^|]*)", fields[9].strip())
        for text in attribute[1].split(";") if attribute else ():
            if entry := _EXPLICIT.fullmatch(text):
                document.entries.append(entry)
            elif text.startswith("Explicit"):
                raise bad_line(path, number, "bad PDTB entry; write Type:Sense:connective:tokens:arg1:arg2")
    return [document for document in documents if document.sentences]


def _positions(ranges: str, length: int) -> list[int]:
    """`3-5,9`, counted from 1, as positions from 0; none if any lies outside the document."""
    bounds = [list(map(int, part.split("-"))) for part in ranges.split(",") if part.strip("_")]
    if not all(1 <= bound <= length for part in bounds for bound in part):
        return []
    return sorted({at for part in bounds for at in range(part[0] - 1, part[-1])})


def _splits(path: Path) -> dict[str, str]:
    splits, current = {}, TRAIN
    for line in read_lines(path):
        if line.startswith("## "):
            current = line[3:].strip() if line[3:].strip() in (TRAIN, DEV, TEST) else UNUSED
        elif line.strip().startswith("* "):
            splits[line.strip()[2:]] = current
    return splits
