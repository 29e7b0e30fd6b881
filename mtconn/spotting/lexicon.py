"""A target language: each English connective's translations, with their senses."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from mtconn.errors import MtconnError
from mtconn.files.reading import StrPath, shipped_or_own
from mtconn.files.sheets import SheetFormat, SheetRow
from mtconn.text.english import AMBIGUOUS
from mtconn.text.phrases import PhraseFinder
from mtconn.text.tags import COMPOSITE, parse_senses, tag_for
from mtconn.text.tokens import plain_words

LEXICON = SheetFormat(
    "lexicon",
    1,
    columns=("connective", "translation", "senses", "weak", "count", "language"),
    required=("connective", "translation", "senses"),
)
_FORM = re.compile(r"([^()]+)(?:\(([^() ]+)\))?")
_FLAGS = {"": False, "no": False, "false": False, "0": False, "yes": True, "true": True, "1": True}


@dataclass(frozen=True)
class Translation:
    """One way to translate a connective.

    `forms` are its spellings, the usual one first; `s' (il)` is `s'` where `il` follows.
    A `weak` one is common in other uses, so it needs better evidence.
    """

    connective: str
    forms: tuple[str, ...]
    senses: tuple[str, ...]
    weak: bool = False
    count: int = 0

    @property
    def sense(self) -> str | None:
        """Its sense, unless it is ambiguous."""
        return self.senses[0] if len(self.senses) == 1 else None

    @property
    def tags(self) -> list[str]:
        """The known tags that it can translate."""
        return sorted({tag for sense in self.senses if (tag := tag_for(self.connective, sense))})

    @property
    def free_forms(self) -> list[str]:
        """The spellings that need no particular word after them."""
        return [form for form in self.forms if "(" not in form]


class Hit(NamedTuple):
    """A listed translation at target tokens `start` to `end`."""

    translation: Translation
    start: int
    end: int


class Lexicon:
    """Translations, and the code of their language for tokenising."""

    def __init__(self, translations: Iterable[Translation], language: str) -> None:
        self.translations = list(translations)
        self.language = language
        phrases: dict[str, dict[str, tuple[Translation, int]]] = defaultdict(dict)
        for translation in self.translations:
            for form in translation.forms:
                phrase = form.replace("(", " ").replace(")", "")
                phrases[translation.connective][phrase] = translation, form.count("(")
        self._finders = {connective: PhraseFinder(listed) for connective, listed in phrases.items()}

    def hits(self, connective: str, words: Sequence[str]) -> list[Hit]:
        """Every listed translation of a connective among a target sentence's `plain_words`."""
        found = self._finders[connective].find(words) if connective in self._finders else ()
        return [Hit(translation, start, end - context) for start, end, (translation, context) in found]

    def options(self, connective: str, tag: str) -> list[Translation]:
        """The translations that fit a tag, the commonest first."""
        fitting = [t for t in self.translations if t.connective == connective and tag in t.tags]
        return sorted((t for t in fitting if t.free_forms), key=lambda translation: -translation.count)

    def save(self, path: StrPath) -> None:
        """Write the lexicon as a file that `load_lexicon` reads."""
        rows = (
            (t.connective, " / ".join(t.forms), COMPOSITE.join(t.senses), "yes" * t.weak, t.count, self.language)
            for t in self.translations
        )
        LEXICON.write(path, rows)


def lexicon_file(target: StrPath) -> Path:
    """Where a shipped lexicon, or the user's own, lies."""
    return shipped_or_own(target, "lexicon", ".tsv")


def load_lexicon(target: StrPath) -> Lexicon:
    """A shipped lexicon by its language code, or the user's own file."""
    path = lexicon_file(target)
    rows = list(LEXICON.read(path))
    if not rows:
        raise MtconnError(f"{path}: no translations; add a row for each under the header")
    language = next((row["language"].lower() for row in rows if row["language"]), "en")
    return Lexicon(_translations(rows), language)


def _translations(rows: list[SheetRow]) -> Iterator[Translation]:
    first_lines: dict[tuple[str, str], int] = {}
    for row in rows:
        translation = _translation(row)
        for form in translation.forms:
            if (first := first_lines.setdefault((translation.connective, form), row.line)) != row.line:
                raise row.error(f"{form!r} is on line {first} too; keep one row, with / between its senses")
        yield translation


def _translation(row: SheetRow) -> Translation:
    connective = " ".join(row["connective"].lower().split())
    if connective not in AMBIGUOUS.connectives:
        raise row.error(f"unknown connective {connective!r}; use one of {', '.join(AMBIGUOUS.connectives)}")
    forms = tuple(" ".join(plain_words(" ".join(form.split()))) for form in row["translation"].split("/"))
    if not all(map(_FORM.fullmatch, forms)):
        raise row.error(f"bad translation {row['translation']!r}; write it as in: si / s' (il)")
    if not (senses := parse_senses(row, "senses")):
        raise row.error("no sense; give one, or several with / between them")
    if row["weak"].lower() not in _FLAGS:
        raise row.error(f"weak is {row['weak']!r}; write yes, or leave it empty")
    count = row.integer("count") if row["count"] else 0
    return Translation(connective, forms, senses, _FLAGS[row["weak"].lower()], count)
