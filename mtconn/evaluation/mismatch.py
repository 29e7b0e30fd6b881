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
# Each is nearly always a fault of the file, and BLEU takes it for a wrong word.
_DAMAGE = {
    "has garbled accents, such as Ã© for é": re.compile("[ÃÐ][\u0080-\u00bf]|â€|\ufffd"),
    "has codes for letters, such as &#233; or \\u00e9": re.compile(
        r"&#(?!124;|91;|93;)\w+;|&[a-zA-Z](acute|grave|circ|uml|cedil|tilde);|\\u[0-9a-fA-F]{4}"
    ),
    "has markup that Moses reads only with -xml-input": re.compile(r"(<|&lt; ?)\w+ translation ?="),
}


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
    if no_break > ordinary and _is_throughout(no_break, text):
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


def _damage(text: Text) -> str | None:
    for description, sign in _DAMAGE.items():
        if _is_throughout(_lines_with(sign, text), text):
            return description
    return "is plain"


def _is_throughout(lines: int, text: Text) -> bool:
    """A stray line in a long text does not count."""
    return 20 * lines > len(text.sample)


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
    "encoding": _damage,
}
