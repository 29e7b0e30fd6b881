"""The decoder of a translation: a server, one long-lived Moses process, or else the stand-in."""

import logging
import queue
import shlex
import signal
import tempfile
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from copy import deepcopy
from numbers import Real
from pathlib import Path
from typing import TypeVar

from moses_scripts.translation.server import Server
from moses_scripts.translation.system import System
from mtconn.errors import MtconnError
from mtconn.io.children import exchange
from mtconn.io.lines import StrPath
from phrase_table_tools.moses_ini import BINARY_TABLES, TEXT_TABLES, MosesIni
from phrase_table_tools.programs import complaints_in, find_program
from phrase_table_tools.system import text_file

log = logging.getLogger(__name__)
T = TypeVar("T")
_NAME = "Moses"
_CONFUSION_NETWORK = "1"
# Each of these sections makes Moses write more than the translation.
_ANNOTATIONS = (
    "mark-unknown",
    "output-hypo-score",
    "print-alignment-info",
    "print-id",
    "report-segmentation",
    "report-segmentation-enriched",
)
# Moses takes about a minute to read this many bytes of gzipped text tables. Unpacked ones are some times larger.
_SLOW_TO_LOAD = 2**27
_UNPACKED_RATIO = 5
_QUOTED_LINES = 3


class Decoder:
    """Translates tokenised lines with a model. `timeout` is how many seconds Moses may stay silent."""

    def __init__(self, system: System, moses: StrPath | None, timeout: float | None, server: str | None) -> None:
        ini = system.ini
        _check_plain_text_model(ini)
        self._ini = ini
        self._timeout = timeout
        if timeout is not None and not (isinstance(timeout, Real) and timeout > 0):
            raise MtconnError(f"timeout is {timeout!r}; give a number of seconds above 0")
        self._program = None
        self._server = None
        if server is not None:
            if moses:
                raise MtconnError("--server takes the place of --moses; give only one of them")
            tags = system.model.writable if system.model else None
            self._server = Server(server, timeout, tags, ini.setting("factor-delimiter", "|"))
        elif program := find_program("moses", moses):
            self._program = program
        elif any(feature.kind in BINARY_TABLES for feature in ini.features):
            raise MtconnError(f"{ini.path}: only Moses reads binarised tables; give --moses, or set MOSES_ROOT")
        else:
            log.warning(
                "warning: no Moses found, so a stand-in translates, slowly and without reordering; "
                "give --moses, or set MOSES_ROOT"
            )

    @property
    def reads_lattices(self) -> bool:
        """A server reads only sentences, whatever its moses.ini says."""
        return bool(self._program) and self._ini.takes_lattices

    def translate(self, batches: Iterable[tuple[T, list[str]]]) -> Generator[tuple[T, list[str]], None, None]:
        """Each batch's translations, in order. The first item of a batch comes back with them."""
        if self._server:
            yield from self._server.translate(batches)
        elif self._program:
            with tempfile.TemporaryDirectory(prefix="mtconn-") as scratch:
                yield from self._run_moses(batches, Path(scratch))
        else:
            from moses_scripts.stand_in import translate_lines

            for payload, lines in batches:
                yield payload, translate_lines(self._ini, lines)

    def _run_moses(self, batches: Iterable[tuple[T, list[str]]], scratch: Path) -> Iterator[tuple[T, list[str]]]:
        ini = scratch / "moses.ini"
        said = scratch / "said"
        status = scratch / "status"
        # Moses gets the file as it was read here: without a BOM, and with the paths of a folder that has moved.
        readable = deepcopy(self._ini)
        readable.link_unreadable_paths(scratch)
        readable.save(ini)
        _announce_slow_start(self._ini)
        # The shell keeps Moses's messages and its status, so that a failure can be explained.
        script = 'exec 2> "$1"; "$2" -f "$3" -v 0; status=$?; echo $status > "$4"; exit $status'
        moses = shlex.join(["sh", "-c", script, "sh", *map(str, [said, self._program, ini, status])])
        command = f"cd {shlex.quote(str(self._ini.working_folder))} && exec {moses}"
        requests = ((payload, {_NAME: lines}) for payload, lines in batches)
        try:
            with closing(exchange({_NAME: command}, requests, self._timeout)) as answers:
                for payload, answer in answers:
                    yield payload, answer[_NAME]
        except MtconnError:
            if status.exists() and status.read_text().strip():
                raise self._failure(int(status.read_text()), _complaints(said)) from None
            raise
        for line in _complaints(said):
            if "error" in line.lower():
                log.warning("Moses: %s", line)

    def _failure(self, status: int, complaints: list[str]) -> MtconnError:
        if status == 128 + signal.SIGKILL:
            return MtconnError("Moses was killed, as happens when memory runs out; free some, or use binary tables")
        cause = f" ({' '.join(complaints[-_QUOTED_LINES:])})" if complaints else ""
        return MtconnError(f"Moses stopped with status {status}{cause}; check {self._ini.path} and its files")


class Conversation:
    """One decoder for many questions. It starts with the first, and again after `close`."""

    def __init__(self, decoder: Decoder) -> None:
        self.decoder = decoder
        self._questions: queue.SimpleQueue[tuple[None, list[str]] | None] = queue.SimpleQueue()
        self._answers: Generator[tuple[None, list[str]], None, None] | None = None

    def ask(self, lines: list[str]) -> list[str]:
        if self._answers is None:
            self._questions = queue.SimpleQueue()
            self._answers = self.decoder.translate(iter(self._questions.get, None))
        self._questions.put((None, lines))
        try:
            _, translations = next(self._answers)
        except BaseException:
            # An answer may still be on its way, and must not be taken for that of the next question.
            self.close()
            raise
        return translations

    def close(self) -> None:
        if self._answers is not None:
            self._questions.put(None)
            self._answers.close()
            self._answers = None


def _announce_slow_start(ini: MosesIni) -> None:
    size = 0.0
    for table in _text_tables(ini):
        size += table.stat().st_size / (1 if table.suffix == ".gz" else _UNPACKED_RATIO)
    if size > _SLOW_TO_LOAD:
        log.info(
            "waiting for Moses, which takes minutes to read such large text tables; "
            "with mtconn-rewrite --binarise it starts in seconds"
        )


def _text_tables(ini: MosesIni) -> Iterator[Path]:
    """Those that Moses will read. It prefers a compact reordering table to the text beside it."""
    for feature in ini.features:
        if feature.kind in (*TEXT_TABLES, "LexicalReordering") and feature.options.get("path"):
            for path in ini.places_of(feature.options["path"])[:1]:
                if not Path(f"{path}.minlexr").exists() and not ini.is_binarised(feature):
                    yield text_file(ini, feature)


def _complaints(said: Path) -> list[str]:
    return complaints_in(said.read_text("utf-8", "backslashreplace"))


def _check_plain_text_model(ini: MosesIni) -> None:
    if len(ini.section("input-factors")) > 1 or ini.setting("inputtype", "0") == _CONFUSION_NETWORK:
        raise MtconnError(
            f"{ini.path}: this model reads factors or confusion networks, which plain text lacks; "
            "prepare its input yourself, with mtconn-tag"
        )
    if ini.section("input-file"):
        raise MtconnError(f"{ini.path}: [input-file] would take the place of your text; remove that section")
    for section in (*_ANNOTATIONS, "n-best-list"):
        if _writes_to_output(ini, section):
            raise MtconnError(f"{ini.path}: [{section}] would put Moses's notes into the text; remove that section")


def _writes_to_output(ini: MosesIni, section: str) -> bool:
    if section == "n-best-list":
        return ini.setting(section, "") in ("-", "/dev/stdout")
    # Moses turns segmentation on whatever the section says, and the others also if it is empty.
    is_off = ini.setting(section, "").lower() in ("0", "false", "no", "n") and "segmentation" not in section
    return ini.has_section(section) and not is_off
