"""The JSON of the CoNLL-2015 and 2016 shared tasks, English or Chinese."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from mtconn.corpora.example import Document, Relation
from mtconn.corpora.pipes import wsj_split
from mtconn.corpora.trees import parse_tree, sentence_of
from mtconn.errors import MtconnError, bad_line
from mtconn.files.reading import read_lines
from mtconn.text.sentence import Sentence

_MALFORMED = (ValueError, KeyError, IndexError, TypeError, AttributeError, RecursionError, OverflowError)
# Each item of a TokenList is: first character, last character, token in the document, sentence, token in it.
_DOCUMENT_TOKEN = 2


def read_conll16(folder: Path) -> Iterator[Document]:
    """A folder with `relations.json` and `parses.json`."""
    relations = _read_relations(folder / "relations.json")
    for name, sentences in _read_parses(folder / "parses.json").items():
        length = sum(len(sentence.words) for sentence in sentences)
        listed = relations.pop(name, [])
        placed = [
            r for r in listed if r.connective and all(0 <= at < length for at in (*r.connective, *r.first, *r.second))
        ]
        yield Document(name, sentences, placed, wsj_split(name), len(listed) - len(placed))
    if relations:
        raise MtconnError(f"{folder}: parses.json lacks {next(iter(relations))}; give the two files of one release")


def _read_relations(path: Path) -> dict[str, list[Relation]]:
    relations = defaultdict(list)
    for number, line in enumerate(read_lines(path), 1):
        try:
            if line.strip() and (entry := json.loads(line))["Type"] == "Explicit":
                connective, first, second = (
                    [int(token[_DOCUMENT_TOKEN]) for token in entry[part]["TokenList"]]
                    for part in ("Connective", "Arg1", "Arg2")
                )
                senses = [sense.strip() for sense in entry["Sense"]]
                relations[entry["DocID"]].append(Relation(connective if senses else [], senses, first, second))
        except _MALFORMED:
            problem = "no relation; a line is JSON with DocID, Type, Sense, Connective, Arg1 and Arg2"
            raise bad_line(path, number, problem) from None
    return relations


def _read_parses(path: Path) -> dict[str, list[Sentence]]:
    # The whole file is one JSON value on one line, far longer than a line of text may be.
    try:
        return {
            name: [
                sentence_of([word for word, _ in parse["words"]], parse_tree(parse["parsetree"], path, 1))
                for parse in document["sentences"]
            ]
            for name, document in json.loads(path.read_bytes()).items()
        }
    except _MALFORMED as error:
        problem = "not the shared task's parses; each document needs sentences with words and a parsetree"
        raise bad_line(path, getattr(error, "lineno", 1), problem) from None
