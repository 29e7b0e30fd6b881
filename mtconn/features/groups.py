"""Every feature group by name.

Stored models list these names, so a group's output never changes: new behaviour is a new group.
"""

from collections.abc import Iterable

from mtconn.errors import MtconnError
from mtconn.features import cues, shape, surface, syntax, temporal, translation, wordnet
from mtconn.features.occurrence import Group

GROUPS = {
    # Meyer and Popescu-Belis (2012)
    "connective": Group(surface.connective),
    "clause-edges": Group(surface.clause_edges),
    "punctuation": Group(surface.punctuation),
    "syntax": Group(syntax.syntax, needs="parse"),
    "wordnet": Group(wordnet.wordnet, weight=0.5),
    "temporal": Group(temporal.temporal),
    "translation": Group(translation.translation, needs="translation"),
    # Li, Carpuat and Nenkova (2014), with "connective"
    "categories": Group(syntax.categories, needs="parse"),
    "depth": Group(syntax.depth, needs="parse"),
    "pos-bigrams": Group(syntax.pos_bigrams, needs="parse", weight=0.3),
    "production-pairs": Group(syntax.production_pairs, needs="parse", weight=0.5),
    "adjacent-marks": Group(surface.adjacent_marks),
    "sequence-pairs": Group(syntax.sequence_pairs, needs="parse", weight=0.5),
    "ancestor-sizes": Group(syntax.ancestor_sizes, needs="parse", weight=0.5),
    "characters": Group(surface.characters),
    # mtconn's own, which need nothing installed
    "neighbours": Group(surface.neighbours),
    "mark-distances": Group(surface.mark_distances),
    "word-classes": Group(shape.word_classes),
    "shape": Group(shape.shape),
    "cues": Group(cues.cues),
    "clause-words": Group(surface.clause_words, weight=0.5),
}


def needs_of(groups: Iterable[str]) -> set[str | None]:
    """What these groups need added to a sentence."""
    if unknown := [name for name in groups if name not in GROUPS]:
        raise MtconnError(f"unknown feature group {unknown[0]!r}; choose from {', '.join(GROUPS)}")
    return {GROUPS[name].needs for name in groups}
