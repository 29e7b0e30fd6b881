"""Training a classifier on a treebank, and scoring it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mtconn.classifier.fitting import FeatureVector, fit
from mtconn.classifier.model import Model
from mtconn.classifier.recipes import RECIPES, Recipe
from mtconn.classifier.scoring import ClassifierReport, Prediction, scores_of
from mtconn.classifier.storage import load_model, save_model
from mtconn.classifier.thresholds import read_thresholds
from mtconn.classifier.validation import cross_validate, label_counts, predict, vectors_of
from mtconn.corpora.example import DEV, TEST, TRAIN, UNUSED, Corpus, LabelledOccurrence
from mtconn.corpora.labelled_corpus import LabelledCorpus
from mtconn.errors import MtconnError
from mtconn.features.groups import needs_of
from mtconn.features.parsing import add_trees
from mtconn.features.translation import BaselineTranslations, add_translation
from mtconn.files.reading import StrPath
from mtconn.files.writing import protect_inputs, write_lines
from mtconn.spotting.lexicon import load_lexicon
from mtconn.text.connectives import Inventory
from mtconn.text.sentence import Sentence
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
        self._needs = needs_of(self.recipe.groups)
        inventory = Inventory(self.recipe.connectives, self.recipe.language)
        self._corpus = self.treebank.corpus(inventory, self.recipe.top_level, self.recipe.language)
        self._extra = LabelledCorpus(self.extra).corpus(inventory).examples
        if not self._corpus.examples:
            names = ", ".join(map(str, self.treebank.paths))
            raise MtconnError(f"{names}: no labelled use of the connectives; check --format and the sense column")
        self._annotated = False

    def write_sentences(self, path: StrPath) -> None:
        """Write the lines whose translations a `BaselineTranslations` file must hold."""
        protect_inputs([path], self._inputs())
        write_lines(path, map(as_moses_input, (sentence.tokens for sentence in self._sentences())))

    def save(self, path: StrPath, thresholds: StrPath | None = None) -> None:
        """Train on all but the test split, and write the model with the thresholds of a file."""
        protect_inputs([path], [*self._inputs(), thresholds])
        model = self._fit(self._vectors(self.recipe, TRAIN, DEV), self.recipe)
        if thresholds:
            for connective, value in read_thresholds(thresholds, model.inventory.connectives).items():
                model.profiles[connective].threshold = value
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
        predictions = predict(model, self._vectors(self.recipe, *tested), counts)
        return ClassifierReport.of(method, predictions, counts, _missed(self._corpus, tested), self._corpus.unplaced)

    def _held_out(self, recipe: Recipe, folds: int | None) -> list[Prediction]:
        training = self._vectors(recipe, TRAIN, DEV)
        if folds:
            return cross_validate(training, folds, lambda part: self._fit(part, recipe))
        return predict(self._fit(training, recipe), self._vectors(recipe, TEST), label_counts(training))

    def _fit(self, vectors: list[FeatureVector], recipe: Recipe) -> Model:
        return fit(vectors + vectors_of(self._extra, recipe.groups), recipe)

    def _vectors(self, recipe: Recipe, *splits: str) -> list[FeatureVector]:
        if not self._annotated:
            self._annotate(self._sentences())
            self._annotated = True
        return vectors_of((e for e in self._corpus.examples if e.split in splits), recipe.groups, self.oracle)

    def _annotate(self, sentences: list[Sentence]) -> None:
        if "parse" in self._needs:
            for sentence in () if self.oracle else sentences:
                sentence.tree = None
            add_trees(sentences, self.recipe.language)
        if "translation" in self._needs:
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
    top_level = set(model.senses) <= _TOP_SENSES
    recipe = Recipe(model.inventory.connectives, model.groups, top_level=top_level, language=model.language)
    return Training(treebank, recipe, baseline=baseline).score(model)


def _missed(corpus: Corpus, splits: tuple[str, ...]) -> int:
    return sum(split in splits for _, split in corpus.missed)
