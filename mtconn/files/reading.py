"""Reading lines. Only LF ends a line, so line counts agree with Moses and with `wc -l`."""

import codecs
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, TypeGuard, TypeVar

from mtconn.errors import MtconnError, bad_line, describe
from mtconn.files.compression import compression_of, decompress
from mtconn.files.signatures import refuse_nuls, refuse_other_formats

T = TypeVar("T")
StrPath = str | os.PathLike[str]
# A file, a compressed file, `-` for standard input, or the lines themselves.
TextInput = StrPath | Sequence[str]

DATA = Path(__file__).parent.parent / "data"
# Within these two limits, a line takes no command more than 512 MB.
MAX_LINE_BYTES = 4 * 2**20
MAX_LINE_TOKENS = 1_000_000
BLOCK_BYTES = 2**17
_CHUNK_ITEMS = 1000
_CHUNK_CHARACTERS = 2**20
# All that a tokeniser might make a token of: an entity, a word, a Chinese character or a mark.
_SMALLEST_TOKEN = re.compile(r"&#?\w+;|[^\W_\u2e80-\U0010ffff]+|\S")
_MOST_STRAY_CRS = 10
_CR_ALONE = "lines end in CR alone; save the file with LF or CRLF line ends"


def is_path(text: object) -> TypeGuard[StrPath]:
    """Whether an input names a file or standard input, as opposed to holding its lines."""
    return isinstance(text, str | os.PathLike)


def read_lines(text: TextInput, errors: str = "strict") -> Iterator[str]:
    """The lines of a file, a compressed file, `-` or a list, without their endings."""
    for lines in decode_blocks(read_blocks(text), text, errors):
        for line in lines:
            yield line.removesuffix("\r")


def read_chunks(text: TextInput) -> Iterator[list[str]]:
    """Lists of lines for filters: a pipe is answered as it arrives, and a CR stays on its line."""
    return decode_blocks(read_blocks(text), text)


def read_parallel(*texts: TextInput) -> Iterator[tuple[str, ...]]:
    """The same line of several texts, which must be equally long."""
    if texts.count("-") > 1:
        raise MtconnError("only one file can be standard input; give the others by name")
    return in_step(texts, [read_lines(text) for text in texts])


def read_blocks(text: TextInput) -> Iterator[bytes]:
    """Whole lines, as many as have arrived, without a BOM. Every block ends in a newline."""
    if isinstance(text, str | os.PathLike):
        return _refusing_cr_alone(split_blocks(read_bytes(text), text), text)
    return _blocks_of_list(text)


def read_bytes(path: StrPath) -> Iterator[bytes]:
    """The content of a file, a compressed file or `-`, piece by piece."""
    if suffix := compression_of(path):
        with Path(path).open("rb") as compressed:
            yield from decompress(compressed, suffix, BLOCK_BYTES, path)
        return
    # Unbuffered, so that a read returns what a pipe holds instead of waiting for more.
    with open(0 if path == "-" else path, "rb", buffering=0, closefd=path != "-") as stream:
        while data := stream.read(BLOCK_BYTES):
            yield data


def split_blocks(pieces: Iterable[bytes], name: object) -> Iterator[bytes]:
    """Pieces of a text, cut anywhere, as blocks of whole lines."""
    pending = bytearray()
    count = 0
    for piece in pieces:
        if not count and not pending:
            refuse_other_formats(piece, name)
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


def decode_blocks(blocks: Iterable[bytes], name: object, errors: str = "strict") -> Iterator[list[str]]:
    """Each block as its lines, without the LF and otherwise unchanged."""
    count = 0
    for block in blocks:
        if count == 0 and errors == "strict":
            refuse_nuls(block, name)
        try:
            lines = block.decode("utf-8", errors).split("\n")
        except UnicodeDecodeError as error:
            number = count + block.count(b"\n", 0, error.start) + 1
            raise bad_line(name, number, "not valid UTF-8; save the file as UTF-8, or use iconv") from None
        lines.pop()
        count += len(lines)
        yield lines


def has_inner_cr(line: bytes) -> bool:
    """Whether a CR stands anywhere but at the end of a line."""
    return b"\r" in line.rstrip()


def in_step(names: Sequence[object], columns: Sequence[Iterable[Any]]) -> Iterator[tuple[Any, ...]]:
    """Like `zip`, for texts that must be equally long. If they are not, the error gives the length of each."""
    rows = zip_longest(*columns)
    for count, row in enumerate(rows):
        if None in row:
            lengths = [count] * len(columns)
            for rest in chain([row], rows):
                lengths = [length + (line is not None) for length, line in zip(lengths, rest, strict=True)]
            sizes = ", ".join(f"{describe(name)} has {length}" for name, length in zip(names, lengths, strict=True))
            raise MtconnError(
                f"the files differ in length from line {count + 1}: {sizes} lines; "
                "they need one line each for every sentence"
            )
        yield row


def in_chunks(items: Iterable[T]) -> Iterator[list[T]]:
    """Lists of about as many items as `read_chunks` gives lines."""
    remaining = iter(items)
    while chunk := list(islice(remaining, _CHUNK_ITEMS)):
        yield chunk


def in_text_chunks(items: Iterable[T]) -> Iterator[list[T]]:
    """`in_chunks` for lines, or tuples that hold lines. Where those are long, a chunk has fewer."""
    chunk: list[T] = []
    characters = 0
    for item in items:
        chunk.append(item)
        characters += _characters_in(item)
        if len(chunk) == _CHUNK_ITEMS or characters >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


def shipped_or_own(name: StrPath, kind: str, suffix: str) -> Path:
    """The file of a shipped model or lexicon, by its name; or else the user's own file."""
    shipped = {path.stem: path for path in (DATA / f"{kind}s").glob(f"*{suffix}")}
    path = shipped.get(str(name).lower(), Path(name))
    if not path.exists() or path.is_dir():
        raise MtconnError(f"no {kind} {name}; give one of {', '.join(sorted(shipped))}, or a {kind} file")
    return path


def _characters_in(item: object) -> int:
    if isinstance(item, tuple):
        return sum(map(_characters_in, item))
    return len(item) if isinstance(item, str | bytes) else 0


def _blocks_of_list(lines: Sequence[str]) -> Iterator[bytes]:
    if not isinstance(lines, Sequence) or isinstance(lines, bytes):
        raise MtconnError(f"{type(lines).__name__} is no input; give a path or a list of lines")
    encoded = (_encode_item(lines, number, item) for number, item in enumerate(lines, 1))
    for chunk in in_text_chunks(encoded):
        yield b"".join(chunk)


def _encode_item(lines: Sequence[str], number: int, item: object) -> bytes:
    if not isinstance(item, str):
        raise bad_line(lines, number, f"{type(item).__name__} is no text; give each line as a string")
    line = item.removesuffix("\n")
    if "\n" in line:
        raise bad_line(lines, number, "holds a newline; give each line as an item of its own")
    # A lone surrogate is let through here, for decode_blocks to refuse as it refuses a bad byte.
    data = line.encode(errors="surrogatepass")
    _check_length(data, lines, number)
    if number == 1:
        data = data.removeprefix(codecs.BOM_UTF8)
    return data + b"\n"


def _check_length(line: bytes, name: object, number: int) -> None:
    if len(line) <= MAX_LINE_TOKENS:
        return
    if line.count(b"\r") > _MOST_STRAY_CRS:
        raise bad_line(name, number, _CR_ALONE)
    mend = "put one sentence on each line"
    if len(line) > MAX_LINE_BYTES:
        raise bad_line(name, number, f"longer than {MAX_LINE_BYTES // 2**20} MiB; {mend}")
    tokens = _SMALLEST_TOKEN.finditer(line.decode(errors="replace"))
    if sum(1 for _ in tokens) > MAX_LINE_TOKENS:
        raise bad_line(name, number, f"more than {MAX_LINE_TOKENS:,} words and marks; {mend}")


def _refusing_cr_alone(blocks: Iterator[bytes], name: object) -> Iterator[bytes]:
    """Corpora hold a stray CR here and there; but many in the first line, or any in the only one, are line ends."""
    first = next(blocks, None)
    if first is None:
        return
    first_line, _, rest = first.partition(b"\n")
    if first_line.count(b"\r") > _MOST_STRAY_CRS:
        raise bad_line(name, 1, _CR_ALONE)
    if has_inner_cr(first_line) and not rest.strip():
        second = next(blocks, None)
        if second is None:
            raise bad_line(name, 1, _CR_ALONE)
        first += second
    yield first
    yield from blocks
