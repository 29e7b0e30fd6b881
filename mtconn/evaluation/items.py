"""One occurrence of a connective in the source, with what each translation makes of it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from mtconn.spotting.lexicon import Hit
from mtconn.text.connectives import ConnectiveSpan

BETTER, EQUAL, WORSE = "better", "equal", "worse"
SAME_WORDS, SYNONYM, INCOMPATIBLE, REFERENCE_ONLY, OUTPUT_ONLY, NEITHER = range(1, 7)


class Item(NamedTuple):
    """An occurrence on a 0-based line, with its listed translation in the reference and in each system.

    `paraphrases` has, for each system without a listed translation, the senses of any paraphrase in its place.
    `word_matches` says whether each system has the reference's own word. It is empty if no links tell.
    `cases` and `expected_sense` are what `act_case` and `sense_shown` give.
    """

    line: int
    candidate: ConnectiveSpan
    reference: Hit | None
    outputs: tuple[Hit | None, ...]
    more_references: tuple[Hit | None, ...]
    paraphrases: tuple[tuple[str, ...], ...]
    word_matches: tuple[bool, ...]
    cases: tuple[int, ...]
    expected_sense: str | None

    @property
    def references(self) -> tuple[Hit | None, ...]:
        """The listed translation in each reference."""
        return self.reference, *self.more_references

    def case(self, system: int) -> int:
        """ACT's case, from 1 to 6."""
        return self.cases[system]

    def agrees(self, system: int) -> bool:
        """Whether a system's translation has the reference's sense."""
        return self.case(system) in (SAME_WORDS, SYNONYM)

    def is_paraphrased(self, system: int) -> bool:
        """Whether a system has no connective, but a construction that can carry the reference's sense."""
        return self.expected_sense in self.paraphrases[system]

    def is_error(self, system: int) -> bool:
        """Whether the reference shows one sense, and a system has another or none."""
        return bool(self.expected_sense) and not self.agrees(system) and not self.is_paraphrased(system)

    def verdict(self, system: int) -> str:
        """Automatic ΔConnectives, against the first system."""
        return verdict_of(self.agrees(0), self.agrees(system))


def sense_shown(references: Sequence[Hit | None]) -> str | None:
    """The sense of the first reference that shows a single one."""
    for hit in references:
        if hit and hit.translation.sense:
            return hit.translation.sense
    return None


def act_case(references: Sequence[Hit | None], output: Hit | None) -> int:
    """ACT's case against the reference that suits an output best."""
    return min([_case(reference, output) for reference in references])


def _case(reference: Hit | None, output: Hit | None) -> int:
    if not reference:
        return OUTPUT_ONLY if output else NEITHER
    if not output:
        return REFERENCE_ONLY
    if output.translation == reference.translation:
        return SAME_WORDS
    has_all_senses = set(output.translation.senses) >= set(reference.translation.senses)
    return SYNONYM if has_all_senses else INCOMPATIBLE


def verdict_of(baseline_is_right: bool, system_is_right: bool) -> str:
    """How a system compares with the baseline."""
    if baseline_is_right == system_is_right:
        return EQUAL
    return BETTER if system_is_right else WORSE


def by_line(items: Iterable[Item]) -> Iterator[tuple[int, list[Item]]]:
    """Items that are in order, grouped by their line."""
    for line, group in groupby(items, key=lambda item: item.line):
        yield line, list(group)
