"""Where sentences end."""

import re
from collections.abc import Iterable
from itertools import accumulate, pairwise

from mtconn.text.preparation import tokeniser
from mtconn.text.tokens import replace_spans
from mtconn.text.verbatim import find_verbatim

WITHOUT_SPACES = ("zh", "ja")
# With a capital, these hardly ever stand inside a sentence.
OPENING_WORD = re.compile(
    r"(?:The|An?|It|We|He|She|They|You|This|These|That|There|In|On|At|But|And|If|When|While|Since|However|Although"
    r"|Our|His|Her|Their|Its|After|For|As|Then|Les?|Il|Elle|Nous|Une?|Der|Die|Das|Es|Wir|Eine?)[ ,'’]"
)
_END = re.compile(r"(?:[.!?…:。！？：؟।]|[.!?] &(?:quot|apos);)[\"'”’»)\]*_\s]*$")
# sentencex takes these words for abbreviations, and these apostrophes for the start of a quotation.
_MISTAKEN = re.compile(
    r"\b(?:[Mm]ay|no|No|me|ill|art|fed|miss|[Oo][Kk]|[Mm]ai|mars|juin|août|März|Ju[nl]i)(?=\.\s+[\"“]?[A-ZÀ-Ý])"
    rf"|(?<![\w.])[\w.]{{2,7}}(?=\.\s+{OPENING_WORD.pattern})"
    r"|(?<!\w)['‘’](?=\d\ds?\b|(?:em|tis|til|cause|n)\b)"
)
# sentencex sees no end inside brackets, so it is shown the mark behind them.
_END_IN_BRACKETS = re.compile(rf"([.!?])([)\]])(?=\s+{OPENING_WORD.pattern})")
_AFTER_CUT = re.compile(r"\S*\s*")
_SPACES = re.compile(r"\s*")
_ENDING_CHARACTERS = 20


def split_sentences(text: str, language: str) -> list[str]:
    """A paragraph's sentences, by sentencex. A quotation stays in one piece."""
    return [text[start:end] for start, end in sentence_spans(text, language)]


def sentence_spans(text: str, language: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends, without the spaces around it."""
    import sentencex

    blanks = [(start, end, (" " if is_mark else "X") * (end - start)) for start, end, is_mark in find_verbatim(text)]
    prose = replace_spans(text, blanks)
    shown = _MISTAKEN.sub(lambda word: "Z" * len(word[0]), _END_IN_BRACKETS.sub(r"\2\1", prose))
    pieces = list(sentencex.segment(language, shown))
    cuts = [0]
    for cut in accumulate(map(len, pieces[:-1])):
        end = len(prose[cuts[-1] : cut].rstrip()) + cuts[-1]
        if end > cuts[-1] and _is_sentence_end(prose, cuts[-1], end, language):
            # The marks that close the sentence stay with it.
            cuts.append(min(_after(_AFTER_CUT, text, end), _after(_SPACES, prose, end)))
    spans = []
    for start, end in pairwise([*cuts, len(text)]):
        if sentence := text[start:end].strip():
            first = text.index(sentence, start)
            spans.append((first, first + len(sentence)))
    return spans


def join_sentences(sentences: Iterable[str], language: str) -> str:
    space = "" if language in WITHOUT_SPACES else " "
    return space.join(filter(None, sentences))


def ends_sentence(line: str, language: str) -> bool:
    return bool(_END.search(line[-_ENDING_CHARACTERS:])) and not _ends_in_title(line, language)


def _after(pattern: re.Pattern[str], text: str, position: int) -> int:
    rest = pattern.match(text, position)
    return rest.end() if rest else position


def _is_sentence_end(prose: str, start: int, end: int, language: str) -> bool:
    """sentencex cuts `Arch.Design`, and lacks abbreviations such as French "M.", which a small letter may show."""
    if prose[end - 1].isascii() and prose[end : end + 1].isascii() and prose[end : end + 1].strip():
        return False
    sentence, following = prose[start:end].lstrip(), prose[end : end + _ENDING_CHARACTERS].lstrip()
    if following[:1].islower() and not sentence[0].islower():
        return False
    return following.startswith(("The ", "It ", "We ", "This ", "But ")) or not _ends_in_title(sentence, language)


def _ends_in_title(text: str, language: str) -> bool:
    """Whether the last word is one like "Mr.", whose full stop Moses's tokeniser keeps before a capital."""
    word = text.rsplit(maxsplit=1)[-1]
    return word.endswith(".") and word[:-1].isalpha() and tokeniser(language)(f"{word} A") == f"{word} A"
