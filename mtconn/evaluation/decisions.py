"""What a model makes of the source connectives of a comparison."""

from collections.abc import Iterator, Sequence

from mtconn.classifier.storage import DEFAULT_MODEL
from mtconn.evaluation.comparison import Comparison
from mtconn.evaluation.items import Item
from mtconn.files.reading import in_chunks
from mtconn.tagging.decision import TagDecision
from mtconn.tagging.tagger import Tagger


def tagger_for(comparison: Comparison) -> Tagger | None:
    """The comparison's model; without one, the default model if the source is in its language."""
    pair = comparison.pair
    if not pair.model and pair.source != "en":
        return None
    return Tagger(pair.model or DEFAULT_MODEL, target=pair.lexicon_name)


def decisions_on(
    comparison: Comparison, tagger: Tagger | None, lines: Sequence[tuple[int, list[Item]]]
) -> Iterator[list[TagDecision | None]]:
    """For each line with its items, a decision for each item; None for a word that the model does not know."""
    sources, translations = comparison.source.tokenised_lines, comparison.systems[0].tokenised_lines
    for chunk in in_chunks(lines):
        decided: list[list[TagDecision]] = [[] for _ in chunk]
        if tagger:
            baseline = [translations[line] for line, _ in chunk] if tagger.needs_translation else None
            decided = tagger.label_all([sources[line] for line, _ in chunk], baseline)
        for (_, items), decisions in zip(chunk, decided, strict=True):
            by_place = {(decision.start, decision.end): decision for decision in decisions}
            yield [by_place.get((item.candidate.start, item.candidate.end)) for item in items]
