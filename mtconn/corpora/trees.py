"""Penn Treebank trees."""

import re
from collections.abc import Iterator
from pathlib import Path

from nltk import Tree

from mtconn.errors import bad_line
from mtconn.files.reading import read_lines
from mtconn.text.sentence import Sentence

_SPELLINGS = {"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}", "-LSB-": "[", "-RSB-": "]", "``": '"', "''": '"'}
_FUNCTION_TAGS = re.compile(r"(?<=[A-Z$])[-=].+")


def read_trees(path: Path) -> Iterator[Tree]:
    """The bracketed trees of a file."""
    lines: list[str] = []
    depth = number = 0
    for number, line in enumerate(read_lines(path), 1):
        if lines or line.lstrip().startswith("("):
            lines.append(line)
            depth += line.count("(") - line.count(")")
            if depth <= 0:
                yield parse_tree("\n".join(lines), path, number - len(lines) + 1)
                lines, depth = [], 0
    if lines:
        raise bad_line(path, number - len(lines) + 1, "this tree is never closed; balance its brackets")


def parse_tree(text: str, path: object, number: int) -> Tree:
    """One tree, without traces and function tags, which a parser would not give."""
    try:
        return _cleaned(Tree.fromstring(text)) or Tree("ROOT", [])
    except (ValueError, RecursionError):
        raise bad_line(path, number, "malformed tree; write it as in (S (NP (PRP It)) (VP (VBD rained)))") from None


def sentence_of(tokens: list[str], tree: Tree | None = None) -> Sentence:
    """A sentence from a treebank's tokens. A tree with other tokens is left out, to be parsed anew."""
    plain = [_SPELLINGS.get(token, re.sub(r"\\(?=[/*])", "", token)) for token in tokens]
    sentence = Sentence.of(" ".join("_".join(token.split()).replace("|", "&#124;") or "_" for token in plain))
    sentence.tree = tree if tree and len(tree.leaves()) == len(tokens) else None
    return sentence


def _cleaned(tree: Tree) -> Tree | None:
    if tree.label() == "-NONE-":
        return None
    if len(tree) == 1 and isinstance(tree[0], str):
        return tree
    if any(isinstance(child, str) for child in tree):
        raise ValueError("a word without a tag of its own")
    children = [cleaned for child in tree if (cleaned := _cleaned(child))]
    return Tree(_FUNCTION_TAGS.sub("", tree.label()) or "ROOT", children) if children else None
