"""Catching a corpus whose target side is not in the language of the lexicon."""

from mtconn.alignment.aligner import Pair
from mtconn.spotting.corpus import LEAST_SHARE_FOUND, spot_pair
from mtconn.spotting.lexicon import Lexicon
from mtconn.text.language_id import identify_language
from mtconn.text.sentence import Sentence

_PAIRS = 200
_CHARACTERS = 500


class TargetSample:
    """The first pairs of a tokenised corpus."""

    def __init__(self) -> None:
        self._pairs: list[Pair] = []

    def offer(self, source: str, target: str) -> None:
        """Keep a pair, while there is room."""
        if target and len(self._pairs) < _PAIRS:
            sides = Sentence.of(source[:_CHARACTERS]), Sentence.of(target[:_CHARACTERS])
            self._pairs.append(Pair(len(self._pairs) + 1, *sides, links=[]))

    def other_language(self, lexicon: Lexicon) -> str | None:
        """The language of the target side, if it is evidently not the lexicon's."""
        # A lexicon that names no language has that of its source.
        if lexicon.language == lexicon.source_language or self._is_explained_by(lexicon):
            return None
        found = identify_language(" ".join(pair.target.words) for pair in self._pairs)
        return None if found == lexicon.language[:2] else found

    def _is_explained_by(self, lexicon: Lexicon) -> bool:
        translations = [translation for pair in self._pairs for _, translation in spot_pair(lexicon, pair)]
        found = sum(1 for translation in translations if translation and not translation.weak)
        return found > LEAST_SHARE_FOUND * len(translations)
