"""Features for any language: the words and punctuation around a connective, and word classes from a corpus."""

from typing import NamedTuple

import numpy as np

from mtconn.classifier.features.batch import Batch, Stretch
from mtconn.classifier.features.columns import Column, each, first_that_holds, named
from mtconn.classifier.features.occurrence import WINDOW, Occurrence
from mtconn.text.tokens import surface

_MARKS = frozenset(',.;:?!()"-–—，。；：？！、')
_CLAUSE_WORDS = 20

# The groups for any language have their own marks, and look no further than this many tokens each way.
_REACH = 30
_PUNCTUATION = frozenset(',.;:?!()-–—"«»，。；：？！、（）“”') | {"--", "...", "…"}
_SENTENCE_ENDS = frozenset(".;:?!。；：？！")
# Stands for a word beyond either end of the line.
_EDGE = "<>"
_BAG_WORDS = 12
_OPENING_WORDS = 4


def connective(occurrence: Occurrence) -> list[str]:
    """The cased connective. A line's first word counts as capitalised, so truecasing changes nothing."""
    name = occurrence.span.connective
    if occurrence.start == 0 or surface(occurrence.sentence.tokens[occurrence.start]).istitle():
        name = name.capitalize()
    return [f"connective={name}"]


def clause_edges(batch: Batch) -> list[Column]:
    first, second, _ = batch.clauses
    return [
        named("first1={}", first.nth(batch.words, 0)),
        named("last1={}", first.nth(batch.words, -1)),
        named("first2={}", second.nth(batch.words, 0)),
        named("last2={}", second.nth(batch.words, -1)),
    ]


def punctuation(batch: Batch) -> list[Column]:
    """The sentence as marks, runs of words (A) and the connective (C), whole and near the connective."""
    is_mark = batch.words.among(_MARKS)
    letters = batch.words.where(is_mark, "A")
    before = Column.of(batch.before.tail(WINDOW).spelt(letters, is_mark))
    after = Column.of(batch.after.head(WINDOW).spelt(letters, is_mark))
    return [
        named("marks={}C{}", before, after),
        each(lambda left, right: f"marks1={left[-1:]}C{right[:1]}", before, after),
        each(lambda left, right: f"marks2={left[-2:]}C{right[:2]}", before, after),
    ]


def neighbours(batch: Batch) -> list[Column]:
    near = batch.around(batch.words)
    return [
        named("-1={}", near.left1),
        named("-2={}", near.left2),
        named("+1={}", near.right1),
        named("+2={}", near.right2),
        named("+3={}", near.right3),
        named("-2-1={} {}", near.left2, near.left1),
        named("-1+1={} {}", near.left1, near.right1),
        named("+1+2={} {}", near.right1, near.right2),
        named("-3-2-1={} {} {}", near.left3, near.left2, near.left1),
        named("+1+2+3={} {} {}", near.right1, near.right2, near.right3),
    ]


def clause_words(batch: Batch) -> list[Column]:
    """The words of each clause. Those of the main clause are marked `pre` if it precedes, and `then` if it follows."""
    main, own, fronted = batch.clauses
    nearest_part = main.head(_CLAUSE_WORDS).where(fronted, main.tail(_CLAUSE_WORDS))
    side = first_that_holds({"then": fronted}, "pre")
    return [
        named("{1}={0}", nearest_part.set(batch.words), side),
        named("in={}", own.head(_CLAUSE_WORDS).set(batch.words)),
    ]


def adjacent_marks(occurrence: Occurrence) -> list[str]:
    """Whether the expression starts the sentence or follows a mark, and whether a mark follows it."""
    words = occurrence.words
    if occurrence.start == 0:
        before = "start"
    elif words[occurrence.start - 1] in _MARKS:
        before = "mark"
    else:
        before = "word"
    mark_follows = occurrence.end < len(words) and words[occurrence.end] in _MARKS
    return [f"before={before}", f"mark after={mark_follows}"]


def mark_distances(occurrence: Occurrence) -> list[str]:
    """How far the marks on either side are, and which they are; and what a paired connective encloses."""
    words = occurrence.words
    start = occurrence.start
    end = occurrence.span.positions[-1] + 1
    before = words[max(0, start - WINDOW) : start]
    left_distance, left_mark = _nearest_mark(before[::-1])
    right_distance, right_mark = _nearest_mark(words[end : end + WINDOW])
    features = [
        f"from mark={left_distance}",
        f"to mark={right_distance}",
        f"between={left_distance} {right_distance}",
        f"between={left_mark} {right_mark}",
    ]
    if occurrence.span.paired:
        enclosed = words[occurrence.end : occurrence.span.paired[0]]
        features += [f"encloses={len(enclosed).bit_length()}", f"encloses={_pattern(enclosed)[:4]}"]
    return features


def characters(occurrence: Occurrence) -> list[str]:
    length = sum(len(occurrence.words[position]) for position in occurrence.span.positions)
    return [f"characters={length}"]


def _nearest_mark(words: list[str]) -> tuple[int, str]:
    """How far away the first mark is, on a scale that doubles, and that mark. Without one, how far the end is."""
    for distance, word in enumerate(words):
        if word in _MARKS:
            return distance.bit_length(), word
    return len(words).bit_length(), ""


def _pattern(words: list[str]) -> str:
    """The marks, with an A for each run of words: `it rains , we stay` gives `A,A`."""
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
    before: Stretch
    # The words between the last mark and the connective.
    lead: Stretch
    # The connective's own clause, which ends at `closing_mark`.
    clause: Stretch
    closing_mark: Column
    # Empty if that mark ends the sentence.
    next_clause: Stretch


def near_words(batch: Batch) -> list[Column]:
    """The words that a phrase table sees too."""
    near = batch.around(batch.words, _EDGE, _EDGE)
    return [
        named("-1 {}", near.left1),
        named("+1 {}", near.right1),
        named("-2-1 {} {}", near.left2, near.left1),
        named("+1+2 {} {}", near.right1, near.right2),
        named("-1+1 {} {}", near.left1, near.right1),
    ]


def word_shapes(batch: Batch) -> list[Column]:
    """The affixes and classes of nearby words, and where the connective stands in its sentence."""
    near = batch.around(batch.words, _EDGE, _EDGE)
    edge_class = batch.clusters.get(_EDGE, _EDGE)
    classes = batch.around(_classes(batch), edge_class, edge_class)

    before, lead, clause, closing_mark, next_clause = _surroundings(batch)
    is_first = (before.length == 0) | near.left1.among(_SENTENCE_ENDS)
    place = first_that_holds({"inside": lead.length > 0, "first": is_first}, "after-mark")

    other_clause = next_clause.where(next_clause.length > 0, before)
    long_words = batch.words.map(lambda word: word if len(word) > 3 else None)
    shared = clause.bag(long_words).count_shared(other_clause.bag(long_words))
    return [
        named("-2 {}", near.left2),
        named("+2 {}", near.right2),
        named("+3 {}", near.right3),
        each(lambda word: f"-1$ {word[-2:]}", near.left1),
        each(lambda word: f"+1$ {word[-3:]}", near.right1),
        each(lambda word: f"+1$$ {word[-1:]}", near.right1),
        each(lambda word: f"+2$ {word[-2:]}", near.right2),
        each(lambda word: f"+1^ {word[:4]}", near.right1),
        named("c-1 {}", classes.left1),
        named("c-2 {}", classes.left2),
        named("c-3 {}", classes.left3),
        named("c+1 {}", classes.right1),
        named("c+2 {}", classes.right2),
        named("c+3 {}", classes.right3),
        named("c-2-1 {} {}", classes.left2, classes.left1),
        named("c-1+1 {} {}", classes.left1, classes.right1),
        named("c+1+2 {} {}", classes.right1, classes.right2),
        named("c+1+2+3 {} {} {}", classes.right1, classes.right2, classes.right3),
        named("place {}", place),
        named("place+1 {} {}", place, classes.right1),
        named("mark {} {}", place, closing_mark),
        named("length {}", each(int.bit_length, clause.length)),
        named("lead {}", each(int.bit_length, lead.length)),
        named("shared {}", np.minimum(shared, 3)),
        named("then {} {}", place, next_clause.nth(batch.words, 0)),
    ]


def word_bags(batch: Batch) -> list[Column]:
    """The words and classes of the clauses.

    In another domain most words are unknown, so the `has-` features also have a class for numbers and for rare words.
    """
    words = batch.words
    classes = _classes(batch)
    clusters = words.map(batch.clusters.get)
    surroundings = _surroundings(batch)
    before = surroundings.before.tail(_BAG_WORDS)
    clause = surroundings.clause.head(_BAG_WORDS)
    next_clause = surroundings.next_clause
    return [
        named("has-in {}", clause.set(classes)),
        named("has-pre {}", before.set(classes)),
        named("has-next {}", next_clause.head(_OPENING_WORDS).set(classes)),
        named("in {}", clause.bag(words)),
        named("pre {}", before.bag(words)),
        named("next {}", next_clause.bag(words)),
        named("c-in {}", clause.bag(clusters)),
        named("c-open {}", clause.head(_OPENING_WORDS).bag(clusters)),
        named("c-pre {}", before.tail(_OPENING_WORDS).bag(clusters)),
    ]


def _surroundings(batch: Batch) -> _Surroundings:
    before = batch.before.tail(_REACH)
    after = batch.after.head(_REACH)
    is_mark = batch.words.among(_PUNCTUATION)
    # The clause of "however , we ..." starts after the comma.
    clause = after.without_leading(is_mark).before_first(is_mark)
    closing_mark = after.at(batch.words, clause.end, _EDGE)
    next_start = np.where(closing_mark.among(_SENTENCE_ENDS), after.end, clause.end + 1)
    next_clause = after.starting_at(next_start).head(_BAG_WORDS)
    return _Surroundings(before, before.after_last(is_mark), clause, closing_mark, next_clause)


def _classes(batch: Batch) -> Column:
    return batch.words.map(lambda word: batch.clusters.get(word) or _class_of_unknown(word))


def _class_of_unknown(word: str) -> str:
    if word == _EDGE:
        return _EDGE
    return "number" if word[0].isdigit() else "rare"
