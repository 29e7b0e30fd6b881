"""The units of a translation memory in TMX, one in memory at a time."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from lxml import etree  # type: ignore[import-untyped]

from mtconn.errors import MtconnError, bad_line, describe

Element = Any
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# These hold the original document's formatting codes, which are no text. A lone code may stand for a line break.
_CODES = {"bpt": "", "ept": "", "it": "", "ut": "", "ph": " "}
_SPACING_CODE = re.compile(r"\\(?:line|par|tab|cell|page|~)(?![a-z])|</?(?:br|p|li|td|div|w:br|w:tab)\b|&nbsp;", re.I)
# XML forbids these, but Word writes them: 1E is its non-breaking hyphen, and 1F its optional one.
_CONTROL = re.compile(rb"&#(?:x0*(1?[0-9a-f])|0*([12]?[0-9]|3[01]));|[\0-\x08\x0b\x0c\x0e-\x1f]", re.IGNORECASE)
_FOR_CONTROL = {0x1E: b"-", 0x1F: b""}
_LONGEST_REFERENCE = 12


class Unit(NamedTuple):
    """`texts` are by language tag. `source_tags` are what the header and then the unit give as the source's."""

    texts: dict[str, str]
    source_tags: tuple[str | None, str | None]


def read_units(name: object, data: Iterable[bytes]) -> Iterator[Unit]:
    header_tag = None
    for element in _elements(name, data):
        if etree.QName(element).localname == "header":
            header_tag = element.get("srclang")
        else:
            yield Unit(_texts(element), (header_tag, element.get("srclang")))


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
    pending = b""
    for block in blocks:
        pending += block
        # A character reference may go on in the next block.
        last_reference = pending.find(b"&", -_LONGEST_REFERENCE)
        end = len(pending) if last_reference < 0 else last_reference
        yield _CONTROL.sub(_allowed, pending[:end])
        pending = pending[end:]
    yield _CONTROL.sub(_allowed, pending)


def _allowed(control: re.Match[bytes]) -> bytes:
    hexadecimal, decimal = control.groups()
    number = int(hexadecimal, 16) if hexadecimal else int(decimal or ord(control[0]))
    return _FOR_CONTROL.get(number, b" ")


def _texts(unit: Element) -> dict[str, str]:
    texts: dict[str, str] = {}
    for variant in unit.iterfind("{*}tuv"):
        # TMX 1.1 has `lang` where later versions have `xml:lang`.
        language = variant.get(_XML_LANG) or variant.get("lang")
        segment = variant.find("{*}seg")
        if language and segment is not None:
            texts.setdefault(language, " ".join(_text(segment).split()))
    return texts


def _text(element: Element) -> str:
    parts = [element.text or ""]
    for child in element:
        code = _CODES.get(etree.QName(child).localname)
        if code == "" and _SPACING_CODE.search(child.text or ""):
            code = " "
        parts.append(_text(child) if code is None else code)
        parts.append(child.tail or "")
    return "".join(parts)
