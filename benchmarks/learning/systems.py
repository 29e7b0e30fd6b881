"""Moses systems for the benchmark's language pairs. All have the weights of the shared model."""

import re
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from benchmarks.command_cost import measure
from benchmarks.common import MODEL
from benchmarks.learning import tables
from benchmarks.learning.corpora import TRAIN, Corpus, prepare
from moses_scripts.experiment.commands import MosesCommands
from moses_scripts.experiment.steps import Call, Steps, shell
from mtconn.io.lines import read_lines
from mtconn.io.outputs import write_lines
from phrase_table_tools.programs import find_program

PHRASES, REORDERING = "phrase-table", "reordering-table"
_REORDERING_TYPE = "wbe-msd-bidirectional-fe"


@dataclass(frozen=True)
class Direction:
    """A corpus, to be translated from its first language or, if `reverse`, from its second."""

    corpus: Corpus
    reverse: bool = False

    @property
    def languages(self) -> tuple[str, str]:
        first, second = self.corpus.languages
        return (second, first) if self.reverse else (first, second)

    @property
    def name(self) -> str:
        return "-".join(self.languages)


def data(steps: Steps, direction: Direction) -> Path:
    """A folder with SET/source, SET/target and SET/alignment."""
    texts, links = prepare(steps, direction.corpus)
    return steps.run(f"{direction.name}-data", [links], Call(_arrange, (direction, texts, links)))


def language_model(steps: Steps, moses: MosesCommands, direction: Direction) -> Path:
    """A folder with `lm.bin`. The shared French one was made from the same corpus."""
    if direction.languages[1] == "fr":
        arpa = MODEL / "lm.arpa.gz"
        return steps.run("fr-lm", [arpa], shell("{} {} lm.bin", find_program("build_binary"), arpa))
    texts = data(steps, direction)
    return steps.run(f"{direction.name}-lm", [texts], moses.language_model(texts / TRAIN / "target"))


def whole_model(steps: Steps, moses: MosesCommands, corpus: Corpus) -> Path:
    """A folder with `moses.ini`, the tables that train-model.perl makes, and what that cost."""
    direction = Direction(corpus)
    texts, lm = data(steps, direction), language_model(steps, moses, direction)
    training = Call(measure, (moses.train(texts / TRAIN, lm / "lm.bin", factored=False),))
    paths = f"model/{PHRASES}.gz", f"model/{REORDERING}.{_REORDERING_TYPE}.gz", lm / "lm.bin"
    return steps.run(f"{direction.name}-whole", [texts, lm], training, Call(write_ini, paths))


def held_out_model(steps: Steps, moses: MosesCommands, direction: Direction) -> Path:
    """A folder with the entries that the held-out sets need. The reverse direction borrows the other's table."""
    texts, whole = data(steps, direction), whole_model(steps, moses, direction.corpus)
    phrases = Call(_cut_phrase_table, (direction, texts, whole / f"model/{PHRASES}.gz"))
    if direction.reverse:
        table = reverse_reordering(steps, moses, direction) / f"scored.{_REORDERING_TYPE}.gz"
    else:
        table = whole / f"model/{REORDERING}.{_REORDERING_TYPE}.gz"
    reordering = Call(_cut_reordering, (table, REORDERING))
    return steps.run(f"{direction.name}-held-out", [texts, whole], phrases, reordering)


def reverse_reordering(steps: Steps, moses: MosesCommands, direction: Direction) -> Path:
    """A folder with a reordering table for the held-out sets. Pairs are scored one by one, so others can go first."""
    extracted = orientations(steps, moses, direction)
    needed = Call(_cut_extract, (direction, data(steps, direction), extracted / "extract.o"))
    template = "LC_ALL=C sort -S 2G -T . needed > sorted && {} sorted 0.5 scored. --model {} && rm needed sorted"
    score = shell(template, find_program("lexical-reordering-score"), f"wbe msd {_REORDERING_TYPE}")
    return steps.run(f"{direction.name}-reordering", [extracted], needed, score)


def orientations(steps: Steps, moses: MosesCommands, direction: Direction) -> Path:
    """A folder with `extract.o`, from which train-model.perl would make the reordering table."""
    texts = data(steps, direction)
    sides = [texts / TRAIN / name for name in ("target", "source", "alignment")]
    template = "{} {} {} {} extract {} orientation --model wbe-msd --NoTTable"
    extract = shell(template, find_program("extract"), *sides, tables.LONGEST_PHRASE)
    return steps.run(f"{direction.name}-orientations", [texts], extract)


def write_ini(folder: Path, phrases: str, reordering: str, lm: Path) -> None:
    """The shared model's configuration, with other files."""
    paths = iter([folder / phrases, folder / reordering, lm])
    ini = (MODEL / "moses.ini").read_text()
    (folder / "moses.ini").write_text(re.sub(r"path=\S+", lambda _: f"path={next(paths)}", ini))


def _arrange(folder: Path, direction: Direction, texts: Path, links: Path) -> None:
    for name in direction.corpus.sets:
        (folder / name).mkdir()
        for side, language in zip(("source", "target"), direction.languages, strict=True):
            (folder / name / side).symlink_to(texts / f"{name}.{language}")
        lines = read_lines(links / f"{name}.links")
        if direction.reverse:
            lines = (" ".join(tables.swapped(line.split())) for line in lines)
        write_lines(folder / name / "alignment", lines)


def _held_out_phrases(direction: Direction, texts: Path) -> set[str]:
    sources = [texts / name / "source" for name in direction.corpus.sets if name != TRAIN]
    return tables.phrases_of(chain.from_iterable(map(read_lines, sources)))


def _cut_extract(folder: Path, direction: Direction, texts: Path, extract: Path) -> None:
    write_lines(folder / "needed", tables.entries_for(extract, _held_out_phrases(direction, texts)))


def _cut_phrase_table(folder: Path, direction: Direction, texts: Path, table: Path) -> None:
    phrases = _held_out_phrases(direction, texts)
    entries = (tables.inverted_entries_for if direction.reverse else tables.entries_for)(table, phrases)
    write_lines(folder / PHRASES, tables.likeliest(entries, direction.languages[0]))


def _cut_reordering(folder: Path, table: Path, output: str) -> None:
    write_lines(folder / output, tables.with_pairs_of(folder / PHRASES, folder / table))
