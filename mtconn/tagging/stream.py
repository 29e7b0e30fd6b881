"""Tagging a stream of any size, chunk by chunk, here or on workers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import NamedTuple, TypeVar

from mtconn.files.reading import StrPath, TextInput, in_text_chunks, read_chunks
from mtconn.files.writing import protect_inputs, write_chunks
from mtconn.processes.spool import Spool
from mtconn.processes.workers import Workers
from mtconn.spotting.baseline import BaselineTranslations
from mtconn.tagging.decision import TagDecision
from mtconn.tagging.input_checks import checked_chunks
from mtconn.tagging.raw_text import tokenise_around_markup
from mtconn.tagging.settings import Tagging, given_or_default, writer_for
from mtconn.tagging.tagger import Tagger
from mtconn.tagging.writer import LabelledLines
from mtconn.text.delimiter import BAR, with_bars
from mtconn.text.markup import find_markup
from mtconn.text.preparation import tokeniser
from mtconn.text.tokens import as_moses_input, split_tokens

R = TypeVar("R")
# The same line of several files; the source comes first.
ParallelLines = tuple[str, ...]


class _Job(NamedTuple):
    """All that a worker needs to label a chunk. `before` is the line before the chunk."""

    lines: list[str]
    translations: list[str] | None
    before: str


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
        )
        self.writer = writer_for(settings, self.tagger.model)
        if settings.raw:
            self._tokenise("")  # loads the tokeniser and the truecaser

    def __reduce__(self) -> tuple[type["TaggingRun"], tuple[Tagging]]:
        # A worker loads the files for itself, so a classifier need not be picklable.
        return TaggingRun, (self.settings,)

    def tag(self, chunks: Iterable[list[str]], workers: Workers, name: object = "-") -> Iterator[list[str]]:
        """Each chunk in the chosen format. `name` is what messages call the input."""
        return self.run(chunks, _written, workers, name)

    def run(
        self,
        chunks: Iterable[list[str]],
        finish: Callable[["TaggingRun", LabelledLines], R],
        workers: Workers,
        name: object = "-",
    ) -> Iterator[R]:
        """Label each chunk, and apply `finish` to it on the worker."""
        chunks = checked_chunks(chunks, self.settings, name, self.tagger.is_tagged)
        translated: Iterable[tuple[list[str], list[str] | None]] = ((lines, None) for lines in chunks)
        if self.tagger.needs_translation:
            baseline = BaselineTranslations(self.settings.translator, self.settings.translations)
            translated = baseline.translate(chunks, self._decoder_input)
        return workers.map(partial(self._label_chunk, finish), _jobs(translated))

    def label_rows(
        self, rows: Iterable[ParallelLines], workers: Workers, name: object = "-"
    ) -> Iterator[tuple[list[ParallelLines], list[list[TagDecision]]]]:
        """Chunks of parallel rows, with the decisions for each row's first line. Only that line goes to a worker."""
        with closing(Spool[list[ParallelLines]]()) as waiting:

            def first_lines() -> Iterator[list[str]]:
                for chunk in in_text_chunks(rows):
                    waiting.put(chunk)
                    yield [row[0] for row in chunk]

            for decisions in self.run(first_lines(), _decisions_only, workers, name):
                yield waiting.get() or [], decisions

    def _label_chunk(self, finish: Callable[["TaggingRun", LabelledLines], R], job: _Job) -> R:
        lines = [job.before, *job.lines]
        if self.settings.raw:
            lines = list(map(self._tokenise, lines))
        readable = lines
        if self.settings.factor_delimiter != BAR:
            readable = [with_bars(line, self.settings.factor_delimiter) for line in lines]
        previous = readable[:-1] if self.settings.context else None
        decisions = self.tagger.label_all(readable[1:], job.translations, previous=previous)
        if self.settings.keep_text:
            # The tokeniser cuts a tag off its word, so the tagger cannot see that a plain line has one.
            for index, line in enumerate(job.lines):
                if self.tagger.is_tagged(line):
                    decisions[index] = []
        return finish(self, LabelledLines(lines[1:], decisions, job.lines if self.settings.raw else None))

    def _decoder_input(self, line: str) -> str | None:
        if self.settings.raw:
            line = self._tokenise(line)
        if not self.tagger.has_candidate(line):
            return None
        return as_moses_input(split_tokens(find_markup(line).text))

    def _tokenise(self, line: str) -> str:
        casing = str(self.settings.truecase_model) if self.settings.truecase_model else None
        return tokenise_around_markup(line, tokeniser(self.tagger.language, casing))


def _jobs(translated: Iterable[tuple[list[str], list[str] | None]]) -> Iterator[_Job]:
    before = ""
    for lines, translations in translated:
        yield _Job(lines, translations, before)
        if lines:
            before = lines[-1]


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
    write_chunks(output, TaggingRun(tagging).tag(read_chunks(source), workers, source))
