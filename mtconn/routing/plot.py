"""The paper's Figure 1: BASE, TTC and COMB against the threshold."""

from math import ceil
from pathlib import Path

from mtconn.classifier.thresholds import show_threshold
from mtconn.errors import MtconnError, import_extra
from mtconn.files.reading import StrPath
from mtconn.files.writing import write_file
from mtconn.routing.outcomes import GRID, Outcomes

_COLUMNS = 4
_FORMATS = ("png", "svg", "pdf")


def check_plot_name(path: StrPath) -> None:
    """Refuse a name that does not say which kind of picture to write."""
    if _kind(path) not in _FORMATS:
        raise MtconnError(f"{path}: a plot's name must end in .png, .svg or .pdf")


def plot_curves(path: StrPath, outcomes: Outcomes, thresholds: dict[str, float]) -> None:
    """One panel for all lines and one for each connective, with its chosen threshold."""
    panels = outcomes.lines_by_connective()
    rows = ceil(len(panels) / _COLUMNS)
    figure = import_extra("matplotlib.figure", "plot").Figure((3.2 * _COLUMNS, 2.7 * rows), layout="constrained")
    grid = GRID[1:-1]
    for place, (name, lines) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, _COLUMNS, place)
        axes.axhline(outcomes.score(outcomes.baseline, lines), color="grey", linestyle="--", label="BASE")
        axes.axhline(outcomes.score(outcomes.tagged, lines), color="tab:orange", linestyle=":", label="TTC")
        axes.plot(grid, outcomes.curve(lines, grid), color="tab:blue", marker=".", label="COMB")
        chosen = f", threshold {show_threshold(thresholds[name])}" if name in thresholds else ""
        axes.set_title(f"{name}: {len(lines)} lines{chosen}", fontsize=10)
        axes.set(xlabel="threshold", ylabel=outcomes.metric.upper())
        axes.ticklabel_format(useOffset=False)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    with write_file(path) as stream:
        figure.savefig(stream, format=_kind(path))


def _kind(path: StrPath) -> str:
    return Path(path).suffix.lower().removeprefix(".")
