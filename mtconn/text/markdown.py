"""Where the prose of a Markdown text stands. markdown-it reads the text, and this finds its tokens' places again."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

# The references that a document defines, as markdown-it keeps them.
Environment = dict[str, Any]
_INLINE_SIGN = re.compile(r"[*_`<\\\[$&]|~~")
_WORD_LIKE = {"code_inline", "image", "math_inline", "text_special"}
_HTML_WITHOUT_PROSE = re.compile(r"\s*<(?:pre|script|style|textarea)\b", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"---\s*\n(?:#.*\n)*[\w.-]+:")


class Verbatim(NamedTuple):
    """Characters to copy. Most stand in their sentence like a word; a mark, such as `**`, stands between words."""

    start: int
    end: int
    is_mark: bool = False

    def counted_from(self, position: int) -> "Verbatim":
        return Verbatim(self.start - position, self.end - position, self.is_mark)


class Block(NamedTuple):
    """What starts on a 0-based line: `prose`, the `cell` of a table or a heading, or `indented` code."""

    kind: str
    line: int
    content: str


class _Step(NamedTuple):
    """The inline parser stands at `position` with so many `tokens` made. A link's text ends at its `limit`."""

    position: int
    limit: int
    tokens: int


def read_blocks(lines: Sequence[str], environment: Environment) -> list[Block]:
    """A document's blocks, in order. Its references are added to the `environment`."""
    shown = [line.replace("\r", " ").replace("\0", " ") for line in lines]
    while True:
        text = "\n".join([*shown, ""])
        tokens = _parser(bool(_FRONT_MATTER.match(text)), "inline").parse(text, environment)
        if not tokens or not _is_unclosed_fence(tokens[-1]):
            return list(_blocks(tokens))
        # It would take the rest of the document for code.
        shown[tokens[-1].map[0]] = ""


def find_marks(text: str, environment: Environment) -> list[Verbatim]:
    """The emphasis marks, links' brackets and addresses, code, formulas and HTML in a paragraph."""
    if not _INLINE_SIGN.search(text):
        return []
    tokens: list[Any] = []
    steps: list[_Step] = []
    parser = _parser(False, "fragments_join")
    parser.inline.parse(text, parser, environment | {"steps": steps, "tokens": tokens}, tokens)
    spans = []
    for step, following in pairwise([*steps, _Step(len(text), len(text), len(tokens))]):
        end = min(following.position, step.limit)
        made = tokens[step.tokens : following.tokens]
        kinds = {token.type for token in made} - {"text", "softbreak", "hardbreak", "link_close"}
        is_autolink = any(token.markup == "autolink" for token in made)
        if kinds:
            spans.append(Verbatim(step.position, end, is_mark=not (is_autolink or kinds & _WORD_LIKE)))
        if end < following.position:
            spans.append(Verbatim(end, following.position, is_mark=True))
    return spans


def with_full_references(text: str, environment: Environment) -> str:
    """`[the plan][the plan]` for the link `[the plan]`, whose text can then be translated."""
    if "]" not in text or not environment.get("references"):
        return text
    for start, end, _ in reversed(find_marks(text, environment)):
        if text[start:end] in ("]", "][]"):
            label = text[text.rindex("[", 0, start) + 1 : start].replace("\n", " ")
            text = f"{text[:start]}][{label}]{text[end:]}"
    return text


def _blocks(tokens: list[Any]) -> Iterator[Block]:
    for before, token in pairwise([tokens[0], *tokens] if tokens else []):
        if token.type == "inline":
            is_cell = before.type in ("th_open", "td_open") or before.markup.startswith("#")
            yield Block("cell" if is_cell else "prose", token.map[0], token.content)
        elif token.type == "html_block" and not _HTML_WITHOUT_PROSE.match(token.content):
            yield Block("prose", token.map[0], token.content.rstrip("\n"))
        elif token.type == "code_block":
            yield Block("indented", token.map[0], token.content.rstrip("\n"))


def _is_unclosed_fence(token: Any) -> bool:
    if token.type != "fence":
        return False
    first, end = token.map
    return bool(end - first == 1 + token.content.count("\n"))


def _note_step(state: Any, silent: bool) -> bool:
    """An inline rule that matches nothing. An image's text is parsed into tokens of its own, which do not count."""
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
