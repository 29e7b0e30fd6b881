"""The words of one source language that may be tagged, their tags, and the senses behind each tag."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from mtconn.files.reading import DATA
from mtconn.files.sheets import SheetFormat
from mtconn.text.connectives import GAP, Inventory
from mtconn.text.tags import (
    COMPOSITE,
    NOT_CONNECTIVE,
    STANDARD_SENSES,
    STANDARD_TAGS,
    SenseReader,
    is_safe_tag,
    sense_as_tag,
)
from mtconn.text.tokens import as_word

_TAGS = SheetFormat("tags", 1, ("connective", "tag", "senses"), ("connective", "tag"))
# What follows an underscore, up to a space or to punctuation other than a hyphen.
_SUFFIX = re.compile(r"(?<=[^\s_])_([^\s!-,./:-@\[-`{-~’”»…，。；：？！、]+)")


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
        """The tag set in which each sense of each connective is a tag of its own."""
        by_connective = {}
        for connective, own in senses.items():
            by_connective[connective] = {sense_as_tag(sense): (sense,) for sense in own if sense != NOT_CONNECTIVE}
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

    @cached_property
    def connectives(self) -> tuple[str, ...]:
        """Every listed word and phrase, in alphabetical order."""
        return tuple(sorted(self.senses))

    @cached_property
    def inventory(self) -> Inventory:
        """A way to find the connectives."""
        return Inventory(self.connectives, self.language)

    @cached_property
    def pairs(self) -> tuple[tuple[str, str], ...]:
        """Every connective with each of its tags."""
        return tuple((connective, tag) for connective in self.connectives for tag in self.tags_of(connective))

    @cached_property
    def tags_by_word(self) -> dict[str, tuple[str, ...]]:
        """The tags that can follow each single word. A table needs a one-word entry for every one of them."""
        tags: dict[str, set[str]] = {}
        for connective, tag in self.pairs:
            tags.setdefault(tagged_word(connective), set()).add(tag)
        return {word: tuple(sorted(own)) for word, own in tags.items()}

    def tags_of(self, connective: str) -> tuple[str, ...]:
        """A connective's tags, in alphabetical order."""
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

    def remove_from(self, line: str) -> str:
        """The line without the tags on these words."""

        def kept(match: re.Match[str]) -> str:
            return "" if self._is_tag(match[1]) and self._follows_a_word(match) else match[0]

        return _SUFFIX.sub(kept, line) if "_" in line else line

    def _is_tag(self, name: str) -> bool:
        return name in self._tag_names or STANDARD_SENSES.issuperset(name.split("-"))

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
    """The tags that every table knows if it was rewritten for no particular model. Only English has any."""
    senses: dict[str, dict[str, tuple[str, ...]]] = {}
    if language == "en":
        reader = SenseReader()
        for row in _TAGS.read(DATA / "tags.tsv"):
            senses.setdefault(row["connective"], {})[row["tag"]] = reader.read(row, "senses")
    return TagSet(language, senses)
