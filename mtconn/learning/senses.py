"""A word's senses: groups of its translations, each named after the commonest."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtconn.learning.grouping import Group, merge_synonyms, sense_of_rare
from mtconn.learning.regression import Numbers, held_out_probabilities
from mtconn.learning.sample import Sample
from mtconn.text.tags import NOT_CONNECTIVE, is_safe_tag

# Only a frequent translation can found a sense.
_MOST_FOUNDERS = 10
_FEWEST_USES = 20
_SMALLEST_SHARE = 0.015
_FOLDS = 2


class Sense(NamedTuple):
    """Translations, the commonest first, and the tag that stands for them."""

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
    probabilities = held_out_probabilities(
        sample.features[known], np.minimum(numbers[known], founders), founders + 1, _FOLDS
    )
    groups = [
        Group([translation], np.flatnonzero(numbers[known] == number), [number], sample.sources[translation])
        for number, translation in enumerate(translations)
    ]
    senses = merge_synonyms(groups[:founders], probabilities)
    members = [list(sense.translations) for sense in senses]
    for rare in groups[founders:]:
        if (number := sense_of_rare(rare, senses, probabilities)) is not None:
            members[number] += rare.translations
    return members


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
