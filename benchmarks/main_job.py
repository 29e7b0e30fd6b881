"""Every way to use tags with a trained system, on real Moses: main_job.py WORK_DIR [METHOD...]"""

import logging
import sys
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import MODEL, TEST_SETS, sense_errors
from moses_scripts.experiment.steps import Steps, shell
from mtconn import Comparison, evaluate, tune
from mtconn.classifier.storage import model_file
from mtconn.io.display import table
from mtconn.io.lines import shipped_file
from phrase_table_tools.programs import find_program

COLUMNS = ["method", "sense errors", "fewer", "better : worse", "word match", "better : worse", "BLEU", "tags"]


class Method(NamedTuple):
    """The flags of each program. Without `rewriting`, Moses runs the system as it came."""

    rewriting: str | None = ""
    tagging: str = ""
    decoding: str = ""
    model: str | Path = "eu"


METHODS = {
    "default": Method(),
    "paper": Method(rewriting="--method paper"),
    "lattice": Method(rewriting="--lattice", tagging="--format lattice"),
    "xml": Method(rewriting=None, tagging="--format xml", decoding="-xml-input exclusive"),
}


def translate(steps: Steps, method_name: str, text: str) -> Path:
    """The folder with `output` and `alignment` for one text."""
    decoder = find_program("moses")
    if decoder is None:
        sys.exit("This benchmark needs the Moses decoder: set MOSES_ROOT.")
    method = METHODS[method_name]
    inputs = [shipped_file("fr", "lexicon"), model_file(method.model)]
    model, system = method.model, MODEL
    if method.rewriting is not None:
        rewrite = shell('mtconn-rewrite {} "$PWD/system" --model {} ', MODEL / "moses.ini", model) + method.rewriting
        inputs = [steps.run(method_name, inputs, rewrite)]
        model = system = inputs[0] / "system"
    tag = shell("mtconn-tag --model {} < {} > tagged ", model, MODEL / f"{text}.en") + method.tagging
    moses = shell("cd {} && {} -f moses.ini ", system, decoder) + method.decoding
    decode = f'here=$PWD; ({moses} -alignment-output-file "$here/alignment") < tagged > output'
    return steps.run(f"{method_name}-{text}", inputs, tag, decode)


def translations(text: str, folders: list[Path]) -> list[tuple[Path, Path]]:
    """The baseline's output with its word links, and then those in the folders."""
    baseline = MODEL / f"{text}.base.fr", MODEL / f"{text}.base.align"
    return [baseline, *((folder / "output", folder / "alignment") for folder in folders)]


def comparison(text: str, folders: list[Path]) -> Comparison:
    outputs, alignments = zip(*translations(text, folders), strict=True)
    source, reference, links = (MODEL / f"{text}.{suffix}" for suffix in ("en", "fr", "align"))
    return Comparison(source, reference, outputs, reference_alignment=links, alignments=alignments)


def print_scores(text: str, folders: dict[str, Path]) -> None:
    report = evaluate(comparison(text, list(folders.values())))
    files = translations(text, list(folders.values()))
    rows = []
    for name, system, (output, alignment) in zip(["baseline", *folders], report.systems, files, strict=True):
        words = system.overall.word_match
        changed = f"{words.delta.better} : {words.delta.worse}" if words.delta else None
        by_sense = sense_errors(text, output, alignment).cells()
        by_words = [f"{words.matches} of {words.occurrences}", changed]
        rows.append((name, *by_sense, *by_words, system.overall.bleu.score, system.leaked_tags))
    print(f"{text}: {report.lines} lines\n{table(COLUMNS, rows)}\n", flush=True)


def print_routing(steps: Steps, work: Path) -> None:
    """The 2012 paper's combination: its rewritten table or the baseline, by thresholds that are tuned for BLEU."""
    tuning = comparison("tune", [translate(steps, "paper", "tune")])
    for text in TEST_SETS:
        test = comparison(text, [translate(steps, "paper", text)])
        print(f"Routing, {text}\n{tune(tuning, work / 'thresholds.tsv', test=test, plot=work / 'thresholds.png')}\n")


def main(work: Path, names: list[str]) -> None:
    steps = Steps(work, dry_run=False)
    names = names or list(METHODS)
    for text in TEST_SETS:
        print_scores(text, {name: translate(steps, name, text) for name in names})
    if "paper" in names:
        print_routing(steps, work)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
