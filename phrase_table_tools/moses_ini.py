"""Reading and editing moses.ini, which is not the format that configparser reads."""

import glob
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mtconn.errors import MtconnError, bad_line
from mtconn.files.places import real_path
from mtconn.files.reading import StrPath, read_lines
from mtconn.files.writing import write_lines

log = logging.getLogger(__name__)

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


@dataclass
class Feature:
    """A line of the [feature] section. Changes to `options` are saved with the file."""

    line: int
    kind: str
    name: str
    options: dict[str, str]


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
        current = None
        for number, line in enumerate(self._lines, 1):
            content = line.partition("#")[0].strip()
            if content.startswith("[") and content.endswith("]"):
                current = content[1:-1]
            elif content and current == name:
                values[number] = content
        return values

    def setting(self, name: str, default: str) -> str:
        """The value of a section that holds just one."""
        return next(iter(self.section(name).values()), default)

    def replace_line(self, number: int, text: str) -> None:
        """Change a line that `section` gave."""
        self._lines[number - 1] = text

    def set_section(self, name: str, values: list[str]) -> None:
        """Replace all that a section holds."""
        for number in self.section(name):
            self.replace_line(number, "")
        self.extend(name, values)

    def extend(self, name: str, values: list[str]) -> None:
        """Add to a section."""
        if values:
            self._lines += ["", f"[{name}]", *values]

    def weights(self) -> dict[str, list[float]]:
        """The dense weights by feature name."""
        weights = {}
        for number, line in self.section("weight").items():
            name, _, values = line.partition("=")
            try:
                weights[name.strip()] = list(map(float, values.split()))
            except ValueError:
                raise bad_line(self.path, number, "bad weights; write them as in LM0= 0.5") from None
        return weights

    def file_of(self, feature: Feature) -> Path:
        """A feature's file, as `locate` finds it."""
        if not feature.options.get("path"):
            raise bad_line(self.path, feature.line, f"{feature.kind} names no file; add path=")
        return self.locate(feature.options["path"], feature.line)

    def locate(self, value: str, line: int) -> Path:
        """Where a path on some line leads. Moses adds a suffix to some paths, so the file's name may go on.

        A relative path counts from the folder of moses.ini, or else from the working directory, as it does in Moses.
        """
        places = self.places_of(value)
        if not places:
            mend = "check the path"
            if not Path(value).is_absolute():
                mend = "make the path absolute, or run this in the folder where you run Moses"
            raise bad_line(self.path, line, f"no file {value}; {mend}")
        if len(places) > 1:
            log.warning("warning: %s, line %d: taking %s, not %s", self.path, line, places[0], places[1])
        return places[0]

    def places_of(self, value: str) -> list[Path]:
        """The different files that a path could mean."""
        places: dict[Path, Path] = {}
        for path in (self.folder / value, Path(value).absolute()):
            if _is_there(path):
                places.setdefault(real_path(path), path)
        return list(places.values())

    def numbers(self, feature: Feature, option: str) -> list[int]:
        """An option such as `input-factor=0,1`; 0 if it is absent."""
        values = feature.options.get(option, "0").split(",")
        if not all(value.isdecimal() and len(value) < 6 for value in values):
            raise bad_line(self.path, feature.line, f"bad {option}; write whole numbers, as in 0 or 0,1")
        return list(map(int, values))

    def save(self, path: StrPath) -> None:
        """Write the configuration with its changes."""
        for feature in self.features:
            options = [f"{key}={value}" for key, value in feature.options.items()]
            self.replace_line(feature.line, " ".join([feature.kind, *options]))
        write_lines(path, self._lines)

    def _read_features(self) -> Iterator[Feature]:
        seen: list[str] = []
        for number, line in self.section("feature").items():
            kind, *items = line.split()
            options = {}
            for item in items:
                key, equals, value = item.partition("=")
                if not equals:
                    raise bad_line(self.path, number, f"{item!r} is no key=value; a path cannot hold a space")
                options[key] = value
            yield Feature(number, kind, options.get("name", f"{kind}{seen.count(kind)}"), options)
            seen.append(kind)


def _is_there(path: Path) -> bool:
    """A path that ends in a dot names all the files that start with it."""
    if path.name.endswith(".") and any(path.parent.glob(f"{glob.escape(path.name)}*")):
        return True
    return any(Path(f"{path}{suffix}").exists() for suffix in ("", ".gz", *BINARY_SUFFIXES))
