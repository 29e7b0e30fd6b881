"""A sentence, with whatever has been worked out about it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from mtconn.text.tokens import plain_words, split_tokens

if TYPE_CHECKING:
    from nltk import Tree


@dataclass(slots=True)
class Sentence:
    """`tokens` are as written; `words` are the same as dictionaries list them."""

    tokens: list[str]
    words: list[str]
    # Its leaves are the tokens, one each.
    tree: Tree | None = None
    # What the baseline system made of the connective that starts at a position: sense and words.
    translations: dict[int, tuple[str, str]] | None = None
    # The sentence before, where the text is read in context.
    previous: Sentence | None = None
    # Coarse word classes, filled in once by the feature groups that use them.
    classes: list[str] | None = None
    # Where each token is in the tree, likewise.
    leaf_paths: list[tuple[int, ...]] | None = None

    @classmethod
    def of(cls, line: str) -> Sentence:
        """From tokenised text."""
        return cls(split_tokens(line), plain_words(line))
