"""From the decoder's tokens to the finished lines of a document."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from moses_scripts.translation.pipeline import Piece, SourcePassage, SourceSentence
from mtconn.errors import MtconnError
from mtconn.text.casing import capitalise, copy_capitals
from mtconn.text.preparation import detokeniser, rejoined
from mtconn.text.sentences import join_sentences, space_of
from mtconn.text.tags import TagSet
from mtconn.text.tokens import as_word, escape, split_tokens, without_factors
from mtconn.text.verbatim import placeholders_in, restore
from mtconn.text.words import allows_elision, needs_elision, word_rows

# Reordering can bring an abbreviation to the end, where one full stop serves both.
_SECOND_FULL_STOP = re.compile(r"(?<=\w\.) \.$")
_SPACE_BETWEEN_MARKS = re.compile(r"(?<=[!?]) (?=[!?])")
_WORD = re.compile(r"[^\W_]")


class Finisher(NamedTuple):
    """Finishes translations into a `language`. One that holds any of the `tags` is an error."""

    language: str
    tags: TagSet
    is_lower_cased: bool

    def finish(self, paragraphs: list[list[SourcePassage]], translations: list[str]) -> list[str]:
        """A line for each paragraph. `translations` has the decoder's answer to each piece with tokens, in order."""
        remaining = iter(translations)
        return ["".join(self._passage(passage, remaining) for passage in paragraph) for paragraph in paragraphs]

    def _passage(self, source: SourcePassage, translations: Iterator[str]) -> str:
        sentences = [self._sentence(sentence, translations) for sentence in source.sentences]
        return source.margin + join_sentences(sentences, self.language)

    def _sentence(self, source: SourceSentence, translations: Iterator[str]) -> str:
        parts: list[str] = []
        needs_capital = source.has_capital
        # As in `and/or`, which has no spaces in the translation either.
        has_tight_slash = "/" in source.text and " / " not in source.text
        for piece in source.pieces:
            tokens = self._mended(piece.tokens, next(translations)) if piece.tokens else ""
            if needs_capital and _WORD.search(tokens):
                tokens = capitalise(tokens)
                needs_capital = False
            if has_tight_slash:
                tokens = tokens.replace(" / ", "/")
            plain = detokeniser(self.language)(rejoined(tokens, self.language))
            plain = restore(_SPACE_BETWEEN_MARKS.sub("", plain), source.hidden)
            parts.append(space_of(self.language) if piece.marks is None else piece.marks)
            parts.append(_between_marks(piece, plain))
        return "".join(parts)

    def _mended(self, source: str, translation: str) -> str:
        tokens = _SECOND_FULL_STOP.sub("", without_factors(translation))
        self._refuse_leaked_tag(source, tokens)
        if _WORD.match(source[-1]):
            # A model of sentences likes to end a heading or a cell with a full stop.
            tokens = tokens.removesuffix(" .")
        tokens = _with_placeholders_of(source, _with_right_conjunctions(tokens, self.language))
        return copy_capitals(source, tokens) if self.is_lower_cased else tokens

    def _refuse_leaked_tag(self, source: str, translation: str) -> None:
        """Other words with an underscore are hidden from the decoder, so a tag in its answer is the table's fault."""
        for word in split_tokens(translation) if "_" in translation else ():
            if self.tags.count_in(word):
                raise MtconnError(
                    f"the decoder wrote the tag {word} in its translation of {source[:40]!r}, so its tables are not "
                    "those that were rewritten for this model; run mtconn-rewrite again"
                )


def _with_placeholders_of(source: str, translation: str) -> str:
    """A decoder may be set to drop the words that it does not know."""
    kept = set(placeholders_in(translation))
    lost = [placeholder for placeholder in placeholders_in(source) if placeholder not in kept]
    return " ".join([translation, *lost])


def _between_marks(piece: Piece, plain: str) -> str:
    """A decoder may drop the comma beside a mark, and knows nothing of the space there."""
    if plain[:1].isalnum():
        plain = piece.before + plain
    elif piece.before.startswith(" "):
        plain = f" {plain}"
    if plain[-1:].isalnum():
        plain += piece.after
    elif piece.after.endswith(" "):
        plain += " "
    return plain


def _with_right_conjunctions(line: str, language: str) -> str:
    """Two phrases can meet badly: *que qu'il*, *qu'la* or *que il*."""
    elided_of = _conjunctions(language)
    if not elided_of:
        return line
    full_of = {elided: full for full, elided in elided_of.items()}
    tokens = split_tokens(line)
    mended = []
    for token, following in zip(tokens, [*tokens[1:], ""], strict=True):
        word = as_word(token)
        next_word = as_word(following)
        full = full_of.get(word, word)
        if full not in elided_of or not next_word[:1].isalpha():
            mended.append(token)
        elif full_of.get(next_word, next_word) == full:
            continue
        elif word != full and not allows_elision(language, next_word):
            mended.append(token[0] + full[1:])
        elif word == full and needs_elision(language, next_word):
            mended.append(token[0] + escape(elided_of[full][1:]))
        else:
            mended.append(token)
    return " ".join(mended)


@cache
def _conjunctions(language: str) -> dict[str, str]:
    """The elided form of each conjunction that has one, by its full form."""
    return {row.full[0]: row.word for row in word_rows(language, "elided") if "clause" in row.context}
