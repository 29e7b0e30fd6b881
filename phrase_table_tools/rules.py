"""The heart of rewriting: from an entry to its tagged copies. Nothing here reads, sorts or writes."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from mtconn.lexicon.lexicon import Lexicon, Translation
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.links import Links, parse_links
from mtconn.text.tags import TagSet, frame_of, tagged_word
from mtconn.text.tokens import as_word, escape, escape_reserved
from phrase_table_tools.entries import SEPARATOR, Entry, Factors, Layout, to_bytes, to_text

# For each plain word that can carry a tag: its tags, each with a connective that it is written for.
Carriers = dict[str, dict[str, str]]

# Three connectives with eight tags each could be tagged in 728 ways. Shorter entries serve those that fit worst.
MOST_COPIES = 32
# Moses matches phrases of up to 20 words by default. Copying takes time with the square of the length.
_LONGEST_PHRASE = 200
# The phrases that get a connective put before them: an -ing word, and perhaps one more.
_ING_PHRASE = re.compile(rb"[a-z]{2,}ing (?:[^ ]+ )?")
# Words between a connective and its verb that *tout en* says too.
_FILLERS = {"while": ("also", "at the same time"), "whilst": ("also", "at the same time")}

# The connectives in a phrase, as each tag set finds them.
Spans = list[tuple[TagSet, list[ConnectiveSpan]]]


def tags_by_carrier(tag_sets: Sequence[TagSet]) -> Carriers:
    carriers: Carriers = {}
    # Shorter connectives come later, and so have the last word.
    for connective, tag in sorted((pair for each in tag_sets for pair in each.pairs), key=lambda pair: -len(pair[0])):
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
    return [word[cut:] for cut in range(len(word)) if unspaced or cut == 0 or {"'", "-"} & set(word[cut - 1 : cut + 1])]


class Draft(NamedTuple):
    """Plain strings, since millions of drafts go through a file.

    `evidence` is how often training would have seen the pair with these tags. `origin` is the source phrase
    without them. `tags` holds each connective and its tag, with tabs between them.
    """

    source: str
    target: str
    scores: str
    tail: str
    evidence: float
    origin: str
    tags: str

    def pack(self) -> bytes:
        """One line. It starts as the entry will, so sorted drafts give sorted entries."""
        pair = f"{self.source}{SEPARATOR}{self.target}{SEPARATOR}"
        return to_bytes(f"{pair}\t{self.scores}\t{self.tail}\t{self.evidence!r}\t{self.origin}\t{self.tags}")

    @classmethod
    def unpack(cls, line: bytes) -> "Draft":
        pair, scores, tail, evidence, origin, tags = to_text(line).split("\t", 5)
        source, _, target = pair.removesuffix(SEPARATOR).partition(SEPARATOR)
        return cls(source, target, scores, tail, float(evidence), origin, tags)

    def line(self, column: int, probability: float) -> bytes:
        """The finished entry, with p(e|f) in a 0-based column."""
        scores = self.scores.split(" ")
        scores[column] = f"{probability:g}"
        return to_bytes(SEPARATOR.join([self.source, self.target, " ".join(scores)]) + self.tail)


def with_probabilities(drafts: Iterable[Draft]) -> Iterator[tuple[Draft, float]]:
    """One draft for each pair among sorted drafts, with its share of the evidence for its source phrase.

    `While` and `while` can both have drafted a pair. Their evidence is added up, and the better attested one stays.
    """
    for _, group in groupby(drafts, key=attrgetter("source")):
        best: dict[str, Draft] = {}
        evidence: dict[str, float] = {}
        for draft in group:
            evidence[draft.target] = evidence.get(draft.target, 0.0) + draft.evidence
            if draft.evidence >= best.get(draft.target, draft).evidence:
                best[draft.target] = draft
        total = sum(evidence.values())
        for target, draft in best.items():
            yield draft, evidence[target] / total if total else 1 / len(best)


class Mark(NamedTuple):
    """A tag for the connective whose tagged token is at `position`."""

    position: int
    connective: str
    tag: str


class Reading(NamedTuple):
    marks: tuple[Mark, ...]
    weight: float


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
        found = [(each, each.inventory.find(words)) for each in self.tag_sets if len(words) <= _LONGEST_PHRASE]
        return [(tag_set, spans) for tag_set, spans in found if spans]

    def copies(self, entry: Entry, spans: Spans, layout: Layout) -> list[Draft]:
        """An entry with one or more of its connectives tagged, in every way. Raises ValueError for bad links."""
        target = layout.target.plain_words(entry.target)
        links = parse_links(entry.alignment, len(entry.source), len(target))
        readings = [reading for tag_set, own in spans for reading in self._readings(tag_set, own, target, links)]
        return [tagged_copy(entry, reading, layout) for reading in readings]

    def governed(self, entry: Entry, layout: Layout) -> Iterator[Draft]:
        """From `raising ||| augmentant`, the entry `while_TIME-ING raising ||| tout en augmentant`.

        Moses would choose the verb's form without a look at the connective, unless one entry holds both.
        """
        words = layout.target.plain_words(entry.target)
        for mark, translation in self._governors:
            # The entry may have the connective's last word already, as in `en augmentant`.
            start = int(bool(words) and words[0] in [form.split()[-1] for form in translation.forms])
            if translation.takes(words[start:]):
                target = escape(translation.spelling_before(words[start])).split()
                for filler in ["", *(_FILLERS.get(mark.connective, ()) if entry.length == 1 else ())]:
                    joined = entry.after(f"{mark.connective} {filler}".split(), target, start)
                    yield tagged_copy(joined, Reading((mark,), 1.0), layout)

    def _readings(self, tag_set: TagSet, spans: list[ConnectiveSpan], target: list[str], links: Links) -> list[Reading]:
        untagged = Reading((), 1.0)
        readings: list[Reading] = []
        earlier: list[str] = []
        for span in spans:
            weights = self.lexicon.weights(tag_set, span, target, links, earlier.count(span.connective))
            earlier.append(span.connective)
            extended = []
            for tag, weight in self._usable(tag_set, span.connective, weights).items():
                mark = Mark(span.end - 1, span.connective, tag)
                for reading in (untagged, *readings):
                    extended.append(Reading((*reading.marks, mark), reading.weight * weight))
            readings += extended
            if len(earlier) > 1 and len(readings) > MOST_COPIES:
                readings = nlargest(MOST_COPIES, readings, key=attrgetter("weight"))
        return readings

    def _usable(self, tag_set: TagSet, connective: str, weights: Mapping[str, float]) -> dict[str, float]:
        known = tag_set.senses[connective]
        if self.paper:
            favoured = [tag for tag, weight in weights.items() if tag in known and weight >= 1]
            return {favoured[0]: 1.0} if len(favoured) == 1 else {}
        usable = {tag: weight for tag, weight in weights.items() if tag in known and weight > 0}
        # A tag that the lexicon lacks keeps every entry of its word, and so changes nothing.
        return usable | {tag: 1.0 for tag in known if (connective, tag) not in self._weighted}

    @cached_property
    def _weighted(self) -> set[tuple[str, str]]:
        return {pair for tag_set in self.tag_sets for pair in self.lexicon.weighted(tag_set)}

    @cached_property
    def _governors(self) -> list[tuple[Mark, Translation]]:
        pairs = [(word, tag) for each in self.tag_sets for word, tag in each.pairs if frame_of(tag) == "ING"]
        return [
            (Mark(word.count(" "), word, tag), translation)
            for word, tag in pairs
            for translation in self.lexicon.options(word, tag)
            if translation.verb and not self.paper
        ]


def tagged_copy(entry: Entry, reading: Reading, layout: Layout) -> Draft:
    """An entry with tags on its source. The reading's weight multiplies p(f|e), and the evidence for p(e|f)."""
    source = entry.source.copy()
    for mark in reading.marks:
        source[mark.position] = layout.source.with_tag(source[mark.position], mark.tag)
    scores = entry.scores.copy()
    if reading.weight != 1 and layout.inverse is not None:
        scores[layout.inverse] = f"{float(scores[layout.inverse]) * reading.weight:g}"
    return Draft(
        source=" ".join(source),
        target=" ".join(entry.target),
        scores=" ".join(scores),
        tail=entry.tail,
        evidence=layout.probability(entry) * entry.source_count * reading.weight,
        origin=" ".join(entry.source),
        tags="\t".join([f"{mark.connective}\t{mark.tag}" for mark in reading.marks]),
    )
