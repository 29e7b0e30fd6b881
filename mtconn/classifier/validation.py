"""From examples to instances, and from instances to predictions on data held out from training."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from mtconn.classifier.fitting import Instance, folds
from mtconn.classifier.model import BIAS, Model
from mtconn.classifier.scoring import Counts, Prediction
from mtconn.corpora.example import Example
from mtconn.features.groups import GROUPS
from mtconn.features.occurrence import Occurrence
from mtconn.files.display import progress

# The connective's own bias is hardly regularised, so that rare ones keep their usual sense.
_BIAS_VALUE = 3.0


def instances_of(examples: Iterable[Example], groups: Sequence[str], oracle: bool = False) -> list[Instance]:
    """Extract features. With `oracle`, clauses are the treebank's own where it has them."""
    instances = []
    for example in progress(examples, "features", "examples"):
        occurrence = Occurrence(example.sentence, example.candidate, example.arguments if oracle else None)
        features = {feature: GROUPS[name].weight for name in groups for feature in GROUPS[name].extract(occurrence)}
        features[BIAS] = _BIAS_VALUE
        instances.append(Instance(example.document, example.candidate.connective, features, example.label))
    return instances


def label_counts(instances: Iterable[Instance]) -> Counts:
    """How often each connective has each label."""
    counts: Counts = defaultdict(Counter)
    for instance in instances:
        counts[instance.connective][instance.label] += 1
    return counts


def predict(model: Model, instances: Iterable[Instance], training: Counts) -> list[Prediction]:
    """The model's answers. `training` has the counts behind the commonest-class baseline."""
    return [
        Prediction(i.connective, i.label, model.probabilities(i.connective, i.features), training[i.connective])
        for i in instances
    ]


def cross_validate(
    instances: Sequence[Instance], count: int, learn: Callable[[list[Instance]], Model]
) -> list[Prediction]:
    """Pooled answers from folds by document, in the order of the instances."""
    answers: dict[int, Prediction] = {}
    for train, test in progress(folds([instance.document for instance in instances], count), "validating", "folds"):
        training = [instances[index] for index in train]
        predictions = predict(learn(training), (instances[index] for index in test), label_counts(training))
        answers.update(zip(test, predictions, strict=True))
    return [answers[index] for index in range(len(instances))]
