"""What a person sees: progress, tables, and reports that are made of tables."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

T = TypeVar("T")

# A terminal would obey these.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def progress(items: Iterable[T], label: str, unit: str = "lines") -> Iterable[T]:
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, desc=label, unit=f" {unit}", leave=False)


def table(header: Sequence[str], rows: Iterable[Sequence[object]], digits: int = 2) -> str:
    from tabulate import tabulate

    rows = list(rows)
    numeric = [any(isinstance(cell, int | float) for cell in column) for column in zip(*rows, strict=True)]
    cells = [[_rounded(cell, digits) for cell in row] for row in rows]
    alignment = ["right" if is_number else "left" for is_number in numeric] or None
    # Text that looks like a number, such as a p-value or a file's name, stays as it is.
    return tabulate(cells, header, tablefmt="github", missingval="-", disable_numparse=bool(rows), colalign=alignment)


def _rounded(cell: object, digits: int) -> object:
    return f"{cell:.{digits}f}" if isinstance(cell, float) else cell


def percent(part: float, whole: float) -> float | None:
    return 100 * part / whole if whole else None


class Table(NamedTuple):
    """A cell is text, a number or None. A page shows a `folded` table only on request."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    folded: bool = False


class Display(NamedTuple):
    """`warnings` are about these inputs, and `notes` about the scores."""

    summary: str
    tables: Sequence[Table]
    notes: Sequence[str]
    warnings: Sequence[str]

    def __str__(self) -> str:
        sections = [self.summary]
        sections += [f"{each.title}\n{table(each.header, each.rows)}" for each in self.tables if each.rows]
        warnings = [f"Warning: {warning}." for warning in self.warnings]
        sections.append("\n".join([*self.notes, *warnings]))
        return harmless("\n\n".join(filter(None, sections)))


def harmless(text: str) -> str:
    """A text with its control characters spelt out."""
    return _CONTROL.sub(lambda control: f"\\x{ord(control[0]):02x}", text)


def p_value(value: float | None) -> str | None:
    if value is None:
        return None
    return "<0.001" if value < 0.001 else f"{value:.3f}"
