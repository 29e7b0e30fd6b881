"""Join frames and senses into `en`'s tags: en_labels.py OUTPUT EUROPARL_FRAMES NEWS_FRAMES MODEL_LABELLED...

Mostly a word has one tag for a frame. Where it has several, the sense is a model's label, or is read off the French.
"""

import random
import sys
from collections.abc import Iterator
from itertools import chain

from mtconn.lexicon.labels import LabelRow, read_labels, write_labels
from mtconn.lexicon.lexicon import load_lexicon
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.tags import NOT_CONNECTIVE, frame_of, framed_tag_set
from mtconn.text.tokens import Sentence
from recipes.short_sentences import shortened

TAG_SET = framed_tag_set()
WEIGHTS = {(each.connective, each.forms[0]): each.weights for each in load_lexicon("fr").translations}
# The frame that stands in for one that a word has no tag for.
NEAREST_FRAME = {"ING": "PHRASE", "PHRASE": "NOUN"}
SENSES = {"TEMPORAL": "TIME", "SIMULTANEITY": "CONTRAST"}
# A model's labels are few, and the only senses from news, so each counts this many times.
REPEATS = 3
SHARE_SHORTENED = 0.15
MADE_UP_TIMES, MADE_UP_CAUSES = 600, 2000


def place_of(row: LabelRow) -> tuple[str, int]:
    return " ".join(row.sentence.words), row.span.start


def tag_of(row: LabelRow, given: str | None) -> str | None:
    """`row.sense` is the frame. `given` is a model's label: a sense, or a whole tag."""
    word, words, at, frame = row.span.connective, row.sentence.words, row.span.start, row.sense or ""
    if given and frame_of(given):
        return given
    if word == "as" and frame != "ADVERB" and {"as", "same"} & set(words[max(0, at - 5) : at]):
        return "COMPARISON-PHRASE"
    if word == "yet" and words[at + 1 : at + 2] in (["another"], ["again"]):
        return NOT_CONNECTIVE
    if word == "as" and frame == "ING":
        frame = "NOUN"
    own = TAG_SET.tags_of(word)
    if frame not in map(frame_of, own):
        frame = NEAREST_FRAME.get(frame, frame)
    tags = [tag for tag in own if frame_of(tag) == frame]
    if word == "as" and frame == "PHRASE":
        return "MANNER-PHRASE"
    if len(tags) < 2:
        return tags[0] if tags else NOT_CONNECTIVE
    if given:
        return f"{SENSES.get(given, given)}-{frame}"
    weights = WEIGHTS.get((word, row.translation), {})
    return max((tag for tag in tags if tag in weights), key=weights.__getitem__, default=None)


def made_up(rows: list[LabelRow], chance: random.Random) -> Iterator[LabelRow]:
    """*Since* before a clause is rare in news. So it also gets the clauses of *after* and of *because*."""
    openings = [
        row for row in rows if (row.span.connective, row.sense) == ("since", "TIME-NOUN") and row.span.start > 3
    ]
    clauses = [
        row for row in rows if (row.span.connective, row.sense) == ("after", "TIME-CLAUSE") and row.span.start > 3
    ]
    for opening, clause in zip(*(chance.choices(own, k=MADE_UP_TIMES) for own in (openings, clauses)), strict=True):
        words = opening.sentence.words[: opening.span.end] + clause.sentence.words[clause.span.end :]
        yield LabelRow(0, Sentence.of(" ".join(words)), opening.span, "TIME-CLAUSE")
    causes = [row for row in rows if (row.span.connective, row.sense) == ("because", "CAUSE-CLAUSE")]
    for row in chance.sample(causes, MADE_UP_CAUSES):
        words = [*row.sentence.words[: row.span.start], "since", *row.sentence.words[row.span.end :]]
        yield LabelRow(0, Sentence.of(" ".join(words)), ConnectiveSpan("since", *row.span[1:]), "CAUSE-CLAUSE")


def labels(europarl: str, news: str, *model_labelled: str) -> Iterator[LabelRow]:
    given = {place_of(row): row.sense for path in model_labelled for row in read_labels(path)}
    chance = random.Random(0)
    rows = []
    for row in chain(read_labels(europarl), read_labels(news)):
        if tag := tag_of(row, given.get(place_of(row))):
            rows += [row._replace(sense=tag, translation="")] * (REPEATS if place_of(row) in given else 1)
    clauses = [row for row in rows if frame_of(row.sense) == "CLAUSE" and row.span.connective in ("since", "while")]
    short = [shortened(row, chance) for row in clauses if chance.random() < SHARE_SHORTENED]
    for line, row in enumerate([*rows, *made_up(rows, chance), *short], 1):
        yield row._replace(line=line)


if __name__ == "__main__":
    write_labels(sys.argv[1], labels(*sys.argv[2:]))
