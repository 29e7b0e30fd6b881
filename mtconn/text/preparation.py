"""Plain text to tokens and back, as Moses's scripts do it: by sacremoses or, for Chinese, jieba."""

import re
import string
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

from mtconn.errors import import_extra
from mtconn.text.casing import Truecaser
from mtconn.text.connectives import UNSPACED_LANGUAGES
from mtconn.text.tokens import escape

# Control characters other than spaces, the soft hyphen, the zero-width space and a stray BOM.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\xad\u200b\ufeff]")
# Normalising changes no token of a line that has none of these.
_UNUSUAL_MARK = re.compile(r"[^\w .,;:!?()'%/-]|''")
_FINAL_STOP = re.compile(r"(?<=[^ .])\.$")
# A word of these alone is one token.
_PLAIN_CHARACTERS = string.ascii_letters + "éèàêçôîâûùäöüßáíóúñ-" + string.digits
_WORDS_REMEMBERED = 2**15
_LONGEST_REMEMBERED = 40
_SPACE_BETWEEN_LETTERS = re.compile("(?<=[a-zA-Zà-ÿ]) (?=[a-zA-Zà-ÿ])")
_SPACE_BESIDE_WIDE_MARK = re.compile(" ?([\u3001-\u303f\uff01-\uff65“”‘’]) ?")


@cache
def tokeniser(language: str, truecase_model: str | None = None) -> Callable[[str], str]:
    """A function from a plain line to a normalised, tokenised, escaped and perhaps truecased one."""
    tokenise = verbatim_tokeniser(language) if language in UNSPACED_LANGUAGES else _MosesTokeniser(language)
    if truecase_model is None:
        return lambda line: tokenise(_canonical(line))
    truecase = Truecaser.load(truecase_model)
    return lambda line: truecase(tokenise(_canonical(line)))


@cache
def verbatim_tokeniser(language: str) -> Callable[[str], str]:
    """Like `tokeniser`, but every character stays as it is written, for annotations that count characters."""
    if language in UNSPACED_LANGUAGES:
        cut = import_extra("rjieba", "zh").cut
        return lambda line: escape(" ".join(" ".join(cut(line)).split()))
    from sacremoses import MosesTokenizer

    moses = MosesTokenizer(language)
    return lambda line: moses.tokenize(line, return_str=True)


@cache
def detokeniser(language: str) -> Callable[[str], str]:
    """A function from a tokenised line to a plain one."""
    from sacremoses import MosesDetokenizer

    moses = MosesDetokenizer(language)

    def detokenise(line: str) -> str:
        # sacremoses takes its time over each token, and never joins two words, so a run of words passes as one.
        tokens = _SPACE_BETWEEN_LETTERS.sub("\0", line).split()
        plain: str = moses.detokenize(tokens).replace("\0", " ")
        if language in UNSPACED_LANGUAGES:
            return _SPACE_BESIDE_WIDE_MARK.sub(r"\1", plain)
        return plain

    return detokenise


def _canonical(line: str) -> str:
    """One spelling for what a reader sees as the same text."""
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", line))


class _MosesTokeniser:
    """normalize-punctuation.perl, then tokenizer.perl.

    sacremoses is slow, so it is given one word at a time, only those with punctuation, and each only once.
    """

    def __init__(self, language: str) -> None:
        from sacremoses import MosesPunctNormalizer

        self._normalise = MosesPunctNormalizer(language).normalize
        self._tokenise = verbatim_tokeniser(language)
        self._remembered = lru_cache(_WORDS_REMEMBERED)(self._between)

    def __call__(self, line: str) -> str:
        if _UNUSUAL_MARK.search(line):
            # One of the script's rules needs the newline.
            line = self._normalise(line + "\n")
        # Unlike sacremoses, Moses parts a line's last full stop even from an abbreviation.
        words = line.split()
        if words:
            words[-1:] = _FINAL_STOP.sub(" .", words[-1]).split()
        tokens = []
        for position, word in enumerate(words):
            if word.strip(_PLAIN_CHARACTERS):
                # Only these marks are tokenised differently at the start of a line.
                before = "A " if position and word[0] in "'," else ""
                after = _stand_in_for_next(words, position)
                tokenise = self._remembered if len(word) <= _LONGEST_REMEMBERED else self._between
                word = tokenise(before, word, after)
            tokens.append(word)
        return " ".join(tokens)

    def _between(self, before: str, word: str, after: str) -> str:
        return self._tokenise(before + word + after).removeprefix(before).removesuffix(after)


def _stand_in_for_next(words: list[str], position: int) -> str:
    """All that a word's tokens depend on: whether a word follows, and if it starts with a small letter or a digit."""
    if position + 1 == len(words):
        return ""
    initial = words[position + 1][0]
    if "." not in words[position] or not (initial.islower() or initial in string.digits):
        return " A"
    return " a" if initial.islower() else " 1"
