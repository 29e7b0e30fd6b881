"""More uses of eu's words, for teachers to label: swapped for other linking words, and in short sentences.

The corpora have few short sentences, and a network that never saw one misjudges them.
"""

import random
from collections.abc import Iterator

from mtconn.features.occurrence import Clause, Occurrence
from mtconn.features.word_classes import FINITE
from mtconn.files.reading import read_lines
from mtconn.text.connectives import ConnectiveSpan, Inventory
from mtconn.text.preparation import tokeniser
from mtconn.text.sentence import Sentence
from recipes.eu_labels import RECIPE

# For each word of a text: the one of eu's that could stand in its place, and the most uses that one text gives.
SWAPS = {
    **{word: (word, 4000) for word in RECIPE.connectives},
    **dict.fromkeys(("although", "whilst", "whereas", "when", "as long as"), ("while", 2000)),
    **dict.fromkeys(("because", "after", "until", "once", "if"), ("since", 2000)),
    **dict.fromkeys(("but", "nevertheless", "already"), ("yet", 700)),
    "however": ("though", 700),
}
# These words show their sense, and the one that takes their place keeps it.
KNOWN_SENSES = {"because": "CAUSE", "when": "TEMPORAL", "whereas": "CONTRAST", "but": "CONTRAST"}
SHARE_MOVED_TO_THE_FRONT = 0.3


def uses_in(path: str) -> Iterator[Occurrence]:
    """A sample of the uses of each word in a plain text."""
    inventory = Inventory(SWAPS)
    uses: dict[str, list[Occurrence]] = {word: [] for word in SWAPS}
    for line in filter(inventory.may_occur, read_lines(path)):
        sentence = Sentence.of(tokeniser("en")(line))
        for span in inventory.find(sentence.words):
            uses[span.connective].append(Occurrence(sentence, span))
    for word, (_, most) in SWAPS.items():
        yield from random.Random(0).sample(uses[word], min(most, len(uses[word])))


def swapped(use: Occurrence) -> Occurrence:
    connective, _ = SWAPS[use.span.connective]
    return between(use.words[: use.start], connective, use.words[use.end :])


def shortened(use: Occurrence, chance: random.Random) -> Occurrence:
    """The connective's own clause and its main clause, each cut down to a few words."""
    main, own, fronted = use.clauses
    main_words, own_words = around_verb(main, chance), around_verb(own, chance)
    if fronted or chance.random() < SHARE_MOVED_TO_THE_FRONT:
        return between([], use.span.connective, [*own_words, *([","] if main_words else []), *main_words, "."])
    comma = [","] if use.words[use.start - 1] == "," else []
    return between(main_words + comma, use.span.connective, [*own_words, "."])


def around_verb(clause: Clause, chance: random.Random) -> list[str]:
    """A clause's finite verb, or else its first word, with a few words on each side."""
    verb = next((position for position, name in enumerate(clause.classes) if name in FINITE), 0)
    return clause.words[max(0, verb - chance.randint(2, 4)) : verb + chance.randint(1, 4)]


def between(before: list[str], connective: str, after: list[str]) -> Occurrence:
    sentence = Sentence.of(" ".join([*before, connective, *after]))
    return Occurrence(sentence, ConnectiveSpan(connective, len(before), len(before) + len(connective.split())))
