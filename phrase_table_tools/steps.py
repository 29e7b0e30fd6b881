"""The steps that one phrase table alone and all those of a model go through alike."""

from collections.abc import Sequence

from mtconn.errors import bad_line
from mtconn.processes.workers import Workers
from phrase_table_tools.entries import Entry
from phrase_table_tools.factors import Factors
from phrase_table_tools.fallback import DecodingPath, add_one_word_entries, keep_words_that_stay_untagged
from phrase_table_tools.languages import check_languages
from phrase_table_tools.layout import Layout
from phrase_table_tools.phrase_table import PhraseTable
from phrase_table_tools.plan import Plan
from phrase_table_tools.table_file import TableFile


def first_entry(file: TableFile) -> Entry:
    """The entry that shows a phrase table's layout."""
    number, line = file.opening()[0]
    try:
        return Entry.parse(line)
    except ValueError as error:
        raise bad_line(file.name, number, str(error)) from None


def read_layout(file: TableFile, column: int | None, source: Factors, target: Factors) -> Layout:
    """`Layout.of` for a file."""
    try:
        return Layout.of(first_entry(file), column, source, target)
    except ValueError as error:
        raise bad_line(file.name, file.opening()[0][0], str(error)) from None


def draft_tables(tables: Sequence[PhraseTable], paths: Sequence[DecodingPath], plan: Plan, workers: Workers) -> None:
    """Give some tables all their new entries, so that they can be written."""
    for table in tables:
        table.draft(workers)
    check_languages(tables, plan.lexicon)
    add_one_word_entries(paths, plan.rules, plan.lexicon)
    for table in tables:
        keep_words_that_stay_untagged(table, plan.words_in_lookalikes())
