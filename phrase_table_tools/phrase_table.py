"""Rewriting one phrase table in flat memory.

The first pass drafts tagged copies, block by block and on any worker. Sorted, the drafts of each source phrase lie
together and get their p(e|f). The second pass merges them with the table's own lines.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from mtconn.errors import bad_line
from mtconn.io.display import progress
from mtconn.io.lines import StrPath
from mtconn.io.workers import Workers
from mtconn.text.tokens import as_word
from phrase_table_tools.drafts import Draft, NewEntry, finished
from phrase_table_tools.entries import Entry, Layout, to_text
from phrase_table_tools.rules import Rules, Spans, may_carry_a_tag
from phrase_table_tools.sorting import Block, Sorter, merge
from phrase_table_tools.table_file import NumberedLine, TableFile, write_table

# As many as Moses loads for a source phrase by default.
_KEPT_ENTRIES = 20
_BLOCK_ENTRIES = 1000


@dataclass
class Survey:
    """Tokens are as the table spells them, with all their factors."""

    # Every token that could carry a tag, with its one-word entries if it has any.
    entries_by_token: defaultdict[str, list[Entry]] = field(default_factory=lambda: defaultdict(list))
    # The tagged tokens that have a one-word entry in the rewritten table.
    translatable: set[str] = field(default_factory=set)

    def update(self, other: "Survey", layout: Layout) -> None:
        self.translatable |= other.translatable
        for token, entries in other.entries_by_token.items():
            # The likeliest are kept, whatever the order of the table.
            entries = self.entries_by_token[token] + entries
            entries.sort(key=lambda entry: (-layout.probability(entry), entry.target))
            self.entries_by_token[token] = entries[:_KEPT_ENTRIES]


@dataclass
class RewrittenBlock:
    drafts: Block = field(default_factory=list)
    survey: Survey = field(default_factory=Survey)


@dataclass(frozen=True)
class BlockRewriter:
    rules: Rules
    layout: Layout
    name: StrPath

    def __call__(self, lines: Iterable[NumberedLine]) -> RewrittenBlock:
        block = RewrittenBlock()
        verb_phrases = _verb_phrases(self.rules, self.layout)
        source: list[str] = []
        spans: Spans = []
        for number, line in lines:
            try:
                entry = Entry.parse(line)
                self.layout.check(entry)
                # The entries of a source phrase usually lie together.
                if entry.source != source:
                    source = entry.source
                    spans = self._read_source(source, block.survey)
                self._rewrite(entry, spans, block)
                if verb_phrases and verb_phrases.fullmatch(line.partition(b"|||")[0]):
                    block.drafts += map(Draft.line, self.rules.governed(entry, self.layout))
            except ValueError as error:
                raise bad_line(self.name, number, str(error)) from None
        return block

    def _read_source(self, tokens: list[str], survey: Survey) -> Spans:
        words = self.layout.source.plain_words(tokens)
        for token, word in zip(tokens, words, strict=True):
            if word in self.rules.carriers:
                survey.entries_by_token.setdefault(token, [])
            elif "_" in word:
                stem, _, tag = self.layout.source.word(token).rpartition("_")
                if tag in self.rules.carriers.get(as_word(stem), ()):
                    raise ValueError(f"{token} is tagged already; give the original table")
        return self.rules.spans(words)

    def _rewrite(self, entry: Entry, spans: Spans, block: RewrittenBlock) -> None:
        drafts = self.rules.copies(entry, spans, self.layout) if spans else []
        block.drafts += map(Draft.line, drafts)

        survey = block.survey
        if entry.length == 1 and entry.source[0] in survey.entries_by_token:
            survey.entries_by_token[entry.source[0]].append(entry)
            survey.translatable.update(to_text(draft.pair).partition(" ")[0] for draft in drafts)


class PhraseTable:
    """A table on its way to being rewritten: call `draft`, then `add` what it lacks, then `write`."""

    def __init__(self, file: TableFile, layout: Layout, rules: Rules, scratch: Path) -> None:
        self.file = file
        self.layout = layout
        self.survey = Survey()
        # The lines of the new one-word entries, which `write` keeps for Moses's check of the folder.
        self.new_words: list[bytes] = []
        self._rules = rules
        self._drafts = Sorter(scratch)

    def draft(self, workers: Workers) -> None:
        rewriter = BlockRewriter(self._rules, self.layout, self.file.name)
        carries_a_tag = partial(may_carry_a_tag, self._rules.carriers, self.layout.source)
        batches = self.file.search(carries_a_tag, _verb_phrases(self._rules, self.layout))
        blocks = workers.map(rewriter, batches)
        for block in progress(blocks, "tagging entries", "blocks"):
            self._drafts.add(block.drafts)
            self.survey.update(block.survey, self.layout)

    def add(self, drafts: list[Draft]) -> None:
        self._drafts.add([draft.line() for draft in drafts])

    def write(self, output: StrPath, overlay: bool) -> Counter[tuple[str, str]]:
        """Write the table in byte order, or only its new entries. Gives their number by connective and tag."""
        by_tags: Counter[bytes] = Counter()

        def new_lines() -> Iterator[Block]:
            for entries in self.new_entries():
                by_tags.update(entry.tags for entry in entries)
                self._keep_new_words(entries)
                yield [entry.line for entry in entries]
            if overlay and not by_tags:
                yield [self._unused_line()]

        write_table(output, merge([] if overlay else self.file.sorted_blocks(), new_lines()))

        added: Counter[tuple[str, str]] = Counter()
        for tags, count in by_tags.items():
            parts = to_text(tags).split("\t")
            for pair in set(zip(parts[::2], parts[1::2], strict=True)):
                added[pair] += count
        return added

    def _keep_new_words(self, entries: list[NewEntry]) -> None:
        """One for each tagged token is enough."""
        spaces_in_one_word = 1 if self.layout.sample.hierarchical else 0
        one_word_lines = (entry.line for entry in entries if entry.origin.count(b" ") == spaces_in_one_word)
        self.new_words += {line.partition(b" ")[0]: line for line in one_word_lines}.values()

    def _unused_line(self) -> bytes:
        """A glossary may have no connective, but Moses loads no empty table."""
        sample = self.layout.sample
        source = [f"mtconn-unused-{sample.source[0]}", *sample.source[1:]]
        return replace(sample, source=source).line()

    def new_entries(self) -> Iterator[list[NewEntry]]:
        block: list[NewEntry] = []
        for entries in finished(self._drafts.lines(), self.layout.direct, self._rules.paper):
            block += entries
            if len(block) >= _BLOCK_ENTRIES:
                yield block
                block = []
        yield block


def _verb_phrases(rules: Rules, layout: Layout) -> re.Pattern[bytes] | None:
    """The lexicon does not know the other factors of the words that it would put before them."""
    return None if layout.is_factored else rules.verb_phrases
