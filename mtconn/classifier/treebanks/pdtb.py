"""The formats of the PDTB: pipe files of versions 2 and 3, and the JSON of the CoNLL-2015 and 2016 shared tasks."""

import json
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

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

# The start and end of each part, in characters of the raw text.
Spans = list[tuple[int, int]]
# A token is sought this many characters ahead. If it is not there, the treebank has respelt it.
_SEARCH_REACH = 40
_NOT_SPACE = re.compile(r"\S")
_MALFORMED = (ValueError, KeyError, IndexError, TypeError, AttributeError, RecursionError, OverflowError)
# Each item of a TokenList is: first character, last character, token in the document, sentence, token in it.
_DOCUMENT_TOKEN = 2


class PipeFields(NamedTuple):
    """Where a version of the PDTB has each part of a relation: the numbers of a line's fields, from zero."""

    name: str
    connective: int
    senses: tuple[int, int]
    first: int
    second: int


PDTB2 = PipeFields("PDTB-2", connective=3, senses=(11, 12), first=22, second=32)
PDTB3 = PipeFields("PDTB-3", connective=1, senses=(8, 9), first=14, second=20)
_SPAN = re.compile(r"([0-9]{1,9})\.\.([0-9]{1,9})")


class _Entry(NamedTuple):
    """An explicit relation as a pipe file gives it, in characters."""

    connective: Spans
    senses: list[str]
    first: Spans
    second: Spans


def read_pipes(path: Path, places: PipeFields, texts: Path, trees: Path | None, language: str) -> Iterator[Document]:
    """The pipe files under `path`, each with the raw text, and perhaps the trees, of the same name."""
    text_files = files_by_name(texts)
    tree_files = files_by_name(trees) if trees else {}
    for name, file in files_by_name(path).items():
        if name not in text_files:
            raise MtconnError(f"{file}: no raw text named {name} under {texts}; check --text")
        if trees and name not in tree_files:
            raise MtconnError(f"{file}: no trees named {name} under {trees}; check --trees")
        text = read_saved_text(text_files[name])
        entries = list(_entries(file, places))
        if trees:
            sentences = [sentence_of(tree.leaves(), tree) for tree in read_trees(tree_files[name])]
        else:
            sentences = _raw_sentences(text, language)
        relations = _placed_relations(entries, sentences, text)
        yield Document(name, sentences, relations, wsj_split(name), unplaced=len(entries) - len(relations))


def _placed_relations(entries: list[_Entry], sentences: list[Sentence], text: str) -> list[Relation]:
    """The entries in tokens. One whose connective fits no tokens is left out."""
    offsets = TokenOffsets.best_fit(sentences, text, [entry.connective for entry in entries])
    relations = []
    for entry in entries:
        connective = offsets.exactly(entry.connective)
        if connective:
            first = offsets.within(entry.first)
            second = offsets.within(entry.second)
            relations.append(Relation(connective, entry.senses, first, second))
    return relations


def files_by_name(path: Path) -> dict[str, Path]:
    """A file, or the visible files of a corpus under a folder, by name without suffix."""
    if not path.exists():
        raise MtconnError(f"{path}: no such file or folder; check the path")
    files = filter(_is_corpus_file, sorted(path.rglob("[!.]*"))) if path.is_dir() else [path]
    return {file.stem.strip(): file for file in files}


def _is_corpus_file(file: Path) -> bool:
    """The PDTB's annotation tool keeps XML beside the annotation, such as TED-MDB's `adjudication_groups.xml`."""
    is_xml = file.suffix.lower() == ".xml"
    is_notice = file.name.upper().startswith(("README", "LICEN"))
    return file.is_file() and not is_xml and not is_notice


def wsj_split(name: str) -> str:
    """Sections 02 to 21 are for training and 23 for testing, as in the paper. A text from elsewhere is for training."""
    match = re.fullmatch(r"wsj_(\d\d)\d\d", name, re.IGNORECASE)
    if not match:
        return TRAIN
    section = match[1]
    if 2 <= int(section) <= 21:
        return TRAIN
    return TEST if section == "23" else UNUSED


def _entries(path: Path, places: PipeFields) -> Iterator[_Entry]:
    for number, line in enumerate(read_saved_lines(path), 1):
        fields = [field.strip() for field in line.split("|")]
        if line.strip() and len(fields) <= places.second:
            problem = f"{len(fields)} fields are too few for {places.name}; check the line and --format"
            raise bad_line(path, number, problem)
        if fields[0].lower() != "explicit" or "Rejected" in fields:
            continue
        try:
            connective = _spans(fields[places.connective])
            first = _spans(fields[places.first])
            second = _spans(fields[places.second])
        except ValueError as error:
            raise bad_line(path, number, f"{error}; write spans as 12..17;20..24, and check --format") from None
        senses = [fields[at] for at in places.senses if fields[at]]
        # A relation with no sense cannot be an example; without a span it is counted as unplaced.
        yield _Entry(connective if senses else [], senses, first, second)


def _spans(field: str) -> Spans:
    spans = []
    for part in field.split(";"):
        if match := _SPAN.fullmatch(part.strip()):
            spans.append((int(match[1]), int(match[2])))
        elif part.strip():
            raise ValueError(f"{field[:40]!r} is no list of spans")
    return spans


def _raw_sentences(text: str, language: str) -> list[Sentence]:
    """The sentences of a raw text that has no trees. Unspaced scripts come segmented, one to a line."""
    lines = [line for line in text.split("\n") if line.strip()]
    if language in UNSPACED_LANGUAGES:
        return [sentence_of(line.split()) for line in lines]
    from nltk.tokenize import PunktSentenceTokenizer

    splitter = PunktSentenceTokenizer()
    sentences = []
    for line in lines:
        for raw_sentence in splitter.tokenize(line):
            tokenised = tokeniser(language)(raw_sentence)
            tokens = split_tokens(unescape(tokenised))
            sentences.append(sentence_of(tokens))
    return sentences


class TokenOffsets:
    """Where each token of a document is in its raw text. A token that is not found there gets no characters."""

    def __init__(self, sentences: Sequence[Sentence], text: str) -> None:
        self._starts: list[int] = []
        self._ends: list[int] = []
        end = 0
        for token in chain.from_iterable(sentence.tokens for sentence in sentences):
            start = _find_token(token, text, end)
            if start is None:
                start = end
            else:
                end = start + len(token)
            self._starts.append(start)
            self._ends.append(end)

    @classmethod
    def best_fit(cls, sentences: Sequence[Sentence], text: str, spans: Sequence[Spans]) -> "TokenOffsets":
        """Annotation tools differ on whether a BOM and a CR count; take the way that places most spans."""
        unix = text.replace("\r\n", "\n")
        windows = unix.replace("\n", "\r\n")
        variants = []
        for body in dict.fromkeys([text, unix, windows]):
            # The space takes the place of a BOM.
            variants += [body, " " + body]

        def count_placed(offsets: "TokenOffsets") -> int:
            return sum(1 for connective in spans if offsets.exactly(connective))

        return max((cls(sentences, variant) for variant in variants), key=count_placed)

    def within(self, spans: Spans) -> list[int]:
        """The positions of the tokens that lie wholly inside a span."""
        positions: set[int] = set()
        for start, end in spans:
            positions.update(range(bisect_left(self._starts, start), bisect_right(self._ends, end)))
        return sorted(position for position in positions if self._starts[position] < self._ends[position])

    def exactly(self, spans: Spans) -> list[int]:
        """Like `within`, but empty if any span cuts a token or holds none."""
        for start, end in spans:
            if self._cuts_a_token(start) or self._cuts_a_token(end) or not self.within([(start, end)]):
                return []
        return self.within(spans)

    def _cuts_a_token(self, offset: int) -> bool:
        preceding = bisect_left(self._starts, offset) - 1
        return preceding >= 0 and self._ends[preceding] > offset


def _find_token(token: str, text: str, offset: int) -> int | None:
    """Where the token starts in the text, if that is soon after `offset`."""
    following = _NOT_SPACE.search(text, offset)
    expected = following.start() if following else offset
    # A short mark is sought only where it should be. Finding a later one would skip the tokens between.
    is_short_mark = len(token) <= 2 and not token.isalnum()
    reach = 0 if is_short_mark and offset > 0 else _SEARCH_REACH
    start = text.find(token, expected, expected + reach + len(token))
    return start if start >= 0 else None


def read_conll16(folder: Path) -> Iterator[Document]:
    relations = _read_relations(folder / "relations.json")
    for name, sentences in _read_parses(folder / "parses.json").items():
        length = sum(len(sentence.words) for sentence in sentences)
        listed = relations.pop(name, [])
        placed = [relation for relation in listed if _fits(relation, length)]
        yield Document(name, sentences, placed, wsj_split(name), unplaced=len(listed) - len(placed))
    if relations:
        raise MtconnError(f"{folder}: parses.json lacks {next(iter(relations))}; give the two files of one release")


def _fits(relation: Relation, length: int) -> bool:
    """Whether the relation has a connective, and lies inside a document of this many tokens."""
    positions = [*relation.connective, *relation.first, *relation.second]
    return bool(relation.connective) and all(0 <= position < length for position in positions)


def _read_relations(path: Path) -> dict[str, list[Relation]]:
    relations = defaultdict(list)
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        try:
            entry = json.loads(line)
            if entry["Type"] == "Explicit":
                relations[entry["DocID"]].append(_relation(entry))
        except _MALFORMED:
            problem = "no relation; a line is JSON with DocID, Type, Sense, Connective, Arg1 and Arg2"
            raise bad_line(path, number, problem) from None
    return relations


def _relation(entry: dict[str, Any]) -> Relation:
    def positions(part: str) -> list[int]:
        return [int(token[_DOCUMENT_TOKEN]) for token in entry[part]["TokenList"]]

    connective = positions("Connective")
    senses = [sense.strip() for sense in entry["Sense"]]
    return Relation(connective if senses else [], senses, positions("Arg1"), positions("Arg2"))


def _read_parses(path: Path) -> dict[str, list[Sentence]]:
    sentences = {}
    try:
        # The whole file is one JSON value on one line, far longer than a line of text may be.
        documents = json.loads(path.read_bytes())
        for name, document in documents.items():
            sentences[name] = [_parsed_sentence(parse, path) for parse in document["sentences"]]
    except _MALFORMED as error:
        problem = "not the shared task's parses; each document needs sentences with words and a parsetree"
        raise bad_line(path, getattr(error, "lineno", 1), problem) from None
    return sentences


def _parsed_sentence(parse: dict[str, Any], path: Path) -> Sentence:
    tokens = [word for word, _ in parse["words"]]
    return sentence_of(tokens, parse_tree(parse["parsetree"], path, 1))
