"""How the text of a Moses system was prepared, as far as the system shows it."""

from moses_scripts.translation.decoder import Decoder
from moses_scripts.translation.system import System
from mtconn.io.lines import StrPath
from mtconn.text.connectives import listed_connectives
from mtconn.text.conventions import AS_WRITTEN, FOLDER_TABLES, LOWER, TRUECASED, Conventions, Preparation

# Any corpus has some of these, and most languages spell one of them so.
_NAMES = "Europe Europa English French London Monday January America China Germany Deutschland Allemagne Chine".split()


def preparation_of(system: System, decoder: Decoder, language: str, truecase_model: StrPath | None) -> Preparation:
    """A truecasing model that is given, or that lies with the system, comes first."""
    truecase_model = truecase_model or system.truecase_model(language)
    # A filtered copy of a rewritten table shows less than the folder's own.
    tables = (sorted(system.folder.glob(FOLDER_TABLES)) if system.model else []) or system.text_tables
    conventions = Conventions.of_tables(tables)
    if not tables and not truecase_model:
        conventions = _asked_of(decoder, language)
    return Preparation(language, conventions, truecase_model)


def _asked_of(decoder: Decoder, language: str) -> Conventions:
    """A binarised table cannot be read, but the decoder shows which words it knows: it copies the others."""
    common = [word for word in listed_connectives(language).connectives if word.isalpha()]
    words = [*common, *map(str.capitalize, common), *_NAMES, *map(str.lower, _NAMES)]
    lines = [f"((('{word}',1,1),),)" for word in words] if decoder.reads_lattices else words
    ((_, answers),) = decoder.translate([(None, lines)])
    known = {word for word, answer in zip(words, answers, strict=True) if answer.strip() not in (word, "")}
    small, capitalised = (len(known.intersection(map(case, common))) for case in (str.lower, str.capitalize))
    if 3 * capitalised > small:
        return Conventions(AS_WRITTEN)
    is_lower = known.isdisjoint(_NAMES) and not known.isdisjoint(map(str.lower, _NAMES))
    return Conventions(LOWER if is_lower else TRUECASED)
