"""What can be said of the lines that changed between two systems: by a judge, or else by the lexicon alone."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mtconn.errors import MtconnError, check_type
from mtconn.evaluation.comparison import Comparison
from mtconn.evaluation.items import BETTER, WORSE
from mtconn.evaluation.judge import SAME, Judge, Judgement
from mtconn.io.display import p_value
from mtconn.text.languages import same_language

SIGNIFICANT = 0.05


@dataclass
class Judged:
    """A judge's counts of changed lines. `too_long` ones are not judged. `p_value` is from a sign test."""

    judge: str
    better: int
    worse: int
    same: int
    too_long: int
    p_value: float | None

    @classmethod
    def of(cls, judge: Judge, verdicts: Iterable[str | None]) -> "Judged":
        counts = Counter(verdicts)
        better, worse = counts[BETTER], counts[WORSE]
        return cls(judge.name, better, worse, counts[SAME], counts[None], sign_test(better, worse))

    def __str__(self) -> str:
        text = f"Judged by {self.judge}: {self.better} better, {self.worse} worse, {self.same} the same"
        if self.too_long:
            text += f", {self.too_long} too long to judge"
        return f"{text}." if self.p_value is None else f"{text} (sign test, p {_with_sign(self.p_value)})."


def sign_test(better: int, worse: int) -> float | None:
    """The two-sided p-value. One case or none has none."""
    count = better + worse
    if count < 2:
        return None
    # SciPy's test would add half a second to the start.
    ways = 1
    as_uneven = 0
    for fewer in range(min(better, worse) + 1):
        as_uneven += ways
        ways = ways * (count - fewer) // (fewer + 1)
    return min(1.0, 2 * as_uneven / (1 << count))


def judge_lines(comparison: Comparison, system: int, lines: Sequence[int], judge: Judge) -> list[Judgement]:
    """A judgement of each 0-based line of a system, against the baseline's."""
    check_type("judge", judge, Judge)
    own_languages = (judge.source_language, judge.target_language)
    if not all(map(same_language, own_languages, comparison.languages)):
        raise MtconnError(f"the judge is for {' to '.join(own_languages)}, but the texts are {comparison.languages}")
    texts = (comparison.source, comparison.systems[0], comparison.systems[system])
    source, baseline, changed = ([text.as_written(line) for line in lines] for text in texts)
    return judge.compare(list(zip(source, baseline, changed, strict=True)))


def _with_sign(value: float) -> str:
    shown = p_value(value) or ""
    return shown.replace("<", "< ") if shown.startswith("<") else f"= {shown}"
