"""Compressed files, which are known by their suffix."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from mtconn.errors import MtconnError, describe

COMPRESSED = (".gz", ".xz", ".bz2")


def compression_of(path: str | os.PathLike[str]) -> str | None:
    """The suffix that says how a file is compressed: that of its name, or else of the file that it links to."""
    for name in (path, os.path.realpath(path)):
        suffix = Path(name).suffix.lower()
        if suffix in COMPRESSED:
            return suffix
    return None


@contextmanager
def compressing(stream: IO[bytes], suffix: str) -> Iterator[IO[bytes]]:
    """A stream that compresses into another."""
    from xopen import xopen

    with xopen(stream, "wb", threads=0, format=suffix[1:]) as compressed:
        yield compressed


def decompress(stream: IO[bytes], suffix: str, size: int, name: object) -> Iterator[bytes]:
    """The content of a compressed stream, `size` bytes at a time."""
    from xopen import xopen

    try:
        with xopen(stream, "rb", threads=0, format=suffix[1:]) as content:
            while data := content.read(size):
                yield data
    except MemoryError:
        raise
    except Exception as error:  # xopen picks a library by platform, and each has error classes of its own
        raise MtconnError(f"{describe(name)}: damaged or cut short ({error}); get a whole copy") from error
