"""Why a classifier chose a tag: the words without which it would have been least sure."""

from heapq import nlargest
from math import log

from mtconn.classifier.features.occurrence import Occurrence
from mtconn.classifier.linear import LinearClassifier
from mtconn.classifier.model import Model, Probabilities
from mtconn.tagging.decisions import Policy, TagDecision
from mtconn.text.tokens import Sentence, unescape

_REACH = 12
_MOST_WORDS = 3
# In log-odds. A smaller loss is no reason.
_LEAST_LOSS = 0.1
_UNKNOWN_WORD = "xxx"
_LEAST_PROBABILITY = 1e-9


def telling_words(model: Model, line: str, decision: TagDecision) -> list[str]:
    """Each nearby word of a tokenised line is replaced in turn by an unknown one. The greatest losses come first.

    It gives none for a classifier that is slow, or that reads more than the words.
    """
    classifier = model.classifier
    if not isinstance(classifier, LinearClassifier) or classifier.needs - {"clusters"} or not decision.likeliest_tag:
        return []

    tag = decision.likeliest_tag
    policy = Policy(model.tag_set, thresholds={})

    def log_odds(answer: Probabilities) -> float:
        probability = policy.decide(decision.span, answer).tag_probabilities.get(tag, 0.0)
        return log(max(probability, _LEAST_PROBABILITY)) - log(max(1 - probability, _LEAST_PROBABILITY))

    sentence = Sentence.of(line)
    nearby = range(max(0, decision.start - _REACH), min(len(sentence.words), decision.end + _REACH))
    positions = [position for position in nearby if position not in decision.span.positions]
    variants = [sentence]
    for position in positions:
        words = [*sentence.words[:position], _UNKNOWN_WORD, *sentence.words[position + 1 :]]
        variants.append(Sentence(line, words))
    answers = classifier.predict([Occurrence(each, decision.span) for each in variants])
    whole, *others = map(log_odds, answers)
    # A word that stands there twice is named once.
    losses: dict[str, float] = {}
    for position, other in zip(positions, others, strict=True):
        word = unescape(sentence.tokens[position])
        losses[word] = max(losses.get(word, 0), whole - other)
    greatest = nlargest(_MOST_WORDS, losses, key=losses.__getitem__)
    return [word for word in greatest if losses[word] >= _LEAST_LOSS]
