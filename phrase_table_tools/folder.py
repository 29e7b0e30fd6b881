"""A rewritten folder's record of its own files, by which it can be made again without losing a user's work."""

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Collection
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path

from mtconn.errors import MtconnError, newer_format
from mtconn.io.lines import StrPath
from mtconn.io.outputs import real_path, write_lines
from mtconn.lexicon.house_rules import RULES

log = logging.getLogger(__name__)
RECORD = "made.json"
SUMMARY = "summary.md"
LEXICON_SHEET = "lexicon.tsv"
RULES_SHEET = "rules.csv"
# These are there to be edited.
_SHEETS = {LEXICON_SHEET, RULES_SHEET}
_VERSION = 1
_ENDS_BYTES = 2**22
# In place of a digest: the file is the user's own.
_EDITED = ""


@dataclass
class FolderRecord:
    """What `made.json` holds."""

    # A digest of everything that decided the tables.
    tables: str
    # A digest of each file that mtconn wrote, by its name.
    files: dict[str, str]
    # Each connective and tag, with the number of new entries that hold them.
    added: list[tuple[str, str, int]]

    @classmethod
    def load(cls, folder: Path) -> "FolderRecord | None":
        path = folder / RECORD
        if not path.is_file():
            return None
        try:
            fields = json.loads(path.read_bytes())
            if fields["version"] > _VERSION:
                raise newer_format(path, "folder", fields["version"], _VERSION)
            added = [(str(connective), str(tag), int(number)) for connective, tag, number in fields["added"]]
            return cls(str(fields["tables"]), dict(fields["files"]), added)
        except (ValueError, TypeError, KeyError):
            raise MtconnError(f"{path}: damaged; rewrite the model into a new folder") from None

    def note_files(self, folder: Path) -> None:
        """Take all that the folder now holds for mtconn's own."""
        self.files = {path.name: quick_digest(path) for path in sorted(folder.iterdir()) if path.name != RECORD}

    def save(self, folder: Path) -> None:
        write_lines(folder / RECORD, [json.dumps({"version": _VERSION} | asdict(self), indent=1)])


class EarlierFolder:
    """A folder that mtconn wrote, and that a new one is to replace."""

    def __init__(self, path: Path, record: FolderRecord) -> None:
        self.path = path
        self.record = record
        present = {child.name for child in path.iterdir()} - {RECORD}
        own = present & record.files.keys()
        self._added = sorted(present - own)
        self._edited = {name for name in own if quick_digest(path / name) != record.files[name]}
        self.is_whole = own >= record.files.keys() - _SHEETS
        if edited_files := sorted(self._edited - _SHEETS):
            file = path / edited_files[0]
            raise MtconnError(f"{file} was edited, and would be replaced; rename it, or choose another folder")

    @classmethod
    def at(cls, path: Path) -> "EarlierFolder | None":
        record = FolderRecord.load(path)
        return cls(path, record) if record else None

    @property
    def rules(self) -> Path | None:
        """Its rules hold until the user gives others. The empty sheet of a folder without rules overrules nothing."""
        sheet = self.path / RULES_SHEET
        if not sheet.is_file():
            return None
        is_in_use = RULES_SHEET in self._edited or any(RULES.read(sheet))
        return sheet if is_in_use else None

    @property
    def edited_lexicon(self) -> Path | None:
        return self.path / LEXICON_SHEET if LEXICON_SHEET in self._edited else None

    def share_files(self, draft: Path, but: Collection[str]) -> None:
        """Give the new folder the files that mtconn wrote here."""
        for name in self.record.files.keys() - but:
            share(self.path / name, draft / name)

    def hand_over(self, draft: Path, record: FolderRecord, used: Collection[StrPath | None]) -> None:
        """Put the user's files into the new folder. An edited sheet that was not `used` gets a number."""
        for name in self._added:
            if os.path.lexists(draft / name):
                raise MtconnError(f"{self.path / name} is your own, and would be replaced; rename it")
            share(self.path / name, draft / name)
        for name in self._edited:
            sheet = self.path / name
            if any(path and real_path(path) == sheet for path in used):
                shutil.copy2(sheet, draft / name)
                record.files[name] = _EDITED
            else:
                names = (draft / f"{sheet.stem}.{number}{sheet.suffix}" for number in count(1))
                kept = next(path for path in names if not os.path.lexists(path))
                shutil.copy2(sheet, kept)
                log.info("your edited %s is kept as %s", name, self.path / kept.name)


def quick_digest(path: Path) -> str:
    """A digest of a file, or of the files in a folder. It covers only the size and both ends, so it is quick."""
    if path.is_symlink() and path.name.startswith("link-"):
        return str(path.readlink())
    digest = hashlib.sha256()
    files = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
    for file in files:
        size = file.stat().st_size
        with file.open("rb") as stream:
            digest.update(b"%d" % size + stream.read(_ENDS_BYTES))
            stream.seek(max(0, size - _ENDS_BYTES))
            digest.update(stream.read())
    return digest.hexdigest()[:16]


def share(old: Path, new: Path) -> None:
    """Copy a file or a folder. Where the file system allows hard links, that takes no time and no space."""
    if old.is_dir() and not old.is_symlink():
        new.mkdir()
        for child in old.iterdir():
            share(child, new / child.name)
        shutil.copystat(old, new)
        return
    try:
        os.link(old, new, follow_symlinks=False)
    except OSError:
        shutil.copy2(old, new, follow_symlinks=False)
