"""The labels that `eu` and its teachers learn from."""

from mtconn.classifier.recipes import RECIPES
from mtconn.corpora.example import DEV, TRAIN, LabelledOccurrence
from mtconn.spotting.labels import read_labels

RECIPE = RECIPES["eu"]
# No classifier learns from the first lines of Europarl 2007, and nor did the Moses system, so they serve for tuning.
HELD_OUT_LINES = 80_000
LINES_PER_DOCUMENT = 200


def labels_in(path: str, held_out_lines: int = 0) -> list[LabelledOccurrence]:
    """The labelled uses of eu's words. Those on the first lines are marked as the dev split."""
    examples = []
    for row in read_labels(path):
        if row.sense and row.span.connective in RECIPE.connectives:
            document = f"{path}:{row.line // LINES_PER_DOCUMENT}"
            split = DEV if row.line <= held_out_lines else TRAIN
            examples.append(LabelledOccurrence(document, split, row.sentence, row.span, row.sense))
    return examples


def in_split(examples: list[LabelledOccurrence], split: str) -> list[LabelledOccurrence]:
    return [example for example in examples if example.split == split]
