"""What a person at a terminal sees: progress and tables."""

import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def progress(items: Iterable[T], label: str, unit: str = "lines") -> Iterable[T]:
    """Count items on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, desc=label, unit=f" {unit}", leave=False)


def table(header: Sequence[str], rows: Iterable[Sequence[object]], digits: int = 2) -> str:
    """Rows as an aligned Markdown table. None is shown as a dash."""
    from tabulate import tabulate

    rows = list(rows)
    numeric = [any(isinstance(cell, int | float) for cell in column) for column in zip(*rows, strict=True)]
    cells = [[f"{cell:.{digits}f}" if isinstance(cell, float) else cell for cell in row] for row in rows]
    alignment = ["right" if is_number else "left" for is_number in numeric] or None
    # Text that looks like a number, such as a p-value or a file's name, stays as it is.
    return tabulate(cells, header, tablefmt="github", missingval="-", disable_numparse=bool(rows), colalign=alignment)


def share(part: float, whole: float) -> float | None:
    """A ratio, or None where there is nothing to count."""
    return part / whole if whole else None


def percent(part: float, whole: float) -> float | None:
    """A percentage, or None where there is nothing to count."""
    return share(100 * part, whole)
