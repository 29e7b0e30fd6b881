"""A text Moses model in NLTK's stack decoder, for trying things on short sentences without Moses."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from heapq import nlargest
from math import log
from typing import Any

from nltk.translate import PhraseTable, StackDecoder

from moses_scripts.language_model import LanguageModel, Words
from mtconn.errors import MtconnError, bad_line
from mtconn.files.reading import StrPath, read_chunks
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


class _MonotoneDecoder(StackDecoder):  # type: ignore[misc]
    """NLTK has no distortion limit and lets the first phrase jump for free, so order is kept."""

    @staticmethod
    def valid_phrases(all_phrases_from: list[list[int]], hypothesis: Any) -> list[tuple[int, int]]:
        start = hypothesis.total_translated_words()
        return [(start, end) for end in all_phrases_from[start]] if start < len(all_phrases_from) else []


def decode_file(moses_ini: StrPath, source: StrPath, output: StrPath) -> None:
    """Translate line for line. The model is read again for each block of input, keeping only what that needs."""
    protect_inputs([output], [source, moses_ini])
    ini = MosesIni(moses_ini)
    logger.info("a stand-in for Moses, for short sentences: no reordering, and a narrow search")
    write_chunks(output, (_translate(ini, lines) for lines in read_chunks(source)))


def _translate(ini: MosesIni, lines: list[str]) -> list[str]:
    sentences = [tuple(split_tokens(line)) for line in lines]
    options = _options(ini, sentences)
    table = PhraseTable()
    for phrase, targets in options.items():
        for score, target in targets:
            table.add(phrase, target, score)
    model = next((feature for feature in ini.features if feature.kind == "KENLM"), None)
    weight = ini.weights().get(model.name, [0.0])[0] if model else 0.0
    vocabulary = {word for targets in options.values() for _, target in targets for word in target}
    decoder = _MonotoneDecoder(table, LanguageModel(ini.file_of(model) if model else None, weight, vocabulary))
    decoder.stack_size = _STACK_SIZE
    return [" ".join(word for piece in _pieces(words) for word in decoder.translate(piece)) for words in sentences]


def _pieces(words: Words) -> Iterator[Words]:
    return (words[start : start + _LONGEST_SENTENCE] for start in range(0, len(words), _LONGEST_SENTENCE))


def _options(ini: MosesIni, sentences: list[Words]) -> dict[Words, list[tuple[float, Words]]]:
    """The best targets of each source phrase. Like Moses, copy a word that has none."""
    wanted = {
        to_bytes(" ".join(words[start : start + size]))
        for words in sentences
        for start in range(len(words))
        for size in range(1, _LONGEST_PHRASE + 1)
    }
    options = defaultdict(list)
    for entry, score in _scored_entries(ini, wanted):
        options[tuple(entry.source)].append((score, tuple(entry.target)))
    copies: dict[Words, list[tuple[float, Words]]] = {
        (word,): [(_FLOOR, (word,))] for words in sentences for word in words
    }
    return copies | {phrase: nlargest(_TARGETS_PER_PHRASE, targets) for phrase, targets in options.items()}


def _scored_entries(ini: MosesIni, wanted: set[bytes]) -> Iterator[tuple[Entry, float]]:
    weights = ini.weights()
    per_word, per_phrase = (sum(weights.get(name, [])) for name in ("WordPenalty0", "PhrasePenalty0"))
    if not (tables := [feature for feature in ini.features if feature.kind in TEXT_TABLES]):
        raise MtconnError(f"{ini.path}: the stand-in needs a text table (PhraseDictionaryMemory); use Moses itself")
    for feature in tables:
        path, own = ini.file_of(feature), weights.get(feature.name, [])
        for first, lines in read_table(path, separators=2):
            for number, line in enumerate(lines, first):
                if line.partition(b"|||")[0].strip() in wanted:
                    try:
                        entry = Entry.parse(line)
                        score = _weighted(entry, own)
                    except ValueError as error:
                        raise bad_line(path, number, str(error)) from None
                    yield entry, score + per_phrase - per_word * len(entry.target)


def _weighted(entry: Entry, weights: list[float]) -> float:
    if len(weights) != len(entry.scores):
        raise ValueError(f"{len(entry.scores)} scores but {len(weights)} weights; give one for each in moses.ini")
    logs = (max(log(value), _FLOOR) if value else _FLOOR for value in map(float, entry.scores))
    return sum(weight * value for weight, value in zip(weights, logs, strict=True))
