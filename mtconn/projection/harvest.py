"""Finding a language's connectives from noisy word links.

A *head* is a target word that is linked to English connectives often enough. A *companion* is a word
that keeps appearing with a head and translates nothing else: *que* after *bien*, or 时 some way after 当.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product

from mtconn.projection.matching import Aligned, with_targets
from mtconn.projection.records import Projected, Record
from mtconn.text.connectives import GAP, LONGEST_GAP, UNSPACED_LANGUAGES, ConnectiveSpan, Inventory, connective_name

# The least share of a word's occurrences that must be linked to a connective.
_MIN_ASSOCIATION = 0.1
# Rare words attract stray links, so a head needs this share of all links.
_MIN_SHARE_OF_LINKS = 0.0002
_GLUED_RATIO = 5
# The least share of a head's links that makes it a translation of one connective.
_MIN_TRANSLATION_SHARE = 0.02
# A companion stands by this share of a head's links, this many times, and this much oftener than by chance.
_MIN_COMPANION_SHARE = 0.2
_MIN_COMPANION_COUNT = 10
_MIN_LIFT = 6.0
_PREVIOUS, _NEXT, _EARLIER, _LATER = "previous", "next", "earlier", "later"


class Harvest:
    """Two passes over a corpus: `count_links` for every pair, then `count_companions` for every pair."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._words: Counter[str] = Counter()
        self._free_words: Counter[str] = Counter()
        self._links: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        self._companions: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        self._room: Counter[tuple[str, str]] = Counter()
        self._heads: dict[str, set[str]] | None = None

    def count_links(self, pair: Aligned) -> None:
        """Count the words, and their links to connectives by part of speech."""
        target = pair.record.target
        self._words.update(target.words)
        self._free_words.update(word for at, word in enumerate(target.words) if at not in pair.taken)
        tags = [tag for _, tag in target.tree.pos()] if target.tree else [""] * len(target.words)
        for connective, at in _links_of(pair):
            self._links[target.words[at]][connective, tags[at]] += 1

    @property
    def heads(self) -> dict[str, set[str]]:
        """Each head with the English connectives that it translates."""
        if self._heads is None:
            least = _MIN_SHARE_OF_LINKS * sum(links.total() for links in self._links.values())
            common = {word: n for word, links in self._links.items() if (n := links.total()) >= least and is_word(word)}
            words = (word for word in common if not self._hides_a_head(word, common))
            self._heads = {word: names for word in words if (names := self._translated(word))}
        return self._heads

    def count_companions(self, pair: Aligned) -> None:
        """Count the free words around each linked head."""
        words = pair.record.target.words
        for at in (at for _, at in _links_of(pair) if words[at] in self.heads):
            places = {
                _PREVIOUS: range(max(at - 1, 0), at),
                _NEXT: range(at + 1, min(at + 2, len(words))),
                _EARLIER: range(max(at - LONGEST_GAP, 0), at - 1),
                _LATER: range(at + 2, min(at + LONGEST_GAP, len(words))),
            }
            for place, positions in places.items():
                self._room[words[at], place] += len(positions)
                free = {words[other] for other in positions if other not in pair.taken}
                self._companions[words[at]].update((place, word) for word in free)

    def inventory(self) -> Inventory:
        """The heads, their multi-token forms, and the pairs that they open or close."""
        forms: dict[str, set[str]] = {head: {head} for head in self.heads}
        pairs = set()
        for head in self.heads:
            for place, word in self._companions_of(head):
                ordered = (word, head) if place in (_PREVIOUS, _EARLIER) else (head, word)
                if place in (_PREVIOUS, _NEXT):
                    forms[head].add(connective_name((0, 1), ordered, self._language))
                else:
                    pairs.add(ordered)
        paired = (product(*(forms.get(part, {part}) for part in pair)) for pair in pairs)
        names = [*(name for own in forms.values() for name in own), *(GAP.join(p) for each in paired for p in each)]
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
        inside = (other for other in links if other in word and self._language in UNSPACED_LANGUAGES)
        return any(links[other] > _GLUED_RATIO * links[word] for other in inside)

    def _translated(self, word: str) -> set[str]:
        by_tag: Counter[str] = Counter()
        for (_, tag), count in self._links[word].items():
            by_tag[tag] += count
        by_connective: Counter[str] = Counter()
        for (connective, tag), count in self._links[word].items():
            # The paper's rule: a word seen only once with a part of speech is noise.
            by_connective[connective] += count if by_tag[tag] > 1 else 0
        total = by_connective.total()
        if total < _MIN_ASSOCIATION * self._words[word]:
            return set()
        return usual_translations(by_connective)

    def _companions_of(self, head: str) -> Iterator[tuple[str, str]]:
        least = max(_MIN_COMPANION_COUNT, _MIN_COMPANION_SHARE * self._links[head].total())
        tokens = self._words.total()
        for (place, word), count in self._companions[head].items():
            by_chance = self._room[head, place] * self._free_words[word] / tokens
            if count >= max(least, _MIN_LIFT * by_chance) and is_word(word) and word != head:
                yield place, word


def _links_of(pair: Aligned) -> Iterator[tuple[str, int]]:
    """Each connective with a target position. Markers are left out: *to* would make a head of many a verb."""
    for projected in pair.record.connectives:
        if not projected.marker:
            yield from ((projected.english.connective, at) for at in projected.linked)


def usual_translations(links: Counter[str]) -> set[str]:
    """The English expressions that have more than a stray share of a word's links."""
    least = max(1, _MIN_TRANSLATION_SHARE * links.total())
    return {name for name, count in links.items() if count > least}


def is_word(token: str) -> bool:
    """Whether a token is more than punctuation and digits."""
    return any(map(str.isalpha, token))
