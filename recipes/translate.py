"""Translate a treebank's lines for pt-plus, with word links: translate.py TEXT OUTPUT FULL_INI TUNED_INI"""

import sys
from pathlib import Path

from moses_scripts.experiment import with_weights
from moses_scripts.moses import Moses
from moses_scripts.steps import Call, Steps, shell
from mtconn.files.reading import read_lines
from mtconn.files.writing import write_lines

POP_LIMIT = 100


def system_for(steps: Steps, text: Path, full: Path, tuned: Path) -> Path:
    """A moses.ini with the full tables filtered to a text, and the tuned weights."""
    weights = Call(with_weights, (Path("model/moses.ini"), tuned))
    return steps.run("system", [text, full, tuned], Moses.find(2).filter(full, text), weights) / "moses.ini"


def translate(steps: Steps, name: str, text: Path, ini: Path, flags: str = "") -> Path:
    """The file of a text's translations."""
    command = f"{Moses.find(2).decode(ini, POP_LIMIT)} {flags}" + shell(" < {} > output", text)
    return steps.run(name, [text, ini], command) / "output"


if __name__ == "__main__":
    text, output, full, tuned = (Path(name).resolve() for name in sys.argv[1:])
    steps = Steps(output.parent, dry_run=False)
    # The system is truecased, so a line's first word is seldom known with its capital.
    write_lines(cased := text.with_suffix(".cased"), (line[:1].lower() + line[1:] for line in read_lines(text)))
    translations = translate(steps, "decoded", cased, system_for(steps, cased, full, tuned), "-print-alignment-info")
    write_lines(output, read_lines(translations))
