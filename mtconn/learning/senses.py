"""The senses among a word's sampled uses: groups of its translations, so that no tag parts synonyms.

Two translations are one sense if they are forms of one word, if they translate back alike, or if the source
context does not tell them apart.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations, product
from math import sqrt
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score

from mtconn.classifier.features.occurrence import Occurrence
from mtconn.classifier.fitting import Array, Round, cross_validate, fit_weights, folds, vectorise
from mtconn.classifier.linear import probabilities_of
from mtconn.classifier.recipes import ANY_LANGUAGE_GROUPS, Recipe
from mtconn.learning.corpus import Evidence
from mtconn.learning.translations import label_uses
from mtconn.text.tags import NOT_CONNECTIVE, is_safe_tag

# Only a frequent translation can found a sense.
_MOST_FOUNDERS = 10
_FEWEST_USES = 20
_SMALLEST_SHARE = 0.015
_FOLDS = 2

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
# Most uses with none of a word's senses are there because the aligner failed. Later rounds change no decision.
LEARNING_RECIPE = Recipe(
    (), ANY_LANGUAGE_GROUPS, "separate", strength=0.3, calibrated=False, weight_of_none=0.3, rounds=40
)


class LabelledUses:
    """`labels` has the translation of each of a word's sampled uses, if it has a known one, in its full spelling."""

    def __init__(self, evidence: Evidence) -> None:
        self.word = evidence.word
        self.uses = evidence.uses
        self.phrases = list(evidence.translations)
        as_written = label_uses(self.uses, self.phrases)
        self.full_spelling = _full_spellings(Counter(filter(None, as_written)))
        self.labels = [self.full_spelling[label] if label else None for label in as_written]
        self.counts = Counter(filter(None, self.labels))

    def spellings(self, translation: str) -> tuple[str, ...]:
        """A translation, and then its elided spellings."""
        elided = [spelling for spelling, full in self.full_spelling.items() if full == translation != spelling]
        return translation, *sorted(elided)


class Sample(LabelledUses):
    """`features` has a row for each use; `near_features` has only those that a phrase table sees too."""

    def __init__(self, evidence: Evidence, groups: Sequence[str], clusters: Mapping[str, str]) -> None:
        super().__init__(evidence)
        self.sources: dict[str, Counter[str]] = defaultdict(Counter)
        for spelling, translation in self.full_spelling.items():
            self.sources[translation] += evidence.translations[spelling]
            # Every translation stands for the word itself, so only the others tell.
            for own_word in self.word.split():
                del self.sources[translation][own_word]

        occurrences = [Occurrence(pair.source, span) for pair, span in self.uses]
        self.features = vectorise(occurrences, groups, clusters)
        self.near_features = vectorise(occurrences, ["near-words"], clusters)


def held_out_probabilities(matrix: Any, labels: Array, senses: int, count: int) -> Array:
    """Each use's probabilities by a classifier of the other folds. The last class is "none of these senses"."""

    def answer(each: Round) -> Array:
        weights = fit_weights(matrix[each.learnt], labels[each.learnt], senses, LEARNING_RECIPE)
        return probabilities_of(matrix[each.scored] @ weights)

    # A fold is a stretch of the corpus, so that one document seldom lies on both sides.
    stretches = [index * count // len(labels) for index in range(len(labels))]
    return np.array(cross_validate(folds(stretches, count), answer))


def numbered(labels: Sequence[str | None], classes: Sequence[Sequence[str]]) -> Array:
    """The number of the class that holds each label. Any other label gets the number after the last."""
    numbers: dict[str | None, int] = {label: number for number, members in enumerate(classes) for label in members}
    return np.array([numbers.get(label, len(classes)) for label in labels], dtype=np.intp)


def _full_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """For each translation, itself or the commonest one that it is an elided spelling of: *que* for *qu'*."""
    spellings = {}
    for translation in counts:
        stem = translation.removesuffix("'").rstrip()
        full = [other for other in counts if other[:-1] == stem and not other.endswith("'")]
        spellings[translation] = max(full, key=counts.__getitem__) if full and stem != translation else translation
    return spellings


class Sense(NamedTuple):
    tag: str
    translations: list[str]


def find_senses(sample: Sample) -> list[Sense]:
    """The senses, the commonest first. A rare translation that is like no other belongs to none."""
    translations = [translation for translation, _ in sample.counts.most_common()]
    fewest = max(_FEWEST_USES, _SMALLEST_SHARE * len(sample.uses))
    founders = [translation for translation in translations[:_MOST_FOUNDERS] if sample.counts[translation] >= fewest]
    members = _grouped(sample, translations, len(founders)) if len(founders) > 1 else [[name] for name in founders]

    senses: list[Sense] = []
    for own in sorted(members, key=lambda own: -sum(map(sample.counts.__getitem__, own))):
        own.sort(key=translations.index)
        senses.append(Sense(tag_name(own[0], [sense.tag for sense in senses]), own))
    return senses


def _grouped(sample: Sample, translations: list[str], founders: int) -> list[list[str]]:
    numbers = numbered(sample.labels, [[translation] for translation in translations])
    known = np.flatnonzero(numbers < len(translations))
    classes = np.minimum(numbers[known], founders)
    probabilities = held_out_probabilities(sample.features.matrix[known], classes, founders, _FOLDS)
    groups = [
        Synonyms([translation], np.flatnonzero(numbers[known] == number), [number], sample.sources[translation])
        for number, translation in enumerate(translations)
    ]
    senses = merge_synonyms(groups[:founders], probabilities)
    members = [list(sense.translations) for sense in senses]
    for rare in groups[founders:]:
        if (number := sense_of_rare(rare, senses, probabilities)) is not None:
            members[number] += rare.translations
    return members


def tag_name(translation: str, taken: Sequence[str]) -> str:
    """`alors que` gives `ALORS-QUE`. A number follows a name that is taken or reserved."""
    name = re.sub(r"[ '-]+", "-", translation.upper()).strip("-")
    if not is_safe_tag(name):
        name = "SENSE"
    return f"{name}-{len(taken) + 1}" if name == NOT_CONNECTIVE or name in taken else name


@dataclass(frozen=True)
class Synonyms:
    """Translations that count as one sense.

    `uses` are their rows in a table of held-out probabilities, and `columns` their classes there.
    `sources` counts the other source words that they stand for, anywhere in the corpus.
    """

    translations: list[str]
    uses: Array
    columns: list[int]
    sources: Counter[str]

    def __add__(self, other: "Synonyms") -> "Synonyms":
        return Synonyms(
            self.translations + other.translations,
            np.concatenate([self.uses, other.uses]),
            self.columns + other.columns,
            self.sources + other.sources,
        )


def merge_synonyms(groups: Sequence[Synonyms], probabilities: Array) -> list[Synonyms]:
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


def sense_of_rare(rare: Synonyms, senses: Sequence[Synonyms], probabilities: Array) -> int | None:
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


def _distance(first: Synonyms, second: Synonyms, probabilities: Array) -> float:
    """Below 1 for groups that are one sense."""
    if _share_a_word(first, second):
        return -1
    by_context = (_separation(first, second, probabilities) - 0.5) / (_LEAST_SEPARATION - 0.5)
    by_meaning = (1 - _likeness(first.sources, second.sources)) / (1 - _SYNONYM_LIKENESS)
    # *Depuis* and *depuis que* mean the same, but each has its own frame.
    is_longer_form = any(
        f" {one} " in f" {other} " for one, other in permutations([first.translations[0], second.translations[0]])
    )
    return by_context if is_longer_form else min(by_context, by_meaning)


def _share_a_word(first: Synonyms, second: Synonyms) -> bool:
    """Whether two translations differ only in their ending: *seul*, *seules*."""
    for one, other in product(first.translations, second.translations):
        stem = max(length for length in range(len(one) + 1) if other.startswith(one[:length]))
        endings = one[stem:], other[stem:]
        if stem >= _SHORTEST_STEM and all(len(ending) <= _LONGEST_ENDING and " " not in ending for ending in endings):
            return True
    return False


def _separation(first: Synonyms, second: Synonyms, probabilities: Array) -> float:
    """The area under the ROC curve, which unlike accuracy does not depend on how common each group is."""
    uses = np.concatenate([first.uses, second.uses])
    odds = _probability_of(first, probabilities, uses) / _probability_of(second, probabilities, uses)
    return float(roc_auc_score(np.arange(len(uses)) < len(first.uses), odds))


def _probability_of(group: Synonyms, probabilities: Array, uses: Array) -> Array:
    summed: Array = probabilities[np.ix_(uses, np.array(group.columns))].sum(axis=1) + _SMALLEST_PROBABILITY
    return summed


def _likeness(first: Counter[str], second: Counter[str]) -> float:
    """The Bhattacharyya coefficient: 1 for the same words in the same shares, 0 for no word in common."""
    if min(first.total(), second.total()) < _FEWEST_SOURCES:
        return 0.0
    return sum(sqrt(count * second[word]) for word, count in first.items()) / sqrt(first.total() * second.total())
