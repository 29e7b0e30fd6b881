"""A plain or Markdown document as a reader sees it: which lines belong together, and what in them is prose."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from mtconn.text.sentences import OPENING_WORD, WITHOUT_SPACES, ends_sentence, join_sentences
from mtconn.text.verbatim import find_verbatim

_ITEM = r"[-*+•◦‣▪–—]|#{1,6}|\[[ xX]\]|\[\^?\w{1,3}\]:?|\d{1,2}(?:\.\d{1,2})+\.?(?=\s+[A-Z])|\d{1,3}\.|[a-zA-H]\."
_COUNTER = r"\(?(?:\d{1,3}|[A-Za-z]|[ivx]{1,5}|[IVX]{1,5})\)|(?:[ivx]{2,5}|[IVX]{1,5})\.|[A-Z]:|\d\d?(?=  +[A-Z])"
# Indentation, a quotation's bars, and the marks of a list item or a heading.
_MARGIN = re.compile(rf"(?P<indent>[\s>]*)(?P<mark>(?:(?:{_ITEM}|{_COUNTER})\s+)*)")
_FENCE = re.compile(r"[\s>]*(?:[-*+] +)?(`{3,}(?!.*`)|~{3,})")
# Mathematics, and HTML that holds no prose, with what ends each.
_BLOCK = re.compile(r"\$\$(?=\s*$|.*\$\$)|<!--|<(?:pre|script|style)\b")
_BLOCK_ENDS = {"$$": "$$", "<!--": "-->", "<pre": "</pre>", "<script": "</script>", "<style": "</style>"}
_COPIED_LINE = re.compile(r"[\W_]*|\s*\[[^\]^]+\]:\s+\S+(?:\s+[\"(].*)?|\s*\$ .*")
_CODE_SIGN = re.compile(r"[={}_]|\w\(|\s--?[a-z]|^\s*(?:import|return|def|cd|pip|git|make|sudo|npm) ")
_END_OF_PROSE = re.compile(r"[a-z] [a-z]+[.,!?]\s*$")
_FRONT_MATTER = re.compile(r"\w+:")
# A tab, a bar, the spaces that align columns, the dots before a page number, or the marks that close a heading.
_BETWEEN_CELLS = re.compile(
    r"(?:(?<! ) +)?\t\s*|(?:^|(?<!\s)\s+)\|(?:\s+|$)|(?<![\s.,:!?]) {3,}|(?<![ .]) ?\.{5,} *(?=\d)|(?<!\s)\s+#+$"
)
_BETWEEN_TABLE_CELLS = re.compile(r"(?:(?<!\s)\s+)?(?<!\\)\|\s*")
# No sentence or heading ends in one of these.
_UNFINISHED = re.compile(
    r"(?:[,，、(]|\b(?:[Tt]he|an?|of|to|and|or|but|by|with|from|for|in|on|at|as|that|than|which|who|is|are|was|were|has"
    r"|have|had|will|would|its|their|his|our|Mrs?\.?|Ms\.?|Dr\.?|les?|la|des?|du|et|une?|der|die|das|und|von|el|los))$"
)
# A name goes on so where it is not the subject of a new sentence.
_NAME_IN_MID_SENTENCE = re.compile(r"(?:[A-Z]\S* )*(?:[A-Z]\S*[.,]|I\b)|(?:[A-Z]\S* )+(?:and|of|on|in|to|for|who) ")
_BROKEN_WORD = re.compile(r"([^\W\d_]+)[-\xad]$")
_WRAPPED_WIDTHS = range(28, 201)
# A line that was wrapped by hand may stop this far short of its neighbours.
_RAGGEDNESS = 8
_NEIGHBOURS = 3
# So many lines without a blank one, of which this share end a sentence, are a sentence each.
_MANY_LINES, _FINISHED_SHARE = 10, 0.7
# Bounds memory on a text without blank lines.
_MOST_LINES = 1000
Knows = Callable[[str], bool]


class Passage(NamedTuple):
    """`margin` is copied, and the `text` after it translated. A table's row has a passage for each cell."""

    margin: str
    text: str


Paragraph = list[Passage]


class _Line(NamedTuple):
    text: str
    is_prose: bool


def read_paragraphs(
    chunks: Iterable[list[str]], language: str, knows: Knows | None = None, *, wrapped: bool = True
) -> Iterator[list[Paragraph]]:
    """One paragraph for each line of the translation. `knows` tells a word from the half of a hyphenated one."""
    lines = _told_from_code(chunks)
    for chunk in _unwrapped(lines, language, knows) if wrapped else lines:
        yield [_passages(line.text) if line.is_prose else [Passage(line.text, "")] for line in chunk]


def unwrap(chunks: Iterable[list[str]], language: str) -> Iterator[list[str]]:
    """Chunks in which lines that were wrapped to a width are one again, as they are in the document's translation."""
    for chunk in _unwrapped(_told_from_code(chunks), language, None):
        yield [line.text for line in chunk]


def _told_from_code(chunks: Iterable[list[str]]) -> Iterator[list[_Line]]:
    """markdown-it would need the whole document, and would take indented prose for code."""
    fence, before, count = "", _Line("", False), 0
    for chunk in chunks:
        lines = []
        for text in (line.removesuffix("\r") for line in chunk):
            count += 1
            if count == 2 and before.text == "---" and _FRONT_MATTER.match(text):
                fence = "---"
            if fence in _BLOCK_ENDS.values():
                fence, is_code = "" if fence in text else fence, True
            elif fence:
                is_closed = text.lstrip(" \t>").startswith(fence) and not text.strip(f" \t>{fence[0]}")
                fence, is_code = "" if is_closed else fence, True
            elif opening := _FENCE.match(text):
                fence, is_code = opening[1], True
            elif opening := _BLOCK.match(text):
                end = _BLOCK_ENDS[opening[0]]
                fence, is_code = "" if end in text[opening.end() :] else end, True
            else:
                is_code = bool(_COPIED_LINE.fullmatch(text)) or _is_indented_code(text, before)
            before = _Line(text if fence or text.strip() else "", not is_code)
            lines.append(before)
        yield lines


def _is_indented_code(text: str, before: _Line) -> bool:
    if not text.startswith(("    ", "\t")) or before.is_prose:
        return False
    goes_on = before.text.startswith(("    ", "\t"))
    return goes_on or bool(_CODE_SIGN.search(text) and not _margin(text)["mark"] and not _END_OF_PROSE.search(text))


def _passages(line: str) -> Paragraph:
    margin = _margin(line)[0]
    text = line.removeprefix(margin).rstrip()
    is_row = text.startswith("|")
    code = [span for span in find_verbatim(text) if text[span.start] == "`"] if "`" in text else []
    passages, start = [], 0
    for gap in (_BETWEEN_TABLE_CELLS if is_row else _BETWEEN_CELLS).finditer(text):
        if not any(span.start < gap.start() < span.end for span in code):
            passages.append(Passage(margin, text[start : gap.start()]))
            margin, start = gap[0], gap.end()
    passages.append(Passage(margin, text[start:]))
    # Two spaces end a line in Markdown, and a tab leaves an empty column.
    ending = line[len(line.rstrip()) :]
    return [*passages, Passage(ending, "")] if "\t" in ending or ending == "  " else passages


def _unwrapped(chunks: Iterable[list[_Line]], language: str, knows: Knows | None) -> Iterator[list[_Line]]:
    wrapping = _Wrapping(language, knows)
    block: list[str] = []
    for lines in chunks:
        complete = []
        for line in lines:
            stands_alone = not line.is_prose or _has_cells(line.text)
            if stands_alone or (len(block) >= _MOST_LINES and line.text[0].isupper()) or len(block) >= 2 * _MOST_LINES:
                complete += wrapping.joined(block)
                block = []
            if stands_alone:
                complete.append(line)
            else:
                block.append(line.text)
        yield complete
    if block:
        yield wrapping.joined(block)


class _Wrapping:
    """Tells the breaks that only wrapping made. It remembers the width to which earlier paragraphs were wrapped."""

    def __init__(self, language: str, knows: Knows | None) -> None:
        self._language = language
        self._knows = knows or (lambda _: False)
        self._width = 0

    def joined(self, block: list[str]) -> list[_Line]:
        """The paragraphs in some lines that have no blank one between them."""
        paragraphs: list[str] = []
        for line, continues in zip(block, chain([False], self._continuations(block)), strict=False):
            if continues:
                paragraphs[-1] = self._join(paragraphs[-1].rstrip(), line.removeprefix(_margin(line)["indent"]))
            else:
                paragraphs.append(line)
        return [_Line(paragraph, True) for paragraph in paragraphs]

    def _continuations(self, block: list[str]) -> list[bool]:
        lines = list(map(str.rstrip, block))
        finished = [ends_sentence(line, self._language) for line in lines]
        breaks = range(len(lines) - 1)
        if len(lines) >= _MANY_LINES and sum(finished) > _FINISHED_SHARE * len(lines):
            return [False] * len(breaks)
        marks = [_margin(line)["mark"] for line in lines]
        words: list[bool | None] = []
        for at in breaks:
            # A dash that wrapping has put first is no list: no item is near, and the line before breaks off.
            is_alone = sum(map(bool, marks[max(0, at - 1) : at + 3])) == 1 and marks[at + 1].strip() in ("-", "–", "—")
            if is_alone and not finished[at] and len(lines[at]) in _WRAPPED_WIDTHS and any(finished[at + 1 :]):
                words.append(not lines[at].istitle())
            else:
                words.append(self._words_show(lines[at], lines[at + 1], finished[at], any(finished[at + 1 :])))
        sure = [len(lines[at]) for at in breaks if words[at] and len(lines[at]) in _WRAPPED_WIDTHS]
        width = max(sure, default=self._width)
        self._width = width = max(width, self._width) if abs(width - self._width) < 2 * _RAGGEDNESS else width
        fits_width = len(lines) < _MANY_LINES and max(map(len, lines), default=0) <= width + 2 * _RAGGEDNESS
        continuations = []
        for at in breaks:
            near = map(len, lines[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS + 1])
            widest = max([width, *(length for length in near if not width or length <= width + 2 * _RAGGEDNESS)])
            next_word = 1 if self._language in WITHOUT_SPACES else len(lines[at + 1].split()[0])
            room = widest - len(lines[at]) - 1 - next_word
            is_full = len(lines[at]) in _WRAPPED_WIDTHS and len(lines[at]) <= widest
            is_full &= room < (0 if finished[at] else _RAGGEDNESS)
            if words[at] is not None:
                continuations.append(bool(words[at]))
            elif finished[at]:
                continuations.append(is_full and bool(sure or (width and fits_width)))
            else:
                continuations.append(is_full and any(finished) and (bool(width) or _reads_on(*lines[at : at + 2])))
        return continuations

    def _words_show(self, line: str, following: str, is_finished: bool, will_finish: bool) -> bool | None:
        """Whether the words on both sides of a break show that the text runs on. None if they do not show."""
        margin, next_margin = _margin(line), _margin(following)
        text, next_text = line.removeprefix(margin[0]), following.removeprefix(next_margin[0])
        is_unfinished = bool(_UNFINISHED.search(text[-20:]))
        # "in\n1990. Then" and "costs\n- as ever - more" start no list.
        is_item = next_margin["mark"] and not (is_unfinished and text[-1] != "," and not margin["mark"])
        if is_item or "#" in margin["mark"] or next_margin["indent"].count(">") > margin["indent"].count(">"):
            return False
        if not (text and next_text) or line.endswith("\\"):
            return False
        if is_finished:
            is_abbreviation = text.endswith(".") and next_text[0].islower() and not text.endswith(" .")
            return True if is_abbreviation and len(text.split()[-1]) <= 4 and not text.islower() else None
        starts_small = next_text.lstrip("\"'“‘(*_[`")[:1].islower()
        if _BROKEN_WORD.search(text[-20:]) or (is_unfinished and (starts_small or len(text.split()) > 3)):
            return True
        hangs = margin["mark"] and len(next_margin[0]) == len(margin[0])
        is_long = will_finish or len(line) > 2 * _WRAPPED_WIDTHS.start
        if len(text.split()) > 3 and ((starts_small and is_long) or (hangs and not OPENING_WORD.match(next_text))):
            return True
        is_title_case = text.istitle() and not starts_small
        return False if OPENING_WORD.match(next_text) or (is_title_case and not self._width) else None

    def _join(self, text: str, following: str) -> str:
        broken, rest = _BROKEN_WORD.search(text[-50:]), re.match(r"[^\W\d_]+", following)
        if not broken:
            return join_sentences([text, following], self._language)
        if not rest or rest[0] in ("and", "or"):
            return f"{text} {following}" if rest else text + following
        is_compound = self._knows(broken[0] + rest[0]) or (self._knows(broken[1]) and self._knows(rest[0]))
        is_compound |= rest[0][0].isupper() and not broken[1].isupper()
        return text + following if is_compound and not self._knows(broken[1] + rest[0]) else text[:-1] + following


def _reads_on(line: str, following: str) -> bool:
    """Whether a full line before a capital is no heading, in a text that has not shown its width."""
    splits_a_name = line.split()[-1][0].isupper()
    starts_no_sentence = not following.lstrip()[0].isupper() or _NAME_IN_MID_SENTENCE.match(following.lstrip())
    return bool(splits_a_name or starts_no_sentence or re.search(r"[.,] ", line))


def _has_cells(line: str) -> bool:
    return line.lstrip().startswith("|") or bool(_BETWEEN_CELLS.search(line.removeprefix(_margin(line)[0]).rstrip()))


def _margin(line: str) -> re.Match[str]:
    margin = _MARGIN.match(line)
    assert margin, "every part of the pattern is optional"
    return margin
