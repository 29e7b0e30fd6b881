"""Training on a label file that has words and tags of the user's own."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from mtconn.classifier.model import Model, senses_as_tags
from mtconn.classifier.protocol import Classifier
from mtconn.classifier.recipes import ANY_LANGUAGE_GROUPS, RECIPES, Recipe
from mtconn.corpora.labelled_corpus import LabelledCorpus
from mtconn.errors import MtconnError
from mtconn.files.reading import StrPath
from mtconn.spotting.baseline import BaselineTranslations
from mtconn.spotting.labels import label_language, read_labels
from mtconn.spotting.lexicon import DEFAULT_TARGET, load_lexicon
from mtconn.text.english import AMBIGUOUS
from mtconn.text.tag_set import default_tag_set

log = logging.getLogger(__name__)


def with_own_words(recipe: Recipe, corpus: LabelledCorpus) -> Recipe:
    """Label files bring their language. The default recipe also learns each of their words that no shipped one has."""
    if corpus.format != "labels" or not recipe.groups:
        return recipe
    default = RECIPES["eu"]
    language = common_language(corpus.paths) or recipe.language
    if language != default.language:
        groups = ANY_LANGUAGE_GROUPS if recipe.groups == default.groups else recipe.groups
        recipe = replace(recipe, language=language, groups=groups)
    if recipe.connectives != default.connectives:
        return recipe
    labelled = {label.span.connective for path in corpus.paths for label in read_labels(path) if label.sense}
    if language != default.language:
        return replace(recipe, connectives=tuple(sorted(labelled)))
    return replace(recipe, connectives=(*recipe.connectives, *sorted(labelled.difference(AMBIGUOUS.connectives))))


def common_language(paths: Sequence[StrPath], language: str | None = None) -> str | None:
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


def model_for(classifier: Classifier, corpus: LabelledCorpus, baseline: BaselineTranslations | None) -> Model:
    """A treebank's senses map onto the default tags. In a label file, a word with several senses brings its own."""
    tag_set = default_tag_set(classifier.language)
    if classifier.language != "en":
        tag_set = senses_as_tags(classifier)
    elif corpus.format == "labels":
        tag_set = tag_set.extended(_ambiguous_words(corpus, classifier))
    target = baseline.target if baseline else DEFAULT_TARGET
    model = Model(tag_set, classifier, lexicon=None if target == DEFAULT_TARGET else load_lexicon(target))
    if not set(model.writable.pairs) <= set(default_tag_set(classifier.language).pairs):
        log.info("this model has tags of its own; give it to mtconn-rewrite with --model")
    return model


def _ambiguous_words(corpus: LabelledCorpus, classifier: Classifier) -> dict[str, set[str]]:
    senses = defaultdict(set)
    for path in corpus.paths:
        for label in read_labels(path):
            if label.sense and label.span.connective in classifier.connectives:
                senses[label.span.connective].add(label.sense)
    return {connective: own for connective, own in senses.items() if len(own) > 1}
