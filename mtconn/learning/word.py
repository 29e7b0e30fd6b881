"""Learning one word: its senses, a classifier for them, and whether tagging it helps."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from mtconn.classifier.learnt import WordWeights
from mtconn.learning.evidence import Evidence
from mtconn.learning.ratios import ratios_of
from mtconn.learning.results import Example, SenseReport, WordReport, example_of
from mtconn.learning.sample import Sample
from mtconn.learning.senses import Sense, find_senses
from mtconn.learning.trial import Trial
from mtconn.spotting.lexicon import Translation
from mtconn.spotting.linked_phrases import LinkedPhrases
from mtconn.text.tags import NOT_CONNECTIVE

# A tag that is written less often than this on held-out lines is not worth its table entries.
_FEWEST_TAGGED = 5
_EXAMPLES = 2


class KeptWord(NamedTuple):
    """A word's part of a model. `ratios` is as in `RatioFit`."""

    tags: list[str]
    threshold: float
    weights: WordWeights
    translations: list[Translation]
    ratios: dict[str, dict[str, float]]


class LearntWord(NamedTuple):
    """`kept` is None for a word that the model leaves alone."""

    report: WordReport
    kept: KeptWord | None = None


def learn_word(evidence: Evidence, word_classes: Mapping[str, str]) -> LearntWord:
    """A word's report and, if it gains, its part of the model. Any worker gives the same."""
    # With several threads, sums are rounded in an order that depends on the machine.
    with threadpool_limits(1):
        return _learn(evidence, Sample(evidence, word_classes))


def _learn(evidence: Evidence, sample: Sample) -> LearntWord:
    senses = find_senses(sample)
    described = [SenseReport(tag, {name: sample.counts[name] for name in own}) for tag, own in senses]
    report = WordReport(evidence.word, evidence.total, len(sample.uses), senses=described)
    if not senses:
        return LearntWord(replace(report, dropped="no translation is linked to it often enough"))
    if len(senses) == 1:
        return LearntWord(replace(report, dropped=f"one sense ({', '.join(senses[0].translations[:3])})"))

    trial = Trial(sample, senses)
    gain = trial.best_gain()
    report = replace(report, tagged=gain.tagged, better=gain.better, worse=gain.worse)
    tagged_as = trial.tags(gain.threshold)
    written = {number: tag for number, (tag, _) in enumerate(senses) if np.sum(tagged_as == number) >= _FEWEST_TAGGED}
    if not gain.is_clear:
        why = f"no clear gain on held-out lines ({gain.better} better, {gain.worse} worse)"
        return LearntWord(replace(report, dropped=why))
    if len(written) < 2:
        return LearntWord(replace(report, dropped="the context shows only one of its senses"))

    phrases = list(evidence.translations)
    described = [
        replace(sense, written=number in written, examples=_examples(sample, phrases, trial, number))
        for number, sense in enumerate(described)
    ]
    kept = KeptWord(
        list(written.values()),
        gain.threshold,
        sample.train([*(sense.tag for sense in senses), NOT_CONNECTIVE], trial.truth),
        _translations(sample, senses),
        ratios_of(phrases, sample, senses, {tag: tagged_as == number for number, tag in written.items()}),
    )
    return LearntWord(replace(report, senses=described, threshold=gain.threshold), kept)


def _translations(sample: Sample, senses: Sequence[Sense]) -> list[Translation]:
    return [
        Translation(sample.word, sample.spellings(name), (sense.tag,), count=sample.counts[name])
        for sense in senses
        for name in sense.translations
    ]


def _examples(sample: Sample, phrases: list[str], trial: Trial, sense: int) -> list[Example]:
    """Typical uses of a sense: those in the middle of the better half, by held-out probability."""
    own = np.flatnonzero(trial.truth == sense)
    surest_first = own[np.argsort(-trial.probabilities[own, sense], kind="stable")]
    finder = LinkedPhrases(phrases)
    examples: list[Example] = []
    for index in surest_first[len(own) // 4 :]:
        (source, target, links), span = sample.uses[index]
        hit = finder.linked(span, target, links)
        assert hit, "a use has a sense only through a linked phrase"
        example = example_of(source, (span.start, span.end), target, (hit.start, hit.end))
        if example not in examples:
            examples.append(example)
        if len(examples) == _EXAMPLES:
            break
    return examples
