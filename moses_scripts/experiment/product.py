"""`system/`: the one folder of an experiment that translates any text."""

import shutil
from pathlib import Path

from moses_scripts.experiment.commands import search_settings
from moses_scripts.experiment.config import BASELINE, CONDITIONS, CONFIGURED, LEARNT
from moses_scripts.experiment.steps import Call
from moses_scripts.experiment.systems import Experiment, with_weights
from phrase_table_tools.moses_ini import MosesIni

SYSTEM = "system"


def make_system(experiment: Experiment) -> Path:
    """The baseline's whole tables with their tuned weights, rewritten for the first condition's model that tags."""
    config, steps = experiment.config, experiment.steps
    trained, tuned, casing = experiment.trained(BASELINE), experiment.tuned(BASELINE), experiment.prepared
    inputs = [trained, tuned, casing]
    baseline = [
        Call(with_weights, (trained / "model/moses.ini", tuned / "mert/moses.ini")),
        Call(_add_settings, (casing, config.languages, config.pop_limit)),
    ]
    taggers = (CONDITIONS[name].tagger for name in config.conditions if name in CONDITIONS)
    name = next((tagger for tagger in taggers if tagger in (CONFIGURED, LEARNT, "eu")), None)
    if not name:
        return steps.run(SYSTEM, inputs, *baseline, Call(_gather_files, (False,)))
    untagged, tagger = steps.run("untagged", inputs, *baseline), experiment.tagger(name)
    rewrite = f"cd .. && mtconn-rewrite {untagged.name}/moses.ini {SYSTEM} --jobs {config.threads}"
    return steps.run(
        SYSTEM, [untagged, *tagger.inputs], rewrite + tagger.rewriting_options, Call(_gather_files, (True,))
    )


def _add_settings(folder: Path, casing: Path, languages: tuple[str, str], pop_limit: int) -> None:
    """Text is to be cased, and Moses is to search, as when the system was scored."""
    for side, language in zip(("source", "target"), languages, strict=True):
        shutil.copyfile(casing / f"casing.{side}", folder / f"truecase-model.{language}")
    ini = MosesIni(folder / "moses.ini")
    for section, value in search_settings(pop_limit).items():
        ini.set_section(section, [str(value)])
    ini.save(ini.path)


def _gather_files(folder: Path, is_rewritten: bool) -> None:
    """Copy in what other steps hold, so that the folder can be moved. Only a rewritten one notes where it was."""

    def gathered(value: str, _line: int) -> str:
        copy = folder / Path(value).name
        if not copy.exists():
            shutil.copyfile(value, copy)
        return str(copy) if is_rewritten else copy.name

    ini = MosesIni(folder / "moses.ini")
    ini.change_paths(gathered)
    ini.save(ini.path)
