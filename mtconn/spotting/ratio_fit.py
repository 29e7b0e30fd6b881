"""The fit of a learnt model: how much less likely a translation is under a tag than the tag's own are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from mtconn.alignment.links import Links
from mtconn.spotting.linked_phrases import LinkedPhrases
from mtconn.text.connectives import ConnectiveSpan

# Stands for every translation that is not listed, and for none at all.
UNLISTED = ""


@dataclass(frozen=True)
class RatioFit:
    """`ratios` has a weight by connective, translation and tag: 1 for a tag's own translations, less for others.

    A connective's translations are in the order that `LinkedPhrases` takes. A tag without a weight cannot reach one.
    """

    ratios: Mapping[str, Mapping[str, Mapping[str, float]]]

    def __post_init__(self) -> None:
        for connective, translations in self.ratios.items():
            for translation, weights in translations.items():
                is_phrase = translation == UNLISTED or translation.strip()
                if not is_phrase or not all(0 < weight <= 1 for weight in weights.values()):
                    raise ValueError(f"bad weights for {connective!r} as {translation!r}")

    def weights(self, span: ConnectiveSpan, target: Sequence[str], links: Links, rank: int = 0) -> dict[str, float]:
        """See `Fit`."""
        phrases = self._phrases.get(span.connective)
        if phrases is None:
            return {}
        if links:
            hit = phrases.linked(span, target, links)
        else:
            found = phrases.found(target)
            hit = found[rank] if rank < len(found) else None
        return dict(self.ratios[span.connective].get(hit.phrase if hit else UNLISTED, {}))

    @cached_property
    def _phrases(self) -> dict[str, LinkedPhrases]:
        phrases = {}
        for connective, translations in self.ratios.items():
            phrases[connective] = LinkedPhrases([phrase for phrase in translations if phrase != UNLISTED])
        return phrases
