"""The one-word entry that every tag needs: Moses copies an unknown token, tag and all, to its output."""

import logging
from collections import defaultdict
from collections.abc import Iterator

from mtconn.spotting.lexicon import Lexicon
from mtconn.text.tokens import escape
from phrase_table_tools.entries import Entry
from phrase_table_tools.senses import TAGS_BY_WORD, Reading, factor_of, tag_token

log = logging.getLogger(__name__)
_LISTED_TRANSLATIONS = 3
_LISTED_SCORE = "0.1"


class OneWordEntries:
    """Watches a table go by, then supplies the entries that it lacks."""

    def __init__(self, lexicon: Lexicon, surface: int) -> None:
        self._lexicon, self._surface = lexicon, surface
        # By token, since a factored table has one for each combination of factors.
        self._bare: dict[str, list[Entry]] = defaultdict(list)
        self._covered: set[str] = set()

    def note(self, entry: Entry, forms: list[list[Reading]]) -> None:
        """Take in an entry and its tagged forms."""
        words = entry.source[: len(entry.source) - entry.hierarchical]
        for token in words:
            word, _, tag = factor_of(token, self._surface).partition("_")
            if tag in TAGS_BY_WORD.get(word, ()):
                raise ValueError(f"{token} is tagged already; give the original table")
            if word.lower() in TAGS_BY_WORD and not tag:
                self._bare[token] += [entry] if len(words) == 1 else []
        if len(words) == 1:
            self._covered |= {tag_token(words[0], self._surface, readings[0].tag) for readings in forms}

    def missing(self, sample: Entry) -> Iterator[tuple[Entry, Reading]]:
        """Entries to tag: the bare word's own, or else the lexicon's translations, laid out like `sample`."""
        seen = {factor_of(token, self._surface).lower() for token in self._bare}
        unseen = [word for word in TAGS_BY_WORD if word not in seen]
        if "|" in sample.source[0] and unseen:
            log.warning("warning: the factored table lacks %s, whose tags would reach the output", ", ".join(unseen))
            unseen = []
        # Tokens with entries of their own come first, and lower case before capitals.
        for token in sorted([*self._bare, *unseen], key=lambda t: (bool(self._bare[t]), t), reverse=True):
            word = factor_of(token, self._surface).lower()
            for tag in TAGS_BY_WORD[word]:
                if (tagged := tag_token(token, self._surface, tag)) not in self._covered:
                    self._covered.add(tagged)
                    for entry in self._bare[token] or self._from_lexicon(token, word, tag, sample):
                        yield entry, Reading(word, 0, tag, 1.0)

    def _from_lexicon(self, token: str, word: str, tag: str, sample: Entry) -> Iterator[Entry]:
        options = self._lexicon.options(word, tag)[:_LISTED_TRANSLATIONS]
        factors = sample.target[0].count("|") + 1 if sample.target else 1
        source_label, target_label = (sample.source[-1:], sample.target[-1:]) if sample.hierarchical else ([], [])
        scores = [score if score == "2.718" else _LISTED_SCORE for score in sample.scores]
        for form in [form for option in options for form in option.free_forms] or [word]:
            target = ["|".join([part] * factors) for part in escape(form).split()]
            fields = [" ".join(f"0-{at}" for at in range(len(target))), "1 1 1", "", ""][: len(sample.rest)]
            yield Entry([token, *source_label], target + target_label, scores, fields)
