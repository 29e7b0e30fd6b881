"""Raise the thresholds of `en`'s tags where that pays on the wide tuning set: judged_thresholds.py THRESHOLDS

The recipe only adds rows to the sheet, and skips any tag that has a row already.
To stop it from raising a tag's threshold, give that tag a row of its own, even one with the same value as its word's.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.judged import Change, read_changes
from benchmarks.whole_system import METHODS, WIDE, WholeSystem
from mtconn.classifier.storage import load_model
from mtconn.evaluation.items import BETTER, WORSE
from mtconn.lexicon.house_rules import HouseRule, write_rules

# A harmful change costs a reader more than a good one gains.
WORTH = {BETTER: 1, WORSE: -1.5}
# A smaller saving than this may be chance.
LEAST_SAVING = 2.5
THRESHOLDS = (0.7, 0.8, 0.9, 0.95)

WordAndTag = tuple[str, str]


class Use(NamedTuple):
    """A tag on a line that changed, and the judge's verdict on that line.

    The tags that may have caused the change divide the verdict equally, so `share` is 0.5 where there are two.
    """

    confidence: float
    verdict: str | None
    share: float


def worth(uses: Iterable[Use]) -> float:
    return sum(use.share * WORTH.get(use.verdict or "", 0) for use in uses)


def saving(uses: list[Use], threshold: float) -> float:
    return -worth(use for use in uses if use.confidence < threshold)


def likely_causes(change: Change) -> list[dict[str, Any]]:
    """The tagged connectives of a line whose own translation changed, or else all its tagged ones."""

    def translation(connective: dict[str, Any], side: str) -> str:
        start, end = connective[f"in_{side}"] or (0, 0)
        return str(change[side][start:end])

    tagged = [each for each in change["connectives"] if each["tag"]]
    moved = [each for each in tagged if translation(each, "baseline") != translation(each, "system")]
    return moved or tagged


def judged_uses(folder: Path) -> dict[WordAndTag, list[Use]]:
    """`folder` is that of a method's translation."""
    uses_of = defaultdict(list)
    for change in read_changes(folder):
        causes = likely_causes(change)
        for each in causes:
            use = Use(each["confidence"], change["judged"], 1 / len(causes))
            uses_of[each["connective"], each["tag"]].append(use)
    return uses_of


def main(path: str) -> None:
    uses_of = judged_uses(WholeSystem("fr", WIDE).translated("default", METHODS["default"]))
    rules = list(load_model("en").read_rules(path).rules)
    settled = {(rule.connective, rule.tag) for rule in rules}
    for (word, tag), uses in sorted(uses_of.items()):
        savings = {threshold: saving(uses, threshold) for threshold in THRESHOLDS}
        best = max(savings, key=savings.__getitem__)
        if savings[best] >= LEAST_SAVING and (word, tag) not in settled:
            rules.append(HouseRule(word, tag=tag, threshold=best))
    write_rules(path, rules)


if __name__ == "__main__":
    main(sys.argv[1])
