"""Having Moses itself check a new folder, since our reading of moses.ini could differ from its own.

It loads a copy whose text tables are cut down to a few lines, so that the check takes seconds at any size.
"""

import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from math import isclose
from pathlib import Path

from mtconn.errors import MtconnError
from mtconn.io.children import started
from mtconn.io.lines import read_blocks
from mtconn.io.outputs import encode_lines, write_lines
from mtconn.tagging.formats import lattice
from mtconn.text.tags import attach_tag
from mtconn.text.tokens import escape
from phrase_table_tools import probing, system
from phrase_table_tools.entries import to_text
from phrase_table_tools.moses_ini import TEXT_TABLES, Feature, MosesIni
from phrase_table_tools.programs import complaints_in
from phrase_table_tools.rules import Carriers
from phrase_table_tools.sorting import split_block
from phrase_table_tools.table_file import write_table

# The sections that describe the model. Others would make Moses read or write the user's files, or hide an unknown word.
_SECTIONS = """
    decoding-graph-backoff distortion-limit factor-delimiter feature input-factors inputtype mapping max-chart-span
    non-terminals output-factors search-algorithm unknown-lhs weight weight-add weight-file weight-overwrite
""".split()
_CUT_KINDS = (*TEXT_TABLES, "LexicalReordering", "Generation")
_LANGUAGE_MODELS = ("KENLM", "SRILM", "IRSTLM", "RANDLM")
_EMPTY_LANGUAGE_MODEL = """
\\data\\
ngram 1=3
ngram 2=1

\\1-grams:
-1\t<unk>\t0
0\t<s>\t0
-1\t</s>\t0

\\2-grams:
-1\t<s> </s>

\\end\\"""


def verify_folder(
    moses: Path,
    draft: Path,
    final: Path,
    carriers: Carriers,
    twins: Mapping[str, str],
    new_words: Mapping[str, list[bytes]],
) -> None:
    """Raise an error unless Moses loads the folder, weighs each twin as its original, and translates every tag.

    `twins` has the name of each overlay feature by its original's. `new_words` has the one-word entries of each
    new phrase table, by its feature's name.
    """
    ini = MosesIni(draft / "moses.ini")
    # Moses can read the path of the draft, while that of TMPDIR may hold a space.
    with tempfile.TemporaryDirectory(dir=draft) as name:
        scratch = Path(name)
        _cut_down(ini, draft, final, new_words, scratch)
        if twins:
            _check_weights(_run(moses, scratch, ["-show-weights"], []), twins)
        tagged = [attach_tag(escape(word), tag) for word, tags in carriers.items() for tag in tags]
        translations = _run(moses, scratch, [], [_as_input(ini, token) for token in tagged])
    if len(translations) != len(tagged):
        raise MtconnError(f"{moses} answered {len(translations)} of {len(tagged)} lines with the new model; check it")
    for token, translation in zip(tagged, translations, strict=True):
        if token in translation:
            raise MtconnError(
                f"with the new model, Moses copies {token} into its translation, as no decoding path has a table "
                "that reads words; check [mapping]"
            )


def _cut_down(ini: MosesIni, draft: Path, final: Path, new_words: Mapping[str, list[bytes]], scratch: Path) -> None:
    """Write `moses.ini` and its small files into `scratch`."""

    def in_draft(value: str, _line: int) -> str:
        return str(draft / Path(value).relative_to(final)) if Path(value).is_relative_to(final) else value

    ini.keep_sections(_SECTIONS)
    ini.change_paths(in_draft)
    write_lines(scratch / "empty.arpa", [_EMPTY_LANGUAGE_MODEL])
    for number, feature in enumerate(ini.features):
        if feature.kind in _LANGUAGE_MODELS:
            kept = {key: value for key, value in feature.options.items() if key in ("factor", "num-features")}
            feature.kind = "KENLM"
            feature.options = kept | {"name": feature.name, "order": "2", "path": str(scratch / "empty.arpa")}
        elif feature.kind in _CUT_KINDS and "path" in feature.options and not ini.is_binarised(feature):
            lines = dict.fromkeys([*_opening(ini, feature), *new_words.get(feature.name, [])])
            write_table(scratch / f"{number}.gz", [list(lines)])
            feature.options["path"] = str(scratch / f"{number}.gz")
        elif feature.kind == "ProbingPT" and probing.is_readable(ini.file_of(feature)):
            # Otherwise Moses reads all of it at the start.
            feature.options["load"] = "lazy"
    ini.save(scratch / "moses.ini")


def _opening(ini: MosesIni, feature: Feature) -> list[bytes]:
    """A table's first block. It holds all of a glue grammar, and of the table of last resort."""
    block = next(read_blocks(system.text_file(ini, feature)), b"")
    return [line for line in split_block(block) if line.strip()]


def _as_input(ini: MosesIni, token: str) -> str:
    if ini.takes_lattices:
        return lattice(token, [])
    factors = list(ini.section("input-factors").values()) or ["0"]
    return ini.setting("factor-delimiter", "|").join(token if factor == "0" else "x" for factor in factors)


def _run(moses: Path, scratch: Path, options: Sequence[str], lines: Sequence[str]) -> list[str]:
    command = [str(moses), "-f", "moses.ini", "-v", "0", *options]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with started(command, cwd=scratch, **pipes) as process:
        output, said = process.communicate(encode_lines(lines))
    if process.returncode:
        cause = " ".join(complaints_in(to_text(said))[-3:]) or f"status {process.returncode}"
        raise MtconnError(f"Moses cannot load the new model ({cause}); check that it loads the original")
    return to_text(output).split("\n")[:-1]


def _check_weights(shown: list[str], twins: Mapping[str, str]) -> None:
    weights = {}
    for line in shown:
        name, equals, values = line.partition("= ")
        if equals:
            weights[name] = list(map(float, values.split()))
    for original, twin in twins.items():
        own = weights.get(original, [])
        twins_own = weights.get(twin, [])
        if len(own) != len(twins_own) or not all(map(isclose, own, twins_own)):
            raise MtconnError(
                f"Moses weighs {original} {own}, but would weigh its tagged entries {twins_own}; "
                "write all its weights in [weight]"
            )
