"""A blind comparison of two systems, on a sample of the lines that they translate differently.

The verdicts are model-labelled. Each is stored under a digest of its three sentences, so it counts only while both
systems still write what was judged.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from mtconn.io.lines import read_lines
from mtconn.io.outputs import write_lines

VERDICTS = Path(__file__).with_name("blind-verdicts.tsv")
SAMPLE = 100


def _digest(*texts: str) -> str:
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:12]


def judged(rows: Iterable[tuple[str, ...]], unjudged: Path) -> Counter[str]:
    """How many new outputs are better, worse or the same, for rows of source, old output and new output.

    Changes with no verdict go to `unjudged`. Their verdict is a line with the digest and A, B or =.
    """
    verdicts = dict(line.split("\t") for line in read_lines(VERDICTS))
    changes = {}
    for source, old, new in rows:
        if old != new:
            # Ordered by digest, A and B show nothing of their systems.
            first, second = sorted((old, new), key=_digest)
            changes[_digest(source, first, second)] = source, first, second, "A" if new == first else "B"
    counts: Counter[str] = Counter()
    sheet = []
    for digest in sorted(changes)[:SAMPLE]:
        source, first, second, new_one = changes[digest]
        if digest in verdicts:
            counts[{new_one: "better", "=": "same"}.get(verdicts[digest], "worse")] += 1
        else:
            counts["unjudged"] += 1
            sheet += [digest, source, f"A: {first}", f"B: {second}", ""]
    write_lines(unjudged, sheet)
    return counts
