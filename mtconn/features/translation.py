"""The PT+ feature: what a baseline system made of the connective."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from mtconn.alignment.links import parse_links
from mtconn.errors import MtconnError
from mtconn.features.occurrence import Occurrence
from mtconn.files.reading import StrPath, read_lines
from mtconn.processes.children import Lines, exchange
from mtconn.spotting.lexicon import Lexicon
from mtconn.spotting.spotter import spot
from mtconn.text.english import AMBIGUOUS
from mtconn.text.sentence import Sentence
from mtconn.text.tags import NOT_CONNECTIVE
from mtconn.text.tokens import plain_words

_NOTHING = (NOT_CONNECTIVE, "")
_NO_BASELINE = (
    "this model needs a baseline system's translations; "
    'give --translator "moses -f moses.ini -print-alignment-info" or --translations FILE'
)
Translated = tuple[list[str], list[str]]


@dataclass(frozen=True)
class BaselineTranslations:
    """Where translations come from: a decoder's shell `command`, or a `file` with a line for each input line."""

    command: str | None = None
    file: StrPath | None = None
    target: StrPath = "fr"

    def translate(self, chunks: Iterable[list[str]], request: Callable[[str], str | None]) -> Iterator[Translated]:
        """Each chunk with its translations. `request` gives the decoder's input for a line, if it needs one."""
        if self.file:
            return _from_file(chunks, self.file)
        if self.command:
            return _from_command(chunks, self.command, request)
        raise MtconnError(_NO_BASELINE)


def translation(occurrence: Occurrence) -> list[str]:
    """The sense of the baseline's translation (NONE if missing or ambiguous), and the translation itself."""
    if occurrence.sentence.translations is None:
        raise MtconnError(_NO_BASELINE)
    sense, words = occurrence.sentence.translations.get(occurrence.start, _NOTHING)
    return [f"translated sense={sense}", f"translated as={words}"]


def add_translation(sentence: Sentence, output: str, lexicon: Lexicon) -> None:
    """Read a decoder's output line, which ends in `||| 0-0 1-2` under `-print-alignment-info`."""
    text, _, alignment = output.partition("|||")
    target = plain_words(text)
    try:
        links = parse_links(alignment, len(sentence.words), len(target))
    except ValueError as error:
        raise MtconnError(f"the baseline's translation {text[:40]!r} does not fit its source: {error}") from None
    sentence.translations = {}
    for span in AMBIGUOUS.find(sentence.words):
        if hit := spot(lexicon, span, len(sentence.words), target, links):
            found = hit.translation
            sentence.translations[span.start] = found.sense or NOT_CONNECTIVE, found.forms[0]


def _from_command(
    chunks: Iterable[list[str]], command: str, request: Callable[[str], str | None]
) -> Iterator[Translated]:
    def batches() -> Iterator[tuple[tuple[list[str], list[bool]], Lines]]:
        for lines in chunks:
            requests = list(map(request, lines))
            yield (lines, list(map(bool, requests))), {"translator": list(filter(None, requests))}

    for (lines, asked), answers in exchange({"translator": command}, batches()):
        outputs = iter(answers["translator"])
        yield lines, [next(outputs) if was_asked else "" for was_asked in asked]


def _from_file(chunks: Iterable[list[str]], path: StrPath) -> Iterator[Translated]:
    translations, chunks = read_lines(path), iter(chunks)
    needed = found = 0
    for lines in chunks:
        outputs = list(islice(translations, len(lines)))
        needed, found = needed + len(lines), found + len(outputs)
        if found < needed:
            break
        yield lines, outputs
    needed, found = needed + sum(map(len, chunks)), found + sum(1 for _ in translations)
    if needed != found:
        raise MtconnError(f"{path} has {found} lines for {needed} input lines; give one translation for each")
