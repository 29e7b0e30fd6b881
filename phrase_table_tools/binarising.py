"""Turning text tables into files that Moses maps into memory, with Moses's own tools."""

import logging
import math
import shlex
import tempfile
from collections.abc import Callable, Iterator
from itertools import chain, groupby
from pathlib import Path

from mtconn.errors import MtconnError, bad_line
from mtconn.io.lines import StrPath, in_chunks
from mtconn.io.logged import open_log, run_logged
from phrase_table_tools import system
from phrase_table_tools.entries import Entry, Layout, read_table
from phrase_table_tools.moses_ini import Feature, MosesIni
from phrase_table_tools.programs import find_program
from phrase_table_tools.table_file import TableFile, write_table

log = logging.getLogger(__name__)

_PROBING = "CreateProbingPT"
_COMPACT = "processPhraseTableMin"
_COMPACT_REORDERING = "processLexicalTableMin"
_LOG = "binarising.log"
_QUOTED_CHARACTERS = 200
_LINKS_FIELD = 3
_SPARSE_FIELD = 5
# Moses takes this for the log of 0.
_FLOOR = -100.0


def can_binarise(moses: StrPath | None = None) -> bool:
    return any(find_program(tool, moses) for tool in (_PROBING, _COMPACT))


def binarise_model(moses_ini: Path, folder: Path) -> None:
    """Write a `moses.ini` into a folder, with binary copies of a trained model's sorted tables."""
    ini = MosesIni(moses_ini)
    phrases, reorderings = system.word_tables(ini, None)
    with tempfile.TemporaryDirectory(dir=folder) as name:
        scratch = Path(name)
        tables = []
        for feature, path in phrases:
            assert path
            file = TableFile(path, 2, scratch)
            tables.append((feature, file, system.layout_of(ini, feature, file, None)))
        binariser = Binariser(None, ini, tables, scratch)
        for feature, file, layout in tables:
            binary = binariser.phrase_table(Path(file.path), folder / feature.name, feature, layout)
            feature.options["path"] = str(binary)
        for feature, path in reorderings:
            assert path
            feature.options["path"] = str(binariser.reordering_table(path, folder / feature.name))
    ini.save(folder / "moses.ini")


class Binariser:
    def __init__(
        self, moses: StrPath | None, ini: MosesIni, tables: list[tuple[Feature, TableFile, Layout]], scratch: Path
    ) -> None:
        """Choose each table's format, or refuse, before the long work.

        `moses` is the folder of Moses or its decoder. Without it, MOSES_ROOT and PATH are searched.
        """
        self._moses = moses
        self._ini = ini
        self._scratch = scratch
        self._tools = {feature.name: self._tool_for(feature, layout) for feature, _, layout in tables}
        for _, file, _ in tables:
            _refuse_sparse_features(file)

    def phrase_table(self, text: Path, binary: Path, feature: Feature, layout: Layout) -> Path:
        width = len(layout.sample.scores)
        if self._tools[feature.name] == _PROBING:
            self._run(_PROBING, binary.parent, "--input-pt", text, "--output-dir", binary, "--num-scores", width)
            feature.kind = "ProbingPT"
        else:
            weights = self._ini.weights().get(feature.name, [1.0] * width)
            unique = self._unique(text, 2, lambda lines: max(lines, key=lambda line: _score(line, weights)))
            options: list[object] = ["-nscores", width, "-rankscore", layout.direct]
            # The usual encoding needs links on every line.
            if not all(_field(line, _LINKS_FIELD) for line in _lines(unique)):
                options += ["-encoding", "None"]
            self._run(_COMPACT, binary.parent, "-in", unique, "-out", binary, "-T", self._scratch, *options)
            feature.kind = "PhraseDictionaryCompact"
        # Moses names an unnamed feature after its kind, and would no longer find its weights.
        feature.options["name"] = feature.name
        return binary

    def reordering_table(self, text: Path, binary: Path) -> Path:
        """Binarise a reordering table, if Moses was built with the tool for that."""
        if not find_program(_COMPACT_REORDERING, self._moses):
            log.info("this Moses has no %s, so the reordering table stays text", _COMPACT_REORDERING)
            return text
        key_fields = next(_lines(text), b"").count(b"|||")
        # Moses lets a later line replace an earlier one.
        unique = self._unique(text, key_fields, lambda lines: lines[-1])
        self._run(_COMPACT_REORDERING, binary.parent, "-in", unique, "-out", binary, "-T", self._scratch)
        return binary

    def _tool_for(self, feature: Feature, layout: Layout) -> str:
        if layout.sample.hierarchical:
            raise MtconnError("--binarise is for phrase-based models; give the rewritten rules to CreateOnDiskPt")
        # A probing table takes a whole token for its first factor, and aborts Moses as a member of a group.
        can_probe = not (layout.is_factored or system.is_in_a_group(self._ini, feature))
        tools = [_PROBING, _COMPACT] if can_probe else [_COMPACT]
        for tool in tools:
            if find_program(tool, self._moses):
                return tool
        raise MtconnError(
            f"--binarise needs Moses's {' or '.join(tools)} for {feature.name}; give --moses, or set MOSES_ROOT"
        )

    def _unique(self, text: Path, key_fields: int, choose: Callable[[list[bytes]], bytes]) -> Path:
        """A copy of a sorted table with one line for each pair: a second one crashes the compact tools."""
        groups = groupby(_lines(text), lambda line: line.split(b"|||", key_fields)[:key_fields])
        lines_by_pair = (list(lines) for _, lines in groups)
        chosen = (choose(lines) if len(lines) > 1 else lines[0] for lines in lines_by_pair)
        write_table(self._scratch / "unique.gz", in_chunks(chosen))
        return self._scratch / "unique.gz"

    def _run(self, tool: str, folder: Path, *arguments: object) -> None:
        command = shlex.join(map(str, [find_program(tool, self._moses), *arguments]))
        with open_log(folder / _LOG, "a") as tools_log:
            status = run_logged(command, folder, tools_log)
        if status:
            # The folder goes with the failure, and its log too.
            last_words = " ".join((folder / _LOG).read_text("utf-8").split())[-_QUOTED_CHARACTERS:]
            raise MtconnError(f"{tool} failed with status {status} ({last_words}); leave out --binarise")


def _lines(table: StrPath) -> Iterator[bytes]:
    return chain.from_iterable(lines for _, lines in read_table(table, 1))


def _field(line: bytes, place: int) -> bytes:
    return b"".join(line.split(b"|||", place + 1)[place : place + 1]).strip()


def _score(line: bytes, weights: list[float]) -> float:
    """Of two lines for one pair, the decoder takes the one that scores more."""
    logs = (math.log(score) if score else _FLOOR for score in map(float, Entry.parse(line).scores))
    return sum(weight * value for weight, value in zip(weights, logs, strict=False))


def _refuse_sparse_features(table: TableFile) -> None:
    for number, line in enumerate(_lines(table.path), 1):
        if _field(line, _SPARSE_FIELD):
            raise bad_line(table.name, number, "sparse features, which no binary table can hold; leave out --binarise")
