"""The tokens that can carry a tag. A tag goes on a connective's last token, however the tokeniser cut it."""

import unicodedata

from mtconn.text.tag_set import TagSet, tagged_word
from mtconn.text.tokens import as_word, escape, escape_reserved
from phrase_table_tools.factors import Factors

# For each plain word that can carry a tag: its tags, each with a connective that it is written for.
Carriers = dict[str, dict[str, str]]


def tags_by_carrier(tag_set: TagSet) -> Carriers:
    """The words that can carry the tags of a tag set."""
    carriers: Carriers = {}
    # Shorter connectives come later, and so have the last word.
    for connective, tag in sorted(tag_set.pairs, key=lambda pair: -len(pair[0])):
        for ending in _last_pieces(tagged_word(connective), tag_set.inventory.unspaced):
            carriers.setdefault(ending, {})[tag] = connective
    return carriers


def may_carry_a_tag(carriers: Carriers, factors: Factors, token: str) -> bool:
    """Whether a token of a table could carry a tag, or does. A line without such a token need not be read."""
    word = as_word(factors.word(token))
    return word in carriers or word.rpartition("_")[0] in carriers


def spellings(word: str) -> list[str]:
    """The tokens that the tagger reads as a plain word, with that of Moses's tokeniser first."""
    tokens = []
    for form in (word, unicodedata.normalize("NFD", word)):
        tokens += [escape(form), escape_reserved(form), escape(form.replace("'", "’"))]
    return list(dict.fromkeys(tokens))


def _last_pieces(word: str, unspaced: bool) -> list[str]:
    """`d'ailleurs` also ends in the token `ailleurs`, and a Chinese word may be cut anywhere."""
    return [word[cut:] for cut in range(len(word)) if unspaced or cut == 0 or _is_beside_a_mark(word, cut)]


def _is_beside_a_mark(word: str, cut: int) -> bool:
    return word[cut - 1] in "'-" or word[cut] in "'-"
