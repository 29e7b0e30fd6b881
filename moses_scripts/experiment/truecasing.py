"""Truecasing a corpus on several cores, with the result that Moses's scripts give on one."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from mtconn.io.lines import in_chunks, read_lines
from mtconn.io.outputs import write_lines
from mtconn.io.workers import Workers
from mtconn.text.casing import Truecaser
from mtconn.text.tokens import split_tokens


def merge_casing_models(folder: Path, joined_models: str, model: str) -> None:
    """Add up the models that train-truecaser.perl wrote for the parts of a corpus."""
    spellings_of: defaultdict[str, Counter[str]] = defaultdict(Counter)
    # Sorted, so that a tie between two spellings ends the same way in every run.
    for spelling, count in sorted(_counted_spellings(folder / joined_models), reverse=True):
        spellings_of[spelling.lower()][spelling] += count
    write_lines(folder / model, map(_model_line, spellings_of.values()))


def truecase(folder: Path, model: Path, source: str, output: str, jobs: int) -> None:
    truecaser = Truecaser(spelling for spelling, _ in _counted_spellings(folder / model))
    chunks = in_chunks(read_lines(folder / source))
    cased_chunks = Workers(jobs).map(partial(_truecased, truecaser), chunks)
    write_lines(folder / output, chain.from_iterable(cased_chunks))


def _truecased(truecaser: Truecaser, lines: list[str]) -> list[str]:
    return [truecaser(line) for line in lines]


def _counted_spellings(model: Path) -> Iterator[tuple[str, int]]:
    """A line of a model reads `the (90/99) The (9)`, with the commonest spelling first."""
    for line in read_lines(model):
        fields = split_tokens(line)
        for spelling, counts in zip(fields[::2], fields[1::2], strict=False):
            own_count = counts.strip("()").split("/")[0]
            yield spelling, int(own_count)


def _model_line(spellings: Counter[str]) -> str:
    (commonest, its_count), *others = spellings.most_common()
    fields = [f"{commonest} ({its_count}/{spellings.total()})"]
    fields += [f"{spelling} ({count})" for spelling, count in others]
    return " ".join(fields)
