"""Features of the words and punctuation around a connective."""

from mtconn.features.occurrence import WINDOW, Occurrence
from mtconn.text.tokens import surface

_MARKS = frozenset(',.;:?!()"-–—，。；：？！、')


def connective(occurrence: Occurrence) -> list[str]:
    """The cased connective. A line's first word counts as capitalised, so truecasing changes nothing."""
    capital = occurrence.start == 0 or surface(occurrence.sentence.tokens[occurrence.start]).istitle()
    name = occurrence.span.connective
    return [f"connective={name.capitalize() if capital else name}"]


def clause_edges(occurrence: Occurrence) -> list[str]:
    """The first and last word of both clauses."""
    first, second, _ = occurrence.clauses
    one, two = first.words or [""], second.words or [""]
    return [f"first1={one[0]}", f"last1={one[-1]}", f"first2={two[0]}", f"last2={two[-1]}"]


def punctuation(occurrence: Occurrence) -> list[str]:
    """The sentence as marks, runs of words (A) and the connective (C), whole and near the connective."""
    words, start, end = occurrence.words, occurrence.start, occurrence.end
    before, after = _pattern(words[max(0, start - WINDOW) : start]), _pattern(words[end : end + WINDOW])
    return [f"marks={before}C{after}", f"marks1={before[-1:]}C{after[:1]}", f"marks2={before[-2:]}C{after[:2]}"]


def neighbours(occurrence: Occurrence) -> list[str]:
    """The words on either side, singly and in pairs. Suits any language."""
    (left1, left2, left3), (right1, right2, right3) = occurrence.around(occurrence.words, 3)
    return [
        f"-1={left1}",
        f"-2={left2}",
        f"+1={right1}",
        f"+2={right2}",
        f"+3={right3}",
        f"-2-1={left2} {left1}",
        f"-1+1={left1} {right1}",
        f"+1+2={right1} {right2}",
        f"-3-2-1={left3} {left2} {left1}",
        f"+1+2+3={right1} {right2} {right3}",
    ]


def clause_words(occurrence: Occurrence) -> list[str]:
    """The words of each clause, those of a main clause kept apart by whether it precedes or follows."""
    first, second, fronted = occurrence.clauses
    if fronted:
        return [f"then={word}" for word in first.words[:20]] + [f"in={word}" for word in second.words[:20]]
    return [f"pre={word}" for word in first.words[-20:]] + [f"in={word}" for word in second.words[:20]]


def adjacent_marks(occurrence: Occurrence) -> list[str]:
    """Whether the expression starts the sentence or follows a mark, and whether a mark follows it."""
    (left,), (right,) = occurrence.around(occurrence.words, 1)
    before = "start" if occurrence.start == 0 else "mark" if left in _MARKS else "word"
    return [f"before={before}", f"mark after={right in _MARKS}"]


def mark_distances(occurrence: Occurrence) -> list[str]:
    """How far the marks on either side are, and which they are; and what a paired connective encloses."""
    words = occurrence.words
    start, end = occurrence.start, occurrence.span.positions[-1] + 1
    before, left = _nearest_mark(words[max(0, start - WINDOW) : start][::-1])
    after, right = _nearest_mark(words[end : end + WINDOW])
    features = [f"from mark={before}", f"to mark={after}", f"between={before} {after}", f"between={left} {right}"]
    if occurrence.span.paired:
        enclosed = words[occurrence.end : occurrence.span.paired[0]]
        features += [f"encloses={len(enclosed).bit_length()}", f"encloses={_pattern(enclosed)[:4]}"]
    return features


def characters(occurrence: Occurrence) -> list[str]:
    """The length of the expression."""
    return [f"characters={sum(len(occurrence.words[at]) for at in occurrence.span.positions)}"]


def _nearest_mark(words: list[str]) -> tuple[int, str]:
    """The distance to the first mark or else the end, as its number of bits, and that mark."""
    for distance, word in enumerate(words):
        if word in _MARKS:
            return distance.bit_length(), word
    return len(words).bit_length(), ""


def _pattern(words: list[str]) -> str:
    pattern = ""
    in_a_run = False
    for word in words:
        if word in _MARKS:
            pattern += word
            in_a_run = False
        elif not in_a_run:
            pattern += "A"
            in_a_run = True
    return pattern
