"""What defines a classifier before it is trained, and the definitions of the shipped ones."""

from dataclasses import dataclass
from typing import Literal, get_args

from mtconn.arguments import check_choice, check_list
from mtconn.text.english import AMBIGUOUS, PDTB100

Design = Literal["separate", "shared"]


@dataclass(frozen=True)
class Recipe:
    """`separate` is one MaxEnt model for each connective; `shared` adds weights common to all of them.

    `top_level` asks for the PDTB's four top senses. `strength` is scikit-learn's C.
    """

    connectives: tuple[str, ...]
    groups: tuple[str, ...]
    design: Design = "shared"
    top_level: bool = False
    strength: float = 0.1
    language: str = "en"
    calibrated: bool = True

    def __post_init__(self) -> None:
        check_list("connectives", self.connectives)
        check_list("groups", self.groups)
        check_choice("design", self.design, get_args(Design))


_EU = ("although", "even though", "since", "though", "while", "yet")
_LIGHT = (
    *("connective", "clause-edges", "punctuation", "temporal"),
    *("neighbours", "word-classes", "shape", "cues", "clause-words"),
)
ANY_LANGUAGE_GROUPS = ("connective", "punctuation", "neighbours", "mark-distances", "clause-words")
_FULL = (*_LIGHT, "syntax", "wordnet")

RECIPES = {
    "eu": Recipe(_EU, _LIGHT, design="separate"),
    "pt": Recipe(AMBIGUOUS.connectives, _LIGHT),
    "pt-full": Recipe(AMBIGUOUS.connectives, _FULL),
    "pt-plus": Recipe(AMBIGUOUS.connectives, (*_FULL, "translation")),
    "pdtb100": Recipe(PDTB100, _LIGHT, top_level=True),
}
