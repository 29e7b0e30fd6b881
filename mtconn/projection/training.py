"""A classifier from projected labels alone (Li, Carpuat and Nenkova 2014, 5.1), or an encoder in its place.

A target connective without a projected label may still be one, since the translator may have left it implicit.
So the cascade learns from positive and unlabelled examples (Elkan and Noto 2008).
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, groupby
from typing import Any

import numpy as np
from scipy import sparse, special
from sklearn.svm import LinearSVC

from mtconn.classifier.features.groups import needs_of
from mtconn.classifier.features.syntax import add_trees
from mtconn.classifier.fitting import Array, fit, maxent, vectorise
from mtconn.classifier.linear import LinearClassifier
from mtconn.classifier.model import Classifier, Model
from mtconn.classifier.recipes import FineTuning, Recipe
from mtconn.classifier.storage import load_model, model_file, save_model
from mtconn.classifier.training import fine_tune, labelled_by
from mtconn.classifier.treebanks.documents import TRAIN, LabelledOccurrence
from mtconn.classifier.treebanks.labelled_corpus import LabelledCorpus
from mtconn.errors import MtconnError, check_list, check_type
from mtconn.io.display import progress
from mtconn.io.lines import StrPath
from mtconn.io.outputs import protect_inputs
from mtconn.io.scratch import Reservoir
from mtconn.projection.records import read_projection
from mtconn.text.connectives import PDTB100, Inventory
from mtconn.text.tags import NOT_CONNECTIVE, TagSet

# These need nothing installed, in any language.
LIGHT_GROUPS = ("connective", "adjacent-marks", "mark-distances")
_USES_PER_CONNECTIVE = 3000
_STRENGTH = 0.03

# Squared hinge loss estimates 2p - 1, which near the boundary is half the log-odds.
_MARGIN_TO_LOG_ODDS = 2
_SVM_STRENGTH = 0.01
_TINY = 1e-9

# An encoder is slow, so it labels only this many uses of each connective.
_TAUGHT_USES = 150
# A teacher's labels are cleaner than projected ones, and need less regularisation.
_STUDENT_STRENGTH = 0.3


def projected_examples(
    projection: StrPath, groups: Sequence[str], skip: Sequence[str] = (), *, pruned: bool = False
) -> tuple[list[LabelledOccurrence], Recipe]:
    """Uses of the harvested connectives, NOT_CONNECTIVE standing for unlabelled, and the recipe to learn them.

    `pruned` leaves out the connectives that mostly translate the English words `skip`.
    """
    check_list("groups", groups)
    check_list("skip", skip)
    parse = "parse" in needs_of(groups)
    inventory, records = read_projection(projection)
    skipped = {name.lower() for name in skip}
    # A sample of each connective's uses keeps memory flat, and the labelling rates true.
    samples = {name: Reservoir[LabelledOccurrence](_USES_PER_CONNECTIVE) for name in inventory.connectives}
    balance: Counter[str] = Counter()
    for number, record in enumerate(progress(records, "reading")):
        senses = {}
        for projected in record.connectives:
            if projected.target and projected.english.connective in skipped:
                balance[projected.target.connective] -= 1
            elif projected.target:
                balance[projected.target.connective] += 1
                senses[projected.target] = projected.sense
        for span in inventory.find(record.target.words):
            label = senses.get(span, NOT_CONNECTIVE)
            samples[span.connective].offer(LabelledOccurrence(str(number), TRAIN, record.target, span, label))
    connectives = tuple(name for name in inventory.connectives if not pruned or balance[name] >= 0)
    examples = [example for name in connectives for example in samples[name].sample()]
    if parse:
        add_trees([example.sentence for example in examples], inventory.language)
    recipe = Recipe(connectives, tuple(groups), "shared", True, _STRENGTH, inventory.language, calibrated=False)
    return examples, recipe


def train_projected(
    projection: StrPath,
    output: StrPath,
    *,
    groups: Sequence[str] = LIGHT_GROUPS,
    skip: Sequence[str] = (),
    fine_tuning: FineTuning | None = None,
    english: LabelledCorpus | None = None,
    teacher: StrPath | None = None,
) -> None:
    """Write a model for the target language of a projection file, without the labels of the English words `skip`.

    With `fine_tuning` it is an encoder, which also learns from the train split of the treebank `english`.
    With `teacher`, such an encoder's file, it is a linear model that learns the teacher's labels.
    """
    if fine_tuning:
        check_type("fine_tuning", fine_tuning, FineTuning)
    if english:
        check_type("english", english, LabelledCorpus)
    if fine_tuning and teacher:
        raise MtconnError("a teacher teaches a linear model; drop --encoder or --teacher")
    if english and not fine_tuning:
        raise MtconnError("only an encoder can learn from English; give --encoder too")
    protect_inputs([output], [projection, teacher and model_file(teacher), *(english.files if english else ())])
    teaching = load_model(teacher).classifier if teacher else None
    examples, recipe = projected_examples(projection, groups, skip, pruned=True)
    classifier: Classifier
    if fine_tuning:
        treebank = _english_examples(english, recipe) if english else []
        classifier = fine_tune([*_with_likely_negatives(examples, recipe), *treebank], [], recipe, fine_tuning)
    elif teaching:
        classifier = _fit_student(examples, recipe, teaching)
    else:
        classifier = fit_cascade(examples, recipe)
    save_model(Model(TagSet.of_senses(classifier.language, classifier.classes), classifier), output)


def fit_cascade(examples: Sequence[LabelledOccurrence], recipe: Recipe) -> LinearClassifier:
    """Senses from the projected positives. Discourse use by a linear SVM that sees each unlabelled example twice."""

    def usage(matrix: Any, labelled: Array) -> Array:
        _, chances = _chances_of_unlabelled(matrix, labelled, recipe)
        rows = sparse.vstack([matrix[labelled], matrix[~labelled], matrix[~labelled]]).tocsr()
        is_positive = np.arange(rows.shape[0]) < len(labelled)
        svm = LinearSVC(C=_SVM_STRENGTH, fit_intercept=False, dual=False)
        svm.fit(rows, is_positive, sample_weight=np.concatenate([np.ones(labelled.sum()), chances, 1 - chances]))
        return np.asarray(_MARGIN_TO_LOG_ODDS * svm.coef_[0])

    return fit(examples, recipe, usage)


def _chances_of_unlabelled(matrix: Any, labelled: Array, recipe: Recipe) -> tuple[float, Array]:
    """The estimated share of the positives that have a label, and each unlabelled example's chance of being one."""
    chance = special.expit(matrix @ np.diff(maxent(matrix, labelled.astype(int), 2, recipe)).ravel())
    rate, unlabelled = float(chance[labelled].mean()), chance[~labelled]
    return rate, np.clip((unlabelled / rate) * (1 - rate) / np.maximum(1 - unlabelled, _TINY), 0, 1)


def _fit_student(examples: Sequence[LabelledOccurrence], recipe: Recipe, teacher: Classifier) -> LinearClassifier:
    if teacher.language != recipe.language or not set(recipe.connectives) <= set(teacher.classes):
        raise MtconnError("the teacher lacks connectives of this projection; train it on the same projection file")
    by_connective = groupby(examples, key=lambda example: example.span.connective)
    sample = [example for _, own in by_connective for example in Reservoir(_TAUGHT_USES, own).sample()]
    if "parse" in teacher.needs:
        add_trees([example.sentence for example in sample], recipe.language)
    # In the order of their sentences, one reading serves several.
    sample.sort(key=lambda example: example.document)
    return fit(list(labelled_by(teacher, sample)), replace(recipe, strength=_STUDENT_STRENGTH))


def _with_likely_negatives(examples: Sequence[LabelledOccurrence], recipe: Recipe) -> list[LabelledOccurrence]:
    """The labelled examples, and as large a share of the likely negatives as the positives have labels."""
    kept = np.array([example.label != NOT_CONNECTIVE for example in examples])
    if not kept.any():
        raise MtconnError("no projected label to learn from; check the projection file and --skip")
    if not kept.all():
        # The examples come grouped by connective. As in the linear model, a feature also has a weight for each.
        by_connective = groupby(examples, key=lambda example: example.span.connective)
        scopes = [examples, *(list(own) for _, own in by_connective)]
        shared, *own = (vectorise([each.occurrence for each in scope], recipe.groups, {}).matrix for scope in scopes)
        rate, chances = _chances_of_unlabelled(sparse.hstack([shared, sparse.block_diag(own)], "csr"), kept, recipe)
        kept[~kept] = np.random.default_rng(0).random(len(chances)) < rate * (1 - chances)
    return list(compress(examples, kept))


def _english_examples(english: LabelledCorpus, recipe: Recipe) -> list[LabelledOccurrence]:
    """A word that both languages spell alike (German *also*) would pool their labels, so English does without it."""
    examples = english.examples(Inventory(PDTB100), top_level=True).examples
    own_words = set(recipe.connectives)
    examples = [example for example in examples if example.split == TRAIN and example.span.connective not in own_words]
    if all(example.label == NOT_CONNECTIVE for example in examples):
        raise MtconnError(f"{english.paths[0]}: no labelled connective in the train split; check --format")
    return examples
