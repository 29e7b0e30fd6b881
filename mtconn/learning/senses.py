"""Finding a word's senses. A sense is a group of its translations, so that synonyms share one tag.

Two translations are one sense if they are forms of one word, if they translate back alike, or if the source
context does not tell them apart.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from math import sqrt
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score

from mtconn.classifier.features.occurrence import Occurrence
from mtconn.classifier.fitting import Array, Round, cross_validate, fit_weights, folds, vectorise
from mtconn.classifier.linear import probabilities_of
from mtconn.classifier.recipes import ANY_LANGUAGE_GROUPS, Recipe
from mtconn.learning.corpus import Evidence
from mtconn.learning.translations import is_part_of, label_uses
from mtconn.text.tags import NOT_CONNECTIVE, is_safe_tag

# Only a frequent translation can found a sense. A rarer one may join a sense afterwards.
_MOST_FOUNDERS = 10
_FEWEST_USES = 20
_SMALLEST_SHARE = 0.015
_FOLDS = 2

# Two senses differ if a classifier ranks their uses rightly this often.
_LEAST_SEPARATION = 0.8
_SEPARATION_BY_CHANCE = 0.5
# Two translations are synonyms if the other source words that they translate overlap this much.
_SYNONYM_LIKENESS = 0.6
_FEWEST_SOURCES = 10
# Two forms of one word share a stem of at least this many letters, and have short endings.
_SHORTEST_STEM = 4
_LONGEST_ENDING = 3
# The log odds by which a rare translation's contexts must point to one sense.
_LEAST_EVIDENCE = 3.0
_SMALLEST_PROBABILITY = 1e-6
# A use with none of the word's senses weighs little, because mostly the aligner has just failed there.
# More rounds would change no decision.
LEARNING_RECIPE = Recipe(
    (), ANY_LANGUAGE_GROUPS, "separate", strength=0.3, calibrated=False, weight_of_none=0.3, rounds=40
)


class LabelledUses:
    """A word's sampled uses, each labelled with its translation, or with None if it has no known one.

    A label is always the full spelling: *parce que* also stands for *parce qu'*.
    """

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
        spellings = {spelling for spelling, full in self.full_spelling.items() if full == translation}
        elided = sorted(spellings - {translation})
        return translation, *elided


class Sample(LabelledUses):
    """Labelled uses, with a row of `features` for each. `near_features` are those that a phrase table sees too.

    `sources` counts, for each translation, the other source words that it translates.
    """

    def __init__(self, evidence: Evidence, groups: Sequence[str], clusters: Mapping[str, str]) -> None:
        super().__init__(evidence)
        self.sources: dict[str, Counter[str]] = defaultdict(Counter)
        for spelling, translation in self.full_spelling.items():
            self.sources[translation] += evidence.translations[spelling]
            # Every translation stands for the word itself, so only the other words can tell two of them apart.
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
    spellings = {translation: translation for translation in counts}
    for translation in counts:
        stem = translation.removesuffix("'").rstrip()
        if stem == translation:
            continue
        full = [other for other in counts if other[:-1] == stem and not other.endswith("'")]
        if full:
            spellings[translation] = max(full, key=counts.__getitem__)
    return spellings


class Sense(NamedTuple):
    tag: str
    translations: list[str]


def find_senses(sample: Sample) -> list[Sense]:
    """The senses, the commonest first. A rare translation that is like no other belongs to none."""
    translations = [translation for translation, _ in sample.counts.most_common()]
    fewest = max(_FEWEST_USES, _SMALLEST_SHARE * len(sample.uses))
    founders = [translation for translation in translations[:_MOST_FOUNDERS] if sample.counts[translation] >= fewest]
    groups = _grouped(sample, translations, len(founders))

    def uses_of(group: list[str]) -> int:
        return sum(sample.counts[translation] for translation in group)

    senses: list[Sense] = []
    for group in sorted(groups, key=uses_of, reverse=True):
        group.sort(key=translations.index)
        tag = tag_name(group[0], taken=[sense.tag for sense in senses])
        senses.append(Sense(tag, group))
    return senses


def _grouped(sample: Sample, translations: list[str], founders: int) -> list[list[str]]:
    """Merge the first `founders` translations into senses, and then let each of the others join one."""
    if founders < 2:
        return [[founder] for founder in translations[:founders]]
    numbers = numbered(sample.labels, [[translation] for translation in translations])
    translated = np.flatnonzero(numbers < len(translations))
    # The rare translations share the last class.
    classes = np.minimum(numbers[translated], founders)
    probabilities = held_out_probabilities(sample.features.matrix[translated], classes, founders, _FOLDS)

    singles = []
    for number, translation in enumerate(translations):
        uses = np.flatnonzero(numbers[translated] == number)
        singles.append(Synonyms([translation], uses, [number], sample.sources[translation]))
    senses = merge_synonyms(singles[:founders], probabilities)
    groups = [list(sense.translations) for sense in senses]
    for rare in singles[founders:]:
        joined = sense_of_rare(rare, senses, probabilities)
        if joined is not None:
            groups[joined] += rare.translations
    return groups


def tag_name(translation: str, taken: Sequence[str]) -> str:
    """`alors que` gives `ALORS-QUE`. A number follows a name that is taken or reserved."""
    name = re.sub(r"[ '-]+", "-", translation.upper()).strip("-")
    if not is_safe_tag(name):
        name = "SENSE"
    if name == NOT_CONNECTIVE or name in taken:
        return f"{name}-{len(taken) + 1}"
    return name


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
    """The number of the sense that a rare translation joins, or None if it fits no sense."""
    for number, sense in enumerate(senses):
        if _share_a_word(rare, sense):
            return number
    predicted = np.column_stack([_probability_of(sense, probabilities, rare.uses) for sense in senses])
    shares = predicted / predicted.sum(axis=1, keepdims=True)
    sizes = np.array([len(sense.uses) for sense in senses])
    # How much likelier each sense is in these contexts than in the word's uses at large.
    lifts = shares * sizes.sum() / sizes
    evidence = np.log(lifts).sum(axis=0)
    best = int(evidence.argmax())
    # Ordinary contexts give an evidence of 0, so the best sense must beat that too.
    rival = np.delete(evidence, best).max(initial=0)
    is_synonym = _likeness(rare.sources, senses[best].sources) >= _SYNONYM_LIKENESS
    is_evident = evidence[best] >= rival + _LEAST_EVIDENCE
    return best if is_synonym or is_evident else None


def _distance(first: Synonyms, second: Synonyms, probabilities: Array) -> float:
    """How unlike two groups are. Each measure is scaled so that a distance below 1 means one sense."""
    if _share_a_word(first, second):
        return -1
    separation = _separation(first, second, probabilities)
    by_context = (separation - _SEPARATION_BY_CHANCE) / (_LEAST_SEPARATION - _SEPARATION_BY_CHANCE)
    one = first.translations[0]
    other = second.translations[0]
    # *Depuis* and *depuis que* mean the same, but each has its own frame. So only their contexts count.
    if is_part_of(one, other) or is_part_of(other, one):
        return by_context
    by_meaning = (1 - _likeness(first.sources, second.sources)) / (1 - _SYNONYM_LIKENESS)
    return min(by_context, by_meaning)


def _share_a_word(first: Synonyms, second: Synonyms) -> bool:
    pairs = product(first.translations, second.translations)
    return any(_differ_only_in_ending(one, other) for one, other in pairs)


def _differ_only_in_ending(one: str, other: str) -> bool:
    """True for *seul* and *seules*."""
    stem_length = max(length for length in range(len(one) + 1) if other.startswith(one[:length]))
    if stem_length < _SHORTEST_STEM:
        return False
    endings = one[stem_length:], other[stem_length:]
    return all(len(ending) <= _LONGEST_ENDING and " " not in ending for ending in endings)


def _separation(first: Synonyms, second: Synonyms, probabilities: Array) -> float:
    """The area under the ROC curve, which unlike accuracy does not depend on how common each group is."""
    uses = np.concatenate([first.uses, second.uses])
    odds = _probability_of(first, probabilities, uses) / _probability_of(second, probabilities, uses)
    is_first = np.arange(len(uses)) < len(first.uses)
    return float(roc_auc_score(is_first, odds))


def _probability_of(group: Synonyms, probabilities: Array, uses: Array) -> Array:
    cells = probabilities[np.ix_(uses, np.array(group.columns))]
    summed: Array = cells.sum(axis=1) + _SMALLEST_PROBABILITY
    return summed


def _likeness(first: Counter[str], second: Counter[str]) -> float:
    """The Bhattacharyya coefficient: 1 for the same words in the same shares, 0 for no word in common."""
    if min(first.total(), second.total()) < _FEWEST_SOURCES:
        return 0.0
    overlap = sum(sqrt(count * second[word]) for word, count in first.items())
    return overlap / sqrt(first.total() * second.total())
