"""The systems that an experiment can compare."""

from typing import NamedTuple

BASELINE, ROUTED = "baseline", "routed"
# Two models that are no shipped ones: the configuration's, and the one learnt from the training corpus.
CONFIGURED, LEARNT = "model", "learnt"
# Two sources of labels that are no models.
GOLD, SPOTTED = "gold", "spotted"


class Condition(NamedTuple):
    """A system: how its tables are made, and which model tags its input.

    `labels` tags the corpus of a newly trained system: `gold`, `spotted` or a model.
    `rewrite` is a method for rewriting the baseline's tables. With neither, the baseline's tables are used.
    """

    title: str
    labels: str | None = None
    rewrite: str | None = None
    tagger: str | None = CONFIGURED
    format: str = "suffix"


CONDITIONS = {
    BASELINE: Condition("baseline", tagger=None),
    "paper": Condition("table rewritten, paper", rewrite="paper"),
    "reweight": Condition("table rewritten, reweight", rewrite="reweight"),
    "xml": Condition("XML options", format="xml"),
    "lattice": Condition("lattice", rewrite="reweight", format="lattice"),
    "gold": Condition("corpus, gold labels", labels=GOLD),
    "spotted": Condition("corpus, spotted labels", labels=SPOTTED),
    "eu": Condition("corpus, eu", labels="eu", tagger="eu"),
    "pt-full": Condition("corpus, pt-full", labels="pt-full", tagger="pt-full"),
    "pt-plus": Condition("corpus, pt-plus", labels="pt-plus", tagger="pt-plus"),
    "factored": Condition("factored corpus, {model}", labels=CONFIGURED, format="factor"),
    "corpus": Condition("corpus, {model}", labels=CONFIGURED),
    "learnt": Condition("table rewritten, learnt model", rewrite="reweight", tagger=LEARNT),
}
NAMES = (*CONDITIONS, ROUTED)

# What a configuration without `conditions` compares. Stored files rely on the first list: add nothing to it.
WITH_SHIPPED_MODELS = (
    *(BASELINE, "paper", "reweight", "xml", "lattice"),
    *("gold", "spotted", "eu", "pt-full", "pt-plus", "factored", ROUTED),
)
WITH_OWN_MODEL = (BASELINE, "reweight", ROUTED)
WITHOUT_MODEL = (BASELINE, "learnt")
