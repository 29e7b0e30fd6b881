"""Finding the user's Moses."""

import os
import shutil
from pathlib import Path

from mtconn.errors import MtconnError
from mtconn.io.lines import StrPath
from mtconn.io.outputs import real_path


def find_program(name: str, moses: StrPath | None = None) -> Path | None:
    """One of Moses's programs, such as `moses`, or a script, such as `scripts/training/mert-moses.pl`.

    `moses` is the folder of Moses, or its decoder. Without that, MOSES_ROOT names it, or else PATH leads to it.
    """
    named = moses or os.environ.get("MOSES_ROOT")
    places = [f"{named}/bin/moses", f"{named}/moses", str(named)] if named else ["moses"]
    decoder = next(filter(None, map(shutil.which, places)), None)
    if named and not decoder and name == "moses":
        origin = "--moses" if moses else "MOSES_ROOT"
        raise MtconnError(f"no Moses decoder at {named}; let {origin} name the program, or the folder with bin/moses")
    if name == "moses":
        return Path(decoder).absolute() if decoder else None
    folders = [Path(decoder).parent, *real_path(decoder).parents[:2]] if decoder else []  # it may be a link
    folders += [Path(named, "bin"), Path(named)] if named else []
    program = next(filter(None, map(shutil.which, [*(f"{folder}/{name}" for folder in folders), name])), None)
    return Path(program).absolute() if program else None
