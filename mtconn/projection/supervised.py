"""The connective list of a system that is trained on a target-language treebank."""

from collections import Counter
from collections.abc import Sequence

from mtconn.corpora.example import Document
from mtconn.text.connectives import GAP, Inventory, connective_name

_PRUNING_ROUNDS = 3


def gold_inventory(documents: Sequence[Document], language: str) -> Inventory:
    """The labelled connectives, less those that hide a shorter one more often than they are right."""
    names = set()
    for document in documents:
        words = document.words()
        names |= {connective_name(relation.connective, words, language) for relation in document.relations}
    inventory = Inventory((name for name in names if name.count(GAP) < 2), language)
    for _ in range(_PRUNING_ROUNDS):
        balance = _balance(documents, inventory)
        inventory = Inventory((name for name in inventory.connectives if balance[name] >= 0), language)
    return inventory


def _balance(documents: Sequence[Document], inventory: Inventory) -> Counter[str]:
    """For each connective, its matches that are labelled, less those that cover a labelled shorter one."""
    balance: Counter[str] = Counter()
    for document in documents:
        span_at = {at: set(relation.connective) for relation in document.relations for at in relation.connective}
        for sentence, offset in document.placed_sentences():
            for candidate in inventory.find(sentence.words):
                own = {offset + at for at in candidate.positions}
                spans = [span_at[at] for at in own if at in span_at]
                balance[candidate.connective] += 1 if own in spans else -any(span < own for span in spans)
    return balance
