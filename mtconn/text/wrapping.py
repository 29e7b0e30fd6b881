"""Joining lines that were wrapped to a width. docs/translating.md states the three rules."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from mtconn.text.sentences import ends_sentence, space_of
from mtconn.text.words import listed_words

# Whether a word is known, as opposed to being half of one.
Knows = Callable[[str], bool]
_BROKEN_WORD = re.compile(r"([^\W\d_]+)[-\xad]$")
_LETTERS = re.compile(r"[^\W\d_]+")
_MOST_FINISHED = 0.75
_LEAST_FULL = 2 / 3
_LONGEST_HEADING = 100
_LONGEST_WORD = 50


def wrapped_breaks(lines: Sequence[str], language: str, is_item: bool) -> list[bool]:
    """For each break between the lines of a paragraph or an item, whether only wrapping made it."""
    finished = [ends_sentence(line, language) for line in lines]
    break_count = len(lines) - 1
    if sum(finished[:-1]) > _MOST_FINISHED * break_count:
        return [False] * break_count
    # In a list without marks, as of things to buy, a small letter continues nothing.
    is_prose = is_item or any(finished) or any(breaks_off(line, language) for line in lines)
    runs_on = []
    for (line, following), is_finished in zip(pairwise(lines), finished, strict=False):
        goes_on = breaks_off(line, language) or _starts_small(following) or len(line) > _LONGEST_HEADING
        runs_on.append(is_prose and goes_on and not is_finished)
    if not any(runs_on):
        return runs_on
    least_length = _LEAST_FULL * max(map(len, lines))
    return [joins or len(line) >= least_length for joins, line in zip(runs_on, lines, strict=False)]


def breaks_off(line: str, language: str) -> bool:
    """Whether a line ends in half a word, in an abbreviation, or in a word such as "the" that ends no sentence."""
    last_word = "".join(line[-_LONGEST_WORD:].split()[-1:])
    is_unfinished = last_word in listed_words(language, "unfinished")
    is_abbreviation = last_word.endswith(".") and not ends_sentence(last_word, language)
    return is_unfinished or is_abbreviation or bool(_BROKEN_WORD.search(last_word))


def continued(line: str, following: str, language: str, knows: Knows) -> str:
    """A line as it stands before the `following` one. Its last hyphen stays in a compound, and else goes."""
    broken = _BROKEN_WORD.search(line[-_LONGEST_WORD:])
    rest = _LETTERS.match(following)
    # As in "pre-\nand post-war".
    if not broken or (rest and rest[0] in listed_words(language, "unfinished")):
        return line + space_of(language)
    if not rest:
        return line
    first_half = broken[1]
    second_half = rest[0]
    is_name = second_half[0].isupper() and not first_half.isupper()
    is_compound = is_name or knows(f"{first_half}-{second_half}") or (knows(first_half) and knows(second_half))
    return line if is_compound and not knows(first_half + second_half) else line[:-1]


def _starts_small(line: str) -> bool:
    first_letter = line.lstrip("\"'“‘(*_[`$ ,.0123456789")[:1]
    return first_letter.isalpha() and not first_letter.isupper()
