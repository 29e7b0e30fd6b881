"""How the text of a Moses system was prepared."""

import shutil
from pathlib import Path

from mtconn.text.conventions import FOLDER_TABLES, Conventions
from phrase_table_tools.moses_ini import MosesIni


def record_preparation(ini: MosesIni, folder: Path) -> None:
    """Text must be prepared for a rewritten folder as for its original."""
    for file in filter(Path.is_file, ini.folder.glob("truecase-model*")):
        shutil.copyfile(file, folder / file.name)
    Conventions.of_tables(sorted(folder.glob(FOLDER_TABLES))).save(folder)
