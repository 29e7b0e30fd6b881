"""The tables and the moses.ini of a rewritten folder."""

import logging
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from mtconn.classifier.model import Model
from mtconn.errors import MtconnError, bad_line
from mtconn.io.lines import StrPath
from mtconn.io.workers import Workers
from mtconn.text.conventions import Conventions, truecase_models
from phrase_table_tools import system
from phrase_table_tools.asking import Asker
from phrase_table_tools.binarising import Binariser
from phrase_table_tools.entries import column_by_table
from phrase_table_tools.excerpt import Excerpt, check_made_from
from phrase_table_tools.fallback import add_last_resort, add_one_word_entries
from phrase_table_tools.folder import FolderRecord
from phrase_table_tools.moses_ini import Feature, MosesIni
from phrase_table_tools.origin import note_folder, tagged_folder
from phrase_table_tools.overlay import add_overlay, default_scores, notes_on
from phrase_table_tools.phrase_table import PhraseTable
from phrase_table_tools.plan import make_plan
from phrase_table_tools.programs import find_program
from phrase_table_tools.reordering import KeyedTable, reordering_excerpt, rewrite_reordering
from phrase_table_tools.request import Request
from phrase_table_tools.rules import may_carry_a_tag
from phrase_table_tools.table_file import TableFile, rereadable
from phrase_table_tools.verifying import verify_folder

log = logging.getLogger(__name__)
# Their entries are drawn from a corpus at each look-up, with scores of their own.
_SAMPLED_TABLES = ("Mmsapt", "PhraseDictionaryBitextSampling")


@dataclass
class _Phrases:
    """A phrase table, with its line of the original moses.ini."""

    feature: Feature
    table: PhraseTable


class NewSystem:
    """The constructor makes every check that is quick. `write` then does the long work."""

    def __init__(self, request: Request, moses: StrPath | None, draft: Path, scratch: Path) -> None:
        self._request = request
        self._draft = draft
        self._scratch = scratch
        ini = MosesIni(request.moses_ini)
        self._ini = ini
        self._decoder = _checking_decoder(moses, request.binarise)
        phrases, self._reorderings = system.word_tables(ini, request.text_tables)
        originals = [feature for feature, _ in [*phrases, *self._reorderings]]
        binarised = [feature for feature in originals if ini.is_binarised(feature)]
        self._check_sources(phrases, bool(binarised))
        self._is_overlay = request.overlay or bool(binarised)
        self._askers = {feature.name: Asker(ini, feature, moses, scratch) for feature in binarised}
        if request.lattice:
            system.take_lattices(ini)
        self._read_tables(phrases)
        self._paths = system.decoding_paths(ini, [each.feature for each in self._phrases])

        self._truecasers = truecase_models(ini.folders())
        self._notes = notes_on(ini, originals) if self._is_overlay else []
        self._loaders = self._add_loaders(originals)
        self._binariser = None
        if request.binarise:
            tables = [(self._loaders[each.feature.name], each.table.file, each.table.layout) for each in self._phrases]
            self._binariser = Binariser(moses, ini, tables, scratch)
        if not system.reads_words_alone(ini):
            add_last_resort(ini, self._plan.rules, self._main.layout, draft, request.folder)
        system.warn_of_other_features(ini)

    def write(self, workers: Workers) -> tuple[Model, FolderRecord]:
        """The model that tags for the new tables, and a record that still lacks its files."""
        rules, model = self._plan
        digest = self._request.tables_digest(model.rules)
        for each in self._phrases:
            self._draft_entries(each, workers)
        tables = [each.table for each in self._phrases]
        add_one_word_entries([[tables[index] for index in path] for path in self._paths], rules)
        added: Counter[tuple[str, str]] = Counter()
        for number, each in enumerate(self._phrases):
            added += self._write_phrases(each, _numbered("phrase-table", number))
        for number, (feature, path) in enumerate(self._reorderings):
            self._write_reordering(feature, path, _numbered("reordering-table", number))
        self._record_preparation()
        self._ini.prepend(self._notes)
        note_folder(self._ini, self._request.folder, digest)
        self._ini.save(self._draft / "moses.ini")
        if self._decoder:
            self._verify(self._decoder)
        return model, FolderRecord(digest, {}, [(*pair, count) for pair, count in sorted(added.items())])

    def _add_loaders(self, originals: list[Feature]) -> dict[str, Feature]:
        """By the name of each original table, the feature that is to load its new one."""
        if self._is_overlay:
            self._ini.relocate(self._draft, self._request.folder, replaced=[])
            return add_overlay(self._ini, originals)
        self._ini.relocate(self._draft, self._request.folder, replaced=originals)
        return {feature.name: feature for feature in originals}

    def _check_sources(self, phrases: system.Tables, is_binarised: bool) -> None:
        ini = self._ini
        if (self._request.text_tables or self._request.corpus) and not is_binarised:
            log.info("the tables of %s are text, so --text-tables and --corpus are not needed", ini.path)
        if is_binarised and tagged_folder(ini):
            raise MtconnError(f"{ini.path}: its tables are tagged already; give the original model")
        without_text = [feature for feature, file in phrases if not file]
        for feature in without_text:
            mend = "give --text-tables with the moses.ini of the text tables that it was made from"
            if ini.parses_a_chart or feature.kind in _SAMPLED_TABLES:
                raise bad_line(ini.path, feature.line, f"this table cannot be asked for its entries; {mend}")
            if not self._request.corpus:
                mend += ", or --corpus with source text: the training corpus, or what is to be translated"
                raise bad_line(ini.path, feature.line, f"this table is binarised; {mend}")

    def _read_tables(self, phrases: system.Tables) -> None:
        """Look at each table's first lines, and make the plan from those of the largest."""
        request = self._request
        for feature, path in [*phrases, *self._reorderings]:
            if not path and not self._askers[feature.name].can_ask:
                table = self._askers[feature.name].path
                raise MtconnError(f"only Moses can read the table {table}; give --moses, or set MOSES_ROOT")
        is_asked = not all(path for _, path in phrases)
        corpus = rereadable(request.corpus, self._scratch) if request.corpus and is_asked else ""
        files: dict[str, TableFile] = {}
        for feature, path in phrases:
            if path:
                files[feature.name] = TableFile(path, 2, self._scratch)
            else:
                files[feature.name] = Excerpt(self._ini, feature, self._askers[feature.name], corpus, self._scratch)
        first_entries = {name: file.first_entry() for name, file in files.items()}
        columns = column_by_table(request.probability_column, first_entries)
        layouts = {
            feature.name: system.layout_of(self._ini, feature, files[feature.name], columns.get(feature.name))
            for feature, _ in phrases
        }
        main = max(files, key=lambda name: Path(files[name].path).stat().st_size)
        file = files[main]
        if isinstance(file, Excerpt) and not file.knows_corpus:
            raise MtconnError(f"{file.name} knows no word of --corpus; give text in the table's source language")
        self._plan = make_plan(request.model, request.target, request.method, request.rules, file, layouts[main])
        tables = {name: PhraseTable(files[name], layouts[name], self._plan.rules, self._scratch) for name in files}
        self._phrases = [_Phrases(feature, tables[feature.name]) for feature, _ in phrases]
        self._main = tables[main]

    def _draft_entries(self, phrases: _Phrases, workers: Workers) -> None:
        table = phrases.table
        if isinstance(table.file, Excerpt):
            table.file.fill(self._plan.rules, table.layout)
        table.draft(workers)
        asker = self._askers.get(phrases.feature.name)
        if asker and not isinstance(table.file, Excerpt):
            if asker.can_ask and not table.layout.sample.hierarchical and phrases.feature.kind not in _SAMPLED_TABLES:
                check_made_from(asker, table)
            else:
                log.warning("warning: %s cannot be read here, so --text-tables is not checked against it", asker.path)

    def _write_phrases(self, phrases: _Phrases, name: str) -> Counter[tuple[str, str]]:
        file = self._draft / name
        loader = self._loaders[phrases.feature.name]
        added = phrases.table.write(file, self._is_overlay)
        if self._binariser:
            file = self._binariser.phrase_table(file, file.with_suffix(""), loader, phrases.table.layout)
        loader.options["path"] = str(self._request.folder / file.name)
        return added

    def _write_reordering(self, feature: Feature, path: Path | None, name: str) -> None:
        file = self._draft / name
        keyed = list(self._keyed(feature))
        if path:
            original = TableFile(path, 1, self._scratch)
        else:
            width = system.stored_scores(self._ini, feature)
            original = reordering_excerpt(self._askers[feature.name], feature, width, keyed, self._scratch)
        factors = system.factors_of(self._ini, feature, "input-factor")
        concerns = partial(may_carry_a_tag, self._plan.rules.carriers, factors)
        defaults = default_scores(self._ini, feature) if self._is_overlay else []
        rewrite_reordering(original, file, keyed, concerns, self._scratch, self._is_overlay, defaults)
        if self._binariser:
            file = self._binariser.reordering_table(file, file.with_suffix(""))
        self._loaders[feature.name].options["path"] = str(self._request.folder / file.name)

    def _keyed(self, reordering: Feature) -> Iterator[KeyedTable]:
        """The phrase tables that have every factor on which a reordering table is keyed."""
        for each in self._phrases:
            source = system.factor_places(self._ini, each.feature, reordering, "input-factor")
            target = system.factor_places(self._ini, each.feature, reordering, "output-factor")
            if source and target:
                yield KeyedTable(each.table, source, target)

    def _record_preparation(self) -> None:
        """Text must be prepared for a rewritten folder as for its original."""
        for truecaser in self._truecasers:
            shutil.copyfile(truecaser, self._draft / truecaser.name)
        if isinstance(self._main.file, Excerpt):
            conventions = self._main.file.conventions
        else:
            conventions = Conventions.of_tables([Path(each.table.file.path) for each in self._phrases])
        has_factors = len(self._ini.section("input-factors")) > 1
        replace(conventions, has_factors=has_factors).save(self._draft)

    def _verify(self, decoder: Path) -> None:
        twins = {name: loader.name for name, loader in self._loaders.items()} if self._is_overlay else {}
        new_words = {self._loaders[each.feature.name].name: each.table.new_words for each in self._phrases}
        verify_folder(decoder, self._draft, self._request.folder, self._plan.rules.carriers, twins, new_words)


def _checking_decoder(moses: StrPath | None, binarise: bool) -> Path | None:
    """To binarise, a folder with only the tools will do."""
    try:
        return find_program("moses", moses)
    except MtconnError:
        if binarise:
            return None
        raise


def _numbered(stem: str, number: int) -> str:
    return f"{stem}.{number}.gz" if number else f"{stem}.gz"
