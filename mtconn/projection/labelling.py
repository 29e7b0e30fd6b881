"""Carrying the labels of English connectives across word links (Li, Carpuat and Nenkova 2014, 4.1)."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from mtconn.classifier.features.syntax import add_trees
from mtconn.classifier.features.word_classes import classify_words
from mtconn.classifier.storage import model_file
from mtconn.classifier.treebanks.documents import parse_tree
from mtconn.errors import MtconnError, bad_line, check_type, describe
from mtconn.io.display import progress
from mtconn.io.lines import DATA, StrPath, in_chunks, in_step, read_lines
from mtconn.io.outputs import protect_inputs
from mtconn.io.scratch import Scratch
from mtconn.io.sheets import SheetFormat, SheetRow
from mtconn.lexicon.labels import LabelCursor
from mtconn.projection.harvest import Aligned, Harvest, ListedHarvest, read_expressions, shipped_expressions
from mtconn.projection.records import Projected, Record, write_projection
from mtconn.tagging.tagger import Tagger
from mtconn.text.bitext import Bitext
from mtconn.text.connectives import ConnectiveSpan, Inventory
from mtconn.text.languages import LanguagePair
from mtconn.text.links import Pair, align
from mtconn.text.tags import NOT_CONNECTIVE

_ALIGNER_SAMPLE = 200_000
# The translation of "even if" is often linked to its first word alone.
_MODIFIERS = ("even", "only", "just")
English = list[tuple[ConnectiveSpan, str]]

_SHEET = SheetFormat("markers", 1, ("marker", "sense", "before"), ("marker", "sense"))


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

    def count(self, record: Record) -> Record:
        self.pairs += 1
        self.connectives += len(record.connectives)
        self.projected += sum(bool(projected.target) for projected in record.connectives)
        return record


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
    language = LanguagePair.parse(["en", language]).target or language
    if connectives and paper_harvest:
        raise MtconnError("the paper's harvest takes no list; drop --connectives or --paper-harvest")
    protect_inputs([output], [*corpus.paths, model_file(model), labels, trees, connectives])
    listed = read_expressions(connectives, language) if connectives else shipped_expressions(language)
    if paper_harvest:
        listed = []
    pairs = corpus.pairs(LanguagePair("en", language))
    if trees:
        pairs = _with_trees(pairs, trees)
    if parse:
        pairs = _parsed(pairs, language)
    if not corpus.alignment:
        pairs = align(pairs, _ALIGNER_SAMPLE, agreed_only=True)
    labelled = _given(pairs, LabelCursor(labels, corpus.source)) if labels else _predicted(pairs, Tagger(model))
    aligned = Scratch(_aligned(*item, with_markers=bool(listed) and not labels) for item in labelled)
    harvest = _harvested(aligned, language, listed)
    inventory = harvest.inventory()
    if not inventory.connectives:
        name = describe(corpus.target or corpus.source)
        raise MtconnError(f"{name}: no word is linked to a connective often enough; give more parallel text")
    summary = ProjectionSummary(harvested=len(inventory.connectives))
    records = (summary.count(harvest.project(pair, inventory)) for pair in progress(aligned, "projecting"))
    write_projection(output, inventory, records)
    return summary


def _harvested(pairs: Sequence[Aligned], language: str, listed: list[str]) -> Harvest | ListedHarvest:
    by_links = Harvest(language)
    for count in (by_links.count_links, by_links.count_companions):
        for pair in progress(pairs, "harvesting"):
            count(pair)
    if not listed:
        return by_links
    with_list = ListedHarvest(listed, by_links.inventory())
    for pair in progress(pairs, "trying the list"):
        with_list.count(pair)
    # The list's test is the stricter, and a small corpus may fail it with every word.
    return with_list if with_list.inventory().connectives else by_links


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
        lines = [" ".join(pair.source.tokens) for pair in chunk]
        for pair, decisions in zip(chunk, tagger.label_all(lines, raw=False), strict=True):
            yield pair, [(decision.span, decision.sense) for decision in decisions if decision.sense]


def _aligned(pair: Pair, english: English, with_markers: bool) -> Aligned:
    connectives = [Projected(candidate, sense, _linked(pair, candidate)) for candidate, sense in english]
    if with_markers:
        connectives += _markers(pair, english)
        # A pair comes first, because the *but* of *not only … but* is no contrast.
        connectives.sort(key=lambda each: not (each.marker and each.english.paired))
    taken = {j for _, j in pair.links} - {j for projected in connectives for j in projected.linked}
    return Aligned(Record(pair.source, pair.target, connectives), frozenset(taken))


def _markers(pair: Pair, english: English) -> Iterator[Projected]:
    """Expressions such as *in order to*, which the PDTB does not count but a translation may give a connective.

    One that is part of a connective is left out, unless it is paired.
    """
    inventory, rows = _marker_sheet()
    words = pair.source.words
    in_connectives = {at for span, _ in english for at in span.positions}
    for span in inventory.find(words):
        # The Penn tag that the next word must have, or nothing.
        before = rows[span.connective]["before"]
        fits = not before or classify_words(words)[span.end : span.end + 1] == [before]
        if fits and (span.paired or in_connectives.isdisjoint(span.positions)):
            yield Projected(span, rows[span.connective]["sense"], _linked(pair, span), marker=True)


def _linked(pair: Pair, candidate: ConnectiveSpan) -> list[int]:
    modified = candidate.start > 0 and pair.source.words[candidate.start - 1] in _MODIFIERS
    return sorted({j for i, j in pair.links if i in candidate.positions or (modified and i == candidate.start - 1)})


@cache
def _marker_sheet() -> tuple[Inventory, dict[str, SheetRow]]:
    rows = {row["marker"]: row for row in _SHEET.read(DATA / "projection" / "en-markers.tsv")}
    return Inventory(rows), rows
