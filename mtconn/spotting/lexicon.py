"""A language pair's dictionary: each source connective's translations, with their senses."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mtconn.errors import MtconnError
from mtconn.files.reading import StrPath, shipped_or_own
from mtconn.files.sheets import SheetFormat, SheetRow
from mtconn.text.connectives import Inventory
from mtconn.text.english import AMBIGUOUS, PDTB100
from mtconn.text.phrases import PhraseFinder
from mtconn.text.tag_set import TagSet, default_tag_set
from mtconn.text.tags import COMPOSITE, SenseReader, sheet_notes, source_language
from mtconn.text.tokens import plain_words

log = logging.getLogger(__name__)

DEFAULT_TARGET = "fr"
LEXICON = SheetFormat(
    "lexicon",
    1,
    columns=("connective", "translation", "senses", "weak", "count", "language", "inflects"),
    required=("connective", "translation", "senses"),
)
_FORM = re.compile(r"([^()]+)(?:\(([^() ]+)\))?")
# Tokenised text never has a comma on a word, so this is a list and would match nothing.
_LIST_IN_A_CELL = re.compile(r"[^\W\d][,;，、；]|\|")
_FLAGS = {"": False, "no": False, "false": False, "0": False, "yes": True, "true": True, "1": True}
_MISSPELLING_SIMILARITY = 0.8


@dataclass(frozen=True)
class Translation:
    """One way to translate a connective.

    `forms` are its spellings, the usual one first; `s' (il)` is `s'` where `il` follows.
    A `weak` one is common in other uses, so it needs better evidence.
    One that `inflects` needs a special form of the next verb, as *bien que* needs the subjunctive.
    """

    connective: str
    forms: tuple[str, ...]
    senses: tuple[str, ...]
    weak: bool = False
    count: int = 0
    inflects: bool = False

    @property
    def sense(self) -> str | None:
        """Its sense, unless it is ambiguous."""
        return self.senses[0] if len(self.senses) == 1 else None

    @property
    def free_forms(self) -> list[str]:
        """The spellings that need no particular word after them."""
        return [form for form in self.forms if "(" not in form]

    def tags_in(self, tag_set: TagSet) -> list[str]:
        """The tags that it can translate."""
        tags = (tag_set.tag_for(self.connective, sense) for sense in self.senses)
        return sorted({tag for tag in tags if tag})


class Hit(NamedTuple):
    """A listed translation at target tokens `start` to `end`."""

    translation: Translation
    start: int
    end: int


class Lexicon:
    """Translations from `source_language` into `language`."""

    def __init__(self, translations: Iterable[Translation], language: str, source_language: str = "en") -> None:
        self.translations = list(translations)
        self.language = language
        self.source_language = source_language
        self._by_connective: dict[str, list[Translation]] = defaultdict(list)
        for translation in self.translations:
            self._by_connective[translation.connective].append(translation)
        self._finders = {connective: _finder(own) for connective, own in self._by_connective.items()}

    @cached_property
    def senses(self) -> dict[str, list[str]]:
        """The senses of each listed connective."""
        senses = {}
        for connective, translations in self._by_connective.items():
            senses[connective] = sorted({sense for translation in translations for sense in translation.senses})
        return senses

    @cached_property
    def inventory(self) -> Inventory:
        """The connectives to look for. In English those of the papers are among them, listed or not."""
        standard = AMBIGUOUS.connectives if self.source_language == "en" else ()
        return Inventory([*standard, *self.senses], self.source_language)

    @cached_property
    def tag_set(self) -> TagSet:
        """The default tags, and one for each other sense that the lexicon names."""
        return default_tag_set(self.source_language).extended(self.senses)

    def hits(self, connective: str, words: Sequence[str]) -> list[Hit]:
        """Every listed translation of a connective among a target sentence's `plain_words`."""
        if connective not in self._finders:
            return []
        found = self._finders[connective].find(words)
        return [Hit(translation, start, end - context_words) for start, end, (translation, context_words) in found]

    def options(self, connective: str, tag: str) -> list[Translation]:
        """The translations that fit a tag and can stand anywhere, the commonest first."""
        fitting = [
            translation
            for translation in self._by_connective.get(connective, ())
            if translation.free_forms and tag in translation.tags_in(self.tag_set)
        ]
        return sorted(fitting, key=lambda translation: -translation.count)

    def notes(self) -> list[str]:
        """What a sheet with these senses must declare."""
        return sheet_notes(self.source_language, (sense for senses in self.senses.values() for sense in senses))

    def save(self, path: StrPath) -> None:
        """Write the lexicon as a file that `load_lexicon` reads."""
        LEXICON.write(path, map(self._cells, self.translations), self.notes())

    def _cells(self, translation: Translation) -> tuple[object, ...]:
        forms = " / ".join(translation.forms)
        senses = COMPOSITE.join(translation.senses)
        weak = "yes" if translation.weak else ""
        inflects = "yes" if translation.inflects else ""
        return translation.connective, forms, senses, weak, translation.count, self.language, inflects


def _finder(translations: list[Translation]) -> PhraseFinder[tuple[Translation, int]]:
    """Finds a translation, with the number of words at its end that are only context."""
    phrases = {}
    for translation in translations:
        for form in translation.forms:
            phrase = form.replace("(", " ").replace(")", "")
            phrases[phrase] = translation, form.count("(")
    return PhraseFinder(phrases)


def lexicon_file(target: StrPath) -> Path:
    """Where a shipped lexicon, or the user's own, lies."""
    return shipped_or_own(target, "lexicon", ".tsv")


def load_lexicon(target: StrPath) -> Lexicon:
    """A shipped lexicon by its language code, or the user's own file."""
    path = lexicon_file(target)
    rows = list(LEXICON.read(path))
    if not rows:
        raise MtconnError(f"{path}: no translations; add a row for each under the header")
    senses = SenseReader()
    translations = []
    first_lines: dict[tuple[str, str], int] = {}
    for row in rows:
        translation = _translation(row, senses)
        for form in translation.forms:
            first_line = first_lines.setdefault((translation.connective, form), row.line)
            if first_line != row.line:
                raise row.error(f"{form!r} is on line {first_line} too; keep one row, with / between its senses")
        translations.append(translation)
    return Lexicon(translations, _target_language(rows), source_language(rows[0]))


def _target_language(rows: list[SheetRow]) -> str:
    """The code that any row gives. Without one, the tokeniser's English rules serve."""
    naming = [row for row in rows if row["language"]]
    if not naming:
        return "en"
    language = naming[0]["language"].lower()
    for row in naming:
        if row["language"].lower() != language:
            raise row.error(f"the language is {row['language']}, but {language} above; keep one language to a lexicon")
    return language


def _translation(row: SheetRow, sense_reader: SenseReader) -> Translation:
    connective = _connective(row)
    if _LIST_IN_A_CELL.search(row["translation"]):
        raise row.error(f"{row['translation']!r} looks like a list; put / between spellings, or give each a row")
    forms = tuple(map(_as_listed, row["translation"].split("/")))
    if not all(map(_FORM.fullmatch, forms)):
        raise row.error(f"bad translation {row['translation']!r}; write it as in: si / s' (il)")
    senses = sense_reader.read(row, "senses")
    if not senses:
        raise row.error("no sense; give one, or several with / between them")
    count = row.integer("count") if row["count"] else 0
    return Translation(connective, forms, senses, _flag(row, "weak"), count, _flag(row, "inflects"))


def _flag(row: SheetRow, column: str) -> bool:
    if row[column].lower() not in _FLAGS:
        raise row.error(f"{column} is {row[column]!r}; write yes, or leave it empty")
    return _FLAGS[row[column].lower()]


def _connective(row: SheetRow) -> str:
    cell = row["connective"]
    connective = _as_listed(cell)
    if not connective[:1].isalnum() or "/" in cell or "_" in cell or _LIST_IN_A_CELL.search(cell):
        raise row.error(f"{cell!r} is no connective; write one word or phrase of the source language")
    if source_language(row) == "en" and connective not in AMBIGUOUS.connectives and connective not in PDTB100:
        nearest = get_close_matches(connective, AMBIGUOUS.connectives, n=1, cutoff=_MISSPELLING_SIMILARITY)
        if nearest:
            log.warning("warning: %s, line %d: is %r a slip for %r?", row.path, row.line, connective, nearest[0])
    return connective


def _as_listed(text: str) -> str:
    return " ".join(plain_words(" ".join(text.split())))
