"""Grouping a connective's translations into senses, so that no tag parts synonyms.

Two translations are one sense if they are forms of one word, if they translate back alike, or if the source
context does not tell them apart.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from math import sqrt

import numpy as np
from scipy.stats import rankdata

from mtconn.learning.regression import Floats, Numbers

# How often a classifier ranks the uses of two senses rightly, at least. Guessing gives 0.5.
_LEAST_SEPARATION = 0.8
# From this overlap of the other source words that they stand for, two translations are synonyms wherever they stand.
_SYNONYM_LIKENESS = 0.6
_FEWEST_SOURCES = 10
_SHORTEST_STEM = 4
_LONGEST_ENDING = 3
# The log odds by which a rare translation's contexts must point to one sense.
_LEAST_EVIDENCE = 3.0
_SMALLEST_PROBABILITY = 1e-6


@dataclass(frozen=True)
class Group:
    """Translations that count as one sense.

    `uses` are their rows in a table of held-out probabilities, and `columns` their classes there.
    `sources` counts the other source words that they stand for, anywhere in the corpus.
    """

    translations: list[str]
    uses: Numbers
    columns: list[int]
    sources: Counter[str]

    def __add__(self, other: "Group") -> "Group":
        return Group(
            self.translations + other.translations,
            np.concatenate([self.uses, other.uses]),
            self.columns + other.columns,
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


def merge_synonyms(groups: Sequence[Group], probabilities: Floats) -> list[Group]:
    """The senses among these groups. The two that are most alike are merged, until all differ."""
    senses = list(groups)
    while len(senses) > 1:
        pairs = combinations(range(len(senses)), 2)
        distances = {(a, b): _distance(senses[a], senses[b], probabilities) for a, b in pairs}
        first, second = min(distances, key=distances.__getitem__)
        if distances[first, second] >= 1:
            break
        senses[first] += senses.pop(second)
    return senses


def sense_of_rare(rare: Group, senses: Sequence[Group], probabilities: Floats) -> int | None:
    """The number of the sense that a translation belongs to, if it has too few uses to be a class of its own."""
    for number, sense in enumerate(senses):
        if _share_a_word(rare, sense):
            return number
    predicted = np.column_stack([_probability_of(sense, probabilities, rare.uses) for sense in senses])
    priors = np.array([len(sense.uses) for sense in senses])
    evidence = np.log(predicted / predicted.sum(axis=1, keepdims=True) * priors.sum() / priors).sum(axis=0)
    best = int(evidence.argmax())
    # Contexts that are just like the word's others give no evidence for any sense.
    rival = np.delete(evidence, best).max(initial=0)
    is_synonym = _likeness(rare.sources, senses[best].sources) >= _SYNONYM_LIKENESS
    return best if is_synonym or evidence[best] >= rival + _LEAST_EVIDENCE else None


def _distance(first: Group, second: Group, probabilities: Floats) -> float:
    """Below 1 for groups that are one sense."""
    if _share_a_word(first, second):
        return -1
    by_context = (_separation(first, second, probabilities) - 0.5) / (_LEAST_SEPARATION - 0.5)
    by_meaning = (1 - _likeness(first.sources, second.sources)) / (1 - _SYNONYM_LIKENESS)
    return min(by_context, by_meaning)


def _share_a_word(first: Group, second: Group) -> bool:
    """Whether a translation holds another (*avant de*, *avant*) or differs only in its ending (*seul*, *seules*)."""
    for one, other in product(first.translations, second.translations):
        if f" {one} " in f" {other} " or f" {other} " in f" {one} ":
            return True
        stem = max(length for length in range(len(one) + 1) if other.startswith(one[:length]))
        endings = one[stem:], other[stem:]
        if stem >= _SHORTEST_STEM and all(len(ending) <= _LONGEST_ENDING and " " not in ending for ending in endings):
            return True
    return False


def _separation(first: Group, second: Group, probabilities: Floats) -> float:
    """The area under the ROC curve, which unlike accuracy does not depend on how common each group is."""
    uses = np.concatenate([first.uses, second.uses])
    ranks = rankdata(_probability_of(first, probabilities, uses) / _probability_of(second, probabilities, uses))
    size = len(first.uses)
    return float(ranks[:size].mean() - (size + 1) / 2) / len(second.uses)


def _probability_of(group: Group, probabilities: Floats, uses: Numbers) -> Floats:
    summed: Floats = probabilities[np.ix_(uses, np.array(group.columns))].sum(axis=1) + _SMALLEST_PROBABILITY
    return summed


def _likeness(first: Counter[str], second: Counter[str]) -> float:
    """The Bhattacharyya coefficient: 1 for the same words in the same shares, 0 for no word in common."""
    if min(first.total(), second.total()) < _FEWEST_SOURCES:
        return 0.0
    return sum(sqrt(count * second[word]) for word, count in first.items()) / sqrt(first.total() * second.total())
