"""From a trained Moses system to one that knows mtconn's tags."""

import logging
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from mtconn.errors import MtconnError, bad_line
from mtconn.files.display import table
from mtconn.files.reading import StrPath, read_blocks
from mtconn.files.writing import protect_inputs, write_folder, write_lines
from mtconn.spotting.lexicon import load_lexicon
from phrase_table_tools.entries import BINARISED
from phrase_table_tools.moses_ini import BINARY_TABLES, TEXT_TABLES, Feature, MosesIni
from phrase_table_tools.phrase_table import METHODS, Rewriting, TableRewriter
from phrase_table_tools.reordering import NewPairs, rewrite_reordering

log = logging.getLogger(__name__)

_KEYED_ON_SOURCE = (
    *("OpSequenceModel", "BilingualNPLM", "GlobalLexicalModel", "GlobalLexicalModelUnlimited"),
    *("SourceWordDeletionFeature", "WordTranslationFeature", "PhrasePairFeature", "PhraseBoundaryFeature"),
    *("Model1Feature", "VW", "PhraseDictionaryTransliteration", "PhraseDictionaryDynamicCacheBased"),
    "PhraseDictionaryALSuffixArray",
)
_UNREADABLE = re.compile(r"[\s#]")
_NAMES_A_FILE = re.compile("path|file|vocab")
# The lattice's weight, as a share of all the other weights together.
_LATTICE_WEIGHT = 0.5


@dataclass
class RewriteSummary:
    """How many tagged entries were written, by connective and tag."""

    added: Counter[tuple[str, str]]

    def __str__(self) -> str:
        return table(["connective", "tag", "entries added"], [(*key, n) for key, n in sorted(self.added.items())])


def rewrite_table(
    source: StrPath,
    output: StrPath,
    *,
    target: StrPath = "fr",
    method: str = "reweight",
    probability_column: int | None = None,
) -> RewriteSummary:
    """Add tagged entries to one phrase table. `probability_column` is the 1-based place of p(e|f)."""
    protect_inputs([output], [source, target])
    beside = Path(output).parent if Path(output).parent.is_dir() and not Path(output).exists() else None
    with _scratch(None if output == "-" else beside) as scratch:
        rewriter = TableRewriter(_rewriting(target, method, probability_column), scratch)
        rewriter.rewrite(source, output)
    return RewriteSummary(rewriter.added)


def rewrite_model(
    moses_ini: StrPath,
    folder: StrPath,
    *,
    target: StrPath = "fr",
    method: str = "reweight",
    probability_column: int | None = None,
    lattice: bool = False,
) -> RewriteSummary:
    """Write a new folder that Moses runs as it is. With `lattice`, it reads `mtconn-tag --format lattice`."""
    final = Path(folder).resolve()
    if _UNREADABLE.search(str(final)):
        raise MtconnError(f"Moses cannot read a path with a space or #: {final}; choose another folder")
    ini = MosesIni(moses_ini)
    rewriting = _rewriting(target, method, probability_column)
    tables, reorderings = _phrase_tables(ini), _reordering_tables(ini)
    if lattice:
        _read_lattices(ini)
    summary = RewriteSummary(Counter())
    with write_folder(final) as draft, _scratch(draft) as scratch:
        rewriters = []
        for name, (feature, file) in _named(tables, "phrase-table"):
            surfaces = (_place_of_words(ini, feature, "input-factor"), _place_of_words(ini, feature, "output-factor"))
            rewriters.append((feature, rewriter := TableRewriter(replace(rewriting, surfaces=surfaces), scratch)))
            rewriter.rewrite(file, draft / name)
            summary.added += rewriter.added
            feature.options["path"] = str(final / name)
        for name, (feature, file) in _named(reorderings, "reordering-table"):
            pairs = [new for own, rewriter in rewriters if (new := _new_pairs(ini, own, rewriter, feature))]
            rewrite_reordering(file, draft / name, pairs, scratch)
            feature.options["path"] = str(final / name)
        _make_paths_absolute(ini, draft, final)
        ini.save(draft / "moses.ini")
        write_lines(draft / "summary.md", [str(summary)])
    return summary


def _rewriting(target: StrPath, method: str, column: int | None) -> Rewriting:
    if method not in METHODS:
        raise MtconnError(f"unknown method {method!r}; choose {' or '.join(METHODS)}")
    if method == "paper":
        log.info("the paper's method takes entries from the bare words; use mtconn-tag --threshold 0")
    return Rewriting(load_lexicon(target), method, column)


@contextmanager
def _scratch(parent: Path | None) -> Iterator[Path]:
    """Temporary files are as large as the table, so they go beside the output where that is possible."""
    with tempfile.TemporaryDirectory(prefix=".mtconn-", dir=parent) as name:
        yield Path(name)


def _named(files: list[tuple[Feature, Path]], stem: str) -> Iterator[tuple[str, tuple[Feature, Path]]]:
    return ((f"{stem}{f'.{number}' if number else ''}.gz", item) for number, item in enumerate(files))


def _phrase_tables(ini: MosesIni) -> list[tuple[Feature, Path]]:
    tables = []
    for feature in ini.features:
        if feature.kind in _KEYED_ON_SOURCE or any(key.startswith("sparse-") for key in feature.options):
            log.warning(
                "warning: %s (%s) is keyed on source words and will not know the tags", feature.name, feature.kind
            )
        if feature.kind not in (*TEXT_TABLES, *BINARY_TABLES) or 0 not in ini.numbers(feature, "input-factor"):
            continue
        if feature.kind in BINARY_TABLES:
            raise bad_line(ini.path, feature.line, f"{feature.kind}: {BINARISED}")
        file = _text_file(ini, feature)
        # A glue grammar joins translations and has no words of its own.
        if not next(read_blocks(file), b"").startswith(b"<s> ["):
            tables.append((feature, file))
    if not tables:
        raise MtconnError(f"{ini.path}: no phrase table on words; it needs a PhraseDictionaryMemory feature")
    return tables


def _reordering_tables(ini: MosesIni) -> list[tuple[Feature, Path]]:
    features = [f for f in ini.features if f.kind == "LexicalReordering" and "path" in f.options]
    return [(f, _text_file(ini, f)) for f in features if 0 in ini.numbers(f, "input-factor")]


def _text_file(ini: MosesIni, feature: Feature) -> Path:
    path = ini.file_of(feature)
    for file in (path, Path(f"{path}.gz")):
        if file.is_file():
            return file
    if any(Path(f"{path}{suffix}").exists() for suffix in (".minlexr", ".binlexr.idx", ".minphr", ".binphr.idx")):
        raise bad_line(ini.path, feature.line, BINARISED)
    raise bad_line(ini.path, feature.line, f"no file {path}; a relative path counts from the folder of moses.ini")


def _place_of_words(ini: MosesIni, feature: Feature, option: str) -> int:
    factors = ini.numbers(feature, option)
    return factors.index(0) if 0 in factors else 0


def _new_pairs(ini: MosesIni, own: Feature, rewriter: TableRewriter, reordering: Feature) -> NewPairs | None:
    """None if the phrase table lacks a factor on which the reordering table is keyed."""
    sides = [(ini.numbers(own, key), ini.numbers(reordering, key)) for key in ("input-factor", "output-factor")]
    if not all(set(wanted) <= set(held) for held, wanted in sides):
        return None
    source, target = (list(map(held.index, wanted)) for held, wanted in sides)
    return NewPairs(rewriter.new_pairs(), source, target)


def _make_paths_absolute(ini: MosesIni, draft: Path, final: Path) -> None:
    def absolute(value: str, label: str) -> str:
        path = ini.folder / value
        if not _UNREADABLE.search(str(path)):
            return str(path)
        # A link to the folder, since a binarised model is several files with one prefix.
        (draft / label).symlink_to(path.parent)
        return str(final / label / path.name)

    for feature in ini.features:
        for key, value in feature.options.items():
            if key == "path" or (_NAMES_A_FILE.search(key) and (ini.folder / value).exists()):
                feature.options[key] = absolute(value, f"line-{feature.line}-{key}")
    if files := ini.section("weight-file"):
        ini.set_section("weight-file", [absolute(value, f"line-{line}") for line, value in files.items()])


def _read_lattices(ini: MosesIni) -> None:
    if len(ini.section("mapping")) > 1:
        raise MtconnError(f"{ini.path}: Moses reads lattices only with one [mapping] step; leave out --lattice")
    ini.set_section("inputtype", ["2"])
    if not any(feature.kind == "InputFeature" for feature in ini.features):
        others = sum(abs(w) for name, values in ini.weights().items() if "Unknown" not in name for w in values)
        ini.extend("feature", ["InputFeature num-features=1 num-input-features=1 real-word-count=0"])
        ini.extend("weight", [f"InputFeature0= {_LATTICE_WEIGHT * (others or 1):.4g}"])
