"""Carrying the labels of English connectives across word links (Li, Carpuat and Nenkova 2014, 4.1)."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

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

_SHEET = SheetFormat("markers", 1, ("marker", "sense", "before"), ("marker", "sense"))


class _English(NamedTuple):
    """An English connective with its sense."""

    span: ConnectiveSpan
    sense: str


class _LabelledPair(NamedTuple):
    pair: Pair
    connectives: list[_English]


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
        """Add a record to the counts, and pass it on."""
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
    With a list, English markers such as *due to* are added to the model's labels.
    `paper_harvest` goes by links alone, with no list and no markers.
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
    if labels:
        labelled = _given(pairs, LabelCursor(labels, corpus.source))
        with_markers = False
    else:
        labelled = _predicted(pairs, Tagger(model))
        with_markers = bool(listed)
    aligned = Scratch(_aligned(pair, english, with_markers) for pair, english in labelled)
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
    for pair in progress(pairs, "harvesting"):
        by_links.count_links(pair)
    for pair in progress(pairs, "harvesting"):
        by_links.count_companions(pair)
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
            leaves = len(pair.target.tree.leaves())
            if leaves != len(pair.target.words):
                problem = f"{leaves} leaves for {len(pair.target.words)} tokens; give the trees of the segmented text"
                raise bad_line(path, pair.line, problem)
        yield pair


def _parsed(pairs: Iterable[Pair], language: str) -> Iterator[Pair]:
    for chunk in in_chunks(pairs):
        add_trees([pair.target for pair in chunk], language)
        yield from chunk


def _given(pairs: Iterable[Pair], cursor: LabelCursor) -> Iterator[_LabelledPair]:
    for pair in pairs:
        rows = cursor.on_line(pair.line, " ".join(pair.source.tokens))
        english = [_English(row.span, row.sense) for row in rows if row.sense and row.sense != NOT_CONNECTIVE]
        yield _LabelledPair(pair, english)
    cursor.finish()


def _predicted(pairs: Iterable[Pair], tagger: Tagger) -> Iterator[_LabelledPair]:
    for chunk in in_chunks(pairs):
        lines = [" ".join(pair.source.tokens) for pair in chunk]
        for pair, decisions in zip(chunk, tagger.label_all(lines, raw=False), strict=True):
            english = [_English(decision.span, decision.sense) for decision in decisions if decision.sense]
            yield _LabelledPair(pair, english)


def _aligned(pair: Pair, english: list[_English], with_markers: bool) -> Aligned:
    connectives = [Projected(span, sense, _linked(pair, span)) for span, sense in english]
    if with_markers:
        connectives += _markers(pair, english)
        # A paired marker claims its translation first, because the *but* of *not only … but* is no contrast.
        connectives.sort(key=_is_paired_marker, reverse=True)
    linked_to_anything = {j for _, j in pair.links}
    linked_to_connectives = {j for projected in connectives for j in projected.linked}
    taken = frozenset(linked_to_anything - linked_to_connectives)
    return Aligned(Record(pair.source, pair.target, connectives), taken)


def _is_paired_marker(projected: Projected) -> bool:
    return projected.marker and projected.english.paired is not None


def _markers(pair: Pair, english: list[_English]) -> Iterator[Projected]:
    """Expressions such as *in order to*. The PDTB does not count them, but their translation may be a connective.

    One that is part of an English connective is left out, unless it is paired.
    """
    inventory, rows = _marker_sheet()
    words = pair.source.words
    in_connectives = {at for connective in english for at in connective.span.positions}
    for span in inventory.find(words):
        row = rows[span.connective]
        # The column `before` may name a Penn tag that the next word must have.
        if row["before"] and _class_at(words, span.end) != row["before"]:
            continue
        if span.paired or in_connectives.isdisjoint(span.positions):
            yield Projected(span, row["sense"], _linked(pair, span), marker=True)


def _class_at(words: list[str], position: int) -> str | None:
    return classify_words(words)[position] if position < len(words) else None


def _linked(pair: Pair, span: ConnectiveSpan) -> list[int]:
    """The target positions that are linked to an English connective, or to a modifier just before it."""
    positions = set(span.positions)
    if span.start > 0 and pair.source.words[span.start - 1] in _MODIFIERS:
        positions.add(span.start - 1)
    return sorted({j for i, j in pair.links if i in positions})


@cache
def _marker_sheet() -> tuple[Inventory, dict[str, SheetRow]]:
    rows = {row["marker"]: row for row in _SHEET.read(DATA / "projection" / "en-markers.tsv")}
    return Inventory(rows), rows
