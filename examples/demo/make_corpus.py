"""Write a toy parallel corpus into the current folder: corpus.en, corpus.fr and corpus.align.

In it, `since` and `while` have two senses each, which the words next to them do not always tell apart.
"""

import random
from pathlib import Path

PAIRS = 2000
# The English and the French that each slot of a pattern may stand for.
SLOTS = {
    "cause": [("since", "puisque")],
    "from": [("since", "depuis")],
    "contrast": [("while", "tandis que")],
    "during": [("while", "pendant que")],
    "the": [("the", "le"), ("this", "ce"), ("our", "notre"), ("your", "votre"), ("their", "leur"), ("my", "mon")],
    "thing": [("bridge", "pont"), ("port", "port"), ("market", "marché"), ("park", "parc")],
    "state": [("was closed", "était fermé"), ("was empty", "était vide"), ("is small", "est petit")],
    "lasting": [("has been closed", "est fermé"), ("has been open", "est ouvert")],
    "event": [("we took the bus", "nous avons pris le bus"), ("we left", "nous sommes partis"), ("I read", "je lis")],
    "amount": [("price", "prix"), ("rent", "loyer"), ("income", "revenu")],
    "change": [("rose", "a augmenté"), ("fell", "a baissé"), ("doubled", "a doublé")],
    "place": [("in the north", "dans le nord"), ("in the south", "dans le sud"), ("in town", "en ville")],
    "process": [("was being debated", "était débattu"), ("was being checked", "était vérifié")],
    "year": [(str(year), str(year)) for year in range(1985, 2000)],
    "of": [("of", "de")],
    ",": [(",", ",")],
    ".": [(".", ".")],
}
PATTERNS = [
    "cause the thing state , event .",
    "event , cause the thing state .",
    "from the thing of year , the amount change .",
    "the thing lasting from year .",
    "the amount change place , contrast the amount change place .",
    "the amount change place , during the amount process .",
    "the thing state .",
    "event place .",
]


def sentence_pair(chance: random.Random) -> tuple[str, str, str]:
    """An English line, its French, and their word links."""
    english: list[str] = []
    french: list[str] = []
    links = []
    for slot in chance.choice(PATTERNS).split():
        source, target = (phrase.split() for phrase in chance.choice(SLOTS[slot]))
        for offset in range(len(target)):
            source_offset = min(offset, len(source) - 1)
            links.append(f"{len(english) + source_offset}-{len(french) + offset}")
        english += source
        french += target
    return " ".join(english), " ".join(french), " ".join(links)


def main() -> None:
    chance = random.Random(1)
    pairs = [sentence_pair(chance) for _ in range(PAIRS)]
    for column, suffix in enumerate(["en", "fr", "align"]):
        text = "".join(f"{pair[column]}\n" for pair in pairs)
        Path(f"corpus.{suffix}").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
