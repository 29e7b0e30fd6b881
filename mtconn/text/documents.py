"""A plain document as paragraphs of sentences."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mtconn.text.preparation import tokeniser

WITHOUT_SPACES = ("zh", "ja")
# Indentation, and the mark of a list item or a heading.
_MARGIN = re.compile(r"\s*(?P<mark>(?:[-*+•>]|#{1,6}|\d{1,2}[.)])\s+)?")
_SENTENCE_END = re.compile(r"[.!?…:。！？：][\"'”’»)\]\s]*$")
# Wrapped lines are about this long, and those of one paragraph differ by no more than a long word.
_WRAPPED_WIDTHS = range(55, 121)
_RAGGEDNESS = 18
# Bounds memory on a text with no punctuation and no capitals.
_MOST_LINES = 1000


class Paragraph(NamedTuple):
    """One line of a translation. `margin` is copied, not translated. A blank line has no sentences."""

    margin: str
    sentences: list[str]


def lines_as_paragraphs(chunks: Iterable[list[str]]) -> Iterator[list[Paragraph]]:
    for lines in chunks:
        yield [Paragraph("", [line] if line.strip() else []) for line in lines]


def read_paragraphs(chunks: Iterable[list[str]], language: str) -> Iterator[list[Paragraph]]:
    for lines in unwrap(chunks, language):
        yield [_paragraph(line, language) for line in lines]


def unwrap(chunks: Iterable[list[str]], language: str) -> Iterator[list[str]]:
    """Chunks in which lines that were wrapped to a width are one again, as they are in the document's translation."""
    pending: list[str] = []
    for lines in chunks:
        complete = []
        for line in map(str.rstrip, lines):
            if pending and not _continues(pending, line, language):
                complete.append(_joined(pending, language))
                pending = []
            if line:
                pending.append(line)
            else:
                complete.append("")
        yield complete
    if pending:
        yield [_joined(pending, language)]


def join_sentences(sentences: Iterable[str], language: str) -> str:
    space = "" if language in WITHOUT_SPACES else " "
    return space.join(filter(None, sentences))


def split_sentences(text: str, language: str) -> list[str]:
    """A paragraph's sentences, by sentencex. A quotation stays in one piece."""
    import sentencex

    sentences: list[list[str]] = []
    for piece in filter(str.strip, sentencex.segment(language, text)):
        if sentences and _is_cut_at_abbreviation(sentences[-1], piece, language):
            sentences[-1].append(piece)
        else:
            sentences.append([piece])
    return ["".join(pieces).strip() for pieces in sentences]


def _is_cut_at_abbreviation(pieces: list[str], next_piece: str, language: str) -> bool:
    """sentencex lacks some, such as French "M.". Where sentences start with capitals, a small letter shows one."""
    if next_piece.lstrip()[0].islower() and not pieces[0].lstrip()[0].islower():
        return True
    return _ends_in_title(pieces[-1], language)


def _paragraph(line: str, language: str) -> Paragraph:
    margin = _margin(line)[0]
    return Paragraph(margin, split_sentences(line.removeprefix(margin), language))


def _joined(lines: list[str], language: str) -> str:
    """The first line keeps its indentation."""
    return join_sentences([lines[0], *map(str.lstrip, lines[1:])], language)


def _continues(paragraph: list[str], line: str, language: str) -> bool:
    """Whether only wrapping parts a line from those before. A heading or a one-line paragraph keeps its break."""
    if not line or _margin(line)["mark"] or len(paragraph) >= _MOST_LINES:
        return False
    last = paragraph[-1]
    at_sentence_end = _ends_sentence(last, language)
    if not at_sentence_end and (line.lstrip()[0].islower() or last.endswith((",", "，"))):
        return True
    if len(paragraph) > 1:
        first_word = line.split()[0]
        no_room_for_it = len(last) + 1 + len(first_word) > max(map(len, paragraph[:-1]))
        return no_room_for_it or not at_sentence_end
    if len(last) not in _WRAPPED_WIDTHS or len(line) > len(last) + _RAGGEDNESS:
        return False
    next_is_wrapped = len(line) > len(last) - _RAGGEDNESS and not _ends_sentence(line, language)
    return next_is_wrapped or not at_sentence_end


def _margin(line: str) -> re.Match[str]:
    margin = _MARGIN.match(line)
    assert margin, "every part of the pattern is optional"
    return margin


def _ends_sentence(line: str, language: str) -> bool:
    return bool(_SENTENCE_END.search(line[-_RAGGEDNESS:])) and not _ends_in_title(line, language)


def _ends_in_title(text: str, language: str) -> bool:
    """Whether the last word is one like "Mr.", whose full stop Moses's tokeniser keeps before a capital."""
    word = text.rsplit(maxsplit=1)[-1]
    if not (word.endswith(".") and word[:-1].isalpha()):
        return False
    return tokeniser(language)(f"{word} A") == f"{word} A"
