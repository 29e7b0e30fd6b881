"""A parallel corpus on disk."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from mtconn.alignment.aligner import Pair
from mtconn.alignment.links import links_on_line
from mtconn.errors import MtconnError
from mtconn.files.display import progress
from mtconn.files.reading import StrPath, read_parallel
from mtconn.text.preparation import tokeniser
from mtconn.text.sentence import Sentence
from mtconn.text.tokens import split_tokens

log = logging.getLogger(__name__)
# Each label repeats its sentence, so a line that is a whole document would fill the disk.
_LONGEST_PAIR = 1000


@dataclass(frozen=True)
class Bitext:
    """Source and target files, tokenised unless `raw`, and perhaps their word alignment."""

    source: StrPath
    target: StrPath
    alignment: StrPath | None = None
    raw: bool = False

    def __post_init__(self) -> None:
        if self.raw and self.alignment:
            raise MtconnError("an alignment counts tokens; give the tokenised text with it, without --raw")

    @property
    def paths(self) -> list[StrPath]:
        """The files that make up the corpus."""
        return [self.source, self.target, *([self.alignment] if self.alignment else [])]

    def rows(self) -> Iterator[tuple[int, tuple[str, ...]]]:
        """Each line number with that line of every file."""
        return enumerate(progress(read_parallel(*self.paths), "reading"), 1)

    def check(self, number: int, row: tuple[str, ...]) -> None:
        """Raise an error if a row's links do not fit its tokens."""
        if self.alignment:
            links_on_line(self.alignment, number, row[2], *(len(split_tokens(line)) for line in row[:2]))

    def pair(self, number: int, row: tuple[str, ...]) -> Pair:
        """A tokenised row, with its links checked."""
        source, target = Sentence.of(row[0]), Sentence.of(row[1])
        lengths = len(source.words), len(target.words)
        links = links_on_line(self.alignment, number, row[2], *lengths) if self.alignment else []
        return Pair(number, source, target, links)

    def pairs(self, target_language: str, wanted: Callable[[str], bool] = lambda _: True) -> Iterator[Pair]:
        """The pairs whose English line is `wanted`; no other is tokenised. An overlong pair comes empty."""
        for number, row in self.rows():
            if wanted(row[0]):
                tokenised = (tokeniser("en")(row[0]), tokeniser(target_language)(row[1])) if self.raw else row
                pair = self.pair(number, tokenised)
                if max(len(pair.source.words), len(pair.target.words)) > _LONGEST_PAIR:
                    log.warning("warning: line %d has over %d tokens and is left unlabelled", number, _LONGEST_PAIR)
                    pair = Pair(number, Sentence.of(""), Sentence.of(""), [])
                yield pair
