"""The encoder classifier: a fine-tuned transformer. torch is imported only when it first has to answer."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from mtconn.classifier.features.occurrence import Occurrence
from mtconn.classifier.model import Packed, Probabilities, softmax
from mtconn.errors import import_extra, printable
from mtconn.text.connectives import ConnectiveSpan, Inventory
from mtconn.text.tags import NOT_CONNECTIVE
from mtconn.text.tokens import Sentence, surface, unescape

if TYPE_CHECKING:
    from mtconn.classifier.transformer import Transformer

ENCODER_FILES = ("config.json", "tokenizer.json", "weights.safetensors")
# A long line is read in blocks of tokens, each with a margin on both sides, so that its cost is linear.
_BLOCK = 40
_MARGIN = 20
_LONGEST_TOKEN = 30
# The end of the sentence before is read if a connective stands among the first words.
_OPENING = 6
_CONTEXT = 24
_CLINGS_TO_THE_LEFT = re.compile(r"[,.;:?!)\]%]+|n't|'(s|t|d|m|re|ve|ll)", re.IGNORECASE)
_UNSPACED_SCRIPT = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")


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
    def needs(self) -> frozenset[str]:
        return frozenset({"context"} if self.reads_context else ())

    @cached_property
    def classes(self) -> dict[str, list[str]]:
        return {
            connective: sorted({name for name, prior in zip(self.outputs, priors, strict=True) if prior is not None})
            for connective, priors in self.priors.items()
        }

    def predict(self, occurrences: Sequence[Occurrence]) -> list[Probabilities]:
        if not occurrences:
            return []
        places = [place_of(occurrence.sentence, occurrence.span, self._context_for) for occurrence in occurrences]
        scores = self._transformer.score_all(places, self.batched)
        return list(map(self._normalised, (occurrence.span.connective for occurrence in occurrences), scores))

    def pack(self) -> Packed:
        stored = ("language", "outputs", "priors", "sharpness", "reads_context")
        return {name: getattr(self, name) for name in stored}, self.files

    def _normalised(self, connective: str, scores: NDArray[np.float64]) -> Probabilities:
        if connective not in self.priors:
            return {NOT_CONNECTIVE: 1.0}
        sums = self.sharpness * (scores + prior_scores(self.priors[connective]))
        pooled: dict[str, float] = defaultdict(float)
        for name, probability in zip(self.outputs, softmax(sums).tolist(), strict=True):
            pooled[name] += probability
        return {name: pooled[name] for name in self.classes[connective]}

    @cached_property
    def _context_for(self) -> Inventory | None:
        return Inventory(self.priors, self.language) if self.reads_context else None

    @cached_property
    def _transformer(self) -> Transformer:
        require_extra()
        from mtconn.classifier.transformer import Transformer

        return Transformer.unpacked([self.files[name] for name in ENCODER_FILES], len(self.outputs), self.device)


def prior_scores(priors: Sequence[float | None]) -> list[float]:
    """One connective's priors as numbers. An impossible class gets one so low that its probability is zero."""
    return [-1e4 if prior is None else prior for prior in priors]


def require_extra() -> None:
    for module in ("torch", "transformers", "tokenizers", "safetensors"):
        import_extra(module, "encoder")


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
    files = {name: members[name] for name in ENCODER_FILES}
    return EncoderClassifier(str(header["language"]), outputs, priors, sharpness, bool(header["reads_context"]), files)


def place_of(
    sentence: Sentence, span: ConnectiveSpan, context_for: Inventory | None = None
) -> tuple[str, list[tuple[int, int]]]:
    """The passage in which a connective is read, and its tokens there. Those of one sentence mostly share one.

    The sentence before is included where one of the connectives of `context_for` may refer to it.
    """
    block = span.start - span.start % _BLOCK
    first = max(0, block - _MARGIN)
    tokens = _readable(sentence.tokens, first, block + _BLOCK + _MARGIN)
    before: list[str] = []
    if context_for and sentence.previous and first == 0 and context_for.find(sentence.words[:_OPENING]):
        length = len(sentence.previous.tokens)
        before = _readable(sentence.previous.tokens, max(0, length - _CONTEXT), length)
    text, characters = _joined([*before, *tokens])
    own = characters[len(before) :]
    return text, [own[at - first] for at in span.positions if at - first < len(own)]


def _readable(tokens: list[str], start: int, end: int) -> list[str]:
    """Tokens without Moses's escapes and factors, and with the capital that truecasing takes from the first."""
    plain = [unescape(surface(token)).replace("@-@", "-").replace("’", "'") for token in tokens[start:end]]
    # Tokenisers refuse a lone surrogate, which a Python string may hold.
    plain = [printable(token[:_LONGEST_TOKEN]) for token in plain]
    if plain and start == 0:
        plain[0] = plain[0][:1].upper() + plain[0][1:]
    return plain


def _joined(tokens: list[str]) -> tuple[str, list[tuple[int, int]]]:
    """Spaced as in the text of pretraining, which also hides whether *don't* was cut before or after its *n*."""
    text = ""
    characters = []
    for token in tokens:
        is_unspaced = _UNSPACED_SCRIPT.match(text[-1:]) and _UNSPACED_SCRIPT.match(token)
        if text and not is_unspaced and not _CLINGS_TO_THE_LEFT.fullmatch(token):
            text += " "
        characters.append((len(text), len(text) + len(token)))
        text += token
    return text, characters
