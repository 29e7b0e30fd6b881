"""Reading, sorting and writing around the rewriting of one phrase table, in flat memory.

The first pass drafts tagged copies. Sorted, the drafts of each source phrase lie together and get their p(e|f).
The second pass merges them with the table's own lines.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from mtconn.files.display import progress
from mtconn.files.reading import StrPath, in_chunks
from mtconn.processes.workers import Workers
from phrase_table_tools.blocks import BlockRewriter
from phrase_table_tools.carriers import may_carry_a_tag
from phrase_table_tools.copies import Rules
from phrase_table_tools.drafts import Draft, split_tags, with_probabilities
from phrase_table_tools.entries import Entry
from phrase_table_tools.layout import Layout
from phrase_table_tools.sorting import Sorter, merge, subtract
from phrase_table_tools.survey import Survey
from phrase_table_tools.table_file import TableFile, write_table


class PhraseTable:
    """A table on its way to being rewritten: call `draft`, then `add` what it lacks, then `write`."""

    def __init__(self, file: TableFile, layout: Layout, rules: Rules, scratch: Path) -> None:
        self.file = file
        self.layout = layout
        self.survey = Survey()
        self._rules = rules
        self._drafts = Sorter(scratch)
        self._removed = Sorter(scratch)
        self._restored = Sorter(scratch)

    def draft(self, workers: Workers) -> None:
        """Read the table, and draft the tagged copies of its entries."""
        rewriter = BlockRewriter(self._rules, self.layout, self.file.name)
        batches = self.file.search(partial(may_carry_a_tag, self._rules.carriers, self.layout.source))
        blocks = workers.map(rewriter, batches)
        for block in progress(blocks, "tagging entries", "blocks"):
            self._drafts.add(block.drafts)
            self._removed.add(block.removed)
            self.survey.update(block.survey, self.layout)

    def add(self, drafts: Iterable[Draft]) -> None:
        """Add tagged entries that no line of the table gave."""
        self._drafts.add([draft.pack() for draft in drafts])

    def restore(self, entry: Entry) -> None:
        """Put back an entry that the rules took away."""
        self._restored.add([entry.line()])

    def write(self, output: StrPath) -> Counter[tuple[str, str]]:
        """Write the table in byte order. Gives the number of new entries by connective and tag."""
        by_tags: Counter[str] = Counter()

        def new_lines() -> Iterator[bytes]:
            for draft, probability in self.new_entries():
                by_tags[draft.tags] += 1
                yield draft.line(self.layout.direct, 1 if self._rules.paper else probability)

        kept = self.file.sorted_blocks()
        if self._rules.moved:
            kept = merge(subtract(kept, self._removed.lines()), self._restored.blocks())
        write_table(output, merge(kept, in_chunks(new_lines())))

        added: Counter[tuple[str, str]] = Counter()
        for tags, count in by_tags.items():
            for pair in split_tags(tags):
                added[pair] += count
        return added

    def new_entries(self) -> Iterator[tuple[Draft, float]]:
        """Every new pair with its p(e|f), in the order of the table."""
        return with_probabilities(map(Draft.unpack, self._drafts.lines()))
