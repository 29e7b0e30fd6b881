"""The model file: a zip of `model.json` and the classifier's arrays. Loading one runs no code from it."""

import importlib
import json
import lzma
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

from mtconn.classifier.model import Model, senses_as_tags
from mtconn.classifier.protocol import Classifier
from mtconn.errors import MtconnError, newer_format
from mtconn.files.reading import DATA, StrPath, shipped_or_own
from mtconn.files.writing import write_file
from mtconn.spotting.lexicon import Lexicon, Translation
from mtconn.spotting.ratio_fit import RatioFit
from mtconn.text.connectives import GAP
from mtconn.text.tag_set import TagSet, default_tag_set

FORMAT_VERSION = 2
DEFAULT_MODEL = "eu"
FOLDER_MODEL = "model.mtconn"
_HEADER = "model.json"
# In MiB, unpacked. Within these limits, tagging with anything but an encoder takes under 512 MB.
_HEADER_LIMIT = 24
_ARRAY_LIMITS = {"linear": 96, "learnt": 96, "network": 16, "encoder": 1536}
_ARCHIVE_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError)
_CONTENT_DAMAGE = (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError)
# However short its name, a feature takes some 150 bytes in memory.
_MOST_FEATURES = 1_500_000


def save_model(model: Model, path: StrPath) -> None:
    """Write a model. The same model always gives the same bytes."""
    classifier, arrays = model.classifier.pack()
    header = {
        "format": "mtconn model",
        "version": FORMAT_VERSION,
        "tags": model.tag_set.senses,
        "thresholds": dict(model.thresholds),
        "lexicon": _packed_lexicon(model.lexicon) if model.lexicon else None,
        "ratios": model.ratios.ratios if model.ratios else None,
        "classifier": {"kind": model.classifier.kind, **classifier},
    }
    encoded = json.dumps(header, ensure_ascii=False, separators=(",", ":")).encode()
    _check_size(path, _HEADER, len(encoded), _HEADER_LIMIT)
    _check_size(path, "weights", sum(map(len, arrays.values())), _ARRAY_LIMITS[model.classifier.kind])
    _check_features(path, {_HEADER: encoded, **arrays})
    with write_file(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        for name, content in {_HEADER: encoded, **arrays}.items():
            # An encoder's weights hardly compress, and would take seconds to unpack.
            compression = zipfile.ZIP_STORED if name.endswith(".safetensors") else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(name), content, compression)


def model_file(name: StrPath) -> Path:
    """Where a model lies: a shipped one, the user's own, or the one that a folder was rewritten for."""
    folder = Path(name)
    is_shipped = (DATA / "models" / f"{str(name).lower()}.mtconn").is_file() and str(name) == folder.name
    if is_shipped or not folder.is_dir():
        return shipped_or_own(name, "model", ".mtconn")
    if (folder / FOLDER_MODEL).is_file():
        return folder / FOLDER_MODEL
    # A rewritten folder of format 1 holds no model, and knows the default tags.
    if (folder / "moses.ini").is_file() and (folder / "summary.md").is_file():
        return model_file(DEFAULT_MODEL)
    raise MtconnError(f"the folder {name} holds no mtconn model; give the one that mtconn-rewrite wrote")


def load_model(name: StrPath) -> Model:
    """A shipped model by its name, a model file, or the model of a rewritten folder."""
    path = model_file(name)
    with path.open("rb") as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                return _read(archive, path)
        except _ARCHIVE_DAMAGE + _CONTENT_DAMAGE as error:
            raise MtconnError(f"{path}: damaged, or no mtconn model; copy or train it again") from error


def _read(archive: zipfile.ZipFile, path: Path) -> Model:
    _check_size(path, _HEADER, archive.getinfo(_HEADER).file_size, _HEADER_LIMIT)
    header = _read_header(archive, path)
    if header["version"] > FORMAT_VERSION:
        raise newer_format(path, "model", header["version"], FORMAT_VERSION)
    if header["version"] == 1:
        return _read_format_1(archive, header, path)
    classifier = _read_classifier(archive, header["classifier"], path)
    senses = {}
    for connective, tags in header["tags"].items():
        senses[_checked_name(connective)] = {tag: tuple(map(str, own)) for tag, own in tags.items()}
    return Model(
        TagSet(classifier.language, senses),
        classifier,
        _checked_thresholds(header["thresholds"]),
        _unpacked_lexicon(header["lexicon"], classifier.language) if header["lexicon"] else None,
        RatioFit(header["ratios"]) if header["ratios"] else None,
    )


def _read_header(archive: zipfile.ZipFile, path: Path) -> Any:
    encoded = _member(archive, _HEADER)
    _check_features(path, {_HEADER: encoded})
    return json.loads(encoded)


def _read_format_1(archive: zipfile.ZipFile, header: dict[str, Any], path: Path) -> Model:
    """A linear classifier alone, with a threshold in each profile. Only English had a tag set."""
    classifier = _read_classifier(archive, header | {"kind": "linear"}, path)
    tag_set = default_tag_set() if classifier.language == "en" else senses_as_tags(classifier)
    thresholds = {name: profile.get("threshold", 0) for name, profile in header["connectives"].items()}
    return Model(tag_set, classifier, _checked_thresholds(thresholds))


def _read_classifier(archive: zipfile.ZipFile, header: dict[str, Any], path: Path) -> Classifier:
    kind = header["kind"]
    if kind not in _ARRAY_LIMITS:
        raise MtconnError(f"{path}: needs a classifier of the kind {kind!r}; upgrade mtconn")
    arrays = [member for member in archive.infolist() if member.filename != _HEADER]
    _check_size(path, "weights", sum(member.file_size for member in arrays), _ARRAY_LIMITS[kind])
    members = {member.filename: _member(archive, member.filename) for member in arrays}
    _check_features(path, members)
    try:
        classifier: Classifier = importlib.import_module(f"mtconn.classifier.{kind}").unpack(header, members)
    except NotImplementedError as missing:
        raise MtconnError(f"{path}: needs {missing}; upgrade mtconn") from None
    if not [_checked_name(connective) for connective in classifier.connectives]:
        raise ValueError("no connectives")
    senses_as_tags(classifier)  # raises ValueError for a sense that could not be written
    return classifier


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    # A bounded read, since the size that an archive declares may be false.
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size)


def _check_size(path: StrPath, part: str, size: int, limit: int) -> None:
    if size > limit * 2**20:
        raise MtconnError(f"{path}: more than {limit} MiB of {part}; train it with fewer features")


def _check_features(path: StrPath, members: dict[str, bytes]) -> None:
    """Count them before they are parsed: the header's by their commas, and those of a text file by its lines."""
    for name, content in members.items():
        is_listing = name == _HEADER or name.endswith(".txt")
        if is_listing and content.count(b"," if name == _HEADER else b"\n") > _MOST_FEATURES:
            raise MtconnError(f"{path}: more than {_MOST_FEATURES:,} features; train it with fewer")


def _checked_name(connective: str) -> str:
    if not all(part.strip() for part in connective.split(GAP)):
        raise ValueError("a connective without a name")
    return connective


def _checked_thresholds(thresholds: dict[str, float]) -> dict[str, float]:
    if not all(threshold >= 0 for threshold in thresholds.values()):
        raise ValueError("a threshold that is no probability")
    return thresholds


def _packed_lexicon(lexicon: Lexicon) -> dict[str, Any]:
    return {"language": lexicon.language, "translations": list(map(asdict, lexicon.translations))}


def _unpacked_lexicon(packed: dict[str, Any], source_language: str) -> Lexicon:
    translations = []
    for fields in packed["translations"]:
        forms, senses = tuple(fields["forms"]), tuple(fields["senses"])
        connective = _checked_name(fields["connective"])
        weak, inflects = bool(fields["weak"]), bool(fields.get("inflects"))
        translations.append(Translation(connective, forms, senses, weak, int(fields["count"]), inflects))
    lexicon = Lexicon(translations, str(packed["language"]), source_language)
    if not lexicon.tag_set.connectives and translations:
        raise ValueError("translations without senses")
    return lexicon
