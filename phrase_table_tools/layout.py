"""Where things stand on the lines of one phrase table."""

from dataclasses import dataclass

from phrase_table_tools.entries import Entry
from phrase_table_tools.factors import Factors

# Training writes p(f|e), lex(f|e), p(e|f), lex(e|f), and once wrote a constant after them.
_USUAL_WIDTHS = (4, 5)
_USUAL_INVERSE, _USUAL_DIRECT = 0, 2


@dataclass(frozen=True)
class Layout:
    """`sample` is the table's first entry. `direct` and `inverse` are the 0-based places of p(e|f) and p(f|e)."""

    sample: Entry
    direct: int
    inverse: int | None
    source: Factors
    target: Factors

    @classmethod
    def of(cls, sample: Entry, column: int | None, source: Factors, target: Factors) -> "Layout":
        """`column` is the user's 1-based place of p(e|f). Raises ValueError if it is needed, or too large."""
        if has_usual_scores(sample) and column in (None, _USUAL_DIRECT + 1):
            return cls(sample, _USUAL_DIRECT, _USUAL_INVERSE, source, target)
        width = len(sample.scores)
        if column is None or column > width:
            raise ValueError(f"which of the {width} scores is p(e|f)? Give its place with --probability-column")
        return cls(sample, column - 1, None, source, target)

    def check(self, entry: Entry) -> None:
        """Raise ValueError for an entry that is not as wide as the first."""
        found, expected = len(entry.scores), len(self.sample.scores)
        if found != expected:
            raise ValueError(f"{found} scores, but the first line has {expected}; every line needs as many")

    def probability(self, entry: Entry) -> float:
        """An entry's p(e|f)."""
        return float(entry.scores[self.direct])


def has_usual_scores(entry: Entry) -> bool:
    """Whether an entry has as many scores as Moses's training writes."""
    return len(entry.scores) in _USUAL_WIDTHS
