"""The three commands on real Moses: learn, rewrite, tag and decode, beside the same system without tags."""

from itertools import islice
from pathlib import Path

from benchmarks.command_cost import measure
from benchmarks.learning import systems, tables
from benchmarks.learning.corpora import TRAIN
from benchmarks.learning.systems import PHRASES, REORDERING, Direction
from moses_scripts.experiment.commands import MosesCommands
from moses_scripts.experiment.steps import Call, Steps, shell
from mtconn.io.lines import read_lines, read_parallel
from mtconn.io.outputs import write_lines, write_parallel

SIDES = ("source", "target", "alignment")
MODEL_FILE = "model.mtconn"
# A quarter of the shared model's, for both systems alike.
_POP_LIMIT = 50


def learn(steps: Steps, direction: Direction, words: str | None = None, own_weights: bool = False) -> Path:
    """A folder with the model of the training corpus, the reports, and what learning cost."""
    texts = systems.data(steps, direction)
    files = [texts / TRAIN / side for side in SIDES]
    template = "mtconn-learn {} {} --alignment {} --languages {} {} -o {} --html report.html > report.txt"
    command = shell(template, *files, *direction.languages, MODEL_FILE) + (shell(" --words {}", words) if words else "")
    name = "-".join(part for part in (direction.name, "learnt", words, "own" * own_weights) if part)
    return steps.run(name, [texts], Call(measure, (command + " --own-weights" * own_weights,)))


def tagged_lines(
    steps: Steps, moses: MosesCommands, direction: Direction, learnt: Path, name: str, lines: int | None = None
) -> Path:
    """A folder with those of a set's first `lines` that get a tag, and both Moses models for them.

    Any other line has the same translation from both.
    """
    texts, held_out = systems.data(steps, direction), systems.held_out_model(steps, moses, direction)
    lm = systems.language_model(steps, moses, direction)
    return steps.run(
        f"{learnt.name}-{name}",
        [learnt, texts, held_out, lm],
        shell("mtconn-tag --model {} < {} > all-tagged", learnt / MODEL_FILE, texts / name / "source"),
        Call(_keep_tagged, (texts / name, lines)),
        Call(_cut_tables, (held_out,)),
        Call(systems.write_ini, (PHRASES, REORDERING, lm / "lm.bin")),
        shell('mtconn-rewrite --model {} moses.ini "$PWD/rewritten"', learnt / MODEL_FILE),
    )


def decode(steps: Steps, moses: MosesCommands, lines: Path, tagged: bool) -> Path:
    """A folder with `output` and `alignment`, for what `tagged_lines` made."""
    ini, text = ("rewritten/moses.ini", "tagged") if tagged else ("moses.ini", "source")
    files = shell(" -alignment-output-file alignment < {} > output", lines / text)
    name = f"{lines.name}-{'tagged' if tagged else 'baseline'}"
    return steps.run(name, [lines], Call(measure, (moses.decode(lines / ini, _POP_LIMIT) + files,)))


def _keep_tagged(folder: Path, texts: Path, lines: int | None) -> None:
    rows = islice(read_parallel(folder / "all-tagged", *(texts / side for side in SIDES)), lines)
    write_parallel([folder / name for name in ("tagged", *SIDES)], (row for row in rows if row[0] != row[1]))


def _cut_tables(folder: Path, model: Path) -> None:
    write_lines(folder / PHRASES, tables.entries_for(model / PHRASES, tables.phrases_of(read_lines(folder / "source"))))
    write_lines(folder / REORDERING, tables.with_pairs_of(folder / PHRASES, model / REORDERING))
