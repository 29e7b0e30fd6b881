"""Constituent trees for new text, derived from spaCy's dependency parse."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from mtconn.errors import MtconnError, import_extra
from mtconn.text.sentence import Sentence
from mtconn.text.tokens import surface, unescape

if TYPE_CHECKING:
    from nltk import Tree

_PIPELINES = {"en": "en_core_web_sm", "zh": "zh_core_web_sm"}
_PHRASES = {
    **dict.fromkeys(("NOUN", "PROPN", "PRON", "NUM"), "NP"),
    **dict.fromkeys(("VERB", "AUX"), "VP"),
    **dict.fromkeys(("ADP", "SCONJ"), "PP"),
    "ADV": "ADVP",
    "ADJ": "ADJP",
}
# A longer line is parsed in pieces, which also bounds the depth of its tree.
_LONGEST_PIECE = 150
# A line's trees are all in memory at once.
_LONGEST_LINE = 20_000


def add_trees(sentences: Sequence[Sentence], language: str) -> None:
    """Give a tree to each sentence that has none, keeping its tokens."""
    from nltk import Tree

    if not (pending := {id(sentence): sentence for sentence in sentences if sentence.tree is None}.values()):
        return
    for sentence in pending:
        if len(sentence.tokens) > _LONGEST_LINE:
            raise MtconnError(
                f"the line that starts {' '.join(sentence.tokens[:6])[:30]!r} has more than {_LONGEST_LINE:,} tokens, "
                "too many to parse; put one sentence on each line"
            )
    pipeline = _pipeline(language)
    pieces = [(piece, sentence) for sentence in pending for piece in _pieces(sentence, pipeline.vocab)]
    for sentence in pending:
        sentence.tree = Tree("ROOT", [])
    for parsed, sentence in pipeline.pipe(pieces, as_tuples=True, batch_size=16):
        sentence.tree.extend(_phrase(part.root, part.start, part.end) for part in parsed.sents)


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
    if category == "VP" and any("subj" in relation for relation in relations):
        category = "S"
    return Tree(f"{'SBAR' if 'mark' in relations else category}-{head.dep_}", children)


def _dependents(head: Any, start: int, end: int) -> list[Tree]:
    from nltk import Tree

    dependents = [child for child in head.children if start <= child.i < end]
    if not dependents:
        return [Tree(token.tag_, [token.text]) for token in head.doc[start:end]]
    cuts = [max(child.left_edge.i, before.i + 1) for before, child in pairwise(dependents)]
    return [
        _phrase(child, left, right) for child, left, right in zip(dependents, [start, *cuts], [*cuts, end], strict=True)
    ]


@cache
def _pipeline(language: str) -> Any:
    spacy = import_extra("spacy", "parse")
    name = _PIPELINES.get(language, f"{language}_core_news_sm")
    try:
        return spacy.load(name, exclude=["ner", "lemmatizer"])
    except OSError:
        raise MtconnError(f"spaCy's model {name} is missing; run: python -m spacy download {name}") from None
