"""The part of a binarised phrase table that rewriting needs, as a text table."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from heapq import nlargest
from itertools import chain, groupby
from math import isclose
from pathlib import Path

from mtconn.errors import MtconnError, describe
from mtconn.io.display import progress
from mtconn.io.lines import StrPath, in_chunks, read_chunks
from mtconn.text.casing import small_initial
from mtconn.text.connectives import listed_connectives
from mtconn.text.conventions import Conventions, Preparation
from mtconn.text.forms import looks_plain
from mtconn.text.languages import check_language
from mtconn.text.preparation import tokeniser
from mtconn.text.tokens import escape_reserved, split_tokens
from phrase_table_tools import system
from phrase_table_tools.asking import Asker
from phrase_table_tools.entries import Entry, Layout, to_bytes
from phrase_table_tools.moses_ini import Feature, MosesIni
from phrase_table_tools.phrase_table import PhraseTable
from phrase_table_tools.rules import Rules, may_carry_a_tag, spellings
from phrase_table_tools.sorting import Sorter
from phrase_table_tools.table_file import TableFile, write_table

# As in train-model.perl.
_LONGEST_PHRASE = 7
# A few entries of some words show a table's scores and its languages.
_SAMPLE_WORDS = 300
_SAMPLE_ENTRIES = 5


class Excerpt(TableFile):
    """It starts as a sample of the table. `fill` replaces that, once the rules say which phrases matter."""

    def __init__(self, ini: MosesIni, feature: Feature, asker: Asker, corpus: StrPath, scratch: Path) -> None:
        super().__init__(Path(tempfile.mkdtemp(dir=scratch)) / "excerpt.gz", 2, scratch)
        self.name = asker.path
        self._asker = asker
        self._corpus = corpus
        self._factors = system.factors_of(ini, feature, "input-factor")
        given = list(ini.section("input-factors").values()) or ["0"]
        used = map(str, ini.numbers(feature, "input-factor"))
        self._places = [given.index(factor) for factor in used if factor in given]
        self._is_factored = len(given) > 1
        # How the table's corpus was prepared. `fill` finds that out.
        self.conventions = Conventions()

        self._opening = next(read_chunks(corpus), [])
        self._is_plain = not self._is_factored and bool(looks_plain(self._opening))
        tokens = chain.from_iterable(self._sentences(self._opening, tokeniser(None)))
        words = list(dict.fromkeys(tokens))[:_SAMPLE_WORDS]
        if not words:
            raise MtconnError(f"{describe(corpus)} starts with no text; give --corpus a file of source text")
        found = self._ask(self._bare(listed_connectives("en").connectives) + words)
        sample = [entry for entries in found for entry in nlargest(_SAMPLE_ENTRIES, entries, key=_total_score)]
        # A glossary may share no word with the corpus.
        self.knows_corpus = bool(sample)
        self._unused = _made_up_entry(ini, feature)
        write_table(self.path, [[entry.line() for entry in sample or [self._unused]]])

    def fill(self, rules: Rules, layout: Layout) -> None:
        """Ask for each word that can carry a tag, and for the corpus's phrases that can get a tagged entry."""
        language = rules.tag_sets[0].language
        check_language("--corpus", self._opening, language, "give text in the table's source language")
        phrases = Sorter(self._scratch)
        carriers = self._bare([token for word in rules.carriers for token in spellings(word)])
        phrases.add([to_bytes(token) for word in carriers for token in (word, word.capitalize())])
        carries_a_tag = lru_cache(2**16)(partial(may_carry_a_tag, rules.carriers, self._factors))
        verb_phrases = rules.verb_phrases
        self.conventions = Conventions.by_asking(language, self._known_among)
        tokenise = Preparation(language, self.conventions).tokenised
        for lines in progress(read_chunks(self._corpus), "reading the corpus", "blocks"):
            wanted: list[str] = []
            for tokens in self._sentences(lines, tokenise):
                for position, token in enumerate(tokens):
                    if carries_a_tag(token):
                        wanted += _phrases_around(tokens, position)
                    elif verb_phrases and verb_phrases.fullmatch(to_bytes(f"{token} ")):
                        wanted += [token, " ".join(tokens[position : position + 2])]
            phrases.add(list(map(to_bytes, set(wanted))))
        found = self._asker.entries(phrase for phrase, _ in groupby(phrases.lines()))
        counted = (_with_counts(entries, layout) for entries in progress(found, "reading the table", "phrases"))
        rows = chain.from_iterable(counted)
        # Moses refuses an empty table.
        first_row = next(rows, self._unused.line())
        write_table(self.path, in_chunks(chain([first_row], rows)))

    def _known_among(self, phrases: list[str]) -> set[str]:
        return {" ".join(entries[0].source) for entries in self._ask(phrases if len(self._places) == 1 else [])}

    def _ask(self, words: list[str]) -> Iterator[list[Entry]]:
        return self._asker.entries(map(to_bytes, dict.fromkeys(words)))

    def _bare(self, words: Iterable[str]) -> list[str]:
        """Those that are one token. Only the corpus knows the other factors of a word."""
        return [escape_reserved(word) for word in words if " " not in word and len(self._places) == 1]

    def _sentences(self, lines: list[str], tokenise: Callable[[str], str]) -> Iterator[list[str]]:
        """The tokens of each line as the table would spell them, in each letter case that it may have."""
        delimiter = self._factors.delimiter
        for line in map(tokenise, lines) if self._is_plain else lines:
            if not self._is_factored:
                line = escape_reserved(line)
                yield from map(split_tokens, dict.fromkeys([line, small_initial(line), line.lower()]))
                continue
            tokens = [token.split(delimiter) for token in split_tokens(line)]
            if not all(len(factors) > max(self._places) and all(factors) for factors in tokens):
                raise MtconnError("--corpus has a token without all its factors; give text as Moses reads it")
            yield [delimiter.join(escape_reserved(factors[place]) for place in self._places) for factors in tokens]


def _made_up_entry(ini: MosesIni, feature: Feature) -> Entry:
    """One that no text needs, with the table's factors and number of scores."""
    delimiter = ini.setting("factor-delimiter", "|")
    source, target = (
        delimiter.join("mtconn-unused" for _ in ini.numbers(feature, side))
        for side in ("input-factor", "output-factor")
    )
    return Entry([source], [target], ["1"] * system.stored_scores(ini, feature), ["0-0"])


def _phrases_around(tokens: list[str], position: int) -> Iterator[str]:
    for start in range(max(0, position + 1 - _LONGEST_PHRASE), position + 1):
        for end in range(position + 1, min(len(tokens), start + _LONGEST_PHRASE) + 1):
            yield " ".join(tokens[start:end])


def _with_counts(entries: list[Entry], layout: Layout) -> Iterator[bytes]:
    """A binary table keeps no counts, but a phrase's rarest translation was mostly seen once."""
    count = 1 / min(filter(None, map(layout.probability, entries)), default=1)
    return (entry.line() + b" ||| 1 %g 1" % count for entry in entries)


def _total_score(entry: Entry) -> float:
    return sum(map(float, entry.scores))


def check_made_from(asker: Asker, table: PhraseTable) -> None:
    """Refuse a text table that the binary one was not made from. The likeliest entry of each connective shows that."""
    likeliest = {token: entries[0] for token, entries in table.survey.entries_by_token.items() if entries}
    first = table.layout.sample
    likeliest.setdefault(" ".join(first.source), first)
    agreements = []
    for entries in asker.entries(map(to_bytes, likeliest)):
        expected = likeliest[" ".join(entries[0].source)]
        found = [table.layout.probability(entry) for entry in entries if entry.target == expected.target]
        agreements.append(any(isclose(own, table.layout.probability(expected), rel_tol=0.01) for own in found))
    # A glossary has no connective, and its first entry may have been filtered out.
    if not agreements and len(likeliest) == 1:
        return
    if sum(agreements) <= len(agreements) / 2:
        raise MtconnError(
            f"{asker.path} was not made from {table.file.name}, as their entries differ; "
            "give --text-tables the model that it was made from, or use --corpus"
        )
