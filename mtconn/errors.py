"""The one way to report a fault that the user can mend."""

import importlib
from collections.abc import Sequence
from types import ModuleType

_QUOTED_CHARACTERS = 30


class MtconnError(Exception):
    """Bad input or a failed step. The message is one line that says what to do."""


def bad_line(path: object, number: int, problem: str) -> MtconnError:
    """The error for a fault on a 1-based line of a file."""
    return MtconnError(f"{describe(path)}, line {number}: {problem}")


def describe(path: object) -> str:
    """An input as messages and reports name it: a path, standard input, or a list of lines."""
    if path == "-":
        return "standard input"
    if isinstance(path, str) or not isinstance(path, Sequence):
        return printable(str(path))
    if not path:
        return "the empty list"
    return f"the list that starts {str(path[0])[:_QUOTED_CHARACTERS]!r}"


def printable(text: str) -> str:
    """Text with the bytes of a file name that are not UTF-8 spelt out."""
    return text.encode(errors="backslashreplace").decode()


def temporary_files() -> str:
    """The place of temporary files, as messages name it."""
    import tempfile

    return f"temporary files in {tempfile.gettempdir()} (TMPDIR)"


def newer_format(path: object, kind: str, found: int, known: int) -> MtconnError:
    """The error for a file that a later release wrote."""
    return MtconnError(
        f"{describe(path)}: {kind} format {found} is newer than this mtconn reads ({known}); upgrade mtconn"
    )


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MtconnError(
            f"this needs {module}, which cannot be imported; in the mtconn folder, run: pip install '.[{extra}]'"
        ) from error
