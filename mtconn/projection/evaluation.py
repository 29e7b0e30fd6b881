"""Projection against a target-language treebank: Tables 4 to 6 of Li, Carpuat and Nenkova (2014)."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress

from mtconn.arguments import check_choice, check_count, check_type
from mtconn.classifier.fitting import FeatureVector, fit
from mtconn.classifier.linear import LinearClassifier
from mtconn.classifier.protocol import best_class
from mtconn.classifier.recipes import Recipe
from mtconn.classifier.scoring import Prediction, best_sense, scores_of
from mtconn.classifier.storage import load_model
from mtconn.classifier.validation import cross_validate, label_counts, predict, vectors_of
from mtconn.corpora.example import DEV, TEST, TRAIN, UNUSED, Corpus, Document, LabelledOccurrence, corpus_of
from mtconn.corpora.labelled_corpus import LabelledCorpus
from mtconn.errors import MtconnError
from mtconn.features.groups import needs_of
from mtconn.features.occurrence import Occurrence
from mtconn.features.parsing import add_trees
from mtconn.files.display import progress, share, table
from mtconn.files.reading import StrPath
from mtconn.projection.learning import LIGHT_GROUPS, fit_cascade, projected_examples
from mtconn.projection.supervised import gold_inventory
from mtconn.text.connectives import Inventory
from mtconn.text.tags import NOT_CONNECTIVE

PAPER_GROUPS = (
    *("connective", "categories", "depth", "pos-bigrams", "production-pairs"),
    *("adjacent-marks", "sequence-pairs", "ancestor-sizes", "characters"),
)
ALL = "all"
BASELINE, CASCADE, SUPERVISED, TRAIN_SPLIT = "baseline", "cascade", "supervised", "supervised, train split"
EVERY_CANDIDATE, MODEL = "every candidate", "model"
_SPLITS = (ALL, TRAIN, DEV, TEST)
_SUPERVISED_STRENGTH = 0.3
_OTHER = "OTHER"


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
    """`relations` has the F1 of each binary relation classifier by system. `trees` says where trees came from."""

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
    check_type("gold", gold, LabelledCorpus)
    check_choice("split", split, _SPLITS)
    examples, recipe = projected_examples(projection, groups, skip)
    documents = _documents(gold, recipe.language)
    corpus = _candidates(documents, Inventory(recipe.connectives, recipe.language))
    scored = _Scored(corpus, split, gold)
    trees = _add_missing_trees(corpus, needs_of(recipe.groups), recipe.language)
    rows = []
    for name, chosen in progress(list(_feature_sets(recipe.groups, ablate)), "evaluating", "feature sets"):
        systems = _Systems(examples, corpus, replace(recipe, groups=chosen), folds)
        rows += [scored.scores(name, system, answers) for system, answers in systems.answers.items()]
    # The last systems have every group.
    relations = {relation: systems.binary_f1(relation, scored) for relation in _relations(corpus)}
    if split not in (ALL, TRAIN):
        rows.append(_train_split_scores(documents, recipe, split, gold))
    return scored.report(trees, rows, relations)


def score_projected(model: StrPath, gold: LabelledCorpus, *, split: str = ALL) -> ProjectionReport:
    """Score a stored model as `evaluate_projection` scores its systems, beside taking every candidate."""
    check_type("gold", gold, LabelledCorpus)
    check_choice("split", split, _SPLITS)
    loaded = load_model(model)
    documents = _documents(gold, loaded.language)
    # An encoder is slow, so it reads only the split that is scored.
    wanted = [document for document in documents if split in (ALL, document.split)]
    corpus = _candidates(wanted, Inventory(loaded.classifier.connectives, loaded.language))
    corpus.unplaced = sum(document.unplaced for document in documents)
    scored = _Scored(corpus, split, gold)
    trees = _add_missing_trees(corpus, loaded.classifier.needs, loaded.language)
    answers = loaded.classifier.predict([Occurrence(example.sentence, example.span) for example in corpus.examples])
    predictions = [
        Prediction(example.span.connective, example.label, answer, Counter())
        for example, answer in zip(corpus.examples, answers, strict=True)
    ]
    every = [p._replace(probabilities={best_sense(p.probabilities): 1.0}) for p in predictions]
    rows = [scored.scores(ALL, EVERY_CANDIDATE, every), scored.scores(ALL, MODEL, predictions)]
    return scored.report(trees, rows, {})


class _Scored:
    """Scores answers to all of a corpus's examples on one split of it."""

    def __init__(self, corpus: Corpus, split: str, source: LabelledCorpus) -> None:
        self._corpus = corpus
        self._split = split
        self._wanted = [split in (ALL, example.split) for example in corpus.examples]
        self.missed = sum(split in (ALL, own) for _, own in corpus.missed)
        if not any(self._wanted):
            raise MtconnError(f"{source.paths[0]}: no candidate in split {split}; check --splits and --format")

    def report(
        self, trees: str, systems: list[SystemScores], relations: dict[str, dict[str, float | None]]
    ) -> ProjectionReport:
        labels = [example.label for example in compress(self._corpus.examples, self._wanted)]
        connectives = len(labels) - labels.count(NOT_CONNECTIVE)
        counts = len(labels), connectives, self.missed, self._corpus.unplaced
        return ProjectionReport(self._split, *counts, trees, systems, relations)

    def kept(self, predictions: list[Prediction]) -> list[Prediction]:
        return [prediction for prediction, wanted in zip(predictions, self._wanted, strict=True) if wanted]

    def scores(self, features: str, system: str, predictions: list[Prediction]) -> SystemScores:
        kept = self.kept(predictions)
        uses = [(p.gold != NOT_CONNECTIVE, best_class(p.probabilities) != NOT_CONNECTIVE) for p in kept]
        accuracy = share(sum(gold == answer for gold, answer in uses), len(uses))
        overall = scores_of(kept, self.missed)
        return SystemScores(
            features, system, accuracy, *_retrieval(uses), overall.accuracy, overall.sense_accuracy, overall.span_f1
        )

    def binary_f1(self, relation: str, uses: list[Prediction], senses: list[Prediction]) -> float | None:
        decisions = [
            (
                use.gold == relation,
                best_class(use.probabilities) != NOT_CONNECTIVE and best_sense(sense.probabilities) == relation,
            )
            for use, sense in zip(self.kept(uses), self.kept(senses), strict=True)
        ]
        return _retrieval(decisions)[2]


class _Systems:
    """The paper's three systems with one set of features, and their answers to a treebank's candidates."""

    def __init__(self, projected: list[LabelledOccurrence], gold: Corpus, recipe: Recipe, folds: int) -> None:
        self._projected = vectors_of(projected, recipe.groups)
        self._gold = vectors_of(gold.examples, recipe.groups)
        self._recipe = recipe
        self._folds = folds
        self.answers = {
            BASELINE: _answers(fit(self._projected, recipe), self._gold),
            CASCADE: _answers(fit_cascade(self._projected, recipe), self._gold),
            SUPERVISED: cross_validate(self._gold, folds, _supervised(recipe)),
        }

    def binary_f1(self, relation: str, scored: _Scored) -> dict[str, float | None]:
        """Table 6: each system's decision on use, followed by a classifier for this one relation."""
        projected = _fit_binary(relation, partial(fit, recipe=self._recipe), self._projected)
        learn_supervised = partial(_fit_binary, relation, _supervised(self._recipe))
        senses = {
            CASCADE: _answers(projected, self._gold),
            SUPERVISED: cross_validate(self._gold, self._folds, learn_supervised),
        }
        return {system: scored.binary_f1(relation, self.answers[system], senses[system]) for system in senses}


def _documents(gold: LabelledCorpus, language: str) -> list[Document]:
    return [document for document in gold.documents(language) if document.split != UNUSED]


def _candidates(documents: list[Document], inventory: Inventory) -> Corpus:
    return corpus_of(documents, inventory, top_level=True, count_unlisted=True)


def _relations(corpus: Corpus) -> list[str]:
    return sorted({example.label for example in corpus.examples} - {NOT_CONNECTIVE})


def _retrieval(decisions: list[tuple[bool, bool]]) -> tuple[float | None, float | None, float | None]:
    """Precision, recall and F1 of (gold, answer) pairs."""
    found, (true, claimed) = sum(map(all, decisions)), map(sum, zip(*decisions, strict=True))
    return share(found, claimed), share(found, true), share(2 * found, claimed + true)


def _feature_sets(groups: tuple[str, ...], ablate: bool) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The whole set comes last."""
    if ablate:
        yield "connective", ("connective",)
        yield from ((f"+ {group}", ("connective", group)) for group in groups if group != "connective")
    yield "all", groups


def _add_missing_trees(corpus: Corpus, needs: Collection[str | None], language: str) -> str:
    if "parse" not in needs:
        return "none needed"
    sentences = [example.sentence for example in corpus.examples]
    given = all(sentence.tree for sentence in sentences)
    add_trees(sentences, language)
    return "the treebank's own" if given else "derived from spaCy's dependency parse"


def _answers(model: LinearClassifier, vectors: list[FeatureVector]) -> list[Prediction]:
    return predict(model, vectors, label_counts([]))


def _supervised(recipe: Recipe) -> Callable[[list[FeatureVector]], LinearClassifier]:
    return partial(fit, recipe=replace(recipe, strength=_SUPERVISED_STRENGTH))


def _fit_binary(
    relation: str, learn: Callable[[list[FeatureVector]], LinearClassifier], vectors: list[FeatureVector]
) -> LinearClassifier:
    """One relation against the others, on connectives alone."""
    positives = (vector for vector in vectors if vector.label != NOT_CONNECTIVE)
    return learn([i if i.label == relation else i._replace(label=_OTHER) for i in positives])


def _train_split_scores(documents: list[Document], recipe: Recipe, split: str, gold: LabelledCorpus) -> SystemScores:
    """A supervised system that takes both its list and its labels from the train split."""
    inventory = gold_inventory([document for document in documents if document.split == TRAIN], recipe.language)
    corpus = _candidates(documents, inventory)
    _add_missing_trees(corpus, needs_of(recipe.groups), recipe.language)
    vectors = vectors_of(corpus.examples, recipe.groups)
    training = [vector for vector, example in zip(vectors, corpus.examples, strict=True) if example.split == TRAIN]
    model = _supervised(replace(recipe, connectives=inventory.connectives))(training)
    return _Scored(corpus, split, gold).scores(ALL, TRAIN_SPLIT, _answers(model, vectors))
