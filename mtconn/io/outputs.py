"""Writing outputs. One appears under its name only when it is whole, and never takes the place of an input."""

import io
import os
import shlex
import shutil
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from mtconn.errors import MtconnError, describe
from mtconn.io.lines import StrPath, TextInput, compression_of, is_path

# A draft's name stays within the 255 bytes that file systems allow.
_NAME_CHARACTERS = 50

STANDARD_INPUT = 0
STANDARD_OUTPUT = 1
_MOST_LINKS = 40
# A file's device and inode, which all its names share; or its real path, if it does not exist yet.
Identity = tuple[int, int] | Path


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
        if descriptor is None and (compression := compression_of(path)):
            from xopen import xopen

            stream = stack.enter_context(xopen(stream, "wb", threads=0, format=compression))
        yield stream


@contextmanager
def write_folder(path: StrPath, replaces: bool = False) -> Iterator[Path]:
    """A folder to fill, which takes the name `path` when the block ends without an error.

    If it `replaces` one that holds files, those are deleted, so the caller must have put any of value into the new one.
    """
    final = real_path(path)
    if final.exists() and not replaces and (not final.is_dir() or any(final.iterdir())):
        raise MtconnError(f"{path} exists and is no empty folder; remove it or choose a new name")
    with _draft_of(path, is_folder=True) as draft:
        yield draft
        if replaces:
            _swap(draft, final)


def _swap(draft: Path, final: Path) -> None:
    """Move the old folder aside first, as no system call replaces one that holds files."""
    aside = draft.with_suffix(".replaced")
    try:
        final.rename(aside)
        draft.rename(final)
    finally:
        if not final.exists():
            aside.rename(final)
    shutil.rmtree(aside)


def encode_lines(lines: Iterable[str]) -> bytes:
    """Lines as UTF-8, each with its newline. A file name that is not UTF-8 keeps its bytes."""
    return "\n".join([*lines, ""]).encode(errors="surrogateescape")


def write_chunks(path: StrPath, chunks: Iterable[list[str]]) -> None:
    """Write lists of lines. A pipe gets each list at once."""
    live = is_stream(path)
    with write_file(path) as stream:
        for chunk in chunks:
            stream.write(encode_lines(chunk))
            if live:
                stream.flush()


def write_lines(path: StrPath, lines: Iterable[str]) -> None:
    with write_file(path) as stream:
        stream.writelines(f"{line}\n".encode(errors="surrogateescape") for line in lines)


def write_parallel(paths: Sequence[StrPath], rows: Iterable[Sequence[str]]) -> None:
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
        if draft.exists():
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


class _Place(NamedTuple):
    name: str
    identity: Identity
    folders: list[Identity]
    exists: bool
    is_open: bool


def real_path(path: StrPath) -> Path:
    """An absolute path without links. Unlike `Path.resolve`, it leaves a loop of links for `open` to report."""
    return Path(os.path.realpath(path))


def descriptor_of(path: StrPath, dash: int) -> int | None:
    """The open file that a path such as /dev/stderr stands for. `-` stands for `dash`."""
    if path == "-":
        return dash
    step = Path(path)
    for _ in range(_MOST_LINKS):
        if step.name.isdecimal() and real_path(step.parent) == real_path("/dev/fd"):
            return int(step.name)
        if not step.is_symlink():
            break
        step = step.parent / step.readlink()
    return None


def protect_inputs(outputs: Iterable[StrPath | None], inputs: Iterable[TextInput | None]) -> None:
    """Refuse an output that would change an input or another output. Either may be a file, a folder or `-`."""
    read = _places(inputs, STANDARD_INPUT, "standard input")
    written: list[_Place] = []
    for output in _places(outputs, STANDARD_OUTPUT, "standard output"):
        for source in read:
            if output.identity == source.identity:
                raise _clash(output, f"is also read by this command, as {source.name}")
            if output.identity in source.folders:
                raise _clash(output, f"holds {source.name}, which this command reads", "move that out, or ")
            if output.exists and source.identity in output.folders:
                raise _clash(output, f"is part of {source.name}, which this command reads")
        for other in written:
            # Two outputs can add to one open file in turn.
            if output.identity == other.identity and not (output.is_open and other.is_open):
                raise _clash(output, f"is also written by this command, as {other.name}")
        written.append(output)


def files_named_in(command: str | None) -> list[str]:
    """The files among the words of a shell command, such as a decoder's moses.ini. It may well read them."""
    try:
        words = shlex.split(command) if isinstance(command, str) else []
    except ValueError:
        return []  # the shell will say what is wrong with its quotes
    return [word for word in words if os.path.isfile(word) and not word.startswith("/dev/")]  # noqa: PTH113


def _clash(output: _Place, problem: str, other_mend: str = "") -> MtconnError:
    return MtconnError(f"{output.name} {problem}; {other_mend}choose another name for the output")


def _places(paths: Iterable[TextInput | None], dash: int, name_of_dash: str) -> list[_Place]:
    """The files and folders among the paths. A pipe, a terminal or a list of lines holds nothing to lose."""
    places = []
    for path in paths:
        if not is_path(path) or path == "":
            continue
        name = name_of_dash if path == "-" else describe(path)
        descriptor = descriptor_of(path, dash)
        if descriptor is not None:
            status = os.fstat(descriptor)
            if stat.S_ISREG(status.st_mode):
                places.append(_Place(name, (status.st_dev, status.st_ino), [], exists=True, is_open=True))
        elif not is_stream(path):
            real = real_path(path)
            # Both the folders of a link and those of its file: to empty either would lose it.
            folders = [*real.parents, real_path(Path(path).parent)] if Path(path).is_symlink() else real.parents
            identities = [_identity(folder) for folder in folders]
            places.append(_Place(name, _identity(real), identities, real.exists(), is_open=False))
    return places


def is_stream(path: StrPath, dash: int = STANDARD_OUTPUT) -> bool:
    """Whether a path is an open file, a named pipe or a device: read only once, or written to and never replaced."""
    return descriptor_of(path, dash) is not None or Path(path).is_fifo() or Path(path).is_char_device()


def _identity(path: Path) -> Identity:
    try:
        status = path.stat()
    except OSError:
        return path
    return status.st_dev, status.st_ino
