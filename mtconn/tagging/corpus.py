"""Tagged corpora on which Moses is trained or tuned. The tags come from a classifier, the target side or a file."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import NamedTuple

from mtconn.classifier.model import Model
from mtconn.errors import MtconnError, check_choice, check_type, describe
from mtconn.io.lines import StrPath, in_chunks
from mtconn.io.outputs import write_folder, write_parallel
from mtconn.io.scratch import Scratch
from mtconn.io.workers import Workers
from mtconn.lexicon.labels import LabelCursor, read_labels
from mtconn.lexicon.lexicon import Lexicon
from mtconn.lexicon.spotting import read_with_lexicon, spot_pair
from mtconn.tagging.decisions import Policy, TagDecision
from mtconn.tagging.formats import Writer
from mtconn.tagging.stream import Tagging, TaggingRun, given_or_default
from mtconn.text.bitext import Bitext, Row, pair_of
from mtconn.text.connectives import ConnectiveSpan, Inventory
from mtconn.text.languages import LanguagePair
from mtconn.text.links import format_links
from mtconn.text.tags import TagSet, tagged_word
from mtconn.text.tokens import escape, plain_words

log = logging.getLogger(__name__)

CORPUS_FORMATS = ("suffix", "factor")
# Every tenth tagged pair is also written untagged, so that the system can translate a bare connective.
_BARE_EVERY = 10


class _Labelled(NamedTuple):
    """A row with its tags. One that `is_removed` is only counted."""

    row: Row
    decisions: list[TagDecision]
    is_removed: bool = False


@dataclass
class CorpusSummary:
    read: int = 0
    removed: int = 0
    tagged: int = 0
    added: int = 0
    tags: Counter[str] = field(default_factory=Counter)

    def __str__(self) -> str:
        tags = ", ".join(f"{name} {count}" for name, count in sorted(self.tags.items()))
        return (
            f"pairs: {self.read} read, {self.removed} removed, {self.tagged} tagged, "
            f"{self.added} added for back-off\ntags: {tags or 'none'}"
        )


def build_corpus(
    corpus: Bitext,
    folder: StrPath,
    tagging: Tagging | None = None,
    *,
    gold: StrPath | None = None,
    spot: bool = False,
    tuning: bool = False,
    jobs: int = 1,
    scheduler: str | None = None,
) -> CorpusSummary:
    """Write `source`, `target` and, if the corpus has one, `alignment` into a new folder.

    Labels come from the label file `gold`, from `spot`ting in the corpus's own target side, or else from
    the classifier of `tagging`. Unless the corpus is for `tuning`, back-off pairs follow the corpus's own.
    """
    tagging = given_or_default(tagging)
    check_type("corpus", corpus, Bitext)
    check_choice("format of a corpus", tagging.format, CORPUS_FORMATS)
    if gold and spot:
        raise MtconnError("labels can come from a gold file or from spotting; choose one")
    if tagging.raw:
        raise MtconnError("a corpus has two sides to tokenise; set raw on the Bitext, not on the Tagging")
    workers = Workers(jobs, scheduler)
    run = TaggingRun(tagging)
    model = run.tagger.model
    lexicon, held = read_with_lexicon(corpus, tagging.target, LanguagePair(model.language), model.lexicon)
    numbered = ((number, corpus.checked(number, corpus.tokenised(row, lexicon.languages))) for number, row in held)
    rows = (row for _, row in numbered)
    labelled: Iterable[_Labelled]
    if gold:
        labelled = _from_gold(numbered, run, LabelCursor(gold, corpus.source), gold)
    elif spot:
        # The tags are those that the model will write when the system is used.
        tag_set = TagSet.of_senses(model.language, lexicon.senses) if tagging.all_labels else model.writable
        spot_chunk = partial(_from_spotting, lexicon.required(), Policy(tag_set, {}))
        labelled = chain.from_iterable(workers.map(spot_chunk, in_chunks(rows)))
    else:
        chunks = run.label_rows(rows, workers, corpus.source, is_tokenised=True)
        labelled = _from_classifier(chunks, run)

    summary = CorpusSummary()
    names = ["source", "target", "alignment"] if corpus.aligned else ["source", "target"]
    dictionary = None
    if not tuning:
        dictionary = [row[: len(names)] for row in _dictionary_pairs(model, lexicon, run.writer)]
    with write_folder(folder) as draft:
        write_parallel([draft / name for name in names], _written(labelled, run.writer, dictionary, summary))
    if not summary.tagged:
        log.warning("warning: no word of %s got a tag", describe(corpus.source))
    return summary


def _from_classifier(
    chunks: Iterable[tuple[list[Row], list[list[TagDecision]]]], run: TaggingRun
) -> Iterator[_Labelled]:
    for rows, decisions in chunks:
        for (source, *rest), own in zip(rows, decisions, strict=True):
            # The decisions hold any tags that the source had.
            yield _Labelled((run.tagger.untagged(source), *rest), own)


def _from_spotting(lexicon: Lexicon, policy: Policy, rows: list[Row]) -> list[_Labelled]:
    labelled: list[_Labelled] = []
    for row in rows:
        spotted = spot_pair(lexicon, pair_of(0, row)) if lexicon.inventory.may_occur(row[0]) else ()
        decisions = [policy.given(span, found.sense) for span, found in spotted if found and found.sense]
        labelled.append(_Labelled(row, decisions))
    return labelled


def _from_gold(
    rows: Iterable[tuple[int, Row]], run: TaggingRun, cursor: LabelCursor, path: StrPath
) -> Iterator[_Labelled]:
    """A pair is removed if it holds an unlabelled use of a word that the file labels."""
    senses = defaultdict(set)
    for label in read_labels(path):
        if label.sense:
            senses[label.span.connective].add(label.sense)
    model = run.tagger.model
    tag_set = TagSet.of_senses(model.language, senses) if run.settings.all_labels else model.tag_set
    policy = Policy(tag_set, {})
    inventory = Inventory(senses, model.language, hiding=model.tag_set.connectives)
    for number, row in rows:
        given = {label.span: label.sense for label in cursor.on_line(number, row[0]) if label.sense}
        found = inventory.find(plain_words(row[0])) if inventory.may_occur(row[0]) else []
        decisions = [policy.given(span, sense) for span, sense in given.items()]
        yield _Labelled(row, decisions, is_removed=any(span not in given for span in found))
    cursor.finish()


def _written(
    labelled: Iterable[_Labelled], writer: Writer, dictionary: list[Row] | None, summary: CorpusSummary
) -> Iterator[Row]:
    """The corpus's pairs with their tags. With a `dictionary`, untagged copies of some follow, and then that."""
    bare_copies = Scratch[Row]()
    for (source, *rest), decisions, is_removed in labelled:
        summary.read += 1
        if is_removed:
            summary.removed += 1
            continue
        yield writer.write_line(source, decisions), *rest
        if tags := [f"{decision.connective}_{decision.tag}" for decision in decisions if decision.tag]:
            summary.tags.update(tags)
            summary.tagged += 1
            if summary.tagged % _BARE_EVERY == 0:
                bare_copies.append((writer.write_line(source, []), *rest))
    if dictionary is not None:
        summary.added = len(bare_copies) + len(dictionary)
        yield from chain(bare_copies, dictionary)


def _dictionary_pairs(model: Model, lexicon: Lexicon, writer: Writer) -> Iterator[Row]:
    """A one-word pair for each tag and for each bare word, so that neither is ever unknown."""
    if not lexicon:
        return
    for word, tags in model.tag_set.tags_by_word.items():
        for tag in tags:
            target = escape(_one_word_translation(word, tag, lexicon))
            links = format_links([(0, position) for position in range(len(target.split()))])
            tagged = TagDecision.fixed(ConnectiveSpan(word, 0, 1), tag)
            yield writer.write_line(escape(word), [tagged]), target, links
            yield writer.write_line(escape(word), []), target, links


def _one_word_translation(word: str, tag: str, lexicon: Lexicon) -> str:
    """The word's commonest translation under the tag, else that of a phrase which ends in it, else the word itself."""
    phrases = [connective for connective in lexicon.senses if tagged_word(connective) == word]
    for connective in sorted(phrases, key=len):
        for option in lexicon.options(connective, tag):
            return option.free_forms[0]
    return word
