"""Senses and tags: how they are spelt, and which word takes which. A classifier predicts a sense; Moses sees a tag."""

import logging
import re
import string
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, cached_property

from mtconn.errors import describe
from mtconn.io.lines import DATA
from mtconn.io.sheets import SheetFormat, SheetRow
from mtconn.text.connectives import GAP, Inventory
from mtconn.text.languages import language_code
from mtconn.text.tokens import as_word

log = logging.getLogger(__name__)
NOT_CONNECTIVE = "NONE"
COMPOSITE = "/"
STANDARD_TAGS = frozenset("CAUSE CONCESSION CONTRAST SIMULTANEITY TEMPORAL".split())
# The two top levels of the Penn Discourse Treebank, versions 2 and 3.
_TREEBANK_SENSES = """
    COMPARISON CONTINGENCY EXPANSION ALTERNATIVE ASYNCHRONOUS CONDITION CONJUNCTION DISJUNCTION EQUIVALENCE EXCEPTION
    INSTANTIATION LEVEL-OF-DETAIL LIST MANNER NEGATIVE-CONDITION PRAGMATIC-CAUSE PRAGMATIC-CONCESSION
    PRAGMATIC-CONDITION PRAGMATIC-CONTRAST PURPOSE RESTATEMENT SIMILARITY SUBSTITUTION SYNCHRONY
""".split()
# What follows a connective: a clause, a noun phrase, an -ing form, another phrase, or nothing.
FRAMES = ("CLAUSE", "NOUN", "ING", "PHRASE", "ADVERB")
# The shipped lexicons have DEGREE for *rather* in *rather late*.
STANDARD_SENSES = STANDARD_TAGS.union(_TREEBANK_SENSES, ["DEGREE", "RESULT", "ROLE", "TIME"])
# Moses, XML, a lattice or a sheet would read one of these as its own syntax.
_UNSAFE = frozenset(string.punctuation) - {"-"}
# CAUSAL and TEMP are slips, but REASON is none for EXPANSION: a name that starts otherwise must be much closer.
_SIMILARITY_WITH_SAME_START = 0.65
_SIMILARITY = 0.8

_TAGS = SheetFormat("tags", 1, ("connective", "tag", "senses"), ("connective", "tag"))
# What follows an underscore, up to a space or to punctuation other than a hyphen.
_SUFFIX = re.compile(r"(?<=[^\s_])_([^\s!-,./:-@\[-`{-~’”»…，。；：？！、]+)")


def is_safe_tag(name: str) -> bool:
    """Whether a name can follow a word: capitals of any script, digits and hyphens, with a letter first."""
    has_unsafe = any(character in _UNSAFE or character.isspace() for character in name)
    return name[:1].isalpha() and name == name.upper() and name.isprintable() and not has_unsafe


def attach_tag(token: str, tag: str) -> str:
    """`While|IN` becomes `while_TAG|IN`."""
    word, bar, factors = token.partition("|")
    return f"{word.lower()}_{tag}{bar}{factors}"


def frame_of(tag: str | None) -> str | None:
    """CLAUSE for `TIME-CLAUSE`; None for a tag without a frame."""
    sense, _, frame = (tag or "").rpartition("-")
    return frame if frame in FRAMES and sense in STANDARD_SENSES else None


def sense_of(tag: str) -> str:
    """TIME for `TIME-CLAUSE`. A tag without a frame is its own sense."""
    return tag.rpartition("-")[0] if frame_of(tag) else tag


def sheet_notes(language: str, senses: Iterable[str]) -> list[str]:
    """What a sheet must declare above its header: a source language other than English, and senses of its own."""
    notes = []
    if language != "en":
        notes.append(f"source: {language}")
    own_senses = sorted(sense for sense in set(senses) - STANDARD_SENSES - {NOT_CONNECTIVE} if not frame_of(sense))
    if own_senses:
        notes.append(f"tags: {' '.join(own_senses)}")
    return notes


def source_language(row: SheetRow) -> str:
    """The language that a row's sheet declares for its connectives. `# source: Europarl` is only a comment."""
    note = row.notes.get("source", "")
    # A corpus's name in capitals, such as TED or GUM, is the code of some language too.
    is_name = len(note) == 3 and not note.islower()
    return (None if is_name else language_code(note)) or "en"


class SenseReader:
    def __init__(self) -> None:
        self._accepted = {*STANDARD_SENSES, NOT_CONNECTIVE}

    def read(self, row: SheetRow, column: str) -> tuple[str, ...]:
        parts = {part.strip().upper() for part in row[column].split(COMPOSITE)}
        senses = sorted(parts - {""})
        for sense in senses:
            if sense not in self._accepted:
                self._check(sense, row, column)
                self._accepted.add(sense)
        return tuple(senses)

    def _check(self, sense: str, row: SheetRow, column: str) -> None:
        if not is_safe_tag(sense):
            raise row.error(f"{row[column]!r} is no sense; use letters and hyphens, with / between two senses")
        declared = row.notes.get("tags", "").upper().split()
        if sense in declared or frame_of(sense):
            return
        declaring = f"declare it with the line '# tags: {' '.join([*declared[:3], sense])}' above the header"
        nearest = _meant_by(sense, sorted({*STANDARD_SENSES, NOT_CONNECTIVE, *declared}))
        if nearest:
            raise row.error(f"unknown sense {sense}; write {nearest}, the nearest known one, or {declaring}")
        # No refusal, because a stored sheet may use any name without declaring it.
        log.warning("warning: %s, line %d: unknown sense %s; %s", describe(row.path), row.line, sense, declaring)


def _meant_by(slip: str, known: list[str]) -> str | None:
    same_start = [sense for sense in known if sense[0] == slip[0]]
    nearest = get_close_matches(slip, known, n=1, cutoff=_SIMILARITY)
    nearest += get_close_matches(slip, same_start, n=1, cutoff=_SIMILARITY_WITH_SAME_START)
    return nearest[0] if nearest else None


def tagged_word(connective: str) -> str:
    """The word that carries a connective's tag: `though` in *even though*, `if` in *if … then*."""
    return connective.partition(GAP)[0].split()[-1]


@dataclass(frozen=True)
class TagSet:
    """`senses` has, for each connective and each of its tags, the senses that are written as that tag.

    A connective without tags is never tagged, and hides the shorter ones inside it: *as* in *as well as*.
    """

    language: str
    senses: Mapping[str, Mapping[str, tuple[str, ...]]]

    def __post_init__(self) -> None:
        for connective, tag in self.pairs:
            if not is_safe_tag(tag):
                raise ValueError(f"the tag {tag!r} of {connective!r} is not safe in Moses")

    @classmethod
    def of_senses(cls, language: str, senses: Mapping[str, Iterable[str]]) -> "TagSet":
        by_connective = {}
        for connective, own in senses.items():
            tagged = [sense for sense in own if sense != NOT_CONNECTIVE]
            by_connective[connective] = {sense.replace(COMPOSITE, "-"): (sense,) for sense in tagged}
        return cls(language, by_connective)

    def extended(self, senses: Mapping[str, Iterable[str]]) -> "TagSet":
        """This tag set, with new tags for the senses that it does not map.

        A word that is listed already stays bare in a treebank's finer senses, which no translation tells apart.
        """
        by_connective = {connective: dict(tags) for connective, tags in self.senses.items()}
        for connective, own in senses.items():
            tags = by_connective.setdefault(connective, {})
            for sense in own:
                if sense == NOT_CONNECTIVE or COMPOSITE in sense or self.tag_for(connective, sense):
                    continue
                if connective not in self.senses or sense not in STANDARD_SENSES - STANDARD_TAGS:
                    tags[sense] = (sense,)
        return TagSet(self.language, by_connective)

    def only(self, pairs: Container[tuple[str, str]]) -> "TagSet":
        """This tag set with only some of its tags. A word that loses them all stays bare."""
        kept = {
            name: {tag: own for tag, own in tags.items() if (name, tag) in pairs} for name, tags in self.senses.items()
        }
        return TagSet(self.language, kept)

    @cached_property
    def connectives(self) -> tuple[str, ...]:
        return tuple(sorted(self.senses))

    @cached_property
    def inventory(self) -> Inventory:
        return Inventory([connective for connective, _ in self.pairs], self.language, hiding=self.connectives)

    @cached_property
    def pairs(self) -> tuple[tuple[str, str], ...]:
        return tuple((connective, tag) for connective in self.connectives for tag in self.tags_of(connective))

    @cached_property
    def tags_by_word(self) -> dict[str, tuple[str, ...]]:
        """The tags that can follow each single word. A table needs a one-word entry for every one of them."""
        tags: dict[str, set[str]] = {}
        for connective, tag in self.pairs:
            tags.setdefault(tagged_word(connective), set()).add(tag)
        return {word: tuple(sorted(own)) for word, own in tags.items()}

    def tags_of(self, connective: str) -> tuple[str, ...]:
        return tuple(sorted(self.senses.get(connective, ())))

    def tag_for(self, connective: str, sense: str) -> str | None:
        """The tag that a sense is written as, if any. A composite sense has one where its parts agree."""
        tag = self._tag_by_sense.get((connective, sense))
        if tag or COMPOSITE not in sense:
            return tag
        tags = {self._tag_by_sense.get((connective, part)) for part in sense.split(COMPOSITE)}
        return tags.pop() if len(tags) == 1 else None

    def count_in(self, line: str) -> int:
        """How many tags a line holds: in any case after one of these words, or in capitals after any word."""
        suffixes = [match for match in _SUFFIX.finditer(line) if self._is_tag(match[1].upper())]
        return sum(match[1].isupper() or self._follows_a_word(match) for match in suffixes)

    def _is_tag(self, name: str) -> bool:
        return name in self._tag_names or bool(frame_of(name)) or STANDARD_SENSES.issuperset(name.split("-"))

    def _follows_a_word(self, suffix: re.Match[str]) -> bool:
        longest_ending = 60
        before = suffix.string[max(0, suffix.start() - longest_ending) : suffix.start()]
        return as_word(before).endswith(self._endings)

    @cached_property
    def _endings(self) -> tuple[str, ...]:
        words = [tagged_word(connective) for connective in self.connectives]
        # A segmenter may cut an unspaced word anywhere, and its last piece then carries the tag.
        return tuple(word[-1] if self.inventory.unspaced else word for word in words)

    @cached_property
    def _tag_names(self) -> frozenset[str]:
        return STANDARD_SENSES.union(tag for _, tag in self.pairs)

    @cached_property
    def _tag_by_sense(self) -> dict[tuple[str, str], str]:
        tags = {}
        for connective, tag in self.pairs:
            for sense in (tag, *self.senses[connective][tag]):
                tags[connective, sense] = tag
        return tags


def default_tag_set(language: str = "en") -> TagSet:
    """The tags of plain `mtconn-tag`, which every rewritten table knows. Only English has any."""
    return _read_tag_set("tags.tsv") if language == "en" else TagSet(language, {})


def framed_tag_set() -> TagSet:
    """The tags of the model `en`, each a sense with a frame."""
    return _read_tag_set("framed-tags.tsv")


@cache
def _read_tag_set(name: str) -> TagSet:
    senses: dict[str, dict[str, tuple[str, ...]]] = {}
    reader = SenseReader()
    for row in _TAGS.read(DATA / name):
        tags = senses.setdefault(row["connective"], {})
        if row["tag"]:
            tags[row["tag"]] = reader.read(row, "senses")
    return TagSet("en", senses)
