"""An ARPA language model, cut down to the words that the stand-in decoder can produce."""

from collections.abc import Iterator
from math import log
from pathlib import Path
from typing import Any

from mtconn.errors import MtconnError, bad_line
from mtconn.files.reading import read_lines

_UNKNOWN = -100.0
Words = tuple[str, ...]


class LanguageModel:
    """Weighted scores, through the two methods that NLTK's stack decoder calls."""

    def __init__(self, path: Path | None, weight: float, vocabulary: set[str]) -> None:
        self._scale = weight * log(10)
        self._ngrams = dict(_read_arpa(path, vocabulary | {"<s>", "<unk>"})) if path else {}
        if path and not self._ngrams:
            raise MtconnError(f"{path} is no ARPA file; the stand-in reads only text models, so use Moses itself")
        self._order = max(map(len, self._ngrams), default=1)

    def probability(self, _phrase: Words) -> float:
        """NLTK passes the source phrase here, which a target model cannot score."""
        return 0.0

    def probability_change(self, hypothesis: Any, phrase: Words) -> float:
        """The score of a phrase after what a hypothesis has translated."""
        words = ("<s>", *hypothesis.translation_so_far(), *phrase)
        ends = range(len(words) - len(phrase) + 1, len(words) + 1)
        return self._scale * sum(self._backed_off(words[max(0, end - self._order) : end]) for end in ends)

    def _backed_off(self, ngram: Words) -> float:
        if ngram in self._ngrams or len(ngram) == 1:
            return (self._ngrams.get(ngram) or self._ngrams.get(("<unk>",), (_UNKNOWN, 0.0)))[0]
        return self._ngrams.get(ngram[:-1], (0.0, 0.0))[1] + self._backed_off(ngram[1:])


def _read_arpa(path: Path, vocabulary: set[str]) -> Iterator[tuple[Words, tuple[float, float]]]:
    for number, line in enumerate(read_lines(path, errors="replace"), 1):
        if number == 1 and line.startswith("mmap lm"):
            return
        probability, *rest = line.split("\t")
        if rest and vocabulary.issuperset(words := rest[0].split(" ")):
            try:
                yield tuple(words), (float(probability), float(rest[1]) if len(rest) > 1 else 0.0)
            except ValueError:
                raise bad_line(path, number, "bad n-gram; write probability, words and back-off, with tabs") from None
