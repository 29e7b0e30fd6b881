"""How the text of a Moses system was prepared, as far as the system shows it."""

from functools import partial

from moses_scripts.translation.decoder import Decoder
from moses_scripts.translation.system import System
from mtconn.io.lines import StrPath
from mtconn.tagging.formats import lattice
from mtconn.text.conventions import FOLDER_TABLES, Conventions, Preparation


def preparation_of(system: System, decoder: Decoder, language: str, truecase_model: StrPath | None) -> Preparation:
    """A truecasing model that is given, or that lies with the system, comes first."""
    truecase_model = truecase_model or next(iter(system.truecase_models(language)), None)
    # A filtered copy of a rewritten table shows less than the folder's own.
    tables = (sorted(system.folder.glob(FOLDER_TABLES)) if system.model else []) or system.text_tables
    conventions = Conventions.of_tables(tables)
    if not tables:
        conventions = Conventions.by_asking(language, partial(_known_among, decoder))
    return Preparation(language, conventions, truecase_model)


def _known_among(decoder: Decoder, phrases: list[str]) -> set[str]:
    """A binarised table cannot be read, but the decoder shows which phrases it knows: it copies unknown tokens."""
    lines = [lattice(phrase, []) for phrase in phrases] if decoder.reads_lattices else phrases
    ((_, answers),) = decoder.translate([(None, lines)])
    answered = zip(phrases, map(str.split, answers), strict=True)
    return {phrase for phrase, tokens in answered if tokens and set(tokens).isdisjoint(phrase.split())}
