"""Tagging a stream of any size: the settings, the checks of the input, and the work on each chunk."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeVar

from mtconn.classifier.linear import LinearClassifier
from mtconn.classifier.storage import DEFAULT_MODEL, model_file
from mtconn.errors import MtconnError, bad_line, check_choice, check_probability, check_type, describe
from mtconn.io.lines import StrPath, TextInput, in_chunks, read_chunks
from mtconn.io.outputs import files_named_in, protect_inputs, write_chunks
from mtconn.io.scratch import Spool
from mtconn.io.workers import Workers
from mtconn.lexicon.baseline import BaselineTranslations
from mtconn.tagging.decisions import TagDecision
from mtconn.tagging.formats import FORMATS, LabelledLines, PlainLine, Writer, with_bars
from mtconn.tagging.tagger import Tagger
from mtconn.text.bitext import Row
from mtconn.text.documents import EITHER, DocumentReader
from mtconn.text.forms import SAMPLE_LINES, is_plain, refuse_xml
from mtconn.text.languages import in_language
from mtconn.text.markup import find_markup
from mtconn.text.tokens import BAR, SUBWORD_MARKS, as_moses_input, has_pieces, split_tokens

R = TypeVar("R")
log = logging.getLogger(__name__)
# Features in arrays are quickest for thousands of lines at once. A slower classifier gets less, so that jobs share it.
_QUICK_CHUNK_BYTES = 2**20
_OWN_OUTPUTS = ("((('", '{"connectives": [')
_INNER_MARKS = re.compile(r"\w([^\w\s|&;]+)\w")
_FEWEST_TOKENS = 3
# Opens fenced code or front matter.
_FENCE = re.compile(r"```|~~~|^---\s*$")


@dataclass(frozen=True)
class Tagging:
    """Everything that decides how text is tagged; see `Tagger` and `mtconn-tag --help`.

    A line that is evidently plain text is first tokenised as the model's folder records; with `raw`, every line is.
    `truecase_model` also truecases it. With `keep_text` it comes out as it went in, but for the tags.
    Both of these imply `raw`.
    With `context`, each line is read after the one before, up to a blank line.
    `translator` is a decoder's shell command and `translations` a file of its output: `pt-plus` needs one of them.
    `factor_delimiter` is the system's `[factor-delimiter]`.
    """

    model: StrPath = DEFAULT_MODEL
    format: str = "suffix"
    threshold: float | None = None
    thresholds: StrPath | None = None
    all_labels: bool = False
    target: StrPath | None = None
    raw: bool = False
    truecase_model: StrPath | None = None
    translator: str | None = None
    translations: StrPath | None = None
    keep_text: bool = False
    context: bool = False
    factor_delimiter: str = BAR

    def __post_init__(self) -> None:
        check_choice("format", self.format, FORMATS)
        if self.threshold is not None:
            check_probability("threshold", self.threshold)
        if self.translator and self.translations:
            raise MtconnError("both a translator and its translations are given; keep one of them")
        if self.keep_text and self.format not in ("suffix", "jsonl"):
            raise MtconnError(f"the {self.format} format is tokenised; leave out --keep-text, or use suffix or jsonl")
        if self.truecase_model or self.keep_text:
            object.__setattr__(self, "raw", True)
        if self.factor_delimiter != BAR:
            self._check_delimiter()

    def _check_delimiter(self) -> None:
        if not re.fullmatch(r"[^\w\s]+", self.factor_delimiter):
            raise MtconnError(f"the factor delimiter is {self.factor_delimiter!r}; give marks other than _, such as ++")
        if self.format == "xml":
            raise MtconnError("XML options work only with | between factors; use another --format")

    @property
    def files(self) -> list[StrPath | None]:
        """The files that these settings may read."""
        named = [self.thresholds, self.truecase_model, self.translations]
        return [model_file(self.model), self.target, *named, *files_named_in(self.translator)]


def given_or_default(tagging: Tagging | None) -> Tagging:
    if tagging is None:
        return Tagging()
    check_type("tagging", tagging, Tagging)
    return tagging


class _Check(NamedTuple):
    """Only a chunk that holds one of the `signs` is looked at line by line. A fault is named once."""

    signs: tuple[str, ...]
    is_at_fault: Callable[[str], bool]
    problem: str
    is_fatal: bool = False


_SUBWORDS = _Check(SUBWORD_MARKS, has_pieces, "has pieces of words, which stay untagged; tag before splitting")
_MARKUP_IN_LATTICE = _Check(
    ("<",),
    lambda line: bool(find_markup(line).tags),
    "Moses reads no markup in a lattice; remove it, or use another --format",
    is_fatal=True,
)
_EMPTY_ARC = _Check(
    ("*EPS*",),
    lambda line: "*EPS*" in split_tokens(line),
    "the token *EPS* in a lattice stops Moses; remove it, or use another --format",
    is_fatal=True,
)


def checked_chunks(chunks: Iterable[list[str]], tagging: Tagging, name: object, tagger: Tagger) -> Iterator[list[str]]:
    """The same chunks, once each is known to hold nothing that Moses or the tagger would misread."""
    checks = [_MARKUP_IN_LATTICE, _EMPTY_ARC] if tagging.format == "lattice" else []
    if not tagging.raw:
        checks.append(_SUBWORDS)
    first_number = 1
    for lines in in_language(name, chunks, tagger.language, "check the file, or give a --model for its language", iter):
        if first_number == 1:
            _check_opening(lines, tagging, name, tagger)
        text = "\n".join(lines)
        if "_" in text:
            _check_written_tags(lines, first_number, name, tagger)
        for check in list(checks):
            # One character is found many times faster than two.
            if not any(sign[0] in text and sign in text for sign in check.signs):
                continue
            numbered = enumerate(lines, first_number)
            at_fault = next((number for number, line in numbered if check.is_at_fault(line)), None)
            if at_fault and check.is_fatal:
                raise bad_line(name, at_fault, check.problem)
            if at_fault:
                log.warning("warning: %s, line %d %s", describe(name), at_fault, check.problem)
                checks.remove(check)
        first_number += len(lines)
        yield lines


def _check_written_tags(lines: list[str], first_number: int, name: object, tagger: Tagger) -> None:
    for number, line in enumerate(lines, first_number):
        if "_" in line and (problem := tagger.unknown_tag_in(line)):
            raise bad_line(name, number, problem)


def _check_opening(lines: list[str], tagging: Tagging, name: object, tagger: Tagger) -> None:
    refuse_xml(name, lines)
    if lines and lines[0].startswith(_OWN_OUTPUTS):
        raise bad_line(name, 1, "a lattice or JSON, as mtconn-tag writes it; give the text that it was made from")
    delimiter = _other_delimiter(lines[0]) if lines and tagging.factor_delimiter == BAR else None
    sample = lines[:SAMPLE_LINES]
    if not delimiter or any(delimiter not in token for line in sample for token in split_tokens(line)):
        return
    if any(tagger.has_candidate(with_bars(line, delimiter)) for line in sample):
        raise bad_line(name, 1, f"every token has factors after {delimiter}; give --factor-delimiter '{delimiter}'")


def _other_delimiter(line: str) -> str | None:
    """The marks that stand inside every token of a line, if any do."""
    tokens = split_tokens(line)
    marks = _INNER_MARKS.search(tokens[0]) if len(tokens) >= _FEWEST_TOKENS else None
    if marks and all(marks[1] in token[1:-1] for token in tokens):
        return marks[1]
    return None


def _with_whole_fences(document: DocumentReader, chunks: Iterable[list[str]]) -> Iterator[list[str]]:
    """The same lines, with all those from the first fence on in one chunk."""
    for parts in document.parts(chunks, _FENCE):
        yield [line for part in parts for line in part]


def _code_in(document: DocumentReader, lines: list[str]) -> frozenset[int]:
    """The indices of the lines of code. Up to the first fence each line is read alone, so chunks do not matter."""
    first_fence = next((index for index, line in enumerate(lines) if _FENCE.search(line)), len(lines))
    parts = {index: [line] for index, line in enumerate(lines[:first_fence]) if line[:1].isspace()}
    parts[first_fence] = lines[first_fence:]
    code = set()
    for start, part in parts.items():
        for index, paragraph in enumerate(document.read(part), start):
            if not any(passage.text for passage in paragraph):
                code.add(index)
    return frozenset(code)


class _Job(NamedTuple):
    """All that a worker needs to label a chunk. `before` is the line before the chunk.

    `code` has the indices of the lines of code, which `keep_text` leaves without tags.
    """

    lines: list[str]
    translations: list[str] | None
    before: str
    code: frozenset[int]


class TaggingRun:
    """Settings with their files loaded, so that a fault in one shows before any input is read."""

    def __init__(self, settings: Tagging) -> None:
        self.settings = settings
        self.tagger = Tagger(
            settings.model,
            threshold=settings.threshold,
            thresholds=settings.thresholds,
            all_labels=settings.all_labels,
            target=settings.target,
            truecase_model=settings.truecase_model,
        )
        self.writer = Writer(settings.format, None, settings.keep_text, settings.factor_delimiter)
        if settings.target or settings.format == "xml":
            lexicon = self.tagger.model.lexicon_for(settings.target)
            self.writer = replace(self.writer, lexicon=lexicon)
        if settings.raw:
            self.tagger.prepare("")  # loads the tokeniser and the truecaser

    def __reduce__(self) -> tuple[type["TaggingRun"], tuple[Tagging]]:
        # A worker loads the files for itself, so a classifier need not be picklable.
        return TaggingRun, (self.settings,)

    def run(
        self,
        chunks: Iterable[list[str]],
        finish: Callable[["TaggingRun", LabelledLines], R],
        workers: Workers,
        name: object = "-",
        is_tokenised: bool = False,
    ) -> Iterator[R]:
        """What `finish` makes of each labelled chunk. `is_tokenised` overrules what the lines look like."""
        # None lets each line show whether it is plain.
        raw: bool | None = self.settings.raw or None
        if not raw and (is_tokenised or self.settings.factor_delimiter != BAR):
            raw = False
        checked = checked_chunks(chunks, self.settings, name, self.tagger)
        return workers.map(partial(self._label_chunk, finish, raw), self._jobs(checked, name, raw))

    def _jobs(self, chunks: Iterable[list[str]], name: object, raw: bool | None) -> Iterator[_Job]:
        document = DocumentReader(name, EITHER, self.tagger.language, joins=False)
        if self.settings.keep_text:
            chunks = _with_whole_fences(document, chunks)
        translated: Iterable[tuple[list[str], list[str] | None]] = ((lines, None) for lines in chunks)
        if self.tagger.needs_translation:
            baseline = BaselineTranslations(self.settings.translator, self.settings.translations)
            translated = baseline.translate(chunks, partial(self._decoder_input, raw))
        before = ""
        for lines, translations in translated:
            code = _code_in(document, lines) if self.settings.keep_text else frozenset()
            yield _Job(lines, translations, before, code)
            before = lines[-1] if lines else before

    def label_rows(
        self, rows: Iterable[Row], workers: Workers, name: object = "-", is_tokenised: bool = False
    ) -> Iterator[tuple[list[Row], list[list[TagDecision]]]]:
        """Chunks of parallel rows, with the decisions for each row's first line. Only that line goes to a worker."""
        waiting = Spool[list[Row]]()

        def first_lines() -> Iterator[list[str]]:
            for chunk in in_chunks(rows):
                waiting.put(chunk)
                yield [row[0] for row in chunk]

        for decisions in self.run(first_lines(), _decisions_only, workers, name, is_tokenised):
            yield waiting.get() or [], decisions

    def _label_chunk(self, finish: Callable[["TaggingRun", LabelledLines], R], raw: bool | None, job: _Job) -> R:
        keep_letters = self.settings.keep_text or self.settings.format == "jsonl"
        lines = list(job.lines)
        plain = {}
        if raw is not False:
            for index, line in enumerate(job.lines):
                if raw or is_plain(line):
                    lines[index] = self.tagger.prepare(line, keep_letters=keep_letters)
                    plain[index] = PlainLine(line, lines[index])
        decisions = self._decisions(lines, job, raw)
        for index in job.code:
            decisions[index] = []
        if self.settings.factor_delimiter == BAR:
            bare = [self.tagger.for_decoder(line) if "_" in line or BAR in line else line for line in lines]
        else:
            bare = list(map(self.tagger.untagged, lines))
        return finish(self, LabelledLines(bare, decisions, plain))

    def _decisions(self, lines: list[str], job: _Job, raw: bool | None) -> list[list[TagDecision]]:
        previous = [self._tokenised(raw, job.before), *lines[:-1]] if self.settings.context and lines else None
        delimiter = self.settings.factor_delimiter
        if delimiter != BAR:
            lines = [with_bars(line, delimiter) for line in lines]
            previous = previous and [with_bars(line, delimiter) for line in previous]
        return self.tagger.label_all(lines, job.translations, previous=previous, raw=False)

    def _tokenised(self, raw: bool | None, line: str) -> str:
        return self.tagger.prepare(line) if raw or (raw is None and is_plain(line)) else line

    def _decoder_input(self, raw: bool | None, line: str) -> str | None:
        tokens = self._tokenised(raw, line)
        if not self.tagger.has_candidate(tokens):
            return None
        return as_moses_input(split_tokens(find_markup(self.tagger.untagged(tokens)).text))


def _written(run: TaggingRun, chunk: LabelledLines) -> list[str]:
    return run.writer.write(chunk)


def _decisions_only(_: TaggingRun, chunk: LabelledLines) -> list[list[TagDecision]]:
    return chunk.decisions


def tag_file(
    source: TextInput, output: StrPath, tagging: Tagging | None = None, *, jobs: int = 1, scheduler: str | None = None
) -> None:
    """Tag a file, `-` or a list, line for line: on `jobs` processes, or on the Dask cluster at `scheduler`."""
    tagging = given_or_default(tagging)
    workers = Workers(jobs, scheduler)
    protect_inputs([output], [source, *tagging.files])
    run = TaggingRun(tagging)
    classifier = run.tagger.model.classifier
    is_quick = isinstance(classifier, LinearClassifier) and classifier.needs <= {"clusters"}
    chunks = read_chunks(source, _QUICK_CHUNK_BYTES if is_quick else None)
    write_chunks(output, run.run(chunks, _written, workers, source))
