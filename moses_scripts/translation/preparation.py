"""How the text of a Moses system was prepared, as far as the system shows it."""

from contextlib import closing
from functools import partial

from moses_scripts.translation.decoder import Conversation, Decoder
from moses_scripts.translation.system import System
from mtconn.io.lines import StrPath
from mtconn.tagging.formats import lattice
from mtconn.text.conventions import FOLDER_TABLES, Conventions, Preparation


def preparation_of(system: System, decoder: Decoder, language: str, truecase_model: StrPath | None) -> Preparation:
    """A truecasing model that is given, or that lies with the system, comes first."""
    truecase_model = truecase_model or next(iter(system.truecase_models(language)), None)
    # A filtered copy of a rewritten table shows less than the folder's own.
    rewritten = sorted(system.folder.glob(FOLDER_TABLES)) if system.model else []
    tables = rewritten or system.text_tables
    if tables:
        return Preparation(language, Conventions.of_tables(tables), truecase_model)
    with closing(Conversation(decoder)) as conversation:
        conventions = Conventions.by_asking(language, partial(known_among, conversation))
    return Preparation(language, conventions, truecase_model)


def known_among(conversation: Conversation, phrases: list[str]) -> set[str]:
    """A binarised table cannot be read, but the decoder shows which phrases it knows: it copies unknown tokens."""
    lines = [lattice(phrase, []) for phrase in phrases] if conversation.decoder.reads_lattices else phrases
    known = set()
    for phrase, answer in zip(phrases, conversation.ask(lines), strict=True):
        if answer.strip() and set(answer.split()).isdisjoint(phrase.split()):
            known.add(phrase)
    return known
