"""The one type that every reader produces, and how a labelled document becomes examples."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

from mtconn.text.connectives import ConnectiveSpan, Inventory, connective_name
from mtconn.text.sentence import Sentence
from mtconn.text.tags import COMPOSITE, NOT_CONNECTIVE

TRAIN, DEV, TEST, UNUSED = "train", "dev", "test", "unused"
_RENAMED = {"SYNCHRONOUS": "SYNCHRONY"}
# Li, Carpuat and Nenkova (2014), section 2: the CDTB's eight senses under the PDTB's four.
_CDTB_SENSES = {
    **dict.fromkeys(("ALTERNATIVE", "CONJUNCTION", "PROGRESSION"), "EXPANSION"),
    **dict.fromkeys(("CAUSATION", "CONDITIONAL", "PURPOSE"), "CONTINGENCY"),
    "CONTRAST": "COMPARISON",
}
# These end in a connective without being a modified form of it.
_OTHER_CONNECTIVES = frozenset({"as well as", "as far as", "such as", "so as", "in order for", "even so"})


class LabelledOccurrence(NamedTuple):
    """A span with its sense, or NOT_CONNECTIVE. `arguments` are the treebank's own two clauses."""

    document: str
    split: str
    sentence: Sentence
    span: ConnectiveSpan
    label: str
    arguments: tuple[list[str], list[str]] | None = None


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
        """Every word, at the position that relations give it."""
        return [word for sentence in self.sentences for word in sentence.words]

    def link_sentences(self) -> None:
        """Tell each sentence the one before it."""
        for before, sentence in pairwise(self.sentences):
            # A copy, or every sentence would hold a chain of all the earlier ones.
            sentence.previous = Sentence(before.tokens, before.words)

    def placed_sentences(self) -> Iterator[tuple[Sentence, int]]:
        """Each sentence with the position of its first word."""
        starts = accumulate((len(sentence.words) for sentence in self.sentences), initial=0)
        return zip(self.sentences, starts, strict=False)


@dataclass
class Corpus:
    """Examples, and what could not become one.

    `missed` has the document and split of each labelled connective that the span finder did not offer.
    """

    examples: list[LabelledOccurrence] = field(default_factory=list)
    missed: list[tuple[str, str]] = field(default_factory=list)
    unplaced: int = 0


def corpus_of(
    documents: Iterable[Document], inventory: Inventory, top_level: bool, count_unlisted: bool = False
) -> Corpus:
    """One example for every span. With `count_unlisted`, connectives off the list count as missed."""
    corpus = Corpus()
    for document in documents:
        corpus.unplaced += document.unplaced
        words = document.words()
        gold: dict[tuple[int, ...], list[Relation]] = defaultdict(list)
        for relation in document.relations:
            whole = tuple(relation.connective)
            if head := whole if count_unlisted else _head(whole, words, inventory):
                gold[head].append(relation)
        for sentence, offset in document.placed_sentences():
            for span in inventory.find(sentence.words):
                relations = gold.pop(tuple(offset + position for position in span.positions), [])
                example = LabelledOccurrence(document.name, document.split, sentence, span, NOT_CONNECTIVE)
                corpus.examples.append(_labelled(example, relations, words, top_level) if relations else example)
        corpus.missed += [(document.name, document.split)] * len(gold)
    return corpus


def _labelled(
    example: LabelledOccurrence, relations: list[Relation], words: list[str], top_level: bool
) -> LabelledOccurrence:
    senses = [sense_name(sense, top_level) for relation in relations for sense in relation.senses]
    first, second = relations[0].first, relations[0].second
    # The PDTB-3 numbers some arguments by their order; clause 2 is always the connective's own.
    after = relations[0].connective[-1] + 1
    if after in first and after not in second:
        first, second = second, first
    return example._replace(
        label=senses[0] if top_level else COMPOSITE.join(sorted(set(senses))),
        arguments=([words[at] for at in first], [words[at] for at in second]) if first and second else None,
    )


def sense_name(dotted: str, top_level: bool) -> str:
    """`Temporal.Synchronous` as TEMPORAL or SYNCHRONY."""
    levels = dotted.strip().upper().replace(" ", "-").split(".")
    if top_level:
        return _CDTB_SENSES.get(levels[0], levels[0])
    second = levels[:2][-1].partition("+")[0]
    return _RENAMED.get(second, second)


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
