"""From an experiment's raw texts to an aligned training corpus and the lines to decode."""

from collections.abc import Callable, Iterator
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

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
# A set that is held out of the corpus takes one line in so many, up to a limit.
_MOST_HELD_OUT = 1000
_LINES_FOR_A_TEST_LINE = 20
_LINES_FOR_A_TUNING_LINE = 10
# On fewer lines, tuning cannot tell Moses's fourteen weights apart.
_FEWEST_TUNING_LINES = 20


class PreparedTexts(NamedTuple):
    """Three steps' folders. `corpus` and `held_out` have the files `source`, `target` and `alignment`."""

    # The truecasing models, `casing.source` and `casing.target`.
    casing: Path
    corpus: Path
    # The tuning set, and then each test set. The file `set` names the set of each line.
    held_out: Path


def prepare(steps: Steps, moses: MosesCommands, config: Config) -> PreparedTexts:
    """With the shipped tags, a test set keeps only its lines with a connective. The tuning set keeps all."""
    train = prepare_training(steps, moses, config)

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
    if steps.has_run(sets[TUNE]):
        _check_tuning_set(sets[TUNE])
    links = steps.run("align", [train, *sets.values()], Call(_align, (train, *sets.values())))
    copies = [shell("cp {} {} .", *(train / side for side in SIDES)), shell("cp {} alignment", links / train.name)]
    # This depends on the links themselves and not on their step, so that a new test set needs no new training.
    corpus = steps.run("corpus", [train, links / train.name], *copies)
    return PreparedTexts(train, corpus, steps.run("held-out", [links], Call(_gather, (sets, links))))


def prepare_training(steps: Steps, moses: MosesCommands, config: Config) -> Path:
    """Tokenise and truecase the training texts, and take out the lines of any set that the user did not give."""
    actions = [
        *_tokenising(moses, config.train, config.languages),
        *_learning_casing(moses),
        *_truecasing(moses, config.train, Path()),
        Call(_keep_trainable),
    ]
    if missing := [name for name, texts in config.held_out.items() if not texts]:
        actions.append(Call(_hold_out, (missing, config.uses_shipped_tags)))
    return steps.run("prepare-train", [*config.train.sources, *config.train.targets], *actions)


def _check_tuning_set(folder: Path) -> None:
    size = _size_of(folder)
    if size < _FEWEST_TUNING_LINES:
        mend = f"give [tune] {_MOST_HELD_OUT:,} lines if you can, or leave it out"
        raise MtconnError(f"tuning needs at least {_FEWEST_TUNING_LINES} lines, but has {size}; {mend}")


def _size_of(folder: Path) -> int:
    return sum(1 for _ in read_lines(folder / "source"))


def _tokenising(moses: MosesCommands, texts: Texts, languages: tuple[str, str]) -> Iterator[str | Call]:
    yield Call(_concatenate, (texts.sources, texts.targets, languages))
    for side, language in zip(SIDES, languages, strict=True):
        if texts.prepared:
            yield shell("cp {} {}", f"raw.{side}", f"tokens.{side}")
        else:
            yield moses.tokenise(language, f"raw.{side}", f"tokens.{side}")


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
        is_tuning = name == TUNE
        rows = read_parallel(*files)
        if only_with_connectives and not is_tuning:
            rows = (row for row in rows if _has_connective(row[0]))
        pool = Reservoir(_MOST_HELD_OUT, rows)
        size = pool.offered // (_LINES_FOR_A_TUNING_LINE if is_tuning else _LINES_FOR_A_TEST_LINE)
        sample = Reservoir(size, pool.sample()).sample()
        target_of = {row[0]: row[1] for row in sample}
        _take_out(files, target_of, [folder / f"held-out-{name}.{side}" for side in SIDES])
        if len(target_of) < (_FEWEST_TUNING_LINES if is_tuning else 1) or not files[0].stat().st_size:
            raise MtconnError("the corpus is too small to hold lines out of it; give [tune] and a [test.NAME]")


def _take_out(corpus: list[Path], target_of: dict[str, str], held_out: list[Path]) -> None:
    write_parallel(held_out, target_of.items())
    write_parallel(corpus, (row for row in read_parallel(*corpus) if row[0] not in target_of))


def _keep(folder: Path, wanted: Callable[[str, str], bool], mend: str) -> None:
    rows = read_parallel(*(folder / f"cased.{side}" for side in SIDES))
    write_parallel([folder / side for side in SIDES], (row for row in rows if wanted(*row)))
    if not (folder / "source").stat().st_size:
        raise MtconnError(f"{folder.name}: no usable line; {mend}")


def _align(folder: Path, train: Path, *held_out: Path) -> None:
    """Held-out references are aligned for scoring, but the aligner does not learn from them."""
    sizes = {part: _size_of(part) for part in (train, *held_out)}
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
