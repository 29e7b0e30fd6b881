"""Rough English parts of speech, from a small table: a word's readings, and which of them fits between two others."""

import json
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtconn.classifier.features.columns import Column
from mtconn.io.lines import DATA

FINITE = frozenset({"VBZ", "VBP", "VBD", "MD"})
_SUFFIXES = ("ing", "ed", "ly", "al", "ous", "ive", "s")


class _Table(NamedTuple):
    """`names` are the classes, and then the ambiguous readings such as `NN|VB`.

    `choices` has a class for each reading, each reading of the next word, and each class of the word before.
    """

    readings: dict[str, str]
    names: NDArray[np.object_]
    code_of: dict[str | None, int]
    choices: NDArray[np.uint8]


def classify(words: Column) -> Column:
    """One Penn tag for each word. A None stands before and after every sentence."""
    readings, names, code_of, choices = _table()
    vocabulary = [code_of[readings.get(word) or guess_readings(word)] for word in words.values[1:].tolist()]
    options = np.array([0, *vocabulary]).take(words.codes)
    ambiguous = np.flatnonzero(options >= choices.shape[2])
    rows = np.ravel_multi_index((options[ambiguous], options[ambiguous + 1], 0), choices.shape)
    # Each choice depends on the one before, so this takes a loop, and that is quickest on bytes.
    classes, flat = bytearray(options.astype(np.uint8)), choices.reshape(-1).data
    for position, row in zip(ambiguous.tolist(), rows.tolist(), strict=True):
        classes[position] = flat[row + classes[position - 1]]
    return Column(np.array(classes, np.intp), names[: choices.shape[2]])


def classify_words(words: list[str]) -> list[str]:
    return classify(Column.of([None, *words, None])).tolist()[1:-1]


def guess_readings(word: str) -> str:
    """What stands in for the possible tags of a word that the table lacks."""
    if word[0].isdigit():
        return "CD"
    for suffix in _SUFFIXES:
        if word.endswith(suffix):
            return f"?|{suffix}"
    return "?|"


@cache
def _table() -> _Table:
    stored = json.loads((DATA / "word-classes.json").read_bytes())
    contexts = {tuple(context.split()): choice for context, choice in stored["choices"].items()}
    known = {*stored["readings"].values(), *contexts.values(), *chain.from_iterable(contexts)} - {"^"}
    classes = [None, *sorted(name for name in known if "|" not in name)]
    names = [*classes, *sorted(known.difference(classes))]
    code_of = {name: code for code, name in enumerate(names)} | {"^": 0}
    choices = np.zeros((len(names), len(classes), len(names)), np.uint8)
    # A longer context overrules a shorter one.
    for context in sorted(contexts, key=len):
        choices[tuple(map(code_of.__getitem__, context))] = code_of[contexts[context]]
    # The table writes a sentence's end as $.
    choices[:, :, 0] = choices[:, :, code_of["$"]]
    return _Table(stored["readings"], np.array(names), code_of, choices.swapaxes(1, 2).copy())
