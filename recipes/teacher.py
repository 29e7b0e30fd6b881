"""Fine-tune one encoder for the words of both `pt` and `pdtb100`, and write it as a model for each.

Usage: python -m recipes.teacher GUM ENCODER OUT_DIR
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mtconn.classifier.encoder import EncoderClassifier
from mtconn.classifier.fine_tuning import FineTuning, fine_tune
from mtconn.classifier.model import Model
from mtconn.classifier.recipes import RECIPES, Recipe
from mtconn.classifier.storage import save_model
from mtconn.corpora.example import DEV, TRAIN, Document, LabelledOccurrence, corpus_of, sense_name
from mtconn.corpora.labelled_corpus import LabelledCorpus
from mtconn.text.connectives import Inventory
from mtconn.text.tag_set import default_tag_set

STUDENTS = ("pt", "pdtb100")
# Each is what one core can train in under twenty minutes.
ENCODERS = {
    "roberta": FineTuning("FacebookAI/roberta-base", epochs=2, layers=8, frozen_layers=3, most_uses=250),
    "minilm": FineTuning("sentence-transformers/all-MiniLM-L6-v2", epochs=2, learning_rate=2e-4, most_uses=250),
}


def examples_for_both(documents: Sequence[Document]) -> list[LabelledOccurrence]:
    """The two lists cut a text differently: for `pt`, the *then* of *if … then* is a connective of its own."""
    examples = {}
    for name in STUDENTS:
        for example in corpus_of(documents, Inventory(RECIPES[name].connectives), top_level=False).examples:
            examples[id(example.sentence), example.span] = example
    return list(examples.values())


def narrowed(teacher: EncoderClassifier, recipe: Recipe, documents: Sequence[Document]) -> EncoderClassifier:
    """The teacher for one recipe's words and level of senses."""
    senses = {sense for document in documents for relation in document.relations for sense in relation.senses}
    renamed = {sense_name(sense, False): sense_name(sense, recipe.top_level) for sense in sorted(senses)}
    return replace(
        teacher,
        outputs=[renamed.get(name, name) for name in teacher.outputs],
        priors={connective: teacher.priors[connective] for connective in recipe.connectives},
    )


def main(gum: str, encoder: str, folder: str) -> None:
    documents = list(LabelledCorpus([gum], "gum").documents("en", context=True))
    examples = examples_for_both(documents)
    connectives = tuple(sorted({connective for name in STUDENTS for connective in RECIPES[name].connectives}))
    training, held_out = ([example for example in examples if example.split == split] for split in (TRAIN, DEV))
    teacher = fine_tune(training, held_out, Recipe(connectives, ()), ENCODERS[encoder])
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name in STUDENTS:
        model = Model(default_tag_set(), narrowed(teacher, RECIPES[name], documents))
        save_model(model, Path(folder, f"{name}.mtconn"))


if __name__ == "__main__":
    main(*sys.argv[1:])
