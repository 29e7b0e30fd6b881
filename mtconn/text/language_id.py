"""Telling which language a text is in, to catch a wrong `--target` or swapped files."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

_KANA = re.compile("[\u3040-\u30ff]")
_HAN = re.compile("[\u4e00-\u9fff]")
_HANGUL = re.compile("[\uac00-\ud7af]")
_LETTER = re.compile(r"[^\W\d_]")
_WORD = re.compile(r"[^\W\d_]+")
# With fewer different words than this, the identifier only guesses.
_FEWEST_WORDS = 6
_SURE = 0.7


def language_by_script(lines: Iterable[str]) -> str | None:
    """`zh`, `ja` or `ko` for a text that is mostly in one of their scripts."""
    text = "".join(lines)
    kana, han, hangul = (len(script.findall(text)) for script in (_KANA, _HAN, _HANGUL))
    if kana + han + hangul == 0 or 2 * (kana + han + hangul) < len(_LETTER.findall(text)):
        return None
    if hangul > kana + han:
        return "ko"
    return "ja" if 10 * kana > han else "zh"


def identify_language(lines: Iterable[str]) -> str | None:
    """The code of a sample's language, or None if that is unsure.

    Loading the identifier takes half a second and 100 MB, so ask only when something looks wrong.
    """
    text = " ".join(lines)
    if by_script := language_by_script([text]):
        return by_script
    words = _WORD.findall(text.lower())
    if len(set(words)) < _FEWEST_WORDS:
        return None
    language, probability = _identifier().classify(text)
    return str(language) if probability >= _SURE else None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
