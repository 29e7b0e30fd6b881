"""A word's senses: groups of its translations, each named after the commonest."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtconn.learning.grouping import Group, merge_synonyms
from mtconn.learning.regression import Numbers, held_out_probabilities
from mtconn.learning.sample import Sample
from mtconn.text.tags import NOT_CONNECTIVE, is_safe_tag

# Contexts are described by how they predict this many of the commonest translations.
_TELLING_TRANSLATIONS = 10
_FOLDS = 2


class Sense(NamedTuple):
    """Translations, the commonest first, and the tag that stands for them."""

    tag: str
    translations: list[str]


def find_senses(sample: Sample) -> list[Sense]:
    """The senses, the commonest first. A rare translation that is like no other belongs to none."""
    translations = [translation for translation, _ in sample.counts.most_common()]
    numbers = numbered(sample.labels, [[translation] for translation in translations])
    telling = min(len(translations), _TELLING_TRANSLATIONS)
    predicted = held_out_probabilities(sample.features, np.minimum(numbers, telling), telling + 1, _FOLDS)
    groups = []
    for number, translation in enumerate(translations):
        contexts = predicted[numbers == number].sum(axis=0)
        groups.append(Group([translation], sample.counts[translation], contexts, sample.sources[translation]))

    senses: list[Sense] = []
    for group in merge_synonyms(groups, sample.word):
        own = sorted(group.translations, key=translations.index)
        senses.append(Sense(tag_name(own[0], [sense.tag for sense in senses]), own))
    return senses


def numbered(labels: Sequence[str | None], classes: Sequence[Sequence[str]]) -> Numbers:
    """The number of the class that holds each label. Any other label gets the number after the last."""
    numbers: dict[str | None, int] = {label: number for number, members in enumerate(classes) for label in members}
    return np.array([numbers.get(label, len(classes)) for label in labels], dtype=np.intp)


def tag_name(translation: str, taken: Sequence[str]) -> str:
    """`alors que` gives `ALORS-QUE`. A number follows a name that is taken or reserved."""
    name = re.sub(r"[ '-]+", "-", translation.upper()).strip("-")
    if not is_safe_tag(name):
        name = "SENSE"
    return f"{name}-{len(taken) + 1}" if name == NOT_CONNECTIVE or name in taken else name
