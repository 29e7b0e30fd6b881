"""A generated parallel corpus in which it is known which words have senses, and what shows them."""

import random
from typing import NamedTuple

from mtconn import Bitext


class Word(NamedTuple):
    """`senses` gives the translations that go with each cue, which comes too late for a phrase table to see."""

    source: str
    senses: dict[tuple[str, str], list[str]]


PAST, STATE, OPPOSITE = ("ended", "finit"), ("matters", "compte"), ("differs", "diffère")
ENGLISH = [
    Word("since", {PAST: ["depuis"], STATE: ["puisque", "puisque", "car"]}),
    Word("while", {PAST: ["pendant que"], OPPOSITE: ["alors que"]}),
    Word("as long as", {PAST: ["tant que"], STATE: ["pourvu que"]}),
    Word("but", {PAST: ["mais", "cependant"], STATE: ["mais", "cependant"]}),
]
FRENCH = [Word("si", {("finit", "ended"): ["whether"], ("compte", "matters"): ["if"]})]
NOUNS = [(f"thing{letter}", f"chose{letter}") for letter in "abcdefghijkl"]


def toy_corpus(size=1600, words=ENGLISH, nouns=NOUNS):
    """Three lists of lines. As with a real aligner, only the first word of a phrase is linked."""
    chance = random.Random(1)
    sources, targets, alignment = [], [], []
    for _ in range(size):
        pieces = chance.choices(nouns, k=chance.randint(2, 16))
        if chance.random() < 0.6:
            word = chance.choice(words)
            cue = chance.choice(list(word.senses))
            pieces += [(word.source, chance.choice(word.senses[cue])), *chance.choices(nouns, k=2), cue]
        source, target, links = [], [], []
        for source_piece, target_piece in [*pieces, (".", ".")]:
            links.append(f"{len(source)}-{len(target)}")
            source += source_piece.split()
            target += target_piece.split()
        sources.append(" ".join(source))
        targets.append(" ".join(target))
        alignment.append(" ".join(links))
    return sources, targets, alignment


def toy_bitext(*arguments, **options):
    return Bitext(*toy_corpus(*arguments, **options))


def sentence(word, cue):
    return f"thinga {word} thingb thingc {cue} ."
