"""Stored models on a treebank, without and with the sentence before: treebank.py dev|test|ted GUM TED_MDB MODEL...

The baseline answers each word's commonest class in GDTB's train split.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from mtconn.classifier.encoder import EncoderClassifier
from mtconn.classifier.features.occurrence import Occurrence
from mtconn.classifier.features.syntax import add_trees
from mtconn.classifier.recipes import RECIPES
from mtconn.classifier.scoring import ClassifierReport, Prediction, label_counts
from mtconn.classifier.storage import load_model
from mtconn.classifier.treebanks.documents import TRAIN, Document, examples_of
from mtconn.classifier.treebanks.labelled_corpus import LabelledCorpus
from mtconn.io.display import table
from mtconn.text.connectives import Inventory

HEADER = ("model", "uses", "accuracy", "span F1", "sense accuracy", "sense F1", "ECE")


def rows(name: str, training: Sequence[Document], scored: Sequence[Document]) -> Iterator[tuple]:
    classifier = load_model(name).classifier
    if isinstance(classifier, EncoderClassifier):
        classifier = replace(classifier, batched=True)
    inventory = Inventory(classifier.connectives)
    top_level = set(classifier.connectives) == set(RECIPES["pdtb100"].connectives)
    counts = label_counts(vectors_of(examples_of(training, inventory, top_level).examples, ()))
    corpus = examples_of(scored, inventory, top_level)
    alone = [Occurrence(replace(e.sentence, previous=None, tree=None), e.span) for e in corpus.examples]
    in_context = [Occurrence(e.sentence, e.span) for e in corpus.examples] if "context" in classifier.needs else []
    if "parse" in classifier.needs:
        add_trees([occurrence.sentence for occurrence in alone], "en")
    # In one call, an encoder reads a passage once where the sentence before makes no difference to it.
    answers = classifier.predict([*alone, *in_context])
    for label, own in ((name, answers[: len(alone)]), (f"{name} --context", answers[len(alone) :])):
        if own:
            predictions = [
                Prediction(e.span.connective, e.label, answer, counts[e.span.connective])
                for e, answer in zip(corpus.examples, own, strict=True)
            ]
            report = ClassifierReport.of(label, predictions, counts, len(corpus.missed), corpus.unplaced)
            yield label, report.examples, *vars(report.model).values(), report.calibration_error
    yield "commonest class", report.examples, *vars(report.commonest).values(), None


def main(split: str, gum: str, ted_mdb: str, *models: str) -> None:
    documents = list(LabelledCorpus([gum], "gum").documents("en", context=True))
    training = [document for document in documents if document.split == TRAIN]
    scored = [document for document in documents if document.split == split]
    if split == "ted":
        talks = LabelledCorpus([Path(ted_mdb, "ann")], "pdtb3", Path(ted_mdb, "raw"))
        scored = list(talks.documents("en", context=True))
    print(table(HEADER, [row for name in models for row in rows(name, training, scored)], digits=3))


if __name__ == "__main__":
    main(*sys.argv[1:])
