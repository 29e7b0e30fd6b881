"""What a user has asked `mtconn-rewrite` for: as a command to show, and as a digest of all that decides the tables."""

import hashlib
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path

from mtconn import __version__
from mtconn.classifier.storage import DEFAULT_MODEL, FRAMED_MODEL, model_file
from mtconn.io.lines import DATA, StrPath, shipped_file
from mtconn.io.outputs import STANDARD_INPUT, is_stream
from mtconn.lexicon.house_rules import HouseRule
from mtconn.text.conventions import truecase_models
from phrase_table_tools.entries import Columns
from phrase_table_tools.folder import quick_digest
from phrase_table_tools.moses_ini import MosesIni


@dataclass(frozen=True)
class Request:
    """The arguments of `rewrite_model` that decide its result."""

    moses_ini: StrPath
    folder: Path
    model: StrPath | None = None
    target: StrPath | None = None
    rules: StrPath | None = None
    method: str = "reweight"
    probability_column: Columns = None
    lattice: bool = False
    overlay: bool = False
    text_tables: StrPath | None = None
    corpus: StrPath | None = None
    binarise: bool = False

    def command(self) -> str:
        words = ["mtconn-rewrite", _shown(self.moses_ini), str(self.folder)]
        for option in fields(self)[2:]:
            value = getattr(self, option.name)
            flag = f"--{option.name.replace('_', '-')}"
            if value is True:
                words.append(flag)
            elif value != option.default:
                words += [flag, _shown(value)]
        return shlex.join(words)

    def tables_digest(self, rules: Iterable[HouseRule]) -> str:
        """It is taken without reading a table. Rules count only for the translations that they prefer or forbid."""
        inis = [MosesIni(path) for path in (self.moses_ini, self.text_tables) if path]
        large_files = [file for ini in inis for file in ini.files()]
        large_files += truecase_models(inis[0].folders())
        if self.corpus:
            large_files.append(Path(self.corpus))

        models = [self.model] if self.model else [FRAMED_MODEL, DEFAULT_MODEL]
        small_files = [*map(model_file, models), DATA / "lexicons", *(Path(ini.path) for ini in inis)]
        lexicon_name = self.target
        if self.target and Path(self.target).is_file():
            small_files.append(Path(self.target))
            lexicon_name = None

        translation_rules = [rule for rule in rules if rule.prefer or rule.never]
        parts = [
            __version__,
            self.folder,
            lexicon_name,
            (self.method, self.probability_column, self.lattice, self.overlay, self.binarise),
            [_sizes_and_dates(path) for path in large_files],
            [quick_digest(path) for path in small_files],
            sorted((rule.connective, rule.tag, rule.prefer, rule.never) for rule in translation_rules),
        ]
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]

    @property
    def reads_a_stream(self) -> bool:
        """Nothing shows whether a pipe will give what it gave before."""
        inputs = (self.moses_ini, self.target, self.rules, self.text_tables, self.corpus)
        return any(is_stream(path, STANDARD_INPUT) for path in inputs if path)


def _shown(value: object) -> str:
    if isinstance(value, Mapping):
        return ",".join(f"{table}={column}" for table, column in value.items())
    text = str(value)
    is_shipped = shipped_file(text, "model") or shipped_file(text, "lexicon")
    return str(Path(text).absolute()) if not is_shipped and Path(text).exists() else text


def _sizes_and_dates(path: Path) -> list[tuple[str, int, int]]:
    """Of a file, or of each file in a folder."""
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return [(str(file.absolute()), file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.exists()]
