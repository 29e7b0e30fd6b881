"""Join frames and senses into `en`'s tags: en_labels.py OUTPUT --frames FILE... --given FILE... --taught FILE

Mostly a word has one tag for a frame. Where it has several, the sense comes from a model's label, from the French,
or from the teacher, in that order.
"""

import argparse
from collections.abc import Iterable, Iterator

from mtconn.lexicon.labels import LabelRow, read_labels, write_labels
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.tags import NOT_CONNECTIVE, frame_of, framed_tag_set, sense_of
from mtconn.text.tokens import Sentence

# A sentence's words, and the position of a connective among them.
Place = tuple[str, int]

TAG_SET = framed_tag_set()
# For a word and one of its senses, the French translations that show that sense.
# One that serves several senses of the word, as "alors que" does for "while", is left out.
# They are not read from the lexicon, because its weights are counted with the model that these labels train.
TELLING_FRENCH = {
    ("as", "CAUSE"): "car, puisque, parce que, étant donné que, vu que, du fait que, sachant que, dès lors que, "
    "d'autant que, d'autant plus que",
    ("as", "DEGREE"): "tant",
    ("as", "ROLE"): "en tant que, en, en qualité de, à titre de",
    ("as", "TIME"): "alors que, tandis que, à mesure que, pendant que",
    ("since", "CAUSE"): "car, puisque, parce que, étant donné que, vu que, sachant que, dès lors que, "
    "dans la mesure où",
    ("since", "TIME"): "depuis, depuis que, depuis lors, dès",
    ("so", "DEGREE"): "si, tant, tellement, autant",
    ("so", "RESULT"): "donc, ainsi, alors, dès lors, c'est pourquoi, par conséquent, en conséquence, afin que, "
    "de sorte que, si bien que",
    ("though", "CONCESSION"): "même si, bien que, quoique, si, alors que, alors même que",
    ("though", "CONTRAST"): "toutefois, cependant, néanmoins, pourtant, en revanche, or, tout de même, quand même, "
    "malgré tout",
    ("while", "CONCESSION"): "si, même si",
    ("while", "TIME"): "pendant que, tant que, aussi longtemps que, quand",
    ("whilst", "CONCESSION"): "si, même si",
    ("whilst", "TIME"): "pendant que, tant que, aussi longtemps que",
    ("yet", "CONTRAST"): "pourtant, mais, or, toutefois, cependant, néanmoins, alors que, en revanche, malgré tout, "
    "malgré cela, pour autant",
    ("yet", "TIME"): "encore, toujours, à ce jour, reste",
}
# The French lexicon never offers these for a concessive "while".
FRENCH_OF_CONTRAST = ("alors que", "tandis que")
# The frame that stands in for one that a word has no tag for.
NEAREST_FRAME = {"ING": "PHRASE", "PHRASE": "NOUN"}
# The labels that were made for `eu` name time otherwise. Its SIMULTANEITY before a clause is a weak contrast.
SENSES = {"TEMPORAL": "TIME", "SIMULTANEITY": "CONTRAST"}
# "While reading" and "while small" take these tags in any sense.
OF_ANY_SENSE = {(word, frame) for word in ("while", "whilst") for frame in ("ING", "PHRASE")}
# After one of these, a second "as" continues a list and closes no comparison: "as a friend and as a doctor".
JOINING_A_LIST = {",", "and", "or", "but"}
# A model's labels are few and the most exact, so each counts this many times.
REPEATS = 3
# A use of the first word keeps this tag when the second takes its place. The number says how many are borrowed.
STAND_INS = [
    ("after", "since", "TIME-ING", 300),
    ("because", "since", "CAUSE-CLAUSE", 2000),
    ("because", "as", "CAUSE-CLAUSE", 1200),
    ("while", "as", "TIME-CLAUSE", 2000),
    ("whereas", "while", "CONTRAST-CLAUSE", 200),
]


def place_of(row: LabelRow) -> Place:
    return " ".join(row.sentence.words), row.span.start


def labels_by_place(paths: Iterable[str]) -> dict[Place, str]:
    return {place_of(row): row.sense for path in paths for row in read_labels(path) if row.sense}


def tag_of(row: LabelRow, given: str | None = None) -> str | None:
    """`row.sense` is the parser's frame. `given` is a model's label: a sense, or a whole tag. None if in doubt."""
    if given == NOT_CONNECTIVE or frame_of(given):
        return given
    if fixed := tag_by_neighbours(row):
        return fixed
    word = row.span.connective
    tags = tags_of_frame(word, row.sense or "")
    sense = SENSES.get(given, given) if given else sense_in_french(row)
    if sense and (word, row.sense) not in OF_ANY_SENSE:
        of_sense = [tag for tag in TAG_SET.tags_of(word) if sense_of(tag) == sense]
        of_both = [tag for tag in of_sense if tag in tags]
        # The parser errs more often than a known sense does.
        tags = of_both or of_sense
    if not tags:
        return NOT_CONNECTIVE
    return tags[0] if len(tags) == 1 else None


def tag_by_neighbours(row: LabelRow) -> str | None:
    """For the uses that a word nearby gives away, as in "as big as" and "yet another"."""
    word, words, at = row.span.connective, row.sentence.words, row.span.start
    words_before = set(words[max(0, at - 5) : at])
    previous = words[at - 1] if at else ""
    following = words[at + 1] if at + 1 < len(words) else ""
    may_compare = row.sense != "ADVERB" and previous not in JOINING_A_LIST
    if word == "as" and may_compare and words_before & {"as", "same"}:
        return "COMPARISON-PHRASE"
    if word == "yet" and following in ("another", "again"):
        return NOT_CONNECTIVE
    return None


def tags_of_frame(word: str, frame: str) -> list[str]:
    if word == "as" and frame == "PHRASE":
        return ["MANNER-PHRASE"]
    if word == "as" and frame == "ING":
        return ["ROLE-NOUN"]
    own = TAG_SET.tags_of(word)
    if frame not in map(frame_of, own):
        frame = NEAREST_FRAME.get(frame, frame)
    return [tag for tag in own if frame_of(tag) == frame]


def sense_in_french(row: LabelRow) -> str | None:
    for (word, sense), translations in TELLING_FRENCH.items():
        if word == row.span.connective and row.translation in translations.split(", "):
            return sense
    return None


def agreeing_with_french(row: LabelRow, tag: str | None) -> str | None:
    """The tag, except that a concessive "while" becomes a contrast where the translator wrote one.

    As a concession, it would teach the model a tag under which Moses may not write what the translator wrote.
    """
    is_while = row.span.connective in ("while", "whilst")
    if is_while and tag == "CONCESSION-CLAUSE" and row.translation in FRENCH_OF_CONTRAST:
        return "CONTRAST-CLAUSE"
    return tag


def with_word(row: LabelRow, word: str, tag: str | None) -> LabelRow:
    start = row.span.start
    words = [*row.sentence.words[:start], word, *row.sentence.words[row.span.end :]]
    return LabelRow(row.line, Sentence.of(" ".join(words)), ConnectiveSpan(word, start, start + 1), tag)


def borrowed(rows: list[LabelRow]) -> Iterator[LabelRow]:
    """More examples, made by putting one connective in the place of another, as STAND_INS lists.

    Every use of "while" is also copied for "whilst".
    """
    for lender, word, tag, count in STAND_INS:
        uses = [row for row in rows if row.span.connective == lender and row.sense == tag]
        # The corpora have few short, everyday sentences with these senses.
        uses.sort(key=lambda row: len(row.sentence.words))
        for row in uses[:count]:
            yield with_word(row, word, tag)
    for row in rows:
        if row.span.connective == "while":
            yield with_word(row, "whilst", row.sense)


def tagged(parsed: Iterable[LabelRow], given: dict[Place, str], taught: dict[Place, str]) -> Iterator[LabelRow]:
    for row in parsed:
        place = place_of(row)
        if place in given:
            tag = tag_of(row, given[place])
            times = REPEATS
        else:
            proposed = taught.get(place) or tag_of(row)
            tag = agreeing_with_french(row, proposed)
            times = 1
        if tag:
            yield from [row._replace(sense=tag, translation="")] * times


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("output")
    parser.add_argument("--frames", nargs="+", required=True)
    parser.add_argument("--given", nargs="+", required=True)
    parser.add_argument("--taught", nargs="*", default=[])
    args = parser.parse_args()
    parsed = (row for path in args.frames for row in read_labels(path))
    rows = list(tagged(parsed, labels_by_place(args.given), labels_by_place(args.taught)))
    rows += list(borrowed(rows))
    write_labels(args.output, (row._replace(line=line) for line, row in enumerate(rows, 1)))


if __name__ == "__main__":
    main()
