"""What a folder with a Moses model tells about itself: its files, its tags, its languages and its letter case."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from mtconn.classifier.model import Model
from mtconn.classifier.storage import FOLDER_MODEL, load_model, model_of_folder
from mtconn.errors import MtconnError
from mtconn.io.lines import StrPath, read_blocks
from mtconn.text.casing import Truecaser
from mtconn.text.languages import DEFAULT_TARGET, LanguagePair, other_language
from phrase_table_tools.entries import to_text
from phrase_table_tools.moses_ini import TEXT_TABLES, MosesIni
from phrase_table_tools.table_file import table_words

log = logging.getLogger(__name__)

_SOURCE_PHRASE = re.compile(rb"\n([^|\n]+)")
_TAGGED_WORD = re.compile(rb"_[^ ]")
# As in a hierarchical rule: [X][X]
_GAP = re.compile(rb"\[[^ ]*\]")
_COMMON_WORDS = 20
# In text that is cased as written, several in a hundred of the commonest words start a sentence; else almost none.
_CAPITALISED_SHARE = 0.02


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
        file = model_of_folder(self.ini.folder)
        return load_model(file) if file else None

    @cached_property
    def text_tables(self) -> list[Path]:
        """The phrase tables that can be read: the model's own, or else those that lie beside a binarised one."""
        named = [self.ini.file_of(feature) for feature in self.ini.features if feature.kind in TEXT_TABLES]
        return named or sorted(self.ini.folder.glob("phrase-table*.gz"))

    @property
    def files(self) -> list[Path]:
        return [*self.ini.files(), *self.text_tables, self.ini.folder / FOLDER_MODEL, *self._truecase_models()]

    def truecase_model(self, language: str) -> Path | None:
        for path in self._truecase_models():
            if path.name.split(".")[1] == language:
                return path
        return None

    def languages(self, given: Sequence[str] | None) -> tuple[str, str]:
        """The source and target language: those given, or those that the folder records, or those of its table."""
        source, target = self.model.languages_with(given) if self.model else LanguagePair.parse(given)
        if self.model and self.model.lexicon:
            target = target or self.model.lexicon.languages.target
        if not (source and target):
            tables = self.text_tables
            sources, targets = (table_words(tables[0], side) if tables else [] for side in (0, 1))
            source = source or other_language(sources, "en") or "en"
            target = other_language(targets, DEFAULT_TARGET) or DEFAULT_TARGET
            log.info("taking this for a model from %s to %s; if it is not, give --languages", source, target)
        return source, target

    def _truecase_models(self) -> list[Path]:
        # A rewritten folder leaves the language model where it was, with the original's other files.
        folders = dict.fromkeys(path.parent for path in self.ini.files())
        return [path for folder in folders for path in sorted(folder.glob("truecase-model.*"))]


class Casing(NamedTuple):
    """`apply` gives a tokenised line the case that the model knows."""

    apply: Callable[[str], str]
    is_lower: bool = False


def casing_of(system: System, language: str, truecase_model: StrPath | None) -> Casing:
    """A truecasing model that is given, or that lies with the system, comes first."""
    truecase_model = truecase_model or system.truecase_model(language)
    if truecase_model:
        return Casing(Truecaser.load(truecase_model))
    counts: Counter[str] = Counter()
    for table in system.text_tables:
        counts.update(_source_words(table))
    if not counts:
        log.warning("warning: a binarised table does not show how its text was cased; give --truecase-model")
        return Casing(str)
    if all(word == word.lower() for word in counts):
        return Casing(str.lower, is_lower=True)
    truecaser = Truecaser(word for word, _ in counts.most_common())
    return Casing(truecaser.known_case if _is_cased_as_written(counts) else truecaser)


def _source_words(table: Path) -> Iterator[str]:
    """Each word once for each source phrase that holds it, which is roughly how common it is."""
    phrases = (phrase for block in read_blocks(table) for phrase in _SOURCE_PHRASE.findall(b"\n" + block))
    for phrase, _ in groupby(phrases):
        # Tagged copies are left out, so that a rewritten table gives the same counts as its original.
        if not _TAGGED_WORD.search(phrase):
            yield from to_text(_GAP.sub(b"", phrase)).split()


def _is_cased_as_written(counts: Counter[str]) -> bool:
    common = [word for word, _ in counts.most_common() if word.isalpha() and word.islower()][:_COMMON_WORDS]
    capitalised = sum(counts[word.capitalize()] for word in common)
    return capitalised > _CAPITALISED_SHARE * sum(counts[word] for word in common)
