"""Label text for the shipped treebank models: teacher_labels.py GUM TEXT TEACHER_DIR SENTENCES OUTPUT

The teacher is slow, so it reads only the sentences of which a linear model is least sure. That model labels the rest.
Neither has learnt from GDTB's dev split. The output has a JSON object for each sentence.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from mtconn.classifier.fitting import fit
from mtconn.classifier.protocol import Probabilities
from mtconn.classifier.recipes import RECIPES
from mtconn.classifier.storage import load_model
from mtconn.classifier.validation import vectors_of
from mtconn.corpora.example import TRAIN, Document, corpus_of
from mtconn.corpora.labelled_corpus import LabelledCorpus
from mtconn.features.occurrence import Occurrence
from mtconn.files.display import progress
from mtconn.files.reading import StrPath, read_lines
from mtconn.files.writing import write_lines
from mtconn.text.connectives import ConnectiveSpan, Inventory
from mtconn.text.sentence import Sentence

# What a doubt counts for. `pt` has a tenth of the gold labels that `pdtb100` has.
URGENCY = {"pt": 2.5, "pdtb100": 1.0}
# Added to a sentence's length, so that the shortest do not take all the teacher's time.
OVERHEAD = 15
SENTENCES_AT_ONCE = 500


@dataclass
class Labelled:
    """A sentence with each model's spans and their probabilities."""

    sentence: Sentence
    answers: dict[str, dict[ConnectiveSpan, Probabilities]] = field(default_factory=dict)
    by_teacher: bool = False

    def doubt(self) -> float:
        """How many errors to expect, for the cost of reading it."""
        errors = (URGENCY[name] * (1 - max(p.values())) for name, own in self.answers.items() for p in own.values())
        return sum(errors) / (len(self.sentence.words) + OVERHEAD)

    def as_json(self) -> str:
        answers = {
            name: [(span, {sense: round(p, 3) for sense, p in own[span].items() if p >= 0.001}) for span in own]
            for name, own in self.answers.items()
        }
        previous = self.sentence.previous.tokens if self.sentence.previous else []
        line = {"previous": " ".join(previous), "line": " ".join(self.sentence.tokens)}
        return json.dumps({**line, "by_teacher": self.by_teacher, "answers": answers})


def sentence_after(previous: str, line: str) -> Sentence:
    return replace(Sentence.of(line), previous=Sentence.of(previous) if previous else None)


def read_labelled(path: StrPath) -> Iterator[Labelled]:
    for record in map(json.loads, read_lines(path)):
        answers = {
            name: {ConnectiveSpan(*span[:3], span[3] and tuple(span[3])): probabilities for span, probabilities in own}
            for name, own in record["answers"].items()
        }
        yield Labelled(sentence_after(record["previous"], record["line"]), answers, record["by_teacher"])


def by_linear_models(documents: Sequence[Document], text: StrPath) -> list[Labelled]:
    """The sentences that have a connective, the most doubtful first."""
    items = [Labelled(sentence_after(*line.split("\t"))) for line in read_lines(text)]
    for name in URGENCY:
        recipe = RECIPES[name]
        inventory = Inventory(recipe.connectives)
        gold = [e for e in corpus_of(documents, inventory, recipe.top_level).examples if e.split == TRAIN]
        classifier = fit(vectors_of(gold, recipe.groups), recipe)
        for item in progress(items, name):
            if spans := inventory.find(item.sentence.words):
                answers = classifier.predict([Occurrence(item.sentence, span) for span in spans])
                item.answers[name] = dict(zip(spans, answers, strict=True))
    return sorted((item for item in items if item.answers), key=Labelled.doubt, reverse=True)


class Teacher:
    """The two models of `teacher.py` share their weights, so one reading of a sentence answers for both."""

    def __init__(self, folder: Path) -> None:
        views = {name: load_model(folder / f"{name}.mtconn").classifier for name in URGENCY}
        fine = views["pt"]
        self._classifier = replace(fine, priors=fine.priors | views["pdtb100"].priors, batched=True)
        self._senses = {name: dict(zip(fine.outputs, view.outputs, strict=True)) for name, view in views.items()}

    def relabel(self, items: Sequence[Labelled]) -> None:
        asked = [(item, name, span) for item in items for name, own in item.answers.items() for span in own]
        answers = self._classifier.predict([Occurrence(item.sentence, span) for item, _, span in asked])
        for (item, name, span), probabilities in zip(asked, answers, strict=True):
            pooled: Probabilities = defaultdict(float)
            for sense, probability in probabilities.items():
                pooled[self._senses[name][sense]] += probability
            item.answers[name][span] = pooled
            item.by_teacher = True


def main(gum: str, text: str, teacher_folder: str, sentences: str, output: str) -> None:
    items = by_linear_models(list(LabelledCorpus([gum], "gum").documents("en")), text)
    teacher = Teacher(Path(teacher_folder))
    doubtful = items[: int(sentences)]
    for first in progress(range(0, len(doubtful), SENTENCES_AT_ONCE), "teacher", "batches"):
        teacher.relabel(doubtful[first : first + SENTENCES_AT_ONCE])
    write_lines(output, map(Labelled.as_json, items))


if __name__ == "__main__":
    main(*sys.argv[1:])
