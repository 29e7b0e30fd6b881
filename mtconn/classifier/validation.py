"""From examples to vectors, and from vectors to predictions on data held out from training."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from mtconn.classifier.fitting import FeatureVector, folds
from mtconn.classifier.linear import BIAS, LinearClassifier
from mtconn.classifier.scoring import Counts, Prediction
from mtconn.corpora.example import LabelledOccurrence
from mtconn.features.groups import GROUPS
from mtconn.features.occurrence import Occurrence
from mtconn.files.display import progress

# The connective's own bias is hardly regularised, so that rare ones keep their usual sense.
_BIAS_VALUE = 3.0


def vectors_of(
    examples: Iterable[LabelledOccurrence], groups: Sequence[str], oracle: bool = False
) -> list[FeatureVector]:
    """Extract features. With `oracle`, clauses are the treebank's own where it has them."""
    vectors = []
    for example in progress(examples, "features", "examples"):
        occurrence = Occurrence(example.sentence, example.span, example.arguments if oracle else None)
        features = {feature: GROUPS[name].weight for name in groups for feature in GROUPS[name].extract(occurrence)}
        features[BIAS] = _BIAS_VALUE
        vectors.append(FeatureVector(example.document, example.span.connective, features, example.label))
    return vectors


def label_counts(vectors: Iterable[FeatureVector]) -> Counts:
    """How often each connective has each label."""
    counts: Counts = defaultdict(Counter)
    for vector in vectors:
        counts[vector.connective][vector.label] += 1
    return counts


def predict(model: LinearClassifier, vectors: Iterable[FeatureVector], training: Counts) -> list[Prediction]:
    """The model's answers. `training` has the counts behind the commonest-class baseline."""
    return [
        Prediction(i.connective, i.label, model.probabilities(i.connective, i.features), training[i.connective])
        for i in vectors
    ]


def cross_validate(
    vectors: Sequence[FeatureVector], count: int, learn: Callable[[list[FeatureVector]], LinearClassifier]
) -> list[Prediction]:
    """Pooled answers from folds by document, in the order of the vectors."""
    answers: dict[int, Prediction] = {}
    for train, test in progress(folds([vector.document for vector in vectors], count), "validating", "folds"):
        training = [vectors[index] for index in train]
        predictions = predict(learn(training), (vectors[index] for index in test), label_counts(training))
        answers.update(zip(test, predictions, strict=True))
    return [answers[index] for index in range(len(vectors))]
