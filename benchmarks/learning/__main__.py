"""Print the tables of docs/learning.md."""

import argparse
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.command_cost import cost_of, measure
from benchmarks.common import MODEL, TEST_SETS, yardstick
from benchmarks.learning import systems, trials
from benchmarks.learning.corpora import CHINESE, FRENCH, GERMAN, TRAIN
from benchmarks.learning.systems import Direction
from moses_scripts.experiment.commands import MosesCommands
from moses_scripts.experiment.steps import Call, Steps, shell
from mtconn import Comparison, evaluate
from mtconn.classifier.storage import load_model
from mtconn.io.display import table
from mtconn.io.lines import read_lines
from phrase_table_tools.programs import find_program

Row = Sequence[object]
ENGLISH_FRENCH = Direction(FRENCH)
DIRECTIONS = (ENGLISH_FRENCH, Direction(FRENCH, reverse=True), Direction(GERMAN), Direction(CHINESE))
# With every word tried, nearly every line gets a tag and must be decoded twice.
_LINES_FOR_ALL_WORDS = 2000
_COLUMNS = ("pair", "set", "words", "tagged lines", "word match", "better", "worse", "ratio", "sign p", "BLEU", "leaks")


def word_match_row(
    steps: Steps,
    moses: MosesCommands,
    direction: Direction,
    name: str,
    words: str | None = None,
    first: int | None = None,
) -> Row:
    """The baseline against the tagged system, on a set or its `first` lines."""
    learnt = trials.learn(steps, direction, words)
    lines = trials.tagged_lines(steps, moses, direction, learnt, name, first)
    outputs = [trials.decode(steps, moses, lines, tagged) for tagged in (False, True)]
    model = load_model(learnt / trials.MODEL_FILE)
    comparison = Comparison(
        lines / "source",
        lines / "target",
        [folder / "output" for folder in outputs],
        reference_alignment=lines / "alignment",
        alignments=[folder / "alignment" for folder in outputs],
        model=model,
    )
    baseline, tagged = evaluate(comparison).systems
    before, after = baseline.overall.word_match, tagged.overall.word_match
    assert before and after and after.delta
    return (
        *(direction.name, name, len(model.connectives)),
        f"{len(comparison):,} of {first or _length(lines / 'all-tagged'):,}",
        f"{before.percent:.1f}% to {after.percent:.1f}% of {after.occurrences:,}",
        *(after.delta.better, after.delta.worse, after.delta.better / max(after.delta.worse, 1)),
        f"{after.delta.p_value:.1g}",
        f"{baseline.overall.bleu.score:.2f} to {tagged.overall.bleu.score:.2f}",
        tagged.leaked_tags,
    )


def word_match(steps: Steps, moses: MosesCommands) -> Iterator[str]:
    sets = [(each, name) for each in DIRECTIONS for name in TEST_SETS if name in each.corpus.sets]
    yield table(_COLUMNS, [word_match_row(steps, moses, direction, name) for direction, name in sets])


def tuning(steps: Steps, moses: MosesCommands) -> Iterator[str]:
    sets = [(each, name) for each in DIRECTIONS for name in each.corpus.sets if name.startswith("tune")]
    yield table(_COLUMNS, [word_match_row(steps, moses, direction, name) for direction, name in sets])


def all_words(steps: Steps, moses: MosesCommands) -> Iterator[str]:
    german = Direction(GERMAN)
    yield table(_COLUMNS, [word_match_row(steps, moses, german, "news", "all", _LINES_FOR_ALL_WORDS)])
    default, every = (cost_of(trials.learn(steps, german, words)) for words in (None, "all"))
    yield f"learning: {default}; with --words all: {every}"


def sense_errors(steps: Steps, moses: MosesCommands) -> Iterator[str]:
    """With the shared Moses model, since the yardstick has recorded its baseline."""
    model = trials.learn(steps, ENGLISH_FRENCH) / trials.MODEL_FILE
    rewrite = shell('mtconn-rewrite --model {} {} "$PWD/model"', model, MODEL / "moses.ini")
    rewritten = steps.run("shared-rewritten", [model], rewrite) / "model"
    for name in TEST_SETS:
        tag = shell("mtconn-tag --model {} < {}", rewritten, MODEL / f"{name}.en")
        decode = shell("{} -f {} -threads 1", find_program("moses"), rewritten / "moses.ini")
        command = f"{tag} | {decode} -alignment-output-file alignment > output"
        folder = steps.run(f"shared-{name}", [rewritten.parent], command)
        yield f"{name}: {yardstick(name, folder / 'output', folder / 'alignment')}"


def costs(steps: Steps, moses: MosesCommands) -> Iterator[str]:
    texts = systems.data(steps, ENGLISH_FRENCH)
    pairs = _length(texts / TRAIN / "source")
    learnt, text = trials.learn(steps, ENGLISH_FRENCH), texts / "europarl/source"
    tag = shell("mtconn-tag --model {} < {} > output", learnt / trials.MODEL_FILE, text)
    tokenise = shell("sacremoses -q -l en -j 1 tokenize < {} > output", text)
    folders = {
        f"train-model.perl, {pairs:,} pairs": systems.whole_model(steps, moses, FRENCH),
        f"mtconn-learn, {pairs:,} pairs": learnt,
        f"mtconn-learn, {pairs // 10:,} pairs": trials.learn(steps, ENGLISH_FRENCH, pairs=pairs // 10),
        f"mtconn-tag, {_length(text):,} lines": steps.run("tagging-cost", [learnt], Call(measure, (tag,))),
        "sacremoses tokenize, the same": steps.run("tokenising-cost", [learnt], Call(measure, (tokenise,))),
    }
    yield table(
        ("command", "seconds", "CPU seconds", "MB"), [(name, *cost_of(folder)) for name, folder in folders.items()]
    )


def _length(path: Path) -> int:
    return sum(1 for _ in read_lines(path))


def main() -> None:
    parts = {part.__name__: part for part in (word_match, sense_errors, costs, all_words, tuning)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--parts", nargs="+", choices=parts, default=[name for name in parts if name != "tuning"])
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    steps, moses = Steps(args.work.resolve(), dry_run=False), MosesCommands(threads=1)
    for name in args.parts:
        print(f"# {name}", *parts[name](steps, moses), sep="\n", end="\n\n", flush=True)


if __name__ == "__main__":
    main()
