"""A plain or Markdown document as a reader sees it: which lines belong together, and what in them is prose."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from mtconn.errors import MtconnError, check_choice, describe
from mtconn.io.lines import TextInput, is_path
from mtconn.text.markdown import CELL, INDENTED, Block, Environment, Verbatim, read_blocks, with_full_references
from mtconn.text.sentences import ends_sentence
from mtconn.text.verbatim import blanked, find_verbatim, spans_within
from mtconn.text.wrapping import Knows, breaks_off, continued, wrapped_breaks

log = logging.getLogger(__name__)
TEXT, MARKDOWN, EITHER = FORMATS = ("text", "markdown", "either")
_FORMAT_OF_SUFFIX = {".txt": TEXT, ".srt": TEXT, ".vtt": TEXT, ".md": MARKDOWN, ".markdown": MARKDOWN}
MOST_MARKDOWN_CHARACTERS = 2**24
_MOST_LINES = 1000
_MARKDOWN_SIGN = re.compile(r"[`\[<|]|~~~|\$\$|^(?:[\s>#*+-]|\d+[.)] )")
_FOUR_WORDS = re.compile(r"(?m)^ *(?:[^\W\d_]+,? ){3}[^\W\d_]")

_BULLET = r"[-*+•◦‣▪–—]|#{1,6}|\[[ xX]\]|\[\^?\w{1,3}\]:?"
_NUMBER = r"\d{1,2}(?:\.\d{1,2})+\.?(?=\s+[A-Z])|\d{1,3}\.|\(?\d{1,3}\)|\d\d?(?=  +[A-Z])"
_LETTER = r"[a-zA-H]\.|[A-Z]:|\(?(?:[A-Za-z]|[ivx]{2,5}|[IVX]{2,5})\)|(?:[ivx]{2,5}|[IVX]{1,5})\."
_MARGIN = re.compile(rf"[\s>]*(?P<mark>(?:(?:{_BULLET}|{_NUMBER}|{_LETTER})\s+)*)")
# A tab, a bar, the spaces that align columns, or the dots before a page number.
_GAP = re.compile(r"(?<!\s)\s*\t\s*|(?:^|(?<!\s)\s+)\|(?:\s+|$)|(?<![\s.,:!?]) {3,}|(?<![ .]) ?\.{5,} *(?=\d)")
# A rule, a subtitle's times or heading, or the kind of an alert.
_COPIED_LINE = re.compile(r"[\W_]*|[\d:,.]+ --> [\d:,.]+.*|WEBVTT.*|\[![A-Z]+\]\s*")


class Passage(NamedTuple):
    """`margin` is copied, and the `text` after it is translated, except for its `verbatim` parts."""

    margin: str
    text: str = ""
    verbatim: Sequence[Verbatim] = ()


# One line of the translation. A table's row has a passage for each cell.
Paragraph = list[Passage]


class _Line(NamedTuple):
    """The `margin` has the indentation and the marks of a quotation, a heading or an item."""

    margin: str
    text: str
    is_item: bool


def format_of(source: TextInput, given: str | None) -> str:
    if given is not None:
        check_choice("format", given, FORMATS)
        return given
    suffix = Path(source).suffix.lower() if is_path(source) else ""
    return _FORMAT_OF_SUFFIX.get(suffix, EITHER)


def as_line(paragraph: Paragraph) -> str:
    return "".join(passage.margin + passage.text for passage in paragraph)


@dataclass
class DocumentReader:
    """Messages call the document `name`. Unless the reader `joins` lines, each line is a paragraph."""

    name: object
    format: str
    language: str
    knows: Knows = bool
    joins: bool = True
    _has_warned = False

    def paragraphs(self, chunks: Iterable[list[str]]) -> Iterator[list[Paragraph]]:
        first_line = 1
        for parts in self.parts(chunks):
            paragraphs: list[Paragraph] = []
            for part in parts:
                paragraphs += self.read(part, first_line)
                first_line += len(part)
            yield paragraphs

    def parts(self, chunks: Iterable[list[str]], sign: re.Pattern[str] = _MARKDOWN_SIGN) -> Iterator[list[list[str]]]:
        """For each chunk, the runs of lines that are now complete, and can each be read alone.

        A blank line ends one. But all lines from the first `sign` of Markdown on are one part.
        """
        part: list[str] = []
        size = 0
        is_held = self.format == MARKDOWN
        for chunk in chunks:
            complete = []
            for line in chunk:
                part.append(line)
                size += len(line) + 1
                if self.format == EITHER and not is_held:
                    is_held = bool(sign.search(line))
                is_full = size > MOST_MARKDOWN_CHARACTERS
                if is_full and self.format == MARKDOWN:
                    limit = f"{MOST_MARKDOWN_CHARACTERS:,} characters"
                    raise MtconnError(f"{describe(self.name)}: Markdown of over {limit}; split the file")
                is_ended = not self.joins or not line.strip() or len(part) >= _MOST_LINES
                if is_full or (is_ended and not is_held):
                    complete.append(part)
                    part = []
                    size = 0
            yield complete
        if part:
            yield [part]

    def read(self, part: list[str], first_line: int | None = None) -> Iterator[Paragraph]:
        """With the number of the part's `first_line`, a warning names words that are left as code."""
        lines = [line.removesuffix("\r") for line in part]
        if self.format == TEXT:
            yield from self._prose([_line("", text) for text in lines], {})
            return
        environment: Environment = {}
        blocks = read_blocks(lines, environment, tildes_underline=self.format == EITHER)
        prose = [block for block in blocks if self._is_prose(block, first_line)]
        done = 0
        for first, on_this_line in groupby(prose, lambda block: block.line):
            own = list(on_this_line)
            yield from ([Passage(line)] for line in lines[done:first])
            contents = own[0].content.split("\n")
            done = first + len(contents)
            if own[0].kind == CELL:
                yield _cells(lines[first], own, environment)
            else:
                yield from self._prose(list(map(_line_around, contents, lines[first:done])), environment)
        yield from ([Passage(line)] for line in lines[done:])

    def _is_prose(self, block: Block, first_line: int | None) -> bool:
        """Markdown indents code, and plain text indents sentences."""
        if block.kind != INDENTED:
            return True
        has_capital = block.content.lstrip(" \t\"'“‘(-*.)0123456789")[:1].isupper()
        if self.format == EITHER and has_capital and ends_sentence(block.content, self.language):
            return True
        if first_line and not self._has_warned and _FOUR_WORDS.search(block.content):
            self._has_warned = True
            warning = "warning: %s, line %d: indented text is copied as code; --format text translates it"
            log.warning(warning, describe(self.name), first_line + block.line)
        return False

    def _prose(self, lines: list[_Line], environment: Environment) -> Iterator[Paragraph]:
        """Marks are sought in all the lines together, since a link or a piece of code may span them."""
        whole_lines = [line for run in self._runs(lines) for line in self._unwrapped(run)]
        text = with_full_references("\n".join(line.text for line in whole_lines), environment)
        spans = find_verbatim(text, environment)
        start = 0
        for line, own in zip(whole_lines, text.split("\n"), strict=True):
            if _COPIED_LINE.fullmatch(own):
                yield [Passage(line.margin + own)]
            else:
                body = own.rstrip().removesuffix("\\")
                columns = _columns(line.margin, body, spans_within(spans, start, start + len(body)))
                yield [*columns, Passage(own[len(body) :])]
            start += len(own) + 1

    def _runs(self, lines: list[_Line]) -> Iterator[list[_Line]]:
        """Each paragraph or item. A heading, a copied line or a line with columns is a run of its own."""
        run: list[_Line] = []
        for line in lines:
            # "in\n1990. Then" and "of\n- as ever - more" start no item.
            if run and line.is_item and not run[0].is_item and breaks_off(run[-1].text, self.language):
                line = _Line("", line.margin.lstrip(" \t>") + line.text, is_item=False)
            stands_alone = "#" in line.margin or _COPIED_LINE.fullmatch(line.text) or _GAP.search(line.text.rstrip())
            opens_quotation = run and line.margin.count(">") > run[-1].margin.count(">")
            if run and (stands_alone or line.is_item or opens_quotation):
                yield run
                run = []
            if stands_alone:
                yield [line]
            else:
                run.append(line)
        if run:
            yield run

    def _unwrapped(self, run: list[_Line]) -> Iterator[_Line]:
        if len(run) == 1 or not self.joins:
            yield from run
            return
        is_item = bool(run[0].margin.strip(" \t>"))
        is_wrapped = [*wrapped_breaks([line.text for line in run], self.language, is_item), False]
        texts: list[str] = []
        for index, line in enumerate(run):
            # Two spaces or a backslash end a line in Markdown.
            if is_wrapped[index] and not line.text.endswith(("  ", "\\")):
                texts.append(continued(line.text.rstrip(), run[index + 1].text, self.language, self.knows))
            else:
                first = run[index - len(texts)]
                yield first._replace(text="".join([*texts, line.text]))
                texts = []


def _line(margin: str, text: str) -> _Line:
    own = _MARGIN.match(text)
    assert own, "every part of the pattern is optional"
    return _Line(margin + own[0], text[own.end() :], is_item=bool(own["mark"]))


def _line_around(content: str, line: str) -> _Line:
    """What stands before the parser's `content` in a line is Markdown's own."""
    start = max(line.rfind(content.strip()), 0)
    return _line(line[:start], line[start:])


def _cells(line: str, cells: list[Block], environment: Environment) -> Paragraph:
    passages = []
    position = 0
    for block in cells:
        # The parser has taken the backslash from a bar inside a cell.
        content = block.content if block.content in line else block.content.replace("|", "\\|")
        start = line.find(content, position)
        if content and start >= 0:
            cell = _line(line[position:start], with_full_references(content, environment))
            passages.append(Passage(cell.margin, cell.text, find_verbatim(cell.text, environment)))
            position = start + len(content)
    return [*passages, Passage(line[position:])]


def _columns(margin: str, text: str, spans: list[Verbatim]) -> Iterator[Passage]:
    """A line, cut at each gap that is not inside a piece of code."""
    start = 0
    for gap in _GAP.finditer(blanked(text, spans, "x")):
        yield Passage(margin, text[start : gap.start()], spans_within(spans, start, gap.start()))
        margin = gap[0]
        start = gap.end()
    yield Passage(margin, text[start:], spans_within(spans, start, len(text)))
