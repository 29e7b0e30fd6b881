"""Features for any language: the words and punctuation around a connective, and word classes from a corpus."""

from typing import NamedTuple

import numpy as np

from mtconn.classifier.features.batch import Batch, Stretch
from mtconn.classifier.features.columns import Column, each, first_that_holds, named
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
    left1, left2, left3, right1, right2, right3 = batch.around(batch.words)
    return [
        named("-1={}", left1),
        named("-2={}", left2),
        named("+1={}", right1),
        named("+2={}", right2),
        named("+3={}", right3),
        named("-2-1={} {}", left2, left1),
        named("-1+1={} {}", left1, right1),
        named("+1+2={} {}", right1, right2),
        named("-3-2-1={} {} {}", left3, left2, left1),
        named("+1+2+3={} {} {}", right1, right2, right3),
    ]


def clause_words(batch: Batch) -> list[Column]:
    """The words of each clause, those of a main clause kept apart by whether it precedes or follows."""
    first, second, fronted = batch.clauses
    main = first.head(20).where(fronted, first.tail(20)).set(batch.words)
    return [
        named("{1}={0}", main, first_that_holds({"then": fronted}, "pre")),
        named("in={}", second.head(20).set(batch.words)),
    ]


def adjacent_marks(occurrence: Occurrence) -> list[str]:
    """Whether the expression starts the sentence or follows a mark, and whether a mark follows it."""
    words, start, end = occurrence.words, occurrence.start, occurrence.end
    before = "start" if start == 0 else "mark" if words[start - 1] in _MARKS else "word"
    return [f"before={before}", f"mark after={end < len(words) and words[end] in _MARKS}"]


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
    """`lead` runs from the mark before the connective. `closing_mark` parts its own clause from the next."""

    before: Stretch
    lead: Stretch
    clause: Stretch
    closing_mark: Column
    next_clause: Stretch


def near_words(batch: Batch) -> list[Column]:
    """The words that a phrase table sees too."""
    left1, left2, _, right1, right2, _ = batch.around(batch.words, _EDGE, _EDGE)
    return [
        named("-1 {}", left1),
        named("+1 {}", right1),
        named("-2-1 {} {}", left2, left1),
        named("+1+2 {} {}", right1, right2),
        named("-1+1 {} {}", left1, right1),
    ]


def word_shapes(batch: Batch) -> list[Column]:
    """The affixes and classes of nearby words, and where the connective stands in its sentence."""
    words, edge_class = batch.words, batch.clusters.get(_EDGE, _EDGE)
    left1, left2, _, right1, right2, right3 = batch.around(words, _EDGE, _EDGE)
    class_l1, class_l2, class_l3, class_r1, class_r2, class_r3 = batch.around(_classes(batch), edge_class, edge_class)
    before, lead, clause, closing_mark, next_clause = _surroundings(batch)
    is_first = (before.length == 0) | left1.among(_SENTENCE_ENDS)
    place = first_that_holds({"inside": lead.length > 0, "first": is_first}, "after-mark")
    long_words = words.map(lambda word: word if len(word) > 3 else None)
    shared = clause.bag(long_words).count_shared(next_clause.where(next_clause.length > 0, before).bag(long_words))
    return [
        named("-2 {}", left2),
        named("+2 {}", right2),
        named("+3 {}", right3),
        each(lambda word: f"-1$ {word[-2:]}", left1),
        each(lambda word: f"+1$ {word[-3:]}", right1),
        each(lambda word: f"+1$$ {word[-1:]}", right1),
        each(lambda word: f"+2$ {word[-2:]}", right2),
        each(lambda word: f"+1^ {word[:4]}", right1),
        named("c-1 {}", class_l1),
        named("c-2 {}", class_l2),
        named("c-3 {}", class_l3),
        named("c+1 {}", class_r1),
        named("c+2 {}", class_r2),
        named("c+3 {}", class_r3),
        named("c-2-1 {} {}", class_l2, class_l1),
        named("c-1+1 {} {}", class_l1, class_r1),
        named("c+1+2 {} {}", class_r1, class_r2),
        named("c+1+2+3 {} {} {}", class_r1, class_r2, class_r3),
        named("place {}", place),
        named("place+1 {} {}", place, class_r1),
        named("mark {} {}", place, closing_mark),
        named("length {}", each(int.bit_length, clause.length)),
        named("lead {}", each(int.bit_length, lead.length)),
        named("shared {}", np.minimum(shared, 3)),
        named("then {} {}", place, next_clause.nth(words, 0)),
    ]


def word_bags(batch: Batch) -> list[Column]:
    """The words and classes of the clauses. Numbers and rare words are most of what another domain offers."""
    words, classes, clusters = batch.words, _classes(batch), batch.words.map(batch.clusters.get)
    before, _, clause, _, next_clause = _surroundings(batch)
    before, clause = before.tail(_BAG_WORDS), clause.head(_BAG_WORDS)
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
    before, after, is_mark = batch.before.tail(_REACH), batch.after.head(_REACH), batch.words.among(_PUNCTUATION)
    # The clause of "however , we ..." starts after the comma.
    rest = after.starting_at(after.start + is_mark[after.start])
    clause = rest.up_to(rest.first(is_mark))
    closing_mark = after.at(batch.words, clause.end, _EDGE)
    next_start = np.where(closing_mark.among(_SENTENCE_ENDS), after.end, clause.end + 1)
    lead = before.starting_at(before.last(is_mark) + 1)
    return _Surroundings(before, lead, clause, closing_mark, after.starting_at(next_start).head(_BAG_WORDS))


def _classes(batch: Batch) -> Column:
    return batch.words.map(lambda word: batch.clusters.get(word) or _class_of_unknown(word))


def _class_of_unknown(word: str) -> str:
    if word == _EDGE:
        return _EDGE
    return "number" if word[0].isdigit() else "rare"
