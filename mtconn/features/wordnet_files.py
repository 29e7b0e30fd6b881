"""WordNet's database files, as its manual pages wndb(5) and morphy(7) describe them.

nltk's reader cannot open Debian's copy, and finds other base forms from one release to the next.
"""

import os
import re
import zipfile
from pathlib import Path
from typing import NamedTuple

from mtconn.errors import MtconnError

Folder = Path | zipfile.Path
HYPERNYM, SIMILAR, ANTONYM = "@", "&", "!"
# The endings of inflected words, each with the ending of the base form.
_ENDINGS = {
    "noun": "s: ses:s ves:f xes:x zes:z ches:ch shes:sh men:man ies:y",
    "verb": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "adj": "er: est: er:e est:e",
}
_EXAMPLE = re.compile(r'".*?"')


class Pointer(NamedTuple):
    """A relation to the synset at `offset`. `word` is a 1-based word in that synset, or 0 for all of it."""

    symbol: str
    offset: int
    word: int


class Synset(NamedTuple):
    """One sense, and the words that have it."""

    words: list[str]
    pointers: list[Pointer]
    definition: str


class PartOfSpeech:
    """The files of the nouns, the verbs or the adjectives. The relations used here stay within one of them."""

    def __init__(self, folder: Folder, name: str) -> None:
        self._endings = [rule.split(":") for rule in _ENDINGS[name].split()]
        self._data = (folder / f"data.{name}").read_bytes()
        self._index = _by_first_word(folder / f"index.{name}")
        self._irregular = _by_first_word(folder / f"{name}.exc")

    def base_forms(self, word: str) -> list[str]:
        """The listed words of which this may be a form, itself first."""
        if word in self._irregular:
            guesses = self._irregular[word].split()
        else:
            guesses = [word.removesuffix(ending) + base for ending, base in self._endings if word.endswith(ending)]
        return [form for form in dict.fromkeys([word, *guesses]) if form in self._index]

    def offsets(self, base_form: str) -> list[int]:
        """Where a word's synsets lie, the commonest first."""
        _, count, *rest = self._index[base_form].split()
        return [int(offset) for offset in rest[-int(count) :]]

    def synset(self, offset: int) -> Synset:
        """The synset at an offset."""
        line = self._data[offset : self._data.index(b"\n", offset)].decode()
        columns, _, gloss = line.partition("|")
        _offset, _file, _type, word_count, *rest = columns.split()
        end_of_words = 2 * int(word_count, 16)
        # An adjective may have its position in brackets after it.
        words = [word.partition("(")[0] for word in rest[:end_of_words:2]]
        pointers = []
        for number in range(int(rest[end_of_words])):
            start = end_of_words + 1 + 4 * number
            symbol, target, _part_of_speech, from_and_to = rest[start : start + 4]
            pointers.append(Pointer(symbol, int(target), int(from_and_to[2:], 16)))
        return Synset(words, pointers, _EXAMPLE.sub("", gloss))


def find_wordnet() -> Folder:
    """The system's copy, which WNSEARCHDIR names, or else the one that nltk has downloaded."""
    system = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))
    if (system / "data.noun").exists():
        return system
    import nltk.data

    for folder in nltk.data.path:
        corpus = Path(folder, "corpora", "wordnet")
        if (corpus / "data.noun").exists():
            return corpus
        if corpus.with_suffix(".zip").exists():
            return zipfile.Path(corpus.with_suffix(".zip"), "wordnet/")
    raise MtconnError("WordNet is missing; run: python -m nltk.downloader wordnet (or: apt-get install wordnet-base)")


def _by_first_word(file: Folder) -> dict[str, str]:
    rests = {}
    for line in file.read_text(encoding="utf-8").split("\n"):
        word, _, rest = line.partition(" ")
        if word:  # the lines of the licence start with a space
            rests[word] = rest
    return rests
