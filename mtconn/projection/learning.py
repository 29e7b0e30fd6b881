"""A classifier from projected labels alone (Li, Carpuat and Nenkova 2014, 5.1)."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from mtconn.classifier.fitting import FeatureVector, fit
from mtconn.classifier.linear import LinearClassifier
from mtconn.classifier.model import Model, senses_as_tags
from mtconn.classifier.recipes import Recipe
from mtconn.classifier.storage import save_model
from mtconn.classifier.validation import vectors_of
from mtconn.corpora.example import TRAIN, LabelledOccurrence
from mtconn.features.groups import needs_of
from mtconn.features.parsing import add_trees
from mtconn.files.display import progress
from mtconn.files.reading import StrPath
from mtconn.files.writing import protect_inputs
from mtconn.projection.cascade import cascade
from mtconn.projection.records import read_projection
from mtconn.text.tags import NOT_CONNECTIVE

# These need nothing installed, in any language.
LIGHT_GROUPS = ("connective", "adjacent-marks", "mark-distances")
# A random sample of each connective's uses keeps memory flat and the labelling rates true.
_USES_PER_CONNECTIVE = 3000
_STRENGTH = 0.03


def projected_examples(
    projection: StrPath, groups: Sequence[str], skip: Sequence[str] = ()
) -> tuple[list[LabelledOccurrence], Recipe]:
    """Uses of the harvested connectives, NOT_CONNECTIVE standing for unlabelled, and the recipe to learn them."""
    parse = "parse" in needs_of(groups)
    inventory, records = read_projection(projection)
    chance = random.Random(0)
    seen: Counter[str] = Counter()
    samples: dict[str, list[LabelledOccurrence]] = defaultdict(list)
    for number, record in enumerate(progress(records, "reading")):
        senses = {p.target: p.sense for p in record.connectives if p.english.connective not in skip}
        for candidate in inventory.find(record.target.words):
            example = LabelledOccurrence(
                str(number), TRAIN, record.target, candidate, senses.get(candidate, NOT_CONNECTIVE)
            )
            sample = samples[candidate.connective]
            seen[candidate.connective] += 1
            if len(sample) < _USES_PER_CONNECTIVE:
                sample.append(example)
            elif (slot := chance.randrange(seen[candidate.connective])) < len(sample):
                sample[slot] = example
    examples = [example for sample in samples.values() for example in sample]
    if parse:
        add_trees([example.sentence for example in examples], inventory.language)
    language = inventory.language
    return examples, Recipe(inventory.connectives, tuple(groups), "shared", True, _STRENGTH, language, calibrated=False)


def fit_cascade(vectors: Sequence[FeatureVector], recipe: Recipe) -> LinearClassifier:
    """Senses from the projected positives; discourse use by the cascade."""
    return fit(vectors, recipe, cascade(recipe.strength))


def train_projected(
    projection: StrPath, output: StrPath, *, groups: Sequence[str] = LIGHT_GROUPS, skip: Sequence[str] = ()
) -> None:
    """Write a model for the target language of a projection file, without the labels of the English words `skip`."""
    protect_inputs([output], [projection])
    examples, recipe = projected_examples(projection, groups, skip)
    classifier = fit_cascade(vectors_of(examples, groups), recipe)
    save_model(Model(senses_as_tags(classifier), classifier), output)
