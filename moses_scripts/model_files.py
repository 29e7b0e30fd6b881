"""The files that make up a Moses model, which no output may replace."""

import glob
from pathlib import Path

from phrase_table_tools.moses_ini import MosesIni

_SECTIONS_OF_FILES = ("weight-file", "unknown-lhs")


def model_files(ini: MosesIni) -> list[Path]:
    """moses.ini, and each file or folder that it names: from its own folder, or from the working directory."""
    values = [value for section in _SECTIONS_OF_FILES for value in ini.section(section).values()]
    for feature in ini.features:
        values += [value for key, value in feature.options.items() if _may_name_a_file(key, value)]
    files = [Path(ini.path).absolute()]
    for value in values:
        for path in (ini.folder / value, Path(value).absolute()):
            # Moses adds a suffix, such as .gz or .minlexr, to some paths.
            with_suffix = sorted(path.parent.glob(f"{glob.escape(path.name)}.*"))
            files += [file for file in (path, *with_suffix) if file.exists()]
    return files


def _may_name_a_file(key: str, value: str) -> bool:
    if not value:
        return False
    return "/" in value or any(word in key.lower() for word in ("path", "file", "vocab", "sparse"))
