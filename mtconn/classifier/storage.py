"""The model file: a zip of `model.json` and the classifier's arrays. Loading one runs no code from it."""

import importlib
import json
import lzma
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path

from mtconn.classifier.migrations import Header, Members, migrated
from mtconn.classifier.model import Classifier, Model
from mtconn.errors import MtconnError, newer_format
from mtconn.io.lines import StrPath, is_path, shipped_file, shipped_or_own
from mtconn.io.outputs import write_file
from mtconn.lexicon.house_rules import HouseRule
from mtconn.lexicon.lexicon import Lexicon, Translation
from mtconn.text.connectives import GAP
from mtconn.text.languages import LanguagePair
from mtconn.text.tags import NOT_CONNECTIVE, TagSet, framed_tag_set

# Version 4 adds house rules, and thresholds for single tags.
FORMAT_VERSION = 4
# The model of plain `mtconn-tag`.
DEFAULT_MODEL = "eu"
# That of `mtconn-rewrite`.
FRAMED_MODEL = "en"
FOLDER_MODEL = "model.mtconn"
_HEADER = "model.json"
# In MiB, unpacked. Within these limits, tagging with anything but an encoder takes under 512 MB.
_HEADER_LIMIT = 24
_ARRAY_LIMITS = {"linear": 96, "learnt": 96, "network": 16, "encoder": 1536}
_ARCHIVE_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError)
_CONTENT_DAMAGE = (ModuleNotFoundError, KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError)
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
        "rules": model.rules,
        "classifier": {"kind": model.classifier.kind, **classifier},
    }
    encoded = json.dumps(header, ensure_ascii=False, separators=(",", ":")).encode()
    _check_size(path, _HEADER, len(encoded), _HEADER_LIMIT)
    array_bytes = sum(map(len, arrays.values()))
    _check_size(path, "weights", array_bytes, _ARRAY_LIMITS[model.classifier.kind])
    members = {_HEADER: encoded, **arrays}
    _check_features(path, members)
    with write_file(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            # An encoder's weights hardly compress, and would take seconds to unpack.
            compression = zipfile.ZIP_STORED if name.endswith(".safetensors") else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(name), content, compression)


def model_file(name: StrPath) -> Path:
    """Where a model lies: a shipped one, the user's own, or the one that a folder was rewritten for."""
    if not is_path(name):
        raise MtconnError(f"model is {name!r}; give a shipped model's name, a model file or a rewritten folder")
    if shipped_file(name, "model") or not Path(name).is_dir():
        return shipped_or_own(name, "model")
    if file := model_of_folder(Path(name)):
        return file
    raise MtconnError(f"the folder {name} holds no mtconn model; give the one that mtconn-rewrite wrote")


def default_model_for(lexicon: Lexicon) -> str:
    """The shipped English model for a lexicon: the one with frames, if the lexicon weighs any of its tags."""
    framed = framed_tag_set()
    return DEFAULT_MODEL if lexicon.weighted(framed).isdisjoint(framed.pairs) else FRAMED_MODEL


def model_of_folder(folder: Path) -> Path | None:
    if (folder / FOLDER_MODEL).is_file():
        return folder / FOLDER_MODEL
    # A rewritten folder of format 1 holds no model, and knows the default tags.
    summary = folder / "summary.md"
    if summary.is_file() and b"entries added" in summary.read_bytes():
        return model_file(DEFAULT_MODEL)
    return None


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
    header, members = _read_parts(archive, path)
    header, members = migrated(header, members)
    module = importlib.import_module(f"mtconn.classifier.{header['classifier']['kind']}")
    try:
        classifier: Classifier = module.unpack(header["classifier"], members)
    except NotImplementedError as missing:
        raise MtconnError(f"{path}: needs {missing}; upgrade mtconn") from None
    tag_set = _unpacked_tags(header["tags"], classifier.language)
    lexicon = _unpacked_lexicon(header["lexicon"], classifier.language) if header["lexicon"] else None
    model = Model(tag_set, classifier, header["thresholds"], lexicon, _rules(header))
    _check_whole(model)
    return model


def _check_whole(model: Model) -> None:
    connectives = [*model.tag_set.connectives, *model.every_sense.connectives]
    if model.lexicon:
        connectives += model.lexicon.tag_set.connectives
    for connective in connectives:
        if not all(part.strip() for part in connective.split(GAP)):
            raise ValueError("a connective without a name")
    if not model.connectives:
        raise ValueError("no connectives")
    if not all(threshold >= 0 for threshold in model.thresholds.values()):
        raise ValueError("a threshold that is no probability")


def _read_parts(archive: zipfile.ZipFile, path: Path) -> tuple[Header, Members]:
    """The header and the other files, each read only if its size is within the limits."""
    _check_size(path, _HEADER, archive.getinfo(_HEADER).file_size, _HEADER_LIMIT)
    encoded = _member(archive, _HEADER)
    _check_features(path, {_HEADER: encoded})
    header = json.loads(encoded)
    if header["version"] > FORMAT_VERSION:
        raise newer_format(path, "model", header["version"], FORMAT_VERSION)
    kind = "linear" if header["version"] == 1 else header["classifier"]["kind"]
    if kind not in _ARRAY_LIMITS:
        raise MtconnError(f"{path}: needs a classifier of the kind {kind!r}; upgrade mtconn")
    arrays = [member for member in archive.infolist() if member.filename != _HEADER]
    array_bytes = sum(member.file_size for member in arrays)
    _check_size(path, "weights", array_bytes, _ARRAY_LIMITS[kind])
    members = {member.filename: _member(archive, member.filename) for member in arrays}
    _check_features(path, members)
    return header, members


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    # A bounded read, since the size that an archive declares may be false.
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size)


def _check_size(path: StrPath, part: str, size: int, limit: int) -> None:
    if size > limit * 2**20:
        raise MtconnError(f"{path}: more than {limit} MiB of {part}; train it with fewer features")


def _check_features(path: StrPath, members: Members) -> None:
    """Count them before they are parsed: the header's by their commas, and those of a text file by its lines."""
    for name, content in members.items():
        is_listing = name == _HEADER or name.endswith(".txt")
        separator = b"," if name == _HEADER else b"\n"
        if is_listing and content.count(separator) > _MOST_FEATURES:
            raise MtconnError(f"{path}: more than {_MOST_FEATURES:,} features; train it with fewer")


def _unpacked_tags(packed: Header, language: str) -> TagSet:
    senses = {}
    for connective, tags in packed.items():
        senses[connective] = {tag: tuple(map(str, own)) for tag, own in tags.items()}
    return TagSet(language, senses)


def _packed_lexicon(lexicon: Lexicon) -> Header:
    return {"language": lexicon.languages.target, "translations": list(map(asdict, lexicon.translations))}


def _unpacked_lexicon(packed: Header, source_language: str) -> Lexicon:
    translations = []
    for fields in packed["translations"]:
        translation = Translation(
            connective=fields["connective"],
            forms=tuple(fields["forms"]),
            senses=tuple(fields["senses"]),
            weak=bool(fields["weak"]),
            count=int(fields["count"]),
            inflects=bool(fields.get("inflects")),
            weights=fields.get("weights", {}),
            verb=tuple(map(str, fields.get("verb", ()))),
        )
        has_bad_weight = not all(0 <= weight <= 1 for weight in translation.weights.values())
        if has_bad_weight or not (translation.senses or translation.weights):
            raise ValueError("a translation without a sense or a weight")
        translations.append(translation)
    target_language = str(packed["language"]) if packed["language"] else None
    return Lexicon(translations, LanguagePair(source_language, target_language))


def _rules(header: Header) -> tuple[HouseRule, ...]:
    rules = []
    for connective, context, tag, threshold, prefer, never in header.get("rules", ()):
        if context and tag != NOT_CONNECTIVE and tag not in header["tags"][connective]:
            raise ValueError("a rule for a tag that the model lacks")
        threshold = None if threshold is None else float(threshold)
        rules.append(HouseRule(str(connective), str(context), str(tag), threshold, str(prefer), str(never)))
    return tuple(rules)
