"""Languages: the codes that users give, and the check that a text is in the one that it should be in."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from mtconn.errors import MtconnError, check_list, describe
from mtconn.text.connectives import listed_connectives, listed_languages
from mtconn.text.tokens import as_word

# The target language where nothing names or shows another.
DEFAULT_TARGET = "fr"
_KANA = re.compile("[\u3040-\u30ff]")
_HAN = re.compile("[\u4e00-\u9fff]")
_HANGUL = re.compile("[\uac00-\ud7af]")
_LETTER = re.compile(r"[^\W\d_]")
_SAMPLE_CHARACTERS = 100_000
# So many of a language's connectives show it, and spare the identifier's half a second and 100 MB.
_TELLING_CONNECTIVES = 8
# Languages share a few, such as *also*, but never so large a part.
_OUTNUMBERING = 4
# With fewer different words than the first number the identifier only guesses, and up to the second it often errs.
_FEWEST_WORDS, _AMPLE_WORDS = 6, 50
_SURE = 0.7


class RegionalCode(str):
    """A language's code that remembers the whole `tag`, so that `zh-CN` picks no `zh-TW` in a translation memory."""

    tag: str


def language_code(tag: object) -> str | None:
    """`fr` for `fr`, `FR-fr`, `fr_CA` or `fra`; None for anything that is no language tag."""
    if not isinstance(tag, str) or not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*", tag):
        return None
    if len(tag) == 2:
        return tag.lower()  # the usual case need not wait for the import
    from langcodes import Language

    language = Language.get(re.split("[-_]", tag)[0])
    return language.prefer_macrolanguage().language if language.is_valid() else None


class LanguagePair(NamedTuple):
    """The codes of a source and a target language. One that nothing has named is None."""

    source: str | None = None
    target: str | None = None

    @classmethod
    def parse(cls, languages: Sequence[str] | None) -> "LanguagePair":
        if languages is None:
            return cls()
        check_list("languages", languages)
        codes = list(map(language_code, languages))
        if len(codes) != 2 or None in codes:
            raise MtconnError(f"languages is {languages!r}; give the source's code and the target's, as in: en fr")
        return cls(*map(_with_tag, codes, languages))

    def __str__(self) -> str:
        return f"{self.source} to {self.target or 'another language'}"


def _with_tag(code: str | None, tag: str) -> str | None:
    if tag.isalpha():
        return code
    regional = RegionalCode(code)
    regional.tag = tag
    return regional


def other_language(lines: Iterable[str], expected: str | None, *, guess: bool = True) -> str | None:
    """The language of a sample of lines, if it is evidently not the expected one.

    Without `guess`, a stray connective of another language, such as *car*, shows nothing.
    """
    text = as_word(" ".join(lines)[:_SAMPLE_CHARACTERS])
    found = _language_by_script(text) or _language_by_words(_words_of(text), expected, guess)
    return None if found == expected else found


def check_language(name: object, lines: Iterable[str], expected: str | None, mend: str, *, guess: bool = True) -> None:
    """Refuse a text whose sample is evidently in another language, where one is expected."""
    if expected and (found := other_language(lines, expected, guess=guess)):
        raise _wrong_language(name, found, expected, mend)


def check_stream_language(name: object, lines: Iterable[str], expected: str, mend: str) -> None:
    """`check_language` for a filter, which may be given any scrap: only many foreign connectives count."""
    found = _connectives_by_language(_words_of(as_word(" ".join(lines)[:_SAMPLE_CHARACTERS])))
    leader = max(found, key=found.__getitem__)
    if expected in found and found[leader] >= max(_TELLING_CONNECTIVES, _OUTNUMBERING * found[expected]):
        raise _wrong_language(name, leader, expected, mend)


def _wrong_language(name: object, found: str, expected: str, mend: str) -> MtconnError:
    return MtconnError(f"the language of {describe(name)} looks like {found}, not {expected}; {mend}")


def _words_of(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+'?", text)


def _connectives_by_language(words: list[str]) -> dict[str, int]:
    """How many different ones of each language there are."""
    spans = {name: listed_connectives(name).find(words) for name in listed_languages()}
    return {name: len({span.connective for span in own}) for name, own in spans.items()}


def _language_by_script(text: str) -> str | None:
    kana, han, hangul = (len(script.findall(text)) for script in (_KANA, _HAN, _HANGUL))
    if 2 * (kana + han + hangul) <= len(_LETTER.findall(text)):
        return None
    if hangul > kana + han:
        return "ko"
    return "ja" if 10 * kana > han else "zh"


def _language_by_words(words: list[str], expected: str | None, guess: bool) -> str | None:
    found = _connectives_by_language(words)
    leader = max(found, key=lambda language: (found[language], language == expected))
    different = len(set(words))
    if leader == expected and found[leader] >= (_TELLING_CONNECTIVES if different >= _AMPLE_WORDS else 1):
        return leader
    if different >= _FEWEST_WORDS:
        language, probability = _identifier().classify(" ".join(words))
        if probability >= _SURE:
            return str(language)
    # A few words tell only if some are connectives of another language, and none is of the expected one.
    return leader if guess and found[leader] and found.get(expected or "") == 0 else None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
