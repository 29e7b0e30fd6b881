"""How far the checker can be trusted without a reference."""

import contextlib
import io
import runpy
import sys
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from benchmarks.common import MODEL, SHARED, TEST_SETS
from mtconn import Comparison
from mtconn.evaluation.suspects import SUSPECT_THRESHOLD, check_connectives
from mtconn.io.display import percent, table
from mtconn.io.lines import read_lines
from mtconn.text.tokens import token_spans

# The threshold is chosen on the tuning set, and the test sets are scored with that one alone.
TUNING_THRESHOLDS = (0.3, 0.4, 0.5, 0.7, 0.9)
# A 1-based line, and the character at which the connective ends.
Place = tuple[int, int]


def files(name: str, *suffixes: str) -> list[Path]:
    return [MODEL / f"{name}.{suffix}" for suffix in suffixes]


def is_error_at(name: str) -> dict[Place, bool]:
    """The verdict of sense_errors.py on each occurrence of the baseline that it can judge."""
    arguments = ["", name, *map(str, files(name, "base.fr", "base.align"))]
    with patch.object(sys, "argv", arguments), contextlib.redirect_stdout(io.StringIO()):
        script = runpy.run_path(str(SHARED / "sense_errors.py"))
    places = []
    for number, line in enumerate(read_lines(MODEL / f"{name}.en"), 1):
        places += [(number, end) for start, end in token_spans(line) if line[start:end].lower() in script["FORMS"]]
    expected = script["classes"](*files(name, "en", "fr", "align"))
    found = script["classes"](*files(name, "en", "base.fr", "base.align"))
    return {place: sense != other for place, sense, other in zip(places, expected, found, strict=True) if sense}


def checker_rows(name: str) -> Iterator[tuple[object, ...]]:
    is_error = is_error_at(name)
    errors = sum(is_error.values())
    source, output, links = files(name, "en", "base.fr", "base.align")
    for alignments in ([], [links]):
        comparison = Comparison(source, None, [output], alignments=alignments)
        for threshold in TUNING_THRESHOLDS if name == "tune" else [SUSPECT_THRESHOLD]:
            suspects = check_connectives(comparison, threshold=threshold).systems[0].suspects
            judged = [is_error[each.line, each.end] for each in suspects if (each.line, each.end) in is_error]
            real = sum(judged)
            setting = name, "yes" if alignments else "no", threshold
            shares = percent(real, len(judged)), percent(real, len(suspects)), percent(real, errors)
            yield *setting, len(suspects), len(judged), real, errors, *shares, percent(errors, len(is_error))


if __name__ == "__main__":
    header = ["set", "links", "threshold", "flagged", "judged", "real", "errors"]
    header += ["% of judged", "% of flagged", "% of errors", "% by chance"]
    print(table(header, [row for name in ("tune", *TEST_SETS) for row in checker_rows(name)], digits=1))
