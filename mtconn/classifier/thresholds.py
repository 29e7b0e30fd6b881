"""The thresholds file: the confidence from which each connective's label is used."""

from mtconn.errors import MtconnError
from mtconn.files.reading import StrPath
from mtconn.files.sheets import SheetFormat, SheetRow
from mtconn.text.tokens import as_word

_THRESHOLDS = SheetFormat("thresholds", 1, ("connective", "threshold"), ("connective", "threshold"))
# Above every probability, even one that rounds to 1.
NEVER = 2.0


def read_thresholds(path: StrPath, known: tuple[str, ...]) -> dict[str, float]:
    """Thresholds by connective, which must be among the `known` ones."""
    thresholds: dict[str, float] = {}
    for row in _THRESHOLDS.read(path):
        connective = as_word(" ".join(row["connective"].split()))
        if connective not in known:
            raise row.error(f"the model has no connective {connective!r}; mend the row, or check --model")
        if connective in thresholds:
            raise row.error(f"{connective} has a threshold already; keep one row")
        thresholds[connective] = _threshold(row)
    if not thresholds:
        raise MtconnError(f"{path}: no thresholds; add a row for each connective under the header")
    return thresholds


def _threshold(row: SheetRow) -> float:
    if row["threshold"].lower() == "never":
        return NEVER
    value = row.fraction("threshold")
    if value is None or value > 1:
        raise row.error(f"the threshold is {row['threshold']!r}; write a number from 0 to 1, or never")
    return value


def write_thresholds(path: StrPath, thresholds: dict[str, float]) -> None:
    """The inverse of `read_thresholds`."""
    _THRESHOLDS.write(path, [(name, show_threshold(value)) for name, value in sorted(thresholds.items())])


def show_threshold(value: float) -> str:
    """A threshold as the file spells it."""
    return "never" if value > 1 else f"{value:g}"
