"""Rewriting one phrase table, in flat memory.

One pass keeps the original lines and drafts tagged copies. Sorted, the drafts of each source phrase
lie together and can be rescored. The two sorted streams are then merged.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from math import prod
from pathlib import Path

from mtconn.errors import MtconnError, bad_line
from mtconn.files.reading import StrPath
from mtconn.spotting.lexicon import Lexicon
from phrase_table_tools.entries import Entry, read_table, to_bytes
from phrase_table_tools.fallback import OneWordEntries
from phrase_table_tools.senses import Reading, lines_with_connectives, tag_token, tagged_forms
from phrase_table_tools.sorting import Block, Sorter, write_merged

METHODS = ("reweight", "paper")
# The paper's method takes these words' entries away from the bare word. The default model
# leaves some other words bare, so theirs are copied instead.
_PAPER_CONNECTIVES = ("although", "even though", "since", "though", "while")
_STANDARD_COLUMNS = (4, 5)
_INVERSE, _DIRECT = 0, 2


@dataclass(frozen=True)
class Rewriting:
    """`column` is the 1-based place of p(e|f). `surfaces` says which source and target factor is the word."""

    lexicon: Lexicon
    method: str
    column: int | None = None
    surfaces: tuple[int, int] = (0, 0)


class TableRewriter:
    """Afterwards, `added` counts new entries by connective and tag, and `new_pairs` lists them."""

    def __init__(self, rewriting: Rewriting, scratch: Path) -> None:
        self._how = rewriting
        self._scratch = scratch
        self._drafts, self._origins = Sorter(scratch), Sorter(scratch)
        self._one_word = OneWordEntries(rewriting.lexicon, rewriting.surfaces[0])
        self._sample: Entry | None = None
        self.added: Counter[tuple[str, str]] = Counter()

    def rewrite(self, source: StrPath, output: StrPath) -> None:
        """Write the table with its tagged entries."""
        kept, additions = Sorter(self._scratch), Sorter(self._scratch)
        for first, lines in read_table(source, separators=2):
            # The first entry shows the table's layout, whatever its words.
            probe = [] if self._sample else [index for index, line in enumerate(lines) if line][:1]
            for index in sorted({*probe, *lines_with_connectives(lines)}):
                try:
                    lines[index] = lines[index] if self._draft(Entry.parse(lines[index])) else b""
                except ValueError as error:
                    raise bad_line(source, first + index, str(error)) from None
            kept.add(list(filter(None, lines)))
        if not self._sample:
            raise MtconnError(f"{source}: the table is empty; check the path")
        for entry, reading in self._one_word.missing(self._sample):
            self._add_draft(entry, [reading])
        for _, drafts in groupby(self._drafts.lines(), key=lambda line: line.partition(b" ||| ")[0]):
            additions.add(self._rescored(drafts))
        write_merged(output, kept, additions)

    def new_pairs(self) -> Iterator[tuple[bytes, bytes, bytes]]:
        """Original source, target and tagged source of every new entry. Can be called again."""
        for line in self._origins.lines():
            original, target, tagged = line.split(b"\t")
            yield original, target, tagged

    def _draft(self, entry: Entry) -> bool:
        """Draft an entry's tagged copies, and say whether the entry itself stays."""
        self._sample = self._sample or entry
        self._check_scores(entry, len(self._sample.scores))
        paper = self._how.method == "paper"
        forms = list(tagged_forms(entry, self._how.lexicon, self._how.surfaces, unambiguous_only=paper))
        self._one_word.note(entry, forms)
        for readings in forms:
            self._add_draft(entry, readings)
        return not (paper and any(reading.connective in _PAPER_CONNECTIVES for form in forms for reading in form))

    def _check_scores(self, entry: Entry, count: int) -> None:
        if len(entry.scores) != count:
            raise ValueError(f"{len(entry.scores)} scores, but the first line has {count}; every line needs as many")
        known = self._how.column <= count if self._how.column else count in _STANDARD_COLUMNS
        if not known:
            raise ValueError(f"which of the {count} scores is p(e|f)? Give its place with --probability-column")

    def _add_draft(self, entry: Entry, readings: list[Reading]) -> None:
        """A draft holds, in place of p(e|f), the pair's expected count under the tags."""
        source, scores = entry.source.copy(), entry.scores.copy()
        for reading in readings:
            source[reading.position] = tag_token(source[reading.position], self._how.surfaces[0], reading.tag)
            self.added[reading.connective, reading.tag] += 1
        share = prod(reading.share for reading in readings)
        scores[self._direct] = repr(float(scores[self._direct]) * entry.source_count * share)
        if share < 1 and not self._how.column:
            scores[_INVERSE] = f"{float(scores[_INVERSE]) * share:g}"
        self._drafts.add([replace(entry, source=source, scores=scores).line()])
        self._origins.add([to_bytes("\t".join(" ".join(side) for side in (entry.source, entry.target, source)))])

    def _rescored(self, drafts: Iterator[bytes]) -> Block:
        """One entry for each target of a tagged source; `While` and `while` can both have drafted it."""
        by_target: dict[tuple[str, ...], list[tuple[float, Entry]]] = defaultdict(list)
        for entry in map(Entry.parse, drafts):
            by_target[tuple(entry.target)].append((float(entry.scores[self._direct]), entry))
        total = sum(count for twins in by_target.values() for count, _ in twins)
        lines = []
        for twins in by_target.values():
            _, entry = max(twins, key=lambda twin: twin[0])
            probability = sum(count for count, _ in twins) / total if total else 1 / len(by_target)
            entry.scores[self._direct] = "1" if self._how.method == "paper" else f"{probability:g}"
            lines.append(entry.line())
        return sorted(lines)

    @property
    def _direct(self) -> int:
        return self._how.column - 1 if self._how.column else _DIRECT
