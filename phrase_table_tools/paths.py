"""Making the paths in a moses.ini absolute, so that it works from another folder. Each is checked on the way."""

import re
from pathlib import Path

from mtconn.errors import MtconnError, bad_line
from phrase_table_tools.moses_ini import Feature, MosesIni

_UNREADABLE = re.compile(r"[\s#]")
# Options that always name a file that Moses reads, and those whose name only suggests it.
_NAMES_A_FILE = re.compile(
    r"path|(source|target|deseg)-path|path_\w+_lm|.*(-file|File|-word-list|[-_]vocab|-vocabulary)"
    r"|sparse-(words|clusters)-.*|sparse-weights"
)
_MAY_NAME_A_FILE = re.compile(r"path|file|vocab|dir|lex-|table|references|from")
_SECTIONS_OF_FILES = ("weight-file", "unknown-lhs", "references", "spe-src", "spe-trg", "spe-aln")
_ALTERNATE_WEIGHT_FILE = re.compile(r"(?<=\bweight-file=)\S+")


def check_readable(folder: Path) -> None:
    """Refuse a folder that moses.ini could not name."""
    if _UNREADABLE.search(str(folder)):
        raise MtconnError(f"Moses cannot read a path with a space or #: {folder}; choose another folder")


class Relocation:
    """Points a moses.ini that is being written in `draft`, and will lie in `final`, at its old files."""

    def __init__(self, ini: MosesIni, draft: Path, final: Path) -> None:
        self._ini = ini
        self._draft = draft
        self._final = final

    def carry_over(self, replaced: list[Feature]) -> None:
        """Make every path absolute, but for the tables that the new folder replaces."""
        ini = self._ini
        for feature in ini.features:
            for key, value in feature.options.items():
                is_replaced = key == "path" and feature in replaced
                if not is_replaced and self._names_a_file(key, value):
                    feature.options[key] = self._absolute(value, feature.line)
        for section in _SECTIONS_OF_FILES:
            for line, value in ini.section(section).items():
                ini.replace_line(line, self._absolute(value, line))
        for line, setting in ini.section("alternate-weight-setting").items():
            if file := _ALTERNATE_WEIGHT_FILE.search(setting):
                ini.replace_line(line, setting[: file.start()] + self._absolute(file[0], line) + setting[file.end() :])

    def _names_a_file(self, key: str, value: str) -> bool:
        if _NAMES_A_FILE.fullmatch(key):
            return True
        return bool(_MAY_NAME_A_FILE.search(key) and value and self._ini.places_of(value))

    def _absolute(self, value: str, line: int) -> str:
        if not value:
            raise bad_line(self._ini.path, line, "an empty path; name the file")
        path = self._ini.locate(value, line)
        if not _UNREADABLE.search(str(path)):
            return str(path)
        # A link to the folder, since a binarised model is several files with one prefix.
        link = f"link-{len(list(self._draft.glob('link-*')))}"
        (self._draft / link).symlink_to(path.parent)
        return str(self._final / link / path.name)
