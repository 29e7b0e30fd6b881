"""The words of each language that general code needs, from its sheet in `data/words`."""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from mtconn.io.lines import DATA
from mtconn.io.sheets import SheetFormat

WORDS = SheetFormat("words", 1, columns=("kind", "word", "full", "context"), required=("kind", "word"))


class WordRow(NamedTuple):
    """`full` has the ways to write a shortened `word` out. With a `context`, the row holds only beside those words."""

    word: str
    full: list[str]
    context: list[str]


def word_rows(language: str | None, kind: str) -> list[WordRow]:
    """A language's rows of one kind, in the order of its sheet. A language without a sheet has none."""
    return _sheet(language).get(kind, [])


@cache
def listed_words(language: str | None, kind: str) -> frozenset[str]:
    return frozenset(row.word for row in word_rows(language, kind))


def any_of(language: str | None, kind: str) -> str:
    """A pattern for the listed words, with any apostrophe. It matches nothing if there are none."""
    words = sorted(listed_words(language, kind), key=lambda word: (-len(word), word))
    spellings = [re.escape(word).replace("'", "(?:&apos;|['‘’])") for word in words]
    return f"(?:{'|'.join(spellings) or '(?!)'})"


def allows_elision(language: str | None, word: str) -> bool:
    """Whether an elided form may stand before this word, as *qu'* before *il* or *hier*."""
    is_half_vowel = _initial(word) in listed_words(language, "half-vowel")
    return is_half_vowel or needs_elision(language, word)


def needs_elision(language: str | None, word: str) -> bool:
    """Whether it must. Before a half-vowel only a dictionary could tell: *l'homme*, but *le héros*."""
    is_vowel = _initial(word) in listed_words(language, "vowel")
    return is_vowel and word.lower() not in listed_words(language, "no-elision")


def _initial(word: str) -> str:
    return unicodedata.normalize("NFD", word.lower())[:1]


@cache
def _sheet(language: str | None) -> dict[str, list[WordRow]]:
    path = DATA / "words" / f"{language}.tsv"
    rows = defaultdict(list)
    if path.is_file():
        for row in WORDS.read(path):
            rows[row["kind"]].append(WordRow(row["word"], _listed(row["full"]), _listed(row["context"])))
    return rows


def _listed(cell: str) -> list[str]:
    return cell.split(" / ") if cell else []
