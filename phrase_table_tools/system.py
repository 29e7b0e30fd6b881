"""Which tables of a moses.ini are keyed on source words, how the decoder combines them, and what input it reads."""

import logging
from collections import defaultdict
from pathlib import Path

from mtconn.errors import MtconnError, bad_line
from mtconn.io.lines import StrPath, read_blocks
from phrase_table_tools.entries import Factors, Layout
from phrase_table_tools.moses_ini import BINARY_TABLES, LATTICE_INPUT, TEXT_TABLES, Feature, MosesIni
from phrase_table_tools.table_file import TableFile

log = logging.getLogger(__name__)
# Each with its text file; a binarised one has none.
Tables = list[tuple[Feature, Path | None]]
# A line of [mapping] without its path: T or G, and the number of a table.
Step = tuple[str, str]
# These sections have a line for each decoding path. The two values are Moses's default, and ours for a last resort.
_SECTIONS_BY_PATH = {"decoding-graph-backoff": ("0", "1"), "max-chart-span": ("10", "10")}
_ORIENTATIONS = {"msd": 3, "mslr": 4, "monotonicity": 2, "leftright": 2}
# What Moses does without [mapping].
_DEFAULT_STEP = "0 T 0"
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
    """The phrase tables and the reordering tables. A binarised one takes its text from `text_tables`."""
    phrases: Tables = []
    reorderings: Tables = []
    for feature in ini.features:
        is_phrases = feature.kind in (*TEXT_TABLES, *BINARY_TABLES)
        is_reordering = feature.kind == "LexicalReordering" and "path" in feature.options
        if (is_phrases or is_reordering) and _reads_words(ini, feature):
            file = None if ini.is_binarised(feature) else text_file(ini, feature)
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
        in_same_place = texts[number] if len(texts) == len(tables) else (feature, None)
        like, text = by_name.get(feature.name, in_same_place)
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


def steps_by_path(ini: MosesIni) -> list[list[Step]]:
    paths: dict[str, list[Step]] = defaultdict(list)
    for line, step in (ini.section("mapping") or {0: _DEFAULT_STEP}).items():
        # `1 T 2` is table 2 on path 1; `T 2` is on path 0.
        path, kind, index = ["", "", *step.split()][-3:]
        if kind == "T" and (not index.isdecimal() or int(index[:6]) >= len(numbered_tables(ini))):
            raise bad_line(ini.path, line, f"no phrase table {index[:20]}; [mapping] counts them from 0")
        paths[path or "0"].append((kind, index))
    return list(paths.values())


def add_path(ini: MosesIni, steps: list[Step], like: int | None = None) -> None:
    """Add a decoding path with the settings of path number `like`. Without that, it is used only if all others fail."""
    number = len(steps_by_path(ini))
    if not ini.section("mapping"):
        ini.extend("mapping", [_DEFAULT_STEP])
    ini.extend("mapping", [f"{number} {kind} {index}" for kind, index in steps])
    for section, (usual, last) in _SECTIONS_BY_PATH.items():
        if given := list(ini.section(section).values()):
            padded = given + [usual] * number
            values = padded[:number]
            ini.set_section(section, [*values, last if like is None else values[like]])


def decoding_paths(ini: MosesIni, tables: list[Feature]) -> list[list[int]]:
    """For each decoding path, its indices into `tables`. A table outside [mapping], as in a group, counts as a path."""
    numbered = numbered_tables(ini)
    paths = []
    for steps in steps_by_path(ini):
        used = [numbered[int(index)] for kind, index in steps if kind == "T"]
        paths.append([tables.index(table) for table in used if table in tables])
    unmapped = [[index] for index in range(len(tables)) if not any(index in path for path in paths)]
    return [*filter(None, paths), *unmapped]


def stored_scores(ini: MosesIni, table: Feature) -> int:
    """How many scores a table has on each line. `collapseff` weighs a reordering table's three as one."""
    weights = ini.numbers(table, "num-features")[0]
    kind = table.options.get("type", "").split("-")
    if "collapseff" not in kind:
        return weights
    return weights * next((count for name, count in _ORIENTATIONS.items() if name in kind), 1)


def reads_words_alone(ini: MosesIni) -> bool:
    """Whether a one-word entry is all that Moses needs to translate a token, with no other factor or step."""
    has_one_step = all(len(steps) == 1 for steps in steps_by_path(ini))
    return has_one_step and all(ini.numbers(table, "input-factor") == [_WORD_FACTOR] for table in numbered_tables(ini))


def output_factors(ini: MosesIni) -> list[int]:
    """Every factor that some step gives a target word."""
    steps = [*numbered_tables(ini), *(feature for feature in ini.features if feature.kind == "Generation")]
    return sorted({factor for feature in steps for factor in ini.numbers(feature, "output-factor")})


def factors_of(ini: MosesIni, feature: Feature, option: str) -> Factors:
    delimiter = ini.setting("factor-delimiter", "|")
    if "_" in delimiter:
        raise MtconnError(f"{ini.path}: with [factor-delimiter] {delimiter}, a tag would be a factor; choose another")
    numbers = ini.numbers(feature, option)
    return Factors(delimiter, numbers.index(_WORD_FACTOR) if _WORD_FACTOR in numbers else 0)


def layout_of(ini: MosesIni, feature: Feature, file: TableFile, column: int | None) -> Layout:
    source = factors_of(ini, feature, "input-factor")
    target = factors_of(ini, feature, "output-factor")
    return file.layout(column, source, target)


def factor_places(ini: MosesIni, table: Feature, reordering: Feature, option: str) -> list[int] | None:
    """Where a phrase table has the factors that a reordering table uses; None if it lacks one."""
    held = ini.numbers(table, option)
    wanted = ini.numbers(reordering, option)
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


def text_file(ini: MosesIni, feature: Feature) -> Path:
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
        total = sum(abs(value) for values in ini.tunable_weights().values() for value in values)
        weight = LATTICE_WEIGHT * (total or 1)
        ini.extend("feature", [_INPUT_FEATURE])
        ini.extend("weight", [f"InputFeature0= {weight:.4g}"])
