"""Tokens with factors, such as `since|IN`: which part is the word, and how a tag joins it."""

from collections.abc import Sequence
from dataclasses import dataclass

from mtconn.text.tags import attach_tag
from mtconn.text.tokens import plain_words


@dataclass(frozen=True)
class Factors:
    """How one side of a table writes its tokens."""

    delimiter: str = "|"
    word_place: int = 0

    def pick(self, token: str, place: int) -> str:
        """One factor of a token; the whole of a token that has too few, such as a gap."""
        factors = token.split(self.delimiter)
        if place < len(factors) and factors[place]:
            return factors[place]
        return token

    def word(self, token: str) -> str:
        """The factor that is the word, as the table spells it."""
        return self.pick(token, self.word_place)

    def plain_words(self, tokens: Sequence[str]) -> list[str]:
        """One word for each token, as a tag set or a lexicon lists it."""
        text = " ".join(tokens)
        if self.delimiter in text:
            text = " ".join(map(self.word, tokens))
        if text.endswith("\r"):
            text += " "  # inside a line, a CR is no line end
        # A bar that is left is part of a word.
        return plain_words(text.replace("|", "&#124;"))

    def with_tag(self, token: str, tag: str) -> str:
        """The token as the tagger writes it."""
        factors = token.split(self.delimiter)
        place = self.word_place if self.word_place < len(factors) else 0
        factors[place] = attach_tag(factors[place], tag)
        return self.delimiter.join(factors)

    def project(self, phrase: str, places: Sequence[int]) -> str:
        """A phrase with only some of each token's factors."""
        tokens = []
        for token in phrase.split(" "):
            tokens.append(self.delimiter.join([self.pick(token, place) for place in places]))
        return " ".join(tokens)
