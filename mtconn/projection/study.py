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
from mtconn.text.connectives import Inventory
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
    """`ambiguous` has the sense counts of the target connectives whose main sense has under 90% of their uses.

    `sense_source` says whether those senses are gold or projected.
    """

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
    senses = _gold_senses(gold, inventory) if gold else counts.target_senses
    ambiguous = {name: own for name, own in senses.items() if max(own.values()) < _MAIN_SENSE_SHARE * own.total()}
    single_sentences = sum(lengths.total() for lengths in counts.lengths.values())
    mismatches = {}
    for sense, total in sorted(counts.relations.items()):
        implicit = counts.implicit[sense]
        mismatches[sense] = Mismatches(total, implicit, percent(implicit, total))
    return StudyReport(
        pairs=counts.pairs,
        harvested=len(inventory.connectives),
        packaging={kind: _packaging(lengths, single_sentences) for kind, lengths in counts.lengths.items()},
        mismatches=mismatches,
        commonest_mismatches=dict(counts.implicit_connectives.most_common(_SHOWN)),
        punctuation=_by_size(counts.punctuation),
        sense_source="gold" if gold else "projected",
        ambiguous=_by_size(ambiguous),
    )


def _gold_senses(gold: LabelledCorpus, inventory: Inventory) -> dict[str, Counter[str]]:
    senses: dict[str, Counter[str]] = defaultdict(Counter)
    for example in gold.examples(inventory, top_level=True).examples:
        if example.label != NOT_CONNECTIVE:
            senses[example.span.connective][example.label] += 1
    return senses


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
        if _count_sentences(words) == 1:
            self._add_length(sum(map(len, words)), _count_sentences(record.english.words))
        for projected in record.connectives:
            if projected.target:
                self.target_senses[projected.target.connective][projected.sense] += 1
            if not projected.marker:
                self._add_connective(projected, [words[at] for at in projected.linked])

    def _add_length(self, characters: int, english_sentences: int) -> None:
        if english_sentences == 1:
            self.lengths["1-1"][characters] += 1
        elif english_sentences > 1:
            self.lengths["1-many"][characters] += 1

    def _add_connective(self, projected: Projected, linked: list[str]) -> None:
        self.relations[projected.sense] += 1
        if projected.target:
            return
        is_linked_to_word = any(character.isalnum() for character in "".join(linked))
        if linked and not is_linked_to_word:
            self.punctuation[linked[0]][projected.sense] += 1
        else:
            self.implicit[projected.sense] += 1
            self.implicit_connectives[projected.english.connective] += 1


def _count_sentences(words: list[str]) -> int:
    """A sentence starts at the first word with letters, and at the first one after each end mark."""
    count = 0
    is_in_sentence = False
    for word in words:
        if word in _SENTENCE_ENDS:
            is_in_sentence = False
        elif not is_in_sentence and has_letters(word):
            is_in_sentence = True
            count += 1
    return count


def _packaging(lengths: Counter[int], whole: int) -> Packaging:
    count = lengths.total()
    if not count:
        return Packaging(0, percent(0, whole), None, None)
    mean = sum(length * times for length, times in lengths.items()) / count
    variance = sum((length - mean) ** 2 * times for length, times in lengths.items()) / count
    return Packaging(count, percent(count, whole), mean, sqrt(variance))


def _by_size(counts: Mapping[str, Counter[str]]) -> dict[str, dict[str, int]]:
    commonest_first = sorted(counts, key=lambda name: -counts[name].total())
    return {name: dict(counts[name].most_common()) for name in commonest_first}


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} ({count})" for name, count in counts.items())
