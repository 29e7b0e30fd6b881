"""Tagged corpora on which Moses is trained or tuned."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain

from mtconn.alignment.bitext import Bitext
from mtconn.alignment.links import format_links
from mtconn.files.reading import StrPath
from mtconn.files.writing import write_folder, write_parallel
from mtconn.processes.spool import Spool
from mtconn.processes.workers import Workers
from mtconn.spotting.lexicon import Lexicon, load_lexicon
from mtconn.tagging.formats import Writer, writer_for
from mtconn.tagging.label_sources import Labelled, certain, from_classifier, from_gold, from_spotting
from mtconn.tagging.stream import ParallelLines, Tagging
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.tags import known_tags
from mtconn.text.tokens import escape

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
    tagging = tagging or Tagging()
    write, summary = writer_for(tagging.format), CorpusSummary()
    if gold:
        labelled = from_gold(corpus, gold, tagging.all_labels)
    else:
        labelled = (from_spotting if spot else from_classifier)(corpus, tagging, Workers(jobs, scheduler))
    with write_folder(folder) as draft, closing(Spool[ParallelLines]()) as bare:
        outputs = [draft / name for name in ("source", "target", "alignment")[: len(corpus.paths)]]
        # Lexicons translate from English only.
        back_off = chain(
            bare, _dictionary_pairs(load_lexicon(tagging.target), write) if tagging.language == "en" else ()
        )

        def rows() -> Iterator[ParallelLines]:
            yield from _own_pairs(labelled, write, bare, summary)
            for row in () if tuning else back_off:
                summary.added += 1
                yield row[: len(outputs)]

        write_parallel(outputs, rows())
    return summary


def _own_pairs(
    labelled: Iterable[Labelled | None], write: Writer, bare: Spool[ParallelLines], summary: CorpusSummary
) -> Iterator[ParallelLines]:
    """The corpus's pairs with their tags. Untagged copies of some go to `bare`."""
    for item in labelled:
        summary.read += 1
        if item is None:
            summary.removed += 1
            continue
        (source, *rest), labels = item
        yield write(source, labels), *rest
        if tags := [f"{label.connective}_{label.tag}" for label in labels if label.tag]:
            summary.tags.update(tags)
            summary.tagged += 1
            if summary.tagged % _BARE_EVERY == 0:
                bare.put((write(source, []), *rest))
    bare.end()


def _dictionary_pairs(lexicon: Lexicon, write: Writer) -> Iterator[ParallelLines]:
    """A one-word pair for each known tag and each bare connective, so that neither is ever unknown."""
    for connective, tags in known_tags().items():
        word = connective.split()[-1]
        for tag in tags if word == connective else ():
            options = lexicon.options(connective, tag)
            target = escape(options[0].free_forms[0]) if options else word
            links = format_links([(0, at) for at in range(len(target.split()))])
            for labels in ([certain(ConnectiveSpan(word, 0, 1), tag, all_labels=False)], []):
                yield write(word, labels), target, links
