"""Writing outputs. One appears under its name only when it is whole."""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from mtconn.errors import MtconnError
from mtconn.files.reading import COMPRESSED, StrPath, TextInput, is_path


@contextmanager
def write_file(path: StrPath) -> Iterator[IO[bytes]]:
    """A stream to a file (compressed by suffix), or to standard output for `-`."""
    if path == "-" or _is_stream(Path(path)):
        with open(1 if path == "-" else path, "wb", closefd=path != "-") as stream:
            yield stream
        return
    final = Path(path).resolve()
    with _draft_of(final) as draft, draft.open("wb") as stream:
        if final.suffix.lower() in COMPRESSED:
            from xopen import xopen

            with xopen(stream, "wb", threads=0, format=final.suffix.lower()[1:]) as compressed:
                yield compressed
        else:
            yield stream


@contextmanager
def write_folder(path: StrPath) -> Iterator[Path]:
    """A folder to fill, which takes the name `path` when the block ends without an error."""
    final = Path(path).resolve()
    if final.exists() and (not final.is_dir() or any(final.iterdir())):
        raise MtconnError(f"{path} exists and is no empty folder; remove it or choose a new name")
    with _draft_of(final) as draft:
        draft.mkdir()
        yield draft


def encode_lines(lines: Iterable[str]) -> bytes:
    """Lines as UTF-8, each with its newline."""
    return "\n".join([*lines, ""]).encode()


def write_chunks(path: StrPath, chunks: Iterable[list[str]]) -> None:
    """Write lists of lines. A pipe gets each list at once."""
    live = path == "-" or _is_stream(Path(path))
    with write_file(path) as stream:
        for chunk in chunks:
            stream.write(encode_lines(chunk))
            if live:
                stream.flush()


def write_lines(path: StrPath, lines: Iterable[str]) -> None:
    """Write each line with a newline."""
    with write_file(path) as stream:
        stream.writelines(f"{line}\n".encode() for line in lines)


def write_parallel(paths: Sequence[StrPath], rows: Iterable[Sequence[str]]) -> None:
    """The inverse of `read_parallel`."""
    with ExitStack() as files:
        streams = [files.enter_context(write_file(path)) for path in paths]
        for row in rows:
            for stream, line in zip(streams, row, strict=True):
                stream.write(f"{line}\n".encode())


def protect_inputs(outputs: Iterable[StrPath | None], inputs: Iterable[TextInput | None]) -> None:
    """Refuse an output that would replace an input, or another output."""
    taken = {Path(path).resolve() for path in inputs if is_path(path) and path != "-"}
    for output in outputs:
        if output and output != "-" and not _is_stream(Path(output)):
            if Path(output).resolve() in taken:
                raise MtconnError(f"{output} is also read or written by this command; choose another name")
            taken.add(Path(output).resolve())


def _is_stream(path: Path) -> bool:
    return path.is_fifo() or path.is_char_device()


@contextmanager
def _draft_of(final: Path) -> Iterator[Path]:
    final.parent.mkdir(parents=True, exist_ok=True)
    draft = final.with_name(f".{final.name}.{os.getpid()}.partial")
    try:
        yield draft
        draft.replace(final)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = str(final)
        raise
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)
