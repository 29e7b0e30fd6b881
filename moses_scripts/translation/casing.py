"""The letter case that a Moses system was trained on."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from moses_scripts.translation.system import System
from mtconn.io.lines import StrPath, read_blocks
from mtconn.text.casing import Truecaser
from phrase_table_tools.entries import to_text

log = logging.getLogger(__name__)

_SOURCE_PHRASE = re.compile(rb"\n([^|\n]+)")


_TAGGED_WORD = re.compile(rb"_[^ ]")


# As in a hierarchical rule: [X][X]
_GAP = re.compile(rb"\[[^ ]*\]")


_COMMON_WORDS = 20


# In text that is cased as written, several in a hundred of the commonest words start a sentence; else almost none.
_CAPITALISED_SHARE = 0.02


class Casing(NamedTuple):
    """`apply` gives a tokenised line the case that the model knows."""

    apply: Callable[[str], str]
    is_lower: bool = False


def casing_of(system: System, language: str, truecase_model: StrPath | None) -> Casing:
    """A truecasing model that is given, or that lies with the system, comes first."""
    truecase_model = truecase_model or system.truecase_model(language)
    if truecase_model:
        return Casing(Truecaser.load(truecase_model))
    counts: Counter[str] = Counter()
    for table in system.text_tables:
        counts.update(_source_words(table))
    if not counts:
        log.warning("warning: a binarised table does not show how its text was cased; give --truecase-model")
        return Casing(str)
    if all(word == word.lower() for word in counts):
        return Casing(str.lower, is_lower=True)
    truecaser = Truecaser(word for word, _ in counts.most_common())
    return Casing(truecaser.known_case if _is_cased_as_written(counts) else truecaser)


def _source_words(table: Path) -> Iterator[str]:
    """Each word once for each source phrase that holds it, which is roughly how common it is."""
    phrases = (phrase for block in read_blocks(table) for phrase in _SOURCE_PHRASE.findall(b"\n" + block))
    for phrase, _ in groupby(phrases):
        # Tagged copies are left out, so that a rewritten table gives the same counts as its original.
        if not _TAGGED_WORD.search(phrase):
            yield from to_text(_GAP.sub(b"", phrase)).split()


def _is_cased_as_written(counts: Counter[str]) -> bool:
    common = [word for word, _ in counts.most_common() if word.isalpha() and word.islower()][:_COMMON_WORDS]
    capitalised = sum(counts[word.capitalize()] for word in common)
    return capitalised > _CAPITALISED_SHARE * sum(counts[word] for word in common)
