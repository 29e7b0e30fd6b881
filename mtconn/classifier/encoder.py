"""The encoder classifier: a fine-tuned transformer. torch is imported only when it first has to answer."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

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
# So low a score that its probability is zero.
_IMPOSSIBLE = -1e4


class Place(NamedTuple):
    """The passage in which a connective is read, and the start and end in characters of each of its tokens there."""

    text: str
    characters: list[tuple[int, int]]


@dataclass
class EncoderClassifier:
    """A `Classifier` that adds a connective's priors to the transformer's scores."""

    kind: ClassVar[str] = "encoder"

    language: str
    # The class of each of the transformer's scores. Outputs with the same name add up their probabilities.
    outputs: list[str]
    # For each connective, what is added to each score, or None for a class that it cannot have.
    priors: dict[str, list[float | None]]
    # The calibration: a factor on the sum of score and prior.
    sharpness: float
    reads_context: bool
    files: dict[str, bytes] = field(repr=False)
    # torch's name for where it runs.
    device: str | None = None
    # Read many passages at once even on a CPU. That is faster, but the last digits then depend on the batch.
    batched: bool = False

    @property
    def needs(self) -> frozenset[str]:
        return frozenset({"context"} if self.reads_context else ())

    @cached_property
    def classes(self) -> dict[str, list[str]]:
        classes = {}
        for connective, priors in self.priors.items():
            possible = {name for name, prior in zip(self.outputs, priors, strict=True) if prior is not None}
            classes[connective] = sorted(possible)
        return classes

    def predict(self, occurrences: Sequence[Occurrence]) -> list[Probabilities]:
        if not occurrences:
            return []
        places = [place_of(occurrence.sentence, occurrence.span, self._context_for) for occurrence in occurrences]
        scores = self._transformer.score_all(places, self.batched)
        return [
            self._probabilities(occurrence.span.connective, row)
            for occurrence, row in zip(occurrences, scores, strict=True)
        ]

    def pack(self) -> Packed:
        stored = ("language", "outputs", "priors", "sharpness", "reads_context")
        return {name: getattr(self, name) for name in stored}, self.files

    def _probabilities(self, connective: str, scores: NDArray[np.float64]) -> Probabilities:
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

        files = [self.files[name] for name in ENCODER_FILES]
        return Transformer.unpacked(files, len(self.outputs), self.device)


def prior_scores(priors: Sequence[float | None]) -> list[float]:
    """One connective's priors, all as numbers."""
    return [_IMPOSSIBLE if prior is None else prior for prior in priors]


def require_extra() -> None:
    for module in ("torch", "transformers", "tokenizers", "safetensors"):
        import_extra(module, "encoder")


def unpack(header: Mapping[str, Any], members: Mapping[str, bytes]) -> EncoderClassifier:
    """The inverse of `EncoderClassifier.pack`. Raises ValueError for parts that do not fit together."""
    outputs = list(map(str, header["outputs"]))
    priors = {}
    for connective, stored in header["priors"].items():
        priors[connective] = [None if prior is None else float(prior) for prior in stored]
        has_a_class = any(prior is not None for prior in stored)
        are_finite = np.isfinite(prior_scores(stored)).all()
        if len(stored) != len(outputs) or not has_a_class or not are_finite:
            raise ValueError("priors that do not fit the classes")
    sharpness = float(header["sharpness"])
    if not 0 < sharpness < np.inf:
        raise ValueError("a calibration that is no positive number")
    files = {name: members[name] for name in ENCODER_FILES}
    return EncoderClassifier(str(header["language"]), outputs, priors, sharpness, bool(header["reads_context"]), files)


def place_of(sentence: Sentence, span: ConnectiveSpan, context_for: Inventory | None = None) -> Place:
    """Connectives in the same block of a sentence get the same passage, so that the encoder reads it only once.

    If the sentence opens with a connective of `context_for`, the passage starts with the end of the sentence before.
    """
    block_start = span.start - span.start % _BLOCK
    start = max(0, block_start - _MARGIN)
    tokens = _readable(sentence.tokens, start, block_start + _BLOCK + _MARGIN)
    context = _context(sentence, context_for) if context_for and start == 0 else []
    text, characters = _joined([*context, *tokens])
    own_characters = characters[len(context) :]
    # The second part of a paired connective may lie beyond the passage.
    indices = [position - start for position in span.positions if position - start < len(tokens)]
    return Place(text, [own_characters[index] for index in indices])


def _context(sentence: Sentence, connectives: Inventory) -> list[str]:
    """The end of the sentence before, if one of the connectives stands among the first words of this one."""
    if not sentence.previous or not connectives.find(sentence.words[:_OPENING]):
        return []
    tokens = sentence.previous.tokens
    return _readable(tokens, max(0, len(tokens) - _CONTEXT), len(tokens))


def _readable(tokens: list[str], start: int, end: int) -> list[str]:
    """Tokens without Moses's escapes and factors. A sentence's first word is capitalised, to undo truecasing."""
    plain = [_plain_token(token) for token in tokens[start:end]]
    if plain and start == 0:
        plain[0] = plain[0][:1].upper() + plain[0][1:]
    return plain


def _plain_token(token: str) -> str:
    plain = unescape(surface(token))
    plain = plain.replace("@-@", "-").replace("’", "'")
    # Tokenisers refuse a lone surrogate, which a Python string may hold.
    return printable(plain[:_LONGEST_TOKEN])


def _joined(tokens: list[str]) -> tuple[str, list[tuple[int, int]]]:
    """The tokens as ordinary text, and the start and end of each in it.

    The encoder was pretrained on such text. It also makes `do n't` and `don 't` the same.
    """
    text = ""
    characters = []
    for token in tokens:
        is_unspaced = _UNSPACED_SCRIPT.match(text[-1:]) and _UNSPACED_SCRIPT.match(token)
        if text and not is_unspaced and not _CLINGS_TO_THE_LEFT.fullmatch(token):
            text += " "
        characters.append((len(text), len(text) + len(token)))
        text += token
    return text, characters
