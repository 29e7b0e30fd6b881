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
from mtconn.text.markdown import Block, Environment, Verbatim, read_blocks, with_full_references
from mtconn.text.tokens import replace_spans
from mtconn.text.verbatim import find_verbatim, spans_within
from mtconn.text.wrapping import Knows, breaks_off, joined, wrapped_breaks

log = logging.getLogger(__name__)
TEXT, MARKDOWN, EITHER = FORMATS = ("text", "markdown", "either")
_FORMAT_OF_SUFFIX = {".txt": TEXT, ".srt": TEXT, ".vtt": TEXT, ".md": MARKDOWN, ".markdown": MARKDOWN}
MOST_MARKDOWN_CHARACTERS = 2**24
_MOST_LINES = 1000
_MARKDOWN_SIGN = re.compile(r"[`\[<|]|~~~|\$\$|^(?:[\s>#*+-]|\d+[.)] )")
_FENCE_SIGN = re.compile("```|~~~")

_BULLET = r"[-*+•◦‣▪–—]|#{1,6}|\[[ xX]\]|\[\^?\w{1,3}\]:?"
_NUMBER = r"\d{1,2}(?:\.\d{1,2})+\.?(?=\s+[A-Z])|\d{1,3}\.|\(?\d{1,3}\)|\d\d?(?=  +[A-Z])"
_LETTER = r"[a-zA-H]\.|[A-Z]:|\(?(?:[A-Za-z]|[ivx]{2,5}|[IVX]{2,5})\)|(?:[ivx]{2,5}|[IVX]{1,5})\."
_MARGIN = re.compile(rf"[\s>]*(?P<mark>(?:(?:{_BULLET}|{_NUMBER}|{_LETTER})\s+)*)")
# A tab, a bar, the spaces that align columns, or the dots before a page number.
_GAP = re.compile(r"(?<!\s)\s*\t\s*|(?:^|(?<!\s)\s+)\|(?:\s+|$)|(?<![\s.,:!?]) {3,}|(?<![ .]) ?\.{5,} *(?=\d)")
# A rule, a subtitle's times or heading, or the kind of an alert.
_COPIED_LINE = re.compile(r"[\W_]*|[\d:,.]+ --> [\d:,.]+.*|WEBVTT.*|[\s>]*\[![A-Z]+\]\s*")


class Passage(NamedTuple):
    """`margin` is copied, and the `text` after it is translated, except for its `verbatim` parts."""

    margin: str
    text: str = ""
    verbatim: Sequence[Verbatim] = ()


# One line of the translation. A table's row has a passage for each cell.
Paragraph = list[Passage]


class _Line(NamedTuple):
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
    """`knows` tells a word from the half of one. Unless the reader `joins` lines, each is a paragraph."""

    name: object
    format: str
    language: str
    knows: Knows = bool
    joins: bool = True

    def paragraphs(self, chunks: Iterable[list[str]]) -> Iterator[list[Paragraph]]:
        for parts in self.parts(chunks):
            yield [paragraph for lines in parts for paragraph in self.read(lines)]

    def parts(self, chunks: Iterable[list[str]], sign: re.Pattern[str] = _MARKDOWN_SIGN) -> Iterator[list[list[str]]]:
        """For each chunk, the parts that it completes. From the first `sign` of Markdown on, a part is held."""
        part: list[str] = []
        size = 0
        is_held = self.format == MARKDOWN
        for chunk in chunks:
            complete = []
            for line in chunk:
                part.append(line)
                size += len(line) + 1
                is_held = is_held or (self.format == EITHER and bool(sign.search(line)))
                is_full = size > MOST_MARKDOWN_CHARACTERS
                if is_full and self.format == MARKDOWN:
                    limit = f"{MOST_MARKDOWN_CHARACTERS:,} characters"
                    raise MtconnError(f"{describe(self.name)}: Markdown of over {limit}; split the file")
                is_ended = not (self.joins and line.strip()) or len(part) >= _MOST_LINES
                if is_full or (is_ended and not is_held):
                    complete.append(part)
                    part = []
                    size = 0
            yield complete
        if part:
            yield [part]

    def without_open_code(self, chunks: Iterable[list[str]]) -> Iterator[list[str]]:
        """The same lines, in chunks that cut no fenced code in two."""
        for parts in self.parts(chunks, _FENCE_SIGN):
            yield [line for part in parts for line in part]

    def lines_without_prose(self, lines: list[str]) -> frozenset[int]:
        paragraphs = enumerate(self.read(lines))
        return frozenset(index for index, paragraph in paragraphs if not any(each.text for each in paragraph))

    def read(self, part: list[str]) -> Iterator[Paragraph]:
        lines = [line.removesuffix("\r") for line in part]
        if self.format == TEXT:
            yield from self._plain([_line("", text) for text in lines], {})
            return
        environment: Environment = {}
        done = 0
        for first, own in groupby(self._blocks_of_prose(lines, environment), lambda block: block.line):
            blocks = list(own)
            yield from ([Passage(line)] for line in lines[done:first])
            texts = blocks[0].content.split("\n")
            done = first + len(texts)
            if blocks[0].kind == "cell":
                yield _cells(lines[first], blocks, environment)
            else:
                yield from self._plain(list(map(_line_in, lines[first:done], texts)), environment)
        yield from ([Passage(line)] for line in lines[done:])

    def _blocks_of_prose(self, lines: list[str], environment: Environment) -> Iterator[Block]:
        for block in read_blocks(self._without_underlines(lines), environment):
            if block.kind in ("prose", "cell"):
                yield block
            elif block.kind == "indented" and re.search(r"\w \w+[.!?][\"”]?$", block.content[-50:]):
                if self.format == EITHER:
                    yield block
                else:
                    notice = (
                        "%s, line %d: indented text is code in Markdown, and is copied; --format text translates it"
                    )
                    log.info(notice, describe(self.name), block.line + 1)

    def _without_underlines(self, lines: list[str]) -> list[str]:
        """In plain text, four tildes or more under a title open no code."""
        shown = list(lines)
        is_fenced = False
        for number, line in enumerate(lines):
            is_underline = number and re.fullmatch(r"~{4,}\s*", line) and lines[number - 1][-1:].isalnum()
            if is_underline and not is_fenced and self.format == EITHER:
                shown[number] = "==="
            elif line.startswith(("~~~", "```")):
                is_fenced = not is_fenced
        return shown

    def _plain(self, lines: list[_Line], environment: Environment) -> Iterator[Paragraph]:
        for run in self._runs(lines):
            if _COPIED_LINE.fullmatch(run[0].text) and not any(line.text.strip() for line in run[1:]):
                yield [Passage(run[0].margin + run[0].text)]
            else:
                yield from _paragraphs(self._unwrapped(run), environment)

    def _runs(self, lines: list[_Line]) -> Iterator[list[_Line]]:
        """Each paragraph or item. A line that is copied, or has columns, is a run of its own."""
        run: list[_Line] = []
        for line in lines:
            # "in\n1990. Then" and "of\n- as ever - more" start no item.
            if run and line.is_item and not run[0].is_item and breaks_off(run[-1].text, self.language):
                line = _Line("", line.margin.lstrip(" \t>") + line.text, is_item=False)
            stands_alone = _COPIED_LINE.fullmatch(line.text) or _GAP.search(line.text.rstrip()) or "#" in line.margin
            is_deeper = bool(run) and line.margin.count(">") > run[-1].margin.count(">")
            if run and (stands_alone or line.is_item or is_deeper):
                yield run
                run = []
            if stands_alone:
                yield [line]
            else:
                run.append(line)
        if run:
            yield run

    def _unwrapped(self, run: list[_Line]) -> list[_Line]:
        if len(run) == 1 or not self.joins:
            return run
        is_item = bool(run[0].margin.strip(" \t>"))
        lines = run[:1]
        is_wrapped = wrapped_breaks([line.text for line in run], self.language, is_item)
        for line, continues in zip(run[1:], is_wrapped, strict=True):
            text = lines[-1].text
            # Two spaces or a backslash end a line in Markdown.
            if continues and not text.endswith(("  ", "\\")):
                lines[-1] = lines[-1]._replace(text=joined(text.rstrip(), line.text, self.language, self.knows))
            else:
                lines.append(line)
        return lines


def _line(margin: str, text: str) -> _Line:
    own = _MARGIN.match(text)
    assert own, "every part of the pattern is optional"
    return _Line(margin + own[0], text[own.end() :], is_item=bool(own["mark"]))


def _line_in(line: str, content: str) -> _Line:
    """Markdown's own marks stand before a line's content."""
    start = line.rfind(content.strip()) if content.strip() else len(line)
    return _line(line[: max(start, 0)], line[max(start, 0) :])


def _cells(line: str, blocks: list[Block], environment: Environment) -> Paragraph:
    passages = []
    position = 0
    for block in blocks:
        content = block.content if block.content in line else block.content.replace("|", "\\|")
        start = line.find(content, position)
        if content and start >= 0:
            cell = _line(line[position:start], with_full_references(content, environment))
            passages.append(Passage(cell.margin, cell.text, find_verbatim(cell.text, environment)))
            position = start + len(content)
    return [*passages, Passage(line[position:])]


def _paragraphs(lines: list[_Line], environment: Environment) -> Iterator[Paragraph]:
    """Marks are sought in all the lines together, since a link or a piece of code may span them."""
    text = with_full_references("\n".join(line.text for line in lines), environment)
    spans = find_verbatim(text, environment)
    position = 0
    for line, own in zip(lines, text.split("\n"), strict=True):
        body = own.rstrip().removesuffix("\\")
        on_line = spans_within(spans, position, position + len(body))
        position += len(own) + 1
        # A gap inside a piece of code parts no cells.
        shown = replace_spans(body, [(start, end, "x" * (end - start)) for start, end, _ in on_line])
        passages = []
        margin = line.margin
        start = 0
        for gap in _GAP.finditer(shown):
            passages.append(Passage(margin, body[start : gap.start()], spans_within(on_line, start, gap.start())))
            margin = gap[0]
            start = gap.end()
        passages.append(Passage(margin, body[start:], spans_within(on_line, start, len(body))))
        yield [*passages, Passage(own[len(body) :])]
