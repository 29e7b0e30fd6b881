"""A report as a heading, tables and notes, which the terminal and the HTML page both show."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mtconn.files.display import table

# A terminal would obey these.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Table(NamedTuple):
    """A cell is text, a number or None. A page shows a `folded` table only on request."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    folded: bool = False


class Layout(NamedTuple):
    """`warnings` are about these inputs, and `notes` about the scores."""

    summary: str
    tables: Sequence[Table]
    notes: Sequence[str]
    warnings: Sequence[str]

    def __str__(self) -> str:
        sections = [self.summary]
        sections += [f"{each.title}\n{table(each.header, each.rows)}" for each in self.tables if each.rows]
        sections.append("\n".join([*self.notes, *(f"Warning: {warning}." for warning in self.warnings)]))
        return harmless("\n\n".join(filter(None, sections)))


def harmless(text: str) -> str:
    """Text with its control characters spelt out."""
    return _CONTROL.sub(lambda control: f"\\x{ord(control[0]):02x}", text)


def p_value(value: float | None) -> str | None:
    """A p-value as a cell."""
    if value is None:
        return None
    return "<0.001" if value < 0.001 else f"{value:.3f}"
