"""The settings for fine-tuning an encoder, and the call that applies them."""

from collections.abc import Sequence
from dataclasses import dataclass

from mtconn.arguments import check_count, check_probability
from mtconn.classifier.encoder import EncoderClassifier, require_extra
from mtconn.classifier.recipes import Recipe
from mtconn.corpora.example import LabelledOccurrence
from mtconn.errors import MtconnError
from mtconn.files.reading import StrPath
from mtconn.text.tags import NOT_CONNECTIVE


@dataclass(frozen=True)
class FineTuning:
    """`encoder` is a model of the Hugging Face hub, or a folder. Its embeddings are never trained.

    Three settings save time: `layers` keeps only the lower ones, the lowest `frozen_layers` are not trained,
    and an epoch draws sentences for at most `most_uses` of each connective.
    `device` is torch's name for where to train: by default that of MTCONN_DEVICE, or the CPU.
    """

    encoder: StrPath
    epochs: int = 3
    learning_rate: float = 1e-4
    layers: int | None = None
    frozen_layers: int = 0
    most_uses: int | None = None
    device: str | None = None

    def __post_init__(self) -> None:
        if not self.encoder:
            raise MtconnError("the encoder has no name; give a model of the Hugging Face hub, or a folder")
        check_count("epochs", self.epochs)
        check_count("frozen_layers", self.frozen_layers, least=0)
        check_probability("learning_rate", self.learning_rate)
        if self.learning_rate == 0:
            raise MtconnError("learning_rate is 0, so nothing would be learnt; give a number such as 0.0001")
        for name in ("layers", "most_uses"):
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name))


def fine_tune(
    examples: Sequence[LabelledOccurrence],
    held_out: Sequence[LabelledOccurrence],
    recipe: Recipe,
    settings: FineTuning,
) -> EncoderClassifier:
    """Learn from `examples`, and calibrate on `held_out`, which may be empty.

    Examples of words outside the recipe, even of another language, teach the encoder too.
    It reads the sentence before if any example has one.
    """
    if all(example.label == NOT_CONNECTIVE for example in examples):
        raise MtconnError("no labelled connective to learn from; check the corpus and its --format")
    require_extra()
    from mtconn.classifier.encoder_trainer import EncoderTrainer

    return EncoderTrainer(examples, recipe, settings).run(held_out)
