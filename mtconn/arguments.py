"""Checks of arguments. They run in the library, so a Python caller gets what the command line gets."""

import os
from collections.abc import Collection
from numbers import Integral, Real

from mtconn.errors import MtconnError


def check_probability(name: str, value: object) -> None:
    """Refuse anything but a number from 0 to 1."""
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise MtconnError(f"{name} is {value!r}; give a number from 0 to 1")


def check_count(name: str, value: object, least: int = 1) -> None:
    """Refuse anything but a whole number from `least` up."""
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
    """Refuse anything but one of the choices."""
    if not isinstance(value, str) or value not in choices:
        raise MtconnError(f"unknown {name} {value!r}; choose from {', '.join(choices)}")
