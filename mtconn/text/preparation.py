"""Plain text to tokens and back, as Moses's scripts do it: by sacremoses or, for Chinese, jieba."""

import re
import string
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from mtconn.errors import import_extra
from mtconn.text.casing import Truecaser
from mtconn.text.connectives import UNSPACED_LANGUAGES
from mtconn.text.tokens import escape, unescape
from mtconn.text.words import any_of, listed_words

# Control characters other than spaces, the soft hyphen, the zero-width space and a stray BOM.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\xad\u200b\ufeff]")
# Normalising changes no token of a line that has none of these.
_UNUSUAL_MARK = re.compile(r"[^\w .,;:!?()'%/-]|''")
_MARK = re.compile(r"[^\w\s]|_")
_FINAL_STOP = re.compile(r"(?<=[^ .])\.$")
# A word of these alone is one token.
_PLAIN_CHARACTERS = string.ascii_letters + "éèàêçôîâûùäöüßáíóúñ-" + string.digits
_WORDS_REMEMBERED = 2**15
_LONGEST_REMEMBERED = 40
_SPACE_BETWEEN_LETTERS = re.compile("(?<=[a-zA-Zà-ÿ]) (?=[a-zA-Zà-ÿ])")
_SPACE_BESIDE_WIDE_MARK = re.compile(" ?([\u3001-\u303f\uff01-\uff65“”‘’]) ?")
_INNER_APOSTROPHE = re.compile(r"(?<=[^\W\d_]) ?&apos; ?(?=[^\W\d_])")
_INNER_HYPHEN = re.compile(r"(?<=[^\W_])-(?=[^\W_])")
_NEGATION = re.compile(r"(?<=\w)n ?&apos; ?t\b")
_APOSTROPHE = "(?:&apos;|['’])"
# Catalan's raised dot and the virama of Indian scripts join what stands on both sides.
_JOINER = re.compile("(?<=l) (·) (?=l)| ([\u094d\u09cd\u0a4d\u0acd\u0b4d\u0bcd\u0c4d\u0ccd\u0d4d]) ")


class Cuts(NamedTuple):
    """Where a corpus's words were cut. None leaves that to the rules of tokenizer.perl for the language.

    `apostrophe` stands, with its spaces, for one between letters. `inner_marks` stay inside a word, as in `EU:n`.
    `hyphens` became `@-@`, and `negations` were cut as in the Penn Treebank: `do n't`.
    """

    apostrophe: str | None = None
    inner_marks: str | None = None
    hyphens: bool = False
    negations: bool = False


# The rules of tokenizer.perl that sacremoses lacks.
_OWN_CUTS = {"ca": Cuts("' ", "·"), "ga": Cuts("' "), "fi": Cuts(None, ":"), "sv": Cuts(None, ":"), "so": Cuts("'")}


@cache
def tokeniser(language: str | None, truecase_model: str | None = None) -> Callable[[str], str]:
    """A function from a plain line to a normalised, tokenised, escaped and perhaps truecased one."""
    tokenise = moses_tokeniser(language or "en", Cuts())  # English is tokenizer.perl's default too
    if truecase_model is None:
        return tokenise
    truecase = Truecaser.load(truecase_model)
    return lambda line: truecase(tokenise(line))


@cache
def moses_tokeniser(language: str, cuts: Cuts) -> Callable[[str], str]:
    tokenise = _verbatim_tokeniser(language) if language == "zh" else _MosesTokeniser(language, cuts)
    if cuts.hyphens:
        return lambda line: _INNER_HYPHEN.sub(" @-@ ", tokenise(_canonical(line)))
    return lambda line: tokenise(_canonical(line))


@cache
def _verbatim_tokeniser(language: str) -> Callable[[str], str]:
    """Like `tokeniser`, but every character stays as it is written."""
    if language == "zh":
        cut = import_extra("rjieba", "zh").cut
        return lambda line: escape(" ".join(" ".join(cut(line)).split()))
    from sacremoses import MosesTokenizer

    moses = MosesTokenizer(language)
    return lambda line: moses.tokenize(line, return_str=True)


@cache
def detokeniser(language: str | None) -> Callable[[str], str]:
    from sacremoses import MosesDetokenizer

    moses = MosesDetokenizer(language or "en")

    def detokenise(line: str) -> str:
        # sacremoses takes its time over each token, and never joins two words, so a run of words passes as one.
        line = rejoined(line, language) if language in _OWN_CUTS else line
        tokens = _SPACE_BETWEEN_LETTERS.sub("\0", line).split()
        plain: str = moses.detokenize(tokens).replace("\0", " ")
        if language in UNSPACED_LANGUAGES:
            return _SPACE_BESIDE_WIDE_MARK.sub(r"\1", plain)
        return plain

    return detokenise


def rejoined(tokens: str, language: str | None) -> str:
    """Tokens in which each word is whole again, however it was cut at apostrophes, hyphens and inner marks."""
    tokens = _JOINER.sub(lambda joiner: joiner[0].strip(), tokens.replace(" @-@ ", "-"))
    for cut in _cuts_inside_words(language):
        tokens = cut.sub(lambda word: word[0].replace(" ", ""), tokens)
    return tokens


@cache
def _cuts_inside_words(language: str | None) -> list[re.Pattern[str]]:
    """Those that sacremoses's detokeniser would leave, whichever tokeniser made them."""

    def loosely(kind: str) -> str:
        spellings = [word.replace("'", f" ?{_APOSTROPHE} ?") for word in sorted(listed_words(language, kind))]
        return f"(?:{'|'.join(spellings) or '(?!)'})"

    return [
        re.compile(rf"(?i)(?<!\S){loosely('elided')}(?=[^\W\d])"),
        re.compile(rf"(?<=\w) ?{loosely('ending')}(?!\S)"),
        re.compile(rf"(?<=[A-ZÅÄÖ\d]) : {any_of(language, 'case-ending')}\b"),
    ]


def untokenised(tokens: str, language: str) -> str:
    """Tokens as a text that can be tokenised again, by any rules."""
    return unescape(rejoined(tokens, language))


def _canonical(line: str) -> str:
    """One spelling for what a reader sees as the same text."""
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", line))


class _MosesTokeniser:
    """normalize-punctuation.perl, then tokenizer.perl.

    sacremoses is slow, so it is given one word at a time, only those with punctuation, and each only once.
    """

    def __init__(self, language: str, cuts: Cuts) -> None:
        from sacremoses import MosesPunctNormalizer

        usual = _OWN_CUTS.get(language, Cuts())
        self._apostrophe = escape(cuts.apostrophe or usual.apostrophe or "")
        self._inner_marks = (usual.inner_marks or "") if cuts.inner_marks is None else cuts.inner_marks
        self._cuts_negations = cuts.negations
        self._normalise = MosesPunctNormalizer(language).normalize
        self._tokenise = _verbatim_tokeniser(language)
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
        tokens = self._tokenise(before + word + after).removeprefix(before).removesuffix(after)
        if self._apostrophe:
            tokens = _INNER_APOSTROPHE.sub(self._apostrophe, tokens)
        if self._cuts_negations:
            tokens = _NEGATION.sub(" n&apos;t", tokens)
        for mark in self._inner_marks:
            tokens = re.sub(rf"(?<=\w) {mark} (?=[a-zà-ÿ])", mark, tokens)
        return tokens


def _stand_in_for_next(words: list[str], position: int) -> str:
    """The tokeniser asks only whether a next word starts with a small letter, a digit or something else."""
    if position + 1 == len(words):
        return ""
    initial = words[position + 1][0]
    if "." not in words[position] or not (initial.islower() or initial in string.digits):
        return " A"
    return " a" if initial.islower() else " 1"


def token_offsets(plain: str, tokens: Sequence[str]) -> list[tuple[int, int]]:
    """The start and end of each token, in characters.

    Preparing text changes punctuation and case, but keeps every letter and digit, so those are counted off.
    """
    offsets = []
    position = 0
    for token in tokens:
        while position < len(plain) and (plain[position].isspace() or not plain[position].isprintable()):
            position += 1
        start = None
        for character in unescape(token).replace("@-@", "-"):
            if character.isalnum():
                position = _next_letter(plain, position)
            elif _is_accent(character) or not _MARK.match(plain, position):
                continue
            if start is None:
                start = position
            position = _after_character(plain, position)
        offsets.append((position if start is None else start, position))
    return offsets


def _is_accent(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def _next_letter(text: str, position: int) -> int:
    while position < len(text) and not text[position].isalnum():
        position += 1
    return position


def _after_character(text: str, position: int) -> int:
    position = min(position + 1, len(text))
    while position < len(text) and _is_accent(text[position]):
        position += 1
    return position
