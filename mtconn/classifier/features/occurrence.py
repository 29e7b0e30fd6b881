"""What a classifier is asked about: one connective in its sentence."""

from typing import NamedTuple

from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.tokens import Sentence

# Features look no further than this many tokens, so a very long line costs linear time.
WINDOW = 40


class Occurrence(NamedTuple):
    """`arguments` are the two clauses as a treebank marks them. Without them, the clauses are guessed."""

    sentence: Sentence
    span: ConnectiveSpan
    arguments: tuple[list[str], list[str]] | None = None

    @property
    def words(self) -> list[str]:
        return self.sentence.words

    @property
    def start(self) -> int:
        return self.span.start

    @property
    def end(self) -> int:
        return self.span.end
