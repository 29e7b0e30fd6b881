"""Finding a connective's translations as whole phrases, from noisy word links.

First come the target words that the connective itself brings into a sentence. Each is then grown into the
collocation that it belongs to: a link to *alors* becomes *alors que*.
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
_MOST_PLACES = 400
# Source words that make up more of the text than this are linked to anything.
_COMMONEST_SHARE = 0.006

_FEWEST_USES = 4
_SMALLEST_SHARE = 0.002
_LONGEST_PHRASE = 5
# A word that is linked by accident is no commoner beside the connective than elsewhere.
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
    def __init__(self, pairs: Sequence[Pair]) -> None:
        self.pairs = pairs
        self._tokens = sum(len(pair.target.words) for pair in pairs)
        self._counts = Counter(word for pair in pairs for word in pair.target.words)
        sources = Counter(word for pair in pairs for word in pair.source.words)
        most = _COMMONEST_SHARE * sources.total()
        self._telling = {word for word, count in sources.items() if count <= most and word[:1].isalpha()}
        self._holders: dict[str, list[Pair]] = defaultdict(list)
        for pair in pairs:
            for word in set(pair.target.words):
                self._holders[word].append(pair)

    def rate(self, word: str) -> float:
        return self._counts[word] / self._tokens

    def back_translations(self, phrase: Phrase) -> Counter[str]:
        """The source words that a target phrase is linked to repeatedly, anywhere in the sample, save the commonest."""
        rarest = min(phrase, key=self._counts.__getitem__)
        lead = phrase.index(rarest)
        found: Counter[str] = Counter()
        places = 0
        for pair in self._holders.get(rarest, ()):
            source, target, links = pair.source.words, pair.target.words, pair.links
            start = target.index(rarest) - lead
            end = start + len(phrase)
            if start >= 0 and tuple(target[start:end]) == phrase:
                linked = sorted({i for i, j in links if start <= j < end})
                found.update(source[i] for i in linked)
                places += 1
                if places == _MOST_PLACES:
                    break
        return Counter({word: count for word, count in found.items() if count > 1 and word in self._telling})


class Use(NamedTuple):
    pair: Pair
    span: ConnectiveSpan

    @property
    def target(self) -> list[str]:
        return self.pair.target.words

    @property
    def linked(self) -> list[int]:
        return self.span.linked(self.pair.links)


class _Place(NamedTuple):
    use: Use
    start: int
    end: int


def is_word(token: str) -> bool:
    """Whether a token is letters, perhaps with apostrophes and hyphens: no number, punctuation or markup."""
    letters = token.replace("'", "").replace("-", "")
    return bool(letters) and all(category(character)[0] in "LM" for character in letters)


def find_translations(uses: Sequence[Use], background: Background, share: float) -> list[str]:
    """The connective's translations, the most telling first. `share` is its uses per line of the corpus."""
    fewest = max(_FEWEST_USES, _SMALLEST_SHARE * len(uses))
    strengths = _anchor_strengths(uses, background, min(share, _LARGEST_SHARE), fewest)
    places: dict[str, list[_Place]] = defaultdict(list)
    for use in uses:
        target = use.target
        if anchors := [j for j in use.linked if target[j] in strengths]:
            best = max(anchors, key=lambda j: strengths[target[j]])
            places[target[best]].append(_Place(use, best, best + 1))

    grown: Counter[Phrase] = Counter()
    for anchor_places in places.values():
        grown += _grow(anchor_places, fewest)
    ranked = sorted(grown, key=lambda phrase: (-max(strengths.get(word, 0) for word in phrase), phrase))
    return _telling(uses, [" ".join(phrase) for phrase in ranked], fewest)


def linked_hits(uses: Sequence[Use], phrases: Sequence[str]) -> list[Hit | None]:
    """Which of these translations each use has, if any. Rewriting reads a table's entries in the same way."""
    lexicon = _lexicon_of(phrases)
    return [linked_hit(lexicon.hits("", use.target), use.linked) for use in uses]


def label_uses(uses: Sequence[Use], phrases: Sequence[str]) -> list[str | None]:
    return [phrases[hit.order] if hit else None for hit in linked_hits(uses, phrases)]


def _lexicon_of(phrases: Sequence[str]) -> Lexicon:
    return Lexicon([Translation("", (phrase,)) for phrase in phrases], LanguagePair())


def _telling(uses: Sequence[Use], phrases: list[str], fewest: float) -> list[str]:
    """The phrases, with their elided spellings, that are linked often enough and by more than accident."""
    candidates = list(dict.fromkeys(spelling for phrase in phrases for spelling in (phrase, _elided(phrase))))
    # Phrases compete for the same uses, so only labelling shows which are frequent enough.
    lexicon = _lexicon_of(candidates)
    seen = Counter(candidates[hit.order] for use in uses for hit in lexicon.hits("", use.target))
    linked = Counter(label_uses(uses, candidates))
    telling = {phrase for phrase in candidates if linked[phrase] >= max(fewest, _LEAST_LINKED * seen[phrase])}
    telling.update([_elided(phrase) for phrase in telling])
    return [phrase for phrase in candidates if phrase in telling and linked[phrase]]


def _elided(phrase: str) -> str:
    """*alors qu'* for *alors que*. Were it not listed, its uses would count for *alors*."""
    return phrase[:-1] + "'" if len(phrase) > 1 and phrase[-2:].isalpha() else phrase


def _anchor_strengths(uses: Sequence[Use], background: Background, share: float, fewest: float) -> dict[str, float]:
    """For each target word that translates the connective, how much its presence tells."""
    links: Counter[str] = Counter()
    seen: Counter[str] = Counter()
    for use in uses:
        links.update({use.target[j] for j in use.linked})
        seen.update(use.target)
    tokens = seen.total()

    strengths = {}
    for word, count in links.items():
        if count >= fewest and is_word(word):
            # How often it would be seen in as much text from the lines without the connective.
            expected = (background.rate(word) * tokens - share * seen[word]) / (1 - share)
            if seen[word] - expected >= _EXCESS_PER_LINK * count and seen[word] >= _LEAST_LIFT * expected:
                strengths[word] = count / seen[word]
    return strengths


def _grow(places: list[_Place], fewest: float) -> Counter[Phrase]:
    """Count the collocations that the phrase at these places belongs to, itself among them."""
    use, start, end = places[0]
    phrase = tuple(use.target[start:end])
    phrases: Counter[Phrase] = Counter()
    enough = max(fewest, _JOINING_SHARE * len(places))
    left = places
    while left and len(phrase) < _LONGEST_PHRASE and (longer := _best_extension(left, enough, len(places))):
        phrases += _grow(longer, fewest)
        taken = {id(place.use) for place in longer}
        left = [place for place in left if id(place.use) not in taken]
    if len(left) >= fewest:
        phrases[phrase] = len(left)
    return phrases


def _best_extension(places: list[_Place], enough: float, total: int) -> list[_Place]:
    """The places, one word longer, of the commonest neighbour that belongs to the phrase. Empty if none does."""
    extensions: dict[tuple[bool, str], list[_Place]] = defaultdict(list)
    for use, start, end in places:
        target = use.target
        if start > 0:
            extensions[False, target[start - 1]].append(_Place(use, start - 1, end))
        if end < len(target):
            extensions[True, target[end]].append(_Place(use, start, end + 1))

    for (follows, word), longer in sorted(extensions.items(), key=lambda item: -len(item[1])):
        if len(longer) < enough:
            break
        if is_word(word):
            free = sum(_is_free(place.use, place.end - 1 if follows else place.start) for place in longer)
            if free >= _FREE_SHARE * len(longer) or len(longer) >= _FIXED_SHARE * total:
                return longer
    return []


def _is_free(use: Use, position: int) -> bool:
    sources = [i for i, j in use.pair.links if j == position]
    return not sources or any(use.span.start <= i < use.span.end for i in sources)
