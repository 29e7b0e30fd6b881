"""A text Moses model in NLTK's stack decoder, for trying things on short sentences without Moses."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from heapq import nlargest
from math import log
from typing import Any

from nltk.translate import PhraseTable, StackDecoder

from moses_scripts.language_model import LanguageModel, Words
from moses_scripts.model_files import model_files
from mtconn.classifier.storage import FOLDER_MODEL
from mtconn.errors import MtconnError, bad_line
from mtconn.files.reading import StrPath, TextInput, read_chunks
from mtconn.files.writing import protect_inputs, write_chunks
from mtconn.text.tokens import split_tokens
from phrase_table_tools.entries import Entry, read_table, to_bytes
from phrase_table_tools.moses_ini import TEXT_TABLES, MosesIni

logger = logging.getLogger(__name__)
_STACK_SIZE = 10
_TARGETS_PER_PHRASE = 5
_LONGEST_PHRASE = 7
# The decoder's time grows with the cube of a sentence's length, so a longer one is cut.
_LONGEST_SENTENCE = 60
_FLOOR = -100.0
# For each source phrase, its targets with their scores.
_Options = dict[Words, list[tuple[float, Words]]]


class _MonotoneDecoder(StackDecoder):  # type: ignore[misc]
    """NLTK has no distortion limit and lets the first phrase jump for free, so order is kept."""

    @staticmethod
    def valid_phrases(all_phrases_from: list[list[int]], hypothesis: Any) -> list[tuple[int, int]]:
        start = hypothesis.total_translated_words()
        if start == len(all_phrases_from):
            return []
        return [(start, end) for end in all_phrases_from[start]]


def decode_file(moses_ini: StrPath, source: TextInput, output: StrPath) -> None:
    """Translate line for line. The model is read again for each block of input, keeping only what that needs."""
    ini = MosesIni(moses_ini)
    protect_inputs([output], [source, *model_files(ini), ini.folder / FOLDER_MODEL])
    logger.info("a stand-in for Moses, for short sentences: no reordering, and a narrow search")
    write_chunks(output, (translate_lines(ini, lines) for lines in read_chunks(source)))


def translate_lines(ini: MosesIni, lines: list[str]) -> list[str]:
    """The translations of tokenised lines."""
    sentences = [tuple(split_tokens(line)) for line in lines]
    if not any(sentences):
        return [""] * len(lines)
    decoder = _decoder(ini, _options(ini, sentences))
    translations = []
    for words in sentences:
        translated: list[str] = []
        for start in range(0, len(words), _LONGEST_SENTENCE):
            translated += decoder.translate(words[start : start + _LONGEST_SENTENCE])
        translations.append(" ".join(translated))
    return translations


def _decoder(ini: MosesIni, options: _Options) -> _MonotoneDecoder:
    table = PhraseTable()
    vocabulary: set[str] = set()
    for phrase, targets in options.items():
        for score, target in targets:
            table.add(phrase, target, score)
            vocabulary.update(target)
    decoder = _MonotoneDecoder(table, _language_model(ini, vocabulary))
    decoder.stack_size = _STACK_SIZE
    return decoder


def _language_model(ini: MosesIni, vocabulary: set[str]) -> LanguageModel:
    for feature in ini.features:
        if feature.kind == "KENLM":
            weights = ini.weights().get(feature.name) or [0.0]
            return LanguageModel(ini.file_of(feature), weights[0], vocabulary)
    return LanguageModel(None, 0.0, vocabulary)


def _options(ini: MosesIni, sentences: list[Words]) -> _Options:
    """The best targets of each source phrase. Like Moses, copy a word that has none."""
    wanted = set()
    options: _Options = {}
    for words in sentences:
        for start, word in enumerate(words):
            options[(word,)] = [(_FLOOR, (word,))]
            for size in range(1, _LONGEST_PHRASE + 1):
                wanted.add(to_bytes(" ".join(words[start : start + size])))
    listed = defaultdict(list)
    for entry, score in _scored_entries(ini, wanted):
        listed[tuple(entry.source)].append((score, tuple(entry.target)))
    for phrase, targets in listed.items():
        options[phrase] = nlargest(_TARGETS_PER_PHRASE, targets)
    return options


def _scored_entries(ini: MosesIni, wanted: set[bytes]) -> Iterator[tuple[Entry, float]]:
    weights = ini.weights()
    per_word = sum(weights.get("WordPenalty0", []))
    per_phrase = sum(weights.get("PhrasePenalty0", []))
    tables = [feature for feature in ini.features if feature.kind in TEXT_TABLES]
    if not tables:
        raise MtconnError(f"{ini.path}: the stand-in needs a text table (PhraseDictionaryMemory); use Moses itself")
    for feature in tables:
        path = ini.file_of(feature)
        for number, line in _lines_with_source(path, wanted):
            try:
                entry = Entry.parse(line)
                score = _weighted(entry, weights.get(feature.name, []))
            except ValueError as error:
                raise bad_line(path, number, str(error)) from None
            yield entry, score + per_phrase - per_word * len(entry.target)


def _lines_with_source(table: StrPath, wanted: set[bytes]) -> Iterator[tuple[int, bytes]]:
    for first, lines in read_table(table, separators=2):
        for number, line in enumerate(lines, first):
            if line.partition(b"|||")[0].strip() in wanted:
                yield number, line


def _weighted(entry: Entry, weights: list[float]) -> float:
    if len(weights) != len(entry.scores):
        raise ValueError(f"{len(entry.scores)} scores but {len(weights)} weights; give one for each in moses.ini")
    total = 0.0
    for weight, score in zip(weights, map(float, entry.scores), strict=True):
        total += weight * (max(log(score), _FLOOR) if score else _FLOOR)
    return total
