"""Finding a language's connectives from noisy word links, and matching them with the English ones.

A *head* is a target word that is linked to English connectives often enough. A *companion* is a word that keeps
appearing with a head and translates nothing else: *que* after *bien*, or 时 some way after 当.
Links alone find the common connectives. A list adds the rare, the long and the paired ones, and the corpus
still decides which of them stay and what they mean.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import product
from typing import NamedTuple

from mtconn.errors import MtconnError, bad_line
from mtconn.io.lines import DATA, StrPath
from mtconn.projection.records import Projected, Record
from mtconn.text.connectives import (
    GAP,
    LONGEST_GAP,
    UNSPACED_LANGUAGES,
    ConnectiveSpan,
    Inventory,
    connective_name,
    listed_connectives,
    read_word_list,
)
from mtconn.text.tokens import plain_words

# Whether a target expression may take the sense of an English connective.
Fits = Callable[[ConnectiveSpan, Projected], bool]

# The least share of a word's occurrences that must be linked to a connective.
_MIN_ASSOCIATION = 0.1
# Rare words attract stray links, so a head needs this share of all links.
_MIN_SHARE_OF_LINKS = 0.0002
# A word is taken for a slip of the segmenter if a word inside it has this many times its links.
_GLUED_RATIO = 5
# The least share of a head's links that makes it a translation of one connective.
_MIN_TRANSLATION_SHARE = 0.02
# A companion must appear with both this share and this number of a head's links.
_MIN_COMPANION_SHARE = 0.2
_MIN_COMPANION_COUNT = 10
# It must also appear this many times as often as it would by chance.
_MIN_LIFT = 6.0
# Where a companion stands: right beside its head, or further away.
_PREVIOUS = "previous"
_NEXT = "next"
_EARLIER = "earlier"
_LATER = "later"

# The least share of an expression's uses that must be linked to an English connective or marker.
_MIN_LISTED_ASSOCIATION = 0.2
_MIN_LINKS = 3


class Aligned(NamedTuple):
    """A record, and the target positions that are `taken`: they translate English words other than connectives.

    Any other position is *free*.
    """

    record: Record
    taken: frozenset[int]


def is_linked(candidate: ConnectiveSpan, projected: Projected) -> bool:
    """Whether the aligner joined any token of a target expression to an English connective."""
    return not set(projected.linked).isdisjoint(candidate.positions)


def with_targets(pair: Aligned, inventory: Inventory, if_linked: Fits, if_free: Fits) -> Record:
    """Give each English connective the candidate that it is linked to, or else the nearest free one.

    `if_linked` says whether a linked candidate fits, and `if_free` whether a free one does.
    """
    english, target, connectives = pair.record
    unclaimed = inventory.find(target.words) if connectives else []

    def claim(projected: Projected, options: list[ConnectiveSpan]) -> Projected:
        if projected.target or not options:
            return projected
        expected = projected.english.start * len(target.words) / len(english.words)
        nearest = min(options, key=lambda candidate: abs(candidate.start - expected))
        unclaimed.remove(nearest)
        return projected._replace(target=nearest)

    def linked_to(projected: Projected) -> list[ConnectiveSpan]:
        return [span for span in unclaimed if is_linked(span, projected) and if_linked(span, projected)]

    def free_for(projected: Projected) -> list[ConnectiveSpan]:
        return [span for span in unclaimed if not pair.taken.issuperset(span.positions) and if_free(span, projected)]

    # Links are the better evidence, so all of them are served before any free candidate is claimed.
    connectives = [claim(projected, linked_to(projected)) for projected in connectives]
    connectives = [claim(projected, free_for(projected)) for projected in connectives]
    return Record(english, target, connectives)


class Harvest:
    """Finds connectives by links alone. Call `count_links` for every pair, then `count_companions` for every pair."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._words: Counter[str] = Counter()
        self._free_words: Counter[str] = Counter()
        # For each target word, its links by English connective and by its own part of speech.
        self._links: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        # For each head, the free words near it, by place and word.
        self._companions: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        # How many tokens were looked at, by head and place.
        self._room: Counter[tuple[str, str]] = Counter()

    def count_links(self, pair: Aligned) -> None:
        target = pair.record.target
        self._words.update(target.words)
        self._free_words.update(word for at, word in enumerate(target.words) if at not in pair.taken)
        tags = [tag for _, tag in target.tree.pos()] if target.tree else [""] * len(target.words)
        for connective, at in _links_of(pair):
            self._links[target.words[at]][connective, tags[at]] += 1

    @cached_property
    def heads(self) -> dict[str, set[str]]:
        """Each head with the English connectives that it translates."""
        totals = {word: links.total() for word, links in self._links.items()}
        least = _MIN_SHARE_OF_LINKS * sum(totals.values())
        common = {word: total for word, total in totals.items() if total >= least and has_letters(word)}
        heads = {}
        for word in common:
            translated = self._translated(word)
            if translated and not self._hides_a_head(word, common):
                heads[word] = translated
        return heads

    def count_companions(self, pair: Aligned) -> None:
        words = pair.record.target.words
        for _, at in _links_of(pair):
            head = words[at]
            if head not in self.heads:
                continue
            places = {
                _PREVIOUS: range(max(at - 1, 0), at),
                _NEXT: range(at + 1, min(at + 2, len(words))),
                _EARLIER: range(max(at - LONGEST_GAP, 0), at - 1),
                _LATER: range(at + 2, min(at + LONGEST_GAP, len(words))),
            }
            for place, positions in places.items():
                self._room[head, place] += len(positions)
                free = {words[other] for other in positions if other not in pair.taken}
                self._companions[head].update((place, word) for word in free)

    def inventory(self) -> Inventory:
        """The heads, their longer forms with an adjacent companion, and their pairs with a distant one."""
        forms: dict[str, set[str]] = {head: {head} for head in self.heads}
        pairs = set()
        for head in self.heads:
            for place, word in self._companions_of(head):
                ordered = (word, head) if place in (_PREVIOUS, _EARLIER) else (head, word)
                if place in (_PREVIOUS, _NEXT):
                    forms[head].add(connective_name((0, 1), ordered, self._language))
                else:
                    pairs.add(ordered)
        names = [name for own in forms.values() for name in own]
        for first, second in pairs:
            # Either half of a pair may appear in any of its forms: 当 … 时候, and 当 … 的时候.
            first_forms = forms.get(first, {first})
            second_forms = forms.get(second, {second})
            names += [GAP.join(halves) for halves in product(first_forms, second_forms)]
        return Inventory(names, self._language)

    def project(self, pair: Aligned, inventory: Inventory) -> Record:
        """The record with a target for each English connective that a harvested expression translates."""
        words = pair.record.target.words

        def translates(candidate: ConnectiveSpan, projected: Projected) -> bool:
            heads = (self.heads.get(words[at], ()) for at in candidate.positions)
            return any(projected.english.connective in names for names in heads)

        return with_targets(pair, inventory, if_linked=translates, if_free=translates)

    def _hides_a_head(self, word: str, links: dict[str, int]) -> bool:
        """A segmenter sometimes glues a far commoner connective to its neighbour."""
        if self._language not in UNSPACED_LANGUAGES:
            return False
        inside = (other for other in links if other in word)
        return any(links[other] > _GLUED_RATIO * links[word] for other in inside)

    def _translated(self, word: str) -> set[str]:
        """The English connectives that a word translates. There are none if few of its uses are linked to one."""
        by_tag: Counter[str] = Counter()
        for (_, tag), count in self._links[word].items():
            by_tag[tag] += count
        by_connective: Counter[str] = Counter()
        for (connective, tag), count in self._links[word].items():
            # The paper's rule: a word seen only once with a part of speech is noise.
            if by_tag[tag] > 1:
                by_connective[connective] += count
        total = by_connective.total()
        if total < _MIN_ASSOCIATION * self._words[word]:
            return set()
        return usual_translations(by_connective)

    def _companions_of(self, head: str) -> Iterator[tuple[str, str]]:
        least = max(_MIN_COMPANION_COUNT, _MIN_COMPANION_SHARE * self._links[head].total())
        tokens = self._words.total()
        for (place, word), count in self._companions[head].items():
            by_chance = self._room[head, place] * self._free_words[word] / tokens
            if count >= max(least, _MIN_LIFT * by_chance) and has_letters(word) and word != head:
                yield place, word


def _links_of(pair: Aligned) -> Iterator[tuple[str, int]]:
    """Each connective with a target position. Markers are left out: *to* would make a head of many a verb."""
    for projected in pair.record.connectives:
        if not projected.marker:
            yield from ((projected.english.connective, at) for at in projected.linked)


def usual_translations(links: Counter[str]) -> set[str]:
    least = max(1, _MIN_TRANSLATION_SHARE * links.total())
    return {name for name, count in links.items() if count > least}


def has_letters(token: str) -> bool:
    return any(map(str.isalpha, token))


class ListedHarvest:
    """Tries `listed` expressions, and those that a `Harvest` has `found`. Call `count` for every pair."""

    def __init__(self, listed: Iterable[str], found: Inventory) -> None:
        # Links take a general adverb for the second half of a pair (一旦 … 就), so pairs come from the list alone.
        self._found = {name for name in found.connectives if GAP not in name}
        self._tried = Inventory([*listed, *self._found], found.language)
        self._uses: Counter[str] = Counter()
        self._links: dict[str, Counter[str]] = defaultdict(Counter)

    def count(self, pair: Aligned) -> None:
        for candidate in self._tried.find(pair.record.target.words):
            self._uses[candidate.connective] += 1
            for projected in pair.record.connectives:
                if is_linked(candidate, projected):
                    self._links[candidate.connective][projected.english.connective] += 1
                    break

    def inventory(self) -> Inventory:
        return Inventory(filter(self._is_borne_out, self._tried.connectives), self._tried.language)

    def project(self, pair: Aligned, inventory: Inventory) -> Record:
        """The record with a target for each English connective that a harvested expression translates."""
        return with_targets(pair, inventory, if_linked=lambda _span, _projected: True, if_free=self._translates)

    def _is_borne_out(self, name: str) -> bool:
        links = self._links[name].total()
        if links < _MIN_LISTED_ASSOCIATION * self._uses[name]:
            return False
        if name in self._found:
            return True
        # Two halves seldom meet by chance, so one link is evidence enough for a pair.
        least = 1 if GAP in name else _MIN_LINKS
        return links >= least

    def _translates(self, candidate: ConnectiveSpan, projected: Projected) -> bool:
        """Whether an unlinked candidate fits. None fits a marker, or almost any *to* could claim a free 来."""
        usual = self._translations.get(candidate.connective, ())
        return not projected.marker and projected.english.connective in usual

    @cached_property
    def _translations(self) -> dict[str, set[str]]:
        return {name: usual_translations(links) for name, links in self._links.items()}


def shipped_expressions(language: str) -> list[str]:
    """The expressions to try for a language: its general connectives and its list for projection, if it has that."""
    path = DATA / "projection" / f"{language}.txt"
    if not path.exists():
        return []
    return [*listed_connectives(language).connectives, *read_expressions(path, language)]


def read_expressions(path: StrPath, language: str) -> list[str]:
    """A list with an expression on each line: `a|b` for alternatives, and `a … b` or `a ... b` for a pair."""
    expressions: list[str] = []
    for number, entry in read_word_list(path):
        expressions += _expanded(entry, language, path, number)
    if not expressions:
        raise MtconnError(f"{path} lists no expression; write one on each line")
    return expressions


def _expanded(line: str, language: str, path: StrPath, number: int) -> Iterator[str]:
    if any(separator in line.strip() for separator in "\t,;，、"):
        raise bad_line(path, number, "a tab, comma or semicolon; write one expression on a line, or put | between them")
    # Chinese writes an ellipsis as two of these.
    halves = line.replace("...", "…").replace("……", "…").split("…")
    options = [half.split("|") for half in halves]
    if len(halves) > 2 or not all(has_letters(option) for half in options for option in half):
        raise bad_line(path, number, "write one expression, or the two halves of a pair with … between them")
    for parts in product(*options):
        yield GAP.join(_name(part, language) for part in parts)


def _name(text: str, language: str) -> str:
    words = plain_words(" ".join(text.split()))
    return connective_name(range(len(words)), words, language)
