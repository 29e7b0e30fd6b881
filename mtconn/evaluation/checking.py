"""Checking connectives with no reference: where a translation contradicts the sense that a model sees in the source."""

from dataclasses import dataclass
from typing import NamedTuple

from mtconn.arguments import check_probability
from mtconn.errors import MtconnError
from mtconn.evaluation.comparison import Comparison, check_comparison
from mtconn.evaluation.decisions import decisions_on, tagger_for
from mtconn.evaluation.items import Item, by_line
from mtconn.evaluation.layout import Layout, Table
from mtconn.evaluation.suspects import Suspect, SuspectLine
from mtconn.tagging.decision import TagDecision
from mtconn.text.tag_set import TagSet

# Chosen on the tuning set of `make bench-checker`.
DEFAULT_THRESHOLD = 0.4
# Where an output has no listed translation, half the references of that set have none either.
_MISSING_WEIGHT = 0.5
_SHOWN_SUSPECTS = 20


@dataclass
class SystemCheck:
    """`not_judged` counts paraphrases, and what the model or the lexicon does not know. The surest suspect is first."""

    name: str
    leaked_tags: int
    not_judged: int
    suspects: list[Suspect]


@dataclass
class CheckReport:
    """What `mtconn-eval` prints when it has no reference."""

    lines: int
    occurrences: int
    threshold: float
    systems: list[SystemCheck]
    warnings: list[str]

    def layout(self) -> Layout:
        """The counts, and each system's surest suspects."""
        counts = [(system.name, len(system.suspects), system.not_judged, system.leaked_tags) for system in self.systems]
        tables = [Table("Without a reference", ("system", "suspects", "not judged", "tags"), counts)]
        for system in self.systems:
            rows = list(map(_cells, system.suspects[:_SHOWN_SUSPECTS]))
            title = f"{system.name}: the surest {len(rows)} of {len(system.suspects)}"
            tables.append(Table(title, ("line", "confidence", "source", "expected", "translation"), rows))
        notes = [
            f"Confidence is the probability of a sense that the translation lacks. Suspects reach {self.threshold}.",
            "--errors FILE and --json list them all.",
        ]
        return Layout(f"{self.lines} lines, {self.occurrences} connectives", tables, notes, self.warnings)

    def __str__(self) -> str:
        return str(self.layout())


class _Doubt(NamedTuple):
    """How likely a translation is to be wrong, and the tag that it should then have had."""

    confidence: float
    expected: str


def check_connectives(comparison: Comparison, *, threshold: float = DEFAULT_THRESHOLD) -> CheckReport:
    """Find each system's suspects, from a confidence of `threshold` up."""
    check_comparison(comparison)
    check_probability("threshold", threshold)
    tagger, lexicon = tagger_for(comparison), comparison.lexicon
    if not tagger or not lexicon:
        raise MtconnError(
            f"checking {comparison.pair.source} to {comparison.pair.target} takes a model and a lexicon; "
            "give a model from mtconn-learn as --model, a lexicon file as --target, or a reference"
        )
    checks = []
    for system, text in enumerate(comparison.systems):
        checks.append(SystemCheck(text.name, comparison.leaked_tags(system), not_judged=0, suspects=[]))
    lines = list(by_line(comparison.items))
    for (line, items), decisions in zip(lines, decisions_on(comparison, tagger, lines), strict=True):
        for system, check in enumerate(checks):
            on_line = SuspectLine(comparison, line, system)
            for item, decision in zip(items, decisions, strict=True):
                doubt = None
                if decision and decision.connective in lexicon.senses:
                    doubt = _doubt(item, system, decision, tagger.model.tag_set)
                if doubt is None:
                    check.not_judged += 1
                elif doubt.confidence and doubt.confidence >= threshold:
                    check.suspects.append(on_line.suspect(item, doubt.expected, round(doubt.confidence, 4)))
    for check in checks:
        check.suspects.sort(key=lambda suspect: suspect.confidence or 0, reverse=True)
    return CheckReport(len(comparison), len(comparison.items), threshold, checks, comparison.warnings)


def _doubt(item: Item, system: int, decision: TagDecision, tag_set: TagSet) -> _Doubt | None:
    """None for a translation that cannot be judged."""
    if not decision.likeliest_tag:
        return None
    hit = item.outputs[system]
    senses = hit.translation.senses if hit else item.paraphrases[system]
    tags = {tag_set.tag_for(decision.connective, sense) for sense in senses}
    if not hit:
        if decision.likeliest_tag in tags:
            return None
        return _Doubt(_MISSING_WEIGHT * sum(decision.tag_probabilities.values()), decision.likeliest_tag)
    if tags.isdisjoint(decision.tag_probabilities):
        # The model never gives this sense, so it has no say against it.
        return None
    others = {tag: probability for tag, probability in decision.tag_probabilities.items() if tag not in tags}
    return _Doubt(sum(others.values()), max(others, key=others.__getitem__, default=""))


def _cells(suspect: Suspect) -> tuple[object, ...]:
    found = f"{suspect.system_words} ({suspect.found_sense})" if suspect.system_words else "none found"
    return suspect.line, suspect.confidence, suspect.context(), f"{suspect.connective}: {suspect.expected_sense}", found
