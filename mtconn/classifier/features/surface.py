"""Features for any language: the words and punctuation around a connective, and word classes from a corpus."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mtconn.classifier.features.occurrence import WINDOW, Occurrence
from mtconn.text.tokens import surface

_MARKS = frozenset(',.;:?!()"-–—，。；：？！、')
# Features look no further than this many tokens each way.
_REACH = 30
_PUNCTUATION = frozenset(',.;:?!()-–—"«»，。；：？！、（）“”') | {"--", "...", "…"}
_SENTENCE_ENDS = frozenset(".;:?!。；：？！")
_EDGE = "<>"
_BAG_WORDS = 12
_OPENING_WORDS = 4


def connective(occurrence: Occurrence) -> list[str]:
    """The cased connective. A line's first word counts as capitalised, so truecasing changes nothing."""
    capital = occurrence.start == 0 or surface(occurrence.sentence.tokens[occurrence.start]).istitle()
    name = occurrence.span.connective
    return [f"connective={name.capitalize() if capital else name}"]


def clause_edges(occurrence: Occurrence) -> list[str]:
    first, second, _ = occurrence.clauses
    one, two = first.words or [""], second.words or [""]
    return [f"first1={one[0]}", f"last1={one[-1]}", f"first2={two[0]}", f"last2={two[-1]}"]


def punctuation(occurrence: Occurrence) -> list[str]:
    """The sentence as marks, runs of words (A) and the connective (C), whole and near the connective."""
    words, start, end = occurrence.words, occurrence.start, occurrence.end
    before, after = _pattern(words[max(0, start - WINDOW) : start]), _pattern(words[end : end + WINDOW])
    return [f"marks={before}C{after}", f"marks1={before[-1:]}C{after[:1]}", f"marks2={before[-2:]}C{after[:2]}"]


def neighbours(occurrence: Occurrence) -> list[str]:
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


def clause_words(occurrence: Occurrence) -> set[str]:
    """The words of each clause, those of a main clause kept apart by whether it precedes or follows."""
    first, second, fronted = occurrence.clauses
    main = [f"then={word}" for word in first.words[:20]] if fronted else [f"pre={word}" for word in first.words[-20:]]
    return {*main, *[f"in={word}" for word in second.words[:20]]}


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


class _Surroundings(NamedTuple):
    """`before` runs backwards from the connective. `closing_mark` parts its own clause from the next."""

    before: list[str]
    clause: list[str]
    closing_mark: str
    next_clause: list[str]


def near_words(occurrence: Occurrence) -> list[str]:
    """The words that a phrase table sees too."""
    left1, left2, _, right1, right2, _ = _six_neighbours(occurrence)
    return [f"-1 {left1}", f"+1 {right1}", f"-2-1 {left2} {left1}", f"+1+2 {right1} {right2}", f"-1+1 {left1} {right1}"]


def word_shapes(occurrence: Occurrence) -> list[str]:
    """The affixes and classes of nearby words, and where the connective stands in its sentence."""
    left1, left2, _, right1, right2, right3 = neighbours = _six_neighbours(occurrence)
    class_l1, class_l2, class_l3, class_r1, class_r2, class_r3 = _classes_of(neighbours, occurrence.clusters)
    before, clause, closing_mark, next_clause = _surroundings(occurrence)
    lead = _next_mark(before, 0)
    place = _place(before, lead)
    shared = {word for word in clause if len(word) > 3}.intersection(next_clause or before)
    return [
        f"-2 {left2}",
        f"+2 {right2}",
        f"+3 {right3}",
        f"-1$ {left1[-2:]}",
        f"+1$ {right1[-3:]}",
        f"+1$$ {right1[-1:]}",
        f"+2$ {right2[-2:]}",
        f"+1^ {right1[:4]}",
        f"c-1 {class_l1}",
        f"c-2 {class_l2}",
        f"c-3 {class_l3}",
        f"c+1 {class_r1}",
        f"c+2 {class_r2}",
        f"c+3 {class_r3}",
        f"c-2-1 {class_l2} {class_l1}",
        f"c-1+1 {class_l1} {class_r1}",
        f"c+1+2 {class_r1} {class_r2}",
        f"c+1+2+3 {class_r1} {class_r2} {class_r3}",
        f"place {place}",
        f"place+1 {place} {class_r1}",
        f"mark {place} {closing_mark}",
        f"length {len(clause).bit_length()}",
        f"lead {lead.bit_length()}",
        f"shared {min(len(shared), 3)}",
        f"then {place} {' '.join(next_clause[:1])}",
    ]


def word_bags(occurrence: Occurrence) -> list[str]:
    """The words and classes of the clauses. Numbers and rare words are most of what another domain offers."""
    clusters = occurrence.clusters
    before, clause, _, next_clause = _surroundings(occurrence)
    before, clause = before[:_BAG_WORDS], clause[:_BAG_WORDS]
    return [
        *{"has-in " + name for name in _classes_of(clause, clusters)},
        *{"has-pre " + name for name in _classes_of(before, clusters)},
        *{"has-next " + name for name in _classes_of(next_clause[:_OPENING_WORDS], clusters)},
        *["in " + word for word in clause],
        *["pre " + word for word in before],
        *["next " + word for word in next_clause],
        *["c-in " + clusters[word] for word in clause if word in clusters],
        *["c-open " + clusters[word] for word in clause[:_OPENING_WORDS] if word in clusters],
        *["c-pre " + clusters[word] for word in before[:_OPENING_WORDS] if word in clusters],
    ]


def _six_neighbours(occurrence: Occurrence) -> list[str]:
    """Three words to the left, the nearest first, and then three to the right."""
    before, after = occurrence.around(occurrence.words, 3, _EDGE, _EDGE)
    return before + after


def _surroundings(occurrence: Occurrence) -> _Surroundings:
    words, start, end = occurrence.words, occurrence.start, occurrence.end
    after = words[end : end + _REACH]
    # The clause of "however , we ..." starts after the comma.
    clause_start = 1 if after and after[0] in _PUNCTUATION else 0
    clause_end = _next_mark(after, clause_start)
    closing_mark = after[clause_end] if clause_end < len(after) else _EDGE
    next_clause = [] if closing_mark in _SENTENCE_ENDS else after[clause_end + 1 : clause_end + 1 + _BAG_WORDS]
    before = words[max(0, start - _REACH) : start][::-1]
    return _Surroundings(before, after[clause_start:clause_end], closing_mark, next_clause)


def _classes_of(words: Sequence[str], clusters: Mapping[str, str]) -> list[str]:
    return [clusters.get(word) or _class_of_unknown(word) for word in words]


def _class_of_unknown(word: str) -> str:
    if word == _EDGE:
        return _EDGE
    return "number" if word[0].isdigit() else "rare"


def _next_mark(words: Sequence[str], start: int) -> int:
    for position in range(start, len(words)):
        if words[position] in _PUNCTUATION:
            return position
    return len(words)


def _place(before: Sequence[str], lead: int) -> str:
    """Where the connective stands, given how many words lie between it and the punctuation before."""
    if lead > 0:
        return "inside"
    return "first" if not before or before[0] in _SENTENCE_ENDS else "after-mark"
