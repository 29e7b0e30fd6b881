"""Joining lines that were wrapped to a width. docs/translating.md states these three rules."""

import re
from collections.abc import Callable, Sequence

from mtconn.text.sentences import ends_sentence, join_sentences
from mtconn.text.words import listed_words

Knows = Callable[[str], bool]
_BROKEN_WORD = re.compile(r"([^\W\d_]+)[-\xad]$")
_LETTERS = re.compile(r"[^\W\d_]+")
_MOST_FINISHED = 0.75
_LEAST_FULL = 2 / 3
_LONGEST_WORD = 50


def wrapped_breaks(lines: Sequence[str], language: str, is_item: bool) -> list[bool]:
    """For each break between the lines of a paragraph or an item, whether only wrapping made it."""
    finished = [ends_sentence(line, language) for line in lines]
    breaks = range(len(lines) - 1)
    has_sentence_lines = sum(finished[:-1]) > _MOST_FINISHED * len(breaks)
    if has_sentence_lines or not (is_item or any(finished)):
        return [False for _ in breaks]
    runs_on = [not finished[at] and _runs_on(lines[at], lines[at + 1], language) for at in breaks]
    least_length = _LEAST_FULL * max(map(len, lines))
    is_wrapped = any(runs_on)
    return [runs_on[at] or (is_wrapped and len(lines[at]) >= least_length) for at in breaks]


def breaks_off(line: str, language: str) -> bool:
    """Whether a line ends in half a word, in an abbreviation, or in a word such as "the" that ends no sentence."""
    last_word = "".join(line[-_LONGEST_WORD:].split()[-1:])
    is_unfinished = last_word in listed_words(language, "unfinished")
    is_abbreviation = last_word.endswith(".") and not ends_sentence(last_word, language)
    return is_unfinished or is_abbreviation or bool(_BROKEN_WORD.search(last_word))


def joined(line: str, following: str, language: str, knows: Knows) -> str:
    """A hyphen at the break stays in a compound, and goes from a word that it only broke."""
    broken = _BROKEN_WORD.search(line[-_LONGEST_WORD:])
    rest = _LETTERS.match(following)
    if not broken or (rest and rest[0] in listed_words(language, "unfinished")):
        return join_sentences([line, following], language)
    if not rest:
        return line + following
    first_half, second_half = broken[1], rest[0]
    is_name = second_half[0].isupper() and not first_half.isupper()
    is_compound = is_name or knows(f"{first_half}-{second_half}") or (knows(first_half) and knows(second_half))
    keeps_hyphen = is_compound and not knows(first_half + second_half)
    return line + following if keeps_hyphen else line[:-1] + following


def _runs_on(line: str, following: str, language: str) -> bool:
    first_letter = following.lstrip("\"'“‘(*_[`$ 0123456789")[:1]
    has_no_case = first_letter.isalpha() and not first_letter.isupper()
    return has_no_case or breaks_off(line, language)
