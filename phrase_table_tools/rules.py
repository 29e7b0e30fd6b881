"""The heart of rewriting: from an entry to its tagged copies. Nothing here reads, sorts or writes."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from heapq import nlargest
from operator import attrgetter
from typing import NamedTuple

from mtconn.lexicon.lexicon import LAST_RESORT, Lexicon, Translation
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.links import Links, parse_links
from mtconn.text.tags import TagSet, frame_of, tagged_word
from mtconn.text.tokens import as_word, escape, escape_reserved
from mtconn.text.words import word_rows
from phrase_table_tools.drafts import Draft
from phrase_table_tools.entries import SEPARATOR, Entry, Factors, Layout, to_bytes

# For each plain word that can carry a tag: its tags, each with a connective that it is written for.
Carriers = dict[str, dict[str, str]]

# Three connectives with eight tags each could be tagged in 728 ways. Shorter entries serve those that fit worst.
MOST_COPIES = 32
# Moses matches phrases of up to 20 words by default. Copying takes time with the square of the length.
_LONGEST_PHRASE = 200
# The phrases that get a connective put before them: an -ing word, and perhaps one more.
# A passive is left out, as `being attacked ||| attaqué` would become *après avoir attaqué*.
_ING_PHRASE = re.compile(rb"(?!being )[a-z]{2,}ing (?:[^ ]+ )?")
# A joined entry copies the scores of its verb's entry, so its connective costs nothing.
# This weight lowers them, or it would beat the entries that training really saw.
_JOINED_WEIGHT = 0.1

# The connectives in a phrase, as each tag set finds them.
Spans = list[tuple[TagSet, list[ConnectiveSpan]]]


def tags_by_carrier(tag_sets: Sequence[TagSet]) -> Carriers:
    carriers: Carriers = {}
    pairs = [pair for tag_set in tag_sets for pair in tag_set.pairs]
    # Shorter connectives come later, and so have the last word.
    for connective, tag in sorted(pairs, key=lambda pair: -len(pair[0])):
        for ending in _last_pieces(tagged_word(connective), tag_sets[0].inventory.unspaced):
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
    pieces = [word]
    for cut in range(1, len(word)):
        is_beside_a_mark = word[cut - 1] in "'-" or word[cut] in "'-"
        if unspaced or is_beside_a_mark:
            pieces.append(word[cut:])
    return pieces


class Mark(NamedTuple):
    """A tag for the connective whose tagged token is at `position`."""

    position: int
    connective: str
    tag: str


class Reading(NamedTuple):
    """One way to tag an entry."""

    marks: tuple[Mark, ...]
    weight: float = 1.0


class _Governor(NamedTuple):
    """A translation that needs a certain verb form after it. `fillers` may stand before the source's verb."""

    mark: Mark
    translation: Translation
    fillers: list[str]


@dataclass(frozen=True)
class Rules:
    """What decides the tagged entries of any table. No line mixes the tags of two of the `tag_sets`.

    With `paper`, an entry is tagged only where it has a single sense, and gets p(e|f) = 1.
    """

    tag_sets: Sequence[TagSet]
    lexicon: Lexicon
    paper: bool = False

    @cached_property
    def carriers(self) -> Carriers:
        return tags_by_carrier(self.tag_sets)

    @property
    def verb_phrases(self) -> re.Pattern[bytes] | None:
        """The source phrases that `governed` needs, as a table spells them."""
        return _ING_PHRASE if self._governors else None

    def spans(self, words: Sequence[str]) -> Spans:
        if len(words) > _LONGEST_PHRASE or self.carriers.keys().isdisjoint(words):
            return []
        return [(tag_set, spans) for tag_set in self.tag_sets if (spans := tag_set.inventory.find(words))]

    def copies(self, entry: Entry, spans: Spans, layout: Layout) -> list[Draft]:
        """An entry with one or more of its connectives tagged, in every way. Raises ValueError for bad links."""
        target = layout.target.plain_words(entry.target)
        links = parse_links(entry.alignment, len(entry.source), len(target))
        readings: list[Reading] = []
        for tag_set, own in spans:
            readings += self._readings(tag_set, own, target, links)
        return tagged_copies(entry, readings, layout) if readings else []

    def governed(self, entry: Entry, layout: Layout) -> Iterator[Draft]:
        """From `raising ||| augmentant`, the entry `while_TIME-ING raising ||| tout en augmentant`.

        Moses would choose the verb's form without a look at the connective, unless one entry holds both.
        """
        words = layout.target.plain_words(entry.target)
        if not any(word.endswith(self._verb_endings) for word in words):
            return
        language = self.lexicon.languages.target
        for mark, translation, fillers in self._governors:
            # The entry may have the connective's last word already, as in `en augmentant`.
            start = 1 if words[0] in (form.split()[-1] for form in translation.forms) else 0
            if translation.verb_in(words[start:], language) is None:
                continue
            target = escape(translation.spelling_before(words[start], language)).split()
            for filler in ["", *fillers] if entry.length == 1 else [""]:
                joined = entry.after(f"{mark.connective} {filler}".split(), target, start)
                yield from tagged_copies(joined, [Reading((mark,), _JOINED_WEIGHT)], layout)

    def _readings(self, tag_set: TagSet, spans: list[ConnectiveSpan], target: list[str], links: Links) -> list[Reading]:
        readings: list[Reading] = []
        earlier: list[str] = []
        for span in spans:
            weights = self.lexicon.weights(tag_set, span, target, links, earlier.count(span.connective))
            earlier.append(span.connective)
            before = [Reading(()), *readings]
            for mark, weight in self._usable(tag_set, span, weights):
                readings += [Reading((*each.marks, mark), each.weight * weight) for each in before]
            if len(earlier) > 1 and len(readings) > MOST_COPIES:
                readings = nlargest(MOST_COPIES, readings, key=attrgetter("weight"))
        return readings

    def _usable(self, tag_set: TagSet, span: ConnectiveSpan, weights: Mapping[str, float]) -> list[tuple[Mark, float]]:
        known = tag_set.senses[span.connective]
        key = (span.connective, span.end, *known, *weights.items())
        if key not in self._known_marks:
            usable = self._by_the_paper(known, weights) if self.paper else self._by_weight(span, known, weights)
            self._known_marks[key] = [(Mark(span.end - 1, span.connective, tag), usable[tag]) for tag in usable]
        return self._known_marks[key]

    def _by_the_paper(self, known: Collection[str], weights: Mapping[str, float]) -> dict[str, float]:
        favoured = [tag for tag, weight in weights.items() if tag in known and weight >= 1]
        return {favoured[0]: 1.0} if len(favoured) == 1 else {}

    def _by_weight(
        self, span: ConnectiveSpan, known: Collection[str], weights: Mapping[str, float]
    ) -> dict[str, float]:
        usable = {}
        for tag in known:
            if (span.connective, tag) not in self._weighted:
                # A tag that the lexicon lacks keeps every entry of its word, and so changes nothing.
                usable[tag] = 1.0
            elif weights.get(tag):
                usable[tag] = weights[tag]
            elif (span.connective, tag) in self._needing_a_verb and tag not in weights:
                # Where the table lacks the verb form, Moses chooses as it did without the tag.
                usable[tag] = LAST_RESORT
        return usable

    @cached_property
    def _known_marks(self) -> dict[object, list[tuple[Mark, float]]]:
        """It grows with the lexicon, not with the table."""
        return {}

    @cached_property
    def _verb_endings(self) -> tuple[str, ...]:
        return tuple({ending for each in self._governors for ending in each.translation.verb})

    @cached_property
    def _needing_a_verb(self) -> set[tuple[str, str]]:
        return {(each.mark.connective, each.mark.tag) for each in self._governors}

    @cached_property
    def _weighted(self) -> set[tuple[str, str]]:
        return {pair for tag_set in self.tag_sets for pair in self.lexicon.weighted(tag_set)}

    @cached_property
    def _governors(self) -> list[_Governor]:
        if self.paper:
            return []
        fillers = word_rows(self.lexicon.source_language, "filler")
        governors = []
        for word, tag in (pair for tag_set in self.tag_sets for pair in tag_set.pairs):
            own_fillers = [row.word for row in fillers if word in row.context]
            for translation in self.lexicon.options(word, tag) if frame_of(tag) == "ING" else ():
                if translation.verb:
                    governors.append(_Governor(Mark(word.count(" "), word, tag), translation, own_fillers))
        return governors


def tagged_copies(entry: Entry, readings: Iterable[Reading], layout: Layout) -> list[Draft]:
    """An entry with each reading's tags on its source. The weight multiplies p(f|e), and the evidence for p(e|f)."""
    origin = " ".join(entry.source)
    origin_bytes = to_bytes(origin)
    target = to_bytes(f"{SEPARATOR}{' '.join(entry.target)}{SEPARATOR}")
    tail = to_bytes(entry.tail)
    evidence = layout.probability(entry) * entry.source_count
    usual_scores = to_bytes(" ".join(entry.scores))
    drafts = []
    for marks, weight in readings:
        source, tags = _tagged(origin, marks, layout.source.delimiter, layout.source.word_place)
        scores = usual_scores if weight == 1 else _weighted_scores(entry, weight, layout)
        drafts.append(Draft(source + target, scores, tail, b"%r" % (evidence * weight), origin_bytes, tags))
    return drafts


def _weighted_scores(entry: Entry, weight: float, layout: Layout) -> bytes:
    scores = entry.scores.copy()
    if layout.inverse is not None:
        scores[layout.inverse] = f"{float(scores[layout.inverse]) * weight:g}"
    return to_bytes(" ".join(scores))


# The entries of a source phrase usually lie together.
@lru_cache(maxsize=256)
def _tagged(phrase: str, marks: tuple[Mark, ...], delimiter: str, word_place: int) -> tuple[bytes, bytes]:
    """The phrase with its tags, and `Draft.tags`."""
    tokens = phrase.split(" ")
    tags = []
    for position, connective, tag in marks:
        tokens[position] = _with_tag(tokens[position], tag, delimiter, word_place)
        tags += [connective, tag]
    return to_bytes(" ".join(tokens)), to_bytes("\t".join(tags))


@lru_cache(maxsize=2**12)
def _with_tag(token: str, tag: str, delimiter: str, word_place: int) -> str:
    return Factors(delimiter, word_place).with_tag(token, tag)
