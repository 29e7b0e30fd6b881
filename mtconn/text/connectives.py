"""Which words may be connectives, and where they stand in a sentence."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, reduce
from itertools import compress, count, pairwise
from typing import Generic, NamedTuple, TypeVar

from mtconn.io.lines import DATA, TextInput, read_lines, read_saved_lines

T = TypeVar("T")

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

# The explicit connectives of the Penn Discourse Treebank 2.
PDTB100 = tuple(read_lines(DATA / "pdtb100.txt"))

_LISTS = DATA / "connectives"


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


class ConnectiveSpan(NamedTuple):
    """A possible connective at tokens `start` to `end`; `paired` is the second part of *if … then*."""

    connective: str
    start: int
    end: int
    paired: tuple[int, int] | None = None

    @property
    def positions(self) -> tuple[int, ...]:
        first_part = tuple(range(self.start, self.end))
        return first_part + tuple(range(*self.paired)) if self.paired else first_part

    def linked(self, links: Iterable[tuple[int, int]]) -> list[int]:
        return [target for source, target in links if self.start <= source < self.end]


def connective_name(positions: Sequence[int], words: Sequence[str], language: str) -> str:
    space = "" if language in UNSPACED_LANGUAGES else " "
    name = words[positions[0]]
    for before, position in pairwise(positions):
        name += (space if position == before + 1 else GAP) + words[position]
    return name


class Inventory:
    """A list of connectives, in lower case, and a way to find them.

    A `hiding` phrase is never found, and nor is a connective inside it: *as* in *as well as*.
    """

    def __init__(self, connectives: Iterable[str], language: str = "en", hiding: Iterable[str] = ()) -> None:
        self.connectives = tuple(sorted(set(connectives)))
        self.language = language
        self.unspaced = language in UNSPACED_LANGUAGES
        self.lookalikes = frozenset([*_LOOKALIKES.get(language, ()), *hiding]).difference(self.connectives)
        self._listed = self.lookalikes.union(self.connectives)
        self._openers = {name.partition(GAP)[0] for name in self._listed if GAP in name}
        parts = [part for name in sorted(self._listed) for part in name.split(GAP)]
        self._finder = PhraseFinder({phrase: phrase for phrase in parts}, self.unspaced)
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
        return [span for span in spans if span.connective not in self.lookalikes]

    def _paired(self, parts: list[tuple[int, int, str]], index: int, taken: set[int]) -> ConnectiveSpan | None:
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


# The thirteen of Meyer and Popescu-Belis (2012), Table 1, and the two more of their Table 2.
AMBIGUOUS = Inventory(
    [
        *("after", "although", "even though", "however", "indeed", "meanwhile", "nevertheless"),
        *("nonetheless", "rather", "since", "still", "then", "though", "while", "yet"),
    ]
)
# Those that ACT scores (Hajlaoui and Popescu-Belis 2013).
SCORED = Inventory(["although", "even though", "however", "meanwhile", "since", "though", "while", "yet"])


def listed_languages() -> list[str]:
    return sorted(path.stem for path in _LISTS.glob("*.txt"))


@cache
def listed_connectives(language: str | None) -> Inventory:
    """A language's connectives, phrases included. Most languages have no list, and so get none."""
    lines = read_lines(_LISTS / f"{language}.txt") if language in listed_languages() else ()
    return Inventory([line for line in lines if not line.startswith("#")], language or "")


def read_word_list(text: TextInput) -> Iterator[tuple[int, str]]:
    """The entries of a list that a person wrote, each with its line. A # starts a comment."""
    for number, line in enumerate(read_saved_lines(text), 1):
        if entry := line.partition("#")[0].strip():
            yield number, entry
