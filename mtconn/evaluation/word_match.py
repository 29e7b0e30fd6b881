"""Word match: whether a system translates a connective by the reference's own word. It uses links, and no lexicon."""

from collections.abc import Sequence

_APOSTROPHE = "'"


def is_word_match(reference_words: Sequence[str], output_words: Sequence[str]) -> bool:
    """Whether the longest of the reference's linked words is among the output's.

    Aligners add and drop short words, and *que* should not make *bien que* match *alors que*.
    """
    main_word = max(reference_words, key=len)
    return any(_is_same_word(main_word, word) for word in output_words)


def _is_same_word(one: str, other: str) -> bool:
    """An apostrophe may stand for a word's last letter: *puisqu'* is *puisque*."""
    if one.endswith(_APOSTROPHE) or other.endswith(_APOSTROPHE):
        return one[:-1] == other[:-1]
    return one == other
