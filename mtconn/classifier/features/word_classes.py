"""Rough English parts of speech, from a small table.

The table lists each word's possible classes, its *readings*, such as `NN|VB`. Its neighbours decide among them.
"""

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
    readings: dict[str, str]
    # Code 0 is the edge of a sentence. The classes come next, and then the ambiguous readings.
    code_of: dict[str | None, int]
    # The name of each class, by its code.
    classes: NDArray[np.object_]
    # `choices[a word's readings, the next word's readings, the class of the word before]` is the word's class.
    choices: NDArray[np.uint8]


def classify(words: Column) -> Column:
    """One Penn tag for each word. A None must stand before and after every sentence."""
    table = _table()
    vocabulary = words.values[1:].tolist()
    codes = [table.code_of[table.readings.get(word) or guess_readings(word)] for word in vocabulary]
    readings = np.array([0, *codes]).take(words.codes)
    ambiguous = np.flatnonzero(readings >= len(table.classes))
    rows = np.ravel_multi_index((readings[ambiguous], readings[ambiguous + 1], 0), table.choices.shape)

    # Each choice depends on the one before, so this takes a loop, and that is quickest on bytes.
    classes = bytearray(readings.astype(np.uint8))
    flat_choices = table.choices.reshape(-1).data
    for position, row in zip(ambiguous.tolist(), rows.tolist(), strict=True):
        classes[position] = flat_choices[row + classes[position - 1]]
    return Column(np.array(classes, np.intp), table.classes)


def classify_words(words: list[str]) -> list[str]:
    return classify(Column.of([None, *words, None])).tolist()[1:-1]


def guess_readings(word: str) -> str:
    """Readings for a word that the table lacks, from its first digit or its ending."""
    if word[0].isdigit():
        return "CD"
    for suffix in _SUFFIXES:
        if word.endswith(suffix):
            return f"?|{suffix}"
    return "?|"


@cache
def _table() -> _Table:
    stored = json.loads((DATA / "word-classes.json").read_bytes())
    # A context is a word's readings, then perhaps the class before it, then perhaps the next word's readings.
    choice_in = {tuple(context.split()): choice for context, choice in stored["choices"].items()}

    # The file writes a sentence's start as ^, and its end as $.
    known = {*stored["readings"].values(), *choice_in.values(), *chain.from_iterable(choice_in)} - {"^"}
    classes = [None, *sorted(name for name in known if "|" not in name)]
    names = [*classes, *sorted(known.difference(classes))]
    code_of = {name: code for code, name in enumerate(names)}
    code_of["^"] = 0

    choices = np.zeros((len(names), len(classes), len(names)), np.uint8)
    # A longer context overrules a shorter one.
    for context in sorted(choice_in, key=len):
        index = tuple(code_of[name] for name in context)
        choices[index] = code_of[choice_in[context]]
    choices[:, :, 0] = choices[:, :, code_of["$"]]
    # The class before goes on the last axis, since `classify` learns it last.
    return _Table(stored["readings"], code_of, np.array(classes, object), choices.swapaxes(1, 2).copy())
