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

from mtconn.classifier.encoder import ENCODER_FILES, EncoderClassifier, place_of, prior_scores
from mtconn.classifier.fitting import best_sharpness
from mtconn.classifier.recipes import FineTuning, Recipe
from mtconn.classifier.scoring import label_counts
from mtconn.classifier.transformer import Passage, Transformer, batches
from mtconn.classifier.treebanks.documents import LabelledOccurrence
from mtconn.io.display import progress
from mtconn.text.connectives import Inventory

_LAYER_NUMBER = re.compile(r"\blayer\.(\d+)\.")
# The head starts from nothing, and has far to go.
_HEAD_SPEED_UP = 10
_WARM_UP_SHARE = 0.06
# So that the model also works where no sentence comes before, this share of an epoch's passages lack it.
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
            name, outputs = str(settings.encoder), len(self._outputs)
            self._transformer = Transformer.pretrained(name, settings.layers, outputs, settings.device)

    def run(self, held_out: Sequence[LabelledOccurrence]) -> EncoderClassifier:
        self._train([batch for _ in range(self._settings.epochs) for batch in self._epoch()])
        return EncoderClassifier(
            self._recipe.language,
            self._outputs,
            {name: priors for name, priors in self._priors.items() if name in self._recipe.connectives},
            self._sharpness(held_out) if self._recipe.calibrated else 1.0,
            self._context_for is not None,
            dict(zip(ENCODER_FILES, self._transformer.packed(), strict=True)),
            self._settings.device,
        )

    def _epoch(self) -> list[list[Passage]]:
        """Batches in random order. A passage that is drawn for one connective teaches all of its own."""
        sentences = dict.fromkeys(id(example.sentence) for example in self._examples)
        context = {key: self._context_for if self._chance.random() > _WITHOUT_CONTEXT else None for key in sentences}
        places = [place_of(e.sentence, e.span, context[id(e.sentence)]) for e in self._examples]
        passages = self._transformer.passages(places)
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

    def _train(self, steps: list[list[Passage]]) -> None:
        """Without dropout, which is slow on a CPU."""
        network, device = self._transformer.network, self._transformer.device
        labels = torch.tensor([self._outputs.index(example.label) for example in self._examples], device=device)
        priors = torch.tensor(self._prior_rows(self._examples), device=device)
        optimiser = self._optimiser()
        schedule = transformers.get_linear_schedule_with_warmup(optimiser, int(len(steps) * _WARM_UP_SHARE), len(steps))
        for batch in progress(steps, "fine-tuning", "steps"):
            indices, scores = self._transformer.score(batch)
            torch.nn.functional.cross_entropy(scores + priors[indices], labels[indices]).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()

    def _optimiser(self) -> Any:
        body, head = self._transformer.network["body"], self._transformer.network["head"]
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
        return best_sharpness(scores, np.array([self._outputs.index(example.label) for example in known]))

    def _can_answer(self, example: LabelledOccurrence) -> bool:
        priors = self._priors.get(example.span.connective, [])
        return dict(zip(self._outputs, priors, strict=False)).get(example.label) is not None

    def _prior_rows(self, examples: Sequence[LabelledOccurrence]) -> list[list[float]]:
        return [prior_scores(self._priors[example.span.connective]) for example in examples]


def _priors(
    examples: Sequence[LabelledOccurrence], outputs: list[str], recipe: Recipe
) -> dict[str, list[float | None]]:
    """Log counts of each connective's classes. In the separate design, it has only those that it was seen with."""
    is_shared = recipe.design == "shared"
    counts = label_counts(examples)
    return {
        name: [
            round(log(counts[name][label] + _SMOOTHING), 3) if is_shared or counts[name][label] else None
            for label in outputs
        ]
        for name in sorted({*counts, *(recipe.connectives if is_shared else ())})
    }
