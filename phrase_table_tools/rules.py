"""The heart of rewriting: from an entry to its tagged copies. Nothing here reads, sorts or writes."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from heapq import nlargest
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from mtconn.lexicon.lexicon import Lexicon, Translation
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.links import Links, parse_links
from mtconn.text.tags import TagSet, frame_of, tagged_word
from mtconn.text.tokens import as_word, escape, escape_reserved
from phrase_table_tools.entries import SEPARATOR, Entry, Factors, Layout, to_bytes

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
# A tagged copy that lacks its p(e|f). Millions go through a file, so it is one line, with tabs between: the pair as
# its entry will start; the scores; what follows them; how often training would have seen the pair with these tags;
# the source phrase without them; and each connective and its tag.
Draft = bytes
# A finished line, with the last two parts of its draft.
NewEntry = tuple[bytes, bytes, bytes]
_SEPARATOR = to_bytes(SEPARATOR)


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


def finished(drafts: Iterable[Draft], column: int, paper: bool) -> Iterator[list[NewEntry]]:
    """For each source phrase among sorted drafts, its entries. Their shares of its evidence go in a 0-based column.

    `While` and `while` can both have drafted a pair. Their evidence is added up, and the better attested one stays.
    """
    for _, group in groupby(drafts, lambda draft: draft.partition(_SEPARATOR)[0]):
        kept: list[list[bytes]] = []
        evidence: list[float] = []
        last, best = b"", 0.0
        for draft in group:
            fields = draft.split(b"\t", 5)
            own = float(fields[3])
            if fields[0] != last:
                last, best = fields[0], own
                kept.append(fields)
                evidence.append(own)
                continue
            evidence[-1] += own
            if own >= best:
                kept[-1], best = fields, own
        total, entries = sum(evidence), []
        for (pair, old_scores, tail, _, origin, tags), own in zip(kept, evidence, strict=True):
            scores = old_scores.split(b" ")
            scores[column] = b"%g" % (1 if paper else own / total if total else 1 / len(kept))
            entries.append((pair + b" ".join(scores) + tail, origin, tags))
        yield entries


class Mark(NamedTuple):
    """A tag for the connective whose tagged token is at `position`."""

    position: int
    connective: str
    tag: str


# One way to tag an entry, and its weight.
Reading = tuple[tuple[Mark, ...], float]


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
        for mark, translation, last_words in self._governors:
            # The entry may have the connective's last word already, as in `en augmentant`.
            start = int(bool(words) and words[0] in last_words)
            if translation.takes(words[start:]):
                target = escape(translation.spelling_before(words[start])).split()
                for filler in ["", *(_FILLERS.get(mark.connective, ()) if entry.length == 1 else ())]:
                    joined = entry.after(f"{mark.connective} {filler}".split(), target, start)
                    yield from tagged_copies(joined, [((mark,), 1.0)], layout)

    def _readings(self, tag_set: TagSet, spans: list[ConnectiveSpan], target: list[str], links: Links) -> list[Reading]:
        readings: list[Reading] = []
        earlier: list[str] = []
        for span in spans:
            weights = self.lexicon.weights(tag_set, span, target, links, earlier.count(span.connective))
            earlier.append(span.connective)
            before: list[Reading] = [((), 1.0), *readings]
            for mark, weight in self._usable(tag_set, span, weights):
                for marks, so_far in before:
                    readings.append(((*marks, mark), so_far * weight))
            if len(earlier) > 1 and len(readings) > MOST_COPIES:
                readings = nlargest(MOST_COPIES, readings, key=itemgetter(1))
        return readings

    def _usable(self, tag_set: TagSet, span: ConnectiveSpan, weights: Mapping[str, float]) -> list[tuple[Mark, float]]:
        known = tag_set.senses[span.connective]
        key = (span.connective, span.end, *known, *weights.items())
        if (marks := self._known_marks.get(key)) is not None:
            return marks
        if self.paper:
            favoured = [tag for tag, weight in weights.items() if tag in known and weight >= 1]
            usable = {favoured[0]: 1.0} if len(favoured) == 1 else {}
        else:
            usable = {tag: weight for tag, weight in weights.items() if tag in known and weight > 0}
            # A tag that the lexicon lacks keeps every entry of its word, and so changes nothing.
            usable |= {tag: 1.0 for tag in known if (span.connective, tag) not in self._weighted}
        self._known_marks[key] = [(Mark(span.end - 1, span.connective, tag), weight) for tag, weight in usable.items()]
        return self._known_marks[key]

    @cached_property
    def _known_marks(self) -> dict[object, list[tuple[Mark, float]]]:
        """It grows with the lexicon, not with the table."""
        return {}

    @cached_property
    def _verb_endings(self) -> tuple[str, ...]:
        return tuple({ending for _, translation, _ in self._governors for ending in translation.verb})

    @cached_property
    def _weighted(self) -> set[tuple[str, str]]:
        return {pair for tag_set in self.tag_sets for pair in self.lexicon.weighted(tag_set)}

    @cached_property
    def _governors(self) -> list[tuple[Mark, Translation, list[str]]]:
        pairs = [(word, tag) for each in self.tag_sets for word, tag in each.pairs if frame_of(tag) == "ING"]
        return [
            (Mark(word.count(" "), word, tag), translation, [form.split()[-1] for form in translation.forms])
            for word, tag in pairs
            for translation in self.lexicon.options(word, tag)
            if translation.verb and not self.paper
        ]


def tagged_copies(entry: Entry, readings: Iterable[Reading], layout: Layout) -> list[Draft]:
    """An entry with each reading's tags on its source. The weight multiplies p(f|e), and the evidence for p(e|f)."""
    origin, tail = " ".join(entry.source), entry.tail
    target = f"{SEPARATOR}{' '.join(entry.target)}{SEPARATOR}"
    evidence = layout.probability(entry) * entry.source_count
    delimiter, place, inverse = layout.source.delimiter, layout.source.word_place, layout.inverse
    middles: dict[float, str] = {}
    drafts = []
    for marks, weight in readings:
        if weight not in middles:
            scores = entry.scores.copy()
            if weight != 1 and inverse is not None:
                scores[inverse] = f"{float(scores[inverse]) * weight:g}"
            middles[weight] = f"{target}\t{' '.join(scores)}\t{tail}\t{evidence * weight!r}\t{origin}\t"
        source, tags = _tagged(origin, marks, delimiter, place)
        drafts.append(to_bytes(source + middles[weight] + tags))
    return drafts


# The entries of a source phrase usually lie together.
@lru_cache(maxsize=256)
def _tagged(phrase: str, marks: tuple[Mark, ...], delimiter: str, word_place: int) -> tuple[str, str]:
    tokens, tags = phrase.split(" "), []
    for position, connective, tag in marks:
        tokens[position] = _with_tag(tokens[position], tag, delimiter, word_place)
        tags += [connective, tag]
    return " ".join(tokens), "\t".join(tags)


@lru_cache(maxsize=2**12)
def _with_tag(token: str, tag: str, delimiter: str, word_place: int) -> str:
    return Factors(delimiter, word_place).with_tag(token, tag)
