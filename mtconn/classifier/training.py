"""Training a classifier on a treebank, and scoring it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from mtconn.classifier.fitting import FeatureVector, fit
from mtconn.classifier.linear import LinearClassifier
from mtconn.classifier.model import Model
from mtconn.classifier.own_words import model_for, with_own_words
from mtconn.classifier.protocol import Classifier
from mtconn.classifier.recipes import RECIPES, Recipe
from mtconn.classifier.scoring import ClassifierReport, Counts, Prediction, scores_of
from mtconn.classifier.storage import load_model, save_model
from mtconn.classifier.thresholds import read_thresholds
from mtconn.classifier.validation import cross_validate, label_counts, predict, vectors_of
from mtconn.corpora.example import DEV, TEST, TRAIN, UNUSED, Corpus, LabelledOccurrence
from mtconn.corpora.labelled_corpus import LabelledCorpus
from mtconn.errors import MtconnError
from mtconn.features.groups import needs_of
from mtconn.features.occurrence import Occurrence
from mtconn.features.parsing import add_trees
from mtconn.features.translation import add_translation
from mtconn.files.reading import StrPath
from mtconn.files.writing import protect_inputs, write_lines
from mtconn.spotting.baseline import BaselineTranslations
from mtconn.spotting.lexicon import load_lexicon
from mtconn.text.connectives import Inventory
from mtconn.text.sentence import Sentence
from mtconn.text.tags import NOT_CONNECTIVE
from mtconn.text.tokens import as_moses_input

_DEFAULT_FOLDS = 5
_TOP_SENSES = {"COMPARISON", "CONTINGENCY", "EXPANSION", "TEMPORAL"}


@dataclass
class Training:
    """A recipe applied to a treebank.

    `extra` label files are always trained on and never scored. With `oracle`, features come from the
    treebank's own trees and clauses. `baseline` supplies the translation feature.
    """

    treebank: LabelledCorpus
    recipe: Recipe = RECIPES["eu"]
    extra: Sequence[StrPath] = ()
    oracle: bool = False
    baseline: BaselineTranslations | None = None

    def __post_init__(self) -> None:
        self.recipe = with_own_words(self.recipe, self.treebank)
        inventory = Inventory(self.recipe.connectives, self.recipe.language)
        self._corpus = self.treebank.corpus(inventory, self.recipe.top_level, self.recipe.language)
        self._extra = LabelledCorpus(self.extra).corpus(inventory).examples
        if not self._corpus.examples:
            names = ", ".join(map(str, self.treebank.paths))
            raise MtconnError(f"{names}: no labelled use of the connectives; check --format and the sense column")
        self._annotated: set[str | None] = set()

    def write_sentences(self, path: StrPath) -> None:
        """Write the lines whose translations a `BaselineTranslations` file must hold."""
        protect_inputs([path], self._inputs())
        write_lines(path, map(as_moses_input, (sentence.tokens for sentence in self._sentences())))

    def save(self, path: StrPath, thresholds: StrPath | None = None) -> None:
        """Train on all but the test split, and write the model with the thresholds of a file."""
        protect_inputs([path], [*self._inputs(), thresholds])
        classifier = self._fit(self._vectors(self.recipe, TRAIN, DEV), self.recipe)
        model = model_for(classifier, self.treebank, self.baseline)
        if thresholds:
            model = replace(model, thresholds=read_thresholds(thresholds, classifier.connectives))
        save_model(model, path)

    def report(self, folds: int | None = None, ablate: bool = False) -> ClassifierReport:
        """Scores on the test split, or by cross-validation if `folds` is given or there is no such split."""
        if not folds and not any(example.split == TEST for example in self._corpus.examples):
            folds = _DEFAULT_FOLDS
        method = f"{folds} folds by document" if folds else "Test split"
        report = ClassifierReport.of(
            f"{method}, {'oracle' if self.oracle else 'automatic'} features, {self.recipe.design} design",
            self._held_out(self.recipe, folds),
            label_counts(self._vectors(replace(self.recipe, groups=()), TRAIN, DEV)),
            missed := _missed(self._corpus, (TRAIN, DEV) if folds else (TEST,)),
            self._corpus.unplaced,
        )
        for group in self.recipe.groups if ablate else ():
            others = tuple(other for other in self.recipe.groups if other != group)
            for name, groups in ((f"without {group}", others), (f"{group} alone", (group,))):
                report.ablations[name] = scores_of(self._held_out(replace(self.recipe, groups=groups), folds), missed)
        return report

    def score(self, model: Model) -> ClassifierReport:
        """A trained model's scores on the test split, or on everything if there is none."""
        tested = (TEST,) if any(e.split == TEST for e in self._corpus.examples) else (TRAIN, DEV)
        counts = label_counts(self._vectors(replace(self.recipe, groups=()), TRAIN, DEV))
        method = "Test split" if tested == (TEST,) else "Whole corpus (the commonest class is its own)"
        predictions = self._predict(model.classifier, tested, counts)
        return ClassifierReport.of(method, predictions, counts, _missed(self._corpus, tested), self._corpus.unplaced)

    def _predict(self, classifier: Classifier, splits: tuple[str, ...], counts: Counts) -> list[Prediction]:
        self._annotate(classifier.needs)
        examples = [example for example in self._corpus.examples if example.split in splits]
        occurrences = [Occurrence(e.sentence, e.span, e.arguments if self.oracle else None) for e in examples]
        return [
            Prediction(example.span.connective, example.label, probabilities, counts[example.span.connective])
            for example, probabilities in zip(examples, classifier.predict(occurrences), strict=True)
        ]

    def _held_out(self, recipe: Recipe, folds: int | None) -> list[Prediction]:
        training = self._vectors(recipe, TRAIN, DEV)
        if folds:
            return cross_validate(training, folds, lambda part: self._fit(part, recipe))
        return predict(self._fit(training, recipe), self._vectors(recipe, TEST), label_counts(training))

    def _fit(self, vectors: list[FeatureVector], recipe: Recipe) -> LinearClassifier:
        return fit(vectors + vectors_of(self._extra, recipe.groups), recipe)

    def _vectors(self, recipe: Recipe, *splits: str) -> list[FeatureVector]:
        self._annotate(needs_of(recipe.groups))
        return vectors_of((e for e in self._corpus.examples if e.split in splits), recipe.groups, self.oracle)

    def _annotate(self, needs: Iterable[str | None]) -> None:
        missing = set(needs) - self._annotated
        self._annotated |= missing
        sentences = self._sentences() if missing else []
        if "parse" in missing:
            for sentence in () if self.oracle else sentences:
                sentence.tree = None
            add_trees(sentences, self.recipe.language)
        if "translation" in missing:
            baseline = self.baseline or BaselineTranslations()
            lexicon = load_lexicon(baseline.target)
            lines = [as_moses_input(sentence.tokens) for sentence in sentences]
            ((_, outputs),) = baseline.translate([lines], lambda line: line)
            for sentence, output in zip(sentences, outputs, strict=True):
                add_translation(sentence, output, lexicon)

    def _sentences(self) -> list[Sentence]:
        examples: list[LabelledOccurrence] = [*self._corpus.examples, *self._extra]
        return list({id(e.sentence): e.sentence for e in examples if e.split != UNUSED}.values())

    def _inputs(self) -> list[StrPath | None]:
        return [*self.treebank.paths, *self.extra, self.treebank.splits, self.baseline.file if self.baseline else None]


def score_model(
    name: StrPath, treebank: LabelledCorpus, baseline: BaselineTranslations | None = None
) -> ClassifierReport:
    """Score a shipped model or a model file on a treebank."""
    model = load_model(name)
    connectives = model.classifier.connectives
    classes = {name for connective in connectives for name in model.classifier.classes_of(connective)}
    top_level = classes <= {*_TOP_SENSES, NOT_CONNECTIVE}
    recipe = Recipe(connectives, (), top_level=top_level, language=model.language)
    return Training(treebank, recipe, baseline=baseline).score(model)


def _missed(corpus: Corpus, splits: tuple[str, ...]) -> int:
    return sum(split in splits for _, split in corpus.missed)
