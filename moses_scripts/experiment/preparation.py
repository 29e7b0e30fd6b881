"""From an experiment's raw texts to an aligned training corpus and the lines to decode."""

from collections.abc import Callable, Iterator
from itertools import chain, zip_longest
from pathlib import Path

from moses_scripts.experiment.commands import LONGEST_SENTENCE, MosesCommands
from moses_scripts.experiment.config import TUNE, Config, Texts
from moses_scripts.experiment.steps import Call, Steps, shell
from moses_scripts.experiment.truecasing import merge_casing_models, truecase
from mtconn.errors import MtconnError
from mtconn.io.lines import read_lines, read_parallel
from mtconn.io.outputs import write_lines, write_parallel
from mtconn.io.scratch import Reservoir
from mtconn.text.bitext import Bitext
from mtconn.text.connectives import SCORED
from mtconn.text.languages import LanguagePair
from mtconn.text.links import align, format_links
from mtconn.text.tokens import plain_words, split_tokens

SIDES = ("source", "target")
_ALIGNER_SAMPLE = 300_000
_LENGTH_RATIO = 9
# A set that is held out of the corpus has at most this many lines, and one in twenty of those that qualify.
_HELD_OUT_LINES, _HELD_OUT_SHARE = 1000, 20


def prepare(steps: Steps, moses: MosesCommands, config: Config) -> tuple[Path, Path, Path]:
    """The folder with the truecasing models, `casing.source` and `casing.target`. Then two with `source`, `target`
    and `alignment`: the training corpus, and the held-out lines.

    The held-out lines come from the tuning set and then each test set; the file `set` names the set of each.
    With the shipped tags, only those with a connective are kept.
    """
    missing = [name for name, texts in config.held_out.items() if not texts]
    train = steps.run(
        "prepare-train",
        [*config.train.sources, *config.train.targets],
        *_tokenising(moses, config.train, config.languages),
        *_learning_casing(moses),
        *_truecasing(moses, config.train, Path()),
        Call(_keep_trainable),
        *([Call(_hold_out, (missing, config.uses_shipped_tags))] if missing else []),
    )

    def held_out(name: str, texts: Texts | None) -> Path:
        if not texts:
            copies = (shell("cp {} {}", train / f"held-out-{name}.{side}", side) for side in SIDES)
            return steps.run(f"prepare-{name}", [train], *copies)
        return steps.run(
            f"prepare-{name}",
            [train, *texts.sources, *texts.targets],
            *_tokenising(moses, texts, config.languages),
            *_truecasing(moses, texts, train),
            Call(_keep_held_out, (config.uses_shipped_tags and name != TUNE,)),
        )

    sets = {name: held_out(name, texts) for name, texts in config.held_out.items()}
    links = steps.run("align", [train, *sets.values()], Call(_align, (train, *sets.values())))
    copies = [shell("cp {} {} .", *(train / side for side in SIDES)), shell("cp {} alignment", links / train.name)]
    # This depends on the links themselves and not on their step, so that a new test set needs no new training.
    corpus = steps.run("corpus", [train, links / train.name], *copies)
    return train, corpus, steps.run("held-out", [links], Call(_gather, (sets, links)))


def _tokenising(moses: MosesCommands, texts: Texts, languages: tuple[str, str]) -> Iterator[str | Call]:
    yield Call(_concatenate, (texts.sources, texts.targets, languages))
    for side, language in zip(SIDES, languages, strict=True):
        names = f"raw.{side}", f"tokens.{side}"
        yield shell("cp {} {}", *names) if texts.prepared else moses.tokenise(language, *names)


def _learning_casing(moses: MosesCommands) -> Iterator[str | Call]:
    for side in SIDES:
        yield moses.count_spellings(f"tokens.{side}", f"spellings.{side}")
        yield Call(merge_casing_models, (f"spellings.{side}", f"casing.{side}"))


def _truecasing(moses: MosesCommands, texts: Texts, casing: Path) -> Iterator[str | Call]:
    for side in SIDES:
        if texts.prepared:
            yield shell("cp {} {}", f"tokens.{side}", f"cased.{side}")
        else:
            yield Call(truecase, (casing / f"casing.{side}", f"tokens.{side}", f"cased.{side}", moses.threads))


def _concatenate(folder: Path, sources: list[Path], targets: list[Path], languages: tuple[str, str]) -> None:
    texts = (Bitext(source, target, raw=True) for source, target in zip_longest(sources, targets))
    rows = (row for text in texts for _, row in text.held_rows(LanguagePair(*languages)))
    write_parallel([folder / f"raw.{side}" for side in SIDES], rows)


def _has_connective(source: str) -> bool:
    return bool(SCORED.find(plain_words(source)))


def _keep_held_out(folder: Path, only_with_connectives: bool) -> None:
    if only_with_connectives:
        _keep(folder, lambda source, _: _has_connective(source), "give English lines with connectives")
    else:
        _keep(folder, lambda source, _: bool(split_tokens(source)), "give a text that is not empty")


def _hold_out(folder: Path, names: list[str], only_with_connectives: bool) -> None:
    """Move a seeded sample of the training lines to each set. No copy of a sampled sentence is trained on."""
    files = [folder / side for side in SIDES]
    for name in names:
        rows = (row for row in read_parallel(*files) if not only_with_connectives or _has_connective(row[0]))
        pool = Reservoir(_HELD_OUT_LINES, rows)
        sample = {row[0]: row[1] for row in Reservoir(pool.offered // _HELD_OUT_SHARE, pool.sample()).sample()}
        write_parallel([folder / f"held-out-{name}.{side}" for side in SIDES], sample.items())
        write_parallel(files, (row for row in read_parallel(*files) if row[0] not in sample))
        if not sample or not files[0].stat().st_size:
            raise MtconnError("the corpus is too small to hold lines out of it; give [tune] and a [test.NAME]")


def _keep(folder: Path, wanted: Callable[[str, str], bool], mend: str) -> None:
    rows = read_parallel(*(folder / f"cased.{side}" for side in SIDES))
    write_parallel([folder / side for side in SIDES], (row for row in rows if wanted(*row)))
    if not (folder / "source").stat().st_size:
        raise MtconnError(f"{folder.name}: no usable line; {mend}")


def _align(folder: Path, train: Path, *held_out: Path) -> None:
    """Held-out references are aligned for scoring, but the aligner does not learn from them."""
    sizes = {part: sum(1 for _ in read_lines(part / "source")) for part in (train, *held_out)}
    pairs = chain.from_iterable(Bitext(part / "source", part / "target").pairs(LanguagePair()) for part in sizes)
    aligned = align(pairs, min(sizes[train], _ALIGNER_SAMPLE))
    for part, size in sizes.items():
        write_lines(folder / part.name, (format_links(next(aligned).links) for _ in range(size)))


def _gather(folder: Path, sets: dict[str, Path], links: Path) -> None:
    def rows() -> Iterator[tuple[str, ...]]:
        for name, part in sets.items():
            for row in read_parallel(part / "source", part / "target", links / part.name):
                yield *row, name

    write_parallel([folder / name for name in (*SIDES, "alignment", "set")], rows())


def _keep_trainable(folder: Path) -> None:
    _keep(folder, is_trainable, f"training needs pairs of 1 to {LONGEST_SENTENCE} tokens")


def is_trainable(source: str, target: str) -> bool:
    shorter, longer = sorted([len(split_tokens(source)), len(split_tokens(target))])
    return 0 < longer <= min(LONGEST_SENTENCE, _LENGTH_RATIO * shorter)
