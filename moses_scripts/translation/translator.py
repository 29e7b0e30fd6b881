"""Translating strings and files."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from typing import NamedTuple, Self

from moses_scripts.translation.decoder import Conversation, Decoder
from moses_scripts.translation.finishing import Finisher
from moses_scripts.translation.pipeline import Pipeline, Prepared, TaggedWord
from moses_scripts.translation.preparation import known_among, preparation_of
from moses_scripts.translation.system import System
from mtconn.errors import MtconnError
from mtconn.io.lines import StrPath, TextInput, in_chunks, read_saved_chunks
from mtconn.io.outputs import protect_inputs, write_chunks
from mtconn.tagging.formats import Writer
from mtconn.tagging.tagger import Tagger
from mtconn.text.casing import LOWER
from mtconn.text.documents import MARKDOWN, TEXT, DocumentReader, format_of
from mtconn.text.forms import refuse_structured
from mtconn.text.languages import in_language
from mtconn.text.tags import default_tag_set
from mtconn.text.wrapping import Knows


class Translation(NamedTuple):
    """A finished `text`, and each connective of its source with its tag and confidence."""

    text: str
    words: list[TaggedWord]


class TrialLine(NamedTuple):
    """A line of a document, with its translation without tags and with them."""

    source: str
    baseline: str
    tagged: str


class Translator:
    """A Moses model, rewritten or not, that takes plain text or Markdown and gives finished text.

    `languages` are the source's and the target's codes, for a folder that does not record them. `moses` is the decoder
    or its folder (default: MOSES_ROOT, then PATH, then the stand-in). `timeout` is how many seconds it may stay silent.
    `server` is the URL of a running `moses --server` to use instead.
    Moses starts with the first string and serves all others, until `close` or the end of a `with` block.
    Calls may come from any thread, and take turns.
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
        self.system = system
        self.languages = system.languages(languages)
        source, target = self.languages
        self._files = [*system.files, truecase_model]
        self._decoder = Decoder(system, moses, timeout, server)
        self._writer = Writer("lattice" if self._decoder.reads_lattices else "suffix")
        preparation = preparation_of(system, self._decoder, source, truecase_model)
        self._pipeline = Pipeline(preparation, _tagger(system))
        tags = system.model.tag_set if system.model else default_tag_set(source)
        self._finisher = Finisher(target, tags, is_lower_cased=preparation.casing == LOWER)
        self._conversation = Conversation(self._decoder)
        self._turn = threading.Lock()

    def translate(self, text: str, *, lines: bool = False, format: str | None = None) -> str:
        """A document's translation, with its paragraphs and blank lines. With `lines`, one line for each line.

        `format` is `text` or `markdown`. The default suits both.
        """
        return self.translate_with_tags(text, lines=lines, format=format).text

    def translate_with_tags(self, text: str, *, lines: bool = False, format: str | None = None) -> Translation:
        """`translate`, with the tag and the confidence of each connective."""
        if not isinstance(text, str):
            raise MtconnError(f"{type(text).__name__} is no text; give one string, with newlines between its lines")
        finished = []
        words = []
        with self._turn, self._prepared(text.split("\n"), lines, format) as batches:
            for batch in batches:
                translations = self._conversation.ask(self._writer.write(batch.pieces))
                finished += self._finisher.finish(batch.passages, translations)
                words += batch.words
        return Translation("\n".join(finished), words)

    def translate_file(
        self, source: TextInput, output: StrPath, *, lines: bool = False, format: str | None = None
    ) -> None:
        """`translate` for a file of any size or for `-`. It starts its own decoder, so it waits for no other call."""
        protect_inputs([output], [source, *self._files])
        with self._prepared(source, lines, format) as batches:
            requests = ((batch.passages, self._writer.write(batch.pieces)) for batch in batches)
            with closing(self._decoder.translate(requests)) as answers:
                write_chunks(output, (self._finisher.finish(*answer) for answer in answers))

    def trial(self, source: TextInput, *, lines: bool = False, format: str | None = None) -> Iterator[TrialLine]:
        """Each line's translation without tags and with them, from one decoder."""
        with self._prepared(source, lines, format) as batches:
            requests = map(self._trial_request, batches)
            with closing(self._decoder.translate(requests)) as answers:
                for (batch, places), translations in answers:
                    tagged = translations[: len(places)]
                    baseline = [translations[place] for place in places]
                    finished = (self._finisher.finish(batch.passages, each) for each in (baseline, tagged))
                    yield from map(TrialLine, batch.source, *finished)

    def close(self) -> None:
        """Stop the decoder, once any call that is using it has ended."""
        with self._turn:
            self._conversation.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _trial_request(self, batch: Prepared) -> tuple[tuple[Prepared, list[int]], list[str]]:
        """The tagged lines and then the bare ones, with the place of each bare one. A line without a tag goes once."""
        requests = self._writer.write(batch.pieces)
        places = []
        for place, line in enumerate(batch.pieces.lines):
            bare = self._writer.write_line(line, [])
            if bare == requests[place]:
                places.append(place)
            else:
                places.append(len(requests))
                requests.append(bare)
        return (batch, places), requests

    @contextmanager
    def _prepared(self, source: TextInput, lines: bool, format: str | None) -> Iterator[Iterator[Prepared]]:
        language = self._pipeline.preparation.language
        own_format = format_of(source, format)
        if lines and own_format != MARKDOWN:
            own_format = TEXT
        with self._vocabulary() as knows:
            reader = DocumentReader(source, own_format, language, knows, joins=not lines)
            chunks = in_language(source, _checked_chunks(source), language, "give a model for it", iter)
            # A Markdown document comes all at once, and the decoder should not wait for all of it.
            paragraphs = (part for chunk in reader.paragraphs(chunks) for part in in_chunks(chunk))
            yield self._pipeline.prepare(paragraphs, source, splits=not lines)

    @contextmanager
    def _vocabulary(self) -> Iterator[Knows]:
        """Whether the table knows a word. A binarised one is asked through a decoder, which starts only if needed."""
        preparation = self._pipeline.preparation
        if preparation.lists_its_words:
            yield preparation.knows
            return
        with closing(Conversation(self._decoder)) as conversation:
            yield cache(lambda word: bool(known_among(conversation, [word.lower()])))


def _checked_chunks(source: TextInput) -> Iterable[list[str]]:
    for number, chunk in enumerate(read_saved_chunks(source)):
        if number == 0:
            refuse_structured(source, chunk)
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
