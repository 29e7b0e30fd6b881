"""How often a model gives *since*, *while* and *as* their right sense outside the news: everyday.py GUM [MODEL...]"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mtconn import LabelledCorpus, Tagger
from mtconn.classifier.treebanks.documents import TRAIN
from mtconn.io.display import table
from mtconn.io.sheets import SheetFormat
from mtconn.text.connectives import Inventory
from mtconn.text.preparation import tokeniser
from mtconn.text.tags import NOT_CONNECTIVE, framed_tag_set, sense_of
from mtconn.text.tokens import split_tokens

SENTENCES = Path(__file__).with_suffix(".tsv")
_COLUMNS = ("split", "tag", "sentence")
# For each of GDTB's senses, those of `en` and `eu` that agree with it.
_AGREEING = {
    "CAUSE": {"CAUSE"},
    "SYNCHRONY": {"TIME", "TEMPORAL", "SIMULTANEITY"},
    "ASYNCHRONOUS": {"TIME", "TEMPORAL"},
    "SIMILARITY": {"MANNER", "COMPARISON"},
    "MANNER": {"MANNER"},
    "CONCESSION": {"CONCESSION"},
    "CONTRAST": {"CONTRAST"},
}


class Use(NamedTuple):
    """A word at token `start` of a tokenised `line`, with the senses that are right for it."""

    line: str
    start: int
    word: str
    senses: set[str]


def everyday_uses() -> Iterator[Use]:
    tokenise = tokeniser("en")
    for row in SheetFormat("sentences", 1, _COLUMNS, _COLUMNS).read(SENTENCES):
        if row["split"] == "report":
            before, word, after = re.split(r"[\[\]]", row["sentence"])
            start = len(split_tokens(tokenise(before + word))) - 1
            sense = sense_of(row["tag"])
            senses = _AGREEING["SYNCHRONY"] if sense == "TIME" else {sense}
            yield Use(tokenise(before + word + after), start, word.lower(), senses)


def gum_uses(folder: str) -> Iterator[Use]:
    """Those of the dev and test splits. A phrase such as *as soon as* is no use of *as*."""
    inventory = Inventory(["since", "while", "as"], "en", framed_tag_set().inventory.hiding)
    for example in LabelledCorpus([folder], "gum").examples(inventory).examples:
        if example.split != TRAIN and example.label != NOT_CONNECTIVE:
            line = " ".join(example.sentence.tokens)
            yield Use(line, example.span.start, example.span.connective, _AGREEING.get(example.label, set()))


def outcomes(tagger: Tagger, uses: list[Use]) -> list[int]:
    """How many uses there are of the model's words, and how many are right, wrong and bare."""
    uses = [use for use in uses if use.word in tagger.connectives]
    counts: Counter[str] = Counter()
    for use, decisions in zip(uses, tagger.label_all([use.line for use in uses], raw=False), strict=True):
        tag = next((decision.tag for decision in decisions if decision.start == use.start), None)
        if tag is None:
            counts["bare"] += 1
        else:
            counts["right" if sense_of(tag) in use.senses else "wrong"] += 1
    return [len(uses), counts["right"], counts["wrong"], counts["bare"]]


def main(gum: str, *models: str) -> None:
    everyday = list(everyday_uses())
    sets = {
        "everyday sentences": everyday,
        "their causal since": [use for use in everyday if use.word == "since" and "CAUSE" in use.senses],
        "GUM, dev and test": list(gum_uses(gum)),
    }
    rows = []
    for model in models or ("en", "eu"):
        tagger = Tagger(model)
        rows += [[model, name, *outcomes(tagger, uses)] for name, uses in sets.items()]
    print(table(["model", "set", "uses", "right", "wrong", "bare"], rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
