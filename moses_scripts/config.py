"""An experiment's TOML file."""

import os
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from moses_scripts.conditions import CONDITIONS, ROUTED
from mtconn.errors import MtconnError, newer_format
from mtconn.files.reading import StrPath, read_lines

FORMAT_VERSION = 1
TUNE = "tune"
_DEFAULTS: dict[str, Any] = {
    "version": FORMAT_VERSION,
    "target": "fr",
    "work": "work",
    "conditions": [*CONDITIONS, ROUTED],
    "gold_labels": "",
    "threads": os.cpu_count() or 1,
    "tuning_rounds": 10,
    "pop_limit": 200,
    "train": {},
    "tune": {},
    "test": {},
}


@dataclass(frozen=True)
class Texts:
    """Parallel files, read one after another. `prepared` ones are tokenised and truecased already."""

    sources: list[Path]
    targets: list[Path]
    prepared: bool


@dataclass(frozen=True)
class Config:
    """`held_out` has the tuning set, first, and the test sets by name."""

    target: StrPath
    work: Path
    conditions: list[str]
    gold_labels: Path | None
    threads: int
    tuning_rounds: int
    pop_limit: int
    train: Texts
    held_out: dict[str, Texts]


def read_config(path: StrPath) -> Config:
    """Read and check a configuration. Its paths count from its own folder and may use $VARIABLES."""
    try:
        given = tomllib.loads("\n".join(read_lines(path)))
    except tomllib.TOMLDecodeError as error:
        raise MtconnError(f"{path}: {error}; mend the TOML") from None
    if isinstance(version := given.get("version"), int) and version > FORMAT_VERSION:
        raise newer_format(path, "experiment", version, FORMAT_VERSION)
    values = _checked(path, "", given, _DEFAULTS)
    conditions = [str(name).strip().lower() for name in values["conditions"]]
    if unknown := [name for name in conditions if name not in _DEFAULTS["conditions"]]:
        raise MtconnError(f"{path}: unknown condition {unknown[0]!r}; use {', '.join(_DEFAULTS['conditions'])}")
    if not values["test"] or not all(name.isidentifier() and name not in (TUNE, "train") for name in values["test"]):
        raise MtconnError(f"{path}: give each test set a table with a one-word name, such as [test.news]")
    work = _resolved(path, values["work"])
    if not all(character.isalnum() or character in "/._-+" for character in str(work)):
        raise MtconnError(f"{path}: Moses's scripts cannot work in {work}; set work to a path without spaces or signs")
    lexicon = _resolved(path, values["target"])
    held_out = {TUNE: values[TUNE]} | values["test"]
    return Config(
        target=lexicon if lexicon.is_file() else values["target"],
        work=work,
        conditions=list(dict.fromkeys(["baseline", *conditions])),
        gold_labels=_file(path, values["gold_labels"]) if values["gold_labels"] else None,
        threads=values["threads"],
        tuning_rounds=values["tuning_rounds"],
        pop_limit=values["pop_limit"],
        train=_texts(path, "train", values["train"]),
        held_out={name: _texts(path, name, table) for name, table in held_out.items()},
    )


def _checked(path: StrPath, where: str, given: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    given = {key.lower(): value for key, value in given.items()}
    for key, value in given.items():
        if key not in defaults:
            raise MtconnError(f"{path}: unknown key {key!r}{where}; use {', '.join(defaults)}")
        if isinstance(value, str) and isinstance(defaults[key], list):
            given[key] = [value]
        elif type(value) is not type(defaults[key]) or (type(value) is int and value < 1):
            kind = {int: "a number above 0", str: "in quotes", list: "a list", dict: "a table", bool: "true or false"}
            raise MtconnError(f"{path}: {key}{where} must be {kind[type(defaults[key])]}")
    return defaults | given


def _texts(path: StrPath, name: str, table: object) -> Texts:
    given = table if isinstance(table, dict) else {}
    values = _checked(path, f" in [{name}]", given, {"source": [], "target": [], "prepared": False})
    if not 0 < len(values["source"]) == len(values["target"]):
        raise MtconnError(f"{path}: [{name}] needs source and target, with equally many files")
    sources, targets = ([_file(path, file) for file in values[side]] for side in ("source", "target"))
    return Texts(sources, targets, values["prepared"])


def _file(path: StrPath, name: object) -> Path:
    if not (file := _resolved(path, name)).is_file():
        raise MtconnError(f"{path}: no file {file}; paths count from the configuration's folder")
    return file


def _resolved(path: StrPath, name: object) -> Path:
    return (Path(path).parent / Path(os.path.expandvars(str(name))).expanduser()).resolve()
