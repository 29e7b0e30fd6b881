"""`mtconn-translate --lines` on raw newstest2010, against Moses's Perl scripts around the same decoder."""

import argparse
import os
import shutil
from pathlib import Path

from sacrebleu.metrics.bleu import BLEU

from benchmarks.command_cost import cost
from benchmarks.common import DATA, MODEL
from moses_scripts.experiment.steps import shell
from mtconn.io.display import table
from mtconn.io.lines import read_lines
from mtconn.io.outputs import write_lines
from phrase_table_tools import rewrite_model

# Moses is timed inside each run, so that a machine whose speed varies does not show in the ratio.
_TIMED_MOSES = """#!/usr/bin/env bash
TIMEFORMAT='%U %S'
{{ time {} "$@" -threads 1 2>&3; }} 3>&2 2> {}
"""


def perl_pipeline(scripts: Path) -> str:
    steps = [
        shell("{} -l en", scripts / "tokenizer/normalize-punctuation.perl"),
        shell("{} -q -l en", scripts / "tokenizer/tokenizer.perl"),
        shell("{} --model truecase-model", scripts / "recaser/truecase.perl"),
        "mtconn-tag --model tagged",
        "./moses -f tagged/moses.ini -v 0",
        shell("{}", scripts / "recaser/detruecase.perl"),
        shell("{} -q -l fr", scripts / "tokenizer/detokenizer.perl"),
    ]
    return " | ".join(steps)


def prepare(system: Path, moses_root: Path) -> None:
    shutil.rmtree("tagged", ignore_errors=True)
    rewrite_model(system / "moses.ini", "tagged")
    write_lines("source", read_lines(DATA / "en-fr/newstest2010.en.gz"))
    (truecase_model,) = system.glob("truecase-model.en*")
    write_lines("truecase-model", read_lines(truecase_model))
    Path("moses").write_text(shell(_TIMED_MOSES, moses_root / "bin/moses", Path("moses-time").absolute()))
    Path("moses").chmod(0o755)


def row(name: str, command: str, output: str) -> tuple[object, ...]:
    total = cost(f"({command}) < source > {output}").cpu_seconds
    in_moses = sum(map(float, Path("moses-time").read_text().split()))
    reference = list(read_lines(DATA / "en-fr/newstest2010.fr.gz"))
    bleu = BLEU().corpus_score(list(read_lines(output)), [reference]).score
    return name, bleu, total, in_moses, total / in_moses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--system", type=Path, default=MODEL, help="a folder with moses.ini and truecase-model.en")
    args = parser.parse_args()
    if not os.environ.get("MOSES_ROOT"):
        parser.error("set MOSES_ROOT to the Moses folder that holds bin/ and scripts/")
    moses_root = Path(os.environ["MOSES_ROOT"]).resolve()
    system = args.system.resolve()
    args.work.mkdir(parents=True, exist_ok=True)
    os.chdir(args.work)
    prepare(system, moses_root)
    rows = [
        row("Perl scripts and mtconn-tag", perl_pipeline(moses_root / "scripts"), "perl.fr"),
        row("mtconn-translate --lines", "mtconn-translate tagged --lines --moses ./moses", "mtconn.fr"),
    ]
    print(table(["around Moses", "BLEU", "CPU seconds", "of them in Moses", "ratio"], rows))
    same = [one == other for one, other in zip(read_lines("perl.fr"), read_lines("mtconn.fr"), strict=True)]
    print(f"\n{sum(same)} of {len(same)} lines are the same")


if __name__ == "__main__":
    main()
