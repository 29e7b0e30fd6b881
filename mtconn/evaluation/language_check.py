"""Catching a text in the wrong language, which would otherwise get a plausible score."""

from collections.abc import Sequence

from mtconn.errors import MtconnError
from mtconn.evaluation.items import Item
from mtconn.evaluation.language_pair import LanguagePair
from mtconn.evaluation.texts import Text
from mtconn.text.language_id import identify_language
from mtconn.text.tokens import unescape

# Ordinary text has a connective every dozen lines, and a lexicon finds the translation of four in five.
_MOST_LINES_PER_CONNECTIVE = 100
_LEAST_SHARE_TRANSLATED = 1 / 3
_SAMPLE_LINES = 50
_SAMPLE_CHARACTERS = 300


def check_languages(
    pair: LanguagePair,
    items: Sequence[Item],
    source: Text,
    reference: Text | None,
    systems: Sequence[Text],
    insisted: bool,
) -> list[str]:
    """Warnings about outputs. A wrong source or reference is refused, unless the user `insisted` on the languages.

    A text's language is looked into only if it shows too few connectives.
    """
    faults = []
    if len(items) * _MOST_LINES_PER_CONNECTIVE < len(source.lines):
        faults.append(_wrong_source(source))
    if reference and _is_doubtful(pair, [item.reference for item in items]):
        faults.append(_wrong_target(pair, reference))
    warnings = []
    for index, system in enumerate(systems):
        if _is_doubtful(pair, [item.outputs[index] for item in items]):
            warnings.append(_wrong_target(pair, system))
    if not reference:
        # The baseline then stands for the target language.
        faults += warnings[:1]
        warnings = warnings[1:]
    for fault in filter(None, faults):
        if not insisted:
            raise MtconnError(f"{fault} (--languages {pair.source} {pair.target} overrules this guess)")
    return list(filter(None, [*faults, *warnings]))


def _is_doubtful(pair: LanguagePair, translations: Sequence[object]) -> bool:
    if not pair.lexicon:
        return pair.target_assumed
    if pair.target == pair.source:
        # The lexicon does not name its language.
        return False
    return sum(map(bool, translations)) <= _LEAST_SHARE_TRANSLATED * len(translations)


def _wrong_source(source: Text) -> str | None:
    found = _other_language(source)
    if not found:
        return None
    return (
        f"the language of the source {source.name} looks like {found}, not {source.language}; "
        f"check the order of the files, or give --model or --languages {found} TARGET"
    )


def _wrong_target(pair: LanguagePair, text: Text) -> str | None:
    found = _other_language(text)
    if not found:
        return None
    mend = "check the order of the files" if found == pair.source else f"give --target {found}, or its lexicon file"
    return f"the language of {text.name} looks like {found}, not {text.language}; {mend}"


def _other_language(text: Text) -> str | None:
    step = max(1, len(text.sample) // _SAMPLE_LINES)
    found = identify_language(unescape(line[:_SAMPLE_CHARACTERS]) for line in text.sample[::step])
    return None if found == text.language else found
