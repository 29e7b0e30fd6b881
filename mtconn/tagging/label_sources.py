"""The three sources of labels for a parallel corpus."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from mtconn.alignment.bitext import Bitext
from mtconn.files.reading import StrPath, in_chunks
from mtconn.processes.workers import Workers
from mtconn.spotting.corpus import spot_pair
from mtconn.spotting.labels import LabelCursor, read_labels
from mtconn.spotting.lexicon import Lexicon, load_lexicon
from mtconn.tagging.decision import TagDecision
from mtconn.tagging.stream import ParallelLines, Tagging
from mtconn.text.connectives import ConnectiveSpan, Inventory
from mtconn.text.english import AMBIGUOUS
from mtconn.text.tags import NOT_CONNECTIVE, sense_as_tag, tag_for
from mtconn.text.tokens import plain_words

Labelled = tuple[ParallelLines, list[TagDecision]]


def certain(span: ConnectiveSpan, sense: str, all_labels: bool) -> TagDecision:
    """A label that is given, not predicted."""
    tag = sense_as_tag(sense) if all_labels else tag_for(span.connective, sense)
    return TagDecision(span.start, span.end, span.connective, sense, tag, 1.0, {sense: 1.0}, tag, {})


def _checked_rows(corpus: Bitext) -> Iterator[ParallelLines]:
    for number, row in corpus.rows():
        corpus.check(number, row)
        yield row


def from_classifier(corpus: Bitext, tagging: Tagging, workers: Workers) -> Iterator[Labelled | None]:
    """Labels predicted from the source side."""
    for rows, labels in tagging.label_rows(_checked_rows(corpus), workers):
        yield from zip(rows, labels, strict=True)


def from_spotting(corpus: Bitext, tagging: Tagging, workers: Workers) -> Iterator[Labelled | None]:
    """Labels read off the corpus's own target side."""
    spotter = partial(_spot_chunk, corpus, load_lexicon(tagging.target), tagging.all_labels)
    return chain.from_iterable(workers.map(spotter, in_chunks(corpus.rows())))


def _spot_chunk(
    corpus: Bitext, lexicon: Lexicon, all_labels: bool, rows: list[tuple[int, ParallelLines]]
) -> list[Labelled | None]:
    labelled: list[Labelled | None] = []
    for number, row in rows:
        corpus.check(number, row)
        spotted = spot_pair(lexicon, corpus.pair(number, row)) if AMBIGUOUS.may_occur(row[0]) else ()
        labelled.append((row, [certain(c, found.sense, all_labels) for c, found in spotted if found and found.sense]))
    return labelled


def from_gold(corpus: Bitext, path: StrPath, all_labels: bool) -> Iterator[Labelled | None]:
    """None stands for a pair that is removed, because it holds a connective without a label."""
    labelled = Inventory(row.span.connective for row in read_labels(path) if row.sense)
    inventory = Inventory([*AMBIGUOUS.connectives, *labelled.connectives])
    cursor = LabelCursor(path, corpus.source)
    for number, row in enumerate(_checked_rows(corpus), 1):
        given = cursor.on_line(number, row[0])
        found = inventory.find(plain_words(row[0])) if labelled.may_occur(row[0]) else []
        wanted = {span for span in found if span.connective in labelled.connectives}
        labels = [certain(r.span, r.sense, all_labels) for r in given if r.sense and r.sense != NOT_CONNECTIVE]
        yield (row, labels) if wanted <= {label.span for label in given} else None
    cursor.finish()
