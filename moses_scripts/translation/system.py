"""What a folder with a Moses model tells about itself: its files, its tags and its languages."""

import logging
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

from moses_scripts.model_files import model_files
from mtconn.classifier.model import Model
from mtconn.classifier.storage import FOLDER_MODEL, load_model
from mtconn.errors import MtconnError
from mtconn.files.reading import StrPath, read_lines
from mtconn.text.language_id import identify_language
from mtconn.text.tokens import unescape
from phrase_table_tools.moses_ini import TEXT_TABLES, MosesIni

log = logging.getLogger(__name__)
_DEFAULT_LANGUAGES = ("en", "fr")
_SAMPLE_ENTRIES = 20_000
_SAMPLE_WORDS = 2000


class System:
    """A folder that holds a moses.ini, rewritten or not; or that file, under any name."""

    def __init__(self, folder: StrPath) -> None:
        path = Path(folder)
        if path.is_dir():
            path /= "moses.ini"
        if not path.is_file():
            raise MtconnError(f"no file {path}; give the folder that holds a Moses model's moses.ini")
        self.ini = MosesIni(path)

    @cached_property
    def model(self) -> Model | None:
        """The model that the folder was rewritten for. An untagged folder has none."""
        folder = self.ini.folder
        if (folder / FOLDER_MODEL).is_file() or self._is_rewritten_without_model():
            return load_model(folder)
        return None

    @cached_property
    def text_tables(self) -> list[Path]:
        """The phrase tables that can be read: the model's own, or else those that lie beside a binarised one."""
        named = [self.ini.file_of(feature) for feature in self.ini.features if feature.kind in TEXT_TABLES]
        return named or sorted(self.ini.folder.glob("phrase-table*.gz"))

    @property
    def files(self) -> list[Path]:
        """Every file that translating may read."""
        return [*model_files(self.ini), *self.text_tables, self.ini.folder / FOLDER_MODEL, *self._truecase_models()]

    def truecase_model(self, language: str) -> Path | None:
        """A file such as `truecase-model.en.gz` that lies with the model."""
        for path in self._truecase_models():
            if path.name.split(".")[1] == language:
                return path
        return None

    def languages(self, given: Sequence[str] | None) -> tuple[str, str]:
        """The source and target language: those given, or those that the folder records, or those of its table."""
        source = self.model.language if self.model else None
        if given:
            if source and given[0] != source:
                raise MtconnError(f"{self.ini.folder} translates from {source}, not {given[0]}; mend --languages")
            return given[0], given[1]
        lexicon = self.model.lexicon if self.model else None
        # A lexicon that names no language has its source's.
        if source and lexicon and lexicon.language != source:
            return source, lexicon.language
        source = source or self._language_of_column(0) or _DEFAULT_LANGUAGES[0]
        target = self._language_of_column(1) or _DEFAULT_LANGUAGES[1]
        log.info("taking this for a model from %s to %s; if it is not, give --languages", source, target)
        return source, target

    def _is_rewritten_without_model(self) -> bool:
        """Format 1 of a rewritten folder has only its summary to show what it is."""
        summary = self.ini.folder / "summary.md"
        return summary.is_file() and "entries added" in next(read_lines(summary, errors="replace"), "")

    def _truecase_models(self) -> list[Path]:
        # A rewritten folder leaves the language model where it was, with the original's other files.
        folders = dict.fromkeys(path.parent for path in model_files(self.ini))
        return [path for folder in folders for path in sorted(folder.glob("truecase-model.*"))]

    def _language_of_column(self, column: int) -> str | None:
        words: dict[str, None] = {}
        for table in self.text_tables[:1]:
            for line in islice(read_lines(table, errors="replace"), _SAMPLE_ENTRIES):
                phrase = "".join(line.split("|||")[column : column + 1])
                words |= dict.fromkeys(phrase.split())
        return identify_language(map(unescape, islice(words, _SAMPLE_WORDS)))
