"""Tagging a stream of any size, chunk by chunk, here or on workers."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import TypeVar
from uuid import uuid4

from mtconn.features.translation import BaselineTranslations
from mtconn.files.reading import StrPath, in_chunks, read_chunks
from mtconn.files.writing import protect_inputs, write_chunks
from mtconn.processes.spool import Spool
from mtconn.processes.workers import Workers
from mtconn.tagging.decision import TagDecision
from mtconn.tagging.formats import Writer, writer_for
from mtconn.tagging.tagger import Tagger
from mtconn.text.preparation import tokeniser
from mtconn.text.tokens import as_moses_input, is_factored, split_tokens

log = logging.getLogger(__name__)
R = TypeVar("R")
ParallelLines = tuple[str, ...]
# What a caller wants made of a chunk's tokenised lines and their labels. It runs on the workers.
Finish = Callable[["Tagging", list[str], list[list[TagDecision]]], R]


@dataclass(frozen=True)
class Tagging:
    """Everything that decides how text is tagged; see `Tagger` and `mtconn-tag --help`.

    `raw` text is tokenised first, and truecased with `truecase_model`. `translator` is a decoder's
    shell command and `translations` a file of its output: `pt-plus` needs one of them.
    """

    model: StrPath = "eu"
    format: str = "suffix"
    threshold: float | None = None
    thresholds: StrPath | None = None
    all_labels: bool = False
    target: StrPath = "fr"
    raw: bool = False
    truecase_model: StrPath | None = None
    translator: str | None = None
    translations: StrPath | None = None
    # Long-lived workers cache the loaded model by these settings; this keeps out one from an earlier run.
    _run: str = field(default_factory=lambda: uuid4().hex, init=False, repr=False)

    @property
    def files(self) -> list[StrPath | None]:
        """The files that these settings may read."""
        return [self.model, self.thresholds, self.target, self.truecase_model, self.translations]

    @property
    def language(self) -> str:
        """The code of the language that the model labels."""
        return _load(self)[0].language

    def write(self, lines: list[str], labels: list[list[TagDecision]]) -> list[str]:
        """Labelled lines in the chosen format."""
        return list(map(_load(self)[1], lines, labels))

    def run(self, chunks: Iterable[list[str]], finish: Finish[R], workers: Workers) -> Iterator[R]:
        """Label each chunk and apply `finish`. Files are loaded at once, so that a fault shows before any input."""
        tagger, _ = _load(self)
        jobs: Iterable[tuple[list[str], list[str] | None]] = ((lines, None) for lines in chunks)
        if tagger.needs_translation:
            jobs = BaselineTranslations(self.translator, self.translations).translate(chunks, self._request)
        return workers.map(partial(self._label_chunk, finish), jobs)

    def label_rows(
        self, rows: Iterable[ParallelLines], workers: Workers
    ) -> Iterator[tuple[list[ParallelLines], list[list[TagDecision]]]]:
        """Chunks of parallel rows, with the labels of each row's first line. Only that line goes to a worker."""
        with closing(Spool[list[ParallelLines]]()) as waiting:

            def first_lines() -> Iterator[list[str]]:
                for chunk in in_chunks(rows):
                    waiting.put(chunk)
                    yield [row[0] for row in chunk]

            for labels in self.run(first_lines(), _labels_only, workers):
                yield waiting.get() or [], labels

    def _label_chunk(self, finish: Finish[R], job: tuple[list[str], list[str] | None]) -> R:
        lines, translations = job
        lines = list(map(self._tokenise, lines)) if self.raw else lines
        return finish(self, lines, _load(self)[0].label_all(lines, translations))

    def _request(self, line: str) -> str | None:
        line = self._tokenise(line) if self.raw else line
        return as_moses_input(split_tokens(line)) if _load(self)[0].has_candidate(line) else None

    def _tokenise(self, line: str) -> str:
        casing = str(self.truecase_model) if self.truecase_model else None
        return tokeniser(self.language, casing)(line)


def _labels_only(_: Tagging, __: list[str], labels: list[list[TagDecision]]) -> list[list[TagDecision]]:
    return labels


@lru_cache(maxsize=2)
def _load(settings: Tagging) -> tuple[Tagger, Writer]:
    tagger = Tagger(
        settings.model,
        threshold=settings.threshold,
        thresholds=settings.thresholds,
        all_labels=settings.all_labels,
        target=settings.target,
    )
    return tagger, writer_for(settings.format, settings.target, with_tokens=settings.raw)


def tag_file(
    source: StrPath, output: StrPath, tagging: Tagging | None = None, *, jobs: int = 1, scheduler: str | None = None
) -> None:
    """Tag a file, or `-`, line for line: on `jobs` processes, or on the Dask cluster at `scheduler`."""
    tagging = tagging or Tagging()
    protect_inputs([output], [source, *tagging.files])
    chunks = read_chunks(source)
    if tagging.format == "suffix" and not tagging.raw:
        chunks = _warning_of_bars(chunks)
    write_chunks(output, tagging.run(chunks, Tagging.write, Workers(jobs, scheduler)))


def _warning_of_bars(chunks: Iterator[list[str]]) -> Iterator[list[str]]:
    count = 0
    for lines in chunks:
        suspects = enumerate(lines, 1) if "|" in "".join(lines) else ()
        stray = next((n for n, line in suspects if "|" in line and not is_factored(split_tokens(line))), 0)
        if stray:
            log.warning(
                "warning: line %d has a bare |, which Moses reads as a factor; escape it as &#124;", count + stray
            )
        yield lines
        if stray:
            break
        count += len(lines)
    yield from chunks
