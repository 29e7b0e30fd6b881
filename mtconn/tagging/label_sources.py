"""The three sources of tags for a parallel corpus: a classifier, the corpus's own target side, and a label file."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import chain

from mtconn.alignment.bitext import Bitext
from mtconn.files.reading import StrPath, in_text_chunks
from mtconn.processes.workers import Workers
from mtconn.spotting.corpus import spot_pair
from mtconn.spotting.labels import LabelCursor, read_labels
from mtconn.spotting.lexicon import Lexicon
from mtconn.tagging.decision import TagDecision
from mtconn.tagging.policy import Policy
from mtconn.tagging.stream import ParallelLines, TaggingRun
from mtconn.text.connectives import Inventory
from mtconn.text.tag_set import TagSet
from mtconn.text.tokens import plain_words

# None stands for a pair that is removed.
Labelled = tuple[ParallelLines, list[TagDecision]] | None


def from_classifier(corpus: Bitext, run: TaggingRun, workers: Workers) -> Iterator[Labelled]:
    """Senses predicted from the source side."""
    for rows, decisions in run.label_rows(_checked_rows(corpus, run), workers, corpus.source):
        yield from zip(rows, decisions, strict=True)


def from_spotting(corpus: Bitext, run: TaggingRun, workers: Workers) -> Iterator[Labelled]:
    """Senses read off the target side, for the tags that the model will write when the system is used."""
    model = run.tagger.model
    lexicon = model.lexicon_for(run.settings.target)
    tag_set = TagSet.of_senses(model.language, lexicon.senses) if run.settings.all_labels else model.writable
    spot_chunk = partial(_spot_chunk, corpus, lexicon, Policy(tag_set, {}))
    return chain.from_iterable(
        workers.map(spot_chunk, in_text_chunks(corpus.tokenised_rows(model.language, lexicon.language)))
    )


def from_gold(corpus: Bitext, run: TaggingRun, path: StrPath) -> Iterator[Labelled]:
    """Senses from a label file. A pair is removed if it holds an unlabelled use of a word that the file labels."""
    cursor = LabelCursor(path, corpus.source)
    senses = _senses_in(path)
    model = run.tagger.model
    tag_set = TagSet.of_senses(model.language, senses) if run.settings.all_labels else model.tag_set
    policy = Policy(tag_set, {})
    inventory = Inventory([*model.tag_set.connectives, *senses], model.language)
    for number, row in enumerate(_checked_rows(corpus, run), 1):
        given = {label.span: label.sense for label in cursor.on_line(number, row[0]) if label.sense}
        found = inventory.find(plain_words(row[0])) if inventory.may_occur(row[0]) else []
        if any(span.connective in senses and span not in given for span in found):
            yield None
        else:
            yield row, [policy.given(span, sense) for span, sense in given.items()]
    cursor.finish()


def _senses_in(path: StrPath) -> dict[str, set[str]]:
    senses = defaultdict(set)
    for label in read_labels(path):
        if label.sense:
            senses[label.span.connective].add(label.sense)
    return senses


def _checked_rows(corpus: Bitext, run: TaggingRun) -> Iterator[ParallelLines]:
    model = run.tagger.model
    for number, row in corpus.tokenised_rows(model.language, model.lexicon_for(run.settings.target).language):
        corpus.check(number, row)
        yield row


def _spot_chunk(
    corpus: Bitext, lexicon: Lexicon, policy: Policy, rows: list[tuple[int, ParallelLines]]
) -> list[Labelled]:
    labelled: list[Labelled] = []
    for number, row in rows:
        corpus.check(number, row)
        decisions = []
        if lexicon.inventory.may_occur(row[0]):
            for span, translation in spot_pair(lexicon, corpus.pair(number, row)):
                if translation and translation.sense:
                    decisions.append(policy.given(span, translation.sense))
        labelled.append((row, decisions))
    return labelled
