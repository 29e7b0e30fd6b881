"""A language pair's dictionary: each connective's translations, and how well each goes with each tag.

A person writes one as a sheet, or `mtconn-learn` counts one in a corpus. Both are used alike.
"""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtconn.errors import MtconnError
from mtconn.io.lines import DATA, StrPath, is_path, shipped_file, shipped_or_own
from mtconn.io.sheets import SheetFormat, SheetRow
from mtconn.text.connectives import AMBIGUOUS, PDTB100, ConnectiveSpan, Inventory, PhraseFinder
from mtconn.text.languages import DEFAULT_TARGET, LanguagePair, language_code, likely_language
from mtconn.text.links import Links
from mtconn.text.tags import (
    COMPOSITE,
    STANDARD_SENSES,
    SenseReader,
    TagSet,
    default_tag_set,
    frame_of,
    framed_tag_set,
    sheet_notes,
    source_language,
)
from mtconn.text.tokens import as_listed
from mtconn.text.words import allows_elision, listed_words, word_rows

# In place of a translation: every one that is not listed, and none at all.
UNLISTED = "*"
# Version 2 adds `weights` and `verb`.
LEXICON = SheetFormat(
    "lexicon",
    2,
    columns=("connective", "translation", "senses", "weak", "count", "language", "inflects", "weights", "verb"),
    required=("connective", "translation", "senses"),
)
_FORM = re.compile(r"([^()]+)(?:\(([^() ]+)\))?")
_WEIGHT = re.compile(r"([^\s=]+)(?:=([01]|1[.,]0+|0?[.,][0-9]+))?")
# Tokenised text never has a comma on a word, so this is a list and would match nothing.
_LIST_IN_A_CELL = re.compile(r"[^\W\d][,;，、；]|\|")
_FLAGS = {"": False, "no": False, "false": False, "0": False, "yes": True, "true": True, "1": True}
_MISSPELLING_SIMILARITY = 0.8
# The decoder picks the verb after *bien que* as if any conjunction stood there, unless one entry holds both.
# So such a translation weighs this little in an entry that ends before a subject and a verb could.
_OPEN_VERB_WEIGHT = 0.1
_WORDS_UP_TO_THE_VERB = 2
# *Tout en* is right only before a participle. Without one it is a last resort, like any other translation.
LAST_RESORT = 1e-4
# Beside a preferred translation, the others weigh so little that Moses takes one only if it must.
_NOT_PREFERRED = 1e-12
# A translation of this weight or more is one that Moses is offered where the table has none.
_OFFERED = 0.5


@dataclass(frozen=True)
class Translation:
    """One way to translate a connective.

    `forms` are its spellings, the usual one first; `s' (il)` is `s'` where `il` follows.
    A `weak` one is common in other uses, so it needs better evidence.
    One that `inflects` needs a special form of the next verb, as *bien que* needs the subjunctive.
    The tags of its `senses` share a weight of 1. `weights` gives other tags some, or overrules that. A weight of 0
    says that it suits the tag, but that Moses is not to write it.
    `verb` has the endings of the verb that it governs: *-ant* after *tout en*.
    """

    connective: str
    forms: tuple[str, ...]
    senses: tuple[str, ...] = ()
    weak: bool = False
    count: int = 0
    inflects: bool = False
    weights: Mapping[str, float] = field(default_factory=dict, compare=False)
    verb: tuple[str, ...] = ()

    @property
    def sense(self) -> str | None:
        return self.senses[0] if len(self.senses) == 1 else None

    @property
    def free_forms(self) -> list[str]:
        """The spellings that need no particular word after them."""
        return [form for form in self.forms if "(" not in form]

    def weights_in(self, tag_set: TagSet) -> dict[str, float]:
        tags = (tag_set.tag_for(self.connective, sense) for sense in self.senses)
        return {tag: 1 / len(self.senses) for tag in tags if tag} | dict(self.weights)

    def verb_in(self, words: Sequence[str], language: str | None) -> int | None:
        """The place of the verb that it governs, if these words start with one. A clitic may come first."""
        place = 1 if words and words[0] in listed_words(language, "clitic") else 0
        return place if place < len(words) and words[place].endswith(self.verb) else None

    def spelling_before(self, word: str, language: str | None) -> str:
        """*avant d'* before a vowel, and *avant de* before anything else."""
        is_elided = allows_elision(language, word)
        forms = self.free_forms or self.forms
        fitting = (form for form in forms if form.endswith("'") == is_elided)
        return next(fitting, forms[0])


class Hit(NamedTuple):
    """A listed translation at target tokens `start` to `end`. `order` is its place among the connective's."""

    translation: Translation
    start: int
    end: int
    order: int


class Lexicon:
    """Translations between two `languages`. It is empty, and false, for a pair that has none.

    `rows` are those of the sheet that it was read from, if any, so that an error can name its line.
    """

    def __init__(
        self, translations: Iterable[Translation], languages: LanguagePair, rows: Sequence[SheetRow] = ()
    ) -> None:
        self.translations = list(translations)
        self.rows = rows
        self.languages = languages
        self.source_language = languages.source or "en"
        self._listed: dict[str, list[Translation]] = defaultdict(list)
        self._unlisted: dict[str, Mapping[str, float]] = {}
        for translation in self.translations:
            if translation.forms == (UNLISTED,):
                self._unlisted[translation.connective] = translation.weights
            else:
                self._listed[translation.connective].append(translation)
        self._finders = {connective: _finder(own) for connective, own in self._listed.items()}

    def __bool__(self) -> bool:
        return bool(self.translations)

    def required(self) -> "Lexicon":
        if self:
            return self
        if self.languages.target == self.source_language:
            raise MtconnError(
                f"the target language is {self.source_language}, which the source should be; "
                "swap the two sides, or give the right --target"
            )
        raise MtconnError(
            f"no lexicon translates {self.languages}; give a lexicon file as --target, "
            "or a model that mtconn-learn made for these languages"
        )

    def refuse_misspelt_tags(self, own_tags: Collection[str]) -> None:
        """Refuse a weight for a near miss of one of a model's tags, such as `CAUSE-CLASE`: it would count for nothing.

        A quite different tag is accepted, because the lexicon may serve another model too.
        """
        for row in self.rows:
            for tag in _weights(row):
                if tag in own_tags or tag in STANDARD_SENSES or frame_of(tag):
                    continue
                if nearest := get_close_matches(tag, sorted(own_tags), n=1, cutoff=_MISSPELLING_SIMILARITY):
                    raise row.error(f"unknown tag {tag}; write {nearest[0]}, the nearest known one")

    @cached_property
    def senses(self) -> dict[str, list[str]]:
        """The senses of each word that has any. Words with weights alone are for a model that has their tags."""
        senses = {}
        for connective, translations in self._listed.items():
            if own := {sense for each in translations for sense in each.senses}:
                senses[connective] = sorted(own)
        return senses

    @cached_property
    def inventory(self) -> Inventory:
        """The connectives to look for. In English those of the papers are among them, listed or not."""
        standard = AMBIGUOUS.connectives if self.source_language == "en" else ()
        return Inventory([*standard, *self.senses], self.source_language)

    @cached_property
    def tag_set(self) -> TagSet:
        return default_tag_set(self.source_language).extended(self.senses)

    def hits(self, connective: str, words: Sequence[str]) -> list[Hit]:
        """Every listed translation of a connective among a target sentence's `plain_words`."""
        if connective not in self._finders:
            return []
        listed = self._listed[connective]
        found = self._finders[connective].find(words)
        return [Hit(listed[order], start, end - context, order) for start, end, (order, context) in found]

    def weights(
        self, tag_set: TagSet, span: ConnectiveSpan, target: Sequence[str], links: Links, rank: int = 0
    ) -> Mapping[str, float]:
        """The tags that a connective can take where its phrase is translated as `target`, each with a weight.

        Without links, the translations of a repeated connective are taken to keep its order:
        `rank` counts its earlier uses in the phrase.
        """
        hits = self.hits(span.connective, target)
        hit = linked_hit(hits, span.linked(links)) if links else _hit_by_order(hits, rank)
        if hit is None:
            return self._unlisted.get(span.connective, {})
        if _is_said_twice(hit, hits, span, links):
            return {}
        weights = hit.translation.weights_in(tag_set)
        if hit.translation.verb:
            weights |= _weights_by_verb(hit, span, target, links, self.languages.target)
        if hit.translation.inflects and len(target) - hit.end < _WORDS_UP_TO_THE_VERB:
            return {tag: weight * _OPEN_VERB_WEIGHT for tag, weight in weights.items()}
        return weights

    def options(self, connective: str, tag: str) -> list[Translation]:
        """A tag's own translations that can stand anywhere, the commonest first."""
        fitting = []
        for each in self._listed.get(connective, ()):
            has_sense = any(self.tag_set.tag_for(connective, sense) == tag for sense in each.senses)
            weight = each.weights.get(tag, 1 if has_sense else 0)
            if weight >= _OFFERED and each.free_forms:
                fitting.append(each)
        return sorted(fitting, key=lambda translation: -translation.count)

    def weighted(self, tag_set: TagSet) -> set[tuple[str, str]]:
        """The connectives and tags for which it has a translation."""
        pairs = set()
        for each in chain.from_iterable(self._listed.values()):
            weights = each.weights_in(tag_set)
            pairs |= {(each.connective, tag) for tag in weights if weights[tag]}
        return pairs

    def has_preference(self, connective: str, tag: str) -> bool:
        """Whether `preferring` has put one of its translations before the others, or it has no other."""
        weights = [each.weights.get(tag, 0) for each in self._listed.get(connective, ())]
        return weights.count(1) == 1 and sum(weight > _NOT_PREFERRED for weight in weights) == 1

    def withholds(self, connective: str, tag: str, target: Sequence[str]) -> bool:
        """Whether some words hold a translation that Moses is never to write for a tag."""
        return any(hit.translation.weights.get(tag) == 0 for hit in self.hits(connective, target))

    def listing(self, connective: str, form: str) -> Translation | None:
        """The translation that has this spelling."""
        return next((each for each in self._listed.get(connective, ()) if form in each.forms), None)

    def preferring(self, connective: str, form: str, tags: Sequence[str], tag_set: TagSet) -> "Lexicon":
        """A lexicon in which one translation comes before all others under some tags."""
        preferred = self.listing(connective, form) or self._new_translation(connective, form)
        translations = []
        for each in dict.fromkeys([*self.translations, preferred]):
            if each == preferred:
                each = replace(each, weights={**each.weights, **dict.fromkeys(tags, 1.0)})
            elif each.connective == connective:
                weights = each.weights_in(tag_set)
                lowered = {tag: weights[tag] * _NOT_PREFERRED for tag in tags if tag in weights}
                each = replace(each, weights={**each.weights, **lowered})
            translations.append(each)
        return Lexicon(translations, self.languages)

    def without(self, connective: str, form: str, tags: Sequence[str]) -> "Lexicon":
        """A lexicon that never offers one translation under some tags."""
        banned = self.listing(connective, form) or self._new_translation(connective, form)
        open_tags = self._unlisted.get(connective, {})
        # A weight of 0 says that a translation suits its tag, so only the tags that offered it get one.
        offered = [tag for tag in tags if tag in (*banned.senses, *banned.weights, *open_tags)]
        withheld = replace(banned, weights={**banned.weights, **dict.fromkeys(offered or tags, 0.0)})
        translations = dict.fromkeys([*self.translations, banned])
        return Lexicon([withheld if each == banned else each for each in translations], self.languages)

    def _new_translation(self, connective: str, form: str) -> Translation:
        """It gets the elided spelling of its last word too: *vu que* and *vu qu'*."""
        *start, last_word = form.split()
        endings = [last_word]
        for row in word_rows(self.languages.target, "elided"):
            if last_word in row.full:
                endings.append(row.word)
            elif last_word == row.word:
                endings = [*row.full, last_word]
        return Translation(connective, tuple(" ".join([*start, ending]) for ending in endings))

    def notes(self) -> list[str]:
        return sheet_notes(self.source_language, chain.from_iterable(self.senses.values()))

    def save(self, path: StrPath) -> None:
        LEXICON.write(path, map(self._cells, self.translations), self.notes())

    def _cells(self, translation: Translation) -> tuple[object, ...]:
        return (
            translation.connective,
            " / ".join(translation.forms),
            COMPOSITE.join(translation.senses),
            "yes" if translation.weak else "",
            translation.count,
            self.languages.target or "",
            "yes" if translation.inflects else "",
            " ".join(_shown_weight(tag, weight) for tag, weight in translation.weights.items()),
            " / ".join(translation.verb),
        )


def _shown_weight(tag: str, weight: float) -> str:
    return tag if weight == 1 else f"{tag}={np.format_float_positional(weight, 6, fractional=False, trim='-')}"


def linked_hit(hits: Sequence[Hit], linked: Sequence[int]) -> Hit | None:
    """The translation that holds most of these target positions. A weak one loses, and so does a later one a tie."""
    touched = [hit for hit in hits for position in linked if hit.start <= position < hit.end]
    if len(touched) < 2:
        return touched[0] if touched else None
    return max(touched, key=lambda hit: (not hit.translation.weak, touched.count(hit), -hit.order))


def _weights_by_verb(
    hit: Hit, span: ConnectiveSpan, target: Sequence[str], links: Links, language: str | None
) -> Mapping[str, float]:
    """The weights, in one entry, of a translation that needs a certain verb form after it, such as *tout en*."""
    weights = hit.translation.weights
    offset = hit.translation.verb_in(target[hit.end :], language)
    if offset is None:
        return _weights_without_the_verb(weights, span, links)
    verb = hit.end + offset
    is_translated = any(place == verb and source not in span.positions for source, place in links)
    if links and not is_translated:
        # The entry would add a verb that the source does not have: `while ||| tout en préservant`.
        return dict.fromkeys(weights, 0.0)
    return weights


def _weights_without_the_verb(weights: Mapping[str, float], span: ConnectiveSpan, links: Links) -> dict[str, float]:
    """An entry that lacks the verb is a last resort, since the next entry may not start with the right form.

    There is one exception. In `before we ||| avant de`, the entry covers the subject of the clause as well.
    The next source word is then likely to be the verb, so the entry keeps its weight for the tag of a clause.
    """
    covers_the_subject = any(source >= span.end for source, _ in links)
    result = {}
    for tag, weight in weights.items():
        is_exception = covers_the_subject and frame_of(tag) == "CLAUSE"
        result[tag] = weight if is_exception else weight * LAST_RESORT
    return result


def _is_said_twice(hit: Hit, hits: list[Hit], span: ConnectiveSpan, links: Links) -> bool:
    """Whether the target repeats a translation (`cependant , cependant`) that no other source word is linked to."""
    if not links:
        return False
    for other in hits:
        if other is not hit and other.translation is hit.translation:
            sources = [source for source, target in links if other.start <= target < other.end]
            if all(span.start <= source < span.end for source in sources):
                return True
    return False


def _hit_by_order(hits: list[Hit], rank: int) -> Hit | None:
    strong = [hit for hit in hits if not hit.translation.weak]
    ranked = strong or hits
    return ranked[rank] if rank < len(ranked) else None


def _finder(translations: list[Translation]) -> PhraseFinder[tuple[int, int]]:
    """Finds a translation's place in the list, and the number of words at its end that are only context."""
    phrases = {}
    for order, translation in enumerate(translations):
        for form in translation.forms:
            phrases[form.replace("(", " ").replace(")", "")] = order, form.count("(")
    # A tokeniser that was not told the language cuts as in English: *bien qu 'il*.
    cut_before = {re.sub(r"(?<=\w)' *", " '", phrase).removesuffix(" '"): value for phrase, value in phrases.items()}
    return PhraseFinder(cut_before | phrases)


def choose_lexicon(
    target: StrPath | None, languages: LanguagePair, own: Lexicon | None = None, sample: Iterable[str] = ()
) -> Lexicon:
    """Settle what a job's arguments leave open, and refuse what they contradict.

    `target` is a language tag or a lexicon file, and `own` is the model's lexicon. Where nothing names the target
    language, it is that of the `sample` of target lines, or else French.
    """
    if target is not None and not is_path(target):
        raise MtconnError(f"target is {target!r}; give a language code or a lexicon file")
    code = language_code(target)
    if target is not None and _is_lexicon_file(target):
        lexicon = load_lexicon(target)
        if languages.source not in (None, lexicon.source_language):
            raise MtconnError(
                f"the lexicon {target} translates from {lexicon.source_language}, not from {languages.source}; "
                f"give a lexicon with the line '# source: {languages.source}' above its header"
            )
        return _into(lexicon, languages.target)
    if code and languages.target not in (None, code):
        raise MtconnError(f"the target language is given as both {code} and {languages.target}; give one")
    code = code or languages.target
    if own and (code is None or own.languages.target in (None, code)):
        return _into(own, code)
    code = code or likely_language(sample, DEFAULT_TARGET)
    if languages.source in (None, "en") and shipped_file(code, "lexicon"):
        return load_lexicon(code)
    return Lexicon([], LanguagePair(languages.source or "en", code))


def _is_lexicon_file(target: StrPath) -> bool:
    """Whether a `target` names a file. A shipped language's code never does."""
    code = language_code(target)
    if code is None:
        return True
    return Path(target).is_file() and not shipped_file(code, "lexicon")


def _into(lexicon: Lexicon, target: str | None) -> Lexicon:
    if not target:
        return lexicon
    return Lexicon(lexicon.translations, lexicon.languages._replace(target=target), lexicon.rows)


def load_lexicon(target: StrPath) -> Lexicon:
    path = shipped_or_own(target, "lexicon")
    rows = list(LEXICON.read(path))
    if not rows:
        raise MtconnError(f"{path}: no translations; add a row for each under the header")
    senses = SenseReader()
    translations = [_translation(row, senses) for row in rows]
    first_lines: dict[tuple[str, str], int] = {}
    for row, translation in zip(rows, translations, strict=True):
        for form in translation.forms:
            first_line = first_lines.setdefault((translation.connective, form), row.line)
            if first_line != row.line:
                raise row.error(f"{form!r} is on line {first_line} too; keep one row, with / between its senses")
    source = source_language(rows[0])
    language = _target_language(rows)
    # Version 1 wrote English for a language that the user had not named.
    return Lexicon(translations, LanguagePair(source, None if language == source else language), rows)


def _target_language(rows: list[SheetRow]) -> str | None:
    language = None
    for row in rows:
        own = language_code(row["language"]) or row["language"].lower()
        if own and language and own != language:
            raise row.error(f"the language is {row['language']}, but {language} above; keep one language to a lexicon")
        language = language or own
    return language or None


def _translation(row: SheetRow, sense_reader: SenseReader) -> Translation:
    connective = _connective(row)
    if _LIST_IN_A_CELL.search(row["translation"]):
        raise row.error(f"{row['translation']!r} looks like a list; put / between spellings, or give each a row")
    forms = tuple(map(as_listed, row["translation"].split("/")))
    if not all(map(_FORM.fullmatch, forms)):
        raise row.error(f"bad translation {row['translation']!r}; write it as in: si / s' (il)")
    senses = sense_reader.read(row, "senses")
    if not senses and not row["weights"]:
        raise row.error("no sense; give one, or several with / between them")
    count = row.integer("count") if row["count"] else 0
    verb = tuple(re.findall(r"\w+", row["verb"].lower()))
    return Translation(
        connective, forms, senses, _flag(row, "weak"), count, _flag(row, "inflects"), _weights(row), verb
    )


def _weights(row: SheetRow) -> dict[str, float]:
    weights = {}
    for item in row["weights"].upper().split():
        if not (weight := _WEIGHT.fullmatch(item)):
            raise row.error(f"{item!r} is no weight; write a tag, perhaps with a number up to 1: CAUSE=0.2")
        weights[weight[1]] = float((weight[2] or "1").replace(",", "."))
    return weights


def _flag(row: SheetRow, column: str) -> bool:
    if row[column].lower() not in _FLAGS:
        raise row.error(f"{column} is {row[column]!r}; write yes, or leave it empty")
    return _FLAGS[row[column].lower()]


def _connective(row: SheetRow) -> str:
    cell = row["connective"]
    connective = as_listed(cell)
    if not connective[:1].isalnum() or "/" in cell or "_" in cell or _LIST_IN_A_CELL.search(cell):
        raise row.error(f"{cell!r} is no connective; write one word or phrase of the source language")
    is_declared = connective in row.notes.get("words", "").lower()
    if source_language(row) == "en" and not is_declared and not _is_english(connective):
        known = sorted({*AMBIGUOUS.connectives, *framed_tag_set().connectives})
        if nearest := get_close_matches(connective, known, n=1, cutoff=_MISSPELLING_SIMILARITY):
            mend = f"write that, or declare the word with the line '# words: {connective}' above the header"
            raise row.error(f"{connective!r} looks like a slip for {nearest[0]!r}; {mend}")
    return connective


def _is_english(connective: str) -> bool:
    """Whether it is a listed connective or is made of common words, as *through* is."""
    if connective in PDTB100 or connective in framed_tag_set().senses or connective in AMBIGUOUS.connectives:
        return True
    return _common_words().issuperset(re.findall(r"[^\W\d]+", connective))


@cache
def _common_words() -> frozenset[str]:
    return frozenset(json.loads((DATA / "word-classes.json").read_bytes())["readings"])
