"""Every way to use tags with a trained system, on real Moses: main_job.py WORK_DIR [METHOD...]"""

import logging
import sys
from pathlib import Path
from typing import NamedTuple

from benchmarks.blind_judging import judged
from benchmarks.common import MODEL, TEST_SETS, faults, sense_errors
from benchmarks.learning import trials
from benchmarks.learning.corpora import FRENCH
from benchmarks.learning.systems import Direction
from moses_scripts.experiment.steps import Call, Steps, shell
from moses_scripts.experiment.xml_options import XML_FLAGS, restore_links
from mtconn import Comparison, evaluate, tune
from mtconn.classifier.storage import model_file
from mtconn.io.display import table
from mtconn.io.lines import read_parallel, shipped_file
from phrase_table_tools.programs import find_program

COLUMNS = ["method", "faults", "fewer", "better : worse", "sense errors", "word match", "BLEU", "leaked tags"]
PREVIOUS_MODEL = Path(__file__).parents[1] / "tests/fixtures/release-2/rewritten/model.mtconn"
LEARNT = "learnt"


class Method(NamedTuple):
    """The flags of each program. Without `rewriting`, Moses runs the system as it came."""

    rewriting: str | None = ""
    tagging: str = ""
    decoding: str = ""
    model: str | Path = "eu"


METHODS = {
    "default": Method(model="en"),
    "previous": Method(model=PREVIOUS_MODEL),
    "learnt": Method(model=LEARNT),
    "eu": Method(),
    "paper": Method(rewriting="--method paper"),
    "lattice": Method(rewriting="--lattice", tagging="--format lattice", model="en"),
    "xml": Method(rewriting=None, tagging="--format xml", decoding=XML_FLAGS),
}


def translate(steps: Steps, method_name: str, text: str) -> Path:
    """The folder with `output` and `alignment` for one text."""
    decoder = find_program("moses")
    if decoder is None:
        sys.exit("This benchmark needs the Moses decoder: set MOSES_ROOT.")
    method = METHODS[method_name]
    model, system = method.model, MODEL
    if model == LEARNT:
        model = trials.learn(steps, Direction(FRENCH), own_weights=True) / trials.MODEL_FILE
    inputs = [shipped_file("fr", "lexicon"), model_file(model)]
    if method.rewriting is not None:
        rewrite = shell('mtconn-rewrite {} "$PWD/system" --model {} ', MODEL / "moses.ini", model) + method.rewriting
        inputs = [steps.run(method_name, inputs, rewrite)]
        model = system = inputs[0] / "system"
    tag = shell("mtconn-tag --model {} < {} > tagged ", model, MODEL / f"{text}.en") + method.tagging
    moses = shell("cd {} && {} -f moses.ini ", system, decoder) + method.decoding
    decode = f'here=$PWD; ({moses} -alignment-output-file "$here/alignment") < tagged > output'
    links = [] if method.rewriting is not None else [Call(restore_links, ())]
    return steps.run(f"{method_name}-{text}", inputs, tag, decode, *links)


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
        changed = f"{words.delta.better} : {words.delta.worse}" if words and words.delta else None
        counts = *faults(text, output, alignment).cells(), sense_errors(text, output, alignment).cells()[0]
        rows.append((name, *counts, changed, system.overall.bleu.score, system.leaked_tags))
    print(f"{text}: {report.lines} lines\n{table(COLUMNS, rows)}\n", flush=True)


def print_blind_judging(steps: Steps, work: Path) -> None:
    rows = []
    for text in TEST_SETS:
        outputs = (translate(steps, name, text) / "output" for name in ("previous", "default"))
        rows += read_parallel(MODEL / f"{text}.en", *outputs)
    counts = judged(rows, work / "unjudged.txt")
    print(f"default against previous, judged blind (model-labelled): {dict(sorted(counts.items()))}\n", flush=True)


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
    if {"default", "previous"} <= set(names):
        print_blind_judging(steps, work)
    if "paper" in names:
        print_routing(steps, work)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
