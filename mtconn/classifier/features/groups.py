"""Every feature group by name.

Stored models list these names, so a group's output never changes: new behaviour is a new group.
"""

from collections.abc import Iterable
from typing import NamedTuple

from mtconn.classifier.features import english, surface, syntax, verb_kinds, verbs, wordnet
from mtconn.classifier.features.batch import Extractor, one_by_one, only_for
from mtconn.classifier.features.occurrence import Occurrence
from mtconn.errors import MtconnError, check_choice
from mtconn.lexicon.baseline import NO_BASELINE
from mtconn.lexicon.lexicon import Lexicon
from mtconn.lexicon.spotter import Spotter
from mtconn.text.links import parse_links
from mtconn.text.tags import NOT_CONNECTIVE
from mtconn.text.tokens import Sentence, plain_words

_NOTHING = (NOT_CONNECTIVE, "")
# The senses of these words show only when both clauses are compared, which is too slow to do for every word.
_CLAUSE_PAIR = only_for(
    {"since", "while", "whilst"}, surface.clause_edges, surface.punctuation, english.temporal, english.shape
)


class FeatureGroup(NamedTuple):
    """`needs` names what must be added to a sentence first: `parse`, `translation` or `clusters`.

    `weight` is the value of its features in training: a group with many weak ones gets less.
    """

    extract: Extractor
    needs: str | None = None
    weight: float = 1.0


def translation(occurrence: Occurrence) -> list[str]:
    """The sense of the baseline's translation (NONE if missing or ambiguous), and the translation itself."""
    if occurrence.sentence.translations is None:
        raise MtconnError(NO_BASELINE)
    sense, words = occurrence.sentence.translations.get(occurrence.start, _NOTHING)
    return [f"translated sense={sense}", f"translated as={words}"]


def add_translation(sentence: Sentence, output: str, lexicon: Lexicon) -> None:
    """Read a decoder's output line, which ends in `||| 0-0 1-2` under `-print-alignment-info`."""
    text, _, alignment = output.partition("|||")
    target = plain_words(text)
    try:
        links = parse_links(alignment, len(sentence.words), len(target))
    except ValueError as error:
        raise MtconnError(f"the baseline's translation {text[:40]!r} does not fit its source: {error}") from None
    sentence.translations = {}
    spotter = Spotter(lexicon, len(sentence.words), target, links)
    for span in lexicon.inventory.find(sentence.words):
        if hit := spotter.spot(span):
            sentence.translations[span.start] = hit.translation.sense or NOT_CONNECTIVE, hit.translation.forms[0]


GROUPS = {
    # Meyer and Popescu-Belis (2012)
    "connective": FeatureGroup(one_by_one(surface.connective)),
    "clause-edges": FeatureGroup(surface.clause_edges),
    "punctuation": FeatureGroup(surface.punctuation),
    "syntax": FeatureGroup(one_by_one(syntax.syntax), needs="parse"),
    "wordnet": FeatureGroup(wordnet.wordnet, weight=0.5),
    "temporal": FeatureGroup(english.temporal),
    "translation": FeatureGroup(one_by_one(translation), needs="translation"),
    # Li, Carpuat and Nenkova (2014), with "connective"
    "categories": FeatureGroup(one_by_one(syntax.categories), needs="parse"),
    "depth": FeatureGroup(one_by_one(syntax.depth), needs="parse"),
    "pos-bigrams": FeatureGroup(one_by_one(syntax.pos_bigrams), needs="parse", weight=0.3),
    "production-pairs": FeatureGroup(one_by_one(syntax.production_pairs), needs="parse", weight=0.5),
    "adjacent-marks": FeatureGroup(one_by_one(surface.adjacent_marks)),
    "sequence-pairs": FeatureGroup(one_by_one(syntax.sequence_pairs), needs="parse", weight=0.5),
    "ancestor-sizes": FeatureGroup(one_by_one(syntax.ancestor_sizes), needs="parse", weight=0.5),
    "characters": FeatureGroup(one_by_one(surface.characters)),
    # mtconn's own, which need nothing installed
    "neighbours": FeatureGroup(surface.neighbours),
    "mark-distances": FeatureGroup(one_by_one(surface.mark_distances)),
    "word-classes": FeatureGroup(english.word_classes),
    "frame": FeatureGroup(english.frame),
    "shape": FeatureGroup(english.shape),
    "cues": FeatureGroup(english.cues),
    "verb-groups": FeatureGroup(verbs.verb_groups),
    "verb-kinds": FeatureGroup(verb_kinds.verb_kinds),
    "comparisons": FeatureGroup(english.comparisons),
    "clause-pair": FeatureGroup(_CLAUSE_PAIR),
    "clause-words": FeatureGroup(surface.clause_words, weight=0.5),
    # For any language
    "near-words": FeatureGroup(surface.near_words),
    "word-shapes": FeatureGroup(surface.word_shapes, needs="clusters", weight=0.6),
    "word-bags": FeatureGroup(surface.word_bags, needs="clusters", weight=0.3),
}


def needs_of(groups: Iterable[str]) -> frozenset[str]:
    for name in groups:
        check_choice("feature group", name, GROUPS)
    return frozenset(filter(None, (GROUPS[name].needs for name in groups)))
