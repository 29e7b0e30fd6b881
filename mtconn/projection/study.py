"""How two languages differ in their connectives (Li, Carpuat and Nenkova 2014, sections 3 and 4)."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from math import sqrt

from mtconn.classifier.treebanks.labelled_corpus import LabelledCorpus
from mtconn.errors import check_type
from mtconn.io.display import percent, progress, table
from mtconn.io.lines import StrPath
from mtconn.projection.harvest import has_letters
from mtconn.projection.records import Projected, Record, read_projection
from mtconn.text.tags import NOT_CONNECTIVE

_SENTENCE_ENDS = frozenset(".?!。？！")
_MAIN_SENSE_SHARE = 0.9
_SHOWN = 10


@dataclass
class Packaging:
    """Target sentences of one kind: their number, their share, and their length in characters."""

    sentences: int
    percent: float | None
    mean_length: float | None
    deviation: float | None


@dataclass
class Mismatches:
    """English connectives of one relation, and those with no connective in the target."""

    connectives: int
    implicit: int
    percent: float | None


@dataclass
class StudyReport:
    """`ambiguous` has the sense counts of target connectives whose main sense is under 90%, by `sense_source`."""

    pairs: int
    harvested: int
    packaging: dict[str, Packaging]
    mismatches: dict[str, Mismatches]
    commonest_mismatches: dict[str, int]
    punctuation: dict[str, dict[str, int]]
    sense_source: str
    ambiguous: dict[str, dict[str, int]]

    def __str__(self) -> str:
        sections = {
            "One target sentence against one or many English ones; lengths in characters": table(
                ["", "sentences", "%", "mean length", "deviation"],
                [(name, *vars(row).values()) for name, row in self.packaging.items()],
            ),
            "English connectives with none in the target": table(
                ["relation", "connectives", "implicit", "%"],
                [(name, *vars(row).values()) for name, row in self.mismatches.items()],
            ),
            "The commonest of them": _listed(self.commonest_mismatches),
            "English connectives linked to punctuation": table(
                ["mark", "relations"], [(mark, _listed(counts)) for mark, counts in self.punctuation.items()]
            ),
            f"Target connectives whose main sense is under 90%, by {self.sense_source} labels": table(
                ["connective", "senses"], [(name, _listed(counts)) for name, counts in self.ambiguous.items()]
            ),
        }
        heading = f"{self.pairs} sentence pairs, {self.harvested} harvested connectives"
        return "\n\n".join([heading, *(f"{title}:\n{body}" for title, body in sections.items())])


def study_projection(projection: StrPath, gold: LabelledCorpus | None = None) -> StudyReport:
    """Study a projection file. With `gold`, ambiguity is counted in that treebank, as in the paper."""
    if gold:
        check_type("gold", gold, LabelledCorpus)
    inventory, records = read_projection(projection)
    counts = _Counts()
    for record in progress(records, "reading"):
        counts.add(record)
    senses = counts.target_senses
    if gold:
        senses = defaultdict(Counter)
        for example in gold.examples(inventory, top_level=True).examples:
            if example.label != NOT_CONNECTIVE:
                senses[example.span.connective][example.label] += 1
    single = sum(lengths.total() for lengths in counts.lengths.values())
    return StudyReport(
        counts.pairs,
        len(inventory.connectives),
        {kind: _packaging(lengths, single) for kind, lengths in counts.lengths.items()},
        {
            sense: Mismatches(total, counts.implicit[sense], percent(counts.implicit[sense], total))
            for sense, total in sorted(counts.relations.items())
        },
        dict(counts.implicit_connectives.most_common(_SHOWN)),
        _by_size(counts.punctuation),
        "gold" if gold else "projected",
        _by_size({name: own for name, own in senses.items() if max(own.values()) < _MAIN_SENSE_SHARE * own.total()}),
    )


class _Counts:
    def __init__(self) -> None:
        self.pairs = 0
        self.lengths: dict[str, Counter[int]] = {"1-many": Counter(), "1-1": Counter()}
        self.relations: Counter[str] = Counter()
        self.implicit: Counter[str] = Counter()
        self.implicit_connectives: Counter[str] = Counter()
        self.punctuation: dict[str, Counter[str]] = defaultdict(Counter)
        self.target_senses: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, record: Record) -> None:
        self.pairs += 1
        words = record.target.words
        if _sentences(words) == 1 and (english := _sentences(record.english.words)):
            self.lengths["1-many" if english > 1 else "1-1"][sum(map(len, words))] += 1
        for projected in record.connectives:
            if projected.target:
                self.target_senses[projected.target.connective][projected.sense] += 1
            if not projected.marker:
                self._add_connective(projected, [words[at] for at in projected.linked])

    def _add_connective(self, projected: Projected, linked: list[str]) -> None:
        self.relations[projected.sense] += 1
        if projected.target:
            return
        if linked and not any(character.isalnum() for word in linked for character in word):
            self.punctuation[linked[0]][projected.sense] += 1
        else:
            self.implicit[projected.sense] += 1
            self.implicit_connectives[projected.english.connective] += 1


def _sentences(words: list[str]) -> int:
    kept = [word in _SENTENCE_ENDS for word in words if word in _SENTENCE_ENDS or has_letters(word)]
    return sum(after_end and not is_end for after_end, is_end in zip([True, *kept], kept, strict=False))


def _packaging(lengths: Counter[int], whole: int) -> Packaging:
    if not (count := lengths.total()):
        return Packaging(0, percent(0, whole), None, None)
    mean = sum(length * times for length, times in lengths.items()) / count
    variance = sum((length - mean) ** 2 * times for length, times in lengths.items()) / count
    return Packaging(count, percent(count, whole), mean, sqrt(variance))


def _by_size(counts: Mapping[str, Counter[str]]) -> dict[str, dict[str, int]]:
    return {name: dict(counts[name].most_common()) for name in sorted(counts, key=lambda name: -counts[name].total())}


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} ({count})" for name, count in counts.items())
