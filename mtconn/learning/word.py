"""Learning one word: its senses, a classifier for them, and whether tagging it helps.

The help is judged on held-out lines, against a stand-in for the baseline system. A phrase table and a language model
already know the neighbouring words, so the stand-in predicts a translation from those. Under a tag, it may choose
only among that tag's translations. It chooses at random and favours the likeliest, so gains are expected counts.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import sqrt
from typing import NamedTuple

import numpy as np

from mtconn.classifier.fitting import Array, fit_weights
from mtconn.classifier.linear import Weights
from mtconn.learning.corpus import Evidence
from mtconn.learning.report import Example, SenseReport, WordReport, example_of
from mtconn.learning.senses import LEARNING_RECIPE, Sample, Sense, find_senses, held_out_probabilities, numbered
from mtconn.learning.translations import linked_hits
from mtconn.lexicon.lexicon import UNLISTED, Translation
from mtconn.text.connectives import Inventory

# A tag that is written less often than this on held-out lines is not worth its table entries.
_FEWEST_TAGGED = 5
_EXAMPLES = 2
# A sense counts as a connective's if one of this many commonest translations is a listed connective.
_LEADING = 2

# A translation's share of tagged uses is drawn towards its sense's, as if by this many more uses.
_PRIOR_USES = 10
# Moses gives one table score little weight, so a plain ratio would seldom change its choice.
_POWER = 2
# A table entry with less weight than this gets no copy for the tag.
_LEAST_WEIGHT = 0.1
UNTAGGED = -1
_FOLDS = 3
# The stand-in chooses among this many of the commonest translations, and the commonest of each sense.
_BASELINE_TRANSLATIONS = 8
# The stand-in picks by this power of the probabilities.
_LEANING = 2
_TINY = 1e-12
_THRESHOLDS = (0.9, 0.8, 0.7, 0.6, 0.5)
# A user minds a spoilt translation more than a missed mend.
_COST_OF_WORSE = 2
# Better must lead worse by this many standard deviations, taking each change as the toss of a fair coin.
_LEAST_LEAD = 2
# A smaller gain for each use does not pay for the chance changes that any tag brings.
_LEAST_WORTH = 0.005


class Gain(NamedTuple):
    """What one threshold does to the held-out `uses`.

    Of those that it has `tagged`, `better` ones gain the corpus's own translation and `worse` ones lose it.
    """

    threshold: float
    uses: int
    tagged: int
    better: int
    worse: int

    @property
    def worth(self) -> int:
        return self.better - _COST_OF_WORSE * self.worse

    @property
    def is_clear(self) -> bool:
        has_lead = self.better - self.worse >= _LEAST_LEAD * sqrt(self.better + self.worse)
        return has_lead and self.worth >= _LEAST_WORTH * self.uses


class Trial:
    """Tagging a word's held-out uses, and comparing the stand-in's choices with and without the tags.

    `truth` has the number of each use's sense, and `probabilities` its held-out prediction.
    In both, "none of these senses" comes after the senses.
    """

    def __init__(self, sample: Sample, senses: Sequence[Sense], may_write: Sequence[bool]) -> None:
        self._may_write = np.array([*may_write, False])
        members = [sense.translations for sense in senses]
        self.truth = numbered(sample.labels, members)
        self.probabilities = held_out_probabilities(sample.features.matrix, self.truth, len(senses), _FOLDS)

        commonest = [translation for translation, _ in sample.counts.most_common(_BASELINE_TRANSLATIONS)]
        choices = list(dict.fromkeys(commonest + [own[0] for own in members]))
        self._sense_of_choice = numbered(choices, members)
        self._right_choice = numbered(sample.labels, [[choice] for choice in choices])
        with_others = held_out_probabilities(sample.near_features.matrix, self._right_choice, len(choices), _FOLDS)
        # The last column is "another translation", which the stand-in cannot choose.
        preferences = with_others[:, :-1] ** _LEANING + _TINY
        self._baseline = preferences / preferences.sum(axis=1, keepdims=True)

    def tags(self, threshold: float) -> Array:
        """The sense that each use is tagged with, or UNTAGGED."""
        best = self.probabilities.argmax(axis=1)
        is_sure = self.probabilities.max(axis=1) >= threshold
        return np.where(self._may_write[best] & is_sure, best, UNTAGGED)

    def gain(self, threshold: float) -> Gain:
        tags = self.tags(threshold)
        tagged = np.flatnonzero(tags != UNTAGGED)
        baseline = self._baseline[tagged]
        is_allowed = self._sense_of_choice == tags[tagged, np.newaxis]
        is_right = np.arange(baseline.shape[1]) == self._right_choice[tagged, np.newaxis]
        # A pick that the tag allows stays. Any other is made again.
        allowed = baseline.sum(axis=1, where=is_allowed)
        allowed_and_right = baseline.sum(axis=1, where=is_allowed & is_right)
        better = (1 - allowed) * allowed_and_right / allowed
        worse = baseline.sum(where=is_right & ~is_allowed)
        return Gain(threshold, len(tags), len(tagged), round(better.sum()), round(worse))

    def best_gain(self) -> Gain:
        return max(map(self.gain, _THRESHOLDS), key=lambda gain: (gain.is_clear, gain.worth))


class LearntWord(NamedTuple):
    """A word's report, and what it adds to the model: `weights` for the classifier, and `translations`."""

    report: WordReport
    weights: Weights | None = None
    translations: Sequence[Translation] = ()


def learn_word(
    evidence: Evidence, groups: Sequence[str], clusters: Mapping[str, str], connectives: Inventory | None
) -> LearntWord:
    """With the target language's `connectives`, a sense is written only if one of those translates it."""
    sample = Sample(evidence, groups, clusters)
    senses = find_senses(sample)
    described = []
    for sense in senses:
        counts = {name: sample.counts[name] for name in sense.translations}
        described.append(SenseReport(sense.tag, counts))
    report = WordReport(evidence.word, evidence.total, len(sample.uses), senses=described)
    if not senses:
        return LearntWord(replace(report, dropped="no translation is linked to it often enough"))
    if len(senses) == 1:
        commonest = ", ".join(senses[0].translations[:3])
        return LearntWord(replace(report, dropped=f"one sense ({commonest})"))

    may_write = [not connectives or _is_connective(sense, connectives) for sense in senses]
    if sum(may_write) < 2:
        return LearntWord(replace(report, dropped="its other senses are no connectives"))

    trial = Trial(sample, senses, may_write)
    gain = trial.best_gain()
    report = replace(report, tagged=gain.tagged, better=gain.better, worse=gain.worse)
    if not gain.is_clear:
        why = f"no clear gain on held-out lines ({gain.better} better, {gain.worse} worse)"
        return LearntWord(replace(report, dropped=why))
    tagged_as = trial.tags(gain.threshold)
    written = [number for number in range(len(senses)) if np.sum(tagged_as == number) >= _FEWEST_TAGGED]
    if len(written) < 2:
        return LearntWord(replace(report, dropped="the context shows only one of its senses"))

    described = [
        replace(sense, written=number in written, examples=_examples(sample, trial, number))
        for number, sense in enumerate(described)
    ]
    weights = fit_weights(sample.features.matrix, trial.truth, len(senses), LEARNING_RECIPE)
    tagged = {number: tagged_as == number for number in written}
    return LearntWord(
        replace(report, senses=described, threshold=gain.threshold),
        sample.features.stored(weights),
        list(_weighted_translations(sample, senses, tagged)),
    )


def _is_connective(sense: Sense, connectives: Inventory) -> bool:
    return any(connectives.find(name.split()) for name in sense.translations[:_LEADING])


def _weighted_translations(
    sample: Sample, senses: Sequence[Sense], tagged: Mapping[int, Array]
) -> Iterator[Translation]:
    """The word's lexicon. `tagged` has, for the number of each written sense, which uses get its tag.

    A tag's own translations all weigh 1, which leaves the choice among synonyms to the decoder.
    Another translation weighs more, the more often its uses get the tag.
    """
    members = [sense.translations for sense in senses]
    truth = numbered(sample.labels, members)
    labels = np.array([label or UNLISTED for label in sample.labels])
    seen = [phrase for phrase in sample.phrases if phrase in sample.counts]
    for name in [*seen, UNLISTED]:
        (own_sense,) = numbered([name], members)
        weights = {}
        for number, has_tag in tagged.items():
            if number == own_sense:
                continue
            # Three shares of uses that get this tag: of its own sense, of the translation, and of the tag's sense.
            sense_share = _share(has_tag[truth == own_sense], prior=0)
            share = _share(has_tag[labels == name], prior=sense_share)
            full_share = _share(has_tag[truth == number], prior=1)
            ratio = min(share / full_share, 1.0)
            weight = round(ratio**_POWER, 3)
            if weight >= _LEAST_WEIGHT:
                weights[senses[number].tag] = weight
        own_tags = (senses[own_sense].tag,) if own_sense < len(senses) else ()
        if own_tags or weights:
            yield Translation(sample.word, sample.spellings(name), own_tags, count=sample.counts[name], weights=weights)


def _examples(sample: Sample, trial: Trial, sense: int) -> list[Example]:
    """Typical uses of a sense. The quarter that the classifier is surest of would flatter it, and is skipped."""
    own = np.flatnonzero(trial.truth == sense)
    surest_first = own[np.argsort(-trial.probabilities[own, sense], kind="stable")]
    examples: list[Example] = []
    for index in surest_first[len(own) // 4 :]:
        use = sample.uses[index]
        (hit,) = linked_hits([use], sample.phrases)
        assert hit, "a use has a sense only through a linked phrase"
        example = example_of(use, hit)
        if example not in examples:
            examples.append(example)
        if len(examples) == _EXAMPLES:
            break
    return examples


def _share(has_tag: Array, prior: float) -> float:
    """The share of these uses that have the tag, drawn towards `prior` if they are few."""
    return (int(has_tag.sum()) + _PRIOR_USES * prior) / (len(has_tag) + _PRIOR_USES)
