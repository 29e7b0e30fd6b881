"""Which tables of a moses.ini are keyed on source words, how the decoder combines them, and what input it reads."""

import logging
from collections import defaultdict
from pathlib import Path

from mtconn.errors import MtconnError, bad_line
from mtconn.io.lines import StrPath, read_blocks
from phrase_table_tools.entries import Factors
from phrase_table_tools.moses_ini import BINARY_TABLES, LATTICE_INPUT, TEXT_TABLES, Feature, MosesIni

log = logging.getLogger(__name__)
# Each with its text file; a binarised one has none.
Tables = list[tuple[Feature, Path | None]]
# The tagger writes on the first factor.
_WORD_FACTOR = 0
# The options with which a table names the tables that it combines.
GROUP_OPTIONS = ("members", "components")
_OTHERS_KEYED_ON_SOURCE = (
    "BilingualNPLM",
    "GlobalLexicalModel",
    "GlobalLexicalModelUnlimited",
    "Model1Feature",
    "OpSequenceModel",
    "PhraseBoundaryFeature",
    "PhraseDictionaryALSuffixArray",
    "PhraseDictionaryDynamicCacheBased",
    "PhraseDictionaryTransliteration",
    "PhrasePairFeature",
    "SourceWordDeletionFeature",
    "VW",
    "WordTranslationFeature",
)

# The weight of an arc's probability, as a share of all the other weights together. More mends little, and costs BLEU.
LATTICE_WEIGHT = 0.1
_INPUT_FEATURE = "InputFeature num-features=1 num-input-features=1 real-word-count=0"
# They take the input for a plain sentence, and abort the decoder.
_NEED_A_SENTENCE = ("GlobalLexicalModel", "GlobalLexicalModelUnlimited", "OpSequenceModel", "VW")


def word_tables(ini: MosesIni, text_tables: StrPath | None) -> tuple[Tables, Tables]:
    """The phrase tables and the reordering tables. A binarised one has the text of its like in `text_tables`."""
    phrases, reorderings = [], []
    for feature in ini.features:
        is_phrases = feature.kind in (*TEXT_TABLES, *BINARY_TABLES)
        is_reordering = feature.kind == "LexicalReordering" and "path" in feature.options
        if (is_phrases or is_reordering) and _reads_words(ini, feature):
            file = None if ini.is_binarised(feature) else _text_file(ini, feature)
            if is_reordering:
                reorderings.append((feature, file))
            elif not (file and _is_glue_grammar(file)):
                phrases.append((feature, file))
    if not phrases:
        raise MtconnError(f"{ini.path}: no phrase table on words; it needs a PhraseDictionaryMemory feature")
    if not text_tables:
        return phrases, reorderings
    texts = word_tables(MosesIni(text_tables), None)
    return _with_texts(phrases, texts[0], text_tables), _with_texts(reorderings, texts[1], text_tables)


def _with_texts(tables: Tables, texts: Tables, name: StrPath) -> Tables:
    """Tables are paired by their names, or else by their order."""
    by_name = {feature.name: (feature, file) for feature, file in texts}
    paired = []
    for number, (feature, file) in enumerate(tables):
        like, text = by_name.get(feature.name, texts[number] if len(texts) == len(tables) else (feature, None))
        if text and not file and like.options.get("num-features") != feature.options.get("num-features"):
            raise bad_line(name, like.line, f"not as many scores as {feature.name}; give the table it was made from")
        paired.append((feature, file or text))
    return paired


def warn_of_other_features(ini: MosesIni) -> None:
    for feature in ini.features:
        if feature.kind in _OTHERS_KEYED_ON_SOURCE or any(key.startswith("sparse-") for key in feature.options):
            name = f"{feature.name} ({feature.kind})"
            log.warning("warning: %s is keyed on source words and will not know the tags", name)


def is_in_a_group(ini: MosesIni, table: Feature) -> bool:
    lists = (feature.options.get(key, "") for feature in ini.features for key in GROUP_OPTIONS)
    return any(table.name in names.split(",") for names in lists)


def decoding_paths(ini: MosesIni, tables: list[Feature]) -> list[list[int]]:
    """Indices into `tables`, by decoding path. One that [mapping] leaves out, as in a group, is a path of its own."""
    numbered = numbered_tables(ini)
    paths: dict[str, list[int]] = defaultdict(list)
    for line, step in ini.section("mapping").items():
        # `1 T 2` is table 2 on path 1; `T 2` is on path 0.
        path, kind, index = ["", "", *step.split()][-3:]
        if kind != "T":
            continue
        if not index.isdecimal() or int(index[:6]) >= len(numbered):
            raise bad_line(ini.path, line, f"no phrase table {index[:20]}; [mapping] counts them from 0")
        if numbered[int(index)] in tables:
            paths[path or "0"].append(tables.index(numbered[int(index)]))
    mapped = {index for path in paths.values() for index in path}
    unmapped = [[index] for index in range(len(tables)) if index not in mapped]
    return [*paths.values(), *unmapped]


def factors_of(ini: MosesIni, feature: Feature, option: str) -> Factors:
    delimiter = ini.setting("factor-delimiter", "|")
    if "_" in delimiter:
        raise MtconnError(f"{ini.path}: with [factor-delimiter] {delimiter}, a tag would be a factor; choose another")
    numbers = ini.numbers(feature, option)
    return Factors(delimiter, numbers.index(_WORD_FACTOR) if _WORD_FACTOR in numbers else 0)


def factor_places(ini: MosesIni, table: Feature, reordering: Feature, option: str) -> list[int] | None:
    """Where a phrase table has the factors that a reordering table uses; None if it lacks one."""
    held, wanted = ini.numbers(table, option), ini.numbers(reordering, option)
    if not set(wanted) <= set(held):
        return None
    return [held.index(factor) for factor in wanted]


def _reads_words(ini: MosesIni, feature: Feature) -> bool:
    return _WORD_FACTOR in ini.numbers(feature, "input-factor")


def numbered_tables(ini: MosesIni) -> list[Feature]:
    """The phrase tables of every kind, as [mapping] counts them."""
    kinds = (*TEXT_TABLES, *BINARY_TABLES, "PhraseDictionary")
    return [feature for feature in ini.features if feature.kind.startswith(kinds)]


def _is_glue_grammar(file: Path) -> bool:
    """It joins the translations of a hierarchical model, and has no words of its own."""
    return next(read_blocks(file), b"").startswith(b"<s> [")


def _text_file(ini: MosesIni, feature: Feature) -> Path:
    path = ini.file_of(feature)
    for file in (path, Path(f"{path}.gz")):
        if file.is_file():
            return file
    raise bad_line(ini.path, feature.line, f"no file {path}; give the path of a text table")


def take_lattices(ini: MosesIni) -> None:
    """Change the configuration, or refuse one with which Moses cannot read lattices."""
    if len(ini.section("mapping")) > 1:
        raise MtconnError(f"{ini.path}: Moses reads lattices only with one [mapping] step; leave out --lattice")
    for feature in ini.features:
        if feature.kind in _NEED_A_SENTENCE:
            raise bad_line(ini.path, feature.line, f"Moses aborts on a lattice with {feature.kind}; drop --lattice")
    ini.set_section("inputtype", [LATTICE_INPUT])
    if not any(feature.kind == "InputFeature" for feature in ini.features):
        # Tuning scales the weights to any sum, and leaves out the penalty for unknown words.
        tuned = [own for name, own in ini.weights().items() if not name.startswith("UnknownWordPenalty")]
        weight = LATTICE_WEIGHT * (sum(abs(value) for own in tuned for value in own) or 1)
        ini.extend("feature", [_INPUT_FEATURE])
        ini.extend("weight", [f"InputFeature0= {weight:.4g}"])
