"""Writing outputs. One appears under its name only when it is whole."""

import io
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from mtconn.errors import MtconnError
from mtconn.files.compression import compressing, compression_of
from mtconn.files.places import STANDARD_OUTPUT, descriptor_of, is_stream, real_path
from mtconn.files.places import protect_inputs as protect_inputs
from mtconn.files.reading import StrPath

# A draft's name stays within the 255 bytes that file systems allow.
_NAME_CHARACTERS = 50


@contextmanager
def write_file(path: StrPath) -> Iterator[IO[bytes]]:
    """A stream to a file (compressed by suffix), or to standard output for `-`."""
    with ExitStack() as stack:
        descriptor = descriptor_of(path, STANDARD_OUTPUT)
        if descriptor is not None:
            # To open /dev/stdout anew would empty the file that the shell is appending to.
            destination: StrPath | int = descriptor
        elif is_stream(path):
            destination = path
        else:
            _check_replaceable(path)
            destination = stack.enter_context(_draft_of(path, is_folder=False))
        name = "standard output" if path == "-" else os.fspath(path)
        stream: IO[bytes] = stack.enter_context(io.BufferedWriter(_NamedFile(destination, name)))
        if descriptor is None and (suffix := compression_of(path)):
            stream = stack.enter_context(compressing(stream, suffix))
        yield stream


@contextmanager
def write_folder(path: StrPath) -> Iterator[Path]:
    """A folder to fill, which takes the name `path` when the block ends without an error."""
    final = real_path(path)
    if final.exists() and (not final.is_dir() or any(final.iterdir())):
        raise MtconnError(f"{path} exists and is no empty folder; remove it or choose a new name")
    with _draft_of(path, is_folder=True) as draft:
        yield draft


def encode_lines(lines: Iterable[str]) -> bytes:
    """Lines as UTF-8, each with its newline. A file name that is not UTF-8 keeps its bytes."""
    return "\n".join([*lines, ""]).encode(errors="surrogateescape")


def write_chunks(path: StrPath, chunks: Iterable[list[str]]) -> None:
    """Write lists of lines. A pipe gets each list at once."""
    live = descriptor_of(path, STANDARD_OUTPUT) is not None or is_stream(path)
    with write_file(path) as stream:
        for chunk in chunks:
            stream.write(encode_lines(chunk))
            if live:
                stream.flush()


def write_lines(path: StrPath, lines: Iterable[str]) -> None:
    """Write each line with a newline."""
    with write_file(path) as stream:
        stream.writelines(f"{line}\n".encode(errors="surrogateescape") for line in lines)


def write_parallel(paths: Sequence[StrPath], rows: Iterable[Sequence[str]]) -> None:
    """The inverse of `read_parallel`."""
    with ExitStack() as files:
        streams = [files.enter_context(write_file(path)) for path in paths]
        for row in rows:
            for stream, line in zip(streams, row, strict=True):
                stream.write(f"{line}\n".encode())


class _NamedFile(io.FileIO):
    """A file whose errors name it. The system reports a full disk without saying which."""

    def __init__(self, file: StrPath | int, name: str) -> None:
        super().__init__(file, "w", closefd=not isinstance(file, int))
        self._shown_name = name

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            error.filename = self._shown_name
            raise


def _check_replaceable(path: StrPath) -> None:
    """Fail before the work, where renaming the draft would fail after it, or would overrule the file's mode."""
    final = real_path(path)
    if final.is_dir() or os.fspath(path).endswith("/"):
        raise MtconnError(f"{path} is a folder; give the output a file's name")
    if final.exists() and not os.access(final, os.W_OK):
        raise MtconnError(f"{path} is write-protected; remove it or choose another name")


@contextmanager
def _draft_of(path: StrPath, is_folder: bool) -> Iterator[Path]:
    """A hidden neighbour of `path`, with the mode of what it is to replace."""
    final = real_path(path)
    draft = final.parent / f".{final.name[:_NAME_CHARACTERS]}.{os.urandom(4).hex()}.partial"
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        if is_folder:
            draft.mkdir()
        else:
            draft.touch()
        if final.exists():
            shutil.copymode(final, draft)
        yield draft
        draft.replace(final)
    except OSError as error:
        # Users know the output by its own name. An error that names no file comes from one that fills the folder.
        if str(error.filename).startswith(str(draft)) or (is_folder and error.filename is None):
            error.filename = os.fspath(path)
        raise
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        elif draft.exists():
            draft.unlink()
