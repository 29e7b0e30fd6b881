"""Finding listed phrases in a sentence, however the tokeniser cut them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import compress, count
from typing import Generic, TypeVar

T = TypeVar("T")


class PhraseFinder(Generic[T]):
    """Matches whole tokens. A cut beside an apostrophe or hyphen does not count: `qu '` is `qu'`.

    For a script that is written without spaces (`unspaced`), no cut inside a phrase counts.
    """

    def __init__(self, phrases: Mapping[str, T], unspaced: bool = False) -> None:
        self._unspaced = unspaced
        self._values = {reduce(self._join, phrase.split()): value for phrase, value in phrases.items()}
        self._prefixes = {key[:end] for key in self._values for end in range(1, len(key) + 1)}

    def find(self, words: Sequence[str]) -> Iterator[tuple[int, int, T]]:
        """Start, end and value of each phrase. The leftmost and then the longest wins an overlap."""
        taken_to = 0
        for start in compress(count(), map(self._prefixes.__contains__, words)):
            match = self._longest(words, start) if start >= taken_to else None
            if match:
                taken_to, value = match
                yield start, taken_to, value

    def _longest(self, words: Sequence[str], start: int) -> tuple[int, T] | None:
        longest = None
        text, end = words[start], start + 1
        while text in self._prefixes:
            if text in self._values:
                longest = end, self._values[text]
            if end == len(words):
                break
            text, end = self._join(text, words[end]), end + 1
        return longest

    def _join(self, text: str, word: str) -> str:
        glued = self._unspaced or text.endswith(("'", "-")) or word in ("'", "-")
        return text + word if glued else f"{text} {word}"
