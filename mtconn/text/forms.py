"""Telling from a text's first lines what it holds, so that nothing else is taken for tokenised sentences."""

import logging
import re
from collections.abc import Sequence

from mtconn.errors import MtconnError, describe

log = logging.getLogger(__name__)
SAMPLE_LINES = 100
_SAMPLE_CHARACTERS = 2000

_TMX = re.compile(r"<(!DOCTYPE\s+)?tmx\b", re.IGNORECASE)
_DOCUMENT = re.compile(r"\s*<(\?xml|!DOCTYPE|(tmx|xliff|html|mteval|srcset|refset|tstset)[\s>])", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w+;")
_CJK = "[\\u3040-\\u30ff\\u4e00-\\u9fff]"
# A tokeniser parts each of these marks from the word before it, and leaves no apostrophe inside a word.
_PLAIN_SIGN = re.compile(rf"\w,(?:\s|$)|[^\W\d]{{2}}[;!?](?:\s|$)|\w\w\.[\"”’»]?\s*$|\w['’]\w|\w[，。]|{_CJK}{{8}}")
_TOKENISED_SIGN = re.compile(rf" [.,，。](?:\s|$)|&apos;|&quot;|{_CJK} {_CJK}+ {_CJK}")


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


def looks_plain(lines: Sequence[str]) -> bool | None:
    """Whether some lines are plain text and not tokens. None if nothing shows, as in text without punctuation."""
    sample = [line[:_SAMPLE_CHARACTERS] for line in lines[:SAMPLE_LINES]]
    plain = sum(1 for line in sample if _PLAIN_SIGN.search(_ENTITY.sub(" ", line)))
    tokenised = sum(1 for line in sample if _TOKENISED_SIGN.search(line))
    return None if plain == tokenised else plain > tokenised


def warn_if_plain(name: object, lines: Sequence[str], mend: str = "add --raw") -> bool:
    """Warn if the first lines of a text that should be tokenised are not. Returns whether it warned."""
    plain = bool(looks_plain(lines))
    if plain:
        log.warning("warning: %s looks like plain text, not tokens; %s", describe(name), mend)
    return plain
