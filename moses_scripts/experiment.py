"""Training, tuning and decoding every condition of an experiment."""

import random
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from moses_scripts.conditions import CONDITIONS, Condition
from moses_scripts.config import TUNE, Config
from moses_scripts.moses import Moses
from moses_scripts.preparation import prepare
from moses_scripts.steps import Call, Steps, shell
from mtconn.classifier.recipes import RECIPES
from mtconn.classifier.storage import model_file
from mtconn.files.reading import read_lines, read_parallel
from mtconn.files.writing import write_lines, write_parallel
from mtconn.spotting.labels import LabelRow, read_labels, write_labels
from mtconn.spotting.lexicon import lexicon_file, load_lexicon
from mtconn.tagging.tagger import Tagger
from phrase_table_tools.moses_ini import MosesIni

# As many as people labelled for the paper.
GOLD_SAMPLE = 1195
# pt-plus needs only the connective of each translation, so a narrow search will do.
_QUICK_POP_LIMIT = 10


class Experiment:
    """Each method returns the folder of a step, after running that and what it needs."""

    def __init__(self, config: Config, moses: Moses, steps: Steps) -> None:
        self.config, self.steps, self._moses = config, steps, moses
        self.lexicon = lexicon_file(config.target)
        self._corpus, self.held_out = prepare(steps, moses, config, load_lexicon(config.target).language)

    def decoded(self, name: str, own_weights: bool) -> Path:
        """`output` and `alignment` for the held-out lines, under a system's own weights or the baseline's."""
        condition = CONDITIONS[name]
        model, text = self._model(name), self._input(condition.tagger, condition.format)
        weights = self._tuned(name if own_weights else "baseline")
        flags = " -xml-input exclusive" if condition.format == "xml" else ""
        decoder = self._moses.decode("moses.ini", self.config.pop_limit) + flags
        return self.steps.run(
            f"decode-{name}{'-tuned' if own_weights else ''}",
            [model, weights, text],
            Call(with_weights, (model / "model/moses.ini", weights / "mert/moses.ini")),
            decoder + shell(" -alignment-output-file alignment < {} > output", text / "input"),
        )

    def _model(self, name: str) -> Path:
        """`model/moses.ini`, with tables filtered to the held-out lines."""
        condition = CONDITIONS[name]
        if condition.rewrite:
            baseline, weights = self._model("baseline"), self._tuned("baseline")
            return self.steps.run(
                f"model-{name}",
                [baseline, weights, self.lexicon],
                Call(with_weights, (baseline / "model/moses.ini", weights / "mert/moses.ini")),
                shell("mtconn-rewrite moses.ini model --method {} --target {}", condition.rewrite, self.lexicon)
                + " --lattice" * (condition.format == "lattice"),
            )
        if name != "baseline" and not condition.labels:
            return self._model("baseline")
        trained, text = self._trained(name), self._input(condition.tagger, condition.format)
        return self.steps.run(
            f"model-{name}", [trained, text], self._moses.filter(trained / "model/moses.ini", text / "input")
        )

    def _trained(self, name: str) -> Path:
        condition = CONDITIONS[name]
        corpus = self._tagged_corpus(name, condition) if condition.labels else self._corpus
        files = corpus / "tagged" if condition.labels else corpus
        command = self._moses.train(files, self._language_model / "lm.bin", factored=condition.format == "factor")
        return self.steps.run(f"train-{name}", [corpus, self._language_model], command)

    def _tuned(self, name: str) -> Path:
        """`mert/moses.ini`. A tagged system starts from the baseline's weights."""
        condition = CONDITIONS[name]
        model, text = self._model(name), self._input(condition.tagger, condition.format)
        start = [] if name == "baseline" else [self._tuned("baseline")]
        first_weights = start[0] / "mert/moses.ini" if start else model / "model/moses.ini"
        return self.steps.run(
            f"tune-{name}",
            [model, text, *start],
            Call(_tuning_lines, (text / "input", self.held_out)),
            Call(with_weights, (model / "model/moses.ini", first_weights)),
            self._moses.tune("moses.ini", "source", "target", self.config.tuning_rounds, self.config.pop_limit),
        )

    def _input(self, tagger: str | None, form: str) -> Path:
        """`input`: the held-out lines with every label, as in the paper. Routing applies the thresholds."""
        source = self.held_out / "source"
        if not tagger:
            return self.steps.run("input-bare", [self.held_out], shell("cp {} input", source))
        inputs = [self.held_out, model_file(tagger), self.lexicon]
        command = shell(
            "mtconn-tag {} -o input --model {} --format {} --target {} --threshold 0",
            source,
            tagger,
            form,
            self.lexicon,
        )
        if tagger == "pt-plus":
            inputs.append(baseline := self.decoded("baseline", own_weights=False))
            # Joined as under -print-alignment-info: words ||| links.
            join = shell("paste -d '|' {} /dev/null /dev/null {}", baseline / "output", baseline / "alignment")
            command = f"{join} > translations && {command} --translations translations"
        return self.steps.run(f"input-{tagger}-{form}", inputs, command)

    def _tagged_corpus(self, name: str, condition: Condition) -> Path:
        inputs = [self._corpus, self.lexicon]
        actions: list[str | Call] = []
        if condition.labels == "gold":
            inputs.append(gold := self.config.gold_labels or self._gold_sample())
            labels = shell("--gold {}", gold if self.config.gold_labels else gold / "sample.tsv")
        elif condition.labels == "spotted":
            labels = "--spot"
        else:
            inputs.append(model_file(str(condition.labels)))
            labels = shell("--model {} --threshold 0", condition.labels)
        if condition.labels == "pt-plus":
            inputs += [trained := self._trained("baseline"), weights := self._tuned("baseline")]
            actions = [
                Call(_lines_to_translate, (self._corpus / "source",)),
                self._moses.filter(trained / "model/moses.ini", "needed"),
                Call(with_weights, (Path("model/moses.ini"), weights / "mert/moses.ini")),
            ]
            labels += shell(
                " --translator {}", f"{self._moses.decode('moses.ini', _QUICK_POP_LIMIT)} -print-alignment-info"
            )
        command = shell(
            "mtconn-corpus {} {} tagged --alignment {} --format {} --target {} --jobs {} ",
            *(self._corpus / file for file in ("source", "target", "alignment")),
            *(condition.format, self.lexicon, self.config.threads),
        )
        return self.steps.run(f"corpus-{name}", inputs, *actions, command + labels)

    def _gold_sample(self) -> Path:
        files = (self._corpus / name for name in ("source", "target", "alignment"))
        spot = shell("mtconn-spot {} {} --alignment {} --target {} -o spotted.tsv", *files, self.lexicon)
        return self.steps.run("gold-sample", [self._corpus, self.lexicon], spot, Call(_sample_labels, (GOLD_SAMPLE,)))

    @cached_property
    def _language_model(self) -> Path:
        return self.steps.run("language-model", [self._corpus], self._moses.language_model(self._corpus / "target"))


def with_weights(folder: Path, model: Path, tuned: Path) -> None:
    """Write `moses.ini`: one system's model with another's weights."""
    ini = MosesIni(folder / model)
    weights = ini.weights() | MosesIni(tuned).weights()
    ini.set_section("weight", [f"{name}= {' '.join(map(str, values))}" for name, values in weights.items()])
    ini.save(folder / "moses.ini")


def _tuning_lines(folder: Path, text: Path, held_out: Path) -> None:
    rows = read_parallel(text, held_out / "target", held_out / "set")
    write_parallel([folder / "source", folder / "target"], (row[:2] for row in rows if row[2] == TUNE))


def _lines_to_translate(folder: Path, source: Path) -> None:
    write_lines(folder / "needed", filter(Tagger("pt-plus").has_candidate, read_lines(source)))


def _sample_labels(folder: Path, size: int) -> None:
    """Spotted labels stand in for gold ones: a seeded sample of the default model's connectives."""

    def eligible() -> Iterator[LabelRow]:
        rows = read_labels(folder / "spotted.tsv")
        return (row for row in rows if row.sense and row.span.connective in RECIPES["eu"].connectives)

    total = sum(1 for _ in eligible())
    chosen = set(random.Random(0).sample(range(total), min(size, total)))
    write_labels(folder / "sample.tsv", (row for index, row in enumerate(eligible()) if index in chosen))
