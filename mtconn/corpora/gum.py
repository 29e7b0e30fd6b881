"""GUM's CoNLL-U files, whose MISC column holds GDTB's relations."""

import re
from collections.abc import Iterator
from pathlib import Path

from mtconn.corpora.example import DEV, TEST, TRAIN, UNUSED, Document, Relation
from mtconn.corpora.pipes import files_by_name
from mtconn.corpora.trees import read_trees, sentence_of
from mtconn.errors import bad_line
from mtconn.files.reading import read_lines

_COLUMNS = 10
_TOKENS = r"(_?|[0-9]{1,7}(?:[-,][0-9]{1,7})*)"
_EXPLICIT = re.compile(rf"Explicit:([^:]+):.*:{_TOKENS}:{_TOKENS}:{_TOKENS}")


def read_gum(path: Path) -> Iterator[Document]:
    """GUM's own folder (`dep`, `const`, `splits.md`), or just CoNLL-U files."""
    splits = _splits(path / "splits.md") if (path / "splits.md").exists() else {}
    for name, file in files_by_name(path / "dep" if (path / "dep").is_dir() else path).items():
        token_lists, entries = _read_conllu(file)
        tree_file = path / "const" / f"{name}.ptb"
        trees = dict(enumerate(read_trees(tree_file))) if tree_file.exists() else {}
        sentences = [sentence_of(tokens, trees.get(index)) for index, tokens in enumerate(token_lists)]
        length = sum(map(len, token_lists))
        relations = [
            Relation(_positions(e[2], length), [e[1]], *(_positions(e[k], length) for k in (3, 4))) for e in entries
        ]
        placed = [relation for relation in relations if relation.connective]
        yield Document(name, sentences, placed, splits.get(name, TRAIN), len(relations) - len(placed))


def _read_conllu(path: Path) -> tuple[list[list[str]], list[re.Match[str]]]:
    sentences: list[list[str]] = []
    entries = []
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip() or line.startswith("#"):
            continue
        fields = line.split("\t")
        if len(fields) != _COLUMNS:
            raise bad_line(path, number, f"{len(fields)} columns; CoNLL-U has ten, separated by tabs")
        if fields[0] == "1" or not sentences:
            sentences.append([])
        if fields[0].isdecimal():
            sentences[-1].append(fields[1])
        attribute = re.search(r"(?:^|\|)PDTB=([^|]*)", fields[9].strip())
        for text in attribute[1].split(";") if attribute else ():
            if entry := _EXPLICIT.fullmatch(text):
                entries.append(entry)
            elif text.startswith("Explicit"):
                raise bad_line(path, number, "bad PDTB entry; write Type:Sense:connective:tokens:arg1:arg2")
    return [tokens for tokens in sentences if tokens], entries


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
