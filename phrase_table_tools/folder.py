"""Filling the folder of a rewritten model: its tables, moses.ini, the tagger's model and a summary."""

import shutil
from collections import Counter
from functools import partial
from pathlib import Path

from mtconn.files.writing import write_lines
from mtconn.processes.workers import Workers
from phrase_table_tools import system
from phrase_table_tools.binarising import Binariser
from phrase_table_tools.carriers import may_carry_a_tag
from phrase_table_tools.columns import Columns, column_by_table
from phrase_table_tools.moses_ini import Feature, MosesIni
from phrase_table_tools.paths import Relocation
from phrase_table_tools.phrase_table import PhraseTable
from phrase_table_tools.plan import Plan
from phrase_table_tools.reordering import KeyedTable, rewrite_reordering
from phrase_table_tools.steps import draft_tables, first_entry, read_layout
from phrase_table_tools.summary import RewriteSummary
from phrase_table_tools.table_file import TableFile


class NewFolder:
    """A folder that is written as `draft` and will be named `final`. Making one runs every quick check."""

    def __init__(self, ini: MosesIni, plan: Plan, columns: Columns, draft: Path, final: Path, scratch: Path) -> None:
        self._ini = ini
        self._plan = plan
        self._draft = draft
        self._final = final
        self._scratch = scratch
        self._tables = self._open_phrase_tables(columns)
        self._reorderings = system.reordering_tables(ini)
        self._paths = system.decoding_paths(ini, [feature for feature, _ in self._tables])
        replaced = [feature for feature, _ in [*self._tables, *self._reorderings]]
        Relocation(ini, draft, final).carry_over(replaced)
        system.warn_of_other_features(ini)

    def fill(self, workers: Workers, binariser: Binariser | None) -> RewriteSummary:
        """Do the long work."""
        from mtconn.classifier.storage import FOLDER_MODEL, save_model

        tables = [table for _, table in self._tables]
        if binariser:
            for table in tables:
                binariser.tool_for(table.layout)
        save_model(self._plan.model_to_store(), self._draft / FOLDER_MODEL)
        paths = [[tables[index] for index in path] for path in self._paths]
        draft_tables(tables, paths, self._plan, workers)
        summary = self._write_phrase_tables(binariser)
        self._write_reordering_tables(binariser)
        self._copy_truecase_models()
        self._ini.save(self._draft / "moses.ini")
        write_lines(self._draft / "summary.md", [str(summary)])
        return summary

    def _open_phrase_tables(self, columns: Columns) -> list[tuple[Feature, PhraseTable]]:
        files = [(feature, TableFile(path, 2, self._scratch)) for feature, path in system.phrase_tables(self._ini)]
        column_of = column_by_table(columns, {feature.name: first_entry(file) for feature, file in files})
        tables = []
        for feature, file in files:
            source = system.factors(self._ini, feature, "input-factor")
            target = system.factors(self._ini, feature, "output-factor")
            layout = read_layout(file, column_of.get(feature.name), source, target)
            tables.append((feature, PhraseTable(file, layout, self._plan.rules, self._scratch)))
        return tables

    def _write_phrase_tables(self, binariser: Binariser | None) -> RewriteSummary:
        summary = RewriteSummary(Counter())
        for number, (feature, table) in enumerate(self._tables):
            file = self._numbered("phrase-table", number)
            summary.added += table.write(file)
            if binariser:
                file = binariser.phrase_table(file, feature, table.layout)
            feature.options["path"] = str(self._final / file.name)
        return summary

    def _write_reordering_tables(self, binariser: Binariser | None) -> None:
        for number, (feature, path) in enumerate(self._reorderings):
            file = self._numbered("reordering-table", number)
            factors = system.factors(self._ini, feature, "input-factor")
            original = TableFile(path, 1, self._scratch)
            concerns = partial(may_carry_a_tag, self._plan.rules.carriers, factors)
            rewrite_reordering(original, file, self._keyed_tables(feature), concerns, self._scratch)
            if binariser:
                file = binariser.reordering_table(file)
            feature.options["path"] = str(self._final / file.name)

    def _copy_truecase_models(self) -> None:
        """Text must be prepared for the new folder as for the old, and mtconn-translate looks beside moses.ini."""
        for file in self._ini.folder.glob("truecase-model*"):
            if file.is_file():
                shutil.copyfile(file, self._draft / file.name)

    def _keyed_tables(self, reordering: Feature) -> list[KeyedTable]:
        """The phrase tables that have every factor on which a reordering table is keyed."""
        keyed = []
        for feature, table in self._tables:
            source = system.factor_places(self._ini, feature, reordering, "input-factor")
            target = system.factor_places(self._ini, feature, reordering, "output-factor")
            if source and target:
                keyed.append(KeyedTable(table, source, target))
        return keyed

    def _numbered(self, stem: str, number: int) -> Path:
        return self._draft / (f"{stem}.{number}.gz" if number else f"{stem}.gz")
