"""Sentence pairs from a translation memory in TMX, one unit in memory at a time."""

import codecs
import logging
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

from langcodes import Language, tag_distance
from lxml import etree  # type: ignore[import-untyped]

from mtconn.errors import MtconnError, bad_line, describe
from mtconn.text.languages import DEFAULT_TARGET, language_code, same_language

log = logging.getLogger(__name__)
Element = Any
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# These hold the original document's formatting codes, which are no text. A lone code may stand for a line break.
_CODES = {"bpt": "", "ept": "", "it": "", "ut": "", "ph": " "}
_SPACING_CODE = re.compile(r"\\(?:line|par|tab|cell|page|~)(?![a-z])|</?(?:br|p|li|td|div|w:br|w:tab)\b|&nbsp;", re.I)
# XML forbids these, but Word writes them: 1E is its non-breaking hyphen, and 1F its optional one.
_CONTROL = re.compile(rb"&#(?:x0*(1?[0-9a-f])|0*([12]?[0-9]|3[01]));|[\0-\x08\x0b\x0c\x0e-\x1f]", re.IGNORECASE)
_FOR_CONTROL = {0x1E: b"-", 0x1F: b""}


def read_tmx(name: object, data: Iterable[bytes], source: str | None, target: str | None) -> Iterator[tuple[str, str]]:
    """The text of each unit that has both languages.

    Without `source`, the header's is taken, or the first unit's. Without `target`, it is French or the only other one.
    """
    seen: set[str] = set()
    pairs = skipped = 0
    source, target = (getattr(language, "tag", language) for language in (source, target))
    # A bare code stands for the first variant that it picks, so that two scripts are never mixed.
    picked: dict[str, str] = {}
    for element in _elements(name, data):
        if not source and language_code(element.get("srclang")):
            source = element.get("srclang")
        if etree.QName(element).localname == "header":
            continue
        segments = _segments(element)
        seen.update(segments)
        if source and not target and _pick(source, tuple(segments)):
            target = _other_language(name, segments, source)
        tags = [_pick(picked.get(wanted, wanted), tuple(segments)) for wanted in (source, target) if wanted]
        if source and target and tags[0] and tags[1]:
            picked = picked or {source: _written_out(source, tags[0]), target: _written_out(target, tags[1])}
            pairs += 1
            yield segments[tags[0]], segments[tags[1]]
        else:
            skipped += 1
    wanted = f"{source or 'a source language'} and {target or 'another language'}"
    if not pairs:
        found = ", ".join(sorted(seen)) or "none"
        raise MtconnError(f"{describe(name)}: no TMX unit has both {wanted}; its languages are: {found}")
    if skipped:
        log.info("%s: %d units without both %s are left out", describe(name), skipped, wanted)


def _elements(name: object, data: Iterable[bytes]) -> Iterator[Element]:
    """The header and each unit, which is freed once it has been used."""
    blocks, encoding = _as_bytes_for_lxml(data)
    parser = etree.XMLPullParser(tag=("{*}header", "{*}tu"), remove_comments=True, remove_pis=True, encoding=encoding)
    try:
        for block in _without_controls(blocks):
            parser.feed(block)
            for _, element in parser.read_events():
                yield element
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
        root = parser.close()
    except etree.XMLSyntaxError as error:
        raise bad_line(name, error.lineno or 1, f"broken XML ({error.msg}); export the TMX file again") from None
    except UnicodeError:
        raise MtconnError(f"{describe(name)}: damaged UTF-16; export the TMX file again") from None
    if etree.QName(root).localname != "tmx":
        raise MtconnError(f"{describe(name)} is XML but no TMX; give TMX, or text with one sentence pair a line")


def _as_bytes_for_lxml(data: Iterable[bytes]) -> tuple[Iterable[bytes], str | None]:
    """The blocks, and their encoding where it is not the declared one. The first bytes show whether it is UTF-16."""
    rest = iter(data)
    first = next(rest, b"")
    blocks = chain([first], rest)
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"<\0")):
        utf_16 = "utf-16-le" if first.startswith(b"<") else "utf-16"
        return map(str.encode, codecs.iterdecode(blocks, utf_16)), "utf-8"
    declaration = first.partition(b">")[0].lower()
    return blocks, "utf-8" if b"utf-16" in declaration else None


def _without_controls(blocks: Iterable[bytes]) -> Iterator[bytes]:
    def allowed(control: re.Match[bytes]) -> bytes:
        number = int(control[1], 16) if control[1] else int(control[2] or control[0][0])
        return _FOR_CONTROL.get(number, b" ")

    rest = b""
    for block in blocks:
        # A reference may be cut in two.
        block = rest + block
        cut = block.find(b"&", max(0, len(block) - 12))
        block, rest = (block, b"") if cut < 0 else (block[:cut], block[cut:])
        yield _CONTROL.sub(allowed, block)
    yield _CONTROL.sub(allowed, rest)


@lru_cache(maxsize=1024)
def _pick(wanted: str, tags: tuple[str, ...]) -> str | None:
    """The variant of a language that is nearest to the wanted one. Another region will do, but no other script."""
    own = [tag for tag in tags if same_language(tag, wanted)]
    try:
        if not wanted.isalpha():
            own = [tag for tag in own if tag.isalpha() or _script(tag) == _script(wanted)]
        return min(own, key=lambda tag: tag_distance(wanted, tag), default=None)
    except ValueError:  # a region of a tool's own
        return next(iter(own), None)


def _script(tag: str) -> str | None:
    return Language.get(tag).maximize().script


def _written_out(wanted: str, tag: str) -> str:
    return tag if wanted.isalpha() else wanted


def _segments(unit: Element) -> dict[str, str]:
    """A unit's text by language tag."""
    segments: dict[str, str] = {}
    for variant in unit.iterfind("{*}tuv"):
        # TMX 1.1 has `lang` where later versions have `xml:lang`.
        language = variant.get(_XML_LANG) or variant.get("lang")
        segment = variant.find("{*}seg")
        if language_code(language) and segment is not None:
            segments.setdefault(language, " ".join(_text(segment).split()))
    return segments


def _text(element: Element) -> str:
    parts = [element.text or ""]
    for child in element:
        code = _CODES.get(etree.QName(child).localname)
        if code == "" and _SPACING_CODE.search(child.text or ""):
            code = " "
        parts.append(_text(child) if code is None else code)
        parts.append(child.tail or "")
    return "".join(parts)


def _other_language(name: object, segments: dict[str, str], source: str) -> str:
    others = sorted({language_code(tag) or "" for tag in segments if not same_language(tag, source)})
    if DEFAULT_TARGET in others:
        return DEFAULT_TARGET
    if len(others) > 1:
        raise MtconnError(f"{describe(name)} translates {source} into {', '.join(others)}; name the target language")
    return others[0] if others else ""
