"""From a trained Moses system, or one of its phrase tables, to one that knows mtconn's tags."""

import logging
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from mtconn.classifier.storage import FOLDER_MODEL, model_file, save_model
from mtconn.errors import MtconnError, bad_line, check_count, describe
from mtconn.io import display
from mtconn.io.lines import StrPath
from mtconn.io.outputs import is_stream, protect_inputs, real_path, write_folder, write_lines
from mtconn.io.workers import Workers
from mtconn.text.conventions import Conventions, truecase_models
from phrase_table_tools import system
from phrase_table_tools.asking import Asker
from phrase_table_tools.binarising import Binariser
from phrase_table_tools.entries import Columns, Factors, Layout, check_columns, column_by_table
from phrase_table_tools.excerpt import Excerpt
from phrase_table_tools.fallback import add_last_resort, add_one_word_entries
from phrase_table_tools.moses_ini import Feature, MosesIni, check_readable
from phrase_table_tools.origin import SUMMARY, note_folder, tagged_folder
from phrase_table_tools.overlay import add_overlay, default_scores, notes_on
from phrase_table_tools.phrase_table import PhraseTable
from phrase_table_tools.plan import make_plan
from phrase_table_tools.reordering import KeyedTable, reordering_excerpt, rewrite_reordering
from phrase_table_tools.rules import Rules, may_carry_a_tag
from phrase_table_tools.table_file import TableFile, rereadable

log = logging.getLogger(__name__)
# Their entries are drawn from a corpus at each look-up, with scores of their own.
_SAMPLED_TABLES = ("Mmsapt", "PhraseDictionaryBitextSampling")


@dataclass
class RewriteSummary:
    """How many new entries hold each connective with each tag. One with two tagged words counts under both."""

    added: Counter[tuple[str, str]]

    def __str__(self) -> str:
        counts: dict[str, list[str]] = {}
        for (connective, tag), count in sorted(self.added.items()):
            counts.setdefault(connective, []).append(f"{tag} {count:,}")
        return display.table(["connective", "entries added"], [(word, ", ".join(own)) for word, own in counts.items()])


def rewrite_table(
    source: StrPath,
    output: StrPath,
    *,
    target: StrPath | None = None,
    method: str = "reweight",
    probability_column: int | None = None,
    model: StrPath | None = None,
    overlay: bool = False,
    jobs: int = 1,
    scheduler: str | None = None,
) -> RewriteSummary:
    """Add tagged entries to one phrase table: for what `model` can write, or else for the default tags.

    `target` names a lexicon: by default the model's own, or else that of the table's language.
    `probability_column` is the 1-based place of p(e|f). The result is the same for any `jobs` or `scheduler`.
    An `overlay` holds only the tagged entries, for Moses to load beside the original.
    """
    if probability_column is not None:
        check_count("probability_column", probability_column)
    workers = Workers(jobs, scheduler)
    protect_inputs([output], [source, target, model and model_file(model)])
    # Nothing can be written beside a stream such as /dev/stdout.
    beside = None if is_stream(output) or not real_path(output).parent.is_dir() else real_path(output).parent
    with _scratch(beside) as scratch:
        file = TableFile(source, 2, scratch)
        layout = file.layout(probability_column, Factors(), Factors())
        rules, _ = make_plan(model, target, method, file, layout)
        table = PhraseTable(file, layout, rules, scratch)
        table.draft(workers)
        add_one_word_entries([[table]], rules)
        if layout.has_source_factors:
            problem = "is factored, so alone it cannot know a tag with unseen factors; rewrite its moses.ini"
            log.warning("warning: %s %s", describe(source), problem)
        return RewriteSummary(table.write(output, overlay))


def rewrite_model(
    moses_ini: StrPath,
    folder: StrPath,
    *,
    target: StrPath | None = None,
    method: str = "reweight",
    probability_column: Columns = None,
    lattice: bool = False,
    model: StrPath | None = None,
    overlay: bool = False,
    text_tables: StrPath | None = None,
    corpus: StrPath | None = None,
    binarise: bool = False,
    moses: StrPath | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> RewriteSummary:
    """Write a new folder that Moses runs as it is, and that the tagger takes as its model. See `rewrite_table`.

    `probability_column` can also map the names of tables to places. With `lattice`, the result reads
    `mtconn-tag --format lattice`. `binarise` runs the tools of the Moses at `moses`, MOSES_ROOT or on PATH.
    A binarised model always gets an `overlay`. Its entries come from the model `text_tables`, or else the binary
    tables are asked for the phrases of the source text `corpus`.
    """
    check_columns(probability_column)
    workers = Workers(jobs, scheduler)
    final = real_path(folder)
    check_readable(final)
    ini = MosesIni(moses_ini)
    phrases, reorderings = system.word_tables(ini, text_tables)
    is_binarised = any(ini.is_binarised(feature) for feature, _ in phrases + reorderings)
    _check_sources(ini, phrases, is_binarised, text_tables, corpus)
    if moses and not (binarise or is_binarised):
        raise MtconnError("--moses only says where the tools for --binarise are; add --binarise, or leave it out")
    if lattice:
        system.take_lattices(ini)
    # The folder must be new or empty, so no input is in danger.
    with write_folder(final) as draft, _scratch(draft) as scratch:
        askers = {each.name: Asker(ini, each, moses, scratch) for each, file in phrases + reorderings if not file}
        corpus = rereadable(corpus, scratch) if corpus and askers else None
        files = [
            TableFile(path, 2, scratch) if path else Excerpt(ini, feature, askers[feature.name], corpus or "", scratch)
            for feature, path in phrases
        ]
        features = [feature for feature, _ in phrases]
        layouts = _layouts(ini, features, files, probability_column)
        rules, stored_model = make_plan(model, target, method, files[0], layouts[0])
        tables = [PhraseTable(file, layout, rules, scratch) for file, layout in zip(files, layouts, strict=True)]
        paths = [[tables[index] for index in path] for path in system.decoding_paths(ini, features)]
        overlay = overlay or is_binarised
        new = _NewFolder(ini, list(zip(features, tables, strict=True)), reorderings, overlay, draft, final, scratch)
        binariser = Binariser(moses, ini, new.phrase_tables, scratch) if binarise else None
        if not system.reads_words_alone(ini):
            add_last_resort(ini, rules, layouts[0], draft, final)
        system.warn_of_other_features(ini)
        for table in tables:
            if isinstance(table.file, Excerpt):
                table.file.fill(rules, table.layout)
            table.draft(workers)
        add_one_word_entries(paths, rules)
        save_model(stored_model, draft / FOLDER_MODEL)
        return new.fill(rules, askers, binariser)


def _check_sources(
    ini: MosesIni, phrases: system.Tables, is_binarised: bool, text_tables: StrPath | None, corpus: StrPath | None
) -> None:
    if (text_tables or corpus) and not is_binarised:
        log.info("the tables of %s are text, so --text-tables and --corpus are not needed", ini.path)
    if is_binarised and tagged_folder(ini):
        raise MtconnError(f"{ini.path}: its tables are tagged already; give the original model")
    for feature in (feature for feature, file in phrases if not file):
        mend = "give --text-tables with the moses.ini of the text tables that it was made from"
        if ini.parses_a_chart or feature.kind in _SAMPLED_TABLES:
            raise bad_line(ini.path, feature.line, f"this table cannot be asked for its entries; {mend}")
        if not corpus:
            mend += ", or --corpus with source text: the training corpus, or what is to be translated"
            raise bad_line(ini.path, feature.line, f"this table is binarised; {mend}")


@dataclass
class _NewFolder:
    ini: MosesIni
    tables: list[tuple[Feature, PhraseTable]]
    reorderings: system.Tables
    overlay: bool
    draft: Path
    final: Path
    scratch: Path

    def __post_init__(self) -> None:
        """Settle moses.ini, which may be refused, before the long work."""
        originals = [feature for feature, _ in [*self.tables, *self.reorderings]]
        self._truecasers = truecase_models(self.ini.folders())
        self._notes = notes_on(self.ini, originals) if self.overlay else []
        self.ini.relocate(self.draft, self.final, [] if self.overlay else originals)
        # By the name of each original, the feature that loads its new table.
        self._loaders = add_overlay(self.ini, originals) if self.overlay else {each.name: each for each in originals}

    @property
    def phrase_tables(self) -> list[tuple[Feature, TableFile, Layout]]:
        return [(self._loaders[feature.name], table.file, table.layout) for feature, table in self.tables]

    def fill(self, rules: Rules, askers: dict[str, Asker], binariser: Binariser | None) -> RewriteSummary:
        summary = RewriteSummary(Counter())
        for number, (feature, table) in enumerate(self.tables):
            file, loader = self._numbered("phrase-table", number), self._loaders[feature.name]
            summary.added += table.write(file, self.overlay)
            self._name(loader, binariser.phrase_table(file, loader, table.layout) if binariser else file)
        for number, (feature, path) in enumerate(self.reorderings):
            file, keyed = self._numbered("reordering-table", number), list(self._keyed(feature))
            if path:
                original = TableFile(path, 1, self.scratch)
            else:
                original = reordering_excerpt(askers[feature.name], feature, keyed, self.scratch)
            concerns = partial(may_carry_a_tag, rules.carriers, system.factors_of(self.ini, feature, "input-factor"))
            defaults = default_scores(self.ini, feature) if self.overlay else []
            rewrite_reordering(original, file, keyed, concerns, self.scratch, self.overlay, defaults)
            self._name(self._loaders[feature.name], binariser.reordering_table(file) if binariser else file)
        self._record_preparation()
        write_lines(self.draft / SUMMARY, [str(summary)])
        self.ini.prepend(self._notes)
        note_folder(self.ini, self.draft, self.final)
        self.ini.save(self.draft / "moses.ini")
        return summary

    def _record_preparation(self) -> None:
        """Text must be prepared for a rewritten folder as for its original."""
        for truecaser in self._truecasers:
            shutil.copyfile(truecaser, self.draft / truecaser.name)
        files = [table.file for _, table in self.tables]
        if isinstance(files[0], Excerpt):
            files[0].conventions.save(self.draft)
        else:
            Conventions.of_tables([Path(file.path) for file in files]).save(self.draft)

    def _keyed(self, reordering: Feature) -> Iterator[KeyedTable]:
        """The phrase tables that have every factor on which a reordering table is keyed."""
        for feature, table in self.tables:
            source = system.factor_places(self.ini, feature, reordering, "input-factor")
            target = system.factor_places(self.ini, feature, reordering, "output-factor")
            if source and target:
                yield KeyedTable(table, source, target)

    def _numbered(self, stem: str, number: int) -> Path:
        return self.draft / (f"{stem}.{number}.gz" if number else f"{stem}.gz")

    def _name(self, feature: Feature, file: Path) -> None:
        feature.options["path"] = str(self.final / file.name)


def _layouts(ini: MosesIni, features: list[Feature], files: list[TableFile], columns: Columns) -> list[Layout]:
    tables = list(zip(features, files, strict=True))
    column_of = column_by_table(columns, {feature.name: file.first_entry() for feature, file in tables})
    layouts = []
    for feature, file in tables:
        source, target = (system.factors_of(ini, feature, option) for option in ("input-factor", "output-factor"))
        layouts.append(file.layout(column_of.get(feature.name), source, target))
    return layouts


@contextmanager
def _scratch(parent: Path | None) -> Iterator[Path]:
    """Temporary files can be as large as the table, so they go beside the output where that is possible."""
    with tempfile.TemporaryDirectory(prefix=".mtconn-", dir=parent) as name:
        yield Path(name)
