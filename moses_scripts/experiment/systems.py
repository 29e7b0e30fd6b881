"""Training, tuning and decoding every condition of an experiment."""

from functools import cached_property
from math import isclose
from pathlib import Path
from typing import NamedTuple

from moses_scripts.experiment.commands import MosesCommands
from moses_scripts.experiment.config import (
    BASELINE,
    CONDITIONS,
    CONFIGURED,
    GOLD,
    LEARNT,
    SPOTTED,
    TUNE,
    Condition,
    Config,
)
from moses_scripts.experiment.preparation import prepare
from moses_scripts.experiment.steps import Call, Steps, shell
from moses_scripts.experiment.xml_options import XML_FLAGS, restore_links
from mtconn.classifier.storage import DEFAULT_MODEL, load_model, model_file
from mtconn.io.lines import DATA, read_lines, read_parallel
from mtconn.io.outputs import write_lines, write_parallel
from mtconn.io.scratch import Reservoir
from mtconn.lexicon.labels import read_labels, write_labels
from mtconn.tagging.tagger import Tagger
from phrase_table_tools.binarising import binarise_model
from phrase_table_tools.moses_ini import MosesIni

# As many as people labelled for the paper.
GOLD_SAMPLE = 1195
LEARNT_MODEL = "learnt.mtconn"
_DEFAULT_TAGS = DATA / "tags.tsv"
# pt-plus needs only the connective of each translation, so a narrow search will do.
_QUICK_POP_LIMIT = 10


class TaggingModel(NamedTuple):
    """A model as the steps see it: `inputs` are the files and steps whose change makes its tags stale."""

    name: str
    file: Path
    inputs: list[Path]
    target_option: str
    needs_translation: bool = False

    @property
    def options(self) -> str:
        return shell(" --model {}", self.file) + self.target_option

    @property
    def rewriting_options(self) -> str:
        """Without --model, the tables get all the default tags, as a user's do."""
        return self.target_option if self.name == DEFAULT_MODEL else self.options


class Experiment:
    """Each method returns the folder of a step, after running that and what it needs."""

    def __init__(self, config: Config, moses: MosesCommands, steps: Steps) -> None:
        self.config = config
        self.steps = steps
        self._moses = moses
        self.prepared, self._corpus, self.held_out = prepare(steps, moses, config)

    def decoded(self, name: str, own_weights: bool) -> Path:
        """`output` and `alignment` for the held-out lines, under a system's own weights or the baseline's."""
        condition = CONDITIONS[name]
        system = self._system(name)
        text = self._input(condition)
        weights = self.tuned(name if own_weights else BASELINE)
        decoder = self._moses.decode("moses.ini", self.config.pop_limit)
        finish = []
        if condition.format == "xml":
            decoder += f" {XML_FLAGS}"
            finish.append(Call(restore_links))
        return self.steps.run(
            f"decode-{name}-tuned" if own_weights else f"decode-{name}",
            [system, weights, text],
            Call(with_weights, (system / "model/moses.ini", weights / "mert/moses.ini")),
            decoder + shell(" -alignment-output-file alignment < {} > output", text / "input"),
            *finish,
        )

    def tagger(self, name: str) -> TaggingModel:
        if name == LEARNT:
            return TaggingModel(LEARNT, self._learnt / LEARNT_MODEL, [self._learnt], target_option="")
        if name == CONFIGURED and not self.config.model:
            name = DEFAULT_MODEL
        file = self.config.model if self.config.model and name == CONFIGURED else model_file(name)
        lexicon = self.config.lexicon
        return TaggingModel(
            name,
            file,
            inputs=[file, _DEFAULT_TAGS, lexicon] if lexicon else [file, _DEFAULT_TAGS],
            target_option=shell(" --target {}", lexicon) if lexicon else "",
            needs_translation="translation" in load_model(file).classifier.needs,
        )

    def _system(self, name: str) -> Path:
        """`model/moses.ini`, with tables filtered to the held-out lines."""
        condition = CONDITIONS[name]
        if condition.rewrite:
            return self._rewritten(name, condition)
        if name != BASELINE and not condition.labels:
            return self._system(BASELINE)
        trained = self.trained(name)
        text = self._input(condition)
        command = self._moses.filter(trained / "model/moses.ini", text / "input")
        return self.steps.run(f"model-{name}", [trained, text], command)

    def _rewritten(self, name: str, condition: Condition) -> Path:
        baseline = self._system(BASELINE)
        weights = self.tuned(BASELINE)
        tagger = self.tagger(condition.tagger or CONFIGURED)
        command = shell("mtconn-rewrite moses.ini model --method {}", condition.rewrite)
        command += tagger.rewriting_options
        if condition.format == "lattice":
            command += " --lattice"
        weighting = Call(with_weights, (baseline / "model/moses.ini", weights / "mert/moses.ini"))
        return self.steps.run(f"model-{name}", [baseline, weights, *tagger.inputs], weighting, command)

    def trained(self, name: str) -> Path:
        condition = CONDITIONS[name]
        corpus = self._tagged_corpus(name, condition) if condition.labels else self._corpus
        files = corpus / "tagged" if condition.labels else corpus
        command = self._moses.train(files, self._language_model / "lm.bin", factored=condition.format == "factor")
        return self.steps.run(f"train-{name}", [corpus, self._language_model], command)

    def binarised(self) -> Path:
        """`moses.ini`, with the baseline's whole tables in a form that loads at once."""
        trained = self.trained(BASELINE)
        return self.steps.run("binarise", [trained], Call(_binarise, (trained / "model/moses.ini",)))

    def tuned(self, name: str) -> Path:
        """`mert/moses.ini`. A tagged system starts from the baseline's weights."""
        system = self._system(name)
        text = self._input(CONDITIONS[name])
        inputs = [system, text]
        first_weights = system / "model/moses.ini"
        if name != BASELINE:
            inputs.append(self.tuned(BASELINE))
            first_weights = self.tuned(BASELINE) / "mert/moses.ini"
        return self.steps.run(
            f"tune-{name}",
            inputs,
            Call(_tuning_lines, (text / "input", self.held_out)),
            Call(with_weights, (system / "model/moses.ini", first_weights)),
            self._moses.tune("moses.ini", "source", "target", self.config.tuning_rounds, self.config.pop_limit),
        )

    def tuning_failed(self, name: str) -> bool:
        """Whether tuning ended with the weights that it started from, as it found none that score better."""
        tuned = self.tuned(name)
        if not self.steps.has_run(tuned):
            return False
        before = _proportions(tuned / "moses.ini")
        after = _proportions(tuned / "mert/moses.ini")
        return all(isclose(before[weight], after.get(weight, 0), rel_tol=1e-3) for weight in before)

    def _input(self, condition: Condition) -> Path:
        """`input`: the held-out lines with every label, as in the paper. Routing applies the thresholds."""
        source = self.held_out / "source"
        if not condition.tagger:
            return self.steps.run("input-bare", [self.held_out], shell("cp {} input", source))
        tagger = self.tagger(condition.tagger)
        inputs = [self.held_out, *tagger.inputs]
        command = shell("mtconn-tag {} -o input --format {}", source, condition.format) + tagger.options
        # Learning has chosen thresholds already, on lines that it held out.
        if tagger.name != LEARNT:
            command += " --threshold 0"
        if tagger.needs_translation:
            baseline = self.decoded(BASELINE, own_weights=False)
            inputs.append(baseline)
            # Joined as under -print-alignment-info: words ||| links.
            join = shell("paste -d '|' {} /dev/null /dev/null {}", baseline / "output", baseline / "alignment")
            command = f"{join} > translations && {command} --translations translations"
        return self.steps.run(f"input-{tagger.name}-{condition.format}", inputs, command)

    def _tagged_corpus(self, name: str, condition: Condition) -> Path:
        tagger = self.tagger(condition.tagger or CONFIGURED)
        inputs = [self._corpus, *tagger.inputs]
        preparations: list[str | Call] = []
        command = f"mtconn-corpus {self._corpus_arguments} tagged" + tagger.options
        command += shell(" --format {} --jobs {}", condition.format, self.config.threads)
        if condition.labels == GOLD and self.config.gold_labels:
            inputs.append(self.config.gold_labels)
            command += shell(" --gold {}", self.config.gold_labels)
        elif condition.labels == GOLD:
            inputs.append(self._gold_sample)
            command += shell(" --gold {}", self._gold_sample / "sample.tsv")
        elif condition.labels == SPOTTED:
            command += " --spot"
        elif tagger.needs_translation:
            trained = self.trained(BASELINE)
            weights = self.tuned(BASELINE)
            inputs += [trained, weights]
            preparations = [
                Call(_lines_to_translate, (self._corpus / "source", tagger.file)),
                self._moses.filter(trained / "model/moses.ini", "needed"),
                Call(with_weights, (Path("model/moses.ini"), weights / "mert/moses.ini")),
            ]
            translator = self._moses.decode("moses.ini", _QUICK_POP_LIMIT) + " -print-alignment-info"
            command += shell(" --threshold 0 --translator {}", translator)
        else:
            command += " --threshold 0"
        return self.steps.run(f"corpus-{name}", inputs, *preparations, command)

    @property
    def _corpus_arguments(self) -> str:
        return shell("{} {} --alignment {}", *(self._corpus / name for name in ("source", "target", "alignment")))

    @cached_property
    def _gold_sample(self) -> Path:
        tagger = self.tagger(CONFIGURED)
        spot = f"mtconn-spot {self._corpus_arguments} -o spotted.tsv{tagger.target_option}"
        sample = Call(_sample_labels, (GOLD_SAMPLE, tagger.file))
        return self.steps.run("gold-sample", [self._corpus, *tagger.inputs], spot, sample)

    @cached_property
    def _learnt(self) -> Path:
        options = shell("--languages {} {} --jobs {}", *self.config.languages, self.config.threads)
        command = f"mtconn-learn {self._corpus_arguments} {options} -o {LEARNT_MODEL} --html report.html"
        inputs = [self._corpus]
        words = self.config.words
        if words:
            command += shell(" --words {}", words)
        if isinstance(words, Path):
            inputs.append(words)
        return self.steps.run("learn", inputs, command)

    @cached_property
    def _language_model(self) -> Path:
        return self.steps.run("language-model", [self._corpus], self._moses.language_model(self._corpus / "target"))


def with_weights(folder: Path, model: Path, tuned: Path) -> None:
    """Write `moses.ini`: one system's model with another's weights."""
    ini = MosesIni(folder / model)
    weights = ini.weights() | MosesIni(tuned).weights()
    ini.set_section("weight", [f"{name}= {' '.join(map(str, values))}" for name, values in weights.items()])
    ini.save(folder / "moses.ini")


def _proportions(moses_ini: Path) -> dict[tuple[str, int], float]:
    """Each weight that can be tuned, as a share of them all. Scaling them together changes no translation."""
    weights: dict[tuple[str, int], float] = {}
    for name, values in MosesIni(moses_ini).tunable_weights().items():
        weights |= {(name, place): value for place, value in enumerate(values)}
    total = sum(map(abs, weights.values())) or 1
    return {weight: value / total for weight, value in weights.items()}


def _binarise(folder: Path, moses_ini: Path) -> None:
    binarise_model(moses_ini, folder)


def _tuning_lines(folder: Path, text: Path, held_out: Path) -> None:
    rows = read_parallel(text, held_out / "target", held_out / "set")
    tuning = ((source, target) for source, target, set_name in rows if set_name == TUNE)
    write_parallel([folder / "source", folder / "target"], tuning)


def _lines_to_translate(folder: Path, source: Path, model: Path) -> None:
    write_lines(folder / "needed", filter(Tagger(model).has_candidate, read_lines(source)))


def _sample_labels(folder: Path, size: int, model: Path) -> None:
    """Spotted labels stand in for gold ones: a seeded sample of a model's connectives."""
    connectives = load_model(model).connectives
    rows = (row for row in read_labels(folder / "spotted.tsv") if row.sense and row.span.connective in connectives)
    write_labels(folder / "sample.tsv", Reservoir(size, rows).sample())
