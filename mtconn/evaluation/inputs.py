"""Reading the files of a comparison, which must have one line each for every sentence."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from mtconn.errors import MtconnError, describe
from mtconn.evaluation.finding import LinkLines
from mtconn.evaluation.forms import content_of, reference_columns
from mtconn.evaluation.lazy_lines import stored
from mtconn.files.reading import StrPath, TextInput, in_chunks, in_step, is_path, read_lines
from mtconn.text.documents import unwrap
from mtconn.text.forms import looks_plain


class Input(NamedTuple):
    """The sentences of a file or a list, and its word links if it has any."""

    name: str
    lines: Sequence[str]
    links: LinkLines | None


class InputReader:
    """`role` names an input that is a list. `paths` are the files read so far, and `warnings` what they earned."""

    def __init__(self) -> None:
        self.paths: list[StrPath] = []
        self.warnings: list[str] = []
        self._files: dict[StrPath, Sequence[str]] = {}
        self._lengths: dict[str, int] = {}

    def text(self, role: str, given: TextInput, alignment: TextInput | None = None) -> Input:
        """A source, or a system's output."""
        name, lines = self._read(role, given)
        return self._input(name, lines, self._links(role, alignment))

    def references(self, role: str, given: TextInput, source: Input, alignment: TextInput | None) -> list[Input]:
        """The references in one file. The links are to the first."""
        name, lines = self._read(role, given)
        columns = reference_columns(name, lines, source.lines)
        if len(columns) > 1:
            self.warnings.append(f"{name} has tabs on every line, and is read as {len(columns)} references")
        first = self._input(name, columns[0], self._links(role, alignment))
        return [first, *(self._input(name, column, None) for column in columns[1:])]

    def unwrapped(self, source: Input, language: str, translation: Input) -> Input:
        """A document with its paragraphs on one line each, if that is how `mtconn-translate` made this translation."""
        if len(source.lines) <= len(translation.lines) or not looks_plain(source.lines):
            return source
        paragraphs = stored(chain.from_iterable(unwrap(in_chunks(source.lines), language)))
        if len(paragraphs) != len(translation.lines):
            return source
        self.warnings.append(f"{source.name} has wrapped paragraphs; line numbers are those of {translation.name}")
        self._lengths[source.name] = len(paragraphs)
        return source._replace(lines=paragraphs)

    def check_lengths(self) -> None:
        """Refuse inputs that differ in length."""
        for _ in in_step(list(self._lengths), list(map(range, self._lengths.values()))):
            pass

    def _input(self, name: str, lines: Sequence[str], links: LinkLines | None) -> Input:
        content = content_of(name, lines, links.lines if links else None)
        if content.removed:
            self.warnings.append(f"{name} has {' and '.join(content.removed)}, and is read without them")
        if not links and content.links is not None:
            links = LinkLines(name, content.links)
        return Input(name, content.lines, links)

    def _links(self, role: str, alignment: TextInput | None) -> LinkLines | None:
        if alignment is None:
            return None
        return LinkLines(*self._read(f"the alignment of {role}", alignment))

    def _read(self, role: str, given: TextInput) -> tuple[str, Sequence[str]]:
        if is_path(given):
            name, lines = describe(given), self._file(given)
        else:
            name, lines = role, stored(read_lines(given))
        self._lengths[name] = len(lines)
        return name, lines

    def _file(self, path: StrPath) -> Sequence[str]:
        if path not in self._files:
            self._files[path] = stored(read_lines(path))
            self.paths.append(path)
        elif path == "-":
            raise MtconnError("only one file can be standard input; give the others by name")
        return self._files[path]
