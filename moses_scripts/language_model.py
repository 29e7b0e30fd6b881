"""An ARPA language model, cut down to the words that the stand-in decoder can produce."""

from collections.abc import Iterator
from math import log
from pathlib import Path
from typing import Any, NamedTuple

from mtconn.errors import MtconnError, bad_line
from mtconn.files.reading import read_lines

Words = tuple[str, ...]
_BINARY_SIGNATURE = b"mmap lm"


class _Ngram(NamedTuple):
    """Both are logarithms to base 10."""

    probability: float
    back_off: float


_UNLISTED = _Ngram(probability=-100.0, back_off=0.0)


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

    def _backed_off(self, words: Words) -> float:
        if words in self._ngrams:
            return self._ngrams[words].probability
        if len(words) == 1:
            return self._ngrams.get(("<unk>",), _UNLISTED).probability
        return self._ngrams.get(words[:-1], _UNLISTED).back_off + self._backed_off(words[1:])


def _read_arpa(path: Path, vocabulary: set[str]) -> Iterator[tuple[Words, _Ngram]]:
    with path.open("rb") as stream:
        if stream.read(len(_BINARY_SIGNATURE)) == _BINARY_SIGNATURE:
            return
    for number, line in enumerate(read_lines(path, errors="replace"), 1):
        fields = line.rstrip(" ").split("\t")
        if len(fields) == 1:
            continue
        words = fields[1].split(" ")
        if vocabulary.issuperset(words):
            try:
                yield tuple(words), _Ngram(float(fields[0]), float(fields[2]) if len(fields) > 2 else 0.0)
            except ValueError:
                raise bad_line(path, number, "bad n-gram; write probability, words and back-off, with tabs") from None
