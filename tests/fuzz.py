"""Coverage-guided fuzzing of every parser, by `make fuzz`. Anything but a one-line error is a fault."""

import json
import logging
import os
import shutil
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["mtconn", "phrase_table_tools", "moses_scripts"]):
    from moses_scripts.config import read_config
    from mtconn import Bitext, LabelledCorpus, MtconnError, Tagger, study_projection
    from mtconn.spotting.lexicon import load_lexicon
    from mtconn.text.english import AMBIGUOUS
    from phrase_table_tools import rewrite_model, rewrite_table

from tests import test_treebanks as treebanks
from tests.support import DEMO, FIXTURES, write
from tests.test_experiment import CONFIG
from tests.test_text import LEXICON

MODEL = zipfile.ZipFile(FIXTURES / "format-1.mtconn")
SPAN = {"connective": "but", "start": 0, "end": 1, "paired": None}
RECORD = {"english": "but", "target": "但", "tree": "(A _)"}
RECORD["connectives"] = [{"english": SPAN, "sense": "X", "linked": [0], "target": SPAN}]
HEADER = {"format": "mtconn projection", "version": 1, "language": "zh", "connectives": ["但"]}


def rewrite():
    shutil.rmtree("tagged", ignore_errors=True)
    rewrite_model("model/moses.ini", "tagged", lattice=True)


def load_packed():
    with zipfile.ZipFile("packed", "w") as archive:
        archive.write("model.json")
        archive.writestr("weights.f32", MODEL.read("weights.f32"))
    Tagger("packed").tag("since it rained")


def parsers():
    """Valid files by name, each with the call that reads it."""
    shutil.copytree(DEMO / "model", "model")
    write("a.en", ["a b c"]), write("a.fr", ["x y"]), write("links", ["0-0 2-1"]), write("c.toml", CONFIG)
    write("lexicon", LEXICON), write("model.json", MODEL.read("model.json")), shutil.copy(MODEL.filename, "zipped")
    write("labels", "line,sense,before,connective,after\n1,cause,a,since,b\n")
    write("projection", [json.dumps(HEADER), json.dumps(RECORD)])
    gum, task, _ = treebanks.gum(), treebanks.conll16(), treebanks.pdtb2()
    Path("pipes").rename("pipes2")
    second, third = LabelledCorpus(["pipes2"], "pdtb2", "raw", "trees"), treebanks.pdtb3()
    readers = {"gum/dep/doc.conllu": gum, "task/relations.json": task, "task/parses.json": task}
    readers |= {"pipes2/02/wsj_0201.pipe": second, "trees/wsj_0201.mrg": second, "pipes/doc": third}
    readers |= {"raw/doc.txt": third, "labels": LabelledCorpus(["labels"])}
    return {name: lambda treebank=treebank: treebank.corpus(AMBIGUOUS) for name, treebank in readers.items()} | {
        "model/phrase-table": lambda: rewrite_table("model/phrase-table", "table"),
        "model/reordering-table": rewrite,
        "model/moses.ini": rewrite,
        "links": lambda: list(Bitext("a.en", "a.fr", "links").pairs("fr")),
        "lexicon": lambda: load_lexicon("lexicon").hits("since", ["desde"]),
        "model.json": load_packed,
        "zipped": lambda: Tagger("zipped"),
        "projection": lambda: study_projection("projection"),
        "c.toml": lambda: read_config("c.toml"),
    }


def main():
    logging.disable()
    os.chdir(tempfile.mkdtemp())
    cases = [(Path(name), Path(name).read_bytes(), parse) for name, parse in parsers().items()]
    for number, (_, valid, _) in enumerate(cases):
        write(f"seeds/{number}", bytes([number]) + valid)

    def try_input(data):
        """The first byte picks the file, and the rest replaces it."""
        path, valid, parse = cases[data[0] % len(cases) if data else 0]
        path.write_bytes(data[1:])
        with suppress(MtconnError, OSError):
            parse()
        path.write_bytes(valid)

    atheris.Setup([*sys.argv, "seeds"], try_input)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
