"""From probabilities to a tag or none, and from a sentence's tags to the system that translates it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from mtconn.classifier.model import Probabilities, best_class
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.tags import NOT_CONNECTIVE, TagSet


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

    @property
    def span(self) -> ConnectiveSpan:
        return ConnectiveSpan(self.connective, self.start, self.end, self.paired)


@dataclass(frozen=True)
class Policy:
    """`thresholds` has the least probability of a tag, by connective; 0 where it has none."""

    tag_set: TagSet
    thresholds: Mapping[str, float]

    def decide(self, span: ConnectiveSpan, probabilities: Probabilities, may_tag: bool = True) -> TagDecision:
        """The tag of the likeliest sense is written if all the senses behind that tag together reach the threshold."""
        tag_probabilities: dict[str, float] = {}
        tags = self._tags(span.connective, tuple(probabilities)) if may_tag else {}
        for name, tag in tags.items():
            tag_probabilities[tag] = tag_probabilities.get(tag, 0.0) + probabilities[name]
        best = best_class(probabilities)
        likeliest = tags.get(best)
        is_sure = likeliest is not None and self._reaches_threshold(span.connective, tag_probabilities[likeliest])
        return TagDecision(
            start=span.start,
            end=span.end,
            connective=span.connective,
            sense=None if best == NOT_CONNECTIVE else best,
            tag=likeliest if is_sure else None,
            confidence=probabilities[best],
            probabilities=probabilities,
            likeliest_tag=likeliest,
            tag_probabilities=tag_probabilities,
            paired=span.paired,
        )

    def given(self, span: ConnectiveSpan, sense: str) -> TagDecision:
        """The decision for a sense that is known, not predicted."""
        return self.decide(span, {sense: 1.0})

    def routes_to_tagged(self, decisions: Iterable[TagDecision]) -> bool:
        """The routing rule: a sentence has a word that takes a tag, and every such word reaches its threshold.

        The tagged system thus always sees a sentence with all its tags, whatever the thresholds.
        """
        verdicts = [
            self._reaches_threshold(decision.connective, decision.tag_confidence)
            for decision in decisions
            if decision.likeliest_tag
        ]
        return bool(verdicts) and all(verdicts)

    def _tags(self, connective: str, classes: tuple[str, ...]) -> dict[str, str]:
        """The tag of each class that has one."""
        tags = self._known_tags.get((connective, classes))
        if tags is None:
            tags = {name: tag for name in classes if (tag := self.tag_set.tag_for(connective, name))}
            self._known_tags[connective, classes] = tags
        return tags

    @cached_property
    def _known_tags(self) -> dict[tuple[str, tuple[str, ...]], dict[str, str]]:
        return {}

    def _reaches_threshold(self, connective: str, probability: float) -> bool:
        return probability >= self.thresholds.get(connective, 0.0)
