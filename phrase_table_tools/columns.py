"""Which score is p(e|f) in each of a model's tables, which may differ in width."""

from collections.abc import Mapping

from mtconn.arguments import check_count
from mtconn.errors import MtconnError
from phrase_table_tools.entries import Entry
from phrase_table_tools.layout import has_usual_scores

# A 1-based place, or one for each of some tables by their names in moses.ini.
Columns = int | Mapping[str, int] | None


def check_columns(columns: Columns) -> None:
    """Refuse a place that no table can have."""
    if isinstance(columns, Mapping):
        for column in columns.values():
            check_count("probability_column", column)
    elif columns is not None:
        check_count("probability_column", columns)


def column_by_table(columns: Columns, first_entries: Mapping[str, Entry]) -> dict[str, int]:
    """The user's place for each table that has one.

    A single place is for the tables that need one, with other than the usual scores. If none does, it is for all.
    """
    if columns is None:
        return {}
    if isinstance(columns, Mapping):
        for name in columns:
            if name not in first_entries:
                raise MtconnError(f"--probability-column: no table is named {name}; use {', '.join(first_entries)}")
        return dict(columns)
    unusual = [name for name, entry in first_entries.items() if not has_usual_scores(entry)]
    return dict.fromkeys(unusual or first_entries, columns)
