"""Give a network a start from unlabelled text: pretrain.py OUTPUT TEXT...

It learns to guess which linking word was hidden, and so what kind of clause or phrase stands on each side.
Each TEXT is plain English, and counts equally for the vocabulary. The output is a numpy archive for `Student`.
"""

import random
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from mtconn.features.occurrence import Occurrence
from mtconn.features.window import LINE_BREAK, NOTHING
from mtconn.files.reading import read_lines
from mtconn.text.connectives import Inventory
from mtconn.text.preparation import tokeniser
from mtconn.text.sentence import Sentence
from mtconn.text.tokens import plain_words
from recipes.distil import Lesson, Student
from recipes.word_vectors import vectors_of, vocabulary_of

LINKING_WORDS = """after, already, also, although, and, as, as long as, because, before, but, by, despite, during, even,
    even if, even though, finally, for example, from, however, if, indeed, instead, later, meanwhile, nevertheless,
    once, or, rather, since, so, still, then, therefore, though, thus, unless, until, when, whereas, while, whilst,
    without, yet"""
INVENTORY = Inventory(map(str.strip, LINKING_WORDS.split(",")))
HIDDEN_WORD = "?"
# Of each word, from each text.
MOST_USES = 7000
EPOCHS = 3


def sentences_in(path: str) -> list[Sentence]:
    """Without tokens, which the network does not read, and with each word held once."""
    lines = map(tokeniser("en"), read_lines(path))
    return [Sentence([], list(map(sys.intern, plain_words(line)))) for line in lines]


def lessons_in(sentences: list[Sentence]) -> list[Lesson]:
    by_word = defaultdict(list)
    for sentence in sentences:
        for span in INVENTORY.find(sentence.words):
            by_word[span.connective].append((sentence, span._replace(connective=HIDDEN_WORD)))
    lessons = []
    for word, uses in by_word.items():
        drawn = random.Random(0).sample(uses, min(len(uses), MOST_USES))
        lessons += [Lesson(Occurrence(sentence, span), {word: 1.0}) for sentence, span in drawn]
    return lessons


def running_words(sentences: list[Sentence]) -> list[str]:
    return [word for sentence in sentences for word in (LINE_BREAK, *sentence.words, NOTHING)]


def main(output: str, *paths: str) -> None:
    texts = list(map(sentences_in, paths))
    words = list(map(running_words, texts))
    vocabulary = vocabulary_of(words)
    counted = {"words": list(vocabulary), "vectors": vectors_of(words, vocabulary)}
    with TemporaryDirectory() as folder:
        np.savez(Path(folder, "counted.npz"), **counted)
        student = Student(Path(folder, "counted.npz"), {HIDDEN_WORD: list(INVENTORY.connectives)})
    student.learn([lesson for text in texts for lesson in lessons_in(text)], EPOCHS)
    parameters = student.network.state_dict()
    learnt = {name: tensor.numpy() for name, tensor in parameters.items() if not name.startswith("output")}
    np.savez(output, **counted, **learnt)


if __name__ == "__main__":
    main(*sys.argv[1:])
