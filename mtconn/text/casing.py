"""Letter case in tokenised text: giving words the case that a model knows, and putting capitals back."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from mtconn.errors import MtconnError, bad_line
from mtconn.io.lines import StrPath, read_lines
from mtconn.text.tokens import split_tokens

LOWER = "lower"
TRUECASED = "truecased"
AS_WRITTEN = "as written"

_SENTENCE_ENDS = {".", ":", "?", "!"}
# A sentence's first word may stand behind these.
_OPENERS = {"(", "[", '"', "'", "&apos;", "&quot;", "&#91;", "&#93;"}
# truecase.perl does not know these.
_ALL_OPENERS = _OPENERS | set("¿¡«“‘„")
# `the (90/99) The (9)`. sacremoses can write fractions.
_COUNT = re.compile(r"\([0-9.e+-]+(/[0-9.e+-]+)?\)")


def casing_of(words: Iterable[str], openers: Counter[str], share: float = 0.5) -> str:
    """`openers` count words that can start a sentence. If over a `share` have a capital, none was truecased."""
    capitalised = sum(count for word, count in openers.items() if word[0].isupper())
    if capitalised > share * openers.total():
        return AS_WRITTEN
    return LOWER if all(word == word.lower() for word in words) else TRUECASED


def casing_of_lines(lines: Sequence[str]) -> str | None:
    """None if no line starts with a letter that has a case."""
    initials = Counter(line[0] for line in lines if line[:1].isupper() or line[:1].islower())
    return casing_of(lines, initials) if initials else None


class Truecaser:
    """truecase.perl. sacremoses's own differs from it after a quotation mark, and refuses some of its own models."""

    def __init__(self, forms: Iterable[str]) -> None:
        """`forms` are the known spellings of words; of those that differ only in case, the commonest comes first."""
        self._known: set[str] = set()
        self._commonest: dict[str, str] = {}
        for form in forms:
            self._known.add(form)
            self._commonest.setdefault(form.lower(), form)

    @classmethod
    def load(cls, model: StrPath) -> "Truecaser":
        """From a model that train-truecaser.perl or sacremoses wrote."""
        forms = list(_read_model(model))
        if not forms:
            raise MtconnError(f"{model} is empty; give the output of train-truecaser.perl")
        return cls(forms)

    def __call__(self, line: str) -> str:
        """A sentence's first word, and any word unknown in its case, in the commonest case."""
        tokens = split_tokens(line)
        starts = set(_sentence_starts(tokens))
        for position, token in enumerate(tokens):
            if position in starts or token not in self._known:
                tokens[position] = self._commonest.get(token.lower(), token)
        return " ".join(tokens)

    def known_case(self, line: str) -> str:
        """For a model of text as it is written: change only the words that are unknown in their case."""
        tokens = split_tokens(line)
        return " ".join(word if word in self._known else self._commonest.get(word.lower(), word) for word in tokens)


def capitalise(line: str) -> str:
    """Start each sentence with a capital. Unlike detruecase.perl, a colon starts one only before a quotation."""
    tokens = split_tokens(line)
    for position in _sentence_starts(tokens, _ALL_OPENERS):
        token = tokens[position]
        after_colon = position > 0 and tokens[position - 1] == ":"
        # A name such as iPhone keeps its spelling.
        if not after_colon and not token[1:2].isupper():
            tokens[position] = token[0].title() + token[1:]
    return " ".join(tokens)


def small_initial(line: str) -> str:
    """Truecasing without a vocabulary: a sentence's first word is seldom a name."""
    tokens = split_tokens(line)
    for position in _sentence_starts(tokens):
        if tokens[position].istitle() and tokens[position] != "I":
            tokens[position] = tokens[position].lower()
    return " ".join(tokens)


def copy_capitals(source: str, translation: str) -> str:
    """Give each word that a lower-cased translation shares with its source, such as a name, the source's case."""
    tokens = split_tokens(source)
    starts = set(_sentence_starts(tokens))
    names: dict[str, str] = {}
    for position, token in enumerate(tokens):
        # A first word has a capital in any case, and a lone letter may be another word in the other language.
        if len(token) > 1 and (position not in starts or not token.istitle()):
            names.setdefault(token.lower(), token)
    return " ".join(names.get(token, token) for token in split_tokens(translation))


def _sentence_starts(tokens: Sequence[str], openers: set[str] = _OPENERS) -> Iterator[int]:
    """The positions of the tokens that come first in a sentence, or behind what opens it."""
    at_start = True
    for position, token in enumerate(tokens):
        if at_start:
            yield position
        if token in _SENTENCE_ENDS:
            at_start = True
        elif token not in openers:
            at_start = False


def _read_model(model: StrPath) -> Iterator[str]:
    for number, line in enumerate(read_lines(model), 1):
        fields = split_tokens(line)
        forms, counts = fields[::2], fields[1::2]
        if len(forms) != len(counts) or not all(map(_COUNT.fullmatch, counts)):
            problem = "not as in `the (90/99) The (9)`; give the output of train-truecaser.perl"
            raise bad_line(model, number, problem)
        yield from forms
