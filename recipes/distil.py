"""Training the small network of `mtconn.classifier.network` on labels and on a teacher's probabilities."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mtconn.classifier.network import DILATIONS, NEAR, NetworkClassifier, Weights
from mtconn.classifier.protocol import Probabilities
from mtconn.features.occurrence import Occurrence
from mtconn.features.window import PLACEHOLDERS, REGIONS, SIDE, UNKNOWN, WIDTH, Vocabulary

INPUTS = 32
CHANNELS = 48
HIDDEN = 96
BATCH_SIZE = 64
LEARNING_RATE = 0.004
CORRECTION_RATE = 0.25
WEIGHT_DECAY = 0.05
DROPOUT = 0.2
WORD_DROPOUT = 0.05
IMPOSSIBLE = -1e4


class Lesson(NamedTuple):
    """What the network should answer for an occurrence. A label is a probability of 1."""

    occurrence: Occurrence
    probabilities: Probabilities
    weight: float = 1.0


class Network(nn.Module):
    """The same sums as `NetworkClassifier`. A word is its counted vector, projected, plus a learnt correction."""

    def __init__(self, vectors: Tensor, connectives: int, outputs: int) -> None:
        super().__init__()
        self.vectors = vectors
        self.projection = nn.Parameter(torch.randn(vectors.shape[1], INPUTS) * 0.5)
        self.corrections = nn.Parameter(torch.zeros(len(vectors), INPUTS))
        self.positions = nn.Parameter(torch.zeros(WIDTH, INPUTS))
        self.regions = nn.Parameter(torch.zeros(REGIONS, 1, INPUTS))
        self.connectives = nn.Parameter(torch.zeros(connectives, INPUTS))
        self.first = nn.Linear(3 * INPUTS, CHANNELS)
        self.second = nn.Linear(3 * CHANNELS, CHANNELS)
        self.hidden = nn.Linear((2 * NEAR + 3) * CHANNELS, HIDDEN, bias=False)
        self.hidden_bias = nn.Parameter(torch.zeros(connectives, HIDDEN))
        self.output = nn.Linear(HIDDEN, outputs, bias=False)
        self.output_bias = nn.Parameter(torch.zeros(connectives, outputs))

    def forward(self, windows: Tensor, places: Tensor, connectives: Tensor) -> Tensor:
        words = self.vectors[windows] @ self.projection + functional.embedding(windows, self.corrections)
        inputs = words + functional.embedding(places, self.places()) + self.connectives[connectives, None]
        first = self.first(with_neighbours(inputs, DILATIONS[0])).relu()
        second = self.second(with_neighbours(first, DILATIONS[1])).relu() + first
        near = second[:, SIDE - NEAR : SIDE + NEAR + 1].flatten(1)
        summary = torch.hstack([near, second[:, :SIDE].max(1).values, second[:, SIDE + 1 :].max(1).values])
        hidden = (
            self.hidden(functional.dropout(summary, DROPOUT, self.training)) + self.hidden_bias[connectives]
        ).relu()
        return self.output(hidden) + self.output_bias[connectives]

    def places(self) -> Tensor:
        """A vector for each region at each position."""
        return (self.regions + self.positions).flatten(0, 1)

    def weights(self) -> Weights:
        tensors = {
            "words": self.vectors @ self.projection + self.corrections,
            "places": self.places(),
            "connectives": self.connectives,
            "first": self.first.weight.T.reshape(3, INPUTS, CHANNELS),
            "first_bias": self.first.bias,
            "second": self.second.weight.T.reshape(3, CHANNELS, CHANNELS),
            "second_bias": self.second.bias,
            "hidden": self.hidden.weight.T,
            "hidden_bias": self.hidden_bias,
            "output_bias": self.output_bias,
            "output": self.output.weight.T,
        }
        # Rounded as a model file rounds them, so that a stored network answers as this one does.
        return Weights(**{name: t.detach().half().float().contiguous().numpy() for name, t in tensors.items()})


def with_neighbours(inputs: Tensor, dilation: int) -> Tensor:
    """Each place's vector between those of the places `dilation` to its left and right."""
    padded = functional.pad(inputs, (0, 0, dilation, dilation))
    return torch.cat([padded[:, :WIDTH], inputs, padded[:, -WIDTH:]], dim=2)


class Student:
    """A network in training. `start` is a file of `pretrain.py`, and `classes` has each connective's answers."""

    def __init__(self, start: Path, classes: dict[str, list[str]], language: str = "en", seed: int = 0) -> None:
        torch.manual_seed(seed)
        arrays = dict(np.load(start))
        self.language = language
        self.classes = classes
        self.outputs = sorted({name for own in classes.values() for name in own})
        self.vocabulary = Vocabulary(arrays.pop("words").tolist())
        self.network = Network(torch.from_numpy(arrays.pop("vectors")), len(classes), len(self.outputs))
        self.reads_context = False
        with torch.no_grad():
            for name, array in arrays.items():
                # A table with one row gives that row to every connective.
                self.network.get_parameter(name).copy_(torch.from_numpy(array))

    def learn(self, lessons: Sequence[Lesson], epochs: int, rate: float = LEARNING_RATE) -> None:
        """Train further. For a network that reads context, give some lessons with it and some without."""
        self.reads_context |= any(lesson.occurrence.sentence.previous for lesson in lessons)
        windows, places, connectives = self.inputs([lesson.occurrence for lesson in lessons])
        targets = torch.tensor([[lesson.probabilities.get(name, 0.0) for name in self.outputs] for lesson in lessons])
        weights = torch.tensor([lesson.weight for lesson in lessons])
        impossible = torch.tensor([[name not in own for name in self.outputs] for own in self.classes.values()])
        batches = [batch for _ in range(epochs) for batch in torch.randperm(len(lessons)).split(BATCH_SIZE)]
        optimiser = torch.optim.AdamW(self._parameter_groups(rate), weight_decay=WEIGHT_DECAY, fused=True)
        rates = [group["lr"] for group in optimiser.param_groups]
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimiser, rates, len(batches), pct_start=0.1, anneal_strategy="linear", cycle_momentum=False
        )
        for batch in batches:
            scores = self.network(self._with_words_hidden(windows[batch]), places[batch], connectives[batch])
            scores = scores.masked_fill(impossible[connectives[batch]], IMPOSSIBLE)
            losses = functional.cross_entropy(scores, targets[batch], reduction="none")
            optimiser.zero_grad()
            (losses * weights[batch]).mean().backward()
            optimiser.step()
            schedule.step()

    def classifier(self) -> NetworkClassifier:
        weights = self.network.weights()
        return NetworkClassifier(
            self.language, self.classes, self.outputs, self.vocabulary, weights, self.reads_context
        )

    def inputs(self, occurrences: list[Occurrence]) -> tuple[Tensor, Tensor, Tensor]:
        """The arguments of the network."""
        numbers = {name: number for number, name in enumerate(self.classes)}
        windows = self.vocabulary.windows(occurrences)
        places = self.vocabulary.places(windows)
        connectives = [numbers[occurrence.span.connective] for occurrence in occurrences]
        return torch.from_numpy(windows), torch.from_numpy(places), torch.tensor(connectives)

    def _parameter_groups(self, rate: float) -> list[dict]:
        """A word's own correction learns slowly, or it would memorise the few lessons that hold the word."""
        shared = [tensor for name, tensor in self.network.named_parameters() if name != "corrections"]
        return [{"params": shared, "lr": rate}, {"params": [self.network.corrections], "lr": rate * CORRECTION_RATE}]

    def _with_words_hidden(self, windows: Tensor) -> Tensor:
        hidden = (torch.rand(windows.shape) < WORD_DROPOUT) & (windows >= len(PLACEHOLDERS))
        return windows.masked_fill(hidden, self.vocabulary[UNKNOWN])
