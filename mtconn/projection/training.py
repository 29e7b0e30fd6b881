"""Training a classifier on projected labels alone (Li, Carpuat and Nenkova 2014, 5.1): a linear one, or an encoder.

A target connective without a projected label may still be one, since the translator may have left it implicit.
So the *cascade* first estimates each unlabelled use's chance of being a connective, and then learns from those
chances (Elkan and Noto 2008).
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, groupby
from typing import Any, NamedTuple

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


class _Unlabelled(NamedTuple):
    """`labelling_rate` is the share of true connectives that have a label.

    `chances` has each unlabelled use's chance of being a connective.
    """

    labelling_rate: float
    chances: Array


def projected_examples(
    projection: StrPath, groups: Sequence[str], skip: Sequence[str] = (), *, pruned: bool = False
) -> tuple[list[LabelledOccurrence], Recipe]:
    """Uses of the harvested connectives, and the recipe to learn them. An unlabelled use has NOT_CONNECTIVE.

    The English words in `skip` give no labels. `pruned` also drops the connectives that mostly translate them.
    """
    check_list("groups", groups)
    check_list("skip", skip)
    parse = "parse" in needs_of(groups)
    inventory, records = read_projection(projection)
    skipped = {name.lower() for name in skip}
    # A sample of each connective's uses keeps memory flat, and the labelling rates true.
    samples = {name: Reservoir[LabelledOccurrence](_USES_PER_CONNECTIVE) for name in inventory.connectives}
    labelled_uses: Counter[str] = Counter()
    skipped_uses: Counter[str] = Counter()
    for number, record in enumerate(progress(records, "reading")):
        senses = {}
        for projected in record.connectives:
            if not projected.target:
                continue
            if projected.english.connective in skipped:
                skipped_uses[projected.target.connective] += 1
            else:
                labelled_uses[projected.target.connective] += 1
                senses[projected.target] = projected.sense
        for span in inventory.find(record.target.words):
            label = senses.get(span, NOT_CONNECTIVE)
            samples[span.connective].offer(LabelledOccurrence(str(number), TRAIN, record.target, span, label))
    connectives = inventory.connectives
    if pruned:
        connectives = tuple(name for name in connectives if labelled_uses[name] >= skipped_uses[name])
    examples = [example for name in connectives for example in samples[name].sample()]
    if parse:
        add_trees([example.sentence for example in examples], inventory.language)
    recipe = Recipe(
        connectives,
        tuple(groups),
        design="shared",
        top_level=True,
        strength=_STRENGTH,
        language=inventory.language,
        calibrated=False,
    )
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
    teacher_file = model_file(teacher) if teacher else None
    treebank_files = english.files if english else ()
    protect_inputs([output], [projection, teacher_file, *treebank_files])
    teaching = load_model(teacher).classifier if teacher else None
    examples, recipe = projected_examples(projection, groups, skip, pruned=True)
    classifier: Classifier
    if fine_tuning:
        treebank = _english_examples(english, recipe) if english else []
        trusted = _with_likely_negatives(examples, recipe)
        classifier = fine_tune([*trusted, *treebank], [], recipe, fine_tuning)
    elif teaching:
        classifier = _fit_student(examples, recipe, teaching)
    else:
        classifier = fit_cascade(examples, recipe)
    save_model(Model(TagSet.of_senses(classifier.language, classifier.classes), classifier), output)


def fit_cascade(examples: Sequence[LabelledOccurrence], recipe: Recipe) -> LinearClassifier:
    """Learn the senses from the labelled examples, and "connective or not" from all of them by a linear SVM."""

    def usage(matrix: Any, labelled: Array) -> Array:
        chances = _estimate_unlabelled(matrix, labelled, recipe).chances
        # Each unlabelled example appears twice: as a connective weighted by its chance, and as none by the rest.
        rows = sparse.vstack([matrix[labelled], matrix[~labelled], matrix[~labelled]]).tocsr()
        weights = np.concatenate([np.ones(labelled.sum()), chances, 1 - chances])
        is_positive = np.arange(rows.shape[0]) < len(labelled)
        svm = LinearSVC(C=_SVM_STRENGTH, fit_intercept=False, dual=False)
        svm.fit(rows, is_positive, sample_weight=weights)
        return np.asarray(_MARGIN_TO_LOG_ODDS * svm.coef_[0])

    return fit(examples, recipe, usage)


def _estimate_unlabelled(matrix: Any, labelled: Array, recipe: Recipe) -> _Unlabelled:
    """Elkan and Noto's estimates, from a classifier that predicts which examples have a label."""
    weights = maxent(matrix, labelled.astype(int), 2, recipe)
    log_odds = matrix @ np.diff(weights).ravel()
    chance_of_label = special.expit(log_odds)
    rate = float(chance_of_label[labelled].mean())
    predicted = chance_of_label[~labelled]
    connective_without_label = (predicted / rate) * (1 - rate)
    without_label = np.maximum(1 - predicted, _TINY)
    return _Unlabelled(rate, np.clip(connective_without_label / without_label, 0, 1))


def _by_connective(examples: Sequence[LabelledOccurrence]) -> list[list[LabelledOccurrence]]:
    """The examples must come grouped by connective, as `projected_examples` gives them."""
    return [list(own) for _, own in groupby(examples, key=lambda example: example.span.connective)]


def _fit_student(examples: Sequence[LabelledOccurrence], recipe: Recipe, teacher: Classifier) -> LinearClassifier:
    if teacher.language != recipe.language or not set(recipe.connectives) <= set(teacher.classes):
        raise MtconnError("the teacher lacks connectives of this projection; train it on the same projection file")
    sample = []
    for own in _by_connective(examples):
        sample += Reservoir(_TAUGHT_USES, own).sample()
    if "parse" in teacher.needs:
        add_trees([example.sentence for example in sample], recipe.language)
    # The encoder reads a sentence only once if its uses come together.
    sample.sort(key=lambda example: example.document)
    return fit(list(labelled_by(teacher, sample)), replace(recipe, strength=_STUDENT_STRENGTH))


def _with_likely_negatives(examples: Sequence[LabelledOccurrence], recipe: Recipe) -> list[LabelledOccurrence]:
    """The labelled examples, and a sample of those that are probably no connective.

    The sample is drawn at the labelling rate, which keeps the true balance between the two kinds.
    """
    kept = np.array([example.label != NOT_CONNECTIVE for example in examples])
    if not kept.any():
        raise MtconnError("no projected label to learn from; check the projection file and --skip")
    if not kept.all():
        # As in the linear model, a feature has one shared weight and one for each connective.
        shared = _features_of(examples, recipe)
        separate = sparse.block_diag([_features_of(own, recipe) for own in _by_connective(examples)])
        matrix = sparse.hstack([shared, separate], "csr")
        rate, chances = _estimate_unlabelled(matrix, kept, recipe)
        draws = np.random.default_rng(0).random(len(chances))
        kept[~kept] = draws < rate * (1 - chances)
    return list(compress(examples, kept))


def _features_of(examples: Sequence[LabelledOccurrence], recipe: Recipe) -> Any:
    return vectorise([example.occurrence for example in examples], recipe.groups, {}).matrix


def _english_examples(english: LabelledCorpus, recipe: Recipe) -> list[LabelledOccurrence]:
    """The examples of an English treebank's train split."""
    examples = english.examples(Inventory(PDTB100), top_level=True).examples
    # A word that both languages spell alike (German *also*) would pool their labels, so the English one is left out.
    own_words = set(recipe.connectives)
    examples = [example for example in examples if example.split == TRAIN and example.span.connective not in own_words]
    if all(example.label == NOT_CONNECTIVE for example in examples):
        raise MtconnError(f"{english.paths[0]}: no labelled connective in the train split; check --format")
    return examples
