"""Carrying the labels of English connectives across word links (Li, Carpuat and Nenkova 2014, 4.1)."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass

from mtconn.alignment.aligner import Pair, align
from mtconn.alignment.bitext import Bitext
from mtconn.arguments import check_type
from mtconn.classifier.storage import model_file
from mtconn.corpora.trees import parse_tree
from mtconn.errors import MtconnError, bad_line, describe
from mtconn.features.parsing import add_trees
from mtconn.files.display import progress
from mtconn.files.reading import StrPath, in_chunks, in_step, read_lines
from mtconn.files.writing import protect_inputs
from mtconn.processes.spool import Spool
from mtconn.projection.harvest import Harvest
from mtconn.projection.listed_harvest import ListedHarvest, read_expressions, shipped_expressions
from mtconn.projection.markers import find_markers
from mtconn.projection.matching import Aligned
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
    """Counts of sentence pairs, of English connectives and markers, of those projected, and of target expressions."""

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
    connectives: StrPath | None = None,
    paper_harvest: bool = False,
) -> ProjectionSummary:
    """Write a projection file. English senses come from the label file `labels`, or else from `model`.

    `trees` has the target's constituent tree on each line; `parse` derives them with spaCy.
    `connectives` lists target expressions to try besides those that links find; Chinese has a list already.
    With a list, English markers such as *due to* are added to the model's labels. `paper_harvest` uses neither.
    """
    check_type("corpus", corpus, Bitext)
    if connectives and paper_harvest:
        raise MtconnError("the paper's harvest takes no list; drop --connectives or --paper-harvest")
    protect_inputs([output], [*corpus.paths, model_file(model), labels, trees, connectives])
    listed = read_expressions(connectives, language) if connectives else shipped_expressions(language)
    if paper_harvest:
        listed = []
    pairs = corpus.pairs(language)
    if trees:
        pairs = _with_trees(pairs, trees)
    if parse:
        pairs = _parsed(pairs, language)
    if not corpus.alignment:
        pairs = align(pairs, _ALIGNER_SAMPLE, agreed_only=True)
    labelled = _given(pairs, LabelCursor(labels, corpus.source)) if labels else _predicted(pairs, Tagger(model))
    aligned: Iterable[Aligned] = (_aligned(*item, with_markers=bool(listed) and not labels) for item in labelled)
    with ExitStack() as spools:
        harvest, aligned = _harvested(aligned, language, listed, spools)
        inventory = harvest.inventory()
        if not inventory.connectives:
            name = describe(corpus.target or corpus.source)
            raise MtconnError(f"{name}: no word is linked to a connective often enough; give more parallel text")
        summary = ProjectionSummary(harvested=len(inventory.connectives))
        records = (harvest.project(pair, inventory) for pair in progress(aligned, "projecting"))
        write_projection(output, inventory, _counted(records, summary))
    return summary


def _harvested(
    pairs: Iterable[Aligned], language: str, listed: list[str], spools: ExitStack
) -> tuple[Harvest | ListedHarvest, Iterable[Aligned]]:
    """The harvest with its counts, and the pairs once more."""
    by_links = Harvest(language)
    pairs = _after_pass(pairs, by_links.count_links, spools)
    pairs = _after_pass(progress(pairs, "harvesting"), by_links.count_companions, spools)
    if not listed:
        return by_links, pairs
    with_list = ListedHarvest(listed, by_links.inventory())
    pairs = _after_pass(progress(pairs, "trying the list"), with_list.count, spools)
    # The list's test is the stricter, and a small corpus may fail it with every word.
    return (with_list if with_list.inventory().connectives else by_links), pairs


def _after_pass(pairs: Iterable[Aligned], count: Callable[[Aligned], None], spools: ExitStack) -> Iterable[Aligned]:
    """Count every pair, and keep them on disk for the next pass."""
    spool = spools.enter_context(closing(Spool[Aligned]()))
    for pair in pairs:
        count(pair)
        spool.put(pair)
    spool.end()
    return spool


def _with_trees(pairs: Iterable[Pair], path: StrPath) -> Iterator[Pair]:
    for pair, text in in_step(["the corpus", path], [pairs, read_lines(path)]):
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


def _aligned(pair: Pair, english: English, with_markers: bool) -> Aligned:
    connectives = [Projected(candidate, sense, _linked(pair, candidate)) for candidate, sense in english]
    if with_markers:
        # A pair comes first, because the *but* of *not only … but* is no contrast.
        markers = _markers(pair, english)
        connectives = [m for m in markers if m.english.paired] + connectives
        connectives += [m for m in markers if not m.english.paired]
    taken = {j for _, j in pair.links} - {j for projected in connectives for j in projected.linked}
    return Aligned(Record(pair.source, pair.target, connectives), frozenset(taken))


def _markers(pair: Pair, english: English) -> list[Projected]:
    """The markers that are paired, or are no part of a connective."""
    in_connectives = {at for span, _ in english for at in span.positions}
    return [
        Projected(span, sense, _linked(pair, span), marker=True)
        for span, sense in find_markers(pair.source.words)
        if span.paired or in_connectives.isdisjoint(span.positions)
    ]


def _linked(pair: Pair, candidate: ConnectiveSpan) -> list[int]:
    modified = candidate.start > 0 and pair.source.words[candidate.start - 1] in _MODIFIERS
    return sorted({j for i, j in pair.links if i in candidate.positions or (modified and i == candidate.start - 1)})


def _counted(records: Iterable[Record], summary: ProjectionSummary) -> Iterator[Record]:
    for record in records:
        summary.pairs += 1
        summary.connectives += len(record.connectives)
        summary.projected += sum(bool(projected.target) for projected in record.connectives)
        yield record
