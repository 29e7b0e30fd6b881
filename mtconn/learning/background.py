"""What an even sample of the whole corpus says about its words."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from mtconn.learning.store import WordPair

Phrase = tuple[str, ...]
_MOST_PLACES = 400
# Source words that make up more of the text than this are linked to anything.
_COMMONEST_SHARE = 0.006


class Background:
    """Sample pairs, indexed by target word."""

    def __init__(self, pairs: Sequence[WordPair]) -> None:
        self.pairs = pairs
        self._tokens = sum(len(pair.target) for pair in pairs)
        self._counts = Counter(word for pair in pairs for word in pair.target)
        sources = Counter(word for pair in pairs for word in pair.source)
        most = _COMMONEST_SHARE * sources.total()
        self._telling = {word for word, count in sources.items() if count <= most and word[:1].isalpha()}
        self._holders: dict[str, list[WordPair]] = defaultdict(list)
        for pair in pairs:
            for word in set(pair.target):
                self._holders[word].append(pair)

    def rate(self, word: str) -> float:
        """The share of all target tokens that are this word."""
        return self._counts[word] / self._tokens

    def back_translations(self, phrase: Phrase) -> Counter[str]:
        """The source words that a target phrase is linked to repeatedly, anywhere in the sample, save the commonest."""
        rarest = min(phrase, key=self._counts.__getitem__)
        lead = phrase.index(rarest)
        found: Counter[str] = Counter()
        places = 0
        for source, target, links in self._holders.get(rarest, ()):
            start = target.index(rarest) - lead
            end = start + len(phrase)
            if start >= 0 and tuple(target[start:end]) == phrase:
                linked = sorted({i for i, j in links if start <= j < end})
                found.update(source[i] for i in linked)
                places += 1
                if places == _MOST_PLACES:
                    break
        return Counter({word: count for word, count in found.items() if count > 1 and word in self._telling})
