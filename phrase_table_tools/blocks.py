"""Rewriting as a pure function from a block of a table's lines to new entries. It can run on any worker."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from mtconn.errors import bad_line
from mtconn.files.reading import StrPath
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.tokens import as_word
from phrase_table_tools.copies import Rules, tagged_copy
from phrase_table_tools.entries import Entry
from phrase_table_tools.layout import Layout
from phrase_table_tools.sorting import Block
from phrase_table_tools.survey import Survey
from phrase_table_tools.table_file import NumberedLine


@dataclass
class RewrittenBlock:
    """Packed drafts of the new entries, and the lines that leave the table."""

    drafts: Block = field(default_factory=list)
    removed: Block = field(default_factory=list)
    survey: Survey = field(default_factory=Survey)


@dataclass(frozen=True)
class BlockRewriter:
    """The rules, applied to the table that errors call `name`."""

    rules: Rules
    layout: Layout
    name: StrPath

    def __call__(self, lines: Iterable[NumberedLine]) -> RewrittenBlock:
        """Rewrite some lines, in any order."""
        block = RewrittenBlock()
        source: list[str] = []
        spans: list[ConnectiveSpan] = []
        for number, line in lines:
            try:
                entry = Entry.parse(line)
                self.layout.check(entry)
                # The entries of a source phrase usually lie together.
                if entry.source != source:
                    source, spans = entry.source, self._read_source(entry.source, block.survey)
                if self._rewrite(entry, spans, block):
                    block.removed.append(line)
            except ValueError as error:
                raise bad_line(self.name, number, str(error)) from None
        block.survey = block.survey.trimmed(self.layout)
        return block

    def _read_source(self, tokens: list[str], survey: Survey) -> list[ConnectiveSpan]:
        words = self.layout.source.plain_words(tokens)
        for token, word in zip(tokens, words, strict=True):
            if word in self.rules.carriers:
                survey.entries_by_token.setdefault(token, [])
            elif "_" in word:
                stem, _, tag = self.layout.source.word(token).rpartition("_")
                if tag in self.rules.carriers.get(as_word(stem), ()):
                    raise ValueError(f"{token} is tagged already; give the original table")
        return self.rules.spans(words)

    def _rewrite(self, entry: Entry, spans: Sequence[ConnectiveSpan], block: RewrittenBlock) -> bool:
        """Add an entry's copies to the block, and say whether the entry itself goes."""
        readings = self.rules.readings(entry, spans, self.layout) if spans else []
        drafts = [tagged_copy(entry, reading, self.layout) for reading in readings]
        block.drafts += [draft.pack() for draft in drafts]
        goes = self.rules.takes_away(readings)

        survey = block.survey
        for span in spans:
            survey.examples[span.connective].append(entry)
        if entry.length == 1 and entry.source[0] in survey.entries_by_token:
            survey.entries_by_token[entry.source[0]].append(entry)
            survey.translatable.update(draft.source.partition(" ")[0] for draft in drafts)
            if not goes:
                survey.translatable.add(entry.source[0])
        return goes
