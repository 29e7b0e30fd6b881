"""Finding the house rule for a connective by the words around it, in a time that does not grow with the rules."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from mtconn.lexicon.house_rules import CONTEXT_UNIT, HouseRule, surroundings_in
from mtconn.text.connectives import ConnectiveSpan, Inventory

# On a path through the tree, this stands between the words after the connective and those before it.
_TURN = ""


@dataclass(slots=True)
class _Node:
    """`rank` is higher for a longer context, and then for an earlier row."""

    children: dict[str, "_Node"] = field(default_factory=dict)
    rule: HouseRule | None = None
    rank: tuple[int, int] = (-1, 0)


class Contexts:
    """A tree with a path for each context: its connective, the words after it, and then those before it."""

    def __init__(self, rules: Iterable[HouseRule], inventory: Inventory) -> None:
        self._roots: dict[str, _Node] = {}
        for row, rule in enumerate(rule for rule in rules if rule.context):
            for before, after in surroundings_in(rule, inventory):
                node = self._roots.setdefault(rule.connective, _Node())
                for unit in (*after, _TURN, *before):
                    node = node.children.setdefault(unit, _Node())
                node.rule = rule
                node.rank = len(before) + len(after), -row

    def __bool__(self) -> bool:
        return bool(self._roots)

    def rule_for(self, words: Sequence[str], span: ConnectiveSpan) -> HouseRule | None:
        """The rule with the longest context that fits."""
        best = root = self._roots.get(span.connective)
        if best is None or root is None:
            return None
        for node in _along(root, words, range(span.end, len(words))):
            if turn := node.children.get(_TURN):
                for end in _along(turn, words, range(span.start - 1, -1, -1)):
                    best = end if end.rank > best.rank else best
        return best.rule


def _along(node: _Node, words: Sequence[str], positions: range) -> Iterator[_Node]:
    """This node, and each that the words at these positions lead to."""
    yield node
    for position in positions:
        word = words[position]
        units = [word] if word.isascii() and word.isalnum() else CONTEXT_UNIT.findall(word)[:: positions.step]
        for unit in units:
            if unit not in node.children:
                return
            node = node.children[unit]
            yield node
