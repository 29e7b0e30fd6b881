"""A text to be scored, plain for BLEU and tokenised for finding connectives; and how two are made comparable."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import islice
from math import log
from statistics import fmean, median

from mtconn.errors import MtconnError
from mtconn.io.lines import GARBLED
from mtconn.io.scratch import mapped
from mtconn.text.casing import AS_WRITTEN, LOWER, TRUECASED, capitalise, casing_of_lines
from mtconn.text.forms import SAMPLE_LINES, looks_plain
from mtconn.text.preparation import detokeniser, rejoined, token_offsets, tokeniser
from mtconn.text.tokens import escape, plain_words, split_tokens, token_spans, unescape

Offsets = tuple[int, int]
_JAPANESE_TOKEN = re.compile(r"[A-Za-z0-9]+|\S")
# Systems often agree on a line, and are read side by side.
_RECENT_LINES = 8

_STRETCH_LINES = 40
_FEWEST_LINES = 5
_SHIFTS = (1, -1, 2, -2, 3, -3)
# The lengths of a sentence and its translation differ by about a tenth, and those of unrelated ones by over a third.
_LEAST_MISFIT = 0.2

# A stray line in a long text does not count.
_STRAY_SHARE = 0.05
# Each is nearly always a fault of the file, and BLEU would take it for a wrong word.
_DAMAGE = {
    "garbled accents, such as Ã© for é; it was converted twice, so get it as UTF-8 again": GARBLED,
    "codes for letters, such as \\u00e9; write the letters themselves": re.compile(
        r"\\u00[c-f][0-9a-f]", re.IGNORECASE
    ),
    "markup that Moses reads only with -xml-input; decode again with it": re.compile(r"(<|&lt; ?)\w+ translation ?="),
}
_INITIAL = re.compile(r"(?:^|[.!?:])\W*\w")
_LOWER_CASED = "looks lower-cased"
_CASINGS: dict[str | None, str] = {AS_WRITTEN: "looks capitalised", TRUECASED: "looks truecased", LOWER: _LOWER_CASED}
# What takes a difference in spelling out of the scores, in this order. Both metrics ignore the kind of a space.
_EVENED: dict[str, Callable[[str, str | None], str]] = {
    "Unicode normalisation": lambda line, _: unicodedata.normalize("NFC", line),
    "apostrophes": lambda line, _: line.replace("’", "'"),
    "elision": rejoined,
    "casing": lambda line, _: _INITIAL.sub(lambda initial: initial[0].lower(), line),
    "case": lambda line, _: line.lower(),
}


class Text:
    """`lines` are the sentences as given. A text with `links` from the source is tokenised; any other may be plain.

    The texts of a comparison share `uneven`: the aspects of spelling in which they differ, and which `plain` evens out.
    """

    def __init__(self, name: str, lines: Sequence[str], links: "Text | None" = None) -> None:
        self.name = name
        self.lines = lines
        self.links = links
        self.sample = sample_of(lines)
        self.tokenised = links is not None or not looks_plain(self.sample)
        self.uneven: set[str] = set()
        # The comparison sets it, once it has seen enough of the texts to know.
        self.language: str | None = None

    def words(self, line: int) -> list[str]:
        return plain_words(self.tokenised_lines[line])

    @property
    def plain(self) -> Sequence[str]:
        return mapped(self._evened, self.lines)

    @property
    def tokenised_lines(self) -> Sequence[str]:
        if self.tokenised:
            return self.lines
        return mapped(lambda line: _tokenise(line, self.language), self.lines)

    def as_written(self, line: int) -> str:
        """A line as people write it, which is what a judge has learnt from: not tokenised, and with its capitals."""
        if not self.tokenised:
            return self.lines[line]
        return _detokenise(rejoined(capitalise(self.lines[line]), self.language), self.language)

    def offsets(self, line: int) -> list[Offsets]:
        if self.tokenised:
            return token_spans(self.lines[line])
        return token_offsets(self.lines[line], split_tokens(self.tokenised_lines[line]))

    def spellings(self, line: int) -> list[str]:
        """The tokens of a line as a reader sees them, so that equal ones are equal strings."""
        return split_tokens(unicodedata.normalize("NFC", unescape(self.tokenised_lines[line])))

    def differs(self, other: "Text", line: int) -> bool:
        """Whether a reader would see a difference between two translations of a line."""
        if self.lines[line] == other.lines[line] or (self.uneven and self.plain[line] == other.plain[line]):
            return False
        return self.spellings(line) != other.spellings(line)

    def _evened(self, line: str) -> str:
        line = _detokenise(line, self.language) if self.tokenised else line
        for aspect, even in _EVENED.items():
            line = even(line, self.language) if aspect in self.uneven else line
        return line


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
    """Refuse a translation that has slipped by a line or more. The lengths of the lines show that.

    Published references have a few lines astray. Unless it must be in step `everywhere`, only a long slip counts.
    """
    lengths = (
        (len(own.strip()), len(other.strip())) for own, other in zip(source.lines, translation.lines, strict=True)
    )
    count = 0
    astray = []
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
        distance = "1 line" if abs(shift) == 1 else f"{abs(shift)} lines"
        direction = "behind" if shift > 0 else "ahead of"
        raise MtconnError(
            f"{translation.name} is {distance} {direction} {source.name} in lines {first} to {last}; "
            "look for an extra or a missing line up to there"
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


def mismatches(reference: Text, other: Text) -> list[str]:
    """Even out each way in which a translation is spelt otherwise than the reference, and say so. Refuse damage."""
    for text in (reference, other):
        for damage, sign in _DAMAGE.items():
            if sum(1 for line in text.sample if sign.search(line)) > _STRAY_SHARE * len(text.sample):
                raise MtconnError(f"{text.name} has {damage}")
    notes, expected = [], _preparation(reference)
    for aspect, own in _preparation(other).items():
        if own and expected[aspect] not in (None, own):
            other.uneven.add("case" if _LOWER_CASED in (own, expected[aspect]) else aspect)
            notes.append(
                f"the files differ in {aspect}: {reference.name} {expected[aspect]}, but {other.name} {own}; "
                "all are compared without that difference"
            )
    return notes


def _preparation(text: Text) -> dict[str, str | None]:
    """A description of each aspect of a text, or None where it shows nothing either way."""

    def count(pattern: str) -> int:
        return sum(1 for line in text.sample if re.search(pattern, line))

    def commonest(counts: dict[str, int]) -> str | None:
        return max(counts, key=counts.__getitem__) if any(counts.values()) else None

    stray = _STRAY_SHARE * len(text.sample)
    accents = {
        "has composed accents (NFC)": sum(not unicodedata.is_normalized("NFD", line) for line in text.sample),
        "has decomposed accents (NFD)": sum(not unicodedata.is_normalized("NFC", line) for line in text.sample),
    }
    apostrophes = {
        "has curly apostrophes": count(r"\w ?’ ?\w"),
        "has straight apostrophes": count(r"\w ?(?:'|&apos;) ?\w"),
    }
    no_break = count("[\u00a0\u202f]")
    spaces = None if no_break else "has ordinary spaces"
    if no_break > max(stray, count(" [:;!?»]")):
        spaces = "has no-break spaces"
    plain = [_detokenise(line, text.language) for line in text.sample] if text.tokenised else text.sample
    elision = "has whole words" if any(apostrophes.values()) else None
    if sum(rejoined(line, text.language) != line for line in plain) > stray:
        elision = "has spaces inside words"
    return {
        "casing": _CASINGS.get(casing_of_lines(text.sample)),
        "Unicode normalisation": commonest(accents),
        "spaces": spaces,
        "apostrophes": commonest(apostrophes),
        "elision": elision,
    }
