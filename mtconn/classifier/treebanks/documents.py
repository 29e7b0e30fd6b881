"""What every treebank reader produces: documents with trees and relations, and the examples that they give."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from nltk import Tree

from mtconn.classifier.features.occurrence import Occurrence
from mtconn.errors import bad_line
from mtconn.io.lines import read_lines
from mtconn.text.connectives import ConnectiveSpan, Inventory, connective_name
from mtconn.text.tags import COMPOSITE, NOT_CONNECTIVE
from mtconn.text.tokens import Sentence

TRAIN, DEV, TEST, UNUSED = "train", "dev", "test", "unused"
_RENAMED = {"SYNCHRONOUS": "SYNCHRONY"}
# Li, Carpuat and Nenkova (2014), section 2: the CDTB's eight senses under the PDTB's four.
_CDTB_SENSES = {
    "ALTERNATIVE": "EXPANSION",
    "CONJUNCTION": "EXPANSION",
    "PROGRESSION": "EXPANSION",
    "CAUSATION": "CONTINGENCY",
    "CONDITIONAL": "CONTINGENCY",
    "PURPOSE": "CONTINGENCY",
    "CONTRAST": "COMPARISON",
}
# These end in a connective without being a modified form of it.
_OTHER_CONNECTIVES = frozenset({"as well as", "as far as", "such as", "so as", "in order for", "even so"})

_SPELLINGS = {"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}", "-LSB-": "[", "-RSB-": "]", "``": '"', "''": '"'}
# The Penn Treebank puts a backslash before / and *.
_BACKSLASH = re.compile(r"\\(?=[/*])")
# The -SBJ of NP-SBJ.
_FUNCTION_TAGS = re.compile(r"(?<=[A-Z$])[-=].+")


class LabelledOccurrence(NamedTuple):
    """A span with its sense, or NOT_CONNECTIVE. `arguments` are the treebank's own two clauses, for an oracle."""

    document: str
    split: str
    sentence: Sentence
    span: ConnectiveSpan
    label: str
    arguments: tuple[list[str], list[str]] | None = None

    @property
    def occurrence(self) -> Occurrence:
        return Occurrence(self.sentence, self.span, self.arguments)


class Relation(NamedTuple):
    """An explicit relation. Positions count the tokens of the whole document, from zero."""

    connective: Sequence[int]
    senses: list[str]
    first: Sequence[int] = ()
    second: Sequence[int] = ()


@dataclass
class Document:
    """A labelled text. `unplaced` counts explicit relations whose span fits no token."""

    name: str
    sentences: list[Sentence]
    relations: list[Relation]
    split: str = TRAIN
    unplaced: int = 0

    def words(self) -> list[str]:
        return [word for sentence in self.sentences for word in sentence.words]

    def placed_sentences(self) -> Iterator[tuple[Sentence, int]]:
        """Each sentence, with the position of its first token in the document."""
        starts = accumulate((len(sentence.words) for sentence in self.sentences), initial=0)
        return zip(self.sentences, starts, strict=False)


@dataclass
class ExampleSet:
    """Examples, and what could not become one.

    `missed` has the document and split of each labelled connective that the span finder did not offer.
    """

    examples: list[LabelledOccurrence] = field(default_factory=list)
    missed: list[tuple[str, str]] = field(default_factory=list)
    unplaced: int = 0


def examples_of(
    documents: Iterable[Document],
    inventory: Inventory,
    top_level: bool,
    count_unlisted: bool = False,
    oracle: bool = False,
) -> ExampleSet:
    """One example for every span. With `count_unlisted`, connectives off the list count as missed."""
    corpus = ExampleSet()
    for document in documents:
        corpus.unplaced += document.unplaced
        words = document.words()
        unmatched = _by_connective(document.relations, words, inventory, count_unlisted)
        for sentence, offset in document.placed_sentences():
            for span in inventory.find(sentence.words):
                positions = tuple(offset + position for position in span.positions)
                relations = unmatched.pop(positions, [])
                label = _label(relations, top_level)
                arguments = _clauses(relations[0], words) if oracle and relations else None
                example = LabelledOccurrence(document.name, document.split, sentence, span, label, arguments)
                corpus.examples.append(example)
        corpus.missed += [(document.name, document.split)] * len(unmatched)
    return corpus


def _by_connective(
    relations: list[Relation], words: list[str], inventory: Inventory, count_unlisted: bool
) -> dict[tuple[int, ...], list[Relation]]:
    """The relations, by the positions of their connective."""
    by_positions = defaultdict(list)
    for relation in relations:
        positions = tuple(relation.connective)
        if not count_unlisted:
            positions = _head(positions, words, inventory)
        if positions:
            by_positions[positions].append(relation)
    return by_positions


def _label(relations: list[Relation], top_level: bool) -> str:
    """The label of a span with these relations: its first sense at the top level, or else all its senses."""
    if not relations:
        return NOT_CONNECTIVE
    senses = [sense_name(sense, top_level) for relation in relations for sense in relation.senses]
    if top_level:
        return senses[0]
    return COMPOSITE.join(sorted(set(senses)))


def _clauses(relation: Relation, words: list[str]) -> tuple[list[str], list[str]] | None:
    first = relation.first
    second = relation.second
    if not first or not second:
        return None
    # The PDTB-3 numbers some arguments by their order; clause 2 is always the connective's own.
    next_position = relation.connective[-1] + 1
    if next_position in first and next_position not in second:
        first, second = second, first
    return [words[position] for position in first], [words[position] for position in second]


def sense_name(dotted: str, top_level: bool) -> str:
    """`Temporal.Synchronous` as TEMPORAL or SYNCHRONY."""
    levels = dotted.strip().upper().replace(" ", "-").split(".")
    if top_level:
        return _CDTB_SENSES.get(levels[0], levels[0])
    level = levels[1] if len(levels) > 1 else levels[0]
    # Cause+Belief counts as Cause.
    name = level.partition("+")[0]
    return _RENAMED.get(name, name)


def _head(positions: tuple[int, ...], words: list[str], inventory: Inventory) -> tuple[int, ...]:
    """The listed connective in a span, without modifiers as in *two days after*; empty if there is none."""
    for start in range(len(positions)):
        tail = positions[start:]
        name = connective_name(tail, words, inventory.language)
        if name in inventory.connectives:
            return tail
        if name in _OTHER_CONNECTIVES:
            break
    return ()


def read_trees(path: Path) -> Iterator[Tree]:
    """The bracketed trees of a file. Each may take several lines, and text between them is skipped."""
    lines: list[str] = []
    first_number = 0
    depth = 0
    for number, line in enumerate(read_lines(path), 1):
        if not lines:
            if not line.lstrip().startswith("("):
                continue
            first_number = number
        lines.append(line)
        depth += line.count("(") - line.count(")")
        if depth <= 0:
            yield parse_tree("\n".join(lines), path, first_number)
            lines = []
            depth = 0
    if lines:
        raise bad_line(path, first_number, "this tree is never closed; balance its brackets")


def parse_tree(text: str, path: object, number: int) -> Tree:
    """One tree, without traces and function tags, which a parser would not give."""
    try:
        return _cleaned(Tree.fromstring(text)) or Tree("ROOT", [])
    except (ValueError, RecursionError):
        raise bad_line(path, number, "malformed tree; write it as in (S (NP (PRP It)) (VP (VBD rained)))") from None


def sentence_of(tokens: list[str], tree: Tree | None = None) -> Sentence:
    """A sentence from a treebank's tokens. A tree with other tokens is left out, to be parsed anew."""
    sentence = Sentence.of(" ".join(map(_moses_token, tokens)))
    if tree and len(tree.leaves()) == len(tokens):
        sentence.tree = tree
    return sentence


def _moses_token(token: str) -> str:
    """A treebank's token as exactly one token of a line: not empty, and with no space or factor bar."""
    if token in _SPELLINGS:
        return _SPELLINGS[token]
    plain = _BACKSLASH.sub("", token)
    unspaced = "_".join(plain.split())
    return unspaced.replace("|", "&#124;") or "_"


def _cleaned(tree: Tree) -> Tree | None:
    if tree.label() == "-NONE-":
        return None
    if len(tree) == 1 and isinstance(tree[0], str):
        return tree
    if any(isinstance(child, str) for child in tree):
        raise ValueError("a word without a tag of its own")
    children = [cleaned for child in tree if (cleaned := _cleaned(child))]
    if not children:
        return None
    label = _FUNCTION_TAGS.sub("", tree.label())
    return Tree(label or "ROOT", children)
