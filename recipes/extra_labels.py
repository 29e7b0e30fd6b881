"""The teacher's answers for the words of `pdtb100`, as a label file: extra_labels.py AUTOMATIC_LABELS OUTPUT"""

import sys
from collections.abc import Iterator

from mtconn.classifier.protocol import best_class
from mtconn.spotting.labels import LabelRow, write_labels
from mtconn.text.tags import NOT_CONNECTIVE
from recipes.fixed_phrases import is_fixed_phrase
from recipes.teacher_labels import read_labelled


def labels(path: str) -> Iterator[LabelRow]:
    for line, item in enumerate(read_labelled(path), 1):
        for span, probabilities in item.answers.get("pdtb100", {}).items():
            if is_fixed_phrase(item.sentence.words, span):
                yield LabelRow(line, item.sentence, span, NOT_CONNECTIVE)
            # A label file cannot hold a pair such as "if … then", and the teacher never saw "meanwhile".
            elif item.by_teacher and not span.paired and span.connective != "meanwhile":
                yield LabelRow(line, item.sentence, span, best_class(probabilities))


if __name__ == "__main__":
    write_labels(sys.argv[2], labels(sys.argv[1]))
