"""From a trained Moses system, or one of its phrase tables, to one that knows mtconn's tags."""

import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from mtconn.classifier.storage import FOLDER_MODEL, model_file, save_model
from mtconn.errors import MtconnError, check_count
from mtconn.io import display
from mtconn.io.lines import StrPath
from mtconn.io.outputs import is_stream, protect_inputs, real_path, write_folder, write_lines
from mtconn.io.workers import Workers
from phrase_table_tools import system
from phrase_table_tools.binarising import Binariser
from phrase_table_tools.entries import Columns, Factors, Layout, check_columns, column_by_table
from phrase_table_tools.fallback import add_one_word_entries
from phrase_table_tools.moses_ini import Feature, MosesIni, check_readable
from phrase_table_tools.origin import SUMMARY, note_folder
from phrase_table_tools.phrase_table import PhraseTable
from phrase_table_tools.plan import make_plan
from phrase_table_tools.preparation import record_preparation
from phrase_table_tools.reordering import KeyedTable, rewrite_reordering
from phrase_table_tools.rules import Rules, may_carry_a_tag
from phrase_table_tools.table_file import TableFile


@dataclass
class RewriteSummary:
    """How many new entries hold each connective with each tag. One with two tagged words counts under both."""

    added: Counter[tuple[str, str]]

    def __str__(self) -> str:
        rows = [(connective, tag, count) for (connective, tag), count in sorted(self.added.items())]
        return display.table(["connective", "tag", "entries added"], rows)


def rewrite_table(
    source: StrPath,
    output: StrPath,
    *,
    target: StrPath | None = None,
    method: str = "reweight",
    probability_column: int | None = None,
    model: StrPath | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> RewriteSummary:
    """Add tagged entries to one phrase table: for what `model` can write, or else for the default tags.

    `target` names a lexicon: by default the model's own, or else that of the table's language.
    `probability_column` is the 1-based place of p(e|f). The result is the same for any `jobs` or `scheduler`.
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
        return RewriteSummary(table.write(output))


def rewrite_model(
    moses_ini: StrPath,
    folder: StrPath,
    *,
    target: StrPath | None = None,
    method: str = "reweight",
    probability_column: Columns = None,
    lattice: bool = False,
    model: StrPath | None = None,
    binarise: bool = False,
    moses: StrPath | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> RewriteSummary:
    """Write a new folder that Moses runs as it is, and that the tagger takes as its model. See `rewrite_table`.

    `probability_column` can also map the names of tables to places. With `lattice`, the result reads
    `mtconn-tag --format lattice`. `binarise` runs the tools of the Moses at `moses`, MOSES_ROOT or on PATH.
    """
    check_columns(probability_column)
    if moses and not binarise:
        raise MtconnError("--moses only says where the tools for --binarise are; add --binarise, or leave it out")
    workers = Workers(jobs, scheduler)
    final = real_path(folder)
    check_readable(final)
    ini = MosesIni(moses_ini)
    if lattice:
        system.take_lattices(ini)
    # The folder must be new or empty, so no input is in danger.
    with write_folder(final) as draft, _scratch(draft) as scratch:
        opened = _open_phrase_tables(ini, probability_column, scratch)
        binariser = Binariser(moses, ini, opened, scratch) if binarise else None
        rules, stored_model = make_plan(model, target, method, *opened[0][1:])
        tables = [(feature, PhraseTable(file, layout, rules, scratch)) for feature, file, layout in opened]
        new_folder = _NewFolder(ini, tables, rules, draft, final, scratch)
        summary = new_folder.fill(workers, binariser)
        save_model(stored_model, draft / FOLDER_MODEL)
    return summary


@dataclass
class _NewFolder:
    ini: MosesIni
    tables: list[tuple[Feature, PhraseTable]]
    rules: Rules
    draft: Path
    final: Path
    scratch: Path

    def fill(self, workers: Workers, binariser: Binariser | None) -> RewriteSummary:
        features, tables = [feature for feature, _ in self.tables], [table for _, table in self.tables]
        reorderings = system.reordering_tables(self.ini)
        paths = [[tables[index] for index in path] for path in system.decoding_paths(self.ini, features)]
        self.ini.relocate(self.draft, self.final, [*features, *(feature for feature, _ in reorderings)])
        system.warn_of_other_features(self.ini)

        for table in tables:
            table.draft(workers)
        add_one_word_entries(paths, self.rules)
        summary = RewriteSummary(Counter())
        for number, (feature, table) in enumerate(self.tables):
            file = self._numbered("phrase-table", number)
            summary.added += table.write(file)
            self._name(feature, binariser.phrase_table(file, feature, table.layout) if binariser else file)
        for number, (feature, path) in enumerate(reorderings):
            file = self._numbered("reordering-table", number)
            factors = system.factors_of(self.ini, feature, "input-factor")
            concerns = partial(may_carry_a_tag, self.rules.carriers, factors)
            rewrite_reordering(TableFile(path, 1, self.scratch), file, self._keyed(feature), concerns, self.scratch)
            self._name(feature, binariser.reordering_table(file) if binariser else file)
        record_preparation(self.ini, self.draft)
        write_lines(self.draft / SUMMARY, [str(summary)])
        note_folder(self.ini, self.draft, self.final)
        self.ini.save(self.draft / "moses.ini")
        return summary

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


def _open_phrase_tables(ini: MosesIni, columns: Columns, scratch: Path) -> list[tuple[Feature, TableFile, Layout]]:
    files = [(feature, TableFile(path, 2, scratch)) for feature, path in system.phrase_tables(ini)]
    column_of = column_by_table(columns, {feature.name: file.first_entry() for feature, file in files})
    opened = []
    for feature, file in files:
        source, target = (system.factors_of(ini, feature, option) for option in ("input-factor", "output-factor"))
        opened.append((feature, file, file.layout(column_of.get(feature.name), source, target)))
    return opened


@contextmanager
def _scratch(parent: Path | None) -> Iterator[Path]:
    """Temporary files can be as large as the table, so they go beside the output where that is possible."""
    with tempfile.TemporaryDirectory(prefix=".mtconn-", dir=parent) as name:
        yield Path(name)
