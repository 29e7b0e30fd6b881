"""Finding the user's Moses."""

import os
import re
import shutil
from pathlib import Path

from mtconn.errors import MtconnError
from mtconn.io.lines import StrPath
from mtconn.io.outputs import real_path

# What Moses prints while all is well, even under -v 0: loading bars, and its use of memory.
_CHATTER = re.compile(r"(?i)Loading |Reading |Name:.*VmPeak|[-*\d]*$|.*\[[\d.]+\] seconds|line=|FeatureFunction: ")


def find_program(name: str, moses: StrPath | None = None) -> Path | None:
    """One of Moses's programs, such as `moses`, or a script, such as `scripts/training/mert-moses.pl`.

    `moses` is the folder of Moses, or its decoder. Without that, MOSES_ROOT names it, or else PATH leads to it.
    """
    named = moses or os.environ.get("MOSES_ROOT")
    decoder = _first_program([f"{named}/bin/moses", f"{named}/moses", str(named)] if named else ["moses"])
    if name == "moses":
        if named and not decoder:
            origin = "--moses" if moses else "MOSES_ROOT"
            mend = f"let {origin} name the program, or the folder with bin/moses"
            raise MtconnError(f"no Moses decoder at {named}; {mend}")
        return decoder
    folders = []
    if decoder:
        # It may be a link.
        folders += [decoder.parent, *real_path(decoder).parents[:2]]
    if named:
        folders += [Path(named, "bin"), Path(named)]
    return _first_program([*(f"{folder}/{name}" for folder in folders), name])


def complaints_in(said: str) -> list[str]:
    """The lines of Moses's standard error that are no chatter."""
    return [" ".join(line.split()) for line in said.split("\n") if not _CHATTER.match(line)]


def _first_program(places: list[str]) -> Path | None:
    program = next(filter(None, map(shutil.which, places)), None)
    return Path(program).absolute() if program else None
