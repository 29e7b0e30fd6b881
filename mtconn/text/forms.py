"""Whether a line is plain or tokenised, and refusing files that hold no sentences."""

import re
from collections.abc import Sequence
from pathlib import Path

from mtconn.errors import MtconnError, describe
from mtconn.io.lines import is_path
from mtconn.text.tokens import has_pieces, is_factored

SAMPLE_LINES = 100
_SAMPLE_CHARACTERS = 2000

_TMX = re.compile(r"<(!DOCTYPE\s+)?tmx\b", re.IGNORECASE)
_DOCUMENT = re.compile(r"\s*<(\?xml|!DOCTYPE|(tmx|xliff|html|mteval|srcset|refset|tstset)[\s>])", re.IGNORECASE)
_STRUCTURED_SUFFIXES = frozenset(".po .pot .json .yaml .yml .tex .ipynb .xlf .xliff .resx .properties .ass".split())
_CJK = "[\\u3040-\\u30ff\\u4e00-\\u9fff]"
# Every line is searched for these. Each starts with its mark and then looks back, which is several times faster.
_TOKENISED_SIGN = re.compile(
    r"""&(?<!\S&)\#?\w+; | &apos;(?!\S)  # an escape as a token
      | \ (?:@-@|n't|'s|'t)\  # a piece of a word
      | \ [.,，。](?<!\...)(?:\s(?!\.)|$)  # a space before a comma or full stop
    """,
    re.VERBOSE,
)
_SPACED_CHINESE = re.compile(f"{_CJK} {_CJK}+ {_CJK}")
_PLAIN_SIGN = re.compile(
    rf"""[,;:!?](?<=[\w)"”»].)(?:\s|$) | [，。](?<=\w.)  # a mark on its word
      | \.(?:(?<=\w\w.)|(?<=[)"”»].))\.*["”’»)]?\s*$  # the last full stop on its word
      | [("“«](?<!\S.)\w | ['’](?<=\w.)\w  # an opening mark or an apostrophe on its word
      | {_CJK}{_CJK}{{7}}
    """,
    re.VERBOSE,
)
_ENTITY = re.compile(r"&#?\w+;")
_MARKUP = re.compile(r"<\w[^<>]*=[^<>]*>")


def is_xml(lines: Sequence[str]) -> bool:
    """Whether these lines open an XML, SGML or HTML document. Markup for Moses's decoder does not."""
    first = next((line for line in lines if line.strip()), "")
    return bool(_DOCUMENT.match(first))


def refuse_xml(name: object, lines: Sequence[str]) -> None:
    """Raise an error if the first lines of a file that should hold sentences open an XML document."""
    if not is_xml(lines):
        return
    if any(_TMX.search(line) for line in lines[:SAMPLE_LINES]):
        raise MtconnError(f"{describe(name)} is a TMX file, not sentences; give it alone, as a parallel corpus")
    raise MtconnError(f"{describe(name)} is an XML, SGML or HTML document; give its text alone, one sentence a line")


def refuse_structured(name: object, lines: Sequence[str]) -> None:
    """Raise an error for a document whose structure a translation would break."""
    refuse_xml(name, lines)
    if any(line.startswith('msgstr "') for line in lines[:SAMPLE_LINES]):
        raise MtconnError(f"{describe(name)} is a gettext catalogue; give its text alone")
    suffix = Path(name).suffix.lower() if is_path(name) else ""
    if suffix in _STRUCTURED_SUFFIXES:
        raise MtconnError(f"{describe(name)} is a {suffix} file, not plain text or Markdown; give its text alone")


def is_plain(line: str) -> bool | None:
    """Whether a line is plain text and not tokens. One sign of tokens decides. None if nothing shows."""
    if line.endswith(" ."):
        return False
    # Markup may hold any text.
    text = _MARKUP.sub(" ", line[:_SAMPLE_CHARACTERS]) if "<" in line else line[:_SAMPLE_CHARACTERS]
    if _TOKENISED_SIGN.search(text) or has_pieces(text) or is_factored(line):
        return False
    if not text.isascii() and _SPACED_CHINESE.search(text):
        return False
    return True if _PLAIN_SIGN.search(_ENTITY.sub(" ", text)) else None


def looks_plain(lines: Sequence[str]) -> bool | None:
    """What most of a text's first lines are, among those that show it."""
    forms = list(map(is_plain, lines[:SAMPLE_LINES]))
    plain = forms.count(True)
    tokenised = forms.count(False)
    return None if plain == tokenised else plain > tokenised


def is_tokenised(line: str) -> bool:
    """Whether a line has a sign of tokens, and none of plain text."""
    return not _PLAIN_SIGN.search(_ENTITY.sub(" ", line.removesuffix("."))) and is_plain(line) is False
