"""An experiment's TOML file, and the systems that it can ask for."""

import os
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from mtconn.classifier.model import Model
from mtconn.classifier.storage import load_model, model_file
from mtconn.errors import MtconnError, describe, newer_format
from mtconn.io.lines import StrPath, read_saved_lines, shipped_file
from mtconn.io.outputs import real_path
from mtconn.lexicon.lexicon import choose_lexicon
from mtconn.text.languages import LanguagePair, language_code

BASELINE = "baseline"
ROUTED = "routed"
# Two models that are no shipped ones: the configuration's, and the one learnt from the training corpus.
CONFIGURED = "model"
LEARNT = "learnt"
# Two sources of labels that are no models.
GOLD = "gold"
SPOTTED = "spotted"

FORMAT_VERSION = 2
TUNE = "tune"
_HELD_OUT_TEST = "held_out"
# An empty text stands for a default that depends on the other keys.
_DEFAULTS: dict[str, Any] = {
    "version": FORMAT_VERSION,
    "source": "",
    "target": "",
    "model": "",
    "words": "",
    "work": "work",
    "conditions": [],
    "gold_labels": "",
    "threads": os.cpu_count() or 1,
    "tuning_rounds": 10,
    "pop_limit": 200,
    "train": {},
    "tune": {},
    "test": {},
}
_TEXT_DEFAULTS: dict[str, Any] = {"source": [], "target": [], "prepared": False}
_KINDS = {int: "a number above 0", str: "in quotes", list: "a list", dict: "a table", bool: "true or false"}


class Condition(NamedTuple):
    """A system: how its tables are made, and which model tags its input.

    `labels` tags the corpus of a newly trained system: `gold`, `spotted` or a model.
    `rewrite` is a method for rewriting the baseline's tables. With neither, the baseline's tables are used.
    """

    title: str
    labels: str | None = None
    rewrite: str | None = None
    tagger: str | None = CONFIGURED
    format: str = "suffix"


CONDITIONS = {
    BASELINE: Condition("baseline", tagger=None),
    "paper": Condition("table rewritten, paper", rewrite="paper"),
    "reweight": Condition("table rewritten, reweight", rewrite="reweight"),
    "xml": Condition("XML options", format="xml"),
    "lattice": Condition("lattice", rewrite="reweight", format="lattice"),
    "gold": Condition("corpus, gold labels", labels=GOLD),
    "spotted": Condition("corpus, spotted labels", labels=SPOTTED),
    "eu": Condition("corpus, eu", labels="eu", tagger="eu"),
    "pt-full": Condition("corpus, pt-full", labels="pt-full", tagger="pt-full"),
    "pt-plus": Condition("corpus, pt-plus", labels="pt-plus", tagger="pt-plus"),
    "factored": Condition("factored corpus, {model}", labels=CONFIGURED, format="factor"),
    "corpus": Condition("corpus, {model}", labels=CONFIGURED),
    "learnt": Condition("table rewritten, learnt model", rewrite="reweight", tagger=LEARNT),
}
NAMES = (*CONDITIONS, ROUTED)

# What a configuration without `conditions` compares. Stored files rely on the first list: add nothing to it.
WITH_SHIPPED_MODELS = (
    *(BASELINE, "paper", "reweight", "xml", "lattice"),
    *("gold", "spotted", "eu", "pt-full", "pt-plus", "factored", ROUTED),
)
WITH_OWN_MODEL = (BASELINE, "reweight", ROUTED)
WITHOUT_MODEL = (BASELINE, "learnt")


@dataclass(frozen=True)
class Texts:
    """Parallel files, read one after another. `prepared` ones are tokenised and truecased already.

    Without `targets`, each source holds both sides, as TSV or TMX.
    """

    sources: list[Path]
    targets: list[Path]
    prepared: bool


@dataclass(frozen=True)
class Config:
    """`held_out` has the tuning set, first, and the test sets by name. None stands for lines of `train`.

    `lexicon` is None where no file translates between the `languages`, and `model` where the default is to tag.
    `words` are those that the learnt model is to try: a file, `all`, or None for the connectives.
    """

    languages: tuple[str, str]
    lexicon: Path | None
    model: Path | None
    words: Path | str | None
    work: Path
    conditions: list[str]
    gold_labels: Path | None
    threads: int
    tuning_rounds: int
    pop_limit: int
    train: Texts
    held_out: dict[str, Texts | None]

    @property
    def files(self) -> list[Path | None]:
        files = [self.lexicon, self.model, self.gold_labels, self.words if isinstance(self.words, Path) else None]
        for texts in filter(None, (self.train, *self.held_out.values())):
            files += [*texts.sources, *texts.targets]
        return files

    @property
    def uses_shipped_tags(self) -> bool:
        """Whether only the shipped English models tag, which leave nearly every line as it is."""
        return self.languages[0] == "en" and bool(self.lexicon) and not self.model and LEARNT not in self.conditions


def read_config(path: StrPath) -> Config:
    """Read and check a configuration. Its paths count from its own folder and may use $VARIABLES."""
    try:
        given = tomllib.loads("\n".join(read_saved_lines(path)))
    except (ValueError, RecursionError) as error:
        raise MtconnError(f"{describe(path)}: {error}; mend the TOML") from None
    version = given.get("version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise newer_format(path, "experiment", version, FORMAT_VERSION)
    try:
        return _config(_checked(given, _DEFAULTS), Path(path).parent)
    except MtconnError as error:
        raise MtconnError(f"{describe(path)}: {error}") from None


def _config(values: dict[str, Any], folder: Path) -> Config:
    names = values["test"]
    if not all(name.isidentifier() and name not in (TUNE, "train") for name in names):
        raise MtconnError("give each test set a table with a one-word name, such as [test.news]")
    work = _resolved(folder, values["work"])
    if not all(character.isalnum() or character in "/._-+" for character in str(work)):
        raise MtconnError(f"Moses's scripts cannot work in {work}; set work to a path without spaces or signs")
    model_path = _model_file(folder, values["model"]) if values["model"] else None
    model = load_model(model_path) if model_path else None
    languages, lexicon = _languages(values, folder, model)
    held_out: dict[str, Texts | None] = {TUNE: _texts(folder, TUNE, values[TUNE]) if values[TUNE] else None}
    held_out |= {name: _texts(folder, name, table) for name, table in names.items()}
    if not names:
        held_out[_HELD_OUT_TEST] = None
    return Config(
        languages=languages,
        lexicon=lexicon,
        model=model_path,
        words=_words(folder, values["words"]),
        work=work,
        conditions=_conditions(values["conditions"], languages, lexicon, model),
        gold_labels=_file(folder, values["gold_labels"]) if values["gold_labels"] else None,
        threads=values["threads"],
        tuning_rounds=values["tuning_rounds"],
        pop_limit=values["pop_limit"],
        train=_texts(folder, "train", values["train"]),
        held_out=held_out,
    )


def _languages(values: dict[str, Any], folder: Path, model: Model | None) -> tuple[tuple[str, str], Path | None]:
    """The source and target language, and the lexicon file between them. A model's own lexicon needs no file."""
    source = language_code(values["source"]) or (model.language if model else None)
    if values["source"] and not language_code(values["source"]):
        raise MtconnError(f"source is {values['source']!r}; give a language code here, and the files under [train]")
    if model and model.language != source:
        raise MtconnError(f"the model reads {model.language}, but source is {source}; change one of them")
    own = model.lexicon if model else None
    file = _resolved(folder, values["target"])
    names_a_file = values["target"] and (file.is_file() or not language_code(values["target"]))
    target = file if names_a_file else values["target"]
    if not target and not own and source not in (None, "en"):
        raise MtconnError(f"source is {source}; give the target language too")
    lexicon = choose_lexicon(target or None, LanguagePair(source), own)
    languages = lexicon.source_language, lexicon.languages.target or lexicon.source_language
    if names_a_file:
        return languages, file
    is_shipped = lexicon and not (own and own.translations == lexicon.translations)
    return languages, shipped_file(languages[1], "lexicon") if is_shipped else None


def _conditions(
    given: list[object], languages: tuple[str, str], lexicon: Path | None, model: Model | None
) -> list[str]:
    """The conditions to run, the baseline first. One that cannot run is refused now, and not after hours."""
    has_shipped_models = languages[0] == "en" and lexicon is not None
    names = [str(name).strip().lower() for name in given]
    if not names and model:
        names = list(WITH_OWN_MODEL)
    elif not names:
        names = list(WITH_SHIPPED_MODELS if has_shipped_models else WITHOUT_MODEL)
    pair = "-".join(languages)
    has_own_lexicon = bool(model and model.lexicon and model.lexicon.languages.target in (None, languages[1]))
    for name in names:
        if name not in NAMES:
            raise MtconnError(f"unknown condition {name!r}; use {', '.join(NAMES)}")
        if name in (BASELINE, LEARNT, ROUTED):
            continue
        condition = CONDITIONS[name]
        tags_with_own_model = condition.tagger == CONFIGURED and model
        if not tags_with_own_model and not has_shipped_models:
            raise MtconnError(f"no shipped model and lexicon serve {name} for {pair}; use the condition learnt")
        if not lexicon and (not has_own_lexicon or condition.labels in (GOLD, SPOTTED)):
            raise MtconnError(f"{name} needs a lexicon for {pair}; give its file as target, or use learnt")
    return list(dict.fromkeys([BASELINE, *names]))


def _checked(given: dict[str, Any], defaults: dict[str, Any], where: str = "") -> dict[str, Any]:
    values = dict(defaults)
    for spelling, value in given.items():
        key = spelling.lower()
        if key not in defaults:
            raise MtconnError(f"unknown key {key!r}{where}; use {', '.join(defaults)}")
        kind = type(defaults[key])
        if kind is list and isinstance(value, str):
            value = [value]
        if type(value) is not kind or (kind is int and value < 1):
            raise MtconnError(f"{key}{where} must be {_KINDS[kind]}")
        # An empty list of conditions asks for the baseline alone.
        values[key] = [BASELINE] if key == "conditions" and not value else value
    return values


def _texts(folder: Path, name: str, table: object) -> Texts:
    values = _checked(table if isinstance(table, dict) else {}, _TEXT_DEFAULTS, f" in [{name}]")
    if not values["source"] or len(values["target"]) not in (0, len(values["source"])):
        raise MtconnError(f"[{name}] needs source and target, with equally many files, or a TSV or TMX source alone")
    sources = [_file(folder, file) for file in values["source"]]
    targets = [_file(folder, file) for file in values["target"]]
    return Texts(sources, targets, values["prepared"])


def _model_file(folder: Path, name: str) -> Path:
    """A shipped model by its name, or else a file or a rewritten folder beside the configuration."""
    return shipped_file(name, "model") or model_file(_resolved(folder, name))


def _words(folder: Path, name: str) -> Path | str | None:
    if name.lower() == "all":
        return "all"
    return _file(folder, name) if name else None


def _file(folder: Path, name: object) -> Path:
    file = _resolved(folder, name)
    if not file.is_file():
        raise MtconnError(f"no file {file}; paths count from the configuration's folder")
    return file


def _resolved(folder: Path, name: object) -> Path:
    if "\0" in str(name):
        raise MtconnError(f"{name!r} is no path; remove its NUL")
    return real_path(folder / os.path.expanduser(os.path.expandvars(str(name))))  # noqa: PTH111 - Path's would raise
