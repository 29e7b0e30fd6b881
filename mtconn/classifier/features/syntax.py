"""Features of a constituent tree: a treebank's own, or one that is derived here from spaCy's dependency parse."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from mtconn.classifier.features.occurrence import WINDOW, Occurrence
from mtconn.errors import MtconnError, import_extra
from mtconn.text.tokens import Sentence, surface, unescape

if TYPE_CHECKING:
    from nltk import Tree

# By the first two letters of a Penn tag.
_WORD_TYPES = {"NN": "noun", "PR": "pronoun", "VB": "verb", "MD": "verb", "DT": "determiner", "JJ": "adjective"}

_PIPELINES = {"en": "en_core_web_sm", "zh": "zh_core_web_sm"}
_PHRASES = {
    "NOUN": "NP",
    "PROPN": "NP",
    "PRON": "NP",
    "NUM": "NP",
    "VERB": "VP",
    "AUX": "VP",
    "ADP": "PP",
    "SCONJ": "PP",
    "ADV": "ADVP",
    "ADJ": "ADJP",
}
# A longer line is parsed in pieces, which also bounds the depth of its tree.
_LONGEST_PIECE = 150
# A longer line is refused, since all of its pieces' trees would be in memory at once.
_LONGEST_LINE = 20_000


def syntax(occurrence: Occurrence) -> list[str]:
    """Meyer and Popescu-Belis: the connective's tag and parents; tag and type of clause 2's first word."""
    own_tags = _tags(occurrence, occurrence.start, occurrence.end)
    following = [tag for tag in _tags(occurrence, occurrence.end, occurrence.end + 2) if tag != ","]
    next_tag = following[0] if following else "$"
    parents = [node.label() for node in _ancestors(occurrence, 3)]
    return [
        f"pos={' '.join(own_tags)}",
        f"pos2={next_tag}",
        f"type2={_WORD_TYPES.get(next_tag[:2], 'other')}",
        *{f"parents={' '.join(parents[:size])}" for size in (1, 2, 3)},
    ]


def categories(occurrence: Occurrence) -> list[str]:
    own, *ancestors = _lineage(occurrence)
    if not ancestors:
        return [f"self={own.label()}"]
    parent = ancestors[0]
    siblings = ["none", *(child.label() for child in parent), "none"]
    place = next(index for index, child in enumerate(parent, 1) if child is own)
    return [
        f"self={own.label()}",
        f"parent={parent.label()}",
        f"left={siblings[place - 1]}",
        f"right={siblings[place + 1]}",
    ]


def depth(occurrence: Occurrence) -> list[str]:
    return [f"depth={len(_lineage(occurrence)) - 1}"]


def pos_bigrams(occurrence: Occurrence) -> set[str]:
    tags = _tags(occurrence, max(0, occurrence.start - WINDOW), occurrence.end + WINDOW)
    return {f"bigram={left} {right}" for left, right in pairwise(tags)}


def production_pairs(occurrence: Occurrence) -> set[str]:
    return {f"production={node.label()} {child.label()}" for node in _ancestors(occurrence, 2) for child in node}


def sequence_pairs(occurrence: Occurrence) -> set[str]:
    ancestors = _ancestors(occurrence, 2)
    return {f"sequence={left.label()} {right.label()}" for node in ancestors for left, right in pairwise(node)}


def ancestor_sizes(occurrence: Occurrence) -> list[str]:
    return [f"size{height}={len(node)}" for height, node in enumerate(_ancestors(occurrence, 3), 1)]


def _tags(occurrence: Occurrence, start: int, end: int) -> list[str]:
    tree, paths = occurrence.sentence.tree_and_paths()
    return [tree[path[:-1]].label() for path in paths[start:end]]


def _ancestors(occurrence: Occurrence, count: int) -> list[Tree]:
    return _lineage(occurrence)[1 : 1 + count]


def _lineage(occurrence: Occurrence) -> list[Tree]:
    """The connective's node, and then its ancestors up to the root.

    Its node is the lowest that covers all its words, or the highest above that one which adds no word.
    """
    tree, paths = occurrence.sentence.tree_and_paths()
    first = paths[occurrence.start]
    last = paths[occurrence.end - 1]
    shared_paths = [first[:size] for size in range(len(first)) if first[:size] == last[:size]]
    nodes = [tree[path] for path in reversed(shared_paths)]
    while len(nodes) > 1 and len(nodes[1]) == 1:
        del nodes[0]
    return nodes


def add_trees(sentences: Sequence[Sentence], language: str) -> None:
    """Parse the sentences that have no tree yet."""
    from nltk import Tree

    # A sentence is listed once for each of its connectives, but is parsed only once.
    pending = {id(sentence): sentence for sentence in sentences if sentence.tree is None}.values()
    if not pending:
        return
    for sentence in pending:
        _check_length(sentence)
    pipeline = _pipeline(language)
    pieces = [(piece, sentence) for sentence in pending for piece in _pieces(sentence, pipeline.vocab)]
    for sentence in pending:
        sentence.tree = Tree("ROOT", [])
    for parsed, sentence in pipeline.pipe(pieces, as_tuples=True, batch_size=16):
        sentence.tree.extend(_phrase(part.root, part.start, part.end) for part in parsed.sents)


def _check_length(sentence: Sentence) -> None:
    if len(sentence.tokens) > _LONGEST_LINE:
        opening = " ".join(sentence.tokens[:6])[:30]
        raise MtconnError(
            f"the line that starts {opening!r} has more than {_LONGEST_LINE:,} tokens, "
            "too many to parse; put one sentence on each line"
        )


def _pieces(sentence: Sentence, vocabulary: Any) -> Iterator[Any]:
    from spacy.tokens import Doc

    words = [unescape(surface(token)) for token in sentence.tokens]
    for start in range(0, len(words), _LONGEST_PIECE):
        yield Doc(vocabulary, words[start : start + _LONGEST_PIECE])


def _phrase(head: Any, start: int, end: int) -> Tree:
    """The phrase over tokens `start` to `end`, labelled by its head's category and relation.

    Each dependent gets the tokens up to the next one's, so a crossing arc cannot reorder the leaves.
    """
    from nltk import Tree

    word = Tree(head.tag_, [head.text])
    if end - start == 1:
        return word
    children = [*_dependents(head, start, head.i), word, *_dependents(head, head.i + 1, end)]
    relations = {child.dep_ for child in head.children}
    category = _PHRASES.get(head.pos_, "XP")
    if "mark" in relations:
        category = "SBAR"
    elif category == "VP" and any("subj" in relation for relation in relations):
        category = "S"
    return Tree(f"{category}-{head.dep_}", children)


def _dependents(head: Any, start: int, end: int) -> list[Tree]:
    from nltk import Tree

    dependents = [child for child in head.children if start <= child.i < end]
    if not dependents:
        return [Tree(token.tag_, [token.text]) for token in head.doc[start:end]]
    cuts = [max(child.left_edge.i, before.i + 1) for before, child in pairwise(dependents)]
    starts = [start, *cuts]
    ends = [*cuts, end]
    return list(map(_phrase, dependents, starts, ends))


@cache
def _pipeline(language: str) -> Any:
    spacy = import_extra("spacy", "parse")
    name = _PIPELINES.get(language, f"{language}_core_news_sm")
    try:
        return spacy.load(name, exclude=["ner", "lemmatizer"])
    except OSError:
        raise MtconnError(f"spaCy's model {name} is missing; run: python -m spacy download {name}") from None
