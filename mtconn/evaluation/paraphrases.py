"""Constructions that carry a connective's sense without being one: *il a beau pleuvoir*, *en lisant*."""

import re
from collections.abc import Sequence

from mtconn.files.reading import DATA
from mtconn.files.sheets import SheetFormat
from mtconn.text.tags import COMPOSITE

_PARAPHRASES = SheetFormat("paraphrases", 1, ("pattern", "senses"), ("pattern", "senses"))
# A construction may start a little before the connective's place, or after the subject of its clause.
_WORDS_BEFORE = 4
_WORDS_AFTER = 8


class Paraphrases:
    """The shipped patterns of a target language. Most languages have none."""

    def __init__(self, language: str) -> None:
        path = DATA / "paraphrases" / f"{language}.tsv"
        rows = _PARAPHRASES.read(path) if path.is_file() else ()
        self._patterns = [(re.compile(f" (?:{row['pattern']}) "), row["senses"].split(COMPOSITE)) for row in rows]

    def senses_near(self, words: Sequence[str], place: int) -> tuple[str, ...]:
        """The senses of the constructions around a position among a sentence's `plain_words`."""
        start = max(0, place - _WORDS_BEFORE)
        nearby = " ".join(words[start : place + _WORDS_AFTER]).replace(" ' ", "' ")
        # A full stop stands for the start of the sentence.
        text = f" {nearby} " if start else f" . {nearby} "
        found = set()
        for pattern, senses in self._patterns:
            if pattern.search(text):
                found.update(senses)
        return tuple(sorted(found))
