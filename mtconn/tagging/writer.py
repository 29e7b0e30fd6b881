"""Writing a chunk of labelled lines in the format that the user chose."""

from dataclasses import dataclass
from typing import NamedTuple

from mtconn.spotting.lexicon import Lexicon
from mtconn.tagging import formats
from mtconn.tagging.decision import TagDecision
from mtconn.text.delimiter import BAR, with_bars, without_bars
from mtconn.text.markup import find_markup
from mtconn.text.offsets import token_offsets
from mtconn.text.tokens import split_tokens


class LabelledLines(NamedTuple):
    """Tokenised lines and the decisions for each. `plain` has the lines as they came, if they came untokenised."""

    lines: list[str]
    decisions: list[list[TagDecision]]
    plain: list[str] | None = None


@dataclass(frozen=True)
class Writer:
    """`lexicon` supplies the options of the `xml` format."""

    format: str
    lexicon: Lexicon | None = None
    keep_text: bool = False
    factor_delimiter: str = BAR

    def write(self, chunk: LabelledLines) -> list[str]:
        """One line for each line."""
        if chunk.plain is not None and (self.keep_text or self.format == "jsonl"):
            return list(map(self._with_offsets, chunk.plain, chunk.lines, chunk.decisions))
        if self.format == "suffix":
            # Most lines have no connective, and a call for each would double their cost.
            pairs = zip(chunk.lines, chunk.decisions, strict=True)
            return [self.write_line(line, decisions) if decisions else line for line, decisions in pairs]
        return list(map(self.write_line, chunk.lines, chunk.decisions))

    def write_line(self, line: str, decisions: list[TagDecision]) -> str:
        """One tokenised line."""
        if self.factor_delimiter == BAR:
            return self._formatted(line, decisions)
        formatted = self._formatted(with_bars(line, self.factor_delimiter), decisions)
        return without_bars(formatted, self.factor_delimiter)

    def _formatted(self, line: str, decisions: list[TagDecision]) -> str:
        match self.format:
            case "factor":
                return formats.factor(line, decisions)
            case "xml":
                assert self.lexicon
                return formats.xml(line, decisions, self.lexicon)
            case "lattice":
                return formats.lattice(line, decisions)
            case "jsonl":
                return formats.jsonl(decisions)
            case _:
                return formats.suffix(line, decisions)

    def _with_offsets(self, plain: str, line: str, decisions: list[TagDecision]) -> str:
        tokens = split_tokens(find_markup(line).text)
        offsets = token_offsets(find_markup(plain).text, tokens) if decisions else []
        if self.format == "jsonl":
            return formats.jsonl(decisions, tokens, offsets)
        return formats.in_plain_text(plain, offsets, decisions)
