"""Projection against a target-language treebank: Tables 4 to 6 of Li, Carpuat and Nenkova (2014)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from mtconn.classifier.fitting import FeatureVector, fit
from mtconn.classifier.linear import LinearClassifier
from mtconn.classifier.protocol import best_class
from mtconn.classifier.recipes import Recipe
from mtconn.classifier.scoring import Prediction, best_sense, scores_of
from mtconn.classifier.validation import cross_validate, label_counts, predict, vectors_of
from mtconn.corpora.example import TRAIN, UNUSED, Corpus, corpus_of
from mtconn.corpora.labelled_corpus import LabelledCorpus
from mtconn.errors import MtconnError
from mtconn.features.groups import needs_of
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
            table(
                ["binary F1", CASCADE, SUPERVISED],
                [(name, *scores.values()) for name, scores in self.relations.items()],
                digits=3,
            ),
        ]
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
    examples, recipe = projected_examples(projection, groups, skip)
    documents = [document for document in gold.documents(recipe.language) if document.split != UNUSED]
    corpus = corpus_of(documents, Inventory(recipe.connectives, recipe.language), True, count_unlisted=True)
    scored = _Scored(corpus, split, gold)
    trees = _add_missing_trees(corpus, recipe)
    rows, answers = [], {}
    for name, chosen in progress(list(_feature_sets(recipe.groups, ablate)), "evaluating", "feature sets"):
        projected, labelled = vectors_of(examples, chosen), vectors_of(corpus.examples, chosen)
        own = replace(recipe, groups=chosen)
        answers = {
            BASELINE: _answers(fit(projected, own), labelled),
            CASCADE: _answers(fit_cascade(projected, own), labelled),
            SUPERVISED: cross_validate(labelled, folds, _supervised(own)),
        }
        rows += [scored.scores(name, system, predictions) for system, predictions in answers.items()]
    relations = {}
    for relation in sorted({example.label for example in corpus.examples} - {NOT_CONNECTIVE}):
        binary = {
            CASCADE: _answers(_fit_binary(relation, partial(fit, recipe=recipe), projected), labelled),
            SUPERVISED: cross_validate(labelled, folds, partial(_fit_binary, relation, _supervised(recipe))),
        }
        relations[relation] = {name: scored.binary_f1(relation, answers[name], binary[name]) for name in binary}
    if split not in (ALL, TRAIN):
        inventory = gold_inventory([document for document in documents if document.split == TRAIN], recipe.language)
        own_list = corpus_of(documents, inventory, True, count_unlisted=True)
        own_answers = _from_train_split(own_list, replace(recipe, connectives=inventory.connectives))
        rows.append(_Scored(own_list, split, gold).scores("all", TRAIN_SPLIT, own_answers))
    candidates = scored.kept(answers[CASCADE])
    connectives = sum(prediction.gold != NOT_CONNECTIVE for prediction in candidates)
    return ProjectionReport(split, len(candidates), connectives, scored.missed, corpus.unplaced, trees, rows, relations)


class _Scored:
    """Scores answers to all of a corpus's examples on one split of it."""

    def __init__(self, corpus: Corpus, split: str, source: LabelledCorpus) -> None:
        self._wanted = [split in (ALL, example.split) for example in corpus.examples]
        self.missed = sum(split in (ALL, own) for _, own in corpus.missed)
        if not any(self._wanted):
            raise MtconnError(f"{source.paths[0]}: no candidate in split {split}; check --splits and --format")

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


def _add_missing_trees(corpus: Corpus, recipe: Recipe) -> str:
    if "parse" not in needs_of(recipe.groups):
        return "none needed"
    sentences = [example.sentence for example in corpus.examples]
    given = all(sentence.tree for sentence in sentences)
    add_trees(sentences, recipe.language)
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


def _from_train_split(corpus: Corpus, recipe: Recipe) -> list[Prediction]:
    _add_missing_trees(corpus, recipe)
    vectors = vectors_of(corpus.examples, recipe.groups)
    training = [i for i, example in zip(vectors, corpus.examples, strict=True) if example.split == TRAIN]
    return _answers(_supervised(recipe)(training), vectors)
