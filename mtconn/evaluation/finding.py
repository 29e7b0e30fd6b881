"""Going through a source and its translations, line by line, to make the items."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mtconn.alignment.aligner import Pair, align
from mtconn.alignment.links import Links, format_links, links_on_line
from mtconn.errors import bad_line
from mtconn.evaluation.items import Item, act_case, sense_shown
from mtconn.evaluation.language_pair import LanguagePair
from mtconn.evaluation.lazy_lines import stored
from mtconn.evaluation.paraphrases import Paraphrases
from mtconn.evaluation.texts import Text
from mtconn.evaluation.word_match import is_word_match
from mtconn.files.display import progress
from mtconn.spotting.lexicon import Hit
from mtconn.spotting.spotter import spot_all
from mtconn.text.connectives import MOST_ON_A_LINE, TOO_MANY_ON_A_LINE, ConnectiveSpan
from mtconn.text.tokens import plain_words, split_tokens

_PAIRS_TO_LEARN_FROM = 20_000


class LinkLines(NamedTuple):
    """The word links from the source to one translation, with the name of their file."""

    name: str
    lines: Sequence[str]


class Side(NamedTuple):
    """A reference, or a system's output."""

    text: Text
    links: LinkLines | None


class _Rendering(NamedTuple):
    """What one translation makes of one connective."""

    hit: Hit | None
    paraphrase: tuple[str, ...]
    linked_words: list[str]


class ItemFinder:
    """Finds the connectives of a source, and then their translations on every side."""

    def __init__(self, pair: LanguagePair, source: Text) -> None:
        self._source = source
        self._lexicon = pair.lexicon
        self._connectives = pair.connective_finder()
        self._paraphrases = Paraphrases(pair.target)

    def items(self, references: Sequence[Side], systems: Sequence[Side]) -> Iterator[Item]:
        """Every occurrence, in order. The links of every line are checked on the way."""
        sides = [*references, *systems]
        can_match_words = bool(references) and all(side.links for side in (references[0], *systems))
        for line in progress(range(len(self._source.lines)), "finding connectives"):
            spans = self._spans_on(line)
            if not spans:
                for side in sides:
                    self._links_on(line, side)
                continue
            renderings = self._renderings_on(line, spans, sides)
            twins = _first_twins([side.text.lines[line] for side in systems])
            for span, of_span in zip(spans, zip(*renderings, strict=True), strict=True):
                expected, outputs = of_span[: len(references)], of_span[len(references) :]
                matches = _word_matches(expected[0], outputs, twins) if can_match_words else ()
                yield _item(line, span, expected, outputs, matches)

    def with_learnt_links(self, sides: Sequence[Side]) -> list[Side]:
        """The sides, with links learnt from the lines that hold a connective for those that had none."""
        lines = {line for line in range(len(self._source.lines)) if self._spans_on(line)}
        unlinked = [side.text for side in sides if not side.links]
        aligned = align(self._pairs(sorted(lines), unlinked), _PAIRS_TO_LEARN_FROM)

        def links_of_next_text() -> Iterator[str]:
            for line in range(len(self._source.lines)):
                yield format_links(next(aligned).links) if line in lines else ""

        linked = []
        for side in sides:
            links = side.links or LinkLines("the learnt links", stored(links_of_next_text()))
            linked.append(Side(side.text, links))
        return linked

    def _pairs(self, lines: list[int], texts: list[Text]) -> Iterator[Pair]:
        for text in texts:
            for line in lines:
                yield Pair(line + 1, self._source.sentences[line], text.sentences[line], [])

    def _spans_on(self, line: int) -> list[ConnectiveSpan]:
        # The quick scan sees an accent or an apostrophe only as a lexicon spells it.
        text = self._source.lines[line]
        if text.isascii() and not self._connectives.inventory.may_occur(text):
            return []
        spans = self._connectives.find(plain_words(self._source.tokenised_lines[line]))
        if len(spans) > MOST_ON_A_LINE:
            raise bad_line(self._source.name, line + 1, TOO_MANY_ON_A_LINE)
        return spans

    def _links_on(self, line: int, side: Side) -> Links:
        if not side.links:
            return []
        lengths = _length(self._source, line), _length(side.text, line)
        return links_on_line(side.links.name, line + 1, side.links.lines[line], *lengths)

    def _renderings_on(self, line: int, spans: list[ConnectiveSpan], sides: list[Side]) -> list[list[_Rendering]]:
        """For each side, a rendering of each span. Sides that agree on the line are searched once."""
        contents = [(side.text.lines[line], side.links.lines[line] if side.links else "") for side in sides]
        found: dict[tuple[str, str], list[_Rendering]] = {}
        for side, content in zip(sides, contents, strict=True):
            if content not in found:
                found[content] = self._renderings(line, spans, side)
        return [found[content] for content in contents]

    def _renderings(self, line: int, spans: list[ConnectiveSpan], side: Side) -> list[_Rendering]:
        if not self._lexicon and not side.links:
            return [_Rendering(None, (), [])] * len(spans)
        source_length = _length(self._source, line)
        words = plain_words(side.text.tokenised_lines[line])
        links = self._links_on(line, side)
        hits: Sequence[Hit | None] = [None] * len(spans)
        if self._lexicon:
            hits = spot_all(self._lexicon, spans, source_length, words, links)
        renderings = []
        for span, hit, positions in zip(spans, hits, _linked_positions(spans, links), strict=True):
            paraphrase: tuple[str, ...] = ()
            if self._lexicon and not hit:
                place = positions[0] if positions else span.start * len(words) // source_length
                paraphrase = self._paraphrases.senses_near(words, place)
            linked_words = [words[position] for position in positions if any(map(str.isalpha, words[position]))]
            renderings.append(_Rendering(hit, paraphrase, linked_words))
        return renderings


def _length(text: Text, line: int) -> int:
    return len(split_tokens(text.tokenised_lines[line]))


def _linked_positions(spans: list[ConnectiveSpan], links: Links) -> list[list[int]]:
    """For each span, the target positions that are linked to it, in order."""
    span_at = {position: index for index, span in enumerate(spans) for position in span.positions}
    targets = defaultdict(set)
    for source, target in links:
        if source in span_at:
            targets[span_at[source]].add(target)
    return [sorted(targets.get(index, ())) for index in range(len(spans))]


def _first_twins(outputs: list[str]) -> list[int]:
    """For each output, the first one with the same text."""
    return [outputs.index(output) for output in outputs]


def _word_matches(reference: _Rendering, outputs: Sequence[_Rendering], twins: list[int]) -> tuple[bool, ...]:
    if not reference.linked_words:
        return ()
    # The same sentence is never better or worse than itself, even if a decoder reached it by other links.
    return tuple(is_word_match(reference.linked_words, outputs[twin].linked_words) for twin in twins)


def _item(
    line: int,
    span: ConnectiveSpan,
    references: Sequence[_Rendering],
    outputs: Sequence[_Rendering],
    word_matches: tuple[bool, ...],
) -> Item:
    expected = [reference.hit for reference in references] or [None]
    return Item(
        line,
        span,
        reference=expected[0],
        outputs=tuple(output.hit for output in outputs),
        more_references=tuple(expected[1:]),
        paraphrases=tuple(output.paraphrase for output in outputs),
        word_matches=word_matches,
        cases=tuple(act_case(expected, output.hit) for output in outputs),
        expected_sense=sense_shown(expected),
    )
