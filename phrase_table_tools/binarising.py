"""Turning text tables into files that Moses maps into memory, with Moses's own tools."""

import logging
import os
import shutil
from pathlib import Path

from mtconn.errors import MtconnError
from mtconn.files.reading import StrPath
from phrase_table_tools.layout import Layout
from phrase_table_tools.moses_ini import Feature
from phrase_table_tools.programs import run_program

log = logging.getLogger(__name__)

_PROBING, _COMPACT, _COMPACT_REORDERING = "CreateProbingPT", "processPhraseTableMin", "processLexicalTableMin"


class Binariser:
    """Writes a binary table beside a text one, and gives the path for moses.ini."""

    def __init__(self, moses: StrPath | None) -> None:
        """`moses` is the folder of Moses or its decoder. Without it, MOSES_ROOT and PATH are searched."""
        self._search_path = _search_path(moses)

    def tool_for(self, layout: Layout) -> str:
        """The program for a phrase table. Ask before the long work, since there may be none."""
        sample = layout.sample
        if sample.hierarchical:
            raise MtconnError("--binarise is for phrase-based models; give the rewritten rules to CreateOnDiskPt")
        # Moses's probing table takes a whole token for its first factor.
        is_factored = layout.source.delimiter in " ".join([*sample.source, *sample.target])
        tools = [_COMPACT] if is_factored else [_PROBING, _COMPACT]
        for tool in tools:
            if self._find(tool):
                return tool
        raise MtconnError(f"--binarise needs Moses's {' or '.join(tools)}; give --moses, or set MOSES_ROOT")

    def phrase_table(self, text: Path, feature: Feature, layout: Layout) -> Path:
        """Binarise a phrase table, and change the kind of its feature."""
        binary = text.with_suffix("")
        width = len(layout.sample.scores)
        if self.tool_for(layout) == _PROBING:
            self._run(_PROBING, "--input-pt", text, "--output-dir", binary, "--num-scores", width)
            feature.kind = "ProbingPT"
        else:
            options: list[object] = ["-nscores", width, "-rankscore", layout.direct]
            if not layout.sample.alignment:
                options += ["-encoding", "None", "-no-alignment-info"]
            self._run(_COMPACT, "-in", text, "-out", binary, "-T", text.parent, *options)
            feature.kind = "PhraseDictionaryCompact"
        # Moses names an unnamed feature after its kind, and would no longer find its weights.
        feature.options["name"] = feature.name
        return binary

    def reordering_table(self, text: Path) -> Path:
        """Binarise a reordering table, if Moses was built with the tool for that."""
        if not self._find(_COMPACT_REORDERING):
            log.info("this Moses has no %s, so the reordering table stays text", _COMPACT_REORDERING)
            return text
        binary = text.with_suffix("")
        self._run(_COMPACT_REORDERING, "-in", text, "-out", binary, "-T", text.parent)
        return binary

    def _find(self, tool: str) -> str | None:
        return shutil.which(tool, path=self._search_path)

    def _run(self, tool: str, *arguments: object) -> None:
        run_program([self._find(tool), *arguments], "leave out --binarise")


def _search_path(moses: StrPath | None) -> str:
    if moses:
        place = Path(moses).absolute()
        return os.pathsep.join(map(str, [place / "bin", place if place.is_dir() else place.parent]))
    folders = [os.environ.get("PATH", os.defpath)]
    if root := os.environ.get("MOSES_ROOT"):
        folders.insert(0, str(Path(root) / "bin"))
    return os.pathsep.join(folders)
