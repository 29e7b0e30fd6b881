"""From an experiment's raw texts to an aligned training corpus and the lines to decode."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from moses_scripts.config import Config, Texts
from moses_scripts.moses import LONGEST_SENTENCE, Moses
from moses_scripts.steps import Call, Steps, shell
from mtconn.alignment.aligner import align
from mtconn.alignment.bitext import Bitext
from mtconn.alignment.links import format_links
from mtconn.errors import MtconnError
from mtconn.files.reading import read_lines, read_parallel
from mtconn.files.writing import write_lines, write_parallel
from mtconn.text.english import SCORED
from mtconn.text.tokens import plain_words, split_tokens

SIDES = ("source", "target")
_ALIGNER_SAMPLE = 300_000
_LENGTH_RATIO = 9


def prepare(steps: Steps, moses: Moses, config: Config, language: str) -> tuple[Path, Path]:
    """Two folders, each with `source`, `target` and `alignment`: the training corpus, and the held-out lines.

    The held-out lines are those with a connective, from the tuning set and then each test set.
    The file `set` names the set of each.
    """
    languages = dict(zip(SIDES, ("en", language), strict=True))
    casing = [moses.learn_casing(f"tokens.{side}", f"casing.{side}") for side in SIDES]
    train = steps.run(
        "prepare-train",
        [*config.train.sources, *config.train.targets],
        *_tokenising(moses, config.train, languages),
        *casing,
        *_truecasing(moses, config.train, Path()),
        Call(_select, (False,)),
    )
    sets = {
        name: steps.run(
            f"prepare-{name}",
            [train, *texts.sources, *texts.targets],
            *_tokenising(moses, texts, languages),
            *_truecasing(moses, texts, train),
            Call(_select, (True,)),
        )
        for name, texts in config.held_out.items()
    }
    links = steps.run("align", [train, *sets.values()], Call(_align, (train, *sets.values())))
    copies = [shell("cp {} {} .", *(train / side for side in SIDES)), shell("cp {} alignment", links / train.name)]
    return steps.run("corpus", [links], *copies), steps.run("held-out", [links], Call(_gather, (sets, links)))


def _tokenising(moses: Moses, texts: Texts, languages: dict[str, str]) -> Iterator[str | Call]:
    yield Call(_concatenate, (texts.sources, texts.targets))
    for side, language in languages.items():
        names = f"raw.{side}", f"tokens.{side}"
        yield shell("cp {} {}", *names) if texts.prepared else moses.tokenise(language, *names)


def _truecasing(moses: Moses, texts: Texts, casing: Path) -> Iterator[str]:
    for side in SIDES:
        names = f"tokens.{side}", f"cased.{side}"
        yield (shell("cp {} {}", *names) if texts.prepared else moses.truecase(str(casing / f"casing.{side}"), *names))


def _concatenate(folder: Path, sources: list[Path], targets: list[Path]) -> None:
    rows = chain.from_iterable(read_parallel(*files) for files in zip(sources, targets, strict=True))
    write_parallel([folder / f"raw.{side}" for side in SIDES], rows)


def _select(folder: Path, held_out: bool) -> None:
    """Keep the lines with a connective of a held-out set, or the trainable lines of a corpus."""

    def wanted(row: tuple[str, ...]) -> bool:
        if held_out:
            return bool(SCORED.find(plain_words(row[0])))
        shorter, longer = sorted(len(split_tokens(line)) for line in row)
        return 0 < longer <= min(LONGEST_SENTENCE, _LENGTH_RATIO * shorter)

    rows = read_parallel(*(folder / f"cased.{side}" for side in SIDES))
    write_parallel([folder / side for side in SIDES], (row for row in rows if wanted(row)))
    if not (folder / "source").stat().st_size:
        raise MtconnError(f"{folder.name}: no usable line; a held-out set needs English lines with connectives")


def _align(folder: Path, train: Path, *held_out: Path) -> None:
    """Held-out references are aligned for scoring, but the aligner does not learn from them."""
    sizes = {part: sum(1 for _ in read_lines(part / "source")) for part in (train, *held_out)}
    pairs = chain.from_iterable(Bitext(part / "source", part / "target").pairs("") for part in sizes)
    aligned = align(pairs, min(sizes[train], _ALIGNER_SAMPLE))
    for part, size in sizes.items():
        write_lines(folder / part.name, (format_links(next(aligned).links) for _ in range(size)))


def _gather(folder: Path, sets: dict[str, Path], links: Path) -> None:
    rows = (
        (*row, name)
        for name, part in sets.items()
        for row in read_parallel(part / "source", part / "target", links / part.name)
    )
    write_parallel([folder / name for name in (*SIDES, "alignment", "set")], rows)
