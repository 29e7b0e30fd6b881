"""Which words may be connectives, and where they stand in a sentence."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from mtconn.text.phrases import PhraseFinder

GAP = " … "
UNSPACED_LANGUAGES = ("zh",)
LONGEST_GAP = 30
# A line's connectives are all in memory at once.
MOST_ON_A_LINE = 120_000
TOO_MANY_ON_A_LINE = f"more than {MOST_ON_A_LINE:,} connectives; put one sentence on each line"
# With more words than this, nearly every line holds one, and a scan only costs time.
_MOST_SCANNED_KEYS = 25
# By language: phrases that hold a connective's word and are no use of it.
_LOOKALIKES = {
    "en": "as though, rather than, worth while, worth-while, "
    "a while, a little while, a long while, a short while, a good while, some while".split(", ")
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
        first_part = tuple(range(self.start, self.end))
        return first_part + tuple(range(*self.paired)) if self.paired else first_part


def connective_name(positions: Sequence[int], words: Sequence[str], language: str) -> str:
    """The words at these positions, as an inventory lists them."""
    space = "" if language in UNSPACED_LANGUAGES else " "
    name = words[positions[0]]
    for before, position in pairwise(positions):
        name += (space if position == before + 1 else GAP) + words[position]
    return name


class Inventory:
    """A list of connectives, in lower case, and a way to find them."""

    def __init__(self, connectives: Iterable[str], language: str = "en") -> None:
        self.connectives = tuple(sorted(set(connectives)))
        self.language = language
        self.unspaced = language in UNSPACED_LANGUAGES
        self.lookalikes = tuple(_LOOKALIKES.get(language, ()))
        self._listed = set(self.connectives)
        self._openers = {name.partition(GAP)[0] for name in self.connectives if GAP in name}
        parts = [part for name in self.connectives for part in name.split(GAP)]
        self._finder = PhraseFinder({phrase: phrase for phrase in (*self.lookalikes, *parts)}, self.unspaced)
        keys = {name[0] if self.unspaced else _search_key(name) for name in self.connectives}
        # A key that holds another finds no more lines than that one.
        self._keys = [key for key in sorted(keys) if not any(other in key for other in keys - {key})]

    def may_occur(self, line: str) -> bool:
        """A quick scan that rules out most lines before they are split."""
        return any(map(line.lower().__contains__, self._keys))

    def lines_to_search(self, lines: Sequence[str]) -> list[int]:
        """The indices of the lines that may hold a connective, found by scanning them all as one text."""
        if len(self._keys) > _MOST_SCANNED_KEYS or "" in self._keys:
            return list(range(len(lines)))
        text = "\n".join(lines)
        # Bytes are lowered many times faster, but only their ASCII letters.
        if not all(key.isascii() for key in self._keys):
            text = text.lower()
        data = text.encode(errors="surrogatepass").lower()
        indices = []
        index = counted_to = 0
        for line_end in sorted(self._ends_of_lines_with_a_key(data)):
            index += data.count(b"\n", counted_to, line_end)
            counted_to = line_end
            indices.append(index)
        return indices

    def find(self, words: Sequence[str]) -> list[ConnectiveSpan]:
        """The connectives among `plain_words`, from left to right."""
        parts = list(self._finder.find(words))
        spans = []
        closers: set[int] = set()
        for index, (start, end, part) in enumerate(parts):
            if start in closers:
                continue
            pair = self._paired(parts, index, closers) if part in self._openers else None
            if pair and pair.paired:
                closers.add(pair.paired[0])
                spans.append(pair)
            elif part in self._listed:
                spans.append(ConnectiveSpan(part, start, end))
        return spans

    def _paired(self, parts: list[tuple[int, int, str]], index: int, taken: set[int]) -> ConnectiveSpan | None:
        """A part with the first free one after it that closes a listed pair."""
        start, end, opener = parts[index]
        for closer_start, closer_end, closer in parts[index + 1 : index + LONGEST_GAP]:
            name = opener + GAP + closer
            if name in self._listed and end < closer_start <= end + LONGEST_GAP and closer_start not in taken:
                return ConnectiveSpan(name, start, end, (closer_start, closer_end))
        return None

    def _ends_of_lines_with_a_key(self, data: bytes) -> set[int]:
        ends = set()
        for key in map(str.encode, self._keys):
            found = data.find(key)
            while found >= 0:
                line_end = data.find(b"\n", found)
                if line_end < 0:
                    line_end = len(data)
                ends.add(line_end)
                found = data.find(key, line_end)
        return ends


def _search_key(connective: str) -> str:
    """The longest piece of a connective that every spelling of it shares. An accent can be spelt in two ways."""
    unaccented = "".join(letter if unicodedata.is_normalized("NFD", letter) else " " for letter in connective)
    return max(re.findall(r"\w+", unaccented), key=len, default="")
