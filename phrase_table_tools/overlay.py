"""The moses.ini of an overlay: beside each untouched table, a second one with its tagged entries and its weights.

A phrase table gets a decoding path of its own. Reordering tables add up, as a pair that one lacks scores nothing there.
"""

import re
from pathlib import Path

from mtconn.errors import MtconnError, bad_line
from mtconn.io.lines import read_lines
from phrase_table_tools.folder import quick_digest
from phrase_table_tools.moses_ini import BINARY_SUFFIXES, BINARY_TABLES, Feature, MosesIni
from phrase_table_tools.system import GROUP_OPTIONS, add_path, numbered_tables, steps_by_path

_SUFFIX = "Tagged"
# What a text table takes of a binary one's options.
_TEXT_OPTIONS = ("num-features", "input-factor", "output-factor", "table-limit", "tuneable")
_NOTE = "# mtconn overlay on: {} {} {}"


def add_overlay(ini: MosesIni, originals: list[Feature]) -> dict[str, Feature]:
    """By the name of each original table, a new feature that still lacks its path."""
    if ini.takes_lattices:
        raise MtconnError(
            f"{ini.path}: Moses reads lattices on one decoding path, and an overlay needs two; "
            "leave out --lattice, or rewrite text tables without --overlay"
        )
    _check_weights(ini, originals)
    numbered = numbered_tables(ini)
    twins: dict[str, Feature] = {}
    for feature in list(ini.features):
        members = {key: feature.options[key].split(",") for key in GROUP_OPTIONS if key in feature.options}
        has_twinned_member = any(name in twins for names in members.values() for name in names)
        if feature in originals or has_twinned_member:
            twin = _add_twin(ini, feature)
            twins[feature.name] = twin
            for key, names in members.items():
                twin.options[key] = ",".join(twins[name].name if name in twins else name for name in names)
    places = {feature.name: str(place) for place, feature in enumerate(numbered_tables(ini))}
    # For each step of [mapping] that names an original, the step that names its twin.
    twin_steps = {}
    for table in numbered:
        if table.name in twins:
            twin_steps["T", places[table.name]] = "T", places[twins[table.name].name]
    for place, steps in enumerate(steps_by_path(ini)):
        if not twin_steps.keys().isdisjoint(steps):
            add_path(ini, [twin_steps.get(step, step) for step in steps], like=place)
    return twins


def notes_on(ini: MosesIni, originals: list[Feature]) -> list[str]:
    """Comments for `check_originals`, which Moses's scripts copy."""
    files = [(feature, ini.file_of(feature)) for feature in originals]
    return [_NOTE.format(feature.name, file.name, _digest(feature, file)) for feature, file in files]


def check_originals(ini: MosesIni) -> None:
    """Refuse an overlay whose tables are no longer those that it was made for. A filtered one has another name."""
    for feature in ini.features:
        name = Path(feature.options.get("path", "")).name
        note = ini.comment(re.compile(re.escape(_NOTE.format(feature.name, name, "")) + r"(\w+)"))
        if not note:
            continue
        table = f"{feature.options['path']}, which this overlay adds to,"
        if not (places := ini.places_of(feature.options["path"])):
            raise bad_line(ini.path, feature.line, f"{table} has moved; put it back, or write its new path here")
        if _digest(feature, places[0]) != note[1]:
            raise bad_line(ini.path, feature.line, f"{table} has changed; run mtconn-rewrite again")


def default_scores(ini: MosesIni, reordering: Feature) -> list[float]:
    try:
        return [float(score) for score in reordering.options.get("default-scores", "").split(",") if score]
    except ValueError:
        raise bad_line(ini.path, reordering.line, "bad default-scores; write them as in 0.5,0.2,0.3") from None


def _add_twin(ini: MosesIni, feature: Feature) -> Feature:
    name = feature.name + _SUFFIX
    if any(other.name == name for other in ini.features):
        raise bad_line(ini.path, feature.line, f"an overlay needs the name {name}, which is taken; rename that feature")
    is_binary = feature.kind in BINARY_TABLES
    options = {"name": name}
    for key, value in feature.options.items():
        # An original reordering table goes on giving a tagged pair its default scores and sparse features.
        stays_behind = key.startswith("sparse-") or (key == "default-scores" and feature.kind == "LexicalReordering")
        is_shared = key in _TEXT_OPTIONS if is_binary else key not in ("name", "path") and not stays_behind
        if is_shared:
            options[key] = value
    lines = []
    for weight, values in ini.weights().items():
        if _owner(ini, weight) is feature:
            lines.append(f"{name}{weight.removeprefix(feature.name)}= {' '.join(map(str, values))}")
    ini.extend("weight", lines)
    return ini.add_feature("PhraseDictionaryMemory" if is_binary else feature.kind, options)


def _owner(ini: MosesIni, weight: str) -> Feature | None:
    """The feature of this name. A sparse weight has its feature's name, an underscore, and then its own."""
    owners = [feature for feature in ini.features if f"{weight}_".startswith(f"{feature.name}_")]
    return max(owners, key=lambda feature: len(feature.name), default=None)


def _check_weights(ini: MosesIni, originals: list[Feature]) -> None:
    """An overlay repeats its originals' weights, so they must all stand in [weight]."""
    lines = list(ini.section("alternate-weight-setting"))
    for line, value in ini.section("weight-file").items():
        names = (weight.partition(" ")[0] for file in ini.places_of(value)[:1] for weight in read_lines(file))
        phrase_tables = [table for table in originals if table.kind != "LexicalReordering"]
        if any(_owner(ini, name) in phrase_tables for name in names):
            lines.append(line)
    if lines:
        raise bad_line(ini.path, lines[0], "an overlay cannot repeat these weights; move them to [weight]")


def _digest(feature: Feature, table: Path) -> str:
    suffixes = {"LexicalReordering": (".minlexr", ".binlexr.idx"), "PhraseDictionaryCompact": (".minphr",)}
    # In the order in which Moses looks for them.
    named = (Path(f"{table}{suffix}") for suffix in (*suffixes.get(feature.kind, ()), "", ".gz", *BINARY_SUFFIXES))
    return quick_digest(table if table.is_dir() else next(filter(Path.exists, named)))
