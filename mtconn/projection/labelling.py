"""Carrying the labels of English connectives across word links (Li, Carpuat and Nenkova 2014, 4.1)."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass

from mtconn.alignment.aligner import Pair, align
from mtconn.alignment.bitext import Bitext
from mtconn.arguments import check_type
from mtconn.classifier.storage import model_file
from mtconn.corpora.trees import parse_tree
from mtconn.errors import MtconnError, bad_line
from mtconn.features.parsing import add_trees
from mtconn.files.display import progress
from mtconn.files.reading import StrPath, in_chunks, read_parallel
from mtconn.files.writing import protect_inputs
from mtconn.processes.spool import Spool
from mtconn.projection.harvest import Aligned, Harvest
from mtconn.projection.records import Projected, Record, write_projection
from mtconn.spotting.labels import LabelCursor
from mtconn.tagging.tagger import Tagger
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.tags import NOT_CONNECTIVE

_ALIGNER_SAMPLE = 200_000
# The translation of "even if" is often linked to its first word alone.
_MODIFIERS = ("even", "only", "just")
English = list[tuple[ConnectiveSpan, str]]


@dataclass
class ProjectionSummary:
    """Counts of sentence pairs, of English connectives, of those projected, and of target expressions."""

    pairs: int = 0
    connectives: int = 0
    projected: int = 0
    harvested: int = 0

    def __str__(self) -> str:
        return (
            f"{self.pairs} pairs; {self.projected} of {self.connectives} English connectives "
            f"projected onto {self.harvested} expressions"
        )


def project_labels(
    corpus: Bitext,
    output: StrPath,
    *,
    language: str = "zh",
    model: StrPath = "pdtb100",
    labels: StrPath | None = None,
    trees: StrPath | None = None,
    parse: bool = False,
) -> ProjectionSummary:
    """Write a projection file. English senses come from the label file `labels`, or else from `model`.

    `trees` has the target's constituent tree on each line; `parse` derives them with spaCy.
    """
    check_type("corpus", corpus, Bitext)
    protect_inputs([output], [*corpus.paths, model_file(model), labels, trees])
    pairs = corpus.pairs(language)
    if trees:
        pairs = _with_trees(pairs, corpus.target, trees)
    if parse:
        pairs = _parsed(pairs, language)
    if not corpus.alignment:
        pairs = align(pairs, _ALIGNER_SAMPLE, agreed_only=True)
    labelled = _given(pairs, LabelCursor(labels, corpus.source)) if labels else _predicted(pairs, Tagger(model))
    harvest, summary = Harvest(language), ProjectionSummary()
    with closing(Spool[Aligned]()) as first, closing(Spool[Aligned]()) as second:
        for pair, english in labelled:
            first.put(aligned := _aligned(pair, english))
            harvest.count_links(aligned)
        first.end()
        if not harvest.heads:
            raise MtconnError(f"{corpus.target}: no word is linked to a connective twice; give more parallel text")
        for aligned in progress(first, "harvesting"):
            second.put(aligned)
            harvest.count_companions(aligned)
        second.end()
        inventory = harvest.inventory()
        summary.harvested = len(inventory.connectives)
        records = (harvest.project(aligned, inventory) for aligned in progress(second, "projecting"))
        write_projection(output, inventory, _counted(records, summary))
    return summary


def _with_trees(pairs: Iterable[Pair], target: StrPath, path: StrPath) -> Iterator[Pair]:
    for pair, (_, text) in zip(pairs, read_parallel(target, path), strict=True):
        if text.strip():
            pair.target.tree = parse_tree(text, path, pair.line)
            if (leaves := len(pair.target.tree.leaves())) != len(pair.target.words):
                problem = f"{leaves} leaves for {len(pair.target.words)} tokens; give the trees of the segmented text"
                raise bad_line(path, pair.line, problem)
        yield pair


def _parsed(pairs: Iterable[Pair], language: str) -> Iterator[Pair]:
    for chunk in in_chunks(pairs):
        add_trees([pair.target for pair in chunk], language)
        yield from chunk


def _given(pairs: Iterable[Pair], cursor: LabelCursor) -> Iterator[tuple[Pair, English]]:
    for pair in pairs:
        rows = cursor.on_line(pair.line, " ".join(pair.source.tokens))
        yield pair, [(row.span, row.sense) for row in rows if row.sense and row.sense != NOT_CONNECTIVE]
    cursor.finish()


def _predicted(pairs: Iterable[Pair], tagger: Tagger) -> Iterator[tuple[Pair, English]]:
    for chunk in in_chunks(pairs):
        for pair, labels in zip(chunk, tagger.label_all([" ".join(p.source.tokens) for p in chunk]), strict=True):
            yield pair, [(ConnectiveSpan(x.connective, x.start, x.end, x.paired), x.sense) for x in labels if x.sense]


def _aligned(pair: Pair, english: English) -> Aligned:
    connectives = [Projected(candidate, sense, _linked(pair, candidate)) for candidate, sense in english]
    taken = {j for _, j in pair.links} - {j for projected in connectives for j in projected.linked}
    return Aligned(Record(pair.source, pair.target, connectives), frozenset(taken))


def _linked(pair: Pair, candidate: ConnectiveSpan) -> list[int]:
    modified = candidate.start > 0 and pair.source.words[candidate.start - 1] in _MODIFIERS
    return sorted({j for i, j in pair.links if i in candidate.positions or (modified and i == candidate.start - 1)})


def _counted(records: Iterable[Record], summary: ProjectionSummary) -> Iterator[Record]:
    for record in records:
        summary.pairs += 1
        summary.connectives += len(record.connectives)
        summary.projected += sum(bool(projected.target) for projected in record.connectives)
        yield record
