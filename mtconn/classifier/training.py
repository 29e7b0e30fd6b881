"""Training a classifier on a labelled corpus, and scoring it on what it did not learn from."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from mtconn.classifier.encoder import EncoderClassifier, require_extra
from mtconn.classifier.features.groups import add_translation, needs_of
from mtconn.classifier.features.syntax import add_trees
from mtconn.classifier.fitting import Round, check_some_sense, fit, folds
from mtconn.classifier.model import Classifier, Model, best_class
from mtconn.classifier.recipes import ANY_LANGUAGE_GROUPS, RECIPES, FineTuning, Recipe
from mtconn.classifier.scoring import (
    ClassifierReport,
    Prediction,
    genre_reports,
    held_out_predictions,
    label_counts,
    scores_of,
)
from mtconn.classifier.storage import load_model, save_model
from mtconn.classifier.treebanks.documents import DEV, TEST, TRAIN, UNUSED, LabelledOccurrence
from mtconn.classifier.treebanks.gum import genre_of
from mtconn.classifier.treebanks.labelled_corpus import LabelledCorpus
from mtconn.errors import MtconnError, check_choice, check_count, check_list, check_type
from mtconn.io.display import progress
from mtconn.io.lines import StrPath, in_chunks
from mtconn.io.outputs import protect_inputs, write_lines
from mtconn.io.scratch import Reservoir
from mtconn.lexicon.baseline import BaselineTranslations
from mtconn.lexicon.house_rules import threshold_for
from mtconn.lexicon.labels import label_language, read_labels
from mtconn.lexicon.lexicon import choose_lexicon
from mtconn.text.connectives import AMBIGUOUS, Inventory
from mtconn.text.languages import LanguagePair
from mtconn.text.tags import NOT_CONNECTIVE, TagSet, default_tag_set, frame_of, framed_tag_set
from mtconn.text.tokens import Sentence, as_moses_input

log = logging.getLogger(__name__)

_DEFAULT_FOLDS = 5
_FEWEST_LABELS = 10
_USES_TRIED = 200
_DOCUMENTS_FOR_ONE_HELD_OUT = 10
_TOP_SENSES = {"COMPARISON", "CONTINGENCY", "EXPANSION", "TEMPORAL"}


class _Validation(NamedTuple):
    method: str
    rounds: list[Round]
    splits: tuple[str, ...] = (TRAIN, DEV)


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
        self.recipe = recipe = _with_own_words(self.recipe, self.treebank)
        _common_language(self.extra, recipe.language)
        inventory = Inventory(recipe.connectives, recipe.language)
        self._corpus = self.treebank.examples(inventory, recipe.top_level, self.context, self.oracle)
        self._examples = self._corpus.examples
        self._extra = LabelledCorpus(self.extra).examples(inventory).examples
        if not self._examples:
            names = ", ".join(map(str, self.treebank.paths))
            raise MtconnError(f"{names}: no labelled use of the connectives; check --format and the sense column")
        for path in self.extra:
            if not any(row.sense for row in read_labels(path)):
                raise MtconnError(f"{path}: no row has a sense; label some, or leave the file out")
        self._learnable = self._indices(TRAIN, DEV)
        self._annotated: set[str] = set()
        self._inputs = [*self.treebank.files, *self.extra, *(self.baseline.files if self.baseline else ())]

    def write_sentences(self, path: StrPath) -> None:
        """Write the lines whose translations a `BaselineTranslations` file must hold."""
        protect_inputs([path], self._inputs)
        write_lines(path, (as_moses_input(sentence.tokens) for sentence in self._sentences()))

    def save(self, path: StrPath, thresholds: StrPath | None = None) -> None:
        """Train on all but the test split, and write the model with the thresholds of a file."""
        protect_inputs([path], [*self._inputs, thresholds])
        classifier = self._classifier
        lexicon = None
        if self.baseline and self.baseline.target:
            lexicon = choose_lexicon(self.baseline.target, LanguagePair(classifier.language)).required()
        model = Model(_tag_set_for(classifier, self.treebank), classifier, lexicon=lexicon)
        if thresholds:
            model = replace(model, thresholds=model.read_thresholds(thresholds))
        self._check_that_it_tags(model)
        if not set(model.writable.pairs) <= set(default_tag_set(model.language).pairs):
            log.info("this model has tags of its own; give it to mtconn-rewrite with --model")
        save_model(model, path)

    def _check_that_it_tags(self, model: Model) -> None:
        """A model must tag some of the very uses that it learnt from, with the thresholds that it is given."""
        mend = "give it many more, or correct a shipped model with a few house rules: mtconn-rewrite --rules"
        learnt = [*self._at(self._learnable), *self._extra]
        if len(learnt) < _FEWEST_LABELS:
            raise MtconnError(f"with {len(learnt)} labels, a model cannot tell one use from another; {mend}")
        sample = Reservoir(_USES_TRIED, learnt).sample()
        answers = model.classifier.predict([use.occurrence for use in sample])
        for use, answer in zip(sample, answers, strict=True):
            sense = best_class(answer)
            tag = model.tag_set.tag_for(use.span.connective, sense)
            if tag and answer[sense] >= threshold_for(model.thresholds, use.span.connective, tag):
                return
        raise MtconnError(f"with {len(self._examples):,} labels, this model would tag nothing; {mend}")

    def report(
        self, folds: int | None = None, ablate: bool = False, *, on: str | None = None, by_genre: bool = False
    ) -> ClassifierReport:
        """Scores `on` the dev or test split, or by cross-validation: over `folds` of documents, or `by_genre`.

        The default is the test split. Without one it is five folds, or for an encoder the documents that it held out.
        """
        if ablate and self.fine_tuning:
            raise MtconnError("an encoder has no feature groups; drop --ablate")
        if sum(map(bool, (folds, on, by_genre))) > 1:
            raise MtconnError("give only one of --folds, --on and --by-genre")
        method, rounds, splits = self._by_genre() if by_genre else self._validation(folds, on)
        features = "oracle features" if self.oracle else "automatic features"
        reader = f"encoder {self.fine_tuning.encoder}" if self.fine_tuning else features
        predictions = self._held_out(rounds, self.recipe)
        report = self._report(f"{method}, {reader}, {self.recipe.design} design", predictions, splits)
        if by_genre:
            genres = [genre_of(example.document) for example in self._at(self._learnable)]
            report.genres = genre_reports(genres, predictions)
        if ablate:
            for name, groups in _ablations(self.recipe.groups):
                predictions = self._held_out(rounds, replace(self.recipe, groups=groups))
                report.ablations[name] = scores_of(predictions, report.missed)
        return report

    def score(self, model: Model, on: str | None = None) -> ClassifierReport:
        """A trained model's scores `on` a split. The default is the test split, or everything if there is none."""
        if on or self._indices(TEST):
            method, rounds, splits = self._on_split(on or TEST)
        else:
            everything = Round(self._learnable, self._learnable)
            method, rounds, splits = _Validation("Whole corpus (the commonest class is its own)", [everything])
        self._annotate(model.classifier.needs)
        predictions = held_out_predictions(self._examples, rounds, lambda _: model.classifier)
        return self._report(method, predictions, splits)

    def _validation(self, count: int | None, on: str | None) -> _Validation:
        examples = self._at(self._learnable)
        documents = [example.document for example in examples]
        if count is not None:
            check_count("folds", count, least=2)
            return self._by_folds(documents, count, "document")
        if on or self._indices(TEST):
            return self._on_split(on or TEST)
        if self.fine_tuning:
            return self._on_calibration_documents()
        if len(set(documents)) >= _DEFAULT_FOLDS:
            return self._by_folds(documents, _DEFAULT_FOLDS, "document")
        sentences = [" ".join(example.sentence.words) for example in examples]
        possible_folds = min(_DEFAULT_FOLDS, len(set(sentences)))
        return self._by_folds(sentences, max(2, possible_folds), "sentence")

    def _on_calibration_documents(self) -> _Validation:
        held_out = _for_calibration(self._at(self._learnable))
        scored = [index for index in self._learnable if self._examples[index].document in held_out]
        if not scored:
            raise MtconnError("one document leaves none to score the encoder on; add more, or use --no-report")
        learnt = sorted(set(self._learnable).difference(scored))
        return _Validation("Documents held out for calibration", [Round(learnt, scored)], ())

    def _on_split(self, split: str) -> _Validation:
        check_choice("split", split, (DEV, TEST))
        if not self._indices(split):
            raise MtconnError(f"the corpus has no {split} split; name its documents with --splits, or use --folds")
        learnt = self._learnable if split == TEST else self._indices(TRAIN)
        return _Validation(f"{split.capitalize()} split", [Round(learnt, self._indices(split))], (split,))

    def _by_folds(self, groups: list[str], count: int, unit: str) -> _Validation:
        pool = np.array(self._learnable)
        rounds = [Round(pool[learnt].tolist(), pool[scored].tolist()) for learnt, scored in folds(groups, count)]
        return _Validation(f"{count} folds by {unit}", rounds)

    def _by_genre(self) -> _Validation:
        genres = [genre_of(example.document) for example in self._at(self._learnable)]
        if len(set(genres)) < 2 or "" in genres:
            raise MtconnError("--by-genre needs two genres or more; name documents as GUM does: CORPUS_GENRE_TITLE")
        return self._by_folds(genres, len(set(genres)), "genre")

    def _report(self, method: str, predictions: list[Prediction], splits: tuple[str, ...]) -> ClassifierReport:
        missed = sum(split in splits for _, split in self._corpus.missed)
        counts = label_counts(self._at(self._learnable))
        return ClassifierReport.of(method, predictions, counts, missed, self._corpus.unplaced)

    def _held_out(self, rounds: list[Round], recipe: Recipe) -> list[Prediction]:
        if self.fine_tuning and len(rounds) == 1:
            # The encoder that `save` writes has learnt from neither split, so one long run serves both.
            return held_out_predictions(self._examples, rounds, lambda _: self._classifier)
        return held_out_predictions(self._examples, rounds, partial(self._learn, recipe=recipe))

    @cached_property
    def _classifier(self) -> Classifier:
        """Learnt from all but the test split."""
        return self._learn(self._at(self._learnable), self.recipe)

    def _learn(self, examples: list[LabelledOccurrence], recipe: Recipe) -> Classifier:
        if not self.fine_tuning:
            self._annotate(needs_of(recipe.groups))
            return fit([*examples, *self._extra], recipe)
        held_out = _for_calibration(examples)
        learnt = [example for example in examples if example.document not in held_out]
        calibrating = [example for example in examples if example.document in held_out]
        return fine_tune([*learnt, *self._extra], calibrating, recipe, self.fine_tuning)

    def _indices(self, *splits: str) -> list[int]:
        return [index for index, example in enumerate(self._examples) if example.split in splits]

    def _at(self, indices: list[int]) -> list[LabelledOccurrence]:
        return [self._examples[index] for index in indices]

    def _annotate(self, needs: Iterable[str]) -> None:
        missing = set(needs) - self._annotated
        self._annotated |= missing
        sentences = self._sentences() if missing else []
        if "parse" in missing:
            if not self.oracle:
                # The treebank's own trees would flatter the scores.
                for sentence in sentences:
                    sentence.tree = None
            add_trees(sentences, self.recipe.language)
        if "translation" in missing:
            baseline = self.baseline or BaselineTranslations()
            lexicon = choose_lexicon(baseline.target, LanguagePair(self.recipe.language)).required()
            lines = [as_moses_input(sentence.tokens) for sentence in sentences]
            ((_, outputs),) = baseline.translate([lines], lambda line: line)
            for sentence, output in zip(sentences, outputs, strict=True):
                add_translation(sentence, output, lexicon)

    def _sentences(self) -> list[Sentence]:
        examples = [example for example in (*self._examples, *self._extra) if example.split != UNUSED]
        each_once = {id(example.sentence): example.sentence for example in examples}
        return list(each_once.values())


def _ablations(groups: tuple[str, ...]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """For each feature group, all the others, and then the group alone."""
    for group in groups:
        yield f"without {group}", tuple(other for other in groups if other != group)
        yield f"{group} alone", (group,)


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
        _common_language(treebank.paths, model.language)
    classes = set(chain.from_iterable(model.classifier.classes.values()))
    top_level = classes <= {*_TOP_SENSES, NOT_CONNECTIVE}
    recipe = Recipe(model.connectives, (), top_level=top_level, language=model.language)
    return Training(treebank, recipe, baseline=baseline, context=context).score(model, on)


def fine_tune(
    examples: Sequence[LabelledOccurrence],
    held_out: Sequence[LabelledOccurrence],
    recipe: Recipe,
    settings: FineTuning,
) -> EncoderClassifier:
    """Learn from `examples`, and calibrate on `held_out`, which may be empty.

    Examples of words outside the recipe, even of another language, teach the encoder too.
    It reads the sentence before if any example has one.
    """
    check_some_sense(examples)
    require_extra()
    from mtconn.classifier.fine_tuning import EncoderTrainer

    return EncoderTrainer(examples, recipe, settings).run(held_out)


def labelled_by(teacher: Classifier, examples: Iterable[LabelledOccurrence]) -> Iterator[LabelledOccurrence]:
    if isinstance(teacher, EncoderClassifier):
        teacher = replace(teacher, batched=True)
    for chunk in in_chunks(progress(examples, "teaching", "examples")):
        for example, answer in zip(chunk, teacher.predict([example.occurrence for example in chunk]), strict=True):
            yield example._replace(label=best_class(answer))


def _for_calibration(examples: list[LabelledOccurrence]) -> set[str]:
    """The documents that an encoder holds out, as it is too slow for folds: the dev split, or else one in ten."""
    held_out = {example.document for example in examples if example.split == DEV}
    documents = list(dict.fromkeys(example.document for example in examples))
    if 0 < len(held_out) < len(documents):
        return held_out
    return set(documents[1::_DOCUMENTS_FOR_ONE_HELD_OUT])


def _with_own_words(recipe: Recipe, corpus: LabelledCorpus) -> Recipe:
    """Label files bring their language. The default recipe also learns each of their words that no shipped one has."""
    if corpus.format != "labels" or not recipe.groups:
        return recipe
    default = RECIPES["eu"]
    language = _common_language(corpus.paths) or recipe.language
    if language != default.language:
        groups = ANY_LANGUAGE_GROUPS if recipe.groups == default.groups else recipe.groups
        recipe = replace(recipe, language=language, groups=groups)
    if recipe.connectives != default.connectives:
        return recipe
    labelled = {label.span.connective for path in corpus.paths for label in read_labels(path) if label.sense}
    if language != default.language:
        return replace(recipe, connectives=tuple(sorted(labelled)))
    new_words = sorted(labelled.difference(AMBIGUOUS.connectives))
    return replace(recipe, connectives=(*recipe.connectives, *new_words))


def _common_language(paths: Sequence[StrPath], language: str | None = None) -> str | None:
    """The one language of some label files, which must be `language` if that is given."""
    for path in paths:
        own = label_language(path)
        if language and own != language:
            raise MtconnError(
                f"{path}: its sentences are in {own}, but the model's are in {language}; give labels of one language, "
                "declared by a line '# source: CODE' above the header"
            )
        language = own
    return language


def _tag_set_for(classifier: Classifier, corpus: LabelledCorpus) -> TagSet:
    """A treebank's senses map onto the default tags. In a label file, a word with several senses brings its own."""
    if classifier.language != "en":
        return TagSet.of_senses(classifier.language, classifier.classes)
    if any(map(frame_of, chain.from_iterable(classifier.classes.values()))):
        return framed_tag_set()
    labelled = corpus.examples(Inventory(classifier.classes)).examples if corpus.format == "labels" else []
    ambiguous = {name: senses for name, senses in label_counts(labelled).items() if len(senses) > 1}
    return default_tag_set().extended(ambiguous)
