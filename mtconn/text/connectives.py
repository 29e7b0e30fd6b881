"""Which words may be connectives, and where they stand in a sentence."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from mtconn.text.phrases import PhraseFinder

GAP = " … "
UNSPACED_LANGUAGES = ("zh",)
LONGEST_GAP = 30
# With more words than this, nearly every line holds one, and a scan only costs time.
_MOST_SCANNED_KEYS = 25
# By language: phrases that hold a connective's word and are no use of it.
_LOOKALIKES = {
    "en": [
        *("as though", "rather than", "worth while", "worth-while"),
        *("a while", "a little while", "a long while", "a short while", "a good while", "some while"),
    ]
}


class ConnectiveSpan(NamedTuple):
    """A possible connective at tokens `start` to `end`; `paired` is the second part of *if … then*."""

    connective: str
    start: int
    end: int
    paired: tuple[int, int] | None = None

    @property
    def positions(self) -> tuple[int, ...]:
        """Every token of the connective."""
        return (*range(self.start, self.end), *range(*self.paired or (0,)))


def connective_name(positions: Sequence[int], words: Sequence[str], language: str) -> str:
    """The words at these positions, as an inventory lists them."""
    space = "" if language in UNSPACED_LANGUAGES else " "
    return words[positions[0]] + "".join((space if b == a + 1 else GAP) + words[b] for a, b in pairwise(positions))


def _search_key(connective: str) -> str:
    """The longest piece of a connective that every spelling of it shares. An accent can be spelt in two ways."""
    pieces = re.findall(r"\w+", connective)
    if not connective.isascii():
        unaccented = "".join(letter if unicodedata.is_normalized("NFD", letter) else " " for letter in connective)
        pieces = re.findall(r"\w+", unaccented)
    return max(pieces, key=len, default="")


class Inventory:
    """A list of connectives, in lower case, and a way to find them."""

    def __init__(self, connectives: Iterable[str], language: str = "en") -> None:
        self.connectives = tuple(sorted(set(connectives)))
        self.language = language
        self.unspaced = unspaced = language in UNSPACED_LANGUAGES
        self.lookalikes = tuple(_LOOKALIKES.get(language, ()))
        self._listed = set(self.connectives)
        self._openers = {name.partition(GAP)[0] for name in self.connectives if GAP in name}
        parts = {part: part for name in self.connectives for part in name.split(GAP)}
        self._finder = PhraseFinder({phrase: phrase for phrase in self.lookalikes} | parts, unspaced)
        keys = {name[0] if unspaced else _search_key(name) for name in self.connectives}
        self._keys = [key for key in sorted(keys) if not any(other in key for other in keys - {key})]

    def may_occur(self, line: str) -> bool:
        """A quick scan that rules out most lines before they are split."""
        return any(map(line.lower().__contains__, self._keys))

    def lines_to_search(self, lines: Sequence[str]) -> list[int]:
        """The indices of the lines that pass `may_occur`, found by scanning them all as one text."""
        if len(self._keys) > _MOST_SCANNED_KEYS or "" in self._keys:
            return list(range(len(lines)))
        lowered = [line.lower() for line in lines]
        text = "\n".join(lowered)
        ends = list(accumulate(len(line) + 1 for line in lowered))
        indices = set()
        for key in self._keys:
            at = text.find(key)
            while at >= 0:
                index = bisect_right(ends, at)
                indices.add(index)
                at = text.find(key, ends[index])
        return sorted(indices)

    def find(self, words: Sequence[str]) -> list[ConnectiveSpan]:
        """The spans among `plain_words`, from left to right."""
        parts = list(self._finder.find(words))
        spans = []
        closers: set[int] = set()
        for index, (start, end, part) in enumerate(parts):
            if start in closers:
                continue
            later = parts[index + 1 : index + LONGEST_GAP] if part in self._openers else ()
            for next_start, next_end, closer in later:
                pair = part + GAP + closer
                if end < next_start <= end + LONGEST_GAP and next_start not in closers and pair in self._listed:
                    closers.add(next_start)
                    spans.append(ConnectiveSpan(pair, start, end, (next_start, next_end)))
                    break
            else:
                if part in self._listed:
                    spans.append(ConnectiveSpan(part, start, end))
        return spans
