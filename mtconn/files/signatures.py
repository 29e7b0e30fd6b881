"""Files that are no UTF-8 text, known by how they start."""

import codecs
import re

from mtconn.errors import MtconnError, bad_line, describe

UTF16_BOMS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_UTF16 = "UTF-16 or binary data, not UTF-8 text; save the file as UTF-8, or use iconv"
# Without a BOM, Latin letters in UTF-16 show by the NUL beside each.
_UTF16_LETTERS = re.compile(rb"\0?([^\0]\0){8}")
_COMPRESSED = "compressed; unpack it, or give it as a file whose name ends in"
_OFFICE_FILE = "a spreadsheet, a document or an archive; save what it holds as UTF-8 text, or a table as CSV"
_SIGNATURES = {
    rb"\x1f\x8b": f"{_COMPRESSED} .gz",
    rb"\xfd7zXZ": f"{_COMPRESSED} .xz",
    rb"BZh[1-9]1AY&SY": f"{_COMPRESSED} .bz2",
    rb"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it, or pipe it in through zstdcat",
    rb"PK\x03\x04": _OFFICE_FILE,
    rb"\xd0\xcf\x11\xe0": _OFFICE_FILE,
    rb"%PDF-\d": "a PDF file; give its text alone",
    rb"\{\\rtf1": "rich text (RTF); save it as plain text",
    rb"version https://git-lfs\.": "only a pointer to a file in Git LFS; run git lfs pull",
}


def refuse_other_formats(start: bytes, name: object) -> None:
    """Raise an error that names the format, if a file which starts so has a well-known one."""
    for signature, problem in _SIGNATURES.items():
        if re.match(signature, start):
            raise MtconnError(f"{describe(name)} is {problem}")
    if start.startswith(UTF16_BOMS) or _UTF16_LETTERS.match(start):
        raise bad_line(name, 1, _UTF16)


def refuse_nuls(first_lines: bytes, name: object) -> None:
    """UTF-16 in any script has a NUL or more on every line, and may even decode as UTF-8."""
    if first_lines.count(0) >= max(2, first_lines.count(b"\n") - 1):
        raise bad_line(name, 1, _UTF16)
