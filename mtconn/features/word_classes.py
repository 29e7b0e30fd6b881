"""Rough Penn tags for English by table look-up: fast, and with nothing to install."""

import json
from functools import cache

from mtconn.files.reading import DATA

FINITE = frozenset({"VBZ", "VBP", "VBD", "MD"})
_SUFFIXES = ("ing", "ed", "ly", "al", "ous", "ive", "s")


def guess_readings(word: str) -> str:
    """What stands in for the possible tags of a word that the table lacks."""
    if word[0].isdigit():
        return "CD"
    for suffix in _SUFFIXES:
        if word.endswith(suffix):
            return f"?|{suffix}"
    return "?|"


def classify_words(words: list[str]) -> list[str]:
    """One tag for each word. The tag before and the word after choose among several readings."""
    readings, choices = _tables()
    options = [readings.get(word) or guess_readings(word) for word in words]
    classes = options.copy()
    options.append("$")
    previous = "^"
    for position, option in enumerate(classes):
        if "|" in option:
            context = f"{option} {previous}"
            best = choices.get(f"{context} {options[position + 1]}") or choices.get(context)
            classes[position] = best or choices[option]
        previous = classes[position]
    return classes


@cache
def _tables() -> tuple[dict[str, str], dict[str, str]]:
    tables = json.loads((DATA / "word-classes.json").read_bytes())
    return tables["readings"], tables["choices"]
