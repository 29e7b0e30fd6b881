"""The words around a connective as numbers, for a network to read."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from mtconn.features.occurrence import Occurrence

# Words on each side of the connective, which takes one place between them however long it is.
SIDE = 20
WIDTH = 2 * SIDE + 1
# None of these can be a word, since each holds a space.
NOTHING = "no word"
CONNECTIVE = "the connective"
LINE_BREAK = "line break"
YEAR, NUMBER, UNKNOWN = "a year", "a number", "unknown word"
PLACEHOLDERS = (NOTHING, CONNECTIVE, LINE_BREAK, YEAR, NUMBER, UNKNOWN)
_LONGEST_ENDING = 3
_PAUSES = (",", "-", "--", "–", "—", "(", ")")
_STOPS = (".", ";", ":", "?", "!", LINE_BREAK)
# A word is in the connective's own clause, one or more pauses away, or beyond a stop.
_MOST_PAUSES = 2
REGIONS = _MOST_PAUSES + 2


def ending_entry(letters: str) -> str:
    """What a vocabulary calls the unknown words that end in these letters."""
    return f"ends in {letters}"


class Vocabulary(dict[str, int]):
    """The number of each word. A word that it lacks counts as a number, as its ending, or as unknown."""

    def __init__(self, words: Iterable[str]) -> None:
        super().__init__((word, number) for number, word in enumerate(words))
        self._is_pause = self._mask(_PAUSES)
        self._is_stop = self._mask(_STOPS)

    def __missing__(self, word: str) -> int:
        if word[:1].isdigit():
            return self[YEAR if len(word) == 4 and word.isdigit() else NUMBER]
        for length in range(_LONGEST_ENDING, 0, -1):
            number = self.get(ending_entry(word[-length:]))
            if number is not None:
                return number
        return self[UNKNOWN]

    def windows(self, occurrences: Sequence[Occurrence]) -> NDArray[np.intp]:
        """A row of WIDTH word numbers for each occurrence."""
        words = chain.from_iterable(map(_window, occurrences))
        return np.fromiter(map(self.__getitem__, words), np.intp).reshape(-1, WIDTH)

    def places(self, windows: NDArray[np.intp]) -> NDArray[np.intp]:
        """A number for each word's position and region: how much punctuation parts it from the connective."""
        regions = np.zeros_like(windows)
        leftwards, rightwards = slice(SIDE - 1, None, -1), slice(SIDE + 1, None)
        for outwards in (leftwards, rightwards):
            side = windows[:, outwards]
            pauses = self._is_pause[side].cumsum(axis=1).clip(max=_MOST_PAUSES)
            regions[:, outwards] = np.where(self._is_stop[side].cumsum(axis=1), REGIONS - 1, pauses)
        return regions * WIDTH + np.arange(WIDTH)

    def _mask(self, words: Iterable[str]) -> NDArray[np.bool_]:
        mask = np.zeros(len(self), bool)
        mask[[self[word] for word in words if word in self]] = True
        return mask


def _window(occurrence: Occurrence) -> list[str]:
    words, previous = occurrence.words, occurrence.sentence.previous
    before = words[max(0, occurrence.start - SIDE) : occurrence.start]
    if len(before) < SIDE:
        earlier = previous.words[-SIDE:] if previous else []
        before = [*[NOTHING] * SIDE, *earlier, LINE_BREAK, *before][-SIDE:]
    after = words[occurrence.end : occurrence.end + SIDE]
    return [*before, CONNECTIVE, *after, *[NOTHING] * (SIDE - len(after))]
