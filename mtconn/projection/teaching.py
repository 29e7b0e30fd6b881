"""A multilingual encoder that learns from English labels and projected ones, and a linear model that it teaches."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
from sklearn.feature_extraction import DictVectorizer

from mtconn.classifier.encoder import EncoderClassifier
from mtconn.classifier.fine_tuning import FineTuning, fine_tune
from mtconn.classifier.fitting import fit
from mtconn.classifier.linear import LinearClassifier
from mtconn.classifier.protocol import Classifier, best_class
from mtconn.classifier.recipes import Recipe
from mtconn.classifier.validation import vectors_of
from mtconn.corpora.example import TRAIN, LabelledOccurrence
from mtconn.corpora.labelled_corpus import LabelledCorpus
from mtconn.errors import MtconnError
from mtconn.features.occurrence import Occurrence
from mtconn.features.parsing import add_trees
from mtconn.files.display import progress
from mtconn.files.reading import in_chunks
from mtconn.projection.cascade import representative
from mtconn.text.connectives import Inventory
from mtconn.text.english import PDTB100
from mtconn.text.tags import NOT_CONNECTIVE

# An encoder is slow, so it labels only this many uses of each connective.
_TAUGHT_USES = 150
# A teacher's labels are cleaner than projected ones, and need less regularisation.
_STUDENT_STRENGTH = 0.3


def fit_encoder(
    examples: Sequence[LabelledOccurrence], recipe: Recipe, settings: FineTuning, english: LabelledCorpus | None
) -> EncoderClassifier:
    """Fine-tune on the projected labels, the cascade's likely negatives, and the English treebank if there is one."""
    treebank = _english_examples(english, recipe) if english else []
    return fine_tune([*_with_likely_negatives(examples, recipe), *treebank], [], recipe, settings)


def fit_student(examples: Sequence[LabelledOccurrence], recipe: Recipe, teacher: Classifier) -> LinearClassifier:
    """Fit a linear model to the teacher's labels for a sample of the examples."""
    if teacher.language != recipe.language or not set(recipe.connectives) <= set(teacher.connectives):
        raise MtconnError("the teacher lacks connectives of this projection; train it on the same projection file")
    if isinstance(teacher, EncoderClassifier):
        teacher = replace(teacher, batched=True)
    sample = _sample(examples)
    if "parse" in teacher.needs:
        add_trees([example.sentence for example in sample], recipe.language)
    taught = []
    for chunk in in_chunks(progress(sample, "teaching", "examples")):
        answers = teacher.predict([Occurrence(example.sentence, example.span) for example in chunk])
        taught += [example._replace(label=best_class(answer)) for example, answer in zip(chunk, answers, strict=True)]
    return fit(vectors_of(taught, recipe.groups), replace(recipe, strength=_STUDENT_STRENGTH))


def _with_likely_negatives(examples: Sequence[LabelledOccurrence], recipe: Recipe) -> list[LabelledOccurrence]:
    labelled = np.array([example.label != NOT_CONNECTIVE for example in examples])
    if not labelled.any():
        raise MtconnError("no projected label to learn from; check the projection file and --skip")
    # As in the linear model, each feature has a weight for its connective and one for all of them.
    features = (
        vector.features | {f"{vector.connective} {name}": value for name, value in vector.features.items()}
        for vector in vectors_of(examples, recipe.groups)
    )
    matrix = DictVectorizer().fit_transform(features)
    return list(compress(examples, representative(matrix, labelled, recipe.strength)))


def _english_examples(english: LabelledCorpus, recipe: Recipe) -> list[LabelledOccurrence]:
    """A word that both languages spell alike (German *also*) would pool their labels, so English does without it."""
    examples = english.corpus(Inventory(PDTB100), top_level=True).examples
    own_words = set(recipe.connectives)
    examples = [example for example in examples if example.split == TRAIN and example.span.connective not in own_words]
    if all(example.label == NOT_CONNECTIVE for example in examples):
        raise MtconnError(f"{english.paths[0]}: no labelled connective in the train split; check --format")
    return examples


def _sample(examples: Sequence[LabelledOccurrence]) -> list[LabelledOccurrence]:
    """Some uses of each connective, in the order of their sentences, so that one reading serves several."""
    uses: Counter[str] = Counter()
    sample = []
    for example in random.Random(0).sample(examples, len(examples)):
        uses[example.span.connective] += 1
        if uses[example.span.connective] <= _TAUGHT_USES:
            sample.append(example)
    return sorted(sample, key=lambda example: example.document)
