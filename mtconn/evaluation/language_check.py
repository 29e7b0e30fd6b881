"""Catching a text in the wrong language, which would otherwise get a plausible score."""

from collections.abc import Sequence

from mtconn.errors import MtconnError
from mtconn.evaluation.language_pair import LanguagePair
from mtconn.evaluation.texts import Text
from mtconn.spotting.lexicon import Hit
from mtconn.text.language_id import identify_language
from mtconn.text.tokens import unescape

# Ordinary text has a connective every dozen lines, and a lexicon finds the translation of four in five.
_MOST_LINES_PER_CONNECTIVE = 100
_LEAST_SHARE_TRANSLATED = 1 / 3
_SAMPLE_LINES = 50
_SAMPLE_CHARACTERS = 300


class LanguageCheck:
    """Looks into a text's language only if it shows too few connectives.

    Where the user `insisted` on the languages, what would be refused is only among the `warnings`.
    """

    def __init__(self, pair: LanguagePair, insisted: bool) -> None:
        self.warnings: list[str] = []
        self._pair = pair
        self._insisted = insisted

    def check_source(self, source: Text, connectives: int) -> None:
        """Refuse a source in another language."""
        if connectives * _MOST_LINES_PER_CONNECTIVE >= len(source.lines):
            return
        found = _other_language(source)
        if found:
            self._refuse(
                f"the language of the source {source.name} looks like {found}, not {source.language}; "
                f"check the order of the files, or give --model or --languages {found} TARGET"
            )

    def check_translation(self, text: Text, hits: Sequence[Hit | None], is_standard: bool) -> None:
        """Refuse the text that others are measured against, if its connectives were sought in the wrong language."""
        if not self._is_doubtful(hits):
            return
        found = _other_language(text)
        fault = f"the language of {text.name} looks like {found}, not {text.language}"
        mend = f"give --target {found}, or a lexicon file for it"
        if found == self._pair.source:
            self.warnings.append(f"{fault}; check that it is a translation")
        elif found and is_standard and hits:
            self._refuse(f"{fault}; {mend}")
        elif found:
            self.warnings.append(f"{fault}; {mend}")
        elif is_standard and self._pair.lexicon and hits and not any(hits):
            self.warnings.append(
                f"{text.name} has no {text.language} translation of any connective; "
                "if it is in another language, give --target"
            )

    def _is_doubtful(self, hits: Sequence[Hit | None]) -> bool:
        if not self._pair.lexicon:
            return self._pair.target_assumed
        if self._pair.target == self._pair.source:
            # The lexicon does not name its language.
            return False
        return sum(1 for hit in hits if hit) <= _LEAST_SHARE_TRANSLATED * len(hits)

    def _refuse(self, fault: str) -> None:
        if not self._insisted:
            raise MtconnError(f"{fault} (--languages {self._pair.source} {self._pair.target} overrules this guess)")
        self.warnings.append(fault)


def _other_language(text: Text) -> str | None:
    step = max(1, len(text.sample) // _SAMPLE_LINES)
    found = identify_language(unescape(line[:_SAMPLE_CHARACTERS]) for line in text.sample[::step])
    return None if found == text.language else found
