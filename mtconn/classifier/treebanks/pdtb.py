"""The formats of the PDTB: pipe files of versions 2 and 3, and the JSON of the CoNLL-2015 and 2016 shared tasks."""

import json
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mtconn.classifier.treebanks.documents import (
    TEST,
    TRAIN,
    UNUSED,
    Document,
    Relation,
    parse_tree,
    read_trees,
    sentence_of,
)
from mtconn.errors import MtconnError, bad_line
from mtconn.io.lines import read_lines, read_saved_lines, read_saved_text
from mtconn.text.connectives import UNSPACED_LANGUAGES
from mtconn.text.preparation import tokeniser
from mtconn.text.tokens import Sentence, split_tokens, unescape

Spans = list[tuple[int, int]]
# A treebank respells a few tokens; one that is not found this near is taken to be such.
_SEARCH_REACH = 40
_MALFORMED = (ValueError, KeyError, IndexError, TypeError, AttributeError, RecursionError, OverflowError)
# Each item of a TokenList is: first character, last character, token in the document, sentence, token in it.
_DOCUMENT_TOKEN = 2


class PipeFields(NamedTuple):
    name: str
    connective: int
    senses: tuple[int, int]
    first: int
    second: int


PDTB2 = PipeFields("PDTB-2", connective=3, senses=(11, 12), first=22, second=32)
PDTB3 = PipeFields("PDTB-3", connective=1, senses=(8, 9), first=14, second=20)
_SPAN = re.compile(r"([0-9]{1,9})\.\.([0-9]{1,9})")


class _Entry(NamedTuple):
    connective: Spans
    senses: list[str]
    first: Spans
    second: Spans


def read_pipes(path: Path, places: PipeFields, texts: Path, trees: Path | None, language: str) -> Iterator[Document]:
    """The pipe files under `path`, each with the raw text, and perhaps the trees, of the same name."""
    text_files, tree_files = files_by_name(texts), files_by_name(trees) if trees else {}
    for name, file in files_by_name(path).items():
        if name not in text_files:
            raise MtconnError(f"{file}: no raw text named {name} under {texts}; check --text")
        if trees and name not in tree_files:
            raise MtconnError(f"{file}: no trees named {name} under {trees}; check --trees")
        text, entries = read_saved_text(text_files[name]), list(_entries(file, places))
        if trees:
            sentences = [sentence_of(tree.leaves(), tree) for tree in read_trees(tree_files[name])]
        else:
            sentences = _raw_sentences(text, language)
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


def _entries(path: Path, places: PipeFields) -> Iterator[_Entry]:
    for number, line in enumerate(read_saved_lines(path), 1):
        fields = [field.strip() for field in line.split("|")]
        if line.strip() and len(fields) <= places.second:
            problem = f"{len(fields)} fields are too few for {places.name}; check the line and --format"
            raise bad_line(path, number, problem)
        if fields[0].lower() != "explicit" or "Rejected" in fields:
            continue
        try:
            spans = [_spans(fields[at]) for at in (places.connective, places.first, places.second)]
        except ValueError as error:
            raise bad_line(path, number, f"{error}; write spans as 12..17;20..24, and check --format") from None
        senses = [fields[at] for at in places.senses if fields[at]]
        # A relation with no sense cannot be an example; without a span it is counted as unplaced.
        yield _Entry(spans[0] if senses else [], senses, spans[1], spans[2])


def _spans(field: str) -> Spans:
    matches = [_SPAN.fullmatch(part.strip()) for part in field.split(";") if part.strip()]
    if not all(matches):
        raise ValueError(f"{field[:40]!r} is no list of spans")
    return [(int(match[1]), int(match[2])) for match in matches if match]


def _raw_sentences(text: str, language: str) -> list[Sentence]:
    """The sentences of a raw text that has no trees. Unspaced scripts come segmented, one to a line."""
    lines = [line for line in text.split("\n") if line.strip()]
    if language in UNSPACED_LANGUAGES:
        return [sentence_of(line.split()) for line in lines]
    from nltk.tokenize import PunktSentenceTokenizer

    parts = (part for line in lines for part in PunktSentenceTokenizer().tokenize(line))
    return [sentence_of(split_tokens(unescape(tokeniser(language)(part)))) for part in parts]


class TokenOffsets:
    def __init__(self, sentences: Sequence[Sentence], text: str) -> None:
        self._starts: list[int] = []
        self._ends: list[int] = []
        at = 0
        content = re.compile(r"\S")
        for token in (token for sentence in sentences for token in sentence.tokens):
            following = content.search(text, at)
            start = following.start() if following else at
            # A short token is sought only where it should be, or a later twin would derail the search.
            reach = _SEARCH_REACH if len(token) > 2 or token.isalnum() or not at else 0
            found = text.find(token, start, start + reach + len(token))
            self._starts.append(found if found >= 0 else at)
            at = found + len(token) if found >= 0 else at
            self._ends.append(at)

    @classmethod
    def best_fit(cls, sentences: Sequence[Sentence], text: str, spans: Sequence[Spans]) -> "TokenOffsets":
        """Annotation tools differ on whether a BOM and a CR count; take the way that places most spans."""
        unix = text.replace("\r\n", "\n")
        texts = dict.fromkeys(bom + body for body in (text, unix, unix.replace("\n", "\r\n")) for bom in ("", " "))
        readings = (cls(sentences, variant) for variant in texts)
        return max(readings, key=lambda offsets: sum(bool(offsets.exactly(each)) for each in spans))

    def within(self, spans: Spans) -> list[int]:
        inside = (range(bisect_left(self._starts, start), bisect_right(self._ends, end)) for start, end in spans)
        return sorted({at for tokens in inside for at in tokens if self._starts[at] < self._ends[at]})

    def exactly(self, spans: Spans) -> list[int]:
        """The tokens of the spans, or none if a span is empty of tokens or cuts one."""
        edges = [edge for span in spans for edge in span]
        preceding = [bisect_left(self._starts, edge) - 1 for edge in edges]
        cuts = any(at >= 0 and self._ends[at] > edge for at, edge in zip(preceding, edges, strict=True))
        return [] if cuts or not all(self.within([span]) for span in spans) else self.within(spans)


def read_conll16(folder: Path) -> Iterator[Document]:
    relations = _read_relations(folder / "relations.json")
    for name, sentences in _read_parses(folder / "parses.json").items():
        inside = set(range(sum(len(sentence.words) for sentence in sentences)))
        listed = relations.pop(name, [])
        placed = [r for r in listed if r.connective and inside.issuperset([*r.connective, *r.first, *r.second])]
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
