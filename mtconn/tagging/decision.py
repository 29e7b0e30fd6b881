"""What the tagger makes of one connective."""

from typing import NamedTuple


class TagDecision(NamedTuple):
    """A connective at tokens `start` to `end` (exclusive).

    `sense` is the likeliest class, or None for a use that is no connective, and `confidence` its probability.
    `tag` is what Moses will see, or None if the word stays bare; `likeliest_tag` is the same before
    the threshold. `tag_probabilities` sums `probabilities` by tag.
    `paired` is the second part of a connective such as *if … then*.
    """

    start: int
    end: int
    connective: str
    sense: str | None
    tag: str | None
    confidence: float
    probabilities: dict[str, float]
    likeliest_tag: str | None
    tag_probabilities: dict[str, float]
    paired: tuple[int, int] | None = None

    @property
    def tag_confidence(self) -> float:
        """The probability of `likeliest_tag`, which a threshold is compared with."""
        return self.tag_probabilities[self.likeliest_tag] if self.likeliest_tag else 0.0
