"""Language codes, and the check that a text is in the right language."""

import re
import string
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

from mtconn.errors import MtconnError, check_list, describe
from mtconn.text.connectives import listed_connectives, listed_languages
from mtconn.text.tokens import plain_words, surface, unescape

T = TypeVar("T")
# The target language where nothing names or shows another.
DEFAULT_TARGET = "fr"
_OPENING_CHARACTERS = 4000
# About 50 different words, which are judged a dozen at a time.
_FEWEST_BYTES = 350
_STRETCH_CHARACTERS = 90
_FEWEST_CHARACTERS = 15
# So many of a language's connectives show it, and spare the time of loading the identifier.
_TELLING_CONNECTIVES = 5
_SURE = 0.7
_NO_LANGUAGE = "zxx"
_KANA = re.compile("[\u3040-\u30fa]")
_HAN_OR_KANA = re.compile("[\u3040-\u30ff\u4e00-\u9fff]")
_CODE_SIGN = re.compile(r"[\d/_@=.]|[!-~]{30}")


class RegionalCode(str):
    """A language's code that remembers the whole `tag`, so that `zh-CN` picks no `zh-TW` in a translation memory."""

    tag: str


def language_code(tag: object) -> str | None:
    """`fr` for `fr`, `FR-fr`, `fr_CA` or `fra`; None for anything that is no language tag."""
    if not isinstance(tag, str) or not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*", tag):
        return None
    code = re.split("[-_]", tag.lower())[0]
    if len(code) == 2:
        return code  # the usual case need not wait for the import
    from langcodes import Language

    language = Language.get(code)
    return language.prefer_macrolanguage().language if language.is_valid() else None


@cache
def same_language(one: str | None, other: str | None) -> bool:
    """Whether two tags name one language, as `he` and `iw` or `no` and `nb-NO` do."""
    code = language_code(one)
    other_code = language_code(other)
    if not code or not other_code:
        return False
    if code == other_code:
        return True
    from langcodes import tag_distance

    return tag_distance(code, other_code) <= 1


class LanguagePair(NamedTuple):
    """The codes of a source and a target language. One that nothing has named is None."""

    source: str | None = None
    target: str | None = None

    @classmethod
    def parse(cls, languages: Sequence[str] | None) -> "LanguagePair":
        if languages is None:
            return cls()
        check_list("languages", languages)
        if len(languages) != 2 or not all(map(language_code, languages)):
            raise MtconnError(f"languages is {languages!r}; give the source's code and the target's, as in: en fr")
        return cls(*map(_with_tag, languages))

    def __str__(self) -> str:
        return f"{self.source} to {self.target or 'another language'}"


def _with_tag(tag: str) -> str | None:
    code = language_code(tag)
    if tag.isalpha():
        return code
    regional = RegionalCode(code)
    regional.tag = tag
    return regional


def check_language(name: object, lines: Iterable[str], expected: str | None, mend: str) -> None:
    """Refuse a text if `other_language` finds one."""
    if expected and (found := other_language(lines, expected)):
        raise MtconnError(f"the language of {describe(name)} looks like {found}, not {expected}; {mend}")


def in_language(
    name: object, chunks: Iterable[T], expected: str, mend: str, lines_of: Callable[[T], Iterable[str]]
) -> Iterator[T]:
    """The chunks of a stream, with `check_language` on its opening. No chunk waits, and their sizes do not matter."""
    rest = iter(chunks)
    opening = ""
    for chunk in rest:
        opening = _opening([opening, *lines_of(chunk)])
        if len(opening) == _OPENING_CHARACTERS:
            check_language(name, [opening], expected, mend)
            yield chunk
            yield from rest
            return
        yield chunk
    check_language(name, [opening], expected, mend)


def other_language(lines: Iterable[str], expected: str) -> str | None:
    """A text's language, if it has plenty of words and no stretch of them is in the expected one."""
    opening = _opening(lines)
    words = _different_words(opening)
    if len(words.encode(errors="replace")) < _FEWEST_BYTES:
        return None
    if _connectives_in(opening)[expected] >= _TELLING_CONNECTIVES:
        return None
    if not any(same_language(known, expected) for known, _ in _identifier().rank("")):
        return None
    stretches = textwrap.wrap(words, _STRETCH_CHARACTERS)
    votes = Counter(str(_identifier().classify(stretch)[0]) for stretch in stretches)
    if any(same_language(voted, expected) for voted in votes):
        return None
    leader, count = votes.most_common(1)[0]
    return leader if 2 * count > len(stretches) and leader != _NO_LANGUAGE else None


def likely_language(lines: Iterable[str], default: str) -> str:
    """The language to assume for a text, if the user named none."""
    opening = _opening(lines)
    # In a few words, the identifier takes Chinese for one of its dialects.
    letters = sum(map(str.isalpha, opening))
    if len(_HAN_OR_KANA.findall(opening)) > letters / 2:
        return "ja" if len(_KANA.findall(opening)) > letters / 10 else "zh"
    connectives = _connectives_in(opening)
    leader = max([default, *connectives], key=connectives.__getitem__)
    if connectives[leader] >= _TELLING_CONNECTIVES:
        return leader
    text = _different_words(opening)
    language, probability = _identifier().classify(text)
    # A few words of French can look like Latin.
    is_sure = probability >= _SURE and len(text) >= _FEWEST_CHARACTERS
    is_shown = is_sure or connectives[language] > connectives[default]
    return str(language) if is_shown and language != _NO_LANGUAGE else default


def _opening(lines: Iterable[str]) -> str:
    text = ""
    for line in lines:
        if len(text) >= _OPENING_CHARACTERS:
            break
        if line.strip():
            text = f"{text} {line}" if text else line
    return text[:_OPENING_CHARACTERS]


def _different_words(text: str) -> str:
    """Each word once. Names, numbers and addresses belong to no language, and are left out."""
    words = (unescape(surface(token)).strip(string.punctuation) for token in text.split())
    kept = (word for word in words if word and not word[0].isupper() and not _CODE_SIGN.search(word))
    return " ".join(dict.fromkeys(kept))


def _connectives_in(text: str) -> Counter[str]:
    """How many different connectives of each language a text has."""
    words = [word.strip(",;:.!?") for word in plain_words(text)]
    counts: Counter[str] = Counter()
    for language in listed_languages():
        counts[language] = len({span.connective for span in listed_connectives(language).find(words)})
    return counts


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
