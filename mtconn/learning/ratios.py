"""How well each translation goes with each tag, counted on held-out uses."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from mtconn.learning.sample import Sample
from mtconn.learning.senses import Sense, numbered
from mtconn.spotting.ratio_fit import UNLISTED

Mask = NDArray[np.bool_]

# A translation's share of tagged uses is drawn towards its sense's, as if by this many more uses.
_PRIOR_USES = 10
# Moses gives one table score little weight, so a plain ratio would seldom change its choice.
_POWER = 2
# A table entry with less weight than this gets no copy for the tag.
_LEAST_WEIGHT = 0.1


def ratios_of(
    phrases: Sequence[str], sample: Sample, senses: Sequence[Sense], tagged: Mapping[str, Mask]
) -> dict[str, dict[str, float]]:
    """A word's part of a `RatioFit`. `tagged` says, for each tag that is written, which uses get it.

    A tag's own translations all weigh 1, which leaves the choice among synonyms to the decoder. Any other
    weighs by how often its uses get the tag, against how often the tag's own do.
    """
    members = [sense.translations for sense in senses]
    truth = numbered(sample.labels, members)
    labels = np.array([label or UNLISTED for label in sample.labels])
    numbers = {sense.tag: number for number, sense in enumerate(senses)}
    table: dict[str, dict[str, float]] = {}
    for phrase in [*phrases, UNLISTED]:
        label = sample.full_spelling.get(phrase, UNLISTED)
        (sense,) = numbered([label], members)
        table[phrase] = {}
        for tag, has_tag in tagged.items():
            share = _share(has_tag[labels == label], prior=_share(has_tag[truth == sense], prior=0))
            ratio = 1.0 if sense == numbers[tag] else share / _share(has_tag[truth == numbers[tag]], prior=1)
            if (weight := round(min(ratio, 1.0) ** _POWER, 3)) >= _LEAST_WEIGHT:
                table[phrase][tag] = weight
    return table


def _share(has_tag: Mask, prior: float) -> float:
    return (int(has_tag.sum()) + _PRIOR_USES * prior) / (len(has_tag) + _PRIOR_USES)
