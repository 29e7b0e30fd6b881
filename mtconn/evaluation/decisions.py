"""What a model makes of the source connectives of a comparison."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from mtconn.classifier.storage import DEFAULT_MODEL
from mtconn.evaluation.comparison import Comparison
from mtconn.evaluation.items import Item
from mtconn.evaluation.texts import Text
from mtconn.files.reading import in_chunks
from mtconn.tagging.decision import TagDecision
from mtconn.tagging.tagger import Tagger
from mtconn.text.documents import split_sentences
from mtconn.text.tokens import split_tokens

# A line, and the first and the after-last token of a connective on it.
_Place = tuple[int, int, int]


class _Sentence(NamedTuple):
    """A tokenised sentence that starts at token `start` of a line, and the one before it."""

    line: int
    start: int
    text: str
    previous: str


def tagger_for(comparison: Comparison) -> Tagger | None:
    """The comparison's model; without one, the default model if the source is in its language."""
    pair = comparison.pair
    if not pair.model and pair.source != "en":
        return None
    return Tagger(pair.model or DEFAULT_MODEL, target=pair.lexicon_name)


def decisions_on(
    comparison: Comparison, tagger: Tagger | None, lines: Sequence[tuple[int, list[Item]]]
) -> Iterator[list[TagDecision | None]]:
    """For each line with its items, a decision for each item; None for a word that the model does not know."""
    for chunk in in_chunks(lines):
        decided = _decide(comparison, tagger, [line for line, items in chunk if items]) if tagger else {}
        for line, items in chunk:
            yield [decided.get((line, item.candidate.start, item.candidate.end)) for item in items]


def _decide(comparison: Comparison, tagger: Tagger, lines: list[int]) -> dict[_Place, TagDecision]:
    """Plain text is read a sentence at a time, so that the tags are those which `mtconn-translate` wrote."""
    source = comparison.source
    # A baseline's translation belongs to a whole line.
    if source.tokenised or tagger.needs_translation:
        sentences = [_Sentence(line, 0, source.tokenised_lines[line], previous="") for line in lines]
    else:
        sentences = [sentence for line in lines for sentence in _sentences_on(source, line)]
    translations = None
    if tagger.needs_translation:
        translations = [comparison.systems[0].tokenised_lines[line] for line in lines]
    texts = [sentence.text for sentence in sentences]
    labelled = tagger.label_all(texts, translations, previous=[sentence.previous for sentence in sentences])
    decided = {}
    for (line, start, _, _), decisions in zip(sentences, labelled, strict=True):
        for decision in decisions:
            decided[line, start + decision.start, start + decision.end] = decision
    return decided


def _sentences_on(source: Text, line: int) -> Iterator[_Sentence]:
    previous = source.tokenised_lines[line - 1] if line else ""
    tokens = split_tokens(source.tokenised_lines[line])
    for start, end in pairwise([0, *_later_sentence_starts(source, line), len(tokens)]):
        text = " ".join(tokens[start:end])
        yield _Sentence(line, start, text, previous)
        previous = text


def _later_sentence_starts(source: Text, line: int) -> list[int]:
    """The token at which each sentence of a plain line starts, but the first."""
    text = source.lines[line]
    sentences = split_sentences(text, source.language)
    if len(sentences) < 2:
        return []
    token_starts = [start for start, _ in source.offsets(line)]
    starts = []
    end = 0
    for sentence in sentences[:-1]:
        end = text.index(sentence, end) + len(sentence)
        starts.append(bisect_left(token_starts, end))
    return starts
