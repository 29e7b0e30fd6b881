"""Reading a parallel corpus, checking it, and collecting the evidence from which each word is learnt."""

import logging
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import correlation, pstdev
from typing import NamedTuple

from mtconn.classifier.features.occurrence import Occurrence
from mtconn.classifier.model import Model, best_class
from mtconn.errors import MtconnError, describe
from mtconn.io.display import progress
from mtconn.io.lines import in_chunks
from mtconn.io.scratch import Reservoir, Scratch
from mtconn.learning.translations import Background, Use, find_translations
from mtconn.text.bitext import Bitext, Row, pair_of, peek
from mtconn.text.connectives import ConnectiveSpan, Inventory
from mtconn.text.languages import LanguagePair, check_language
from mtconn.text.links import Pair, align, format_links, parse_links
from mtconn.text.tokens import Sentence, plain_words

log = logging.getLogger(__name__)

_BACKGROUND_PAIRS = 40_000
_ALIGNER_PAIRS = 60_000
# The lengths of translations correlate at about 0.9, and those of neighbouring sentences at under 0.3.
_LEAST_CORRELATION = 0.4
# The correlation says nothing about fewer lines than this, or about lines whose lengths hardly differ.
_FEWEST_LINES = 100
_LEAST_SPREAD = 3
# A corpus is refused if a larger share of its lines is out of step.
_MOST_LINES_ASTRAY = 0.2
# An alignment is refused if it links a smaller share of the source words.
_LEAST_LINKED = 0.25
# Two uses count as one if they have the same words this far to the left and to the right.
_SAME_WORDS = 6


class UsePlace(NamedTuple):
    pair_index: int
    span: ConnectiveSpan


@dataclass(frozen=True)
class Evidence:
    """What the corpus shows of one word.

    `uses` is a sample of its `total` uses, in corpus order. `tags` has the tag that the shipped model gives each.
    `translations` has the most telling one first, each with the source words that it translates anywhere.
    """

    word: str
    total: int
    uses: list[Use]
    translations: dict[str, Counter[str]]
    tags: list[str | None]


class LearningCorpus:
    """An aligned corpus of `size` pairs, kept on disk. A random `sample` of them is in memory."""

    def __init__(self, bitext: Bitext, languages: LanguagePair) -> None:
        name = " and ".join(describe(text) for text in (bitext.source, bitext.target) if text is not None)
        first_rows, rows = peek(bitext.held_rows(languages))
        for side, text in enumerate([bitext.source, bitext.target or bitext.source]):
            lines = [row[side] for _, row in first_rows]
            check_language(text, lines, languages[side], "swap the two sides, or mend --languages")
        pairs = filter(_is_whole, _in_step(bitext.pairs(languages, rows), name))
        self._rows = Scratch(map(_packed, pairs))
        if not self._rows:
            raise MtconnError(f"{name}: no sentence pairs; check the paths")
        if not bitext.aligned:
            unlinked = (pair_of(0, row[:2]) for row in self._rows)
            self._rows = Scratch(map(_packed, align(unlinked, _ALIGNER_PAIRS)))
        self.size = len(self._rows)
        drawn = Reservoir(_BACKGROUND_PAIRS, range(self.size)).sample()
        different_rows = dict.fromkeys(self._rows[index] for index in drawn)
        self.sample = [_unpacked(row) for row in different_rows]
        if bitext.aligned:
            _check_links(self.sample, describe(bitext.alignment))

    def sample_uses(self, inventory: Inventory, limits: Mapping[str, int]) -> dict[str, Reservoir[UsePlace]]:
        reservoirs = {word: Reservoir[UsePlace](limit) for word, limit in limits.items()}
        for index, (source, *_) in enumerate(progress(self._rows, "finding words")):
            for span in inventory.find(plain_words(source)):
                reservoirs[span.connective].offer(UsePlace(index, span))
        return reservoirs

    def evidence(self, reservoirs: Mapping[str, Reservoir[UsePlace]], model: Model | None) -> Iterator[Evidence]:
        """One word at a time, so that only one word's sentences are in memory."""
        background = Background(self.sample)
        for word, reservoir in reservoirs.items():
            sampled = (Use(_unpacked(self._rows[index]), span) for index, span in reservoir.sample())
            # A repeated sentence would be held out and learnt from at once.
            uses = list({_surroundings(use): use for use in sampled}.values())
            tags = _tags_of(uses, word, model)
            has_shipped_translations = model and model.lexicon and word in model.connectives
            translations = {}
            if not has_shipped_translations:
                uses_per_line = reservoir.offered / self.size
                for phrase in _translations_of(uses, tags, background, uses_per_line):
                    translations[phrase] = background.back_translations(tuple(phrase.split(" ")))
            yield Evidence(word, reservoir.offered, uses, translations, tags)


def _translations_of(
    uses: list[Use], tags: list[str | None], background: Background, uses_per_line: float
) -> list[str]:
    phrases = find_translations(uses, background, uses_per_line)
    # *Depuis que* is too rare to be found among all the uses of *since*, but not among those of its tag.
    for tag in sorted(set(filter(None, tags))):
        tagged = [use for use, its_tag in zip(uses, tags, strict=True) if its_tag == tag]
        found = find_translations(tagged, background, uses_per_line * len(tagged) / len(uses))
        # A known phrase of several words is complete, so its continuations are left out.
        complete = tuple(f"{known} " for known in phrases if " " in known)
        phrases += [phrase for phrase in found if not phrase.startswith(complete)]
    return phrases


def _is_whole(pair: Pair) -> bool:
    return bool(pair.source.words and pair.target.words)


def _packed(pair: Pair) -> Row:
    return pair.source.line, pair.target.line, format_links(pair.links)


def _unpacked(row: Row) -> Pair:
    source_line, target_line, links = row
    source = _interned_sentence(source_line)
    target = _interned_sentence(target_line)
    return Pair(0, source, target, parse_links(links, len(source.words), len(target.words)))


def _interned_sentence(line: str) -> Sentence:
    """Interning saves memory, since a sample has the same words many times over."""
    return Sentence(line, list(map(sys.intern, plain_words(line))))


def _surroundings(use: Use) -> str:
    start = max(0, use.span.start - _SAME_WORDS)
    end = use.span.end + _SAME_WORDS
    return " ".join(use.pair.source.words[start:end])


def _tags_of(uses: list[Use], word: str, model: Model | None) -> list[str | None]:
    if not model or word not in model.connectives:
        return [None] * len(uses)
    answers = model.classifier.predict([Occurrence(use.pair.source, use.span) for use in uses])
    return [model.tag_set.tag_for(word, best_class(answer)) for answer in answers]


def _in_step(pairs: Iterable[Pair], name: str) -> Iterator[Pair]:
    """The pairs, less the stretches whose sides do not match. If those are many, the corpus is refused at its end."""
    lines = 0
    astray = 0
    problem = ""
    for stretch in in_chunks(pairs):
        lines += len(stretch)
        if not _is_out_of_step(stretch):
            yield from stretch
            continue
        astray += len(stretch)
        if not problem:
            place = f"lines {stretch[0].line} to {stretch[-1].line}"
            problem = f"{name}: the two sides do not translate each other line for line, first in {place}"
    if astray > _MOST_LINES_ASTRAY * lines:
        raise MtconnError(f"{problem}; look for a missing line there, or align the sentences")
    if astray:
        log.warning("warning: %s; %s lines are left out", problem, f"{astray:,}")


def _is_out_of_step(pairs: list[Pair]) -> bool:
    whole = list(filter(_is_whole, pairs))
    source_lengths = [len(pair.source.words) for pair in whole]
    target_lengths = [len(pair.target.words) for pair in whole]
    if len(whole) < _FEWEST_LINES or min(pstdev(source_lengths), pstdev(target_lengths)) < _LEAST_SPREAD:
        return False
    # Square roots keep one very long line from deciding the result.
    return correlation(list(map(sqrt, source_lengths)), list(map(sqrt, target_lengths))) < _LEAST_CORRELATION


def _check_links(pairs: Sequence[Pair], name: str) -> None:
    linked = sum(len({i for i, _ in pair.links}) for pair in pairs)
    words = sum(len(pair.source.words) for pair in pairs)
    if linked < _LEAST_LINKED * words:
        raise MtconnError(
            f"{name}: only {linked / words:.0%} of the source words have a link; "
            "give the corpus's word alignment, or leave it out to have one made"
        )
