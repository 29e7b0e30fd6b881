"""Where sentences end."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate, pairwise

from mtconn.text.connectives import UNSPACED_LANGUAGES
from mtconn.text.markdown import Verbatim
from mtconn.text.tokens import replace_spans
from mtconn.text.verbatim import find_verbatim
from mtconn.text.words import any_of, listed_words

_END = re.compile(r"(?:[.!?…:。！？：؟।]|[.!?] &(?:quot|apos);)[\"'”’»)\]*_\s]*$")
_CLOSING_MARKS = re.compile(r"\S*\s*")
_SPACES = re.compile(r"\s*")
_REACH = 20


def split_sentences(text: str, language: str) -> list[str]:
    """A paragraph's sentences, by sentencex. A quotation stays in one piece."""
    return [text[start:end] for start, end in sentence_spans(text, find_verbatim(text), language)]


def sentence_spans(text: str, verbatim: Sequence[Verbatim], language: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends, without the spaces around it."""
    import sentencex

    blanks = [(start, end, (" " if is_mark else "X") * (end - start)) for start, end, is_mark in verbatim]
    prose = replace_spans(text, blanks)
    pieces = list(sentencex.segment(language, _as_shown(prose, language)))
    cuts = [0]
    for cut in accumulate(map(len, pieces[:-1])):
        end = cuts[-1] + len(prose[cuts[-1] : cut].rstrip())
        if end > cuts[-1] and _is_sentence_end(prose, cuts[-1], end, language):
            # The ** that closes a sentence goes with it, and the ** that opens the next one does not.
            cuts.append(min(_after(_CLOSING_MARKS, text, end), _after(_SPACES, prose, end)))
    spans = []
    for start, end in pairwise([*cuts, len(text)]):
        if sentence := text[start:end].strip():
            first = text.index(sentence, start)
            spans.append((first, first + len(sentence)))
    return spans


def join_sentences(sentences: Iterable[str], language: str) -> str:
    return space_of(language).join(filter(None, sentences))


def space_of(language: str) -> str:
    return "" if language in UNSPACED_LANGUAGES else " "


def ends_sentence(line: str, language: str) -> bool:
    ending = line.rstrip()[-_REACH:]
    return bool(_END.search(ending)) and not _ends_in_abbreviation(ending, language)


def _as_shown(prose: str, language: str) -> str:
    """The text with what misleads sentencex taken out, at the same length."""
    opener, mistaken = _patterns(language)
    # It sees no end inside brackets, so it is shown the mark behind them.
    prose = re.sub(rf"([.!?])([)\]])(?={opener})", r"\2\1", prose)
    return mistaken.sub(lambda word: "Z" * len(word[0]), prose)


@cache
def _patterns(language: str) -> tuple[str, re.Pattern[str]]:
    """For a word that often opens a sentence, and for what sentencex mistakes: the `May` in `May.`, or `'90s`."""
    opener = rf"\s+{any_of(language, 'opener')}[ ,'’]"
    ordinary_word = rf"\b{any_of(language, 'no-abbreviation')}(?=\.\s+[\"“]?[A-ZÀ-Ý])"
    last_word = rf"(?<![\w.])[\w.]{{2,7}}(?=\.{opener})"
    apostrophe = rf"(?<!\w)(?={any_of(language, 'clipped')}\b|['‘’]\d\ds?\b)['‘’]"
    return opener, re.compile(f"{ordinary_word}|{last_word}|{apostrophe}")


def _after(pattern: re.Pattern[str], text: str, position: int) -> int:
    rest = pattern.match(text, position)
    return rest.end() if rest else position


def _is_sentence_end(prose: str, start: int, end: int, language: str) -> bool:
    """sentencex also cuts `Arch.Design`, before a small letter, and after abbreviations that it lacks."""
    around_cut = prose[end - 1 : end + 1]
    if around_cut.isascii() and around_cut[1:].strip():
        return False
    sentence = prose[start:end].lstrip()
    following = prose[end : end + _REACH].lstrip()
    if following[:1].islower() and not sentence[0].islower():
        return False
    return not _ends_in_abbreviation(sentence[-_REACH:], language)


def _ends_in_abbreviation(text: str, language: str) -> bool:
    """Whether the last word is one like "Mr.", or an initial."""
    word = text.split()[-1].removesuffix(".")
    is_initial = len(word) == 1 and word.isupper() and word not in listed_words(language, "no-abbreviation")
    return text.endswith(".") and (is_initial or word in listed_words(language, "abbreviation"))
