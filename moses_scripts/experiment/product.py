"""`system/`: the one folder of an experiment that translates any text."""

import shutil
from pathlib import Path

from moses_scripts.experiment.commands import search_settings
from moses_scripts.experiment.config import BASELINE, CONDITIONS, CONFIGURED, LEARNT
from moses_scripts.experiment.preparation import SIDES
from moses_scripts.experiment.steps import Call, shell
from moses_scripts.experiment.systems import Experiment, with_weights
from mtconn.classifier.storage import DEFAULT_MODEL
from mtconn.text.conventions import Conventions
from phrase_table_tools.binarising import can_binarise
from phrase_table_tools.folder import FolderRecord, share
from phrase_table_tools.moses_ini import BINARY_SUFFIXES, MosesIni

SYSTEM = "system"
_UNTUNED = "# These are Moses's default weights: tuning found none that score better."


def make_system(experiment: Experiment) -> Path:
    """The baseline's whole tables with their tuned weights, rewritten for the first condition's model that tags.

    Where Moses has the tools, the tables are binarised, and the tags go into an overlay.
    """
    config = experiment.config
    steps = experiment.steps
    text_model = experiment.trained(BASELINE) / "model"
    is_binarised = can_binarise()
    tables = experiment.binarised() if is_binarised else experiment.trained(BASELINE)
    model = tables if is_binarised else text_model
    tuned = experiment.tuned(BASELINE)
    inputs = [tables, tuned, experiment.prepared]
    actions = [
        Call(with_weights, (model / "moses.ini", tuned / "mert/moses.ini")),
        Call(_add_settings, (experiment.prepared, config.languages, config.pop_limit)),
    ]
    if experiment.tuning_failed(BASELINE):
        actions.append(Call(_note_default_weights))

    name = _first_tagger(config.conditions)
    if not name:
        if is_binarised:
            actions.append(Call(_record_preparation, (text_model / "moses.ini",)))
        return steps.run(SYSTEM, inputs, *actions, Call(_gather_files))

    untagged = steps.run("untagged", inputs, *actions)
    tagger = experiment.tagger(name)
    rewrite = f"cd .. && mtconn-rewrite {untagged.name}/moses.ini {SYSTEM} --jobs {config.threads}"
    rewrite += tagger.rewriting_options
    if is_binarised:
        rewrite += shell(" --text-tables {} --binarise", text_model / "moses.ini")
    return steps.run(SYSTEM, [untagged, *tagger.inputs], rewrite, Call(_gather_files))


def _first_tagger(conditions: list[str]) -> str | None:
    """The paper's other models are passed over, as one of them needs a translation before it can tag."""
    taggers = (CONDITIONS[name].tagger for name in conditions if name in CONDITIONS)
    return next((tagger for tagger in taggers if tagger in (CONFIGURED, LEARNT, DEFAULT_MODEL)), None)


def _add_settings(folder: Path, casing: Path, languages: tuple[str, str], pop_limit: int) -> None:
    """Text is to be cased, and Moses is to search, as when the system was scored."""
    for side, language in zip(SIDES, languages, strict=True):
        shutil.copyfile(casing / f"casing.{side}", folder / f"truecase-model.{language}")
    ini = MosesIni(folder / "moses.ini")
    for section, value in search_settings(pop_limit).items():
        ini.set_section(section, [str(value)])
    for feature in ini.features:
        # Otherwise Moses reads these files whole before its first sentence.
        if feature.kind in ("ProbingPT", "KENLM"):
            feature.options["load"] = "lazy"
    ini.save(ini.path)


def _note_default_weights(folder: Path) -> None:
    ini = MosesIni(folder / "moses.ini")
    ini.prepend([_UNTUNED])
    ini.save(ini.path)


def _record_preparation(folder: Path, text_ini: Path) -> None:
    """A binary table cannot be read, so its text lies beside it to show its languages and its tokens."""
    ini = MosesIni(text_ini)
    (table,) = [ini.file_of(feature) for feature in ini.features if feature.kind == "PhraseDictionaryMemory"]
    share(table, folder / table.name)
    Conventions.of_tables([table]).save(folder)


def _gather_files(folder: Path) -> None:
    """Bring in the files that other steps hold, so that the folder can be moved."""
    record = FolderRecord.load(folder)

    def gathered(value: str, _line: int) -> str:
        name = Path(value).name
        # Moses adds a suffix to the path of a compact table.
        for suffix in ("", *BINARY_SUFFIXES):
            original = Path(value + suffix)
            if original.exists() and not (folder / original.name).exists():
                share(original, folder / original.name)
        # A rewritten folder notes where it was written, so even its absolute paths can follow a move.
        return str(folder / name) if record else name

    ini = MosesIni(folder / "moses.ini")
    ini.change_paths(gathered)
    ini.save(ini.path)
    if record:
        record.note_files(folder)
        record.save(folder)
