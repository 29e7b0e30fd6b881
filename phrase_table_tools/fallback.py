"""The one-word entry that every tagged token needs: Moses copies an unknown token, tag and all, to its output."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

from mtconn.errors import MtconnError
from mtconn.lexicon.lexicon import Lexicon
from mtconn.text.tags import attach_tag, frame_of
from mtconn.text.tokens import as_word, escape
from phrase_table_tools import system
from phrase_table_tools.entries import Entry, Layout, to_bytes
from phrase_table_tools.moses_ini import MosesIni
from phrase_table_tools.phrase_table import PhraseTable
from phrase_table_tools.rules import Carriers, Mark, Reading, Rules, spellings, tagged_copies
from phrase_table_tools.table_file import write_table

# The tables of one decoding path. Moses translates a phrase only if every table of some path has it.
DecodingPath = Sequence[PhraseTable]
_LISTED_TRANSLATIONS = 3
_LISTED_SCORE = "0.1"
_RARE_SCORE = "0.01"
# *Depuis qu'* is wrong before most words, so the language model must speak for it.
_ELIDED_SHARE = 0.1
_FRAMES_WITH_FEW_FORMS = ("CLAUSE", "PHRASE")
_PHRASE_PENALTY = "2.718"
_LAST_RESORT_FILE = "tagged-words.gz"
# Under its fixed weight of 1, this loses to any entry of the model's own.
_LAST_RESORT_SCORE = "1e-20"


def add_one_word_entries(paths: Sequence[DecodingPath], rules: Rules) -> None:
    """Give the model, not each table, an entry for every tagged token: the untagged word's, else the lexicon's."""
    tables = [table for path in paths for table in path]
    # A glossary may come first, and knows few of the words.
    main, *other_steps = max(paths, key=lambda path: len(path[0].survey.entries_by_token))
    if not (other_steps or main.layout.is_factored or rules.paper):
        _add_missing_forms(main, rules)
        _add_preferred_phrases(main, rules)
    for table in tables:
        for token, mark in _missing(table, rules.carriers, paths):
            _add(table, token, mark, _own_entries(table, token, mark, rules.lexicon))
    for table in tables:
        for token, mark in _missing(table, rules.carriers, paths):
            _add(table, token, mark, _listed_entries(token, mark.tag, rules.lexicon, table.layout))


def add_last_resort(ini: MosesIni, rules: Rules, layout: Layout, draft: Path, final: Path) -> None:
    """A table of tagged words alone, on a path of its own, for a token whose other factors or steps find no entry."""
    # Moses reads lattices on one path only, and its chart decoder looks up every factor in every table.
    if ini.takes_lattices or ini.parses_a_chart:
        raise MtconnError(
            f"{ini.path}: with lattices or hierarchical rules, a factored table would let a tag through; "
            "leave out --lattice, or train with the tag as a factor, from mtconn-corpus --format factor"
        )
    factors = system.output_factors(ini)
    target = [layout.target.delimiter.join(["word"] * len(factors))]
    like = replace(layout, sample=Entry(["word"], target, [_LAST_RESORT_SCORE], ["0-0"]))
    lines = []
    for word, tags in rules.carriers.items():
        for token, tag in product(spellings(word), tags):
            entry = _listed_entries(token, tag, rules.lexicon, like, _LAST_RESORT_SCORE)[0]
            entry.source[0] = attach_tag(token, tag)
            lines.append(entry.line())
    write_table(draft / _LAST_RESORT_FILE, [sorted(lines)])
    options = {"name": "TaggedWords", "num-features": "1", "tuneable": "false", "path": str(final / _LAST_RESORT_FILE)}
    options |= {"input-factor": "0", "output-factor": ",".join(map(str, factors))}
    ini.add_feature("PhraseDictionaryMemory", options)
    ini.extend("weight", ["TaggedWords= 1"])
    system.add_path(ini, [("T", str(len(system.numbered_tables(ini)) - 1))])


def _add_missing_forms(table: PhraseTable, rules: Rules) -> None:
    """A table may lack *après qu'*, or a translation that a user prefers. An entry that it has is better attested."""
    for word, tag in (pair for tag_set in rules.tag_sets for pair in tag_set.pairs):
        is_wanted = frame_of(tag) in _FRAMES_WITH_FEW_FORMS or rules.lexicon.has_preference(word, tag)
        if not is_wanted or " " in word or not table.survey.entries_by_token.get(word):
            continue
        for entry in _listed_entries(word, tag, rules.lexicon, table.layout, _RARE_SCORE):
            for draft in rules.copies(entry, rules.spans([word]), table.layout):
                if draft.tags == to_bytes(f"{word}\t{tag}") and entry.target != [word]:
                    table.add([draft])
                    table.survey.translatable.add(attach_tag(word, tag))


def _add_preferred_phrases(table: PhraseTable, rules: Rules) -> None:
    """The same for a preferred translation of several source words, such as *even though*."""
    for phrase, tag in (pair for tag_set in rules.tag_sets for pair in tag_set.pairs):
        if " " in phrase and rules.lexicon.has_preference(phrase, tag):
            mark = Mark(phrase.count(" "), phrase, tag)
            for entry in _listed_entries(phrase, tag, rules.lexicon, table.layout, _RARE_SCORE):
                table.add(tagged_copies(replace(entry, source=phrase.split()), [Reading((mark,))], table.layout))


def _missing(table: PhraseTable, carriers: Carriers, paths: Sequence[DecodingPath]) -> Iterator[tuple[str, Mark]]:
    """Each token with each tag for which neither this table nor a whole path has a one-word entry yet."""
    # In reverse order, `while` comes before `While`, which is tagged alike.
    tokens = sorted(table.survey.entries_by_token, reverse=True)
    # The other factors of a token that the table never saw cannot be known.
    if not table.layout.has_source_factors:
        tokens += [token for word in carriers for token in spellings(word)]
    for token in tokens:
        for tag, connective in carriers[_word_of(token, table.layout)].items():
            tagged = table.layout.source.with_tag(token, tag)
            on_a_path = any(all(tagged in other.survey.translatable for other in path) for path in paths)
            if not on_a_path and tagged not in table.survey.translatable:
                yield token, Mark(0, connective, tag)


def _own_entries(table: PhraseTable, token: str, mark: Mark, lexicon: Lexicon) -> list[Entry]:
    """The untagged word's entries, but for those that the lexicon forbids."""
    entries = table.survey.entries_by_token.get(token, [])
    plain_words = table.layout.target.plain_words
    return [entry for entry in entries if not lexicon.withholds(mark.connective, mark.tag, plain_words(entry.target))]


def _add(table: PhraseTable, token: str, mark: Mark, entries: list[Entry]) -> None:
    if entries:
        table.add([draft for entry in entries for draft in tagged_copies(entry, [Reading((mark,))], table.layout)])
        table.survey.translatable.add(table.layout.source.with_tag(token, mark.tag))


def _listed_entries(token: str, tag: str, lexicon: Lexicon, layout: Layout, score: str = _LISTED_SCORE) -> list[Entry]:
    """Entries with the lexicon's translations, or else with the word itself, as Moses would copy it."""
    word = _word_of(token, layout)
    options = lexicon.options(word, tag)[:_LISTED_TRANSLATIONS]
    forms = [form for option in options for form in option.free_forms]
    entries = []
    for form in forms or [word]:
        own_score = f"{float(score) * _ELIDED_SHARE:g}" if form.endswith("'") else score
        entries.append(_entry_like_sample(token, escape(form).split(), layout, own_score))
    return entries


def _entry_like_sample(token: str, words: list[str], layout: Layout, score: str) -> Entry:
    sample = layout.sample
    delimiter = layout.target.delimiter
    factors = sample.target[0].count(delimiter) + 1 if sample.target else 1
    source = [token]
    target = [delimiter.join([word] * factors) for word in words]
    if sample.hierarchical:
        source += sample.source[-1:]
        target += sample.target[-1:]
    scores = [own if own == _PHRASE_PENALTY else score for own in sample.scores]
    alignment = " ".join(f"0-{position}" for position in range(len(words)))
    rest = [alignment, "1 1 1", "", ""]
    return Entry(source, target, scores, rest[: len(sample.rest)])


def _word_of(token: str, layout: Layout) -> str:
    return as_word(layout.source.word(token))
