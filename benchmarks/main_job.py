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

# The paper's method takes entries away from the bare word, so every connective must be tagged.
TAGGING = {"paper": "--threshold 0", "reweight": ""}


def decode(steps: Steps, moses: Moses, method: str, name: str) -> Path:
    """The folder with `output` and `alignment` for one test set."""
    rewrite = shell('mtconn-rewrite {} "$PWD/model" --method {}', MODEL / "moses.ini", method)
    model = steps.run(method, [lexicon_file("fr")], rewrite)
    tag = shell("mtconn-tag < {} ", MODEL / f"{name}.en") + TAGGING[method]
    translate = shell("{} -f {}", moses.root / "bin/moses", model / "model/moses.ini")
    command = f"{tag} | {translate} -alignment-output-file alignment > output"
    return steps.run(f"{method}-{name}", [model, model_file("eu")], command)


def main(work: Path) -> None:
    steps, moses = Steps(work, dry_run=False), Moses.find(threads=2)
    for name in TEST_SETS:
        systems = {
            kind: (MODEL / f"{name}.{kind}.fr", MODEL / f"{name}.{kind}.align") for kind in ("base", "prototype")
        }
        for method in TAGGING:
            folder = decode(steps, moses, method, name)
            systems[method] = folder / "output", folder / "alignment"
        outputs, alignments = zip(*systems.values(), strict=True)
        source, reference, links = (MODEL / f"{name}.{suffix}" for suffix in ("en", "fr", "align"))
        report = evaluate(Comparison(source, reference, outputs, reference_alignment=links, alignments=alignments))
        for kind, system in zip(systems, report.systems, strict=True):
            system.name = kind
        print(f"# {name}\n\n{report}\n\nBy sense_errors.py:")
        for kind, files in systems.items():
            print(f"  {kind}: {yardstick(name, *files)}")


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    main(Path(sys.argv[1]).resolve())
