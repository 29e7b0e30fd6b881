"""Train eu's network: eu_student.py OUTPUT EUROPARL_LABELS NEWS_LABELS ENCODER_MODEL START NEWS_TEXT EUROPARL_TEXT

Three teachers learn from the labels: a linear model, a network and an encoder. They then label more text, and a
second network learns from that too. The encoder is the best and by far the slowest, so it is asked only where the
others are unsure.
"""

import random
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from mtconn.classifier.fitting import fit
from mtconn.classifier.model import Model
from mtconn.classifier.protocol import Classifier, Probabilities, best_class
from mtconn.classifier.storage import load_model, save_model
from mtconn.classifier.validation import vectors_of
from mtconn.corpora.example import TRAIN
from mtconn.features.occurrence import Occurrence
from mtconn.text.tag_set import default_tag_set
from recipes.distil import Lesson, Student
from recipes.eu_labels import HELD_OUT_LINES, RECIPE, in_split, labels_in
from recipes.eu_variants import KNOWN_SENSES, shortened, swapped, uses_in

SURE = 0.7
# How many unsure uses the encoder is asked about. The others are dropped.
WHOLE_QUESTIONS, SHORT_QUESTIONS = 2500, 6000
ANSWER_WEIGHT = 2.0
EPOCHS = 3
LEARNING_RATE = 0.003
NEWS_WEIGHT = 2.0


def mean(answers: Sequence[Probabilities]) -> Probabilities:
    return {sense: fmean(answer.get(sense, 0.0) for answer in answers) for sense in answers[0]}


def taught(uses: list[Occurrence], fast: Sequence[Classifier], encoder: Classifier, questions: int) -> list[Lesson]:
    lessons, unsure = [], []
    for use, *answers in zip(uses, *(teacher.predict(uses) for teacher in fast), strict=True):
        agreed = mean(answers)
        if all(answer[best_class(agreed)] >= SURE for answer in answers):
            lessons.append(Lesson(use, agreed))
        else:
            unsure.append(Lesson(use, agreed))
    asked = random.Random(0).sample(unsure, min(questions, len(unsure)))
    for lesson, answer in zip(asked, encoder.predict([lesson.occurrence for lesson in asked]), strict=True):
        # The encoder has two votes of three.
        lessons.append(Lesson(lesson.occurrence, mean([answer, answer, lesson.probabilities]), ANSWER_WEIGHT))
    return lessons


def short_lessons(originals: list[Occurrence], linear: Classifier) -> list[Lesson]:
    """The linear model's cues, such as a perfect tense, hold in short sentences too, and it can label them all.

    Where the original word shows its sense, that has two votes of three.
    """
    chance = random.Random(1)
    short = [shortened(swapped(use), chance) for use in originals]
    lessons = []
    for original, use, answer in zip(originals, short, linear.predict(short), strict=True):
        if sense := KNOWN_SENSES.get(original.span.connective):
            lessons.append(Lesson(use, mean([answer, {sense: 1.0}, {sense: 1.0}]), ANSWER_WEIGHT))
        else:
            lessons.append(Lesson(use, answer))
    return lessons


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
    fast = [linear, network(start, classes, labelled)]
    slow = replace(load_model(encoder).classifier, batched=True)
    originals = [use for path in texts for use in uses_in(path)]
    whole = list(map(swapped, originals))
    chance = random.Random(0)
    short = [shortened(use, chance) for use in whole[::2]]
    lessons = taught(whole, fast, slow, WHOLE_QUESTIONS) + taught(short, fast, slow, SHORT_QUESTIONS)
    lessons += short_lessons(originals, linear)
    save_model(Model(default_tag_set(), network(start, classes, labelled + lessons)), output)


if __name__ == "__main__":
    main(*sys.argv[1:])
