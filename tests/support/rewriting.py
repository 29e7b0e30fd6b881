"""Small tables and Moses systems for the tests of rewriting."""

import shutil
from pathlib import Path

import pytest

from mtconn.lexicon.lexicon import Lexicon, Translation
from mtconn.text.languages import LanguagePair
from phrase_table_tools import rewrite_table
from phrase_table_tools.moses_ini import MosesIni
from tests.support import DEMO, lines, tiny_model, write
from tests.support.commands import succeed

SINCE = [
    "since ||| car ||| 0.2 0.1 0.1 0.1 ||| 0-0 ||| 50 100 10",
    "since ||| depuis ||| 0.5 0.1 0.6 0.1 ||| 0-0 ||| 120 100 60",
    "since ||| puisque ||| 0.4 0.1 0.3 0.1 ||| 0-0 ||| 75 100 30",
]
_PHRASE_BINARISERS = {
    "ProbingPT": "CreateProbingPT --input-pt {} --output-dir {} --num-scores 4",
    "PhraseDictionaryCompact": "processPhraseTableMin -in {} -out {} -nscores 4 -threads 1",
}
# Enough different words for the language check.
SPANISH_PROSE = """
la comisión ha presentado hoy un informe sobre los precios que pagan las familias por el agua y la luz , pero nadie
sabe todavía cuándo llegarán las ayudas prometidas a los pueblos más pequeños , donde muchos vecinos han cerrado sus
tiendas porque no pueden hacer frente a unos gastos cada vez mayores durante este largo invierno , según dijo ayer
una diputada , quien pidió también nuevas escuelas , mejores carreteras y trenes nocturnos para todas aquellas
comarcas montañosas cuyos jóvenes siguen marchándose hacia ciudades lejanas buscando trabajo
"""


def rewritten(table, **options):
    rewrite_table(write("in", table), "out", **options)
    return lines("out")


def entries(table, source):
    """Scores by target."""
    rows = [line.split(" ||| ") for line in table if line.startswith(f"{source} ||| ")]
    return {fields[1]: fields[2] for fields in rows}


def pairs(table):
    return [tuple(line.split(" ||| ")[:2]) for line in table]


def sources(table):
    return {source for source, _ in pairs(table)}


def system(table=None, reordering=None, edits=()):
    """A copy of the demo system in `model/`. `edits` are pairs of old and new text in its moses.ini."""
    shutil.copytree(DEMO / "model", "model", dirs_exist_ok=True)
    for name, content in (("phrase-table", table), ("reordering-table", reordering)):
        if content:
            write(f"model/{name}", content)
    ini = Path("model/moses.ini").read_text()
    for old, new in edits:
        assert old in ini
        ini = ini.replace(old, new)
    return write("model/moses.ini", ini)


def binarised(moses, kind):
    """Binarise the system in `model/` in place, and delete its text tables."""
    ini = MosesIni("model/moses.ini")
    for feature in ini.features:
        text = feature.options.get("path")
        if feature.kind == "LexicalReordering":
            command = "processLexicalTableMin -in {} -out {}"
            binary = "orders"
        elif feature.kind == "PhraseDictionaryMemory":
            command = _PHRASE_BINARISERS[kind]
            binary = f"binary-{text.removeprefix('phrase-')}"
            feature.options["name"] = feature.name
            feature.kind = kind
        else:
            continue
        tool, *arguments = command.format(text, binary).split()
        if not (moses.parent / tool).exists():
            pytest.skip(f"this Moses has no {tool}")
        table = write(f"model/{text}", sorted(lines(f"model/{text}")))
        succeed(moses.parent / tool, *arguments, cwd="model")
        table.unlink()
        feature.options["path"] = binary
    ini.save(ini.path)
    # A user's file has no tab, which saving puts where Moses's filter would stumble.
    return write(ini.path, Path(ini.path).read_text().replace("\t", " "))


def scored_translations(moses, folder, text):
    """Each line's translation with its total score, which shows a wrong weight or a missing reordering score."""
    best = succeed(moses, "-f", "moses.ini", "-n-best-list", "-", "1", stdin=text, cwd=folder)
    rows = [line.split("|||") for line in best.splitlines()]
    return [(fields[1].strip(), float(fields[3])) for fields in rows]


def nearly(scored):
    """Moses prints six digits, and adds the scores of two tables in another order than those of one."""
    return [(text, pytest.approx(score, abs=0.01)) for text, score in scored]


def added_feature(line, weights=""):
    """The edits that give the demo system another feature, as its last but one."""
    return [("Distortion\n", f"{line}\nDistortion\n"), ("[weight]\n", f"[weight]\n{weights}\n")]


def second_table(table, step="1 T 1", width=4):
    """The edits that give the demo system a second phrase table."""
    write("model/second", table)
    feature = f"PhraseDictionaryMemory name=Second num-features={width} path=second input-factor=0 output-factor=0"
    return [*added_feature(feature, "Second=" + " 0.2" * width), ("0 T 0\n", f"0 T 0\n{step}\n")]


def model_with_lexicon(translations, source, target, **fields):
    """A tiny model whose lexicon has, for each connective, one translation for each of two senses."""
    listed = [
        Translation(connective, (form,), (sense,))
        for connective, forms in translations.items()
        for sense, form in forms.items()
    ]
    senses = {connective: tuple(forms) for connective, forms in translations.items()}
    return tiny_model("own.mtconn", senses, source, lexicon=Lexicon(listed, LanguagePair(source, target)), **fields)
