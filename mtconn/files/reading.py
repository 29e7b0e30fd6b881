"""Reading lines. Only LF ends a line, so line counts agree with Moses and with `wc -l`."""

import codecs
import lzma
import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import IO, TypeGuard, TypeVar

from mtconn.errors import MtconnError, bad_line, describe

T = TypeVar("T")
StrPath = str | os.PathLike[str]
# A file, a compressed file, `-` for standard input, or the lines themselves.
TextInput = StrPath | Sequence[str]

DATA = Path(__file__).parent.parent / "data"
COMPRESSED = (".gz", ".xz", ".bz2")
MAX_LINE_BYTES = 16 * 2**20
_BLOCK_BYTES = 2**17
_CHUNK_ITEMS = 1000


def is_path(text: object) -> TypeGuard[StrPath]:
    """Whether an input names a file or standard input, as opposed to holding its lines."""
    return isinstance(text, str | os.PathLike)


def read_blocks(text: TextInput) -> Iterator[bytes]:
    """Whole lines, as many as have arrived, without a BOM. Every block ends in a newline."""
    if isinstance(text, str | os.PathLike):
        return _blocks_of_file(text)
    return _blocks_of_list(text)


def _blocks_of_list(lines: Sequence[str]) -> Iterator[bytes]:
    if not isinstance(lines, Sequence):
        raise MtconnError(f"{type(lines).__name__} is no input; give a path or a list of lines")
    encoded = (_encode_item(lines, number, item) for number, item in enumerate(lines, 1))
    for chunk in in_chunks(encoded):
        yield b"".join(chunk)


def _encode_item(lines: Sequence[str], number: int, item: object) -> bytes:
    if not isinstance(item, str):
        raise bad_line(lines, number, f"{type(item).__name__} is no text; give each line as a string")
    line = item.removesuffix("\n")
    if "\n" in line:
        raise bad_line(lines, number, "holds a newline; give each line as an item of its own")
    # A lone surrogate is let through here, for decode_blocks to refuse as it refuses a bad byte.
    data = line.encode(errors="surrogatepass")
    if len(data) > MAX_LINE_BYTES:
        raise _too_long(lines, number)
    if number == 1:
        data = data.removeprefix(codecs.BOM_UTF8)
    return data + b"\n"


def _too_long(name: object, number: int) -> MtconnError:
    return bad_line(name, number, f"longer than {MAX_LINE_BYTES // 2**20} MiB; put one sentence on each line")


def _blocks_of_file(path: StrPath) -> Iterator[bytes]:
    with _open(path) as stream:
        try:
            yield from split_blocks(stream, path)
        except _damage_errors() as error:
            raise MtconnError(f"{describe(path)}: damaged or cut short ({error}); get a whole copy") from error


def split_blocks(stream: IO[bytes], name: object) -> Iterator[bytes]:
    """`read_blocks` for an open stream, which must be unbuffered if it is a pipe."""
    pending = bytearray()
    count = 0
    while data := stream.read(_BLOCK_BYTES):
        end = data.rfind(b"\n") + 1
        if end:
            block = bytes(pending) + data[:end]
            pending.clear()
            yield block if count else block.removeprefix(codecs.BOM_UTF8)
            count += block.count(b"\n")
        pending += data[end:]
        if len(pending) > MAX_LINE_BYTES:
            raise _too_long(name, count + 1)
    if last := bytes(pending if count else pending.removeprefix(codecs.BOM_UTF8)):
        if not count and b"\r" in last.rstrip():
            raise bad_line(name, 1, "lines end in CR alone; save the file with LF or CRLF line ends")
        yield last + b"\n"


def decode_blocks(blocks: Iterable[bytes], name: object, errors: str = "strict") -> Iterator[list[str]]:
    """Each block as its lines, without the LF and otherwise unchanged."""
    count = 0
    for block in blocks:
        try:
            lines = block.decode("utf-8", errors).split("\n")
        except UnicodeDecodeError as error:
            number = count + block.count(b"\n", 0, error.start) + 1
            raise bad_line(name, number, "not valid UTF-8; save the file as UTF-8, or use iconv") from None
        lines.pop()
        count += len(lines)
        yield lines


def read_chunks(path: TextInput) -> Iterator[list[str]]:
    """Lists of lines for filters: a pipe is answered as it arrives, and a CR stays on its line."""
    return decode_blocks(read_blocks(path), path)


def read_lines(path: TextInput, errors: str = "strict") -> Iterator[str]:
    """The lines of a file, a compressed file, `-` or a list, without their endings."""
    lines = chain.from_iterable(decode_blocks(read_blocks(path), path, errors))
    return (line.removesuffix("\r") for line in lines)


def read_parallel(*paths: TextInput) -> Iterator[tuple[str, ...]]:
    """The same line of several files, which must be equally long."""
    if paths.count("-") > 1:
        raise MtconnError("only one file can be standard input; give the others by name")
    rows = zip_longest(*map(read_lines, paths))
    for count, row in enumerate(rows):
        if None in row:
            lengths = [count] * len(paths)
            for rest in chain([row], rows):
                lengths = [length + (line is not None) for length, line in zip(lengths, rest, strict=True)]
            sizes = ", ".join(f"{describe(path)} has {n}" for path, n in zip(paths, lengths, strict=True))
            raise MtconnError(
                f"the files differ in length from line {count + 1}: {sizes} lines; "
                "they need one line each for every sentence"
            )
        yield row


def in_chunks(items: Iterable[T]) -> Iterator[list[T]]:
    """Lists of about as many items as `read_chunks` gives lines."""
    items = iter(items)
    return iter(lambda: list(islice(items, _CHUNK_ITEMS)), [])


def shipped_or_own(name: StrPath, kind: str, suffix: str) -> Path:
    """The file of a shipped model or lexicon, by its name; or else the user's own file."""
    shipped = {path.stem: path for path in (DATA / f"{kind}s").glob(f"*{suffix}")}
    path = shipped.get(str(name).lower(), Path(name))
    if not path.exists() or path.is_dir():
        raise MtconnError(f"no {kind} {name}; give one of {', '.join(sorted(shipped))}, or a {kind} file")
    return path


def _open(path: StrPath) -> AbstractContextManager[IO[bytes]]:
    if Path(path).suffix.lower() in COMPRESSED:
        from xopen import xopen

        return xopen(path, "rb", threads=0)
    # Unbuffered, so that a read returns what a pipe holds instead of waiting for more.
    return open(0 if path == "-" else path, "rb", buffering=0, closefd=path != "-")


def _damage_errors() -> tuple[type[Exception], ...]:
    """What decompressors raise. xopen picks a gzip library by platform, each with its own class."""
    from xopen import isal_zlib, zlib_ng

    libraries = [library for library in (zlib, isal_zlib, zlib_ng) if library]
    return (OSError, EOFError, lzma.LZMAError, *(library.error for library in libraries))
