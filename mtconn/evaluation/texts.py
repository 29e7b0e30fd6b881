"""A file to be scored, in both of the forms that scoring needs: plain for BLEU, tokenised for spotting."""

import logging
import re
from collections.abc import Sequence
from functools import cached_property

from mtconn.errors import describe
from mtconn.files.reading import StrPath
from mtconn.text.preparation import detokeniser, tokeniser
from mtconn.text.sentence import Sentence

log = logging.getLogger(__name__)
_TOKENISED_SIGN = re.compile(r" [.,](?: |$)|&apos;|&quot;")
_PLAIN_SIGN = re.compile(r"\w,(?: |$)|\w\.\s*$")


class Text:
    """An `aligned` text is taken to be tokenised; any other is judged by its punctuation."""

    def __init__(self, path: StrPath, lines: Sequence[str], language: str, aligned: bool) -> None:
        self.name = describe(path)
        self._lines, self._language = lines, language
        tokenised, plain = (sum(bool(sign.search(line)) for line in lines) for sign in (_TOKENISED_SIGN, _PLAIN_SIGN))
        self.tokenised = aligned or tokenised >= plain
        self.tokenisation = None if tokenised == plain else "tokenised" if self.tokenised else "plain text"

    @cached_property
    def plain(self) -> list[str]:
        """The lines, detokenised."""
        return list(map(detokeniser(self._language), self._lines) if self.tokenised else self._lines)

    @cached_property
    def sentences(self) -> list[Sentence]:
        """The lines, tokenised."""
        lines = self._lines if self.tokenised else map(tokeniser(self._language), self._lines)
        return list(map(Sentence.of, lines))

    @cached_property
    def casing(self) -> str | None:
        """How capitals are used; None if the text is too short to tell."""
        initials = [line[0].isupper() for line in self._lines if line[:1].isalpha()]
        if 2 * sum(initials) > len(initials):
            return "capitalised"
        if any(line != line.lower() for line in self._lines):
            return "truecased"
        return "lower-cased" if initials else None


def warn_of_mismatch(reference: Text, system: Text) -> None:
    """BLEU falls when a system's text is prepared otherwise than the reference."""
    for aspect in ("tokenisation", "casing"):
        one, other = getattr(reference, aspect), getattr(system, aspect)
        if one and other and one != other:
            log.warning(
                "warning: the files differ in %s: %s looks %s, but %s looks %s; prepare them alike",
                *(aspect, reference.name, one, system.name, other),
            )
