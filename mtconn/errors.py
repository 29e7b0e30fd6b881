"""Faults that the user can mend, and the checks of arguments that find some.

The checks run in the library, so a Python caller gets what the command line gets.
"""

import importlib
import os
from collections.abc import Collection, Sequence
from numbers import Integral, Real
from types import ModuleType

_QUOTED_CHARACTERS = 30


class MtconnError(Exception):
    """Bad input or a failed step. The message is one line that says what to do."""


def bad_line(path: object, number: int, problem: str) -> MtconnError:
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
    return text.encode(errors="backslashreplace").decode()


def newer_format(path: object, kind: str, found: int, known: int) -> MtconnError:
    return MtconnError(f"{describe(path)}: {kind} format {found} is newer than this mtconn reads ({known}); upgrade it")


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MtconnError(
            f"this needs {module}, which cannot be imported; in the mtconn folder, run: pip install '.[{extra}]'"
        ) from error


def check_probability(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise MtconnError(f"{name} is {value!r}; give a number from 0 to 1")


def check_count(name: str, value: object, least: int = 1) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise MtconnError(f"{name} is {value!r}; give a whole number, {least} or more")


def check_list(name: str, value: object) -> None:
    """Refuse a single value where several belong. A string would be read letter by letter."""
    if isinstance(value, str | bytes | os.PathLike) or not isinstance(value, Collection):
        raise MtconnError(f"{name} is {repr(value)[:60]}; give a list, even of one item")


def check_type(name: str, value: object, kind: type) -> None:
    """Refuse anything but one of mtconn's own objects, such as a file's name in place of a corpus."""
    if not isinstance(value, kind):
        raise MtconnError(f"{name} is {repr(value)[:60]}; give a {kind.__name__}")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise MtconnError(f"unknown {name} {value!r}; choose from {', '.join(choices)}")
