"""Cut labelled uses of *while* down to a few words on each side: short_sentences.py OUTPUT LABELS...

The corpora have few short sentences, and a classifier that never saw one misjudges them.
"""

import random
import sys
from collections.abc import Iterator

from mtconn.classifier.features.batch import Batch, Stretch
from mtconn.classifier.features.occurrence import Occurrence
from mtconn.lexicon.labels import LabelRow, read_labels, write_labels
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.tokens import Sentence

SHARE_SHORTENED = 0.3
SHARE_MOVED_TO_THE_FRONT = 0.3


def around_verb(batch: Batch, clause: Stretch, chance: random.Random) -> list[str]:
    """A clause up to a few words after its finite verb, or after its first word."""
    (words,) = clause.slices(batch.words.tolist())
    (is_finite,) = clause.slices(batch.is_finite.tolist())
    verb = is_finite.index(True) if any(is_finite) else 0
    return words[max(0, verb - chance.randint(2, 4)) : verb + chance.randint(2, 4)]


def shortened(row: LabelRow, chance: random.Random) -> LabelRow:
    batch = Batch([Occurrence(row.sentence, row.span)], {})
    main, own, (fronted,) = batch.clauses
    main_words = around_verb(batch, main, chance)
    own_words = around_verb(batch, own, chance)
    if main_words and (fronted or chance.random() < SHARE_MOVED_TO_THE_FRONT):
        before = []
        after = [*own_words, ",", *main_words]
    else:
        has_comma = row.span.start > 0 and row.sentence.words[row.span.start - 1] == ","
        before = [*main_words, ","] if has_comma else main_words
        after = own_words
    name = row.span.connective
    span = ConnectiveSpan(name, len(before), len(before) + len(name.split()))
    return LabelRow(row.line, Sentence.of(" ".join([*before, name, *after, "."])), span, row.sense)


def labels(paths: list[str]) -> Iterator[LabelRow]:
    chance = random.Random(0)
    uses = (row for path in paths for row in read_labels(path) if row.sense and row.span.connective == "while")
    rows = (row for row in uses if chance.random() < SHARE_SHORTENED)
    for line, row in enumerate(rows, 1):
        yield shortened(row._replace(line=line), chance)


if __name__ == "__main__":
    write_labels(sys.argv[1], labels(sys.argv[2:]))
