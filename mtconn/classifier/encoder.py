"""The encoder classifier: a fine-tuned transformer. torch is imported only when it first has to answer."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from mtconn.classifier.passages import place_of
from mtconn.classifier.protocol import Packed, Probabilities
from mtconn.errors import import_extra
from mtconn.features.occurrence import Occurrence
from mtconn.text.connectives import Inventory
from mtconn.text.tags import NOT_CONNECTIVE

if TYPE_CHECKING:
    from mtconn.classifier.transformer import Transformer

DEVICE_VARIABLE = "MTCONN_DEVICE"
FILES = CONFIG, TOKENISER, WEIGHTS = "config.json", "tokenizer.json", "weights.safetensors"


@dataclass
class EncoderClassifier:
    """`outputs` names the class of each of the transformer's scores; those of one name are pooled.

    `priors` has, for each connective, what is added to each score, or None for a class that it cannot have.
    `sharpness` is the calibrating factor on their sum. `device` is torch's name for where it runs.
    `batched` reads many passages at once even on a CPU: faster, but the last digits then depend on the batch.
    """

    kind: ClassVar[str] = "encoder"

    language: str
    outputs: list[str]
    priors: dict[str, list[float | None]]
    sharpness: float
    reads_context: bool
    files: dict[str, bytes] = field(repr=False)
    device: str | None = None
    batched: bool = False

    @property
    def connectives(self) -> tuple[str, ...]:
        """See `Classifier`."""
        return tuple(sorted(self.priors))

    @property
    def needs(self) -> frozenset[str]:
        """See `Classifier`."""
        return frozenset({"context"} if self.reads_context else ())

    def classes_of(self, connective: str) -> list[str]:
        """See `Classifier`."""
        priors = zip(self.outputs, self.priors[connective], strict=True)
        return sorted({name for name, prior in priors if prior is not None})

    def predict(self, occurrences: Sequence[Occurrence]) -> list[Probabilities]:
        """See `Classifier`."""
        if not occurrences:
            return []
        places = [place_of(occurrence.sentence, occurrence.span, self._context_for) for occurrence in occurrences]
        scores = self._transformer.score_all(places, self.batched)
        return list(map(self._normalised, (occurrence.span.connective for occurrence in occurrences), scores))

    def pack(self) -> Packed:
        """See `Classifier`."""
        stored = ("language", "outputs", "priors", "sharpness", "reads_context")
        return {name: getattr(self, name) for name in stored}, self.files

    def _normalised(self, connective: str, scores: NDArray[np.float64]) -> Probabilities:
        if connective not in self.priors:
            return {NOT_CONNECTIVE: 1.0}
        sums = self.sharpness * (scores + prior_scores(self.priors[connective]))
        odds = np.exp(sums - sums.max())
        pooled: dict[str, float] = defaultdict(float)
        for name, probability in zip(self.outputs, (odds / odds.sum()).tolist(), strict=True):
            pooled[name] += probability
        return {name: pooled[name] for name in self.classes_of(connective)}

    @cached_property
    def _context_for(self) -> Inventory | None:
        return Inventory(self.connectives, self.language) if self.reads_context else None

    @cached_property
    def _transformer(self) -> Transformer:
        require_extra()
        from mtconn.classifier.transformer import Transformer

        return Transformer.unpacked(self.files, len(self.outputs), chosen_device(self.device))


def prior_scores(priors: Sequence[float | None]) -> list[float]:
    """One connective's priors as numbers. An impossible class gets one so low that its probability is zero."""
    return [-1e4 if prior is None else prior for prior in priors]


def require_extra() -> None:
    """Say how to install the libraries behind encoders, if one is missing."""
    for module in ("torch", "transformers", "tokenizers", "safetensors"):
        import_extra(module, "encoder")


def chosen_device(device: str | None) -> str:
    """The device that was given, else the environment's, else the CPU."""
    return device or os.environ.get(DEVICE_VARIABLE) or "cpu"


def unpack(header: Mapping[str, Any], members: Mapping[str, bytes]) -> EncoderClassifier:
    """The inverse of `EncoderClassifier.pack`. Raises ValueError for parts that do not fit together."""
    outputs = list(map(str, header["outputs"]))
    priors = {}
    for connective, stored in header["priors"].items():
        priors[connective] = [None if prior is None else float(prior) for prior in stored]
        if len(stored) != len(outputs) or set(stored) <= {None} or not np.isfinite(prior_scores(stored)).all():
            raise ValueError("priors that do not fit the classes")
    sharpness = float(header["sharpness"])
    if not 0 < sharpness < np.inf:
        raise ValueError("a calibration that is no positive number")
    files = {name: members[name] for name in FILES}
    return EncoderClassifier(str(header["language"]), outputs, priors, sharpness, bool(header["reads_context"]), files)
