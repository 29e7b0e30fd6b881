"""Reading a corpus into what each word is learnt from."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass

from mtconn.alignment.aligner import Pair, align
from mtconn.alignment.bitext import Bitext
from mtconn.errors import MtconnError, describe
from mtconn.files.display import progress
from mtconn.learning.background import Background
from mtconn.learning.checks import StepCheck, check_direction, check_links
from mtconn.learning.store import PairStore, Reservoir, WordPair
from mtconn.learning.translations import Use, find_translations
from mtconn.text.connectives import Inventory
from mtconn.text.sentence import Sentence

_BACKGROUND_PAIRS = 40_000
# The aligner's memory grows with the pairs that it learns from.
_ALIGNER_PAIRS = 100_000
# A use is sampled as one number: its pair's offset times this, plus its order among the line's connectives.
_USES_PER_LINE = 1024


@dataclass(frozen=True)
class Evidence:
    """A sample of a word's `total` uses, in corpus order, and the source words that its translations stand for.

    The translations are in the order that `LinkedPhrases` takes.
    """

    word: str
    total: int
    uses: list[Use]
    translations: dict[str, Counter[str]]


class Corpus:
    """Aligned pairs that passed the checks, and an even sample of them."""

    def __init__(self, store: PairStore) -> None:
        self._store = store
        self.size = len(store)
        self.sample = store.sample(_BACKGROUND_PAIRS)

    def sample_uses(self, inventory: Inventory, limits: Mapping[str, int]) -> dict[str, Reservoir]:
        """Up to so many uses of each word. The inventory's other phrases only hide the words inside them."""
        reservoirs = {word: Reservoir(limit) for word, limit in limits.items()}
        for offset, words in progress(self._store.sources(), "finding words"):
            for order, span in enumerate(inventory.find(words)[:_USES_PER_LINE]):
                if span.connective in reservoirs:
                    reservoirs[span.connective].offer(offset * _USES_PER_LINE + order)
        return reservoirs

    def evidence(self, inventory: Inventory, reservoirs: Mapping[str, Reservoir]) -> Iterator[Evidence]:
        """One word at a time, so that only one word's sentences are in memory."""
        background = Background(self.sample)
        for word, reservoir in reservoirs.items():
            uses = []
            for number in reservoir.sample():
                offset, order = divmod(number, _USES_PER_LINE)
                pair = self._store.at(offset)
                uses.append(Use(pair, inventory.find(pair.source)[order]))
            phrases = find_translations(uses, background, reservoir.offered / self.size)
            translations = {phrase: background.back_translations(tuple(phrase.split(" "))) for phrase in phrases}
            yield Evidence(word, reservoir.offered, uses, translations)


@contextmanager
def open_corpus(bitext: Bitext, languages: Sequence[str]) -> Iterator[Corpus]:
    """Read and check a corpus once, and align it if it has no links."""
    name = " and ".join(describe(text) for text in (bitext.source, bitext.target) if text is not None)
    with closing(PairStore()) as store, closing(PairStore()) as aligned:
        step_check = StepCheck()
        pairs = bitext.pairs(languages[1], source_language=languages[0])
        store.extend(step_check.watch(WordPair(pair.source.words, pair.target.words, pair.links) for pair in pairs))
        if not len(store):
            raise MtconnError(f"{name}: no sentence pairs; check the paths")
        corpus = Corpus(store)
        check_direction(corpus.sample, languages, name)
        step_check.conclude(name)
        if bitext.aligned:
            check_links(corpus.sample, describe(bitext.alignment))
        else:
            aligned.extend(_aligned(store))
            corpus = Corpus(aligned)
        yield corpus


def _aligned(store: PairStore) -> Iterator[WordPair]:
    pairs = (Pair(0, Sentence(source, source), Sentence(target, target), []) for source, target, _ in store)
    for pair in align(pairs, _ALIGNER_PAIRS):
        yield WordPair(pair.source.words, pair.target.words, pair.links)
