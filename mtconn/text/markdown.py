"""Where the prose and the marks of a Markdown text stand, as markdown-it reads it."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from mtconn.text.tokens import replace_spans

# The references that a document defines, as markdown-it keeps them.
Environment = dict[str, Any]
# A heading that starts with # counts as a cell.
PROSE, CELL, INDENTED = "prose", "cell", "indented"
_INLINE_SIGN = re.compile(r"[*_`<\\\[$&]|~~")
_NO_MARKS = {"text", "softbreak", "hardbreak", "link_close"}
_WORD_LIKE = {"code_inline", "image", "math_inline", "text_special"}
_HTML_WITHOUT_PROSE = re.compile(r"(?is)\s*<(?:(pre|script|style|textarea)\b.*</\1>|!--(?:(?!-->).)*+-->\s*$)")
_FRONT_MATTER = re.compile(r"---\s*\n(?:#.*\n)*[\w.-]+:")
# markdown-it's time grows faster than a paragraph's length, so a longer one is read in stretches.
_STRETCH = re.compile(r".{1,10000}(?:\s|$)|.{1,10000}", re.DOTALL)
# Two stray backticks must not make code of the sentences between them.
_SENTENCE_LINE = re.compile(r"[.!?]\n")


class Verbatim(NamedTuple):
    """Characters to copy. Most stand in their sentence like a word; a mark, such as `**`, stands between words."""

    start: int
    end: int
    is_mark: bool = False

    def counted_from(self, position: int) -> "Verbatim":
        return Verbatim(self.start - position, self.end - position, self.is_mark)


class Block(NamedTuple):
    """The `content` of a paragraph, a cell or some indented lines, which starts on a 0-based `line`."""

    kind: str
    line: int
    content: str


class _Step(NamedTuple):
    """A moment of the inline parser: its `position`, the `limit` of a link's text, and the number of its `tokens`."""

    position: int
    limit: int
    tokens: int


def read_blocks(lines: Sequence[str], environment: Environment, *, tildes_underline: bool) -> Iterator[Block]:
    """A document's blocks, in order. Its references are added to the `environment`."""
    shown = [line.replace("\r", " ").replace("\0", " ") for line in lines]
    if tildes_underline:
        _hide_underlines(shown)
    while True:
        text = "\n".join([*shown, ""])
        tokens = _parser(bool(_FRONT_MATTER.match(text)), "inline").parse(text, environment)
        if not tokens or not _is_unclosed_fence(tokens[-1]):
            return _blocks(tokens)
        # It would make code of the rest of the document. No later fence of its kind can be closed either.
        fence = tokens[-1]
        first = fence.map[0]
        shown[first:] = ["" if line.startswith(fence.markup) else line for line in shown[first:]]
        shown[first] = ""


def find_marks(text: str, environment: Environment) -> Iterator[Verbatim]:
    """The emphasis marks, links' brackets and addresses, code, formulas and HTML in a paragraph."""
    if not _INLINE_SIGN.search(text):
        return
    for stretch in _STRETCH.finditer(text):
        for span in _marks_in(stretch[0], environment):
            yield span.counted_from(-stretch.start())


def with_full_references(text: str, environment: Environment) -> str:
    """`[the plan][the plan]` for the link `[the plan]`, whose text can then be translated."""
    if "]" not in text or not environment.get("references"):
        return text
    replacements = []
    for start, end, _ in find_marks(text, environment):
        if text[start:end] in ("]", "][]"):
            label = text[text.rindex("[", 0, start) + 1 : start].replace("\n", " ")
            replacements.append((start, end, f"][{label}]"))
    return replace_spans(text, replacements)


def _marks_in(text: str, environment: Environment) -> Iterator[Verbatim]:
    """markdown-it gives inline tokens no position. Each stands between the step that made it and the next step."""
    tokens: list[Any] = []
    steps: list[_Step] = []
    parser = _parser(False, "fragments_join")
    parser.inline.parse(text, parser, environment | {"steps": steps, "tokens": tokens}, tokens)
    steps.append(_Step(len(text), len(text), len(tokens)))
    for step, following in pairwise(steps):
        end = min(following.position, step.limit)
        made = tokens[step.tokens : following.tokens]
        kinds = {token.type for token in made} - _NO_MARKS
        is_word = bool(kinds & _WORD_LIKE) or any(token.markup == "autolink" for token in made)
        if kinds and not (is_word and _SENTENCE_LINE.search(text, step.position, end)):
            yield Verbatim(step.position, end, is_mark=not is_word)
        if end < following.position:
            # What follows a link's text: `](address)`.
            yield Verbatim(end, following.position, is_mark=True)


def _blocks(tokens: list[Any]) -> Iterator[Block]:
    for index, token in enumerate(tokens):
        if token.type == "inline":
            opening = tokens[index - 1]
            is_cell = opening.type in ("th_open", "td_open") or opening.markup.startswith("#")
            yield Block(CELL if is_cell else PROSE, token.map[0], token.content)
        elif token.type == "html_block" and not _HTML_WITHOUT_PROSE.match(token.content):
            yield Block(PROSE, token.map[0], token.content.rstrip("\n"))
        elif token.type == "code_block":
            yield Block(INDENTED, token.map[0], token.content.rstrip("\n"))


def _hide_underlines(lines: list[str]) -> None:
    """In plain text, four tildes or more under a title open no code."""
    is_fenced = False
    for index, (above, line) in enumerate(pairwise(["", *lines])):
        if not is_fenced and above[-1:].isalnum() and re.fullmatch(r"~{4,}\s*", line):
            lines[index] = "==="
        elif line.startswith(("~~~", "```")):
            is_fenced = not is_fenced


def _is_unclosed_fence(token: Any) -> bool:
    if token.type != "fence":
        return False
    first, end = token.map
    return bool(end - first == 1 + token.content.count("\n"))


def _note_step(state: Any, silent: bool) -> bool:
    """An inline rule that matches nothing, and only notes each step."""
    # An image's text is parsed into a list of its own.
    if not silent and state.tokens is state.env["tokens"]:
        state.env["steps"].append(_Step(state.pos, state.posMax, len(state.tokens)))
    return False


@cache
def _parser(has_front_matter: bool, disabled_rule: str) -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.front_matter import front_matter_plugin

    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, allow_blank_lines=False)
    if has_front_matter:
        parser.use(front_matter_plugin)
    parser.inline.ruler.before("text", "note_step", _note_step)
    parser.core.ruler.disable("text_join")
    return parser.disable(disabled_rule)
