"""Training a classifier on a treebank, and scoring it."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property

from mtconn.arguments import check_choice, check_count, check_list, check_type
from mtconn.classifier import trials
from mtconn.classifier.fine_tuning import FineTuning, fine_tune
from mtconn.classifier.fitting import fit
from mtconn.classifier.model import Model
from mtconn.classifier.own_words import common_language, model_for, with_own_words
from mtconn.classifier.protocol import Classifier, Probabilities
from mtconn.classifier.recipes import RECIPES, Recipe
from mtconn.classifier.scoring import ClassifierReport, Counts, Prediction, genre_reports, scores_of
from mtconn.classifier.storage import load_model, save_model
from mtconn.classifier.thresholds import read_thresholds
from mtconn.classifier.trials import Round, Trial
from mtconn.classifier.validation import label_counts, vectors_of
from mtconn.corpora.example import DEV, TEST, TRAIN, UNUSED, LabelledOccurrence
from mtconn.corpora.gum import genre_of
from mtconn.corpora.labelled_corpus import LabelledCorpus
from mtconn.errors import MtconnError
from mtconn.features.groups import needs_of
from mtconn.features.occurrence import Occurrence
from mtconn.features.parsing import add_trees
from mtconn.features.translation import add_translation
from mtconn.files.display import progress
from mtconn.files.reading import StrPath
from mtconn.files.writing import protect_inputs, write_lines
from mtconn.spotting.baseline import BaselineTranslations
from mtconn.spotting.labels import read_labels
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
    With `fine_tuning`, an encoder takes the place of the recipe's features. With `context`, a sentence is read
    after the one before it.
    """

    treebank: LabelledCorpus
    recipe: Recipe = RECIPES["eu"]
    extra: Sequence[StrPath] = ()
    oracle: bool = False
    baseline: BaselineTranslations | None = None
    _: KW_ONLY
    fine_tuning: FineTuning | None = None
    context: bool = False

    def __post_init__(self) -> None:
        check_type("treebank", self.treebank, LabelledCorpus)
        check_type("recipe", self.recipe, Recipe)
        check_list("extra", self.extra)
        if self.fine_tuning is not None and not isinstance(self.fine_tuning, FineTuning):
            raise MtconnError(f"fine_tuning is {self.fine_tuning!r}; give FineTuning(name)")
        if self.fine_tuning and self.oracle:
            raise MtconnError("an encoder reads no trees or clauses; drop --oracle")
        self.recipe = recipe = with_own_words(self.recipe, self.treebank)
        common_language(self.extra, recipe.language)
        inventory = Inventory(recipe.connectives, recipe.language)
        self._corpus = self.treebank.corpus(inventory, recipe.top_level, recipe.language, self.context)
        self._examples = self._corpus.examples
        self._extra = LabelledCorpus(self.extra).corpus(inventory).examples
        if not self._examples:
            names = ", ".join(map(str, self.treebank.paths))
            raise MtconnError(f"{names}: no labelled use of the connectives; check --format and the sense column")
        for path in self.extra:
            if not any(row.sense for row in read_labels(path)):
                raise MtconnError(f"{path}: no row has a sense; label some, or leave the file out")
        self._learnable = trials.indices_of(self._examples, TRAIN, DEV)
        self._annotated: set[str | None] = set()

    def write_sentences(self, path: StrPath) -> None:
        """Write the lines whose translations a `BaselineTranslations` file must hold."""
        protect_inputs([path], self._inputs())
        write_lines(path, map(as_moses_input, (sentence.tokens for sentence in self._sentences())))

    def save(self, path: StrPath, thresholds: StrPath | None = None) -> None:
        """Train on all but the test split, and write the model with the thresholds of a file."""
        protect_inputs([path], [*self._inputs(), thresholds])
        if thresholds:
            read_thresholds(thresholds, self.recipe.connectives)  # a slip should not wait for the training
        if self.fine_tuning:
            classifier = self._encoder
        else:
            self._annotate(needs_of(self.recipe.groups))
            examples = [*self._at(self._learnable), *self._extra]
            classifier = fit(vectors_of(examples, self.recipe.groups, self.oracle), self.recipe)
        model = model_for(classifier, self.treebank, self.baseline)
        if thresholds:
            model = replace(model, thresholds=read_thresholds(thresholds, classifier.connectives))
        save_model(model, path)

    def report(
        self, folds: int | None = None, ablate: bool = False, *, on: str | None = None, by_genre: bool = False
    ) -> ClassifierReport:
        """Scores `on` the dev or test split, or by cross-validation: over `folds` of documents, or `by_genre`.

        The default is the test split. Without one it is five folds, or for an encoder the documents that it held out.
        """
        if ablate and self.fine_tuning:
            raise MtconnError("an encoder has no feature groups; drop --ablate")
        trial = self._trial(folds, on, by_genre)
        features = "oracle features" if self.oracle else "automatic features"
        reader = f"encoder {self.fine_tuning.encoder}" if self.fine_tuning else features
        predictions = self._held_out(trial, self.recipe)
        report = self._report(f"{trial.method}, {reader}, {self.recipe.design} design", predictions, trial.splits)
        if by_genre:
            genres = [genre_of(example.document) for each in trial.rounds for example in self._at(each.scored)]
            report.genres = genre_reports(genres, predictions)
        for group in self.recipe.groups if ablate else ():
            others = tuple(other for other in self.recipe.groups if other != group)
            for name, groups in ((f"without {group}", others), (f"{group} alone", (group,))):
                predictions = self._held_out(trial, replace(self.recipe, groups=groups))
                report.ablations[name] = scores_of(predictions, report.missed)
        return report

    def score(self, model: Model, on: str | None = None) -> ClassifierReport:
        """A trained model's scores `on` a split. The default is the test split, or everything if there is none."""
        if on or trials.indices_of(self._examples, TEST):
            trial = self._trial(None, on, by_genre=False)
        else:
            everything = Round(self._learnable, self._learnable)
            trial = Trial("Whole corpus (the commonest class is its own)", [everything], (TRAIN, DEV))
        (only,) = trial.rounds
        predictions = self._predictions(only, self._answers(model.classifier, only.scored))
        return self._report(trial.method, predictions, trial.splits)

    def _trial(self, folds: int | None, on: str | None, by_genre: bool) -> Trial:
        if sum(map(bool, (folds, on, by_genre))) > 1:
            raise MtconnError("give only one of --folds, --on and --by-genre")
        if folds:
            check_count("folds", folds, least=2)
            return trials.by_document(self._examples, folds)
        if by_genre:
            return trials.by_genre(self._examples)
        if on or trials.indices_of(self._examples, TEST):
            check_choice("split", on or TEST, (DEV, TEST))
            return trials.on_split(self._examples, on or TEST)
        if not self.fine_tuning:
            return trials.by_document(self._examples, _DEFAULT_FOLDS)
        held_out = trials.for_calibration(self._examples, self._learnable)
        if not held_out.scored:
            raise MtconnError("one document leaves none to score the encoder on; add more, or use --no-report")
        return Trial("Documents held out for calibration", [held_out], ())

    def _report(self, method: str, predictions: list[Prediction], splits: tuple[str, ...]) -> ClassifierReport:
        missed = sum(split in splits for _, split in self._corpus.missed)
        return ClassifierReport.of(method, predictions, self._counts(self._learnable), missed, self._corpus.unplaced)

    def _held_out(self, trial: Trial, recipe: Recipe) -> list[Prediction]:
        """The answers of models that did not learn from what they answer, round after round."""
        if not self.fine_tuning:
            return self._held_out_linear(trial, recipe)
        predictions = []
        for each in trial.rounds:
            # The encoder that `save` writes has learnt from neither split, so one long run serves both.
            encoder = self._encoder if len(trial.rounds) == 1 else self._fine_tuned(each.learnt)
            predictions += self._predictions(each, self._answers(encoder, each.scored))
        return predictions

    def _held_out_linear(self, trial: Trial, recipe: Recipe) -> list[Prediction]:
        self._annotate(needs_of(recipe.groups))
        used = sorted({index for each in trial.rounds for index in (*each.learnt, *each.scored)})
        vectors = dict(zip(used, vectors_of(self._at(used), recipe.groups, self.oracle), strict=True))
        extra = vectors_of(self._extra, recipe.groups)
        predictions = []
        for each in progress(trial.rounds, "validating", "folds"):
            classifier = fit([vectors[index] for index in each.learnt] + extra, recipe)
            scored = [vectors[index] for index in each.scored]
            answers = [classifier.probabilities(vector.connective, vector.features) for vector in scored]
            predictions += self._predictions(each, answers)
        return predictions

    @cached_property
    def _encoder(self) -> Classifier:
        return self._fine_tuned(self._learnable)

    def _fine_tuned(self, pool: list[int]) -> Classifier:
        assert self.fine_tuning
        learnt, held_out = trials.for_calibration(self._examples, pool)
        return fine_tune([*self._at(learnt), *self._extra], self._at(held_out), self.recipe, self.fine_tuning)

    def _answers(self, classifier: Classifier, indices: list[int]) -> list[Probabilities]:
        self._annotate(classifier.needs)
        return classifier.predict(
            [Occurrence(e.sentence, e.span, e.arguments if self.oracle else None) for e in self._at(indices)]
        )

    def _predictions(self, scored_round: Round, answers: list[Probabilities]) -> list[Prediction]:
        counts = self._counts(scored_round.learnt)
        return [
            Prediction(example.span.connective, example.label, probabilities, counts[example.span.connective])
            for example, probabilities in zip(self._at(scored_round.scored), answers, strict=True)
        ]

    def _counts(self, indices: list[int]) -> Counts:
        return label_counts(vectors_of(self._at(indices), ()))

    def _at(self, indices: list[int]) -> list[LabelledOccurrence]:
        return [self._examples[index] for index in indices]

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
        examples: list[LabelledOccurrence] = [*self._examples, *self._extra]
        return list({id(e.sentence): e.sentence for e in examples if e.split != UNUSED}.values())

    def _inputs(self) -> list[StrPath | None]:
        return [*self.treebank.files, *self.extra, *(self.baseline.files if self.baseline else ())]


def score_model(
    name: StrPath,
    treebank: LabelledCorpus,
    baseline: BaselineTranslations | None = None,
    *,
    on: str | None = None,
    context: bool = False,
) -> ClassifierReport:
    """Score a shipped model or a model file on a treebank. `on` and `context` are as in `Training`."""
    model = load_model(name)
    if treebank.format == "labels":
        common_language(treebank.paths, model.language)
    connectives = model.classifier.connectives
    classes = {name for connective in connectives for name in model.classifier.classes_of(connective)}
    top_level = classes <= {*_TOP_SENSES, NOT_CONNECTIVE}
    recipe = Recipe(connectives, (), top_level=top_level, language=model.language)
    return Training(treebank, recipe, baseline=baseline, context=context).score(model, on)
