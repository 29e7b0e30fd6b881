"""Which rewritten folder a moses.ini belongs to, wherever either has been put.

The tables decide, not the place of the file. Filtered tables have lost their folder, so moses.ini notes it in a
comment, which Moses's scripts copy. Folders of earlier releases lack that note.
"""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mtconn.classifier.storage import FOLDER_MODEL, load_model, model_of_folder
from mtconn.errors import MtconnError
from mtconn.io.lines import read_blocks, read_lines
from mtconn.io.outputs import real_path
from mtconn.text.tags import default_tag_set
from phrase_table_tools.entries import to_text
from phrase_table_tools.folder import SUMMARY, FolderRecord
from phrase_table_tools.moses_ini import BINARY_TABLES, TEXT_TABLES, Feature, MosesIni

# Two lines, since mert-moses.pl drops the first of a file.
_EXPLANATION = "# mtconn-translate finds the tags of these tables by the next line."
_NOTE = re.compile(r"# mtconn folder: (?P<folder>\S+) (?P<fingerprint>[0-9a-f]+)")
_OWN_TABLE = re.compile(r"phrase-table(\.\d+)?(\.gz|\.minphr)?")
_FILTERED_TABLE = re.compile(r"phrase-table\.[\d,]*-")
_TAGGED_ENTRY = re.compile(rb"\n([^ _|\n]+)_[^ a-z|\n]+ \|\|\|")


class _Move(NamedTuple):
    """Where a rewritten folder was written, and where it is now."""

    old: Path
    new: Path


def note_folder(ini: MosesIni, final: Path, fingerprint: str) -> None:
    ini.prepend([_EXPLANATION, f"# mtconn folder: {final} {fingerprint}"])


def follow_move(ini: MosesIni) -> None:
    """Make a moses.ini that was moved or copied with its folder name that folder's files. The file stays as it is."""
    move = _move_of(ini)
    if not move or move.old == move.new:
        return

    def moved(value: str, _line: int) -> str:
        # A file outside the folder, such as the language model, may have moved along with it.
        if Path(value).is_absolute() and (Path(value).is_relative_to(move.old) or not ini.places_of(value)):
            path = os.path.normpath(move.new / os.path.relpath(value, move.old))
            return path if ini.places_of(path) else value
        return value

    ini.change_paths(moved)


def tagged_folder(ini: MosesIni) -> Path | None:
    """The folder whose model tags for these tables; None if they know no tags."""
    tables = {ini.file_of(feature): feature.kind in TEXT_TABLES for feature in _phrase_tables(ini)}
    for table in tables:
        if _OWN_TABLE.fullmatch(table.name) and model_of_folder(table.parent):
            return table.parent
    texts = [table for table, is_text in tables.items() if is_text]
    filtered = [real_path(table.parent) for table in tables if _FILTERED_TABLE.match(table.name)]
    is_noted = bool(ini.comment(_NOTE))
    # Only a text table shows whether it has tags, and a filtered one may have kept none.
    is_opaque = len(texts) < len(tables) or (is_noted and bool(filtered))
    # The folders that may have the model, the likeliest first.
    leads = _noted_folders(ini)
    for filtered_folder in filtered:
        leads += _before_filtering(filtered_folder)
    leads += [table.parent for table in tables]
    # A binarised baseline may keep its file in a rewritten folder, but not under the name of the folder's own.
    if is_noted or not is_opaque or Path(ini.path).name == "moses.ini":
        leads.append(ini.folder)
    if folder := next(filter(model_of_folder, leads), None):
        return folder if is_opaque or _hold_tags(texts, folder) else None
    if (is_opaque and is_noted) or _hold_tags(texts, None):
        raise MtconnError(
            f"{ini.path}: its tables know tags, but the folder that was rewritten for them is gone or replaced; "
            f"copy the model that tags for them to {ini.folder / FOLDER_MODEL}"
        )
    return None


def _phrase_tables(ini: MosesIni) -> list[Feature]:
    return [feature for feature in ini.features if feature.kind in (*TEXT_TABLES, *BINARY_TABLES)]


def _fingerprint(folder: Path) -> str:
    """What tells a folder from another that has taken its name. New tags or thresholds do not change it."""
    try:
        if record := FolderRecord.load(folder):
            return record.tables
        # Folders of earlier releases have no record.
        return hashlib.sha256((folder / SUMMARY).read_bytes() + (folder / FOLDER_MODEL).read_bytes()).hexdigest()[:16]
    except OSError:
        return ""


def _move_of(ini: MosesIni) -> _Move | None:
    """None unless a rewritten folder holds this file."""
    here = real_path(ini.folder)
    if note := ini.comment(_NOTE):
        holders = [folder for folder in (here, *here.parents) if _fingerprint(folder) == note["fingerprint"]]
        return _Move(Path(note["folder"]), holders[0]) if holders else None
    if model_of_folder(here) and (here / "moses.ini").is_file():
        for feature in _phrase_tables(MosesIni(here / "moses.ini")):
            table = Path(feature.options.get("path", ""))
            is_baseline = ini.places_of(str(table)) and not model_of_folder(table.parent)
            if table.is_absolute() and _OWN_TABLE.fullmatch(table.name) and not is_baseline:
                return _Move(table.parent, here)
    return None


def _noted_folders(ini: MosesIni) -> list[Path]:
    """The noted folder, under its own name or a new one."""
    note = ini.comment(_NOTE)
    if not note:
        return []
    places = [Path(note["folder"]), *real_path(ini.path).parents, *sorted(Path(note["folder"]).parent.glob("*/"))]
    return [place for place in places if _fingerprint(place) == note["fingerprint"]]


def _before_filtering(filtered: Path) -> Iterator[Path]:
    """The folders of the tables that were filtered.

    The filter's file `info` names the moses.ini that it read, but not the folder from which that path counts.
    """
    info = filtered / "info"
    name = next(iter(read_lines(info)), "") if info.is_file() else ""
    for path in (place / name for place in (*filtered.parents, Path.cwd())):
        # A younger file is not the one that was filtered.
        if path.is_file() and path.stat().st_mtime <= info.stat().st_mtime and not path.parent.samefile(filtered):
            original = MosesIni(path)
            paths = (feature.options.get("path", "") for feature in _phrase_tables(original))
            yield from (table.parent for value in paths for table in original.places_of(value))
            return


def _hold_tags(tables: list[Path], folder: Path | None) -> bool:
    """Whether a table has a one-word entry with a tag, for a word of the folder's model or else a usual connective."""
    words = (load_model(folder).writable if folder else default_tag_set()).tags_by_word
    blocks = (block for table in tables if table.is_file() for block in read_blocks(table) if b"_" in block)
    return any(to_text(word) in words for block in blocks for word in _TAGGED_ENTRY.findall(b"\n" + block))
