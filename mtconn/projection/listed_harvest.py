"""Trying a list of expressions against a parallel corpus.

Links alone find the common connectives. A list adds the rare, the long and the paired ones,
and the corpus still decides which of them stay and what they mean.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import product

from mtconn.errors import MtconnError, bad_line
from mtconn.files.reading import DATA, StrPath, read_lines
from mtconn.projection.harvest import is_word, usual_translations
from mtconn.projection.matching import Aligned, is_linked, with_targets
from mtconn.projection.records import Projected, Record
from mtconn.text.connective_lists import listed_connectives
from mtconn.text.connectives import GAP, ConnectiveSpan, Inventory, connective_name
from mtconn.text.tokens import plain_words

# The least share of an expression's uses that must be linked to an English connective or marker.
_MIN_ASSOCIATION = 0.2
_MIN_LINKS = 3


class ListedHarvest:
    """One pass over a corpus, `count` for every pair, after a `Harvest` has `found` what links alone can."""

    def __init__(self, listed: Iterable[str], found: Inventory) -> None:
        # Links take a general adverb for the second half of a pair (一旦 … 就), so pairs come from the list alone.
        self._found = {name for name in found.connectives if GAP not in name}
        self._tried = Inventory([*listed, *self._found], found.language)
        self._uses: Counter[str] = Counter()
        self._links: dict[str, Counter[str]] = defaultdict(Counter)

    def count(self, pair: Aligned) -> None:
        """Count the uses of each expression, and what English they are linked to."""
        for candidate in self._tried.find(pair.record.target.words):
            self._uses[candidate.connective] += 1
            linked = [p.english.connective for p in pair.record.connectives if is_linked(candidate, p)]
            self._links[candidate.connective].update(linked[:1])

    def inventory(self) -> Inventory:
        """The expressions that the corpus bears out."""
        return Inventory(filter(self._is_borne_out, self._tried.connectives), self._tried.language)

    def project(self, pair: Aligned, inventory: Inventory) -> Record:
        """The record with a target for each English connective that a harvested expression translates."""
        return with_targets(pair, inventory, if_linked=lambda _span, _projected: True, if_free=self._translates)

    def _is_borne_out(self, name: str) -> bool:
        if name in self._found:
            return self._links[name].total() >= _MIN_ASSOCIATION * self._uses[name]
        # Two halves seldom meet by chance, so one link is evidence enough for a pair.
        least = 1 if GAP in name else _MIN_LINKS
        return self._links[name].total() >= max(least, _MIN_ASSOCIATION * self._uses[name])

    def _translates(self, candidate: ConnectiveSpan, projected: Projected) -> bool:
        """A marker needs its link: nearly every sentence has a *to* that could claim a free 来."""
        usual = self._translations.get(candidate.connective, ())
        return not projected.marker and projected.english.connective in usual

    @cached_property
    def _translations(self) -> dict[str, set[str]]:
        return {name: usual_translations(links) for name, links in self._links.items()}


def shipped_expressions(language: str) -> list[str]:
    """The expressions to try for a language, which are none unless its harvest has a list of its own."""
    path = DATA / "projection" / f"{language}.txt"
    general = listed_connectives(language)
    return [*general.connectives, *read_expressions(path, language)] if general and path.exists() else []


def read_expressions(path: StrPath, language: str) -> list[str]:
    """A list with an expression on each line: `a|b` for alternatives, and `a … b` or `a ... b` for a pair."""
    expressions: list[str] = []
    for number, line in enumerate(read_lines(path), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            expressions += _expanded(line, language, path, number)
    if not expressions:
        raise MtconnError(f"{path} lists no expression; write one on each line")
    return expressions


def _expanded(line: str, language: str, path: StrPath, number: int) -> Iterator[str]:
    if any(separator in line.strip() for separator in "\t,;，、"):
        raise bad_line(path, number, "a tab, comma or semicolon; write one expression on a line, or put | between them")
    # Chinese writes an ellipsis as two of these.
    halves = line.replace("...", "…").replace("……", "…").split("…")
    options = [half.split("|") for half in halves]
    if len(halves) > 2 or not all(is_word(option) for half in options for option in half):
        raise bad_line(path, number, "write one expression, or the two halves of a pair with … between them")
    for parts in product(*options):
        yield GAP.join(_name(part, language) for part in parts)


def _name(text: str, language: str) -> str:
    words = plain_words(" ".join(text.split()))
    return connective_name(range(len(words)), words, language)
