"""Which words may be connectives, and where they stand in a sentence."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, reduce
from itertools import compress, count, pairwise
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from mtconn.io.lines import DATA, TextInput, read_lines, read_saved_lines
from mtconn.text.words import listed_words

T = TypeVar("T")

GAP = " … "
# Languages that write no spaces between their words.
UNSPACED_LANGUAGES = ("ja", "zh")
LONGEST_GAP = 30
# A line's connectives are all in memory at once.
MOST_ON_A_LINE = 120_000
TOO_MANY_ON_A_LINE = f"more than {MOST_ON_A_LINE:,} connectives; put one sentence on each line"
# Lowers ASCII letters, and makes a zero of every other ASCII character.
_LETTERS_ONLY = bytes(byte if byte > 127 or chr(byte).isalpha() else 0 for byte in range(256)).lower()
_CODE_BYTES = 8
_CODE_MASKS = np.array([256**length - 1 for length in range(_CODE_BYTES + 1)], np.uint64)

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
        cut = re.compile(r"." if unspaced else r"['-]|.(?=[ '-]|$)")
        self._prefixes = {key[: last.end()] for key in self._values for last in cut.finditer(key)}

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
        text = words[start]
        end = start + 1
        while text in self._prefixes:
            if text in self._values:
                longest = end, self._values[text]
            if end == len(words):
                break
            text = self._join(text, words[end])
            end += 1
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
    Those on the language's sheet of words are always among them.
    """

    def __init__(self, connectives: Iterable[str], language: str = "en", hiding: Iterable[str] = ()) -> None:
        self.connectives = tuple(sorted(set(connectives)))
        self.language = language
        self.unspaced = language in UNSPACED_LANGUAGES
        self.hiding = listed_words(language, "hiding").union(hiding).difference(self.connectives)
        self._listed = self.hiding.union(self.connectives)
        self._openers = {name.partition(GAP)[0] for name in self._listed if GAP in name}
        parts = [part for name in sorted(self._listed) for part in name.split(GAP)]
        self._finder = PhraseFinder({phrase: phrase for phrase in parts}, self.unspaced)
        keys = {name[0] if self.unspaced else _search_key(name) for name in self.connectives}
        # A key that holds another finds no more lines than that one.
        self._keys = [key for key in sorted(keys) if not any(other in key for other in keys - {key})]
        self._is_ascii = all(name.replace(GAP, "").isascii() for name in self.connectives)

    def may_occur(self, line: str) -> bool:
        """A quick scan that rules out most lines before they are split."""
        return any(map(line.lower().__contains__, self._keys))

    def lines_to_search(self, lines: Sequence[str]) -> list[int]:
        """The indices of the lines that may hold a connective, found by scanning them all as one text."""
        if self._codes is None:
            return [index for index, line in enumerate(lines) if self.may_occur(line)]
        text = "\n".join(lines)
        # Bytes are lowered many times faster, but only their ASCII letters.
        data = _as_bytes(text if self._is_ascii else unicodedata.normalize("NFC", text.lower()))
        starts, codes = _coded_words(data)
        line_ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        return list(dict.fromkeys(line_ends.searchsorted(starts[np.isin(codes, self._codes, kind="sort")]).tolist()))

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
        return [span for span in spans if span.connective not in self.hiding]

    def _paired(self, parts: list[tuple[int, int, str]], index: int, taken: set[int]) -> ConnectiveSpan | None:
        start, end, opener = parts[index]
        for closer_start, closer_end, closer in parts[index + 1 : index + LONGEST_GAP]:
            name = opener + GAP + closer
            if name in self._listed and end < closer_start <= end + LONGEST_GAP and closer_start not in taken:
                return ConnectiveSpan(name, start, end, (closer_start, closer_end))
        return None

    @cached_property
    def _codes(self) -> list[np.uint64] | None:
        """One word of each connective, as `_coded_words` gives it. None if one need not stand as a word."""
        words = [_coded_words(_as_bytes(name.partition(GAP)[0]))[1] for name in self.connectives]
        # The greatest code is that of a longest word, which is mostly the rarest.
        return None if self.unspaced or not all(map(len, words)) else sorted({own.max() for own in words})


def _as_bytes(text: str) -> bytes:
    return text.replace("’", "'").encode(errors="surrogatepass")


def _coded_words(data: bytes) -> tuple[NDArray[np.intp], NDArray[np.uint64]]:
    """Where each run of letters starts, and its first bytes as one number."""
    letters = b"\0" + data.translate(_LETTERS_ONLY) + bytes(_CODE_BYTES)
    edges = np.flatnonzero(np.diff(np.frombuffer(letters, np.uint8) > 0))
    starts, ends = edges[::2], edges[1::2]
    # The number at each place is read from the bytes that start there.
    numbers: NDArray[np.uint64] = np.ndarray(len(data), "<u8", letters, offset=1, strides=(1,))
    return starts, numbers[starts] & _CODE_MASKS.take(ends - starts, mode="clip")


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
