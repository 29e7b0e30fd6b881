"""Stop writing the tags of `en` that do not pay on the judged tuning set: judged_thresholds.py THRESHOLDS

The sheet keeps its rows, and gains a `never` for each such tag.
"""

import sys
from collections import Counter

from benchmarks.judged import read_changes
from benchmarks.whole_system import METHODS, WholeSystem
from mtconn.evaluation.items import BETTER, WORSE
from mtconn.io.lines import read_lines
from mtconn.io.outputs import write_lines

# A harmful change costs a reader more than a good one gains.
COST_OF_HARM = 1.5
# A smaller loss than this may be chance.
LEAST_LOSS = 2


def main(path: str) -> None:
    folder = WholeSystem("fr", "tuning").translated("default", METHODS["default"])
    worth = {BETTER: 1, WORSE: -COST_OF_HARM}
    gains: dict[tuple[str, str], float] = Counter()
    for change in read_changes(folder):
        for tag in {(each["connective"], each["tag"]) for each in change["connectives"] if each["tag"]}:
            gains[tag] += worth.get(change["judged"], 0)
    rows = [f"{word}\t{tag}\tnever" for (word, tag), gain in sorted(gains.items()) if gain <= -LEAST_LOSS]
    write_lines(path, [*read_lines(path), *rows])


if __name__ == "__main__":
    main(sys.argv[1])
