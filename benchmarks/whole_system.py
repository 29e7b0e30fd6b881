"""A Moses system trained on the public corpora, and every line of a news set translated by it, with tags and without.

Each step is kept in the work folder of the system's experiment, and runs again only if what it depends on has changed.
"""

import re
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import DATA
from moses_scripts.experiment.commands import MosesCommands
from moses_scripts.experiment.config import BASELINE, read_config
from moses_scripts.experiment.steps import Call, Steps, shell
from moses_scripts.experiment.systems import Experiment
from moses_scripts.experiment.truecasing import truecase
from mtconn.classifier.storage import model_file
from mtconn.io.lines import read_lines, read_parallel, shipped_or_own
from mtconn.io.outputs import write_lines
from mtconn.io.scratch import Reservoir
from mtconn.tagging.formats import XML_MODE
from mtconn.text.tags import framed_tag_set
from phrase_table_tools.moses_ini import MosesIni

ROOT = Path(__file__).parents[1]
EXPERIMENTS = {"fr": ROOT / "examples/europarl.toml", "de": ROOT / "examples/german.toml"}
SETS = {
    "fr": {"tuning": ["news-test2008", "newstest2009"], "test": ["newstest2010", "newstest2011", "newstest2012"]},
    "de": {"tuning": ["news-test2008"], "test": ["newstest2010", "newstest2012"]},
}
# The tuning set gives too few changes to decide anything about a single tag, so the set "wide" adds more English.
# The judge needs no reference, so any training text will do, if that language's Moses system was not trained on it.
WIDE = "wide"
_WIDE_TEXTS = {
    "fr": ["en-fr/news-test2008", "en-fr/newstest2009", "en-de/newstest201[5-9]", "en-zh/wmt", "en/tatoeba"],
    "de": ["en-fr/news-test2008", "en-fr/newstest2009", "en-zh/newscomm", "en/tatoeba"],
}
_MOST_LINES_OF_A_WIDE_TEXT = 2500
# These were tuned for the French system. They are fixed, since tuning takes hours and ends differently each time.
WEIGHTS = [
    "LexicalReordering0= 0.0983 0.0368 0.0554 0.1245 -0.0535 0.0707",
    "Distortion0= 0.0972",
    "LM0= 0.0871",
    "WordPenalty0= -0.1899",
    "PhrasePenalty0= 0.00226",
    "TranslationModel0= 0.0984 0.0293 0.0177 0.0390",
    "UnknownWordPenalty0= 1",
]
POP_LIMIT = 200
_TAG_OR_OPTION = re.compile(r'_[A-Z]{3}|translation="')


class Method(NamedTuple):
    """A shipped `model`, and the flags of each program. Without `rewriting`, Moses runs the system as it came.

    With a git `revision`, the model and the commands are those of that revision. `lexicon` replaces the shipped one.
    """

    model: str = "en"
    rewriting: str | None = ""
    tagging: str = ""
    decoding: str = ""
    revision: str | None = None
    lexicon: Path | None = None


METHODS = {
    "default": Method(),
    "lattice": Method(rewriting="--lattice", tagging="--format lattice"),
    "eu": Method("eu"),
    "paper": Method("eu", rewriting="--method paper"),
    "xml": Method("eu", rewriting=None, tagging="--format xml", decoding=f"-xml-input {XML_MODE}"),
}


class WholeSystem:
    """English into `target`, on the `tuning`, `wide` or `test` set. Each method returns the folder of a step."""

    def __init__(self, target: str, set_name: str) -> None:
        config = read_config(EXPERIMENTS[target])
        self.target = target
        self.set_name = set_name
        self.steps = Steps(config.work, dry_run=False)
        self._moses = MosesCommands(config.threads)
        self._experiment = Experiment(config, self._moses, self.steps)

    def text(self) -> Path:
        """`source`, prepared as the corpus was, and the plain `reference` if the set has one."""
        if self.set_name == WIDE:
            files = [file for name in _WIDE_TEXTS[self.target] for file in sorted(DATA.glob(f"{name}.en.gz"))]
            gathering = [Call(_gather_connectives, (files, _MOST_LINES_OF_A_WIDE_TEXT))]
        else:
            sources = self._files("en")
            references = self._files(self.target)
            files = [*sources, *references]
            gathering = [Call(_concatenate, (sources, "plain")), Call(_concatenate, (references, "reference"))]
        casing = self._experiment.prepared / "casing.source"
        return self.steps.run(
            f"{self.set_name}-text",
            [*files, self._experiment.prepared],
            *gathering,
            self._moses.tokenise("en", "plain", "tokens"),
            Call(truecase, (casing, "tokens", "source", 1)),
        )

    def model(self) -> Path:
        """`moses.ini`, whose tables have every entry that the set can use."""
        trained = self._experiment.trained(BASELINE)
        text = self.text()
        filtering = self._moses.filter(trained / "model/moses.ini", text / "source")
        return self.steps.run(f"{self.set_name}-model", [trained, text], filtering, Call(_set_weights, (WEIGHTS,)))

    def baseline(self) -> Path:
        """`output`."""
        decoding = self._moses.decode(self.model() / "moses.ini", POP_LIMIT)
        command = decoding + shell(" < {} > output", self.text() / "source")
        return self.steps.run(f"{self.set_name}-baseline", [self.model()], command)

    def translated(self, name: str, method: Method) -> Path:
        """`output`, and `changes.json` with the judge's verdicts.

        A line without a tag keeps the baseline's translation, as it could change only by Moses's chance.
        """
        source = self.text() / "source"
        baseline = self.baseline() / "output"
        if method.revision:
            code = self._checkout(method.revision)
            inputs = [code]
            prefix = shell("PYTHONPATH={} ", code)
        else:
            inputs = [model_file(method.model), method.lexicon or shipped_or_own(self.target, "lexicon")]
            prefix = ""
        options = shell("--model {} --target {}", method.model, method.lexicon or self.target)
        rewriting = []
        ini = self.model() / "moses.ini"
        if method.rewriting is not None:
            rewriting.append(prefix + shell("mtconn-rewrite {} system ", ini) + f"{options} {method.rewriting}")
            options = "--model system"
            ini = Path("system/moses.ini")
        return self.steps.run(
            f"{self.set_name}-{name}",
            [self.baseline(), *inputs],
            *rewriting,
            prefix + shell("mtconn-tag {} -o tagged ", source) + f"{options} {method.tagging}",
            Call(_keep_tagged_lines),
            f"{self._moses.decode(ini, POP_LIMIT)} {method.decoding} < input > translations",
            Call(_fill_in_untagged_lines, (baseline,)),
            shell("mtconn-diff --source {} {} output --judge --json ", source, baseline) + f"{options} > changes.json",
        )

    def _files(self, language: str) -> list[Path]:
        return [DATA / f"en-{self.target}/{name}.{language}.gz" for name in SETS[self.target][self.set_name]]

    def _checkout(self, revision: str) -> Path:
        return self.steps.run(f"code-{revision}", [], shell("git -C {} archive {} | tar x", ROOT, revision))


def _concatenate(folder: Path, files: Sequence[Path], name: str) -> None:
    write_lines(folder / name, chain.from_iterable(map(read_lines, files)))


def _gather_connectives(folder: Path, files: Sequence[Path], most_lines: int) -> None:
    """A sample of each file's lines that have one of `en`'s words."""
    inventory = framed_tag_set().inventory
    lines = []
    for file in files:
        wanted = (line for line in read_lines(file) if inventory.find(re.findall(r"\w+", line.lower())))
        lines += Reservoir(most_lines, wanted).sample()
    write_lines(folder / "plain", lines)


def _set_weights(folder: Path, weights: list[str]) -> None:
    ini = MosesIni(folder / "model/moses.ini")
    ini.set_section("weight", weights)
    ini.save(folder / "moses.ini")


def _keep_tagged_lines(folder: Path) -> None:
    write_lines(folder / "input", filter(_TAG_OR_OPTION.search, read_lines(folder / "tagged")))


def _fill_in_untagged_lines(folder: Path, baseline: Path) -> None:
    translations = read_lines(folder / "translations")
    rows = read_parallel(folder / "tagged", baseline)
    write_lines(folder / "output", (next(translations) if _TAG_OR_OPTION.search(line) else bare for line, bare in rows))
