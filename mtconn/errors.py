"""The one way to report a fault that the user can mend."""

import importlib
from types import ModuleType


class MtconnError(Exception):
    """Bad input or a failed step. The message is one line that says what to do."""


def bad_line(path: object, number: int, problem: str) -> MtconnError:
    """The error for a fault on a 1-based line of a file."""
    return MtconnError(f"{describe(path)}, line {number}: {problem}")


def describe(path: object) -> str:
    """A path as messages name it."""
    return "standard input" if path == "-" else str(path)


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
