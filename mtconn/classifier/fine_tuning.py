"""The loop that fine-tunes a transformer. Needs the `encoder` extra."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from math import log
from typing import Any

import numpy as np
import torch
import transformers

from mtconn.classifier.encoder import ENCODER_FILES, EncoderClassifier, Place, place_of, prior_scores
from mtconn.classifier.fitting import best_sharpness
from mtconn.classifier.recipes import FineTuning, Recipe
from mtconn.classifier.scoring import label_counts
from mtconn.classifier.transformer import Passage, Transformer, batches
from mtconn.classifier.treebanks.documents import LabelledOccurrence
from mtconn.io.display import progress
from mtconn.text.connectives import Inventory

_LAYER_NUMBER = re.compile(r"\blayer\.(\d+)\.")
# The head starts from zero, so it learns this many times faster than the pretrained layers.
_HEAD_SPEED_UP = 10
_WARM_UP_SHARE = 0.06
# In each epoch this share of the sentences is read without the one before, so that the model works without it too.
_WITHOUT_CONTEXT = 0.4
# Added to a connective's count of each class.
_SMOOTHING = 0.2


class EncoderTrainer:
    """One run of fine-tuning. The same examples and settings give the same model on the same machine."""

    def __init__(self, examples: Sequence[LabelledOccurrence], recipe: Recipe, settings: FineTuning) -> None:
        self._examples = examples
        self._recipe = recipe
        self._settings = settings
        self._chance = random.Random(0)
        self._outputs = sorted({example.label for example in examples})
        self._priors = _priors(examples, self._outputs, recipe)
        has_context = any(example.sentence.previous for example in examples)
        self._context_for = Inventory(self._priors, recipe.language) if has_context else None
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self._transformer = Transformer.pretrained(
                str(settings.encoder), settings.layers, len(self._outputs), settings.device
            )

    def run(self, held_out: Sequence[LabelledOccurrence]) -> EncoderClassifier:
        steps = []
        for _ in range(self._settings.epochs):
            steps += self._epoch()
        self._train(steps)
        return EncoderClassifier(
            language=self._recipe.language,
            outputs=self._outputs,
            priors={name: priors for name, priors in self._priors.items() if name in self._recipe.connectives},
            sharpness=self._sharpness(held_out) if self._recipe.calibrated else 1.0,
            reads_context=self._context_for is not None,
            files=dict(zip(ENCODER_FILES, self._transformer.packed(), strict=True)),
            device=self._settings.device,
        )

    def _epoch(self) -> list[list[Passage]]:
        """Batches in random order. A passage is kept, with all its uses, if any of its connectives needs more."""
        passages = self._transformer.passages(self._places())
        self._chance.shuffle(passages)
        most_uses = self._settings.most_uses or len(self._examples)
        uses: Counter[str] = Counter()
        drawn = []
        for passage in passages:
            connectives = [self._examples[index].span.connective for index in passage.uses]
            if any(uses[connective] < most_uses for connective in connectives):
                uses.update(connectives)
                drawn.append(passage)
        epoch = batches(drawn)
        self._chance.shuffle(epoch)
        return epoch

    def _places(self) -> list[Place]:
        """A place for each example. Chance decides, once for each sentence, whether it is read in context."""
        in_context: dict[int, bool] = {}
        places = []
        for example in self._examples:
            key = id(example.sentence)
            if key not in in_context:
                in_context[key] = self._chance.random() > _WITHOUT_CONTEXT
            context_for = self._context_for if in_context[key] else None
            places.append(place_of(example.sentence, example.span, context_for))
        return places

    def _train(self, steps: list[list[Passage]]) -> None:
        """The network stays in evaluation mode, because dropout is slow on a CPU."""
        device = self._transformer.device
        labels = torch.tensor(self._labels(self._examples), device=device)
        priors = torch.tensor(self._prior_rows(self._examples), device=device)
        optimiser = self._optimiser()
        warm_up_steps = int(len(steps) * _WARM_UP_SHARE)
        schedule = transformers.get_linear_schedule_with_warmup(optimiser, warm_up_steps, len(steps))
        for batch in progress(steps, "fine-tuning", "steps"):
            indices, scores = self._transformer.score(batch)
            loss = torch.nn.functional.cross_entropy(scores + priors[indices], labels[indices])
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self._transformer.network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()

    def _optimiser(self) -> Any:
        body = self._transformer.network["body"]
        head = self._transformer.network["head"]
        for name, weights in body.named_parameters():
            layer = _LAYER_NUMBER.search(name)
            weights.requires_grad = layer is not None and int(layer[1]) >= self._settings.frozen_layers
        rate = self._settings.learning_rate
        groups = [
            {"params": [weights for weights in body.parameters() if weights.requires_grad], "lr": rate},
            {"params": list(head.parameters()), "lr": rate * _HEAD_SPEED_UP},
        ]
        return torch.optim.AdamW(groups, fused=True)

    def _sharpness(self, held_out: Sequence[LabelledOccurrence]) -> float:
        known = [example for example in held_out if self._can_answer(example)]
        if not known:
            return 1.0
        places = [place_of(example.sentence, example.span, self._context_for) for example in known]
        scores = self._transformer.score_all(places, batched=True) + self._prior_rows(known)
        return best_sharpness(scores, np.array(self._labels(known)))

    def _can_answer(self, example: LabelledOccurrence) -> bool:
        priors = self._priors.get(example.span.connective)
        if priors is None or example.label not in self._outputs:
            return False
        return priors[self._outputs.index(example.label)] is not None

    def _labels(self, examples: Sequence[LabelledOccurrence]) -> list[int]:
        return [self._outputs.index(example.label) for example in examples]

    def _prior_rows(self, examples: Sequence[LabelledOccurrence]) -> list[list[float]]:
        return [prior_scores(self._priors[example.span.connective]) for example in examples]


def _priors(
    examples: Sequence[LabelledOccurrence], outputs: list[str], recipe: Recipe
) -> dict[str, list[float | None]]:
    """The log count of each class, for each connective. In the separate design, an unseen class is impossible."""
    is_shared = recipe.design == "shared"
    counts = label_counts(examples)
    connectives = set(counts)
    if is_shared:
        connectives.update(recipe.connectives)

    def prior(count: int) -> float | None:
        if count == 0 and not is_shared:
            return None
        return round(log(count + _SMOOTHING), 3)

    priors = {}
    for name in sorted(connectives):
        priors[name] = [prior(counts[name][label]) for label in outputs]
    return priors
