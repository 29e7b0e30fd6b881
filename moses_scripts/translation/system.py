"""What a folder with a Moses model tells about itself: its files, its tags, its languages and its letter case."""

import logging
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from mtconn.classifier.model import Model
from mtconn.classifier.storage import FOLDER_MODEL, load_model, model_of_folder
from mtconn.errors import MtconnError
from mtconn.io.lines import StrPath
from mtconn.text.conventions import FOLDER_TABLES, truecase_models
from mtconn.text.languages import DEFAULT_TARGET, LanguagePair, likely_language
from phrase_table_tools.moses_ini import TEXT_TABLES, MosesIni
from phrase_table_tools.origin import follow_move, tagged_folder
from phrase_table_tools.overlay import check_originals
from phrase_table_tools.table_file import table_words

log = logging.getLogger(__name__)


class System:
    """A folder that holds a moses.ini, rewritten or not; or that file, under any name and anywhere."""

    def __init__(self, folder: StrPath) -> None:
        path = Path(folder)
        if path.is_dir():
            path /= "moses.ini"
        if not path.is_file():
            raise MtconnError(f"no file {path}; give the folder that holds a Moses model's moses.ini")
        self.ini = MosesIni(path)
        follow_move(self.ini)
        check_originals(self.ini)
        self._tagged = tagged_folder(self.ini)
        # Where the system's records lie: in the rewritten folder, even if moses.ini has left it.
        self.folder = self._tagged or self.ini.folder

    @cached_property
    def model(self) -> Model | None:
        """The model that the tables were rewritten for. Untagged ones have none."""
        file = model_of_folder(self._tagged) if self._tagged else None
        return load_model(file) if file else None

    @cached_property
    def text_tables(self) -> list[Path]:
        """The phrase tables that can be read: the model's own, or else those that lie beside a binarised one."""
        named = [self.ini.file_of(feature) for feature in self.ini.features if feature.kind in TEXT_TABLES]
        return named or sorted(self.folder.glob(FOLDER_TABLES))

    @property
    def files(self) -> list[Path]:
        return [*self.ini.files(), *self.text_tables, self.folder / FOLDER_MODEL, *self.truecase_models()]

    def truecase_models(self, language: str | None = None) -> list[Path]:
        return truecase_models([self.folder, *self.ini.folders()], language)

    def languages(self, given: Sequence[str] | None) -> tuple[str, str]:
        """The source and target language: those given, or those that the folder records, or those of its table."""
        source, target = self.model.languages_with(given) if self.model else LanguagePair.parse(given)
        if self.model and self.model.lexicon:
            target = target or self.model.lexicon.languages.target
        if not (source and target):
            source = source or likely_language(self._words(side=0), "en")
            target = target or likely_language(self._words(side=1), DEFAULT_TARGET)
            log.info("taking this for a model from %s to %s; if it is not, give --languages", source, target)
        return source, target

    def _words(self, side: int) -> list[str]:
        return table_words(self.text_tables[0], side) if self.text_tables else []
