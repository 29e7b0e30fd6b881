"""A text to be scored, plain for BLEU and tokenised for finding connectives; and how two were prepared otherwise."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from math import log
from statistics import fmean, median
from typing import Literal

from mtconn.errors import MtconnError
from mtconn.io.scratch import mapped
from mtconn.text.forms import SAMPLE_LINES, looks_plain
from mtconn.text.preparation import detokeniser, token_offsets, tokeniser
from mtconn.text.tokens import escape, plain_words, split_tokens, token_spans, unescape

Offsets = tuple[int, int]
_JAPANESE_TOKEN = re.compile(r"[A-Za-z0-9]+|\S")
# Systems often agree on a line, and are read side by side.
_RECENT_LINES = 8
_FORMS: tuple[Literal["NFD"], Literal["NFC"]] = ("NFD", "NFC")

_STRETCH_LINES, _FEWEST_LINES = 40, 5
_SHIFTS = (1, -1, 2, -2, 3, -3)
# The lengths of a sentence and its translation differ by about a tenth, and those of unrelated ones by over a third.
_LEAST_MISFIT = 0.2

# Each is nearly always a fault of the file, and BLEU takes it for a wrong word.
_DAMAGE = {
    "has garbled accents, such as Ã© for é": re.compile("[ÃÐ][\u0080-\u00bf]|â€|\ufffd"),
    "has codes for letters, such as &#233; or \\u00e9": re.compile(
        r"&#(?!124;|91;|93;)\w+;|&[a-zA-Z](acute|grave|circ|uml|cedil|tilde);|\\u[0-9a-fA-F]{4}"
    ),
    "has markup that Moses reads only with -xml-input": re.compile(r"(<|&lt; ?)\w+ translation ?="),
}


class Text:
    """`lines` are the sentences as given. A text with `links` from the source is tokenised; any other may be plain."""

    def __init__(self, name: str, lines: Sequence[str], links: "Text | None" = None) -> None:
        self.name = name
        self.lines = lines
        self.links = links
        self.sample = sample_of(lines)
        self.looks_plain = looks_plain(self.sample)
        self.tokenised = links is not None or not self.looks_plain
        # The comparison sets it, once it has seen enough of the texts to know.
        self.language: str | None = None

    def words(self, line: int) -> list[str]:
        return plain_words(self.tokenised_lines[line])

    @property
    def plain(self) -> Sequence[str]:
        if not self.tokenised:
            return self.lines
        return mapped(lambda line: _detokenise(line, self.language), self.lines)

    @property
    def tokenised_lines(self) -> Sequence[str]:
        if self.tokenised:
            return self.lines
        return mapped(lambda line: _tokenise(line, self.language), self.lines)

    def offsets(self, line: int) -> list[Offsets]:
        if self.tokenised:
            return token_spans(self.lines[line])
        return token_offsets(self.lines[line], split_tokens(self.tokenised_lines[line]))

    def spellings(self, line: int) -> list[str]:
        """The tokens of a line as a reader sees them, so that equal ones are equal strings."""
        return split_tokens(unicodedata.normalize("NFC", unescape(self.tokenised_lines[line])))

    def differs(self, other: "Text", line: int) -> bool:
        """Whether a reader would see a difference between two translations of a line."""
        return self.lines[line] != other.lines[line] and self.spellings(line) != other.spellings(line)


def characters_of(offsets: Sequence[Offsets], start: int, end: int) -> Offsets:
    return offsets[start][0], offsets[end - 1][1]


def sample_of(lines: Sequence[str]) -> list[str]:
    # An odd step, since every other line may be blank.
    step = 2 * (len(lines) // (2 * SAMPLE_LINES)) + 1
    return [line for line in lines[::step] if line.strip()]


@lru_cache(maxsize=_RECENT_LINES)
def _detokenise(line: str, language: str | None) -> str:
    return detokeniser(language)(line)


@lru_cache(maxsize=_RECENT_LINES)
def _tokenise(line: str, language: str | None) -> str:
    if language == "ja":
        return escape(" ".join(_JAPANESE_TOKEN.findall(unicodedata.normalize("NFC", line))))
    return tokeniser(language)(line)


def check_in_step(source: Text, translation: Text, *, everywhere: bool) -> None:
    """Refuse a translation whose lines are as long as other lines of the source than their own.

    Test sets have a few lines astray, so unless it must be in step `everywhere`, only most of them count.
    """
    lengths = (
        (len(own.strip()), len(other.strip())) for own, other in zip(source.lines, translation.lines, strict=True)
    )
    count, astray = 0, []
    while stretch := list(islice(lengths, _STRETCH_LINES)):
        misfit = _misfit(stretch, 0)
        if misfit and misfit > _LEAST_MISFIT:
            # With few lines, some shift fits fairly well by chance.
            bound = misfit / (2 if len(stretch) >= _STRETCH_LINES / 2 else 3)
            shifted = [(other, shift) for shift in _SHIFTS if (other := _misfit(stretch, shift)) is not None]
            if shifted and min(shifted)[0] < bound:
                astray.append((count + 1, count + len(stretch), min(shifted)[1]))
        count += len(stretch)
    if astray and (everywhere or 2 * _STRETCH_LINES * len(astray) > count):
        first, last, shift = astray[0]
        raise MtconnError(
            f"{translation.name} is {abs(shift)} line{'s' * (abs(shift) > 1)} {'behind' if shift > 0 else 'ahead of'} "
            f"{source.name} in lines {first} to {last}; look for an extra or a missing line up to there"
        )


def _misfit(lengths: list[tuple[int, int]], shift: int) -> float | None:
    """How far the ratio of lengths strays, if each translation stands `shift` lines after its source."""
    places = [at for at in range(len(lengths)) if 0 <= at + shift < len(lengths)]
    pairs = [(lengths[at][0], lengths[at + shift][1]) for at in places]
    ratios = [log((other + 5) / (own + 5)) for own, other in pairs if own or other]
    if len(ratios) < _FEWEST_LINES + 2 * max(0, abs(shift) - 1):
        return None
    usual = median(ratios)
    return fmean(abs(ratio - usual) for ratio in ratios)


def mismatches(reference: Text, system: Text) -> list[str]:
    """A warning for each way in which a system's text is prepared otherwise than the reference."""
    expected = _preparation(reference)
    return [
        f"the files differ in {aspect}: {reference.name} {expected[aspect]}, but {system.name} {own}; match them"
        for aspect, own in _preparation(system).items()
        if own and expected[aspect] not in (None, own)
    ]


def _preparation(text: Text) -> dict[str, str | None]:
    """A description of each aspect of a text, or None where it shows nothing either way."""

    def count(pattern: str | re.Pattern[str]) -> int:
        return sum(1 for line in text.sample if re.search(pattern, line))

    def commonest(counts: dict[str, int]) -> str | None:
        return max(counts, key=counts.__getitem__) if any(counts.values()) else None

    # A stray line in a long text does not count.
    stray = len(text.sample) / 20
    composed, decomposed = (sum(not unicodedata.is_normalized(form, line) for line in text.sample) for form in _FORMS)
    accents = {"has composed accents (NFC)": composed, "has decomposed accents (NFD)": decomposed}
    no_break, straight = count("[\u00a0\u202f]"), count(r"\w ?(?:'|&apos;) ?\w")
    spaces = "has no-break spaces" if no_break > max(stray, count(" [:;!?»]")) else None
    elision = {"has a space after an apostrophe": count(r"\w['’] \w"), "has none": count(r"\w['’]\w")}
    return {
        "tokenisation": None
        if text.looks_plain is None
        else "looks tokenised"
        if text.tokenised
        else "looks plain text",
        "casing": _casing(text.sample),
        "Unicode normalisation": commonest(accents),
        "spaces": spaces if no_break else "has ordinary spaces",
        "apostrophes": commonest({"has curly apostrophes": count(r"\w ?’ ?\w"), "has straight apostrophes": straight}),
        "elision": commonest({"has none": straight} if text.tokenised else elision),
        "encoding": next((damage for damage, sign in _DAMAGE.items() if count(sign) > stray), "is plain"),
    }


def _casing(sample: list[str]) -> str | None:
    initials = [line[0] for line in sample if line[0].isupper() or line[0].islower()]
    if not initials:
        return None
    if 2 * sum(map(str.isupper, initials)) > len(initials):
        return "looks capitalised"
    return "looks truecased" if any(line != line.lower() for line in sample) else "looks lower-cased"
