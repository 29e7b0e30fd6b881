"""Similarity and antonymy between the two clauses, from WordNet."""

import re
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from mtconn.features.occurrence import Clause, Occurrence
from mtconn.features.wordnet_files import ANTONYM, HYPERNYM, SIMILAR, PartOfSpeech, find_wordnet

_PARTS_OF_SPEECH = {"NN": "noun", "VB": "verb", "JJ": "adj"}
_WORDS_PER_CLAUSE = 12
_SENSES_PER_WORD = 3
_GLOSS_WORD = re.compile(r"[a-z]{4,}")
_EMPTY_WORDS = frozenset("that with from which something someone some having being into used especially".split())
_AUXILIARIES = frozenset({"be", "have", "do"})


class _Entry(NamedTuple):
    lemma: str
    gloss: frozenset[str]
    antonyms: frozenset[str]


def wordnet(occurrence: Occurrence) -> list[str]:
    """Lesk overlap over all pairs of nouns, verbs and adjectives across the clauses, and their antonyms."""
    first, second, _ = occurrence.clauses
    pairs = list(product(_entries(first), _entries(second)))
    overlaps = [len(one.gloss & other.gloss) for one, other in pairs if one.lemma != other.lemma] or [0]
    opposed = [(one.lemma, other.lemma) for one, other in pairs if other.lemma in one.antonyms]
    return [
        f"lesk max={max(overlaps).bit_length()}",
        f"lesk mean={int(4 * sum(overlaps) / len(overlaps)).bit_length()}",
        f"antonyms={min(len(opposed), 2)}",
        *[f"antonym={' '.join(sorted(pair))}" for pair in opposed],
    ]


def _entries(clause: Clause) -> list[_Entry]:
    entries = []
    for word, word_class in zip(*clause, strict=True):
        part_of_speech = _PARTS_OF_SPEECH.get(word_class[:2])
        entry = _entry(word, part_of_speech) if part_of_speech else None
        if entry:
            entries.append(entry)
    return entries[:_WORDS_PER_CLAUSE]


@lru_cache(maxsize=50_000)
def _entry(word: str, part_of_speech: str) -> _Entry | None:
    files = _reader()[part_of_speech]
    lemmas = files.base_forms(word)
    if not lemmas or lemmas[0] in _AUXILIARIES:
        return None
    offsets = [offset for form in files.base_forms(lemmas[0]) for offset in files.offsets(form)]
    # Adapted Lesk: a sense's gloss is extended by those of its neighbours.
    related = []
    for sense in map(files.synset, offsets[:_SENSES_PER_WORD]):
        related.append(sense)
        related += [files.synset(pointer.offset) for pointer in sense.pointers if pointer.symbol in (HYPERNYM, SIMILAR)]
    gloss, antonyms = set(), set()
    for synset in related:
        gloss.update(_GLOSS_WORD.findall(synset.definition))
        for pointer in synset.pointers:
            if pointer.symbol == ANTONYM:
                antonyms.add(files.synset(pointer.offset).words[pointer.word - 1])
    return _Entry(lemmas[0], frozenset(gloss - _EMPTY_WORDS), frozenset(antonyms))


@cache
def _reader() -> dict[str, PartOfSpeech]:
    folder = find_wordnet()
    return {name: PartOfSpeech(folder, name) for name in _PARTS_OF_SPEECH.values()}
