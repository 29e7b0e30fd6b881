"""A baseline system's translations of the input, from a running decoder or from a file."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from mtconn.errors import MtconnError
from mtconn.io.children import Lines, exchange
from mtconn.io.lines import StrPath, read_lines
from mtconn.io.outputs import files_named_in

NO_BASELINE = (
    "this model needs a baseline system's translations; "
    'give --translator "moses -f moses.ini -print-alignment-info" or --translations FILE'
)
# A chunk of lines, and a translation for each.
Translated = tuple[list[str], list[str]]
# Gives the decoder's input for a line, or None if the line needs no translation.
Request = Callable[[str], str | None]


@dataclass(frozen=True)
class BaselineTranslations:
    """Where translations come from: a decoder's shell `command`, or a `file` with a line for each input line."""

    command: str | None = None
    file: StrPath | None = None
    target: StrPath | None = None

    @property
    def files(self) -> list[StrPath | None]:
        return [self.file, self.target, *files_named_in(self.command)]

    def translate(self, chunks: Iterable[list[str]], request: Request) -> Iterator[Translated]:
        if self.file:
            return _from_file(chunks, self.file)
        if self.command:
            return _from_command(chunks, self.command, request)
        raise MtconnError(NO_BASELINE)


def _from_command(chunks: Iterable[list[str]], command: str, request: Request) -> Iterator[Translated]:
    def batches() -> Iterator[tuple[tuple[list[str], list[str | None]], Lines]]:
        for lines in chunks:
            requests = list(map(request, lines))
            yield (lines, requests), {"translator": [text for text in requests if text]}

    for (lines, requests), answers in exchange({"translator": command}, batches()):
        outputs = iter(answers["translator"])
        yield lines, [next(outputs) if text else "" for text in requests]


def _from_file(chunks: Iterable[list[str]], path: StrPath) -> Iterator[Translated]:
    translations = read_lines(path)
    needed = found = 0
    for lines in chunks:
        outputs = list(islice(translations, len(lines)))
        needed += len(lines)
        found += len(outputs)
        # After a shortfall the input is only counted, for the message.
        if found == needed:
            yield lines, outputs
    found += sum(1 for _ in translations)
    if needed != found:
        raise MtconnError(f"{path} has {found} lines for {needed} input lines; give one translation for each")
