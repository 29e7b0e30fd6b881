"""The tags of a comparison's source, worked out again as `mtconn-translate` or `mtconn-tag` wrote them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from mtconn.classifier.storage import DEFAULT_MODEL, FRAMED_MODEL
from mtconn.evaluation.comparison import Comparison
from mtconn.evaluation.items import Item
from mtconn.io.lines import in_chunks
from mtconn.tagging.decisions import TagDecision
from mtconn.tagging.tagger import Tagger
from mtconn.text.markup import find_markup
from mtconn.text.sentences import split_sentences
from mtconn.text.verbatim import blanked, find_verbatim


class SourceTag(NamedTuple):
    """A decision, with the tokenised `sentence` in which its positions count."""

    decision: TagDecision
    sentence: str


class LineTags(NamedTuple):
    """`by_item` has None for a word that the model does not know. `is_tagged` also counts words that are no items."""

    by_item: list[SourceTag | None]
    is_tagged: bool


class _Sentence(NamedTuple):
    line: int
    tokens: str
    previous: str


def tagger_for(comparison: Comparison) -> Tagger | None:
    """The comparison's model. English without one has that which `mtconn-rewrite` takes for its lexicon."""
    model = comparison.model
    if model and "translation" in model.classifier.needs:
        return Tagger(replace(model, lexicon=comparison.lexicon))
    if model:
        # By its name, a folder also says how its text is prepared.
        return Tagger(comparison.model_name or model)
    if comparison.languages.source != "en":
        return None
    return Tagger(FRAMED_MODEL if comparison.has_frames else DEFAULT_MODEL)


def tags_on(
    comparison: Comparison, tagger: Tagger | None, lines: Sequence[tuple[int, list[Item]]]
) -> Iterator[LineTags]:
    """The tags of each 0-based line with its items."""
    for chunk in in_chunks(lines):
        found: dict[int, list[SourceTag]] = defaultdict(list)
        if tagger:
            sentences = [each for line, _ in chunk for each in _sentences_on(comparison, tagger, line)]
            baseline = comparison.systems[0].tokenised_lines
            translations = [baseline[each.line] for each in sentences] if tagger.needs_translation else None
            previous = [each.previous for each in sentences]
            answers = tagger.label_all([each.tokens for each in sentences], translations, previous=previous, raw=False)
            for each, decisions in zip(sentences, answers, strict=True):
                found[each.line] += [SourceTag(decision, tagger.untagged(each.tokens)) for decision in decisions]
        for line, items in chunk:
            yield LineTags(_by_item(items, found[line]), any(tag.decision.tag for tag in found[line]))


def _sentences_on(comparison: Comparison, tagger: Tagger, line: int) -> Iterator[_Sentence]:
    source = comparison.source
    text = comparison.given_source.lines[line]
    if "_" in text and tagger.unknown_tag_in(text):
        text = source.lines[line]
    if not tagger.model.inventory.may_occur(text) and "_" not in text and text.isascii():
        return
    if source.tokenised:
        yield _Sentence(line, find_markup(text).text, "")
    elif tagger.needs_translation:
        # A baseline's translation belongs to a whole line.
        yield _Sentence(line, source.tokenised_lines[line], "")
    else:
        prose = blanked(text, [span for span in find_verbatim(text) if span.is_mark])
        reads_context = "context" in tagger.model.classifier.needs
        previous = source.tokenised_lines[line - 1] if line and reads_context else ""
        for sentence in split_sentences(prose.lstrip(" \t>#*+-•"), tagger.language):
            tokens = tagger.prepare(sentence)
            yield _Sentence(line, tokens, previous)
            previous = tokens


def _by_item(items: list[Item], tags: list[SourceTag]) -> list[SourceTag | None]:
    """The tagger's tokens are not the comparison's, so each word's uses are paired in their order."""
    tags_of = defaultdict(list)
    for tag in tags:
        tags_of[tag.decision.connective].append(tag)
    uses = Counter(item.span.connective for item in items)
    # A word inside an address is an item too, and then nothing shows which is which.
    remaining = {word: iter(own) for word, own in tags_of.items() if len(own) == uses[word]}
    return [next(remaining[item.span.connective]) if item.span.connective in remaining else None for item in items]
