"""The main job with real Moses: rewrite a trained model, tag, decode and score."""

import logging
import sys
from pathlib import Path

from benchmarks.common import MODEL, TEST_SETS, yardstick
from moses_scripts.moses import Moses
from moses_scripts.steps import Steps, shell
from mtconn import Comparison, evaluate
from mtconn.classifier.storage import model_file
from mtconn.spotting.lexicon import lexicon_file

METHODS = ("paper", "reweight")


def decode(steps: Steps, moses: Moses, method: str, name: str) -> Path:
    """The folder with `tagged`, `output` and `alignment` for one test set."""
    rewrite = shell('mtconn-rewrite {} "$PWD/model" --method {}', MODEL / "moses.ini", method)
    rewritten = steps.run(method, [lexicon_file("fr"), model_file("eu")], rewrite)
    tag = shell("mtconn-tag --model {} < {} > tagged", rewritten / "model", MODEL / f"{name}.en")
    decoder = shell("{} -f {}", moses.root / "bin/moses", rewritten / "model/moses.ini")
    translate = f"{decoder} -alignment-output-file alignment < tagged > output"
    return steps.run(f"{method}-{name}", [rewritten], f"{tag} && {translate}")


def report(name: str, systems: dict[str, tuple[Path, Path]]) -> None:
    """Score each system's output and its word links on one test set. The first is the baseline."""
    comparison = Comparison(
        MODEL / f"{name}.en",
        MODEL / f"{name}.fr",
        [output for output, _ in systems.values()],
        reference_alignment=MODEL / f"{name}.align",
        alignments=[alignment for _, alignment in systems.values()],
    )
    scores = evaluate(comparison)
    for kind, system in zip(systems, scores.systems, strict=True):
        system.name = kind
    print(f"# {name}\n\n{scores}\n\nBy sense_errors.py:")
    for kind, (output, alignment) in systems.items():
        print(f"  {kind}: {yardstick(name, output, alignment)}")


def main(work: Path, names: list[str]) -> None:
    steps, moses = Steps(work, dry_run=False), Moses.find(threads=2)
    for name in names or TEST_SETS:
        systems = {"baseline": (MODEL / f"{name}.base.fr", MODEL / f"{name}.base.align")}
        for method in METHODS:
            folder = decode(steps, moses, method, name)
            systems[method] = folder / "output", folder / "alignment"
        report(name, systems)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
