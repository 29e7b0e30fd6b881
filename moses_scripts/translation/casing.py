"""How the text of a Moses system was prepared, as far as the system shows it."""

from functools import partial

from moses_scripts.translation.decoder import Decoder
from moses_scripts.translation.system import System
from mtconn.io.lines import StrPath
from mtconn.text.conventions import FOLDER_TABLES, Conventions, Preparation


def preparation_of(system: System, decoder: Decoder, language: str, truecase_model: StrPath | None) -> Preparation:
    """A truecasing model that is given, or that lies with the system, comes first."""
    truecase_model = truecase_model or next(iter(system.truecase_models(language)), None)
    # A filtered copy of a rewritten table shows less than the folder's own.
    tables = (sorted(system.folder.glob(FOLDER_TABLES)) if system.model else []) or system.text_tables
    conventions = Conventions.of_tables(tables)
    if not tables and not truecase_model:
        conventions = Conventions.by_asking(language, partial(_known_among, decoder))
    return Preparation(language, conventions, truecase_model)


def _known_among(decoder: Decoder, words: list[str]) -> set[str]:
    """A binarised table cannot be read, but the decoder shows which words it knows: it copies the others."""
    lines = [f"((('{word}',1,1),),)" for word in words] if decoder.reads_lattices else words
    ((_, answers),) = decoder.translate([(None, lines)])
    return {word for word, answer in zip(words, answers, strict=True) if answer.strip() not in (word, "")}
