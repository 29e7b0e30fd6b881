"""The model file: a zip of `model.json` and `weights.f32`. Loading one runs no code from it."""

import json
import zipfile
import zlib
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from mtconn.classifier.model import Model, Profile
from mtconn.errors import MtconnError, newer_format
from mtconn.features.groups import GROUPS
from mtconn.files.reading import StrPath, shipped_or_own
from mtconn.files.writing import write_file
from mtconn.text.connectives import GAP

FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 256 * 2**20
_FLOAT = "<f4"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, OverflowError),
    *(KeyError, IndexError, TypeError, ValueError, AttributeError),
)


def save_model(model: Model, path: StrPath) -> None:
    """Write a model. The same model always gives the same bytes."""
    order = [row for scope in model.rows.values() for row in scope.values()]
    header = {
        "format": "mtconn model",
        "version": FORMAT_VERSION,
        "language": model.language,
        "groups": model.groups,
        "senses": model.senses,
        "connectives": {name: asdict(profile) for name, profile in model.profiles.items()},
        "features": {scope: list(features) for scope, features in model.rows.items()},
    }
    members = {
        "model.json": json.dumps(header, ensure_ascii=False, separators=(",", ":")).encode(),
        "weights.f32": model.weights[order].astype(_FLOAT).tobytes(),
    }
    with write_file(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def model_file(name: StrPath) -> Path:
    """Where a shipped model, or the user's own, lies."""
    return shipped_or_own(name, "model", ".mtconn")


def load_model(name: StrPath) -> Model:
    """A shipped model by its name, or a model file."""
    path = model_file(name)
    with path.open("rb") as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                return _read(archive, path)
        except _DAMAGE as error:
            raise MtconnError(f"{path}: damaged, or no mtconn model; copy or train it again") from error


def _read(archive: zipfile.ZipFile, path: Path) -> Model:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise MtconnError(f"{path}: unpacks to more than 256 MiB; train it with fewer features")
    header = json.loads(_member(archive, "model.json"))
    if header["version"] > FORMAT_VERSION:
        raise newer_format(path, "model", header["version"], FORMAT_VERSION)
    if unknown := [group for group in header["groups"] if group not in GROUPS]:
        raise MtconnError(f"{path}: needs the feature group {unknown[0]!r}; upgrade mtconn")
    numbers = count()
    rows = {scope: dict(zip(names, numbers, strict=False)) for scope, names in header["features"].items()}
    senses = list(map(str, header["senses"]))
    weights = np.frombuffer(_member(archive, "weights.f32"), _FLOAT).reshape(next(numbers), 1 + len(senses))
    profiles = {name: _profile(fields, senses) for name, fields in header["connectives"].items()}
    named = all(part.strip() for name in profiles for part in name.split(GAP))
    if not (profiles and named and np.isfinite(weights).all()):
        raise ValueError("connectives without a name, or weights that are no numbers")
    return Model(str(header["language"]), tuple(header["groups"]), senses, profiles, rows, weights)


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    # A bounded read, since the size that an archive declares may be false.
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size)


def _profile(fields: dict[str, Any], senses: list[str]) -> Profile:
    profile = Profile(**fields)
    has_a_class = profile.senses or not profile.always_connective
    in_range = 0 <= profile.trust <= 1 and profile.threshold >= 0
    if not (has_a_class and in_range and set(profile.senses) <= set(senses)):
        raise ValueError("a connective's profile is inconsistent")
    return profile
