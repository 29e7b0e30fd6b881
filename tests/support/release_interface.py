"""What users can depend on, as data. Run as a script in a release's fixture folder, it prints that release's record."""

import dataclasses
import inspect
import json
import os
import pkgutil
import re
import shutil
import signal
import sys
import tempfile
import tomllib
from collections.abc import Mapping
from pathlib import Path
from unittest import mock

import moses_scripts
import mtconn
import phrase_table_tools

PACKAGES = (mtconn, phrase_table_tools, moses_scripts)
PROJECT = Path(mtconn.__file__).parent.parent / "pyproject.toml"
SCRIPTS = tomllib.loads(PROJECT.read_text())["project"]["scripts"]
# The other members of the public classes take or return types that are internal.
MEMBERS = [
    *(f"mtconn:Tagger.{name}" for name in ("tag", "label", "label_all", "has_candidate")),
    *(f"mtconn:Tagger.{name}" for name in ("language", "connectives", "needs_translation")),
    *(f"mtconn:Training.{name}" for name in ("save", "report", "write_sentences")),
]
EVERY = "*"
COMPARED = "--source input.en --reference reference.fr baseline.fr output.fr"
TREEBANK = "gold --text raw --splits splits.tsv"
# Every command that writes JSON, on the files of the fixture folder.
JSON_COMMANDS = [
    "mtconn-tag input.en --model model.mtconn --format jsonl",
    "mtconn-tag input.en --model model.mtconn --format jsonl --raw",
    "mtconn-route input.en --model model.mtconn --baseline cat --tagged cat -o routed --log -",
    f"mtconn-eval {COMPARED} --json",
    f"mtconn-tune {COMPARED} -o tuned.tsv --test input.en reference.fr baseline.fr output.fr --json",
    "mtconn-delta score judged.csv --key judging-key.tsv --json",
    "mtconn-train training.tsv --features connective,neighbours --folds 2 --ablate --json",
    f"mtconn-project study projection.jsonl {TREEBANK} --json",
    f"mtconn-project evaluate projection.jsonl {TREEBANK} --folds 2 --features connective --json",
]


def output_of(command_line):
    """A command's standard output. It runs in this process, which saves a second each time."""
    name, *arguments = command_line.split()
    main = pkgutil.resolve_name(SCRIPTS[name])
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output, mock.patch("sys.argv", [name, *arguments]):
        standard_output, on_interrupt = os.dup(1), signal.getsignal(signal.SIGINT)
        os.dup2(output.fileno(), 1)
        try:
            with mock.patch("sys.stdout", output):
                status = main()
        except SystemExit as ending:
            status = ending.code
        finally:
            os.dup2(standard_output, 1)
            os.close(standard_output)
            signal.signal(signal.SIGINT, on_interrupt)
        assert not status, command_line
        output.seek(0)
        return output.read()


def json_of(command_line):
    """A report, or the first line of a stream of JSON lines."""
    return json.JSONDecoder().raw_decode(output_of(command_line))[0]


def options_of(command):
    """The flags in a command's help, and the choices of each, as `--format=xml`."""
    text = output_of(f"{command} --help").partition("\nexample:")[0]
    options = set()
    for heading in re.findall(r"^  (-\S.*?)(?:  |$)", text, re.MULTILINE):
        flags = re.findall(r"(?<!\S)--?[a-z][a-z-]*", heading)
        options.update(flags)
        if choices := re.search(r"\{(.*?)\}", heading):
            options.update(f"{flags[-1]}={choice}" for choice in choices[1].split(","))
    return sorted(options)


def signature_of(function):
    """The parameters that can be given by position, in order; those that must be given; and the defaults."""
    positional, required, defaults = [], [], {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            positional.append(name)
        if parameter.default is parameter.empty:
            required.append(name)
        else:
            defaults[name] = json.loads(json.dumps(parameter.default, default=lambda value: type(value).__name__))
    return {"positional": positional, "required": required, "defaults": defaults}


def results():
    """What each public function returns, from the files of the fixture folder."""
    comparison = mtconn.Comparison("input.en", "reference.fr", ["baseline.fr", "output.fr"])
    labels = mtconn.LabelledCorpus(["training.tsv"])
    recipe = dataclasses.replace(mtconn.RECIPES["eu"], groups=("connective", "neighbours"))
    gold = mtconn.LabelledCorpus(["gold"], "pdtb3", "raw", splits="splits.tsv")
    bitext = mtconn.Bitext("input.en", "reference.fr")
    chinese = mtconn.Bitext("corpus.en", "corpus.zh", "corpus.links")
    return {
        "RECIPES": mtconn.RECIPES,
        "Tagger.label": mtconn.Tagger().label("since it rained , we left ."),
        "evaluate": mtconn.evaluate(comparison),
        "tune": mtconn.tune(comparison, "tuned.tsv", test=comparison),
        "score_judging_sheets": mtconn.score_judging_sheets(["judged.csv"], "judging-key.tsv"),
        "Training.report": mtconn.Training(labels, recipe).report(folds=2, ablate=True),
        "score_model": mtconn.score_model("model.mtconn", labels),
        "spot_corpus": mtconn.spot_corpus(bitext, "spotted.tsv"),
        "build_corpus": mtconn.build_corpus(bitext, "built"),
        "project_labels": mtconn.project_labels(chinese, "projected.jsonl"),
        "study_projection": mtconn.study_projection("projection.jsonl", gold),
        "evaluate_projection": mtconn.evaluate_projection("projection.jsonl", gold, groups=("connective",), folds=2),
        "rewrite_table": phrase_table_tools.rewrite_table("model/phrase-table", "table"),
        "rewrite_model": phrase_table_tools.rewrite_model("model/moses.ini", "rewritten-again"),
    }


def paths_in(value, keys_are_names=False):
    """Every way down through a result, such as `systems.*.name`. A dictionary's keys count as data by default."""
    if dataclasses.is_dataclass(value):
        parts = [(field.name, getattr(value, field.name)) for field in dataclasses.fields(value)]
    elif hasattr(value, "_asdict"):
        parts = list(value._asdict().items())
    elif isinstance(value, Mapping):
        parts = [(key if keys_are_names else EVERY, item) for key, item in value.items()]
    elif isinstance(value, list | tuple):
        parts = [(EVERY, item) for item in value]
    else:
        return set()
    paths = set()
    for name, part in parts:
        if name != EVERY and not name.startswith("_"):
            paths.add(name)
        paths.update(f"{name}.{rest}" for rest in paths_in(part, keys_are_names))
    return paths


def reaches(value, path):
    """Whether a path of `paths_in` leads anywhere in a result, or in its JSON."""
    if not path:
        return True
    step, _, rest = path.partition(".")
    if step == EVERY:
        items = value.values() if isinstance(value, Mapping) else value or ()
        return any(reaches(item, rest) for item in items)
    if isinstance(value, Mapping):
        return step in value and reaches(value[step], rest)
    return hasattr(value, step) and reaches(getattr(value, step), rest)


def _record():
    names = {}
    exported = [f"{package.__name__}:{name}" for package in PACKAGES for name in package.__all__]
    for name in [*exported, *MEMBERS]:
        value = pkgutil.resolve_name(name)
        names[name] = signature_of(value) if callable(value) and value is not mtconn.MtconnError else None
    actions = ["mtconn-delta sample", "mtconn-delta score"]
    actions += [f"mtconn-project {action}" for action in ("label", "study", "train", "evaluate")]
    fields = {name: sorted(paths_in(result)) for name, result in results().items()}
    # A report's JSON has the fields of its dataclass.
    reports = ["evaluate", "tune", "score_judging_sheets", "Training.report", "study_projection", "evaluate_projection"]
    keys = {}
    for command in JSON_COMMANDS:
        if command.endswith("--json"):
            keys[command] = fields[reports.pop(0)]
        else:
            keys[command] = sorted(path for path in paths_in(json_of(command), True) if "probabilities." not in path)
    options = {command: options_of(command) for command in [*SCRIPTS, *actions]}
    return {"names": names, "options": options, "fields": fields, "json": keys}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(shutil.copytree(".", folder, dirs_exist_ok=True))
        record = _record()
    sections = []
    for section, entries in record.items():
        rows = [f"    {json.dumps(name)}: {json.dumps(value)}" for name, value in entries.items()]
        sections.append(f'  "{section}": {{\n' + ",\n".join(rows) + "\n  }")
    sys.stdout.write("{\n" + ",\n".join(sections) + "\n}\n")
