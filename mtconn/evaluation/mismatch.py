"""Differences in how two files were prepared. They lower BLEU, and say nothing of the translation."""

import re
import unicodedata
from collections.abc import Callable

from mtconn.evaluation.texts import Text

_NO_BREAK_SPACE = re.compile("[\u00a0\u202f]")
_SPACE_BEFORE_MARK = re.compile(" [:;!?»]")
_CURLY_APOSTROPHE = re.compile(r"\w ?’ ?\w")
_STRAIGHT_APOSTROPHE = re.compile(r"\w ?(?:'|&apos;) ?\w")
_SPACED_ELISION = re.compile(r"\w['’] \w")
_JOINED_ELISION = re.compile(r"\w['’]\w")


def mismatches(reference: Text, system: Text) -> list[str]:
    """A warning for each way in which a system's text is prepared otherwise than the reference."""
    warnings = []
    for aspect, describe in _ASPECTS.items():
        one, other = describe(reference), describe(system)
        if one and other and one != other:
            warnings.append(
                f"the files differ in {aspect}: {reference.name} {one}, but {system.name} {other}; prepare them alike"
            )
    return warnings


# Each of these describes a text, or gives None if it shows nothing either way.


def _tokenisation(text: Text) -> str | None:
    return f"looks {text.tokenisation}" if text.tokenisation else None


def _casing(text: Text) -> str | None:
    initials = [line[0] for line in text.sample if line[0].isupper() or line[0].islower()]
    if 2 * sum(map(str.isupper, initials)) > len(initials):
        return "looks capitalised"
    if any(line != line.lower() for line in text.sample):
        return "looks truecased" if initials else None
    return "looks lower-cased" if initials else None


def _accents(text: Text) -> str | None:
    composed = sum(not unicodedata.is_normalized("NFD", line) for line in text.sample)
    decomposed = sum(not unicodedata.is_normalized("NFC", line) for line in text.sample)
    return _commoner({"has composed accents (NFC)": composed, "has decomposed accents (NFD)": decomposed})


def _spaces(text: Text) -> str | None:
    no_break = _lines_with(_NO_BREAK_SPACE, text)
    ordinary = _lines_with(_SPACE_BEFORE_MARK, text)
    # A stray one in a long text does not count.
    throughout = no_break > ordinary and 20 * no_break > len(text.sample)
    if throughout:
        return "has no-break spaces"
    return None if no_break else "has ordinary spaces"


def _apostrophes(text: Text) -> str | None:
    curly = _lines_with(_CURLY_APOSTROPHE, text)
    straight = _lines_with(_STRAIGHT_APOSTROPHE, text)
    return _commoner({"has curly apostrophes": curly, "has straight apostrophes": straight})


def _elision(text: Text) -> str | None:
    if text.tokenised:
        return "has none" if _lines_with(_STRAIGHT_APOSTROPHE, text) else None
    spaced = _lines_with(_SPACED_ELISION, text)
    joined = _lines_with(_JOINED_ELISION, text)
    return _commoner({"has a space after an apostrophe": spaced, "has none": joined})


def _lines_with(pattern: re.Pattern[str], text: Text) -> int:
    return sum(1 for line in text.sample if pattern.search(line))


def _commoner(counts: dict[str, int]) -> str | None:
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


_ASPECTS: dict[str, Callable[[Text], str | None]] = {
    "tokenisation": _tokenisation,
    "casing": _casing,
    "Unicode normalisation": _accents,
    "spaces": _spaces,
    "apostrophes": _apostrophes,
    "elision": _elision,
}
