"""Reading and editing moses.ini, which is not the format that configparser reads."""

import glob
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mtconn.errors import MtconnError, bad_line
from mtconn.io.lines import StrPath, read_lines
from mtconn.io.outputs import real_path, write_lines

TEXT_TABLES = ("PhraseDictionaryMemory", "PhraseDictionaryScope3", "RuleTable")
BINARY_TABLES = (
    "Mmsapt",
    "PhraseDictionaryBinary",
    "PhraseDictionaryBitextSampling",
    "PhraseDictionaryCompact",
    "PhraseDictionaryOnDisk",
    "PhraseDictionaryTreeAdaptor",
    "ProbingPT",
)
BINARY_SUFFIXES = (".minphr", ".minlexr", ".binphr.idx", ".binlexr.idx")
LATTICE_INPUT = "2"
_CHART_SEARCHES = ("3", "5", "6", "7", "9")

_WEIGHT_SECTIONS = ("weight", "weight-overwrite")
_WEIGHT_NAME = re.compile(r"(\S+?)\s*=(?=\s|$|[\d.-]+(?:\s|$))")
_UNREADABLE = re.compile(r"[\s#]")
# Options that always name a file that Moses reads, and those whose name only suggests it.
_NAMES_A_FILE = re.compile(
    r"path|(source|target|deseg)-path|path_\w+_lm|.*(-file|File|-word-list|[-_]vocab|-vocabulary)"
    r"|sparse-(words|clusters)-.*|sparse-weights"
)
_MAY_NAME_A_FILE = re.compile(r"path|file|vocab|dir|lex-|table|references|from")
_SECTIONS_OF_FILES = ("weight-file", "unknown-lhs", "references", "spe-src", "spe-trg", "spe-aln")
_ALTERNATE_WEIGHT_FILE = re.compile(r"(?<=\bweight-file=)\S+")


@dataclass
class Feature:
    """A line of the [feature] section. Changes to `options` are saved with the file."""

    line: int
    kind: str
    name: str
    options: dict[str, str]


class _Line(NamedTuple):
    """`content` lacks the line's comment. `section` is None above the first header."""

    number: int
    section: str | None
    content: str
    is_header: bool


class MosesIni:
    """A configuration whose untouched lines are written back as they came."""

    def __init__(self, path: StrPath) -> None:
        self.path = path
        self.folder = Path(path).absolute().parent
        self._lines = list(read_lines(path))
        self.features = list(self._read_features())
        if self.section("ttable-file"):
            raise MtconnError(f"{path}: the old format; convert it with training/convert-moses-ini-to-v2.perl")
        if not self.features:
            raise MtconnError(f"{path}: no [feature] section; give the moses.ini of a trained system")

    def section(self, name: str) -> dict[int, str]:
        """The values of a section by 1-based line. A repeated section continues."""
        values = {}
        for line in self._lines_by_section():
            if line.section == name and line.content and not line.is_header:
                values[line.number] = line.content
        return values

    def has_section(self, name: str) -> bool:
        return any(line.section == name for line in self._lines_by_section())

    def _lines_by_section(self) -> Iterator[_Line]:
        section = None
        for number, line in enumerate(self._lines, 1):
            content = line.partition("#")[0].strip()
            is_header = content.startswith("[") and content.endswith("]")
            if is_header:
                section = content[1:-1]
            yield _Line(number, section, content, is_header)

    def comment(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return next(filter(None, map(pattern.match, self._lines)), None)

    def prepend(self, lines: list[str]) -> None:
        self._lines[:0] = lines
        for feature in self.features:
            feature.line += len(lines)

    @property
    def takes_lattices(self) -> bool:
        return self.setting("inputtype", "0") == LATTICE_INPUT

    @property
    def parses_a_chart(self) -> bool:
        return self.setting("search-algorithm", "0") in _CHART_SEARCHES

    @cached_property
    def working_folder(self) -> Path:
        """Where Moses must run for its relative paths: beside moses.ini, or here if more of them are found here."""
        paths = [feature.options["path"] for feature in self.features if feature.options.get("path")]
        return max(self.folder, Path.cwd(), key=lambda folder: sum(_is_there(folder / path) for path in paths))

    def setting(self, name: str, default: str) -> str:
        return next(iter(self.section(name).values()), default)

    def replace_line(self, number: int, text: str) -> None:
        self._lines[number - 1] = text

    def add_feature(self, kind: str, options: dict[str, str]) -> Feature:
        """Add a feature after all others, so that their numbers stay."""
        self.extend("feature", [kind])
        self.features.append(Feature(len(self._lines), kind, options["name"], options))
        return self.features[-1]

    def is_binarised(self, feature: Feature) -> bool:
        """A reordering table has the same line either way, so it counts as binarised if it has no text file."""
        if feature.kind != "LexicalReordering":
            return feature.kind in BINARY_TABLES
        places = self.places_of(feature.options["path"]) if feature.options.get("path") else []
        return bool(places) and not any(Path(f"{places[0]}{suffix}").is_file() for suffix in ("", ".gz"))

    def set_section(self, name: str, values: list[str]) -> None:
        """The old values go, and so do the comments above them, such as that the weights are not tuned."""
        last_value = max(self.section(name), default=0)
        for line in list(self._lines_by_section()):
            if line.section == name and line.number <= last_value:
                self.replace_line(line.number, "")
        self.extend(name, values)

    def keep_sections(self, names: Collection[str]) -> None:
        """Blank all other sections. Lines keep their numbers."""
        for line in list(self._lines_by_section()):
            if line.section not in names:
                self.replace_line(line.number, "")

    def extend(self, name: str, values: list[str]) -> None:
        if values:
            self._lines += ["", f"[{name}]", *values]

    def weights(self) -> dict[str, list[float]]:
        """Those in force: [weight-overwrite] replaces some of [weight]."""
        weights = {}
        for section in _WEIGHT_SECTIONS:
            for number, line in self.section(section).items():
                _, *parts = _WEIGHT_NAME.split(line)
                try:
                    for name, values in zip(parts[::2], parts[1::2], strict=True):
                        weights[name] = list(map(float, values.split()))
                except ValueError:
                    parts = []
                if not parts:
                    raise bad_line(self.path, number, "bad weights; write them as in LM0= 0.5")
        return weights

    def tunable_weights(self) -> dict[str, list[float]]:
        """Tuning leaves out the penalty for unknown words, and scales the others to any sum."""
        return {name: values for name, values in self.weights().items() if not name.startswith("UnknownWordPenalty")}

    def file_of(self, feature: Feature) -> Path:
        if not feature.options.get("path"):
            raise bad_line(self.path, feature.line, f"{feature.kind} names no file; add path=")
        return self.locate(feature.options["path"], feature.line)

    def locate(self, value: str, line: int) -> Path:
        """Where a path on some line leads. Moses adds a suffix to some paths, so the file's name may go on."""
        places = self.places_of(value)
        if not places:
            mend = "check the path"
            if not Path(value).is_absolute():
                mend = "make the path absolute, or run this in the folder where you run Moses"
            raise bad_line(self.path, line, f"no file {value}; {mend}")
        return places[0]

    def places_of(self, value: str) -> list[Path]:
        places: dict[Path, Path] = {}
        for path in (self.working_folder / value, self.folder / value, Path(value).absolute()):
            if _is_there(path):
                places.setdefault(real_path(path), path)
        return list(places.values())

    def files(self) -> list[Path]:
        """moses.ini, and each file or folder that it may name. No output may replace one."""
        files = [Path(self.path).absolute()]

        def note(value: str, _line: int) -> str:
            for path in self.places_of(value) if value else ():
                # Moses adds a suffix, such as .gz or .minlexr, to some paths.
                files.extend([path, *sorted(path.parent.glob(f"{glob.escape(path.name.removesuffix('.'))}.*"))])
            return value

        self.change_paths(note)
        return files

    def folders(self) -> list[Path]:
        """Where its files lie, its own folder first."""
        return list(dict.fromkeys(path.parent for path in self.files()))

    def change_paths(self, change: Callable[[str, int], str], but: Collection[Feature] = ()) -> None:
        """Pass each path, with its line, through a function. The tables of the features in `but` are left alone."""
        for feature in self.features:
            for key, value in feature.options.items():
                is_there = _MAY_NAME_A_FILE.search(key) and value and self.places_of(value)
                names_a_file = is_there or _NAMES_A_FILE.fullmatch(key)
                if names_a_file and not (key == "path" and feature in but):
                    feature.options[key] = change(value, feature.line)
        for section in _SECTIONS_OF_FILES:
            for line, value in self.section(section).items():
                self.replace_line(line, change(value, line))
        for line, setting in self.section("alternate-weight-setting").items():
            if file := _ALTERNATE_WEIGHT_FILE.search(setting):
                self.replace_line(line, setting[: file.start()] + change(file[0], line) + setting[file.end() :])

    def relocate(self, draft: Path, final: Path, replaced: Collection[Feature]) -> None:
        """Make the paths absolute, for a copy that is being written in `draft` and will lie in `final`."""

        def absolute(value: str, line: int) -> str:
            if not value:
                raise bad_line(self.path, line, "an empty path; name the file")
            path = self.locate(value, line)
            return _through_link(path, draft, final) if _UNREADABLE.search(str(path)) else str(path)

        self.change_paths(absolute, but=replaced)

    def link_unreadable_paths(self, scratch: Path) -> None:
        """Lead each path that holds a space or # through a link in `scratch`, as Moses could not read it."""

        def readable(value: str, _line: int) -> str:
            return _through_link(Path(value), scratch, scratch) if _UNREADABLE.search(value) else value

        self.change_paths(readable)

    def numbers(self, feature: Feature, option: str) -> list[int]:
        """An option such as `input-factor=0,1`; 0 if it is absent."""
        values = feature.options.get(option, "0").split(",")
        if not all(value.isdecimal() and len(value) < 6 for value in values):
            raise bad_line(self.path, feature.line, f"bad {option}; write whole numbers, as in 0 or 0,1")
        return list(map(int, values))

    def save(self, path: StrPath) -> None:
        for feature in self.features:
            options = [f"{key}={value}" for key, value in feature.options.items()]
            # Moses's filter passes over a line with a tab here.
            gap = "\t" if self._defeats_the_filter(feature) else " "
            self.replace_line(feature.line, f"{feature.kind}{gap}{' '.join(options)}".rstrip())
        write_lines(path, self._lines)

    def _defeats_the_filter(self, feature: Feature) -> bool:
        """Moses's filter would empty the tables for lattices, and stops at a binary reordering table."""
        if self.takes_lattices:
            return feature.kind in (*TEXT_TABLES, "LexicalReordering")
        path = feature.options.get("path", "") if feature.kind == "LexicalReordering" else ""
        if not path or path.endswith(".gz"):
            return False
        # A new folder's tables are not in their place yet.
        return self.is_binarised(feature) or not self.places_of(path)

    def _read_features(self) -> Iterator[Feature]:
        # Moses numbers the features of a kind that have no name.
        unnamed: Counter[str] = Counter()
        for number, line in self.section("feature").items():
            kind, *items = line.split()
            options = {}
            for item in items:
                key, equals, value = item.partition("=")
                if not equals:
                    raise bad_line(self.path, number, f"{item!r} is no key=value; a path cannot hold a space")
                options[key] = value
            yield Feature(number, kind, options.get("name", f"{kind}{unnamed[kind]}"), options)
            unnamed[kind] += "name" not in options


def _through_link(path: Path, draft: Path, final: Path) -> str:
    """The link is to the folder, since a binarised model is several files with one prefix."""
    link = f"link-{len(list(draft.glob('link-*')))}"
    (draft / link).symlink_to(path.parent)
    return str(final / link / path.name)


def _is_there(path: Path) -> bool:
    """A path that ends in a dot names all the files that start with it."""
    if path.name.endswith(".") and any(path.parent.glob(f"{glob.escape(path.name)}*")):
        return True
    return any(Path(f"{path}{suffix}").exists() for suffix in ("", ".gz", *BINARY_SUFFIXES))


def check_readable(folder: Path) -> None:
    if _UNREADABLE.search(str(folder)):
        raise MtconnError(f"Moses cannot read a path with a space or #: {folder}; choose another folder")
