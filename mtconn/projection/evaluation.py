"""Projection against a target-language treebank: Tables 4 to 6 of Li, Carpuat and Nenkova (2014)."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress

from sklearn.metrics import accuracy_score

from mtconn.classifier.features.groups import needs_of
from mtconn.classifier.features.syntax import add_trees
from mtconn.classifier.fitting import fit, folds
from mtconn.classifier.model import Classifier, best_class
from mtconn.classifier.recipes import Recipe
from mtconn.classifier.scoring import (
    Prediction,
    best_sense,
    held_out_predictions,
    predictions_of,
    retrieval_scores,
    scores_of,
)
from mtconn.classifier.storage import load_model
from mtconn.classifier.treebanks.documents import DEV, TEST, TRAIN, UNUSED, Document, LabelledOccurrence, examples_of
from mtconn.classifier.treebanks.labelled_corpus import LabelledCorpus
from mtconn.errors import MtconnError, check_choice, check_count, check_type
from mtconn.io.display import progress, table
from mtconn.io.lines import StrPath
from mtconn.projection.training import LIGHT_GROUPS, fit_cascade, projected_examples
from mtconn.text.connectives import GAP, Inventory, connective_name
from mtconn.text.tags import NOT_CONNECTIVE

PAPER_GROUPS = (
    "connective",
    "categories",
    "depth",
    "pos-bigrams",
    "production-pairs",
    "adjacent-marks",
    "sequence-pairs",
    "ancestor-sizes",
    "characters",
)
ALL = "all"
# The systems, as the report names them.
BASELINE = "baseline"
CASCADE = "cascade"
SUPERVISED = "supervised"
TRAIN_SPLIT = "supervised, train split"
EVERY_CANDIDATE = "every candidate"
MODEL = "model"

_SPLITS = (ALL, TRAIN, DEV, TEST)
_SUPERVISED_STRENGTH = 0.3
_OTHER = "OTHER"

_PRUNING_ROUNDS = 3


@dataclass
class SystemScores:
    """`use_*` score "connective or not" over the candidates; `span_f1` also counts connectives off the list."""

    features: str
    system: str
    use_accuracy: float | None
    use_precision: float | None
    use_recall: float | None
    use_f1: float | None
    five_way_accuracy: float | None
    sense_accuracy: float | None
    span_f1: float | None


@dataclass
class ProjectionReport:
    """Scores on one split of a treebank.

    `connectives` of its `candidates` are true ones, and `off_the_list` more true ones are no candidate.
    `unplaced` counts the treebank's spans that fit no token, and `trees` says where the trees came from.
    `relations` has, for each relation and system, the F1 of telling that relation from all else.
    """

    split: str
    candidates: int
    connectives: int
    off_the_list: int
    unplaced: int
    trees: str
    systems: list[SystemScores]
    relations: dict[str, dict[str, float | None]]

    def __str__(self) -> str:
        header = ["features", "system", "use accuracy", "P", "R", "F1", "5-way accuracy", "sense accuracy", "span F1"]
        sections = [
            f"Split {self.split}: {self.candidates} candidates, {self.connectives} of them connectives; "
            f"{self.off_the_list} more connectives are no candidate. Spans that fit no token, in the whole "
            f"corpus: {self.unplaced}. Trees: {self.trees}.",
            table(header, [list(vars(row).values()) for row in self.systems], digits=3),
        ]
        if self.relations:
            rows = [(name, *scores.values()) for name, scores in self.relations.items()]
            sections.append(table(["binary F1", CASCADE, SUPERVISED], rows, digits=3))
        return "\n\n".join(sections)


def evaluate_projection(
    projection: StrPath,
    gold: LabelledCorpus,
    *,
    groups: Sequence[str] = LIGHT_GROUPS,
    skip: Sequence[str] = (),
    split: str = ALL,
    folds: int = 10,
    ablate: bool = False,
) -> ProjectionReport:
    """Score the noisy-label baseline, the cascade and a cross-validated supervised system on one split or all.

    On a dev or test split, a system with the train split's labels and its own connective list is scored too.
    `ablate` adds the connective alone and with each other group.
    """
    check_count("folds", folds, least=2)
    projected, recipe = projected_examples(projection, groups, skip)
    documents = _documents(gold, recipe.language, split)
    test = _GoldTest(documents, Inventory(recipe.connectives, recipe.language), split, needs_of(groups))
    feature_sets = _ablations(groups) if ablate else {}
    feature_sets[ALL] = recipe.groups
    rows = []
    for features, chosen in progress(list(feature_sets.items()), "evaluating", "feature sets"):
        variant = replace(recipe, groups=chosen)
        fit_supervised = partial(fit, recipe=replace(variant, strength=_SUPERVISED_STRENGTH))
        answers = {
            BASELINE: predictions_of(fit(projected, variant), test.examples),
            CASCADE: predictions_of(fit_cascade(projected, variant), test.examples),
            SUPERVISED: test.cross_validated(folds, fit_supervised),
        }
        rows += [test.scores(features, system, predictions) for system, predictions in answers.items()]

    # Table 6: a classifier for one relation follows each system's answer to "connective or not".
    # The answers are those of the last feature set, which has all the features.
    supervised = replace(recipe, strength=_SUPERVISED_STRENGTH)
    relations = {}
    for relation in sorted({example.label for example in test.examples} - {NOT_CONNECTIVE}):
        senses = {
            CASCADE: predictions_of(_fit_binary(relation, recipe, projected), test.examples),
            SUPERVISED: test.cross_validated(folds, partial(_fit_binary, relation, supervised)),
        }
        relations[relation] = {name: test.binary_f1(relation, answers[name], senses[name]) for name in senses}
    if split not in (ALL, TRAIN):
        rows.append(_train_split_scores(documents, supervised, split))
    return test.report(rows, relations)


def _ablations(groups: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Named feature sets: the connective alone, and the connective with each other group."""
    feature_sets: dict[str, tuple[str, ...]] = {"connective": ("connective",)}
    for group in groups:
        if group != "connective":
            feature_sets[f"+ {group}"] = ("connective", group)
    return feature_sets


def score_projected(model: StrPath, gold: LabelledCorpus, *, split: str = ALL) -> ProjectionReport:
    """Score a stored model on a treebank, beside a baseline that takes every candidate for a connective."""
    loaded = load_model(model)
    documents = _documents(gold, loaded.language, split)
    # An encoder is slow, so it reads only the split that is scored.
    wanted = [document for document in documents if split in (ALL, document.split)]
    test = _GoldTest(wanted, loaded.inventory, split, loaded.classifier.needs)
    predictions = predictions_of(loaded.classifier, test.examples)
    all_accepted = [each._replace(probabilities={best_sense(each.probabilities): 1.0}) for each in predictions]
    rows = [test.scores(ALL, EVERY_CANDIDATE, all_accepted), test.scores(ALL, MODEL, predictions)]
    report = test.report(rows, relations={})
    return replace(report, unplaced=sum(document.unplaced for document in documents))


class _GoldTest:
    """A treebank's candidates. Answers are given for all of them, and scored on one split."""

    def __init__(self, documents: list[Document], inventory: Inventory, split: str, needs: Collection[str]) -> None:
        self._corpus = examples_of(documents, inventory, top_level=True, count_unlisted=True)
        self.examples = self._corpus.examples
        self._split = split
        self._is_scored = [split in (ALL, example.split) for example in self.examples]
        self._missed = sum(split in (ALL, its_split) for _document, its_split in self._corpus.missed)
        if not any(self._is_scored):
            raise MtconnError(f"the treebank has no candidate in split {split}; check --splits and --format")
        self._trees = "none needed"
        if "parse" in needs:
            sentences = [example.sentence for example in self.examples]
            has_trees = all(sentence.tree for sentence in sentences)
            self._trees = "the treebank's own" if has_trees else "derived from spaCy's dependency parse"
            add_trees(sentences, inventory.language)

    def cross_validated(self, count: int, learn: Callable[[list[LabelledOccurrence]], Classifier]) -> list[Prediction]:
        documents = [example.document for example in self.examples]
        return held_out_predictions(self.examples, folds(documents, count), learn)

    def scores(self, features: str, system: str, predictions: list[Prediction]) -> SystemScores:
        scored = list(compress(predictions, self._is_scored))
        is_connective = [prediction.gold != NOT_CONNECTIVE for prediction in scored]
        is_claimed = [best_class(prediction.probabilities) != NOT_CONNECTIVE for prediction in scored]
        accuracy = float(accuracy_score(is_connective, is_claimed))
        precision, recall, f1 = retrieval_scores(is_connective, is_claimed)
        overall = scores_of(scored, self._missed)
        return SystemScores(
            features,
            system,
            use_accuracy=accuracy,
            use_precision=precision,
            use_recall=recall,
            use_f1=f1,
            five_way_accuracy=overall.accuracy,
            sense_accuracy=overall.sense_accuracy,
            span_f1=overall.span_f1,
        )

    def binary_f1(self, relation: str, uses: list[Prediction], senses: list[Prediction]) -> float | None:
        """The F1 for one relation. `uses` say which candidates are connectives, and `senses` which have it."""
        gold = []
        answers = []
        for use, sense in compress(zip(uses, senses, strict=True), self._is_scored):
            gold.append(use.gold == relation)
            is_claimed = best_class(use.probabilities) != NOT_CONNECTIVE
            answers.append(is_claimed and best_sense(sense.probabilities) == relation)
        _precision, _recall, f1 = retrieval_scores(gold, answers)
        return f1

    def report(self, systems: list[SystemScores], relations: dict[str, dict[str, float | None]]) -> ProjectionReport:
        labels = [example.label for example in compress(self.examples, self._is_scored)]
        return ProjectionReport(
            split=self._split,
            candidates=len(labels),
            connectives=len(labels) - labels.count(NOT_CONNECTIVE),
            off_the_list=self._missed,
            unplaced=self._corpus.unplaced,
            trees=self._trees,
            systems=systems,
            relations=relations,
        )


def _documents(gold: LabelledCorpus, language: str, split: str) -> list[Document]:
    check_type("gold", gold, LabelledCorpus)
    check_choice("split", split, _SPLITS)
    return [document for document in gold.documents(language) if document.split != UNUSED]


def _fit_binary(relation: str, recipe: Recipe, examples: list[LabelledOccurrence]) -> Classifier:
    positives = [example for example in examples if example.label != NOT_CONNECTIVE]
    relabelled = [each if each.label == relation else each._replace(label=_OTHER) for each in positives]
    return fit(relabelled, recipe)


def _train_split_scores(documents: list[Document], recipe: Recipe, split: str) -> SystemScores:
    """A supervised system that takes both its list and its labels from the train split."""
    inventory = _gold_inventory([document for document in documents if document.split == TRAIN], recipe.language)
    test = _GoldTest(documents, inventory, split, needs_of(recipe.groups))
    learnt = [example for example in test.examples if example.split == TRAIN]
    classifier = fit(learnt, replace(recipe, connectives=inventory.connectives))
    return test.scores(ALL, TRAIN_SPLIT, predictions_of(classifier, test.examples))


def _gold_inventory(documents: Sequence[Document], language: str) -> Inventory:
    """The treebank's connectives. One is dropped if its matches more often hide a shorter one than are right."""
    names = set()
    for document in documents:
        words = document.words()
        names |= {connective_name(relation.connective, words, language) for relation in document.relations}
    inventory = Inventory((name for name in names if name.count(GAP) < 2), language)
    for _ in range(_PRUNING_ROUNDS):
        balance = _balance(documents, inventory)
        inventory = Inventory((name for name in inventory.connectives if balance[name] >= 0), language)
    return inventory


def _balance(documents: Sequence[Document], inventory: Inventory) -> Counter[str]:
    """A score for each connective: +1 for a match that is labelled, -1 for one that hides a labelled shorter one."""
    balance: Counter[str] = Counter()
    for document in documents:
        span_at = {at: set(relation.connective) for relation in document.relations for at in relation.connective}
        for sentence, offset in document.placed_sentences():
            for candidate in inventory.find(sentence.words):
                own = {offset + at for at in candidate.positions}
                spans = [span_at[at] for at in own if at in span_at]
                if own in spans:
                    balance[candidate.connective] += 1
                elif any(span < own for span in spans):
                    balance[candidate.connective] -= 1
    return balance
