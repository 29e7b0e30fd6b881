"""How senses and tags are spelt. A classifier predicts a sense; Moses sees a tag."""

import logging
import re
import string
from collections.abc import Iterable
from difflib import get_close_matches

from mtconn.errors import describe
from mtconn.files.sheets import SheetRow

log = logging.getLogger(__name__)

NOT_CONNECTIVE = "NONE"
COMPOSITE = "/"
STANDARD_TAGS = frozenset("CAUSE CONCESSION CONTRAST SIMULTANEITY TEMPORAL".split())
# The two top levels of the Penn Discourse Treebank, versions 2 and 3.
_TREEBANK_SENSES = """
    COMPARISON CONTINGENCY EXPANSION ALTERNATIVE ASYNCHRONOUS CONDITION CONJUNCTION DISJUNCTION EQUIVALENCE EXCEPTION
    INSTANTIATION LEVEL-OF-DETAIL LIST MANNER NEGATIVE-CONDITION PRAGMATIC-CAUSE PRAGMATIC-CONCESSION
    PRAGMATIC-CONDITION PRAGMATIC-CONTRAST PURPOSE RESTATEMENT SIMILARITY SUBSTITUTION SYNCHRONY
""".split()
# The shipped lexicons have DEGREE for *rather* in *rather late*.
STANDARD_SENSES = STANDARD_TAGS.union(_TREEBANK_SENSES, ["DEGREE"])

_LANGUAGE_CODE = re.compile(r"([A-Za-z]{2}|[a-z]{3})([-_][A-Za-z]{2,4})?")
# Moses, XML, a lattice or a sheet would read one of these as its own syntax.
_UNSAFE = frozenset(string.punctuation) - {"-"}
# CAUSAL and TEMP are slips, but REASON is none for EXPANSION: a name that starts otherwise must be much closer.
_SIMILARITY_WITH_SAME_START = 0.65
_SIMILARITY = 0.8


def is_safe_tag(name: str) -> bool:
    """Whether a name can follow a word: capitals of any script, digits and hyphens, with a letter first."""
    has_unsafe = any(character in _UNSAFE or character.isspace() for character in name)
    return name[:1].isalpha() and name == name.upper() and name.isprintable() and not has_unsafe


def sense_as_tag(sense: str) -> str:
    """A sense in a form that can follow a word."""
    return sense.replace(COMPOSITE, "-")


def attach_tag(token: str, tag: str) -> str:
    """`While|IN` becomes `while_TAG|IN`."""
    word, bar, factors = token.partition("|")
    return f"{word.lower()}_{tag}{bar}{factors}"


def sheet_notes(language: str, senses: Iterable[str]) -> list[str]:
    """What a sheet must declare above its header: a source language other than English, and senses of its own."""
    notes = []
    if language != "en":
        notes.append(f"source: {language}")
    own_senses = sorted(set(senses) - STANDARD_SENSES - {NOT_CONNECTIVE})
    if own_senses:
        notes.append(f"tags: {' '.join(own_senses)}")
    return notes


def source_language(row: SheetRow) -> str:
    """The language that a row's sheet declares for its connectives. `# source: Europarl` is only a comment."""
    code = _LANGUAGE_CODE.fullmatch(row.notes.get("source", ""))
    return code[1].lower() if code else "en"


class SenseReader:
    """Reads the sense cells of one sheet, and catches slips in them."""

    def __init__(self) -> None:
        self._accepted = {*STANDARD_SENSES, NOT_CONNECTIVE}

    def read(self, row: SheetRow, column: str) -> tuple[str, ...]:
        """A cell such as `temporal/cause`, as sorted upper-case senses."""
        parts = {part.strip().upper() for part in row[column].split(COMPOSITE)}
        senses = sorted(parts - {""})
        for sense in senses:
            if sense not in self._accepted:
                self._check(sense, row, column)
                self._accepted.add(sense)
        return tuple(senses)

    def _check(self, sense: str, row: SheetRow, column: str) -> None:
        if not is_safe_tag(sense):
            raise row.error(f"{row[column]!r} is no sense; use letters and hyphens, with / between two senses")
        declared = row.notes.get("tags", "").upper().split()
        if sense in declared:
            return
        declaring = f"declare it with the line '# tags: {' '.join([*declared[:3], sense])}' above the header"
        nearest = _meant_by(sense, sorted({*STANDARD_SENSES, NOT_CONNECTIVE, *declared}))
        if nearest:
            raise row.error(f"unknown sense {sense}; write {nearest}, the nearest known one, or {declaring}")
        # No refusal, because a stored sheet may use any name without declaring it.
        log.warning("warning: %s, line %d: unknown sense %s; %s", describe(row.path), row.line, sense, declaring)


def _meant_by(slip: str, known: list[str]) -> str | None:
    same_start = [sense for sense in known if sense[0] == slip[0]]
    nearest = get_close_matches(slip, known, n=1, cutoff=_SIMILARITY)
    nearest += get_close_matches(slip, same_start, n=1, cutoff=_SIMILARITY_WITH_SAME_START)
    return nearest[0] if nearest else None
