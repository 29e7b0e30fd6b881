"""Similarity and antonymy between the two clauses, from WordNet."""

import io
import os
import re
import warnings
from functools import cache, lru_cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from mtconn.classifier.features.batch import Batch
from mtconn.classifier.features.columns import Column
from mtconn.errors import MtconnError

_PARTS_OF_SPEECH = {"NN": "n", "VB": "v", "JJ": "a"}
_WORDS_PER_CLAUSE = 12
_SENSES_PER_WORD = 3
_GLOSS_WORD = re.compile(r"[a-z]{4,}")
_EMPTY_WORDS = frozenset("that with from which something someone some having being into used especially".split())
_AUXILIARIES = frozenset({"be", "have", "do"})
_LEXICOGRAPHER_FILES = 45
# Each word with its class.
_Clause = list[tuple[str, str]]


class _Entry(NamedTuple):
    lemma: str
    gloss: frozenset[str]
    antonyms: frozenset[str]


def wordnet(batch: Batch) -> list[Column]:
    """Lesk overlap over all pairs of nouns, verbs and adjectives across the clauses, and their antonyms."""
    first, second, _ = batch.clauses
    tagged = list(zip(batch.words.tolist(), batch.classes.tolist(), strict=True))
    return [Column.of_bags(map(_compared, first.slices(tagged), second.slices(tagged)))]


def _compared(first: _Clause, second: _Clause) -> list[str]:
    pairs = list(product(_entries(first), _entries(second)))
    overlaps = [len(one.gloss & other.gloss) for one, other in pairs if one.lemma != other.lemma]
    largest_overlap = max(overlaps, default=0)
    mean_in_quarters = 4 * sum(overlaps) // max(len(overlaps), 1)
    opposed = [sorted((one.lemma, other.lemma)) for one, other in pairs if other.lemma in one.antonyms]
    return [
        f"lesk max={largest_overlap.bit_length()}",
        f"lesk mean={mean_in_quarters.bit_length()}",
        f"antonyms={min(len(opposed), 2)}",
        *{f"antonym={one} {other}" for one, other in opposed},
    ]


def _entries(clause: _Clause) -> list[_Entry]:
    entries = []
    for word, word_class in clause:
        part_of_speech = _PARTS_OF_SPEECH.get(word_class[:2])
        entry = _entry(word, part_of_speech) if part_of_speech else None
        if entry:
            entries.append(entry)
    return entries[:_WORDS_PER_CLAUSE]


@lru_cache(maxsize=50_000)
def _entry(word: str, part_of_speech: str) -> _Entry | None:
    lemma = _reader().morphy(word, part_of_speech)
    if lemma is None or lemma in _AUXILIARIES:
        return None
    synsets = _reader().synsets(lemma, part_of_speech)[:_SENSES_PER_WORD]
    # Adapted Lesk: a sense's gloss is extended by those of its neighbours.
    related = []
    for synset in synsets:
        related += [synset, *synset.hypernyms(), *synset.similar_tos()]
    definitions = " ".join(synset.definition() for synset in related)
    gloss = frozenset(_GLOSS_WORD.findall(definitions))
    members = [member for synset in related for member in synset.lemmas()]
    antonyms = frozenset(antonym.name() for member in members for antonym in member.antonyms())
    return _Entry(lemma, gloss - _EMPTY_WORDS, antonyms)


@cache
def _reader() -> Any:
    """The system's WordNet, which WNSEARCHDIR names, or else the one that nltk has downloaded."""
    import nltk

    class SystemWordNet(nltk.corpus.WordNetCorpusReader):  # type: ignore[misc]
        """Debian's copy lacks two files that nltk wants and that no feature uses."""

        def open(self, file: str) -> Any:
            if file == "lexnames":
                return io.StringIO("".join(f"{number} file{number} 0\n" for number in range(_LEXICOGRAPHER_FILES)))
            return super().open(file)

        def map_wn(self, version: str = "wordnet") -> None:
            return None

    folder = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))
    if (folder / "data.noun").exists():
        nltk.data.path.append(str(folder))  # nltk opens nothing outside its search path
        with warnings.catch_warnings(action="ignore"):
            return SystemWordNet(str(folder), None)
    try:
        nltk.corpus.wordnet.ensure_loaded()
    except LookupError:
        mend = "run: python -m nltk.downloader wordnet (or: apt-get install wordnet-base)"
        raise MtconnError(f"WordNet is missing; {mend}") from None
    return nltk.corpus.wordnet
