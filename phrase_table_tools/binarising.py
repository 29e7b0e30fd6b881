"""Turning text tables into files that Moses maps into memory, with Moses's own tools."""

import logging
import shlex
from pathlib import Path

from mtconn.errors import MtconnError
from mtconn.io.lines import StrPath
from mtconn.io.logged import run_logged
from phrase_table_tools.entries import Layout
from phrase_table_tools.moses_ini import Feature
from phrase_table_tools.programs import find_program

log = logging.getLogger(__name__)

_PROBING, _COMPACT, _COMPACT_REORDERING = "CreateProbingPT", "processPhraseTableMin", "processLexicalTableMin"
_LOG = "binarising.log"
_QUOTED_CHARACTERS = 200


class Binariser:
    def __init__(self, moses: StrPath | None) -> None:
        """`moses` is the folder of Moses or its decoder. Without it, MOSES_ROOT and PATH are searched."""
        self._moses = moses

    def tool_for(self, layout: Layout) -> str:
        """The program for a phrase table. Ask before the long work, since there may be none."""
        sample = layout.sample
        if sample.hierarchical:
            raise MtconnError("--binarise is for phrase-based models; give the rewritten rules to CreateOnDiskPt")
        # Moses's probing table takes a whole token for its first factor.
        is_factored = layout.source.delimiter in " ".join([*sample.source, *sample.target])
        tools = [_COMPACT] if is_factored else [_PROBING, _COMPACT]
        for tool in tools:
            if find_program(tool, self._moses):
                return tool
        raise MtconnError(f"--binarise needs Moses's {' or '.join(tools)}; give --moses, or set MOSES_ROOT")

    def phrase_table(self, text: Path, feature: Feature, layout: Layout) -> Path:
        binary = text.with_suffix("")
        width = len(layout.sample.scores)
        if self.tool_for(layout) == _PROBING:
            self._run(_PROBING, text.parent, "--input-pt", text, "--output-dir", binary, "--num-scores", width)
            feature.kind = "ProbingPT"
        else:
            options: list[object] = ["-nscores", width, "-rankscore", layout.direct]
            if not layout.sample.alignment:
                options += ["-encoding", "None", "-no-alignment-info"]
            self._run(_COMPACT, text.parent, "-in", text, "-out", binary, "-T", text.parent, *options)
            feature.kind = "PhraseDictionaryCompact"
        # Moses names an unnamed feature after its kind, and would no longer find its weights.
        feature.options["name"] = feature.name
        return binary

    def reordering_table(self, text: Path) -> Path:
        """Binarise a reordering table, if Moses was built with the tool for that."""
        if not find_program(_COMPACT_REORDERING, self._moses):
            log.info("this Moses has no %s, so the reordering table stays text", _COMPACT_REORDERING)
            return text
        binary = text.with_suffix("")
        self._run(_COMPACT_REORDERING, text.parent, "-in", text, "-out", binary, "-T", text.parent)
        return binary

    def _run(self, tool: str, folder: Path, *arguments: object) -> None:
        command = shlex.join(map(str, [find_program(tool, self._moses), *arguments]))
        with (folder / _LOG).open("a", encoding="utf-8") as tools_log:
            status = run_logged(command, folder, tools_log)
        if status:
            # The folder goes with the failure, and its log too.
            last_words = " ".join((folder / _LOG).read_text("utf-8").split())[-_QUOTED_CHARACTERS:]
            raise MtconnError(f"{tool} failed with status {status} ({last_words}); leave out --binarise")
