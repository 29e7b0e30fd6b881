"""Tagged corpora on which Moses is trained or tuned."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain

from mtconn.alignment.bitext import Bitext
from mtconn.alignment.links import format_links
from mtconn.arguments import check_choice, check_type
from mtconn.errors import MtconnError, describe
from mtconn.files.reading import StrPath
from mtconn.files.writing import write_folder, write_parallel
from mtconn.processes.spool import Spool
from mtconn.processes.workers import Workers
from mtconn.spotting.lexicon import Lexicon
from mtconn.tagging.decision import TagDecision
from mtconn.tagging.label_sources import Labelled, from_classifier, from_gold, from_spotting
from mtconn.tagging.settings import Tagging, given_or_default
from mtconn.tagging.stream import ParallelLines, TaggingRun
from mtconn.tagging.target_sample import TargetSample
from mtconn.tagging.writer import Writer
from mtconn.text.tag_set import tagged_word
from mtconn.text.tokens import escape

log = logging.getLogger(__name__)

FORMATS = ("suffix", "factor")
# Every tenth tagged pair is also written untagged, so that the system can translate a bare connective.
_BARE_EVERY = 10


@dataclass
class CorpusSummary:
    """Counts of sentence pairs, and of the tags written by connective."""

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
    _check(tagging, gold, spot)
    workers = Workers(jobs, scheduler)
    run = TaggingRun(tagging)
    if gold:
        labelled = from_gold(corpus, run, gold)
    elif spot:
        labelled = from_spotting(corpus, run, workers)
    else:
        labelled = from_classifier(corpus, run, workers)
    summary, sample = CorpusSummary(), TargetSample()
    names = ["source", "target", "alignment"] if corpus.aligned else ["source", "target"]
    with write_folder(folder) as draft, closing(Spool[ParallelLines]()) as bare_copies:

        def rows() -> Iterator[ParallelLines]:
            for row in _own_pairs(labelled, run.writer, bare_copies, summary):
                sample.offer(run.tagger.untagged(row[0]), row[1])
                yield row
            if not tuning:
                for row in chain(bare_copies, _dictionary_pairs(run, sample)):
                    summary.added += 1
                    yield row[: len(names)]

        write_parallel([draft / name for name in names], rows())
    if not summary.tagged:
        log.warning(
            "warning: no word of %s got a tag; check that it is in the model's language (%s), tokenised and untagged",
            describe(corpus.source),
            run.tagger.language,
        )
    return summary


def _check(tagging: Tagging, gold: StrPath | None, spot: bool) -> None:
    check_choice("format of a corpus", tagging.format, FORMATS)
    if gold and spot:
        raise MtconnError("labels can come from a gold file or from spotting; choose one")
    if tagging.raw:
        raise MtconnError("a corpus has two sides to tokenise; set raw on the Bitext, not on the Tagging")


def _own_pairs(
    labelled: Iterable[Labelled], writer: Writer, bare_copies: Spool[ParallelLines], summary: CorpusSummary
) -> Iterator[ParallelLines]:
    """The corpus's pairs with their tags. Untagged copies of some go to `bare_copies`."""
    for item in labelled:
        summary.read += 1
        if item is None:
            summary.removed += 1
            continue
        (source, *rest), decisions = item
        yield writer.write_line(source, decisions), *rest
        tags = [f"{decision.connective}_{decision.tag}" for decision in decisions if decision.tag]
        if tags:
            summary.tags.update(tags)
            summary.tagged += 1
            if summary.tagged % _BARE_EVERY == 0:
                bare_copies.put((writer.write_line(source, []), *rest))
    bare_copies.end()


def _dictionary_pairs(run: TaggingRun, sample: TargetSample) -> Iterator[ParallelLines]:
    """A one-word pair for each tag and for each bare word, so that neither is ever unknown."""
    model = run.tagger.model
    lexicon = model.lexicon_for(run.settings.target)
    if not lexicon.translations:
        return
    if language := sample.other_language(lexicon):
        log.warning(
            "warning: the target side looks like %s, so it gets no back-off pairs from the lexicon for %s; "
            "give its own lexicon with --target",
            language,
            lexicon.language,
        )
        return
    for word, tags in model.tag_set.tags_by_word.items():
        for tag in tags:
            target = escape(_one_word_translation(word, tag, lexicon))
            links = format_links([(0, position) for position in range(len(target.split()))])
            tagged = TagDecision(0, 1, word, tag, tag, 1.0, {tag: 1.0}, tag, {tag: 1.0})
            yield run.writer.write_line(escape(word), [tagged]), target, links
            yield run.writer.write_line(escape(word), []), target, links


def _one_word_translation(word: str, tag: str, lexicon: Lexicon) -> str:
    """The word's commonest translation under the tag, else that of a phrase which ends in it, else the word itself."""
    phrases = [connective for connective in lexicon.senses if tagged_word(connective) == word]
    for connective in sorted(phrases, key=len):
        for option in lexicon.options(connective, tag):
            return option.free_forms[0]
    return word
