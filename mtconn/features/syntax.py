"""Features of a constituent tree: a treebank's own, or one derived from a spaCy parse."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from mtconn.features.occurrence import WINDOW, Occurrence

if TYPE_CHECKING:
    from nltk import Tree

_WORD_TYPES = {"NN": "noun", "PR": "pronoun", "VB": "verb", "MD": "verb", "DT": "determiner", "JJ": "adjective"}


def syntax(occurrence: Occurrence) -> list[str]:
    """Meyer and Popescu-Belis: the connective's tag and parents; tag and type of clause 2's first word."""
    following = [tag for tag in _tags(occurrence, occurrence.end, occurrence.end + 2) if tag != ","]
    first = following[0] if following else "$"
    parents = [node.label() for node in _lineage(occurrence)[1:4]]
    return [
        f"pos={' '.join(_tags(occurrence, occurrence.start, occurrence.end))}",
        f"pos2={first}",
        f"type2={_WORD_TYPES.get(first[:2], 'other')}",
        *[f"parents={' '.join(parents[:size])}" for size in (1, 2, 3)],
    ]


def categories(occurrence: Occurrence) -> list[str]:
    """The category of the expression, of its parent and of its siblings."""
    own, *ancestors = _lineage(occurrence)
    if not ancestors:
        return [f"self={own.label()}"]
    siblings = ["none", *(child.label() for child in ancestors[0]), "none"]
    place = next(index for index, child in enumerate(ancestors[0], 1) if child is own)
    return [
        f"self={own.label()}",
        f"parent={ancestors[0].label()}",
        f"left={siblings[place - 1]}",
        f"right={siblings[place + 1]}",
    ]


def depth(occurrence: Occurrence) -> list[str]:
    """How deep the expression lies in the tree."""
    return [f"depth={len(_lineage(occurrence)) - 1}"]


def pos_bigrams(occurrence: Occurrence) -> list[str]:
    """Pairs of neighbouring tags in the sentence."""
    tags = _tags(occurrence, max(0, occurrence.start - WINDOW), occurrence.end + WINDOW)
    return [f"bigram={left} {right}" for left, right in pairwise(tags)]


def production_pairs(occurrence: Occurrence) -> list[str]:
    """Parent and child categories under the two nearest ancestors."""
    return [f"production={node.label()} {child.label()}" for node in _lineage(occurrence)[1:3] for child in node]


def sequence_pairs(occurrence: Occurrence) -> list[str]:
    """Neighbouring categories under the two nearest ancestors."""
    ancestors = _lineage(occurrence)[1:3]
    return [f"sequence={left.label()} {right.label()}" for node in ancestors for left, right in pairwise(node)]


def ancestor_sizes(occurrence: Occurrence) -> list[str]:
    """How many children the three nearest ancestors have."""
    return [f"size{height}={len(node)}" for height, node in enumerate(_lineage(occurrence)[1:4], 1)]


def _tree(occurrence: Occurrence) -> tuple[Tree, list[tuple[int, ...]]]:
    sentence = occurrence.sentence
    assert sentence.tree is not None
    if sentence.leaf_paths is None:
        sentence.leaf_paths = sentence.tree.treepositions("leaves")
    return sentence.tree, sentence.leaf_paths


def _tags(occurrence: Occurrence, start: int, end: int) -> list[str]:
    tree, paths = _tree(occurrence)
    return [tree[path[:-1]].label() for path in paths[start:end]]


def _lineage(occurrence: Occurrence) -> list[Tree]:
    """The highest node that covers just the connective (else the lowest that covers it), then its ancestors."""
    tree, paths = _tree(occurrence)
    first, last = paths[occurrence.start], paths[occurrence.end - 1]
    nodes = [tree[first[:size]] for size in reversed(range(len(first))) if first[:size] == last[:size]]
    while len(nodes) > 1 and len(nodes[1]) == 1:
        del nodes[0]
    return nodes
