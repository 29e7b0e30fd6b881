"""A classifier from projected labels alone (Li, Carpuat and Nenkova 2014, 5.1)."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from mtconn.arguments import check_list, check_type
from mtconn.classifier.fine_tuning import FineTuning
from mtconn.classifier.fitting import FeatureVector, fit
from mtconn.classifier.linear import LinearClassifier
from mtconn.classifier.model import Model, senses_as_tags
from mtconn.classifier.protocol import Classifier
from mtconn.classifier.recipes import Recipe
from mtconn.classifier.storage import load_model, model_file, save_model
from mtconn.classifier.validation import vectors_of
from mtconn.corpora.example import TRAIN, LabelledOccurrence
from mtconn.corpora.labelled_corpus import LabelledCorpus
from mtconn.errors import MtconnError
from mtconn.features.groups import needs_of
from mtconn.features.parsing import add_trees
from mtconn.files.display import progress
from mtconn.files.reading import StrPath
from mtconn.files.writing import protect_inputs
from mtconn.projection.cascade import cascade
from mtconn.projection.records import Record, read_projection
from mtconn.projection.teaching import fit_encoder, fit_student
from mtconn.text.connectives import Inventory
from mtconn.text.tags import NOT_CONNECTIVE

# These need nothing installed, in any language.
LIGHT_GROUPS = ("connective", "adjacent-marks", "mark-distances")
_USES_PER_CONNECTIVE = 3000
_STRENGTH = 0.03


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
    samples = _Samples({name.lower() for name in skip})
    for number, record in enumerate(progress(records, "reading")):
        samples.add(str(number), record, inventory)
    connectives = tuple(name for name in inventory.connectives if not (pruned and samples.is_mostly_skipped(name)))
    examples = [example for name in connectives for example in samples.of[name]]
    if parse:
        add_trees([example.sentence for example in examples], inventory.language)
    recipe = Recipe(connectives, tuple(groups), "shared", True, _STRENGTH, inventory.language, calibrated=False)
    return examples, recipe


class _Samples:
    """A random sample of each connective's uses, which keeps memory flat and the labelling rates true."""

    def __init__(self, skip: set[str]) -> None:
        self.of: dict[str, list[LabelledOccurrence]] = defaultdict(list)
        self._skip = skip
        self._chance = random.Random(0)
        self._seen: Counter[str] = Counter()
        self._labelled: Counter[str] = Counter()
        self._skipped: Counter[str] = Counter()

    def add(self, document: str, record: Record, inventory: Inventory) -> None:
        senses = {}
        for projected in record.connectives:
            if projected.target and projected.english.connective in self._skip:
                self._skipped[projected.target.connective] += 1
            elif projected.target:
                self._labelled[projected.target.connective] += 1
                senses[projected.target] = projected.sense
        for span in inventory.find(record.target.words):
            self._offer(LabelledOccurrence(document, TRAIN, record.target, span, senses.get(span, NOT_CONNECTIVE)))

    def is_mostly_skipped(self, connective: str) -> bool:
        """Such a word would hardly ever be tagged, and would only cost time."""
        return self._skipped[connective] > self._labelled[connective]

    def _offer(self, example: LabelledOccurrence) -> None:
        connective = example.span.connective
        sample = self.of[connective]
        self._seen[connective] += 1
        if len(sample) < _USES_PER_CONNECTIVE:
            sample.append(example)
        elif (slot := self._chance.randrange(self._seen[connective])) < len(sample):
            sample[slot] = example


def fit_cascade(vectors: Sequence[FeatureVector], recipe: Recipe) -> LinearClassifier:
    """Senses from the projected positives; discourse use by the cascade."""
    return fit(vectors, recipe, cascade(recipe.strength))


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
        classifier = fit_encoder(examples, recipe, fine_tuning, english)
    elif teaching:
        classifier = fit_student(examples, recipe, teaching)
    else:
        classifier = fit_cascade(vectors_of(examples, groups), recipe)
    save_model(Model(senses_as_tags(classifier), classifier), output)
