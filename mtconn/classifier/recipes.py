"""What defines a classifier before it is trained, and the definitions of the shipped ones."""

from dataclasses import dataclass
from typing import Literal, get_args

from mtconn.errors import MtconnError, check_choice, check_count, check_list, check_probability
from mtconn.io.lines import StrPath
from mtconn.text.connectives import AMBIGUOUS, PDTB100
from mtconn.text.tags import framed_tag_set

Design = Literal["separate", "shared"]


@dataclass(frozen=True)
class Recipe:
    """`separate` is one MaxEnt model for each connective; `shared` adds weights common to all of them.

    `top_level` asks for the PDTB's four top senses. `strength` and `rounds` are scikit-learn's C and max_iter.
    A use that is no connective counts for `weight_of_none` of a labelled one.
    With `dropout`, it learns from copies of each use, and each copy lacks a random half of the features.
    """

    connectives: tuple[str, ...]
    groups: tuple[str, ...]
    design: Design = "shared"
    top_level: bool = False
    strength: float = 0.1
    language: str = "en"
    calibrated: bool = True
    weight_of_none: float = 1.0
    rounds: int = 1000
    dropout: bool = False

    def __post_init__(self) -> None:
        check_list("connectives", self.connectives)
        check_list("groups", self.groups)
        check_choice("design", self.design, get_args(Design))


_EN = framed_tag_set().inventory.connectives
_EU = ("although", "even though", "since", "though", "while", "yet")
_LIGHT = (
    *("connective", "clause-edges", "punctuation", "temporal"),
    *("neighbours", "word-classes", "shape", "cues", "clause-words"),
)
ANY_LANGUAGE_GROUPS = ("near-words", "word-shapes", "word-bags")
_FRAMING = (
    *("neighbours", "word-classes", "frame", "cues", "comparisons"),
    *("verb-groups", "verb-kinds", "clause-words", "clause-pair"),
)
_FULL = (*_LIGHT, "syntax", "wordnet")

RECIPES = {
    "en": Recipe(_EN, _FRAMING, design="separate", strength=1, rounds=150, dropout=True),
    "eu": Recipe(_EU, (*_LIGHT, "verb-groups"), design="separate"),
    "pt": Recipe(AMBIGUOUS.connectives, _LIGHT),
    "pt-full": Recipe(AMBIGUOUS.connectives, _FULL),
    "pt-plus": Recipe(AMBIGUOUS.connectives, (*_FULL, "translation")),
    "pdtb100": Recipe(PDTB100, _LIGHT, top_level=True),
}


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
