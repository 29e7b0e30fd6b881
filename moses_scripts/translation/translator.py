"""Translating strings and files."""

import queue
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import Self

from moses_scripts.translation.decoder import Decoder
from moses_scripts.translation.pipeline import Pipeline, SourceParagraph
from moses_scripts.translation.preparation import preparation_of
from moses_scripts.translation.system import System
from mtconn.errors import MtconnError
from mtconn.io.lines import StrPath, TextInput, read_saved_chunks
from mtconn.io.outputs import protect_inputs, write_chunks
from mtconn.tagging.formats import Writer
from mtconn.tagging.tagger import Tagger
from mtconn.text.documents import Paragraph, read_paragraphs
from mtconn.text.forms import SAMPLE_LINES, refuse_xml
from mtconn.text.languages import check_language
from mtconn.text.verbatim import prose_of

_Batch = tuple[list[SourceParagraph], list[str]]
# A text is in the model's language if its table has this share of the words. Fewer letters show no language.
_KNOWN_SHARE, _FEWEST_LETTERS = 0.6, 12


class Translator:
    """A Moses model, rewritten or not, that takes plain text and gives finished text.

    `languages` are the source's and the target's codes, for a folder that does not record them. `moses` is the decoder
    or its folder (default: MOSES_ROOT, then PATH, then the stand-in). `timeout` is how many seconds it may stay silent.
    `server` is the URL of a running `moses --server` to use instead.
    Moses starts with the first string and serves all others, until `close` or the end of a `with` block.
    """

    def __init__(
        self,
        folder: StrPath,
        *,
        languages: Sequence[str] | None = None,
        moses: StrPath | None = None,
        truecase_model: StrPath | None = None,
        timeout: float | None = None,
        server: str | None = None,
    ) -> None:
        system = System(folder)
        source, target = system.languages(languages)
        self._files = [*system.files, truecase_model]
        self._decoder = Decoder(system, moses, timeout, server)
        writer = Writer("lattice" if self._decoder.reads_lattices else "suffix")
        tagger = _tagger(system)
        self._pipeline = Pipeline(preparation_of(system, self._decoder, source, truecase_model), target, tagger, writer)
        self._conversation: _Conversation | None = None

    def translate(self, text: str, *, lines: bool = False) -> str:
        """A document's translation, with its paragraphs and blank lines. With `lines`, one line for each line."""
        if not isinstance(text, str):
            raise MtconnError(f"{type(text).__name__} is no text; give one string, with newlines between its lines")
        finished = []
        for batch in self._batches(text.split("\n"), lines):
            self._conversation = self._conversation or _Conversation(self._decoder)
            try:
                finished += self._pipeline.finish(*self._conversation.ask(batch))
            except BaseException:
                # An answer may still be on its way, and must not be taken for that of the next string.
                self.close()
                raise
        return "\n".join(finished)

    def translate_file(self, source: TextInput, output: StrPath, *, lines: bool = False) -> None:
        """`translate` for a file of any size or for `-`, with a decoder of its own."""
        protect_inputs([output], [source, *self._files])
        with closing(self._decoder.translate(self._batches(source, lines))) as answers:
            write_chunks(output, (self._pipeline.finish(*answer) for answer in answers))

    def close(self) -> None:
        """Stop the decoder."""
        if self._conversation:
            self._conversation.end()
            self._conversation = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _batches(self, source: TextInput, lines: bool) -> Iterator[_Batch]:
        preparation = self._pipeline.preparation
        chunks = read_paragraphs(_checked_chunks(source), preparation.language, preparation.knows, wrapped=not lines)
        return self._pipeline.prepare(self._in_source_language(chunks, source), splits=not lines)

    def _in_source_language(self, chunks: Iterable[list[Paragraph]], name: object) -> Iterator[list[Paragraph]]:
        """The same chunks, unless the first that has prose is in another language."""
        preparation, is_checked = self._pipeline.preparation, False
        for chunk in chunks:
            texts = (text for paragraph in ([] if is_checked else chunk) for _, text in paragraph if text)
            # Names and addresses belong to no language.
            sample = list(map(prose_of, islice(texts, SAMPLE_LINES)))
            words = re.findall(r"(?<!\S)[^\W\d_A-Z]+(?![^\s,.!?，。])", " ".join(sample))
            if len("".join(words)) >= _FEWEST_LETTERS:
                is_checked = True
                if sum(map(preparation.knows, words)) < _KNOWN_SHARE * len(words):
                    check_language(name, sample, preparation.language, "give a model for it", guess=False)
            yield chunk


class _Conversation:
    def __init__(self, decoder: Decoder) -> None:
        self._batches: queue.SimpleQueue[_Batch | None] = queue.SimpleQueue()
        self._answers = decoder.translate(iter(self._batches.get, None))

    def ask(self, batch: _Batch) -> _Batch:
        self._batches.put(batch)
        return next(self._answers)

    def end(self) -> None:
        self._batches.put(None)
        self._answers.close()


def _checked_chunks(source: TextInput) -> Iterable[list[str]]:
    for number, chunk in enumerate(read_saved_chunks(source)):
        if number == 0:
            refuse_xml(source, chunk)
        yield chunk


def _tagger(system: System) -> Tagger | None:
    if not system.model:
        return None
    tagger = Tagger(system.model)
    if tagger.needs_translation:
        raise MtconnError(
            f"the model of {system.ini.folder} needs a baseline's translation of each sentence; "
            "use mtconn-tag --translator, or rewrite the folder for another model"
        )
    return tagger
