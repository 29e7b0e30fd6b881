"""The systems that an experiment can compare."""

from typing import NamedTuple

ROUTED = "routed"


class Condition(NamedTuple):
    """A system: how its model is made, and how its input is tagged.

    `labels` tags the corpus of a newly trained model: `gold`, `spotted` or a classifier.
    `rewrite` is a method for rewriting the baseline's tables. With neither, the baseline's model is used.
    """

    title: str
    labels: str | None = None
    rewrite: str | None = None
    tagger: str | None = "eu"
    format: str = "suffix"


CONDITIONS = {
    "baseline": Condition("baseline", tagger=None),
    "paper": Condition("table rewritten, paper", rewrite="paper"),
    "reweight": Condition("table rewritten, reweight", rewrite="reweight"),
    "xml": Condition("XML options", format="xml"),
    "lattice": Condition("lattice", rewrite="reweight", format="lattice"),
    "gold": Condition("corpus, gold labels", labels="gold"),
    "spotted": Condition("corpus, spotted labels", labels="spotted"),
    "eu": Condition("corpus, eu", labels="eu"),
    "pt-full": Condition("corpus, pt-full", labels="pt-full", tagger="pt-full"),
    "pt-plus": Condition("corpus, pt-plus", labels="pt-plus", tagger="pt-plus"),
    "factored": Condition("factored corpus, eu", labels="eu", format="factor"),
}
