"""The decoder of a translation: one long-lived Moses process, or else the stand-in."""

import logging
import shlex
from collections.abc import Generator, Iterable
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from moses_scripts.translation.system import System
from mtconn.errors import MtconnError
from mtconn.io.children import exchange
from mtconn.io.lines import StrPath
from phrase_table_tools.moses_ini import MosesIni
from phrase_table_tools.programs import find_program
from phrase_table_tools.system import takes_lattices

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


class Decoder:
    """Translates tokenised lines with a model. `timeout` is how many seconds Moses may stay silent."""

    def __init__(self, system: System, moses: StrPath | None, timeout: float | None, server: str | None) -> None:
        ini = system.ini
        _check_plain_text_model(ini)
        self._ini, self._timeout = ini, timeout
        program = find_program("moses", moses)
        self._command = _command(program, ini) if program else None
        if not program:
            log.warning(
                "warning: no Moses found, so a stand-in translates, slowly and without reordering; "
                "give --moses, or set MOSES_ROOT"
            )

    @property
    def reads_lattices(self) -> bool:
        return bool(self._command) and takes_lattices(self._ini)

    def translate(self, batches: Iterable[tuple[T, list[str]]]) -> Generator[tuple[T, list[str]], None, None]:
        """Each batch's translations, in order. The first item of a batch comes back with them."""
        if not self._command:
            from moses_scripts.stand_in import translate_lines

            for payload, lines in batches:
                yield payload, translate_lines(self._ini, lines)
            return
        requests = ((payload, {_NAME: lines}) for payload, lines in batches)
        with closing(exchange({_NAME: self._command}, requests, self._timeout)) as answers:
            for payload, answer in answers:
                yield payload, answer[_NAME]


def _command(program: Path, ini: MosesIni) -> str:
    """Moses opens relative paths from its working directory, so it runs where they lead to the model's files."""
    paths = [feature.options["path"] for feature in ini.features if "path" in feature.options]
    found_from_here = sum(Path(path).exists() for path in paths)
    found_from_folder = sum((ini.folder / path).exists() for path in paths)
    folder = Path.cwd() if found_from_here > found_from_folder else ini.folder
    moses = shlex.join([str(program), "-f", str(Path(ini.path).absolute()), "-v", "0"])
    return f"cd {shlex.quote(str(folder))} && exec {moses}"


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
    return ini.setting(section, "false") not in ("0", "false")
