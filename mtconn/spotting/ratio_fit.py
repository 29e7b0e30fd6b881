"""The fit of a learnt model: how much likelier a translation is under a tag than in general."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mtconn.alignment.links import Links
from mtconn.text.connectives import ConnectiveSpan


@dataclass(frozen=True)
class RatioFit:
    """`ratios` has p(translation | tag) / p(translation), by connective, translation and tag."""

    ratios: Mapping[str, Mapping[str, Mapping[str, float]]]

    def weights(self, span: ConnectiveSpan, target: Sequence[str], links: Links, rank: int = 0) -> dict[str, float]:
        """See `Fit`."""
        linked = sorted({at for source, at in links if span.start <= source < span.end})
        translation = " ".join(target[at] for at in linked)
        return dict(self.ratios.get(span.connective, {}).get(translation, {}))
