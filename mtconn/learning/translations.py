"""Finding a connective's translations as whole phrases, from noisy word links.

An *anchor* is a target word that is linked to the connective, and is commoner in its sentences than in others.
Each anchor is grown into the phrase that it belongs to: a link to *alors* becomes *alors que*.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import category

from mtconn.lexicon.lexicon import Hit, Lexicon, Translation, linked_hit
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.languages import LanguagePair
from mtconn.text.links import Pair

Phrase = tuple[str, ...]
# A phrase is translated back from at most this many of its occurrences.
_MOST_PLACES = 400
# Source words that make up more of the text than this are linked to anything.
_COMMONEST_SHARE = 0.006

# A translation needs both this number and this share of the uses.
_FEWEST_USES = 4
_SMALLEST_SHARE = 0.002
_LONGEST_PHRASE = 5
# A word that is linked by accident is no commoner beside the connective than elsewhere.
# So an anchor must exceed its expected count, by so much for each link and by this factor.
_EXCESS_PER_LINK = 0.6
_LEAST_LIFT = 1.15
# A phrase that is linked in fewer of its places, like *que* to *while*, is the aligner's noise.
_LEAST_LINKED = 0.12
# A connective that is in nearly every line leaves too few others to compare with.
_LARGEST_SHARE = 0.8
# A neighbour joins a phrase if it is there this often and seldom translates another source word...
_JOINING_SHARE = 0.15
_FREE_SHARE = 0.6
# ...or if it is nearly always there.
_FIXED_SHARE = 0.75


class Background:
    """A sample of the whole corpus, with which a connective's own sentences are compared."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        self.pairs = pairs
        self._tokens = sum(len(pair.target.words) for pair in pairs)
        self._counts = Counter(word for pair in pairs for word in pair.target.words)
        sources = Counter(word for pair in pairs for word in pair.source.words)
        most = _COMMONEST_SHARE * sources.total()
        self._telling_words = {word for word, count in sources.items() if count <= most and word[:1].isalpha()}
        self._pairs_with: dict[str, list[Pair]] = defaultdict(list)
        for pair in pairs:
            for word in set(pair.target.words):
                self._pairs_with[word].append(pair)

    def rate(self, word: str) -> float:
        return self._counts[word] / self._tokens

    def back_translations(self, phrase: Phrase) -> Counter[str]:
        """Count the source words that are linked to a target phrase more than once. Very common words are left out."""
        rarest = min(phrase, key=self._counts.__getitem__)
        offset = phrase.index(rarest)
        found: Counter[str] = Counter()
        places = 0
        for pair in self._pairs_with.get(rarest, ()):
            target = pair.target.words
            start = target.index(rarest) - offset
            end = start + len(phrase)
            if start >= 0 and tuple(target[start:end]) == phrase:
                linked = sorted({i for i, j in pair.links if start <= j < end})
                found.update(pair.source.words[i] for i in linked)
                places += 1
                if places == _MOST_PLACES:
                    break
        return Counter({word: count for word, count in found.items() if count > 1 and word in self._telling_words})


class Use(NamedTuple):
    """A connective at `span` in the source of a sentence pair."""

    pair: Pair
    span: ConnectiveSpan

    @property
    def target(self) -> list[str]:
        return self.pair.target.words

    @property
    def linked(self) -> list[int]:
        return self.span.linked(self.pair.links)


class _Place(NamedTuple):
    """Where a phrase stands in the target of a use."""

    use: Use
    start: int
    end: int


class _Neighbour(NamedTuple):
    word: str
    follows: bool


def is_part_of(phrase: str, other: str) -> bool:
    """Whether a phrase occurs in another as whole words."""
    return f" {phrase} " in f" {other} "


def is_word(token: str) -> bool:
    """Whether a token is letters, perhaps with apostrophes and hyphens: no number, punctuation or markup."""
    letters = token.replace("'", "").replace("-", "")
    return bool(letters) and all(category(character)[0] in "LM" for character in letters)


def find_translations(uses: Sequence[Use], background: Background, uses_per_line: float) -> list[str]:
    """The connective's translations. The first is the one whose presence best shows that it translates the word."""
    fewest = max(_FEWEST_USES, _SMALLEST_SHARE * len(uses))
    strengths = _anchor_strengths(uses, background, min(uses_per_line, _LARGEST_SHARE), fewest)
    places: dict[str, list[_Place]] = defaultdict(list)
    for use in uses:
        target = use.target
        if anchors := [j for j in use.linked if target[j] in strengths]:
            best = max(anchors, key=lambda j: strengths[target[j]])
            places[target[best]].append(_Place(use, best, best + 1))

    grown: Counter[Phrase] = Counter()
    for anchor_places in places.values():
        grown += _grow(anchor_places, fewest)

    def strength_of(phrase: Phrase) -> float:
        return max(strengths.get(word, 0) for word in phrase)

    ranked = sorted(grown, key=lambda phrase: (-strength_of(phrase), phrase))
    return _well_linked(uses, [" ".join(phrase) for phrase in ranked], fewest)


def linked_hits(uses: Sequence[Use], phrases: Sequence[str]) -> list[Hit | None]:
    """Which of these translations each use has, if any. Rewriting reads a table's entries in the same way."""
    lexicon = _lexicon_of(phrases)
    return [linked_hit(lexicon.hits("", use.target), use.linked) for use in uses]


def label_uses(uses: Sequence[Use], phrases: Sequence[str]) -> list[str | None]:
    return [phrases[hit.order] if hit else None for hit in linked_hits(uses, phrases)]


def _lexicon_of(phrases: Sequence[str]) -> Lexicon:
    return Lexicon([Translation("", (phrase,)) for phrase in phrases], LanguagePair())


def _well_linked(uses: Sequence[Use], phrases: list[str], fewest: float) -> list[str]:
    """The phrases, with their elided spellings, that are linked often enough and by more than accident."""
    spellings = [spelling for phrase in phrases for spelling in (phrase, _elided(phrase))]
    candidates = list(dict.fromkeys(spellings))
    # Phrases compete for the same uses, so only labelling shows which are frequent enough.
    lexicon = _lexicon_of(candidates)
    seen = Counter(candidates[hit.order] for use in uses for hit in lexicon.hits("", use.target))
    linked = Counter(label_uses(uses, candidates))
    kept = {phrase for phrase in candidates if linked[phrase] >= max(fewest, _LEAST_LINKED * seen[phrase])}
    kept |= {_elided(phrase) for phrase in kept}
    return [phrase for phrase in candidates if phrase in kept and linked[phrase]]


def _elided(phrase: str) -> str:
    """*alors qu'* for *alors que*. Were it not listed, its uses would count for *alors*."""
    ends_in_two_letters = len(phrase) > 1 and phrase[-2:].isalpha()
    return phrase[:-1] + "'" if ends_in_two_letters else phrase


def _anchor_strengths(uses: Sequence[Use], background: Background, share: float, fewest: float) -> dict[str, float]:
    """Each anchor, with the share of its occurrences in these sentences that are linked to the connective.

    `share` is the part of the corpus's lines that have the connective.
    """
    links: Counter[str] = Counter()
    seen: Counter[str] = Counter()
    for use in uses:
        links.update({use.target[j] for j in use.linked})
        seen.update(use.target)
    tokens = seen.total()

    strengths = {}
    for word, count in links.items():
        if count < fewest or not is_word(word):
            continue
        # How often it would be seen in as much text from the lines without the connective.
        expected = (background.rate(word) * tokens - share * seen[word]) / (1 - share)
        excess = seen[word] - expected
        if excess >= _EXCESS_PER_LINK * count and seen[word] >= _LEAST_LIFT * expected:
            strengths[word] = count / seen[word]
    return strengths


def _grow(places: list[_Place], fewest: float) -> Counter[Phrase]:
    """Count the phrases that grow from the one at these places. It is counted itself where it does not grow."""
    use, start, end = places[0]
    phrase = tuple(use.target[start:end])
    phrases: Counter[Phrase] = Counter()
    enough = max(fewest, _JOINING_SHARE * len(places))
    remaining = places
    while remaining and len(phrase) < _LONGEST_PHRASE:
        longer = _best_extension(remaining, enough, len(places))
        if not longer:
            break
        phrases += _grow(longer, fewest)
        taken = {id(place.use) for place in longer}
        remaining = [place for place in remaining if id(place.use) not in taken]
    if len(remaining) >= fewest:
        phrases[phrase] = len(remaining)
    return phrases


def _best_extension(places: list[_Place], enough: float, total: int) -> list[_Place]:
    """Extend the phrase by the commonest neighbour that belongs to it, and return the places that have that word."""
    extensions: dict[_Neighbour, list[_Place]] = defaultdict(list)
    for use, start, end in places:
        target = use.target
        if start > 0:
            extensions[_Neighbour(target[start - 1], follows=False)].append(_Place(use, start - 1, end))
        if end < len(target):
            extensions[_Neighbour(target[end], follows=True)].append(_Place(use, start, end + 1))

    for neighbour in sorted(extensions, key=lambda each: -len(extensions[each])):
        longer = extensions[neighbour]
        if len(longer) < enough:
            break
        if not is_word(neighbour.word):
            continue
        free = 0
        for place in longer:
            position = place.end - 1 if neighbour.follows else place.start
            free += _is_free(place.use, position)
        is_mostly_free = free >= _FREE_SHARE * len(longer)
        is_fixed = len(longer) >= _FIXED_SHARE * total
        if is_mostly_free or is_fixed:
            return longer
    return []


def _is_free(use: Use, position: int) -> bool:
    """Whether a target word is linked to the connective, or to nothing."""
    sources = [i for i, j in use.pair.links if j == position]
    return not sources or any(use.span.start <= i < use.span.end for i in sources)
