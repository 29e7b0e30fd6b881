"""From probabilities to a tag or none, and from a sentence's tags to the system that translates it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from mtconn.classifier.model import Probabilities, best_class
from mtconn.lexicon.house_rules import NEVER, Thresholds, threshold_for, threshold_key
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.tags import NOT_CONNECTIVE, TagSet

# What `set_by` says of a tag that the input had already.
IN_THE_INPUT = "the input"


class TagDecision(NamedTuple):
    """A connective at tokens `start` to `end` (exclusive).

    `sense` is the likeliest class, or None for a use that is no connective, and `confidence` its probability.
    `tag` is what Moses will see, or None if the word stays bare; `likeliest_tag` is the same before
    the threshold. `tag_probabilities` sums `probabilities` by tag.
    `paired` is the second part of a connective such as *if … then*.
    `set_by` names the house rule, or the input, if that decided and the classifier did not.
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
    set_by: str | None = None

    @classmethod
    def fixed(cls, span: ConnectiveSpan, tag: str | None, set_by: str | None = None) -> "TagDecision":
        """A decision that no classifier made and no threshold can change. Without a tag, the word stays bare."""
        probabilities = {tag or NOT_CONNECTIVE: 1.0}
        by_tag = {tag: 1.0} if tag else {}
        return cls(
            span.start, span.end, span.connective, tag, tag, 1.0, probabilities, tag, by_tag, span.paired, set_by
        )

    @property
    def tag_confidence(self) -> float:
        """The probability of `likeliest_tag`, which a threshold is compared with."""
        return self.tag_probabilities[self.likeliest_tag] if self.likeliest_tag else 0.0

    @property
    def span(self) -> ConnectiveSpan:
        return ConnectiveSpan(self.connective, self.start, self.end, self.paired)


@dataclass(frozen=True)
class Policy:
    """A tag whose own threshold is NEVER counts as no tag at all, in lattices and in routing too."""

    tag_set: TagSet
    thresholds: Thresholds

    def decide(self, span: ConnectiveSpan, probabilities: Probabilities, may_tag: bool = True) -> TagDecision:
        """The tag of the likeliest sense is written if all the senses behind that tag together reach the threshold."""
        connective = span.connective
        tags = self._tags(connective, tuple(probabilities)) if may_tag else {}
        by_tag: dict[str, float] = {}
        for sense, tag in tags.items():
            by_tag[tag] = by_tag.get(tag, 0.0) + probabilities[sense]
        best = best_class(probabilities)
        likeliest = tags.get(best)
        is_sure = likeliest is not None and by_tag[likeliest] >= threshold_for(self.thresholds, connective, likeliest)
        return TagDecision(
            start=span.start,
            end=span.end,
            connective=connective,
            sense=None if best == NOT_CONNECTIVE else best,
            tag=likeliest if is_sure else None,
            confidence=probabilities[best],
            probabilities=probabilities,
            likeliest_tag=likeliest,
            tag_probabilities=by_tag,
            paired=span.paired,
        )

    def given(self, span: ConnectiveSpan, sense: str) -> TagDecision:
        """The decision for a sense that is known, not predicted."""
        return self.decide(span, {sense: 1.0})

    def routes_to_tagged(self, decisions: Iterable[TagDecision]) -> bool:
        """The routing rule: a sentence has a word that takes a tag, and every such word reaches its threshold.

        The tagged system thus always sees a sentence with all its tags, whatever the thresholds.
        """
        verdicts = []
        for decision in decisions:
            if decision.likeliest_tag:
                threshold = threshold_for(self.thresholds, decision.connective, decision.likeliest_tag)
                verdicts.append(bool(decision.set_by) or decision.tag_confidence >= threshold)
        return bool(verdicts) and all(verdicts)

    def _tags(self, connective: str, classes: tuple[str, ...]) -> dict[str, str]:
        """The tag of each class that has one."""
        tags = self._known_tags.get((connective, classes))
        if tags is None:
            tags = {}
            for name in classes:
                tag = self.tag_set.tag_for(connective, name)
                if tag and self.thresholds.get(threshold_key(connective, tag), 0) < NEVER:
                    tags[name] = tag
            self._known_tags[connective, classes] = tags
        return tags

    @cached_property
    def _known_tags(self) -> dict[tuple[str, tuple[str, ...]], dict[str, str]]:
        return {}
