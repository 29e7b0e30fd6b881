"""Connectives that a system seems to have mistranslated, with what it takes to look into each."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING

from mtconn.evaluation.comparison import Comparison
from mtconn.evaluation.items import Item, by_line
from mtconn.evaluation.texts import Offsets, Text, characters_of
from mtconn.files.reading import StrPath
from mtconn.files.sheets import SheetFormat
from mtconn.files.writing import protect_inputs
from mtconn.spotting.lexicon import Hit
from mtconn.text.tags import COMPOSITE
from mtconn.text.tokens import unescape

if TYPE_CHECKING:
    from mtconn.evaluation.checking import CheckReport
    from mtconn.evaluation.report import EvaluationReport

# Each suspect repeats its sentences, so a line that is a whole document is cut down.
_LONGEST_SENTENCE = 2000
_EXCERPT_REACH = 60
_CUT = "…"
_WORDS_BEFORE = 4
_WORDS_ONWARDS = 7


@dataclass
class Suspect:
    """A connective at characters `start` to `end` of a 1-based source line.

    `expected_sense` is the reference's or, with a `confidence`, the model's. `found_sense` is that of the
    `system_words`; both are None where the system has no listed translation.
    """

    line: int
    connective: str
    start: int
    end: int
    expected_sense: str
    found_sense: str | None
    confidence: float | None
    reference_words: str | None
    system_words: str | None
    source: str
    reference: str | None
    translation: str

    def context(self) -> str:
        """A few words of the source around the connective."""
        is_excerpt = self.source.startswith(_CUT) and self.source.endswith(_CUT)
        start = min(self.start, _EXCERPT_REACH) + len(_CUT) if is_excerpt else self.start
        before = self.source[:start].split()[-_WORDS_BEFORE:]
        onwards = self.source[start:].split()[:_WORDS_ONWARDS]
        return unescape(" ".join([*before, *onwards]))


_COLUMNS = ("system", *(field.name for field in fields(Suspect)))
_SUSPECTS = SheetFormat("suspects", 1, _COLUMNS, _COLUMNS)


@dataclass
class _Line:
    of: Text
    number: int

    @cached_property
    def text(self) -> str:
        return self.of.lines[self.number]

    @cached_property
    def offsets(self) -> list[Offsets]:
        return self.of.offsets(self.number)

    @cached_property
    def _tokens(self) -> list[str]:
        return self.of.spellings(self.number)

    def words_of(self, hit: Hit) -> str:
        return " ".join(self._tokens[hit.start : hit.end])

    def excerpt(self, place: float) -> str:
        """A sentence whole, or the part of an overlong line that lies a share of the way through it."""
        if len(self.text) <= _LONGEST_SENTENCE:
            return self.text
        middle = round(place * len(self.text))
        return _CUT + self.text[max(0, middle - _EXCERPT_REACH) : middle + _EXCERPT_REACH] + _CUT


class SuspectLine:
    """One line of one system. It is read once for all of its suspects, and only if it has any."""

    def __init__(self, comparison: Comparison, line: int, system: int) -> None:
        self._system = system
        self._source = _Line(comparison.source, line)
        self._output = _Line(comparison.systems[system], line)
        self._references = [_Line(text, line) for text in comparison.references]

    def suspect(self, item: Item, expected_sense: str, confidence: float | None = None) -> Suspect:
        """The record of an item on this line."""
        start, end = characters_of(self._source.offsets, item.candidate.start, item.candidate.end)
        place = start / len(self._source.text)
        output = item.outputs[self._system]
        reference_words = reference = None
        for translation, hit in zip(self._references, item.references, strict=False):
            if hit and hit.translation.sense == expected_sense:
                reference_words, reference = translation.words_of(hit), translation.excerpt(place)
                break
        return Suspect(
            line=item.line + 1,
            connective=item.candidate.connective,
            start=start,
            end=end,
            expected_sense=expected_sense,
            found_sense=COMPOSITE.join(output.translation.senses) if output else None,
            confidence=confidence,
            reference_words=reference_words,
            system_words=self._output.words_of(output) if output else None,
            source=self._source.excerpt(place),
            reference=reference,
            translation=self._output.excerpt(place),
        )


def against_reference(comparison: Comparison, system: int) -> Iterator[Suspect]:
    """A system's sense errors, in the order of the source."""
    for line, items in by_line(item for item in comparison.items if item.is_error(system)):
        on_line = SuspectLine(comparison, line, system)
        for item in items:
            assert item.expected_sense
            yield on_line.suspect(item, item.expected_sense)


def write_suspects(path: StrPath, comparison: Comparison, report: "EvaluationReport | CheckReport") -> None:
    """Write every system's suspects as a table: comma-separated for a `.csv` name, else tab-separated."""
    protect_inputs([path], comparison.files)

    def rows() -> Iterator[list[object]]:
        for system in report.systems:
            for suspect in system.suspects:
                yield [system.name, *("" if cell is None else cell for cell in astuple(suspect))]

    _SUSPECTS.write(path, rows())
