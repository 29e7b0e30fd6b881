"""The ways to divide a corpus into what is learnt from and what is scored."""

from collections.abc import Sequence
from typing import NamedTuple

from mtconn.classifier.fitting import folds
from mtconn.corpora.example import DEV, TEST, TRAIN, LabelledOccurrence
from mtconn.corpora.gum import genre_of
from mtconn.errors import MtconnError

Examples = Sequence[LabelledOccurrence]
_DOCUMENTS_FOR_ONE_HELD_OUT = 10


class Round(NamedTuple):
    """Indices of examples."""

    learnt: list[int]
    scored: list[int]


class Trial(NamedTuple):
    """`splits` are those that the rounds score in full."""

    method: str
    rounds: list[Round]
    splits: tuple[str, ...]


def indices_of(examples: Examples, *splits: str) -> list[int]:
    """The examples of these splits."""
    return [index for index, example in enumerate(examples) if example.split in splits]


def on_split(examples: Examples, split: str) -> Trial:
    """The test split after learning from train and dev, or the dev split after learning from train."""
    scored = indices_of(examples, split)
    if not scored:
        raise MtconnError(f"the corpus has no {split} split; name its documents with --splits, or use --folds")
    learnt = indices_of(examples, TRAIN, DEV) if split == TEST else indices_of(examples, TRAIN)
    return Trial(f"{split.capitalize()} split", [Round(learnt, scored)], (split,))


def by_document(examples: Examples, count: int) -> Trial:
    """Cross-validation over the documents of train and dev."""
    pool = indices_of(examples, TRAIN, DEV)
    rounds = [
        Round([pool[at] for at in learnt], [pool[at] for at in scored])
        for learnt, scored in folds([examples[index].document for index in pool], count)
    ]
    return Trial(f"{count} folds by document", rounds, (TRAIN, DEV))


def by_genre(examples: Examples) -> Trial:
    """Each genre of train and dev, after learning from the others."""
    genres = {index: genre_of(examples[index].document) for index in indices_of(examples, TRAIN, DEV)}
    names = sorted(set(genres.values()))
    if len(names) < 2 or "" in names:
        raise MtconnError("--by-genre needs two genres or more; name every document as GUM does: CORPUS_GENRE_TITLE")
    rounds = [
        Round([at for at in genres if genres[at] != name], [at for at in genres if genres[at] == name])
        for name in names
    ]
    return Trial(f"{len(names)} folds by genre", rounds, (TRAIN, DEV))


def for_calibration(examples: Examples, pool: list[int]) -> Round:
    """An encoder is too slow to calibrate by folds. It holds out the dev split, or else one document in ten."""
    held_out = {examples[index].document for index in pool if examples[index].split == DEV}
    documents = list(dict.fromkeys(examples[index].document for index in pool))
    if len(held_out) in (0, len(documents)):
        held_out = set(documents[1::_DOCUMENTS_FOR_ONE_HELD_OUT])
    return Round(
        [index for index in pool if examples[index].document not in held_out],
        [index for index in pool if examples[index].document in held_out],
    )
