"""Grouping a connective's translations into senses, so that no tag parts synonyms.

Two translations are one sense if the source context cannot tell them apart, or if they translate back alike.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import sqrt

import numpy as np

from mtconn.learning.regression import Floats

# The share of probability by which the contexts of two senses differ at least.
_LEAST_DIFFERENCE = 0.2
# From this cosine of their other source words, two translations are synonyms wherever they stand.
_SYNONYM_LIKENESS = 0.6
# A translation that hardly ever stands for another word says nothing of its meaning that way.
_LEAST_OTHER_SHARE = 0.25
# Fewer uses than this are no evidence of a sense of its own.
_FEWEST_USES = 20
_SMALLEST_SHARE = 0.02


@dataclass
class Group:
    """Translations that count as one sense.

    `contexts` is the sum, over its uses, of what a classifier that had not seen them predicted.
    `sources` counts the source words that the translations stand for anywhere in the corpus.
    """

    translations: list[str]
    uses: int
    contexts: Floats
    sources: Counter[str]

    def __add__(self, other: "Group") -> "Group":
        return Group(
            self.translations + other.translations,
            self.uses + other.uses,
            self.contexts + other.contexts,
            self.sources + other.sources,
        )


def full_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """For each translation, itself or the commonest one that it is an elided spelling of: *que* for *qu'*."""
    spellings = {}
    for translation in counts:
        stem = translation.removesuffix("'").rstrip()
        full = [other for other in counts if other[:-1] == stem and not other.endswith("'")]
        spellings[translation] = max(full, key=counts.__getitem__) if full and stem != translation else translation
    return spellings


def merge_synonyms(groups: Sequence[Group], connective: str) -> list[Group]:
    """The senses among these groups, the commonest first."""
    fewest = max(_FEWEST_USES, _SMALLEST_SHARE * sum(group.uses for group in groups))
    own_words = set(connective.split())
    senses = list(groups)
    while len(senses) > 1:
        distances = {(a, b): _distance(senses[a], senses[b], own_words) for a, b in combinations(range(len(senses)), 2)}
        mergeable = [pair for pair, distance in distances.items() if distance < 1]
        if not mergeable:
            break
        first, second = min(mergeable, key=distances.__getitem__)
        senses[first] += senses.pop(second)
    return sorted((sense for sense in senses if sense.uses >= fewest), key=lambda sense: -sense.uses)


def _distance(first: Group, second: Group, own_words: set[str]) -> float:
    """Below 1 for groups that are one sense."""
    difference = float(np.abs(first.contexts / first.uses - second.contexts / second.uses).sum()) / 2
    likeness = _likeness(_other_sources(first, own_words), _other_sources(second, own_words))
    return min(difference / _LEAST_DIFFERENCE, (1 - likeness) / (1 - _SYNONYM_LIKENESS))


def _other_sources(group: Group, own_words: set[str]) -> Counter[str]:
    """All of a connective's translations translate back to it, so only the other source words tell."""
    others = Counter({word: count for word, count in group.sources.items() if word not in own_words})
    return others if others.total() >= _LEAST_OTHER_SHARE * group.sources.total() else Counter()


def _likeness(first: Counter[str], second: Counter[str]) -> float:
    shared = sum(count * second[word] for word, count in first.items() if word in second)
    if not shared:
        return 0.0
    return shared / sqrt(sum(count**2 for count in first.values()) * sum(count**2 for count in second.values()))
