"""Telling from a text's first lines what it holds, so that nothing else is taken for tokenised sentences."""

import re
from collections.abc import Sequence

from mtconn.errors import MtconnError, describe
from mtconn.text.tokens import has_pieces, is_factored, split_tokens

SAMPLE_LINES = 100
_SAMPLE_CHARACTERS = 2000

_TMX = re.compile(r"<(!DOCTYPE\s+)?tmx\b", re.IGNORECASE)
_DOCUMENT = re.compile(r"\s*<(\?xml|!DOCTYPE|(tmx|xliff|html|mteval|srcset|refset|tstset)[\s>])", re.IGNORECASE)
_TOKENISER_SIGN = re.compile(r"&(?:apos|quot|#124|#9[13]);| (?:@-@|n't|'s|'t) ")
_ENTITY = re.compile(r"&#?\w+;")
_MARKUP = re.compile(r"<\w[^<>]*=[^<>]*>")
_CJK = "[\\u3040-\\u30ff\\u4e00-\\u9fff]"
# A tokeniser parts each of these marks from the word before it, and leaves no apostrophe inside a word.
_PLAIN_SIGN = re.compile(
    rf"\w,(?:\s|$)|[^\W\d]{{2}}[;!?](?:\s|$)|\w\w\.[\"”’»]?\s*$|\w['’]\w(?<! n't)|\w[，。]|{_CJK}{{8}}"
)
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
    # Markup may hold any text, and factors or pieces of words are never plain.
    sample = [_MARKUP.sub(" ", line) for line in sample if not _is_processed(line)]
    plain = sum(1 for line in sample if _PLAIN_SIGN.search(_ENTITY.sub(" ", line)))
    tokenised = sum(1 for line in sample if _TOKENISED_SIGN.search(line))
    return None if plain == tokenised else plain > tokenised


def _is_processed(line: str) -> bool:
    return has_pieces(line) or ("|" in line and is_factored(split_tokens(line)))


def is_tokenised(line: str) -> bool:
    """Whether a line has been through a tokeniser, so that a second pass would cut its escapes and contractions."""
    return (line.endswith((" .", " ?", " !")) or bool(_TOKENISER_SIGN.search(line))) and not looks_plain([line])
