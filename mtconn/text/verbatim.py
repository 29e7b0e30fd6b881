"""What in a text is no prose: Markdown's marks, emoji, and words with symbols, such as addresses and paths."""

import re
from bisect import bisect, bisect_left
from collections.abc import Iterator, Sequence

from mtconn.text.markdown import Environment, Verbatim, find_marks
from mtconn.text.tokens import replace_spans

_WIDE = "\u2e80-\u9fff\uac00-\ud7af\uff01-\uff65"
_PICTURE = "\u2190-\u21ff\u2300-\u23ff\u25a0-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff"
# These may hold spaces, or have none around them.
_UNIT = re.compile(
    rf"""(?:[{_PICTURE}]|.\ufe0f?\u20e3|.\ufe0f)[{_PICTURE}\u200d\ufe0e\ufe0f\U000e0020-\U000e007f]*  # an emoji
      | (?<!\S)(?:[:;]-?[()DP]|<3|:[a-z_+-]{{2,30}}:)(?![^\s.,!?])  # a face
      | (?<![^\s(])(?:\+?\d+|\(\d+\))(?:[ -](?:\(\d\))?\d+){{2,9}}(?=[.,;!?)]*(?:\s|$))  # a telephone number
      | \{{[{{%][^{{}}]*[%}}]\}}  # a template's field
    """,
    re.VERBOSE,
)
# In Chinese, the sentence goes on right after an address. Only a character after / or = is part of it.
_WORD = re.compile(rf"[^\s{_WIDE}“”«»—…](?:(?<=[/=])[\u3040-\u9fff]+|[^\s{_WIDE}“”«»—…])*")
_SYMBOL = re.compile(
    r"""[_=~^+*@\#|<>{}°&±§©®™²³] | \\. | :\\ | :: | \w\(\)
      | [$%][A-Za-z(] | %[\d.$-]+[A-Za-z] | [A-Za-z]\$  # a placeholder
      | \w:\d | \d[x×']\d  # a time or a measure
      | (?<!\S)(?:--?|[.:])[A-Za-z]  # an option, a hidden file or a parameter
      | (?<![^\W\d])/ | /(?![^\W\d]{2}) | \.\w+/ | /\w+\.\w  # any slash but that of and/or
    """,
    re.VERBOSE,
)
_OPENING = "\"'‘([¿¡"
_CLOSING = "\"'’.,;:!?)]"
# The stars and underscores in these are no emphasis.
_ADDRESS = r"(?:\b[a-z]{2,9}://|\bwww\.|\b[A-Z]:\\|(?<![^\s(])~?/)[^\s`<>\]]*[^\W_]"
_NAME = re.compile(rf"{_ADDRESS}|\b__[a-z]+__\b|\d\*\d|(?<=\w)\\[*_](?=\w)")
# No model knows such a word, so the decoder copies it.
_PLACEHOLDER = re.compile(r"mtconnaddress(\d{1,9})x", re.IGNORECASE)


def find_verbatim(text: str, environment: Environment | None = None) -> list[Verbatim]:
    """The parts of a text to copy, in order. Two that touch become one, unless only one is a mark."""
    shown = _NAME.sub(lambda name: re.sub(r"[*_\\&~$]", "x", name[0]), text)
    spans = list(find_marks(shown, environment or {}))
    rest = blanked(text, spans)
    units = [Verbatim(*unit.span()) for unit in _UNIT.finditer(rest)]
    spans += [*units, *_words_with_symbols(blanked(rest, units))]
    merged: list[Verbatim] = []
    for span in sorted(spans):
        if merged and span.start <= merged[-1].end and span.is_mark == merged[-1].is_mark:
            merged[-1] = merged[-1]._replace(end=max(span.end, merged[-1].end))
        elif not merged or span.start >= merged[-1].end:
            merged.append(span)
    return merged


def spans_within(spans: Sequence[Verbatim], start: int, end: int) -> list[Verbatim]:
    """The parts of some sorted spans that lie in a stretch, counted from its start."""
    first = bisect(spans, start, key=lambda span: span.end)
    last = bisect_left(spans, end, key=lambda span: span.start)
    inside = [Verbatim(max(span.start, start), min(span.end, end), span.is_mark) for span in spans[first:last]]
    return [span.counted_from(start) for span in inside]


def blanked(text: str, spans: Sequence[Verbatim], filler: str = " ") -> str:
    return replace_spans(text, [(start, end, filler * (end - start)) for start, end, _ in spans])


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


def placeholders_in(text: str) -> list[str]:
    return [placeholder[0].lower() for placeholder in _PLACEHOLDER.finditer(text)]


def _words_with_symbols(text: str) -> Iterator[Verbatim]:
    """Words such as `a@b.org` or `5°C`, without the sentence's punctuation around them."""
    for match in _WORD.finditer(text):
        if match[0].isalpha():
            continue
        rest = match[0].lstrip(_OPENING)
        word = rest.rstrip(_CLOSING)
        # A bracket that opens inside also closes there, and 7'6" keeps its inches.
        for opening, closing in ("()", "[]", "'\""):
            missing = word.count(opening) - word.count(closing)
            if missing > 0 and rest.startswith(closing * missing, len(word)):
                word += closing * missing
        if len(word) > 1 and _SYMBOL.search(word):
            start = match.end() - len(rest)
            yield Verbatim(start, start + len(word))
