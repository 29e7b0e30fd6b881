"""A source, its reference and some systems' translations, with every connective spotted in each."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mtconn.alignment.links import links_on_line
from mtconn.errors import MtconnError, describe
from mtconn.evaluation.texts import Text, warn_of_mismatch
from mtconn.files.reading import StrPath, read_parallel
from mtconn.spotting.lexicon import Hit, load_lexicon
from mtconn.spotting.spotter import spot
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.english import SCORED

BETTER, EQUAL, WORSE = "better", "equal", "worse"


class Item(NamedTuple):
    """One occurrence on a 0-based line, with its translation in the reference and in each system."""

    line: int
    candidate: ConnectiveSpan
    reference: Hit | None
    outputs: tuple[Hit | None, ...]

    def case(self, system: int) -> int:
        """ACT's case, from 1 to 6."""
        output = self.outputs[system]
        if not self.reference:
            return 5 if output else 6
        if not output:
            return 4
        if output.translation == self.reference.translation:
            return 1
        return 2 if set(output.translation.senses) >= set(self.reference.translation.senses) else 3

    def agrees(self, system: int) -> bool:
        """Whether a system's translation has the reference's sense."""
        return self.case(system) <= 2

    def verdict(self, system: int) -> str:
        """Automatic ΔConnectives, against the first system."""
        return (EQUAL, BETTER, WORSE)[self.agrees(system) - self.agrees(0)]


class Comparison:
    """The first of `systems` is the baseline. Files may be tokenised or plain; all are held in memory.

    `alignments` has one file for each system, or none. Without links, a translation is sought by position.
    """

    def __init__(
        self,
        source: StrPath,
        reference: StrPath,
        systems: Sequence[StrPath],
        *,
        target: StrPath = "fr",
        reference_alignment: StrPath | None = None,
        alignments: Sequence[StrPath] = (),
    ) -> None:
        if len(alignments) not in (0, len(systems)):
            raise MtconnError(f"{len(systems)} systems but {len(alignments)} alignments; give one for each, or none")
        lexicon = load_lexicon(target)
        translations = [reference, *systems]
        links = [reference_alignment, *alignments] if alignments else [reference_alignment, *(None for _ in systems)]
        self.files = list(dict.fromkeys([source, *translations, *filter(None, links)]))
        if not (rows := list(read_parallel(*self.files))):
            raise MtconnError(f"{describe(source)} is empty; there is nothing to score")
        lines = dict(zip(self.files, zip(*rows, strict=True), strict=True))
        self.source = Text(source, lines[source], "en", any(links))
        texts = [Text(p, lines[p], lexicon.language, bool(a)) for p, a in zip(translations, links, strict=True)]
        self.reference, *self.systems = texts
        for system in self.systems:
            warn_of_mismatch(self.reference, system)
        self.items: list[Item] = []
        for line, sentence in enumerate(self.source.sentences):
            length = len(sentence.words)
            sides = []
            for text, path in zip(texts, links, strict=True):
                words = text.sentences[line].words
                sides.append(
                    (words, links_on_line(path, line + 1, lines[path][line], length, len(words)) if path else [])
                )
            for candidate in SCORED.find(sentence.words):
                expected, *outputs = (spot(lexicon, candidate, length, *side) for side in sides)
                self.items.append(Item(line, candidate, expected, tuple(outputs)))

    def by_connective(self) -> dict[str, list[Item]]:
        """The items of each connective, in alphabetical order."""
        names = sorted({item.candidate.connective for item in self.items})
        return {name: [item for item in self.items if item.candidate.connective == name] for name in names}


def lines_of(items: Iterable[Item]) -> list[int]:
    """The lines on which these items stand."""
    return sorted({item.line for item in items})
