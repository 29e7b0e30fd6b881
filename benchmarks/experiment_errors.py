"""Count the sense errors of every system of examples/europarl.toml by sense_errors.py, against its own baseline."""

import sys
import tempfile
from pathlib import Path

from benchmarks.common import MODEL, SHARED, TEST_SETS, sense_errors
from mtconn.io.display import table
from mtconn.io.lines import read_lines, read_parallel
from mtconn.io.outputs import write_lines, write_parallel


def copy_of_yardstick(results: Path, shared: Path) -> None:
    """The yardstick reads the files beside it. Give it the experiment's lines and baseline there."""
    model = shared / MODEL.relative_to(SHARED)
    write_lines(shared / "sense_errors.py", read_lines(SHARED / "sense_errors.py"))
    write_lines(model / "scoring-forms.tsv", read_lines(MODEL / "scoring-forms.tsv"))
    for name in TEST_SETS:
        kept = set(read_lines(results / name / "source"))
        given = [f"{name}.{suffix}" for suffix in ("en", "fr", "align")]
        rows = read_parallel(*(MODEL / file for file in given))
        write_parallel([model / file for file in given], (row for row in rows if row[0] in kept))
        (model / f"{name}.base.fr").symlink_to(results / name / "baseline.output")
        (model / f"{name}.base.align").symlink_to(results / name / "baseline.alignment")


def main(results: Path) -> None:
    systems = sorted(path.stem for path in (results / TEST_SETS[0]).glob("*.output"))
    rows = [[system] for system in systems]
    with tempfile.TemporaryDirectory() as folder:
        copy_of_yardstick(results, Path(folder))
        for row, name in ((row, name) for row in rows for name in TEST_SETS):
            files = (results / name / f"{row[0]}.{kind}" for kind in ("output", "alignment"))
            row += sense_errors(name, *files, shared=Path(folder)).cells()
    print(table(["system", *(f"{name} {c}" for name in TEST_SETS for c in ("errors", "fewer", "+ : −"))], rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve() / "results")
