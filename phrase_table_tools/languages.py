"""Catching a table whose languages are not those of the model and the lexicon."""

import logging
from collections.abc import Sequence

from mtconn.errors import MtconnError, describe
from mtconn.spotting.lexicon import Lexicon
from mtconn.text.connective_lists import listed_connectives, listed_languages
from mtconn.text.language_id import identify_language
from phrase_table_tools.entries import split_fields, tokens_of
from phrase_table_tools.phrase_table import PhraseTable

log = logging.getLogger(__name__)

Phrases = list[list[str]]
# If the lexicon knows this much of how a table translates the connectives, the two agree and nothing more is asked.
_CONVINCING_SHARE = 0.2
# A table from another source language cannot reach even this, whatever its target.
_CHANCE_SHARE = 0.05
# One listed translation outweighs a guess at the language of fewer different words than this.
_TELLING_WORDS = 50


def check_languages(tables: Sequence[PhraseTable], lexicon: Lexicon) -> None:
    """Refuse tables that are evidently in other languages, and warn if nothing shows that they are in these."""
    share = max(_listed_share(table, lexicon) for table in tables)
    if share >= _CONVINCING_SHARE:
        return
    name = describe(tables[0].file.name)
    sources, targets = _samples(tables)
    has_connectives = any(table.survey.examples for table in tables)

    if share < _CHANCE_SHARE:
        found = _other_language(sources, lexicon.source_language, doubted=not has_connectives)
        if found:
            raise MtconnError(
                f"{name}: its source language looks like {found}, but the model reads {lexicon.source_language}; "
                "give --model, with a model that mtconn-learn made for these languages"
            )
    # A lexicon that names no language has that of its source.
    if lexicon.language != lexicon.source_language:
        found = _other_language(targets, lexicon.language, doubted=not share)
        if found:
            raise MtconnError(
                f"{name}: its target language looks like {found}, but the lexicon is for {lexicon.language}; "
                "give a lexicon with --target, or --model with a model that mtconn-learn made for these languages"
            )
    if not share and lexicon.translations:
        log.warning("warning: %s has none of the lexicon's translations; check --target and --model", name)


def _listed_share(table: PhraseTable, lexicon: Lexicon) -> float:
    """How much of the probability of the connectives' shortest entries goes to translations that the lexicon lists."""
    listed = total = 0.0
    for connective, entries in table.survey.examples.items():
        for entry in entries:
            probability = table.layout.probability(entry)
            hits = lexicon.hits(connective, table.layout.target.plain_words(entry.target))
            total += probability
            # A weak translation such as `si` is a word of many languages.
            if any(not hit.translation.weak for hit in hits):
                listed += probability
    return listed / total if total else 0.0


def _samples(tables: Sequence[PhraseTable]) -> tuple[Phrases, Phrases]:
    """Source and target phrases: the first of each table, and those that translate the connectives."""
    sources: Phrases = []
    targets: Phrases = []
    for table in tables:
        for _, line in table.file.opening():
            source, target = split_fields(line)[:2]
            sources.append(table.layout.source.plain_words(tokens_of(source)))
            targets.append(table.layout.target.plain_words(tokens_of(target)))
        for entries in table.survey.examples.values():
            targets += [table.layout.target.plain_words(entry.target) for entry in entries]
    return sources, targets


def _other_language(phrases: Phrases, expected: str, doubted: bool) -> str | None:
    """The language of some phrases, if it is evidently not the expected one. A few count only if that is `doubted`."""
    words = sorted({word for phrase in phrases for word in phrase if word.isprintable()})
    if len(words) >= _TELLING_WORDS:
        found = identify_language(words)
    elif doubted:
        found = _language_of_connectives(phrases, expected)
    else:
        return None
    return None if found is None or _same_language(found, expected) else found


def _language_of_connectives(phrases: Phrases, expected: str) -> str:
    """The language whose connectives cover most words of the phrases. The expected one wins a tie."""

    def words_covered(language: str) -> int:
        inventory = listed_connectives(language)
        if inventory is None:
            return 0
        return sum(len(span.positions) for phrase in phrases for span in inventory.find(phrase))

    if expected not in listed_languages():
        return expected
    return max([expected, *listed_languages()], key=words_covered)


def _same_language(code: str, other: str) -> bool:
    """A user may write `pt-BR` or `pt_br`."""
    return code[:2] == other[:2].lower()
