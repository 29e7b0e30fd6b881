"""Train eu's network: eu_student.py OUTPUT EUROPARL_LABELS NEWS_LABELS ENCODER_MODEL START NEWS_TEXT EUROPARL_TEXT

Three classifiers learn from the labels: a linear one, a network and an encoder. They make different errors, so the mean
of their answers is better than any of them, and a second network learns that mean beside the labels.
Real uses of six words are too few for this, so other linking words are swapped for them too.
"""

import random
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from mtconn.classifier.fitting import fit
from mtconn.classifier.model import Model
from mtconn.classifier.protocol import Classifier, Probabilities
from mtconn.classifier.storage import load_model, save_model
from mtconn.classifier.validation import vectors_of
from mtconn.corpora.example import TRAIN
from mtconn.features.occurrence import Occurrence
from mtconn.files.reading import read_lines
from mtconn.text.connectives import ConnectiveSpan, Inventory
from mtconn.text.preparation import tokeniser
from mtconn.text.sentence import Sentence
from mtconn.text.tag_set import default_tag_set
from recipes.distil import Lesson, Student
from recipes.eu_labels import HELD_OUT_LINES, RECIPE, in_split, labels_in

# For each word of a text, the one of eu's that could stand in its place, and how many such uses a text gives.
SWAPS = {
    **{word: (word, 6000) for word in RECIPE.connectives},
    **dict.fromkeys(("although", "whilst", "whereas", "when", "as long as"), ("while", 2500)),
    **dict.fromkeys(("because", "after", "until", "once"), ("since", 2500)),
    **dict.fromkeys(("but", "nevertheless", "already"), ("yet", 1000)),
    "however": ("though", 1000),
}
# The encoder is slow, so it is asked only about the uses of which the other two are least sure.
ENCODER_QUESTIONS = 5000
EPOCHS = 3
LEARNING_RATE = 0.003
NEWS_WEIGHT = 2.0


def unlabelled_in(path: str) -> Iterator[Occurrence]:
    inventory = Inventory(SWAPS)
    uses: dict[str, list[Occurrence]] = {word: [] for word in SWAPS}
    for line in filter(inventory.may_occur, read_lines(path)):
        sentence = Sentence.of(tokeniser("en")(line))
        for span in inventory.find(sentence.words):
            uses[span.connective].append(Occurrence(sentence, span))
    for word, (swap, most) in SWAPS.items():
        for use in random.Random(0).sample(uses[word], min(most, len(uses[word]))):
            yield swapped(use, swap)


def swapped(use: Occurrence, connective: str) -> Occurrence:
    tokens, words = use.sentence.tokens, connective.split()
    sentence = Sentence.of(" ".join([*tokens[: use.start], *words, *tokens[use.end :]]))
    return Occurrence(sentence, ConnectiveSpan(connective, use.start, use.start + len(words)))


def mean(answers: Sequence[Probabilities]) -> Probabilities:
    return {sense: fmean(answer.get(sense, 0.0) for answer in answers) for sense in answers[0]}


def taught(occurrences: list[Occurrence], fast: Sequence[Classifier], encoder: Classifier) -> list[Lesson]:
    answers = [list(own) for own in zip(*(teacher.predict(occurrences) for teacher in fast), strict=True)]
    least_sure = sorted(range(len(answers)), key=lambda index: max(mean(answers[index]).values()))[:ENCODER_QUESTIONS]
    for index, answer in zip(least_sure, encoder.predict([occurrences[index] for index in least_sure]), strict=True):
        answers[index].append(answer)
    return [Lesson(occurrence, mean(own)) for occurrence, own in zip(occurrences, answers, strict=True)]


def network(start: str, classes: dict[str, list[str]], lessons: list[Lesson]) -> Classifier:
    student = Student(Path(start), classes)
    student.learn(lessons, EPOCHS, LEARNING_RATE)
    return student.classifier()


def main(output: str, europarl: str, news: str, encoder: str, start: str, *texts: str) -> None:
    spotted, model_labelled = in_split(labels_in(europarl, HELD_OUT_LINES), TRAIN), labels_in(news)
    labelled = [
        Lesson(Occurrence(example.sentence, example.span), {example.label: 1.0}, weight)
        for examples, weight in ((spotted, 1.0), (model_labelled, NEWS_WEIGHT))
        for example in examples
    ]
    linear = fit(vectors_of(spotted + model_labelled, RECIPE.groups), RECIPE)
    classes = {connective: linear.classes_of(connective) for connective in linear.connectives}
    unlabelled = [occurrence for path in texts for occurrence in unlabelled_in(path)]
    lessons = taught(unlabelled, [linear, network(start, classes, labelled)], load_model(encoder).classifier)
    save_model(Model(default_tag_set(), network(start, classes, labelled + lessons)), output)


if __name__ == "__main__":
    main(*sys.argv[1:])
