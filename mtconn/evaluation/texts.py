"""A text to be scored, in both of the forms that scoring needs: plain for BLEU, tokenised for finding connectives."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from mtconn.evaluation.lazy_lines import mapped, sample_of
from mtconn.text.offsets import token_offsets
from mtconn.text.preparation import detokeniser, tokeniser
from mtconn.text.sentence import Sentence
from mtconn.text.tokens import escape, split_tokens, token_spans, unescape

Offsets = tuple[int, int]

_CJK = "[\u3040-\u30ff\u4e00-\u9fff]"
_TOKENISED_SIGN = re.compile(rf" [.,。，](?: |$)|&apos;|&quot;|{_CJK} {_CJK}+ {_CJK}")
_PLAIN_SIGN = re.compile(rf"\w,(?: |$)|\w\.\s*$|\w['’]\w|\w[，。]|{_CJK}{{8}}")
_JAPANESE_TOKEN = re.compile(r"[A-Za-z0-9]+|\S")
# Systems often agree on a line, and are read side by side.
_RECENT_LINES = 8


class Text:
    """`lines` are the sentences as given. An `aligned` text is tokenised; any other is judged by its punctuation."""

    def __init__(self, name: str, lines: Sequence[str], language: str, aligned: bool) -> None:
        self.name = name
        self.lines = lines
        self.language = language
        self.sample = sample_of(lines)
        tokenised = sum(1 for line in self.sample if _TOKENISED_SIGN.search(line))
        plain = sum(1 for line in self.sample if _PLAIN_SIGN.search(line))
        self.tokenised = aligned or tokenised >= plain
        self.tokenisation: str | None = None
        if tokenised != plain:
            self.tokenisation = "tokenised" if self.tokenised else "plain text"

    @property
    def plain(self) -> Sequence[str]:
        """The lines, detokenised."""
        if not self.tokenised:
            return self.lines
        return mapped(lambda line: _detokenise(line, self.language), self.lines)

    @property
    def tokenised_lines(self) -> Sequence[str]:
        """The lines, tokenised."""
        if self.tokenised:
            return self.lines
        return mapped(lambda line: _tokenise(line, self.language), self.lines)

    @property
    def sentences(self) -> Sequence[Sentence]:
        """The lines, split into tokens."""
        return mapped(Sentence.of, self.tokenised_lines)

    def offsets(self, line: int) -> list[Offsets]:
        """Where each token of a line stands in it, in characters."""
        if self.tokenised:
            return token_spans(self.lines[line])
        return token_offsets(self.lines[line], split_tokens(self.tokenised_lines[line]))

    def spellings(self, line: int) -> list[str]:
        """The tokens of a line as a reader sees them, so that equal ones are equal strings."""
        return split_tokens(unicodedata.normalize("NFC", unescape(self.tokenised_lines[line])))

    def differs(self, other: "Text", line: int) -> bool:
        """Whether a reader would see a difference between two translations of a line."""
        return self.lines[line] != other.lines[line] and self.spellings(line) != other.spellings(line)


def characters_of(offsets: Sequence[Offsets], start: int, end: int) -> Offsets:
    """Where the tokens from `start` to `end` stand in their line."""
    return offsets[start][0], offsets[end - 1][1]


@lru_cache(maxsize=_RECENT_LINES)
def _detokenise(line: str, language: str) -> str:
    return detokeniser(language)(line)


@lru_cache(maxsize=_RECENT_LINES)
def _tokenise(line: str, language: str) -> str:
    if language == "ja":
        return escape(" ".join(_JAPANESE_TOKEN.findall(unicodedata.normalize("NFC", line))))
    return tokeniser(language)(line)
