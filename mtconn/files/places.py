"""Where a path leads, however it is spelt; and the rule that no output takes the place of an input."""

import os
import shlex
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from mtconn.errors import MtconnError, describe
from mtconn.files.reading import StrPath, TextInput, is_path

STANDARD_INPUT, STANDARD_OUTPUT = 0, 1
_MOST_LINKS = 40
# A file's device and inode, which all its names share; or its real path, if it does not exist yet.
Identity = tuple[int, int] | Path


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


def is_stream(path: StrPath) -> bool:
    """Whether a path is a named pipe or a device, which is written to and never replaced."""
    return Path(path).is_fifo() or Path(path).is_char_device()


def _identity(path: Path) -> Identity:
    try:
        status = path.stat()
    except OSError:
        return path
    return status.st_dev, status.st_ino
