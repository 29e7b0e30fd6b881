"""Each occurrence of a connective in the source, with what every translation makes of it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from mtconn.errors import bad_line
from mtconn.evaluation.texts import Text
from mtconn.io.display import progress
from mtconn.io.lines import DATA
from mtconn.io.scratch import Scratch
from mtconn.io.sheets import SheetFormat
from mtconn.lexicon.lexicon import Hit, Lexicon
from mtconn.lexicon.spotter import Spotter
from mtconn.text.bitext import pair_of
from mtconn.text.connectives import MOST_ON_A_LINE, TOO_MANY_ON_A_LINE, ConnectiveSpan, Inventory
from mtconn.text.links import Links, Pair, align, format_links, links_on_line
from mtconn.text.tags import COMPOSITE

BETTER = "better"
EQUAL = "equal"
WORSE = "worse"
SAME_WORDS, SYNONYM, INCOMPATIBLE, REFERENCE_ONLY, OUTPUT_ONLY, NEITHER = range(1, 7)
_PAIRS_TO_LEARN_FROM = 20_000
_PARAPHRASES = SheetFormat("paraphrases", 1, ("pattern", "senses"), ("pattern", "senses"))
# A paraphrase may start a little before the connective's place, or after the subject of its clause.
_WORDS_BEFORE = 4
_WORDS_AFTER = 8


class Rendering(NamedTuple):
    """What one translation makes of one connective: a listed translation, or else the senses of any paraphrase."""

    hit: Hit | None
    paraphrase: tuple[str, ...]
    linked_words: tuple[str, ...]


class Item(NamedTuple):
    """An occurrence on a 0-based line. `is_unchanged` says of each system whether that line is as the baseline's."""

    line: int
    span: ConnectiveSpan
    references: Sequence[Rendering]
    outputs: Sequence[Rendering]
    is_unchanged: Sequence[bool]

    @property
    def expected_sense(self) -> str | None:
        """The sense of the first reference that shows a single one."""
        senses = (reference.hit.translation.sense for reference in self.references if reference.hit)
        return next(filter(None, senses), None)

    def case(self, system: int) -> int:
        """ACT's case, from 1 to 6, against the reference that suits the system best."""
        return min(_case(reference.hit, self.outputs[system].hit) for reference in self.references)

    def agrees(self, system: int) -> bool:
        """Whether a system's translation has the reference's sense."""
        return self.case(system) in (SAME_WORDS, SYNONYM)

    def is_paraphrased(self, system: int) -> bool:
        """Whether a system has no connective, but a construction that can carry the reference's sense."""
        return self.expected_sense in self.outputs[system].paraphrase

    def is_error(self, system: int) -> bool:
        """Whether the reference shows one sense, and a system has another or none."""
        return bool(self.expected_sense) and not self.agrees(system) and not self.is_paraphrased(system)

    def matches_word(self, system: int) -> bool:
        """Whether the longest of the first reference's linked words is among a system's. It uses no lexicon.

        Aligners add and drop short words, and *que* should not make *bien que* match *alors que*.
        """
        main_word = max(self.references[0].linked_words, key=len)
        return any(_is_same_word(main_word, word) for word in self.outputs[system].linked_words)

    def verdict(self, system: int, is_right: Callable[["Item", int], bool] = agrees) -> str:
        """How a system compares with the first. A sentence equals itself, even if it was reached by other links."""
        if self.is_unchanged[system] or is_right(self, 0) == is_right(self, system):
            return EQUAL
        return BETTER if is_right(self, system) else WORSE


def _case(reference: Hit | None, output: Hit | None) -> int:
    if not reference:
        return OUTPUT_ONLY if output else NEITHER
    if not output:
        return REFERENCE_ONLY
    if output.translation == reference.translation:
        return SAME_WORDS
    has_all_senses = set(output.translation.senses) >= set(reference.translation.senses)
    return SYNONYM if has_all_senses else INCOMPATIBLE


def _is_same_word(one: str, other: str) -> bool:
    """An apostrophe may stand for a word's last letter: *puisqu'* is *puisque*."""
    return one[:-1] == other[:-1] if "'" in (one[-1], other[-1]) else one == other


def by_line(items: Iterable[Item]) -> Iterator[tuple[int, list[Item]]]:
    for line, group in groupby(items, key=lambda item: item.line):
        yield line, list(group)


def links_of(text: Text, line: int, source_length: int, length: int) -> Links:
    given = text.links
    return links_on_line(given.name, line + 1, given.lines[line], source_length, length) if given else []


class ItemFinder:
    def __init__(self, source: Text, inventory: Inventory, lexicon: Lexicon) -> None:
        self._source = source
        self._inventory = inventory
        self._lexicon = lexicon
        path = DATA / "paraphrases" / f"{lexicon.languages.target}.tsv"
        rows = _PARAPHRASES.read(path) if lexicon and path.is_file() else ()
        self._paraphrases = [(re.compile(f" (?:{row['pattern']}) "), row["senses"].split(COMPOSITE)) for row in rows]

    def items(self, references: Sequence[Text], systems: Sequence[Text]) -> Iterator[Item]:
        texts = [*references, *systems]
        for line in progress(range(len(self._source.lines)), "finding connectives"):
            spans = self._spans_on(line)
            renderings = [self._renderings(line, spans, text) for text in texts if spans or text.links]
            is_unchanged = tuple(text.lines[line] == systems[0].lines[line] for text in systems) if spans else ()
            for span, *own in zip(spans, *renderings, strict=True):
                yield Item(line, span, own[: len(references)], own[len(references) :], is_unchanged)

    def learn_links(self, texts: Sequence[Text], references: Sequence[Text]) -> None:
        """Give links to each text that has none, learnt from its own lines with a connective and the references'.

        No other system takes part, so a text gets the same links in every comparison.
        """
        every_line = range(len(self._source.lines))
        lines = set(filter(self._spans_on, every_line))
        for text in [text for text in texts if not text.links]:
            teachers = dict.fromkeys([text, *references])
            aligned = align(
                (self._pair(line, each) for each in teachers for line in sorted(lines)), _PAIRS_TO_LEARN_FROM
            )
            links = Scratch(format_links(next(aligned).links) if line in lines else "" for line in every_line)
            text.links = Text("the learnt links", links)

    def _pair(self, line: int, text: Text) -> Pair:
        return pair_of(line + 1, (self._source.tokenised_lines[line], text.tokenised_lines[line]))

    def _spans_on(self, line: int) -> list[ConnectiveSpan]:
        # The quick scan sees an accent or an apostrophe only as a lexicon spells it.
        text = self._source.lines[line]
        if text.isascii() and not self._inventory.may_occur(text):
            return []
        spans = self._inventory.find(self._source.words(line))
        if len(spans) > MOST_ON_A_LINE:
            raise bad_line(self._source.name, line + 1, TOO_MANY_ON_A_LINE)
        return spans

    def _renderings(self, line: int, spans: list[ConnectiveSpan], text: Text) -> list[Rendering]:
        if not self._lexicon and not text.links:
            return [Rendering(None, (), ())] * len(spans)
        length, words = len(self._source.words(line)), text.words(line)
        spotter = Spotter(self._lexicon, length, words, links_of(text, line, length, len(words)))
        renderings = []
        for span in spans:
            hit = spotter.spot(span)
            linked = sorted({target for source in span.positions for target in spotter.linked_to(source, source + 1)})
            place = linked[0] if linked else span.start * len(words) // length
            linked_words = tuple(words[position] for position in linked if any(map(str.isalpha, words[position])))
            renderings.append(Rendering(hit, () if hit else self._paraphrased_senses(words, place), linked_words))
        return renderings

    def _paraphrased_senses(self, words: Sequence[str], place: int) -> tuple[str, ...]:
        """The senses of constructions near a position that are no connectives: *il a beau pleuvoir*, *en lisant*."""
        start = max(0, place - _WORDS_BEFORE)
        nearby = " ".join(words[start : place + _WORDS_AFTER]).replace(" ' ", "' ")
        # A full stop stands for the start of the sentence.
        text = f" {nearby} " if start else f" . {nearby} "
        found = [senses for pattern, senses in self._paraphrases if pattern.search(text)]
        return tuple(sorted({sense for senses in found for sense in senses}))
