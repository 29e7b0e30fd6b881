"""Train a network for the words of `pt` or `pdtb100`: students.py NAME GUM EXTRA_LABELS AUTOMATIC_LABELS START OUTPUT

The network learns first from automatic labels and gold ones together, and then without those of the linear model.
GDTB's dev split only calibrates it.
"""

import random
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from mtconn.classifier.fitting import best_sharpness
from mtconn.classifier.model import Model
from mtconn.classifier.network import NetworkClassifier
from mtconn.classifier.recipes import RECIPES
from mtconn.classifier.storage import save_model
from mtconn.corpora.example import DEV, TRAIN, LabelledOccurrence
from mtconn.corpora.labelled_corpus import LabelledCorpus
from mtconn.features.occurrence import Occurrence
from mtconn.text.connectives import ConnectiveSpan, Inventory
from mtconn.text.sentence import Sentence
from mtconn.text.tag_set import default_tag_set
from mtconn.text.tags import NOT_CONNECTIVE
from recipes.distil import Lesson, Student
from recipes.fixed_phrases import is_fixed_phrase
from recipes.teacher_labels import Labelled, read_labelled

# Of one connective, so that "and" does not take all the time.
MOST_LINEAR_LABELS = 6_000
LINEAR_WEIGHT = 0.5
FIRST_EPOCHS = 2
FIRST_RATE = 0.003
LAST_EPOCHS = 2
LAST_RATE = 0.002
PHRASE_REPEATS = 4
# The words that take tags matter most, and are a tenth of the uses of `pdtb100`.
TAGGED_REPEATS = 3
# Of a spotted label's probability, this much is spread over all classes.
SPOTTING_DOUBT = 0.2
# For the senses of the extra labels.
TOP_SENSES = {"SYNCHRONY": "TEMPORAL", "CONTRAST": "COMPARISON"}


def automatic_lessons(items: Iterable[Labelled], name: str, classes: list[str]) -> tuple[list[Lesson], list[Lesson]]:
    """The lessons to trust, and those of the linear model."""
    trusted, linear = [], []
    counts: Counter[str] = Counter()
    for item in items:
        for span, answer in item.answers.get(name, {}).items():
            occurrence = Occurrence(item.sentence, span)
            total = sum(answer.get(sense, 0) for sense in classes)
            probabilities = {sense: answer[sense] / total for sense in classes if sense in answer}
            if is_fixed_phrase(item.sentence.words, span):
                trusted += phrase_lessons(occurrence) * PHRASE_REPEATS
            elif span.connective == "meanwhile":
                continue  # GDTB has none, so both models only guess
            elif item.by_teacher:
                trusted.append(Lesson(occurrence, probabilities))
            elif counts[span.connective] < MOST_LINEAR_LABELS:
                counts[span.connective] += 1
                linear.append(Lesson(occurrence, probabilities, LINEAR_WEIGHT))
    return trusted, linear


def phrase_lessons(occurrence: Occurrence) -> list[Lesson]:
    """A phrase such as *yet another* misleads most where it opens a sentence, so it is shown there too."""
    sentence, span = occurrence.sentence, occurrence.span
    shown = [occurrence]
    rest = Sentence(sentence.tokens[span.start :], sentence.words[span.start :])
    opening = ConnectiveSpan(span.connective, 0, span.end - span.start)
    if is_fixed_phrase(rest.words, opening):
        shown.append(Occurrence(rest, opening))
    return [Lesson(each, {NOT_CONNECTIVE: 1.0}) for each in shown]


def spotted_lessons(examples: Iterable[LabelledOccurrence], classes: list[str], top_level: bool) -> list[Lesson]:
    lessons = []
    for example in examples:
        probabilities = dict.fromkeys(classes, SPOTTING_DOUBT / len(classes))
        probabilities[TOP_SENSES[example.label] if top_level else example.label] += 1 - SPOTTING_DOUBT
        lessons.append(Lesson(Occurrence(example.sentence, example.span), probabilities))
    return lessons


def gold_lessons(examples: Iterable[LabelledOccurrence]) -> list[Lesson]:
    """Each example twice, since there are few: once with the sentence before, and once without."""
    lessons = [Lesson(Occurrence(example.sentence, example.span), {example.label: 1.0}) for example in examples]
    return [*lessons, *map(without_context, lessons)]


def without_context(lesson: Lesson) -> Lesson:
    sentence = replace(lesson.occurrence.sentence, previous=None)
    return lesson._replace(occurrence=Occurrence(sentence, lesson.occurrence.span))


def half_without_context(lessons: Iterable[Lesson]) -> list[Lesson]:
    chance = random.Random(0)
    return [without_context(lesson) if chance.random() < 0.5 else lesson for lesson in lessons]


def calibrated(network: NetworkClassifier, held_out: Sequence[LabelledOccurrence]) -> NetworkClassifier:
    known = [example for example in held_out if example.label in network.outputs]
    answers = network.predict([Occurrence(example.sentence, example.span) for example in known])
    scores = np.log([[answer[name] for name in network.outputs] for answer in answers])
    factor = best_sharpness([(scores, np.array([network.outputs.index(example.label) for example in known]))])
    weights = network.weights
    return replace(
        network, weights=weights._replace(output=weights.output * factor, output_bias=weights.output_bias * factor)
    )


def main(name: str, gum: str, extra: str, automatic: str, start: str, output: str) -> None:
    recipe = RECIPES[name]
    inventory = Inventory(recipe.connectives)
    examples = LabelledCorpus([gum], "gum").corpus(inventory, recipe.top_level, context=True).examples
    classes = sorted({example.label for example in examples if example.split in (TRAIN, DEV)})
    trusted, linear = map(half_without_context, automatic_lessons(read_labelled(automatic), name, classes))
    trusted += gold_lessons(example for example in examples if example.split == TRAIN)
    trusted += spotted_lessons(LabelledCorpus([extra]).corpus(inventory).examples, classes, recipe.top_level)
    tags = default_tag_set()
    tagged = [lesson for lesson in trusted if lesson.occurrence.span.connective in tags.connectives]
    trusted += tagged * (TAGGED_REPEATS - 1 if name == "pdtb100" else 0)
    student = Student(Path(start), dict.fromkeys(inventory.connectives, classes))
    student.learn([*trusted, *linear], FIRST_EPOCHS, FIRST_RATE)
    student.learn(trusted, LAST_EPOCHS, LAST_RATE)
    network = calibrated(student.classifier(), [example for example in examples if example.split == DEV])
    save_model(Model(tags, network), output)


if __name__ == "__main__":
    main(*sys.argv[1:])
