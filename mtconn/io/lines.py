"""Reading text. Only LF ends a line, so line counts agree with Moses and with `wc -l`."""

import codecs
import fcntl
import io
import math
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path
from typing import IO, Any, TypeGuard, TypeVar

from mtconn.errors import MtconnError, bad_line, describe

T = TypeVar("T")
StrPath = str | os.PathLike[str]
# A file, a compressed file, `-` for standard input, or the lines themselves.
TextInput = StrPath | Sequence[str]

DATA = Path(__file__).parent.parent / "data"
COMPRESSED = (".gz", ".xz", ".bz2")
# Within these two limits, a line takes no command more than 512 MB.
MAX_LINE_BYTES = 4 * 2**20
MAX_LINE_TOKENS = 1_000_000
BLOCK_BYTES = 2**17
# A larger file is no longer one that a person edits. It is streamed as UTF-8.
_MOST_SAVED_BYTES = 8 * 2**20
# Among all code pages, a short French text is often taken for Czech or Baltic.
_SAVED_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# UTF-8 that was read as Windows-1252.
GARBLED = re.compile("[ÃÐ][\u0080-\u00bf]|â€")
# Another code page shows as a run of accented letters, or as a symbol inside a word.
_OTHER_CODE_PAGE = re.compile(r"[¡-ª¬-º¼-ÿ]{3}|[a-z][¹³¿¥£±¶][a-z]")
_NO_TEXT = re.compile(r"\0|^%PDF-|^\{\\rtf")
_CHUNK_ITEMS = 1000
_CHUNK_CHARACTERS = 2**20
# All that a tokeniser might make a token of: an entity, a word, a Chinese character or a mark.
_SMALLEST_TOKEN = re.compile(r"&#?\w+;|[^\W_\u2e80-\U0010ffff]+|\S")


def is_path(text: object) -> TypeGuard[StrPath]:
    """Whether an input names a file or standard input, as opposed to holding its lines."""
    return isinstance(text, str | os.PathLike)


def read_lines(text: TextInput) -> Iterator[str]:
    """The lines of a UTF-8 file, a compressed file, `-` or a list, without their endings."""
    for lines in read_chunks(text):
        for line in lines:
            yield line.removesuffix("\r")


def read_chunks(text: TextInput, block_bytes: int | None = None) -> Iterator[list[str]]:
    """Lists of lines for filters: a pipe is answered as it arrives, and a CR stays on its line."""
    return decode_blocks(read_blocks(text, block_bytes), text)


def read_saved_chunks(text: TextInput) -> Iterator[list[str]]:
    """`read_chunks` for a table, a word list or a document, which a person may have saved in another encoding."""
    if not is_path(text) or not _is_small_file(text):
        return read_chunks(text)
    content = read_saved_text(text)
    # Excel on a Mac ends its lines in CR.
    if "\n" not in content.rstrip():
        content = content.replace("\r", "\n")
    data = content.encode()
    pieces = (data[start : start + BLOCK_BYTES] for start in range(0, len(data), BLOCK_BYTES))
    return decode_blocks(split_blocks(pieces, text), text)


def read_saved_lines(text: TextInput) -> Iterator[str]:
    return (line.rstrip("\r") for lines in read_saved_chunks(text) for line in lines)


def read_saved_text(path: StrPath) -> str:
    """A whole file, in UTF-8, UTF-16 with its mark, or Windows-1252. Anything else is refused."""
    from charset_normalizer import from_bytes

    data = b"".join(read_bytes(path))
    # What a text says about its own encoding is only text, and how much it looks like prose does not matter.
    readings = from_bytes(data, cp_isolation=_SAVED_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    reading = max(readings, key=lambda each: "utf_8" in each.could_be_from_charset, default=None)
    text = str(reading)
    is_windows = reading is not None and reading.encoding == "cp1252"
    if is_windows and GARBLED.search(text):
        # It is UTF-8 but for a stray byte, whose line the strict reader names.
        return "\n".join(chain.from_iterable(decode_blocks([data], path)))
    if reading is None or _NO_TEXT.search(text) or (is_windows and _OTHER_CODE_PAGE.search(text)):
        raise MtconnError(
            f"{describe(path)} is no plain text in UTF-8, UTF-16 with a mark or Windows-1252; "
            "save it as UTF-8 text, or a table as CSV in UTF-8"
        )
    return text


def read_parallel(*texts: TextInput) -> Iterator[tuple[str, ...]]:
    if texts.count("-") > 1:
        raise MtconnError("only one file can be standard input; give the others by name")
    return in_step(texts, [read_lines(text) for text in texts])


def read_blocks(text: TextInput, size: int | None = None) -> Iterator[bytes]:
    """Whole lines, as many as have arrived, without a BOM. Every block ends in a newline."""
    pieces = read_bytes(text, size) if is_path(text) else _bytes_of_list(text)
    return split_blocks(pieces, text)


def read_bytes(path: StrPath, size: int | None = None) -> Iterator[bytes]:
    """Pieces of at most `size` bytes, or else BLOCK_BYTES."""
    # Unbuffered, so that a read returns what a pipe holds instead of waiting for more.
    with open(0 if path == "-" else path, "rb", buffering=0, closefd=path != "-") as stream:
        if size and sys.platform == "linux":
            # A pipe holds only 64 KiB unless it is asked for more. Anything else refuses.
            with suppress(OSError):
                fcntl.fcntl(stream, fcntl.F_SETPIPE_SZ, size)
        if compression := compression_of(path):
            yield from _decompressed(io.BufferedReader(stream), compression, path, size or BLOCK_BYTES)
        else:
            yield from iter(partial(stream.read, size or BLOCK_BYTES), b"")


def compression_of(path: StrPath) -> str | None:
    """`gz`, `xz` or `bz2`, by the suffix of a file's name or else of the file that it links to."""
    for name in (path, os.path.realpath(path)):
        suffix = Path(name).suffix.lower()
        if suffix in COMPRESSED:
            return suffix[1:]
    return None


def split_blocks(pieces: Iterable[bytes], name: object) -> Iterator[bytes]:
    """Any pieces of a text, as blocks of whole lines."""
    pending = bytearray()
    count = 0
    for piece in pieces:
        rest_of_line, newline, _ = piece.partition(b"\n")
        if newline or len(pending) + len(rest_of_line) > MAX_LINE_BYTES:
            _check_length(bytes(pending) + rest_of_line, name, count + 1)
        end = piece.rfind(b"\n") + 1
        if end:
            block = bytes(pending) + piece[:end]
            pending.clear()
            yield block if count else block.removeprefix(codecs.BOM_UTF8)
            count += block.count(b"\n")
        pending += piece[end:]
    last = bytes(pending if count else pending.removeprefix(codecs.BOM_UTF8))
    if last:
        _check_length(last, name, count + 1)
        yield last + b"\n"


def decode_blocks(blocks: Iterable[bytes], name: object) -> Iterator[list[str]]:
    count = 0
    for block in blocks:
        try:
            lines = block.decode().split("\n")[:-1]
        except UnicodeDecodeError as error:
            number = count + block.count(b"\n", 0, error.start) + 1
            raise bad_line(name, number, "not valid UTF-8; save the file as UTF-8 text, or use iconv") from None
        count += len(lines)
        yield lines


def in_step(
    names: Sequence[object], columns: Sequence[Iterable[Any]], *, may_end_blank: bool = False
) -> Iterator[tuple[Any, ...]]:
    """Like `zip`, for texts that must be equally long. If they are not, the error gives the length of each.

    With `may_end_blank`, some of them may go on with blank lines.
    """
    rows = zip_longest(*columns)
    last_row: tuple[Any, ...] = ()
    for count, row in enumerate(rows):
        if None not in row:
            last_row = row
            yield row
            continue
        # A last row that is only partly blank shows that one text has lost a line.
        is_harmless = may_end_blank and len(set(map(_is_blank, last_row))) == 1
        lengths = [count] * len(columns)
        for extra_row in chain([row], rows):
            lengths = [length + (line is not None) for length, line in zip(lengths, extra_row, strict=True)]
            is_harmless = is_harmless and all(map(_is_blank, extra_row))
        if not is_harmless:
            sizes = ", ".join(f"{describe(name)} has {length}" for name, length in zip(names, lengths, strict=True))
            raise MtconnError(
                f"the files differ in length from line {count + 1}: {sizes} lines; "
                "they need one line each for every sentence"
            )


def in_chunks(items: Iterable[T]) -> Iterator[list[T]]:
    """Lists of a thousand items, or of fewer if they hold much text."""
    chunk: list[T] = []
    characters = 0
    for item in items:
        chunk.append(item)
        characters += _characters_in(item)
        if len(chunk) == _CHUNK_ITEMS or characters >= _CHUNK_CHARACTERS:
            yield chunk
            chunk = []
            characters = 0
    if chunk:
        yield chunk


def shipped_file(name: StrPath, kind: str) -> Path | None:
    shipped = {path.stem: path for path in (DATA / f"{kind}s").iterdir()}
    return shipped.get(str(name).lower())


def shipped_or_own(name: StrPath, kind: str) -> Path:
    """The file of a shipped model or lexicon, by its name; or else the user's own file."""
    path = shipped_file(name, kind) or Path(name)
    if not path.exists() or path.is_dir():
        shipped = sorted(file.stem for file in (DATA / f"{kind}s").iterdir())
        raise MtconnError(f"no {kind} {name}; give one of {', '.join(shipped)}, or a {kind} file")
    return path


def _is_blank(line: Iterable[str] | None) -> bool:
    return not "".join(line or "").strip()


def _is_small_file(path: StrPath) -> bool:
    status = os.stat(0 if path == "-" else path)  # noqa: PTH116 - Path cannot stand for standard input
    return stat.S_ISREG(status.st_mode) and status.st_size <= _MOST_SAVED_BYTES and not compression_of(path)


def _decompressed(stream: IO[bytes], compression: str, name: object, size: int) -> Iterator[bytes]:
    from xopen import xopen

    try:
        with xopen(stream, "rb", threads=0, format=compression) as content:
            yield from iter(partial(content.read, size), b"")
    except MemoryError:
        raise
    except Exception as error:  # xopen picks a library by platform, and each has error classes of its own
        raise MtconnError(f"{describe(name)}: damaged or cut short ({error}); get a whole copy") from error


def _characters_in(item: object) -> int:
    if isinstance(item, str | bytes):
        return len(item)
    return sum(map(_characters_in, item)) if isinstance(item, tuple) else 0


def _bytes_of_list(lines: object) -> Iterator[bytes]:
    if not isinstance(lines, Sequence) or isinstance(lines, bytes):
        raise MtconnError(f"{type(lines).__name__} is no input; give a path or a list of lines")
    encoded = (_encode_item(lines, number, item) for number, item in enumerate(lines, 1))
    return map(b"".join, in_chunks(encoded))


def _encode_item(lines: object, number: int, item: object) -> bytes:
    if not isinstance(item, str):
        raise bad_line(lines, number, f"{type(item).__name__} is no text; give each line as a string")
    line = item.removesuffix("\n")
    if "\n" in line:
        raise bad_line(lines, number, "holds a newline; give each line as an item of its own")
    # A lone surrogate is let through here, for decode_blocks to refuse as it refuses a bad byte.
    data = line.encode(errors="surrogatepass")
    _check_length(data, lines, number)
    return data + b"\n"


def _check_length(line: bytes, name: object, number: int) -> None:
    if len(line) <= MAX_LINE_TOKENS:
        return
    mend = "put one sentence on each line, and end each with LF"
    if len(line) > MAX_LINE_BYTES:
        raise bad_line(name, number, f"longer than {MAX_LINE_BYTES // 2**20} MiB; {mend}")
    if sum(1 for _ in _SMALLEST_TOKEN.finditer(os.fsdecode(line))) > MAX_LINE_TOKENS:
        raise bad_line(name, number, f"more than {MAX_LINE_TOKENS:,} words and marks; {mend}")
