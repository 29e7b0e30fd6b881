"""Sentence pairs from a translation memory in TMX, one unit in memory at a time."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any

from lxml import etree  # type: ignore[import-untyped]

from mtconn.errors import MtconnError, bad_line, describe
from mtconn.text.languages import DEFAULT_TARGET, language_code

log = logging.getLogger(__name__)
Element = Any
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# These hold the original document's formatting codes, which are no text. A lone code may stand for a line break.
_CODES = {"bpt": "", "ept": "", "it": "", "ut": "", "ph": " "}


def read_tmx(name: object, data: Iterable[bytes], source: str | None, target: str | None) -> Iterator[tuple[str, str]]:
    """The text of each unit that has both languages.

    Without `source`, the header's is taken. Without `target`, it is French or the only other language.
    """
    seen: set[str] = set()
    pairs = skipped = 0
    for element in _elements(name, data):
        if etree.QName(element).localname == "header":
            source = source or language_code(element.get("srclang"))
            continue
        segments = _segments(element)
        seen.update(segments)
        if source and source in segments and not target:
            target = _other_language(name, segments, source)
        if source and target and source in segments and target in segments:
            pairs += 1
            yield segments[source], segments[target]
        else:
            skipped += 1
    wanted = f"{source or 'a source language'} and {target or 'another language'}"
    if not pairs:
        found = ", ".join(sorted(seen)) or "none"
        raise MtconnError(f"{describe(name)}: no TMX unit has both {wanted}; its languages are: {found}")
    if skipped:
        log.warning("warning: %s: %d units without both %s are left out", describe(name), skipped, wanted)


def _elements(name: object, data: Iterable[bytes]) -> Iterator[Element]:
    """The header and each unit, which is freed once it has been used."""
    parser = etree.XMLPullParser(tag=("{*}header", "{*}tu"), remove_comments=True, remove_pis=True)
    try:
        for block in data:
            parser.feed(block)
            for _, element in parser.read_events():
                yield element
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
        root = parser.close()
    except etree.XMLSyntaxError as error:
        raise bad_line(name, error.lineno or 1, f"broken XML ({error.msg}); export the TMX file again") from None
    if etree.QName(root).localname != "tmx":
        raise MtconnError(f"{describe(name)} is XML but no TMX; give TMX, or text with one sentence pair a line")


def _segments(unit: Element) -> dict[str, str]:
    """A unit's text by language. Of two variants of one language, the first counts."""
    segments: dict[str, str] = {}
    for variant in unit.iterfind("{*}tuv"):
        # TMX 1.1 has `lang` where later versions have `xml:lang`.
        language = language_code(variant.get(_XML_LANG) or variant.get("lang"))
        segment = variant.find("{*}seg")
        if language and segment is not None:
            segments.setdefault(language, " ".join(_text(segment).split()))
    return segments


def _text(element: Element) -> str:
    parts = [element.text or ""]
    for child in element:
        code = _CODES.get(etree.QName(child).localname)
        parts.append(_text(child) if code is None else code)
        parts.append(child.tail or "")
    return "".join(parts)


def _other_language(name: object, segments: dict[str, str], source: str) -> str:
    others = sorted(segments.keys() - {source})
    if DEFAULT_TARGET in others:
        return DEFAULT_TARGET
    if len(others) > 1:
        raise MtconnError(f"{describe(name)} translates {source} into {', '.join(others)}; name the target language")
    return others[0] if others else ""
