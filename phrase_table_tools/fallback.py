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
from phrase_table_tools.rules import Carriers, Mark, Rules, spellings, tagged_copies
from phrase_table_tools.table_file import write_table

# The tables of one decoding path. Moses translates a phrase only if every table of some path has it.
DecodingPath = Sequence[PhraseTable]
_LISTED_TRANSLATIONS = 3
_LISTED_SCORE = "0.1"
_RARE_SCORE = "0.01"
_FRAMES_WITH_FEW_FORMS = ("CLAUSE", "PHRASE")
_PHRASE_PENALTY = "2.718"
_LAST_RESORT_FILE = "tagged-words.gz"
# Under its fixed weight of 1, this loses to any entry of the model's own.
_LAST_RESORT_SCORE = "1e-20"


def add_one_word_entries(paths: Sequence[DecodingPath], rules: Rules) -> None:
    """Give the model, not each table, an entry for every tagged token: the untagged word's, else the lexicon's."""
    tables = [table for path in paths for table in path]
    if len(paths[0]) == 1 and not tables[0].layout.is_factored and not rules.paper:
        _add_missing_forms(tables[0], rules)
    for table in tables:
        for token, mark in _missing(table, rules.carriers, paths):
            _add(table, token, mark, table.survey.entries_by_token.get(token, []))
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
    """A pruned table may lack *après qu'*, or *même s'*. An entry that it has is better attested, and stays."""
    for word, tag in (pair for tag_set in rules.tag_sets for pair in tag_set.pairs):
        if frame_of(tag) not in _FRAMES_WITH_FEW_FORMS or not table.survey.entries_by_token.get(word):
            continue
        for entry in _listed_entries(word, tag, rules.lexicon, table.layout, _RARE_SCORE):
            for draft in rules.copies(entry, rules.spans([word]), table.layout):
                if draft.endswith(to_bytes(f"\t{word}\t{tag}")) and entry.target != [word]:
                    table.add([draft])
                    table.survey.translatable.add(attach_tag(word, tag))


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


def _add(table: PhraseTable, token: str, mark: Mark, entries: list[Entry]) -> None:
    if entries:
        table.add([draft for entry in entries for draft in tagged_copies(entry, [((mark,), 1.0)], table.layout)])
        table.survey.translatable.add(table.layout.source.with_tag(token, mark.tag))


def _listed_entries(token: str, tag: str, lexicon: Lexicon, layout: Layout, score: str = _LISTED_SCORE) -> list[Entry]:
    """Entries with the lexicon's translations, or else with the word itself, as Moses would copy it."""
    word = _word_of(token, layout)
    options = lexicon.options(word, tag)[:_LISTED_TRANSLATIONS]
    forms = [form for option in options for form in option.free_forms]
    return [_entry_like_sample(token, escape(form).split(), layout, score) for form in forms or [word]]


def _entry_like_sample(token: str, words: list[str], layout: Layout, score: str) -> Entry:
    sample, delimiter = layout.sample, layout.target.delimiter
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
