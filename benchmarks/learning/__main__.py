"""Learnt models on real Moses, in three directions."""

import argparse
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.command_cost import cost_of
from benchmarks.common import TEST_SETS
from benchmarks.learning import trials
from benchmarks.learning.corpora import CHINESE, FRENCH, GERMAN
from benchmarks.learning.systems import Direction
from moses_scripts.experiment.commands import MosesCommands
from moses_scripts.experiment.steps import Steps
from mtconn import Comparison, evaluate
from mtconn.classifier.storage import load_model
from mtconn.io.display import table
from mtconn.io.lines import read_lines

Row = Sequence[object]
DIRECTIONS = (Direction(GERMAN), Direction(FRENCH, reverse=True), Direction(CHINESE))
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


def _length(path: Path) -> int:
    return sum(1 for _ in read_lines(path))


def main() -> None:
    parts = {part.__name__: part for part in (word_match, all_words, tuning)}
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
