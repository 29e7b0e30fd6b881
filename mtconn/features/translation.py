"""The PT+ feature: what a baseline system made of the connective."""

from mtconn.alignment.links import parse_links
from mtconn.errors import MtconnError
from mtconn.features.occurrence import Occurrence
from mtconn.spotting.baseline import NO_BASELINE
from mtconn.spotting.lexicon import Lexicon
from mtconn.spotting.spotter import spot_all
from mtconn.text.sentence import Sentence
from mtconn.text.tags import NOT_CONNECTIVE
from mtconn.text.tokens import plain_words

_NOTHING = (NOT_CONNECTIVE, "")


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
    spans = lexicon.inventory.find(sentence.words)
    for span, hit in zip(spans, spot_all(lexicon, spans, len(sentence.words), target, links), strict=True):
        if hit:
            sentence.translations[span.start] = hit.translation.sense or NOT_CONNECTIVE, hit.translation.forms[0]
