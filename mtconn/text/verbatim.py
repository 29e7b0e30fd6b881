"""What in a plain text is no prose: addresses, paths, numbers with marks, emoji, code, and Markdown's marks."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from mtconn.text.tokens import replace_spans


class Verbatim(NamedTuple):
    """Characters to copy. Most stand in their sentence like a word; a mark, such as `**`, stands between words."""

    start: int
    end: int
    is_mark: bool = False

    def counted_from(self, position: int) -> "Verbatim":
        return Verbatim(self.start - position, self.end - position, self.is_mark)


_WIDE = "\u2e80-\u9fff\uac00-\ud7af\uff01-\uff65"
_PICTURE = "\u2190-\u21ff\u2300-\u23ff\u25a0-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff"
# What spaces do not delimit: an emoji, a face, a telephone number, a template's field and a formula.
_UNIT = re.compile(
    rf"(?:[{_PICTURE}]|.\ufe0f?\u20e3|.\ufe0f)[{_PICTURE}\u200d\ufe0e\ufe0f\U000e0020-\U000e007f]*"
    r"|(?<!\S)(?:[:;]-?[()DP]|<3|:[a-z_+-]{2,30}:)(?![^\s.,!?])"
    r"|(?<![^\s(])(?:\+?\d+|\(\d+\))(?:[ -](?:\(\d\))?\d+){2,9}(?=[.,;!?)]*(?:\s|$))"
    r"|\{[{%][^{}]*[%}]\}|(?<![\w$])\$(?=[^$\s][^$]{0,99}[=^\\_])[^$]{1,200}(?<!\s)\$(?!\w)"
)
# Where words have no spaces between them, an address ends at the first one that is not in its path.
_WORD = re.compile(rf"[^\s{_WIDE}“”«»—…](?:(?<=[/=])[\u3040-\u9fff]+|[^\s{_WIDE}“”«»—…])*")
_SIGN = re.compile(
    r"[/\\_=~^+*@#|<>{}°&$±§©®™²³]|%[A-Za-z]|\w[:x×]\d|\w\(|::|www\.|(?<![\w-])--?[A-Za-z]|(?<![\w.])\.\w"
)
_NO_WORD = re.compile(
    r"""[\\_=~^+*@#|<>{}°&±§©®™²³] | \w:\d | \d[x×]\d | :: | \w\(\) | [$%][A-Za-z] | [A-Za-z]\$
      | ^--?[A-Za-z] | ^\.\w
      | ^\.{0,2}/\w | \w/$ | \d/ | /\d | /.*/.*[./] | /\w+\.\w | \b(?:km|m|kg|g|mg)/[a-z]{1,2}$""",
    re.VERBOSE,
)
_OPENING, _CLOSING = "\"'‘([¿¡", "\"'’.,;:!?"
_MARKDOWN_SIGN = re.compile(r"[*_`<\\\[]|~~|&#?\w+;")
_PATH = re.compile(r"(?:\b[a-z]+://|\bwww\.|\b[A-Z]:\\|(?<![^\s(])~?/)[^\s`<>\]]*[^\W_]|\b__[a-z]+__\b")
_LINK_END = re.compile(r"\](?:\((?:[^()]|\([^()]*\))*\))?")
_REFERENCE = re.compile(r"(?P<opening>\[)[^\[\]]+(?P<closing>\]\[[^\[\]]*\])|(?P<note>\[\^\w+\])")
# The libraries' time grows faster than a text's length.
_LONGEST_ADDRESS, _LONGEST_MARKDOWN = 2000, 20_000
# No model knows such a word, so the decoder copies it.
_PLACEHOLDER = re.compile(r"mtconnaddress(\d{1,9})x", re.IGNORECASE)


@lru_cache(maxsize=1)
def find_verbatim(text: str) -> list[Verbatim]:
    """In order, and without overlaps. Neighbours of one kind are one."""
    spans = _markdown(text) if _MARKDOWN_SIGN.search(text) and len(text) <= _LONGEST_MARKDOWN else []
    rest = _blanked(text, spans)
    units = [Verbatim(*unit.span()) for unit in _UNIT.finditer(rest)]
    spans, rest = spans + units, _blanked(rest, units)
    if _SIGN.search(rest):
        spans += [span for word in _WORD.finditer(rest) if _SIGN.search(word[0]) for span in _within(word)]
    merged: list[Verbatim] = []
    for span in sorted(spans):
        if merged and span.start <= merged[-1].end and span.is_mark == merged[-1].is_mark:
            merged[-1] = merged[-1]._replace(end=max(span.end, merged[-1].end))
        elif not merged or span.start >= merged[-1].end:
            merged.append(span)
    return merged


def prose_of(text: str) -> str:
    return _blanked(text, find_verbatim(text))


def hide(text: str, spans: Sequence[Verbatim], hidden: list[str]) -> str:
    """The text with a placeholder for each span, whose characters are added to `hidden`."""
    replacements = []
    for start, end, _ in spans:
        replacements.append((start, end, f" mtconnaddress{len(hidden)}x "))
        hidden.append(text[start:end])
    return replace_spans(text, replacements)


def restore(text: str, hidden: Sequence[str]) -> str:
    def original(placeholder: re.Match[str]) -> str:
        number = int(placeholder[1])
        return hidden[number] if number < len(hidden) else placeholder[0]

    return _PLACEHOLDER.sub(original, text) if hidden else text


def with_placeholders_of(source: str, translation: str) -> str:
    """A decoder may be set to drop the words that it does not know."""
    kept = set(_PLACEHOLDER.findall(translation))
    return " ".join([translation, *(each[0] for each in _PLACEHOLDER.finditer(source) if each[1] not in kept)])


def _blanked(text: str, spans: list[Verbatim]) -> str:
    return replace_spans(text, [(start, end, " " * (end - start)) for start, end, _ in spans])


def _within(word: re.Match[str]) -> Iterator[Verbatim]:
    """The part of a word that is an address or holds symbols, without the sentence's punctuation around it."""
    text = word[0].lstrip(_OPENING)
    start = word.end() - len(text)
    text = text.rstrip(_CLOSING + ")]")
    # A bracket that opens inside also closes there.
    for opening, closing in ("()", "[]"):
        while text.count(opening) > text.count(closing) and word.string.startswith(closing, start + len(text)):
            text += closing
    if len(text) > _LONGEST_ADDRESS or (len(text) > 1 and (_NO_WORD.search(text) or _has_address(text))):
        yield Verbatim(start, start + len(text))


def _has_address(word: str) -> bool:
    return ("." in word or "://" in word) and bool(_linkifier().test(word))


def _markdown(text: str) -> list[Verbatim]:
    """markdown-it gives no positions, so each of its tokens is sought after the one before."""
    spans, position = [], 0
    text = _PATH.sub(lambda path: re.sub(r"[*_\\&~]", "x", path[0]), text)
    for token in _parser().parseInline(text)[0].children:
        found = re.compile(_spelling(token)).search(text, position) if token.type != "text" else None
        if found:
            is_word = token.type in ("code_inline", "image", "text_special")
            spans.append(Verbatim(*found.span(), is_mark=not is_word))
            position = found.end()
        elif (start := text.find(token.content, position)) >= 0:
            position = start + len(token.content)
    # A link by reference is defined elsewhere in the document, where the parser does not look.
    for link in _REFERENCE.finditer(_blanked(text, spans)):
        spans += [Verbatim(*link.span(part), True) for part, marks in link.groupdict().items() if marks]
    return sorted(span for span in spans if not _is_inside_word(text, span))


def _is_inside_word(text: str, span: Verbatim) -> bool:
    """The stars of `2*3*4` are no emphasis, and the backslash of `a\\b` is no escape."""
    if text[span.start] == "\\" and text[span.end - 1].isalnum():
        return True
    return text[span.start] in "*\\" and text[span.start - 1 : span.start].isalnum() and text[span.end :][:1].isalnum()


def _spelling(token: Any) -> str:
    if token.type == "code_inline":
        return rf"(?s)(?<!`){token.markup}(?!`).+?(?<!`){token.markup}(?!`)"
    if token.type == "image":
        return rf"!\[{re.escape(token.content)}{_LINK_END.pattern}"
    links = {"link_open": r"\[", "link_close": _LINK_END.pattern}
    return links.get(token.type) or re.escape(token.markup or token.content)


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("strikethrough").disable(["autolink", "text_join"])


@cache
def _linkifier() -> Any:
    from linkify_it import LinkifyIt

    return LinkifyIt(options={"fuzzy_ip": True})
