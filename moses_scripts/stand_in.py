"""A text Moses model in NLTK's stack decoder, for trying things on short sentences without Moses."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from heapq import nlargest
from math import inf, log
from pathlib import Path
from typing import Any, NamedTuple

from nltk.translate import PhraseTable, StackDecoder

from mtconn.classifier.storage import FOLDER_MODEL
from mtconn.errors import MtconnError, bad_line
from mtconn.io.lines import StrPath, TextInput, read_blocks, read_chunks
from mtconn.io.outputs import protect_inputs, write_chunks
from mtconn.text.tokens import split_tokens
from phrase_table_tools.entries import Entry, read_table, to_bytes, to_text
from phrase_table_tools.moses_ini import TEXT_TABLES, MosesIni
from phrase_table_tools.sorting import split_block

logger = logging.getLogger(__name__)
Words = tuple[str, ...]
_STACK_SIZE = 10
# Without a beam, NLTK would go on expanding hypotheses that are out of order.
_BEAM = 1e-5
_TARGETS_PER_PHRASE = 5
_LONGEST_PHRASE = 7
# The decoder's time grows with the cube of a sentence's length, so a longer one is cut.
_LONGEST_SENTENCE = 60
_FLOOR = -100.0
# For each source phrase, its targets with their scores.
_Options = dict[Words, list[tuple[float, Words]]]


class _Ngram(NamedTuple):
    probability: float
    back_off: float


_UNLISTED = _Ngram(probability=-100.0, back_off=0.0)


class LanguageModel:
    def __init__(self, path: Path | None, weight: float, vocabulary: set[str]) -> None:
        self._scale = weight * log(10)
        self._ngrams = dict(_read_arpa(path, vocabulary | {"<s>", "<unk>"})) if path else {}
        if path and not self._ngrams:
            raise MtconnError(f"{path} is no ARPA file; the stand-in reads only text models, so use Moses itself")
        self._order = max(map(len, self._ngrams), default=1)

    def probability(self, _phrase: Words) -> float:
        """NLTK passes the source phrase here, which a target model cannot score."""
        return 0.0

    def probability_change(self, hypothesis: Any, phrase: Words) -> float:
        words = ("<s>", *hypothesis.translation_so_far(), *phrase)
        ends = range(len(words) - len(phrase) + 1, len(words) + 1)
        return self._scale * sum(self._backed_off(words[max(0, end - self._order) : end]) for end in ends)

    def _backed_off(self, words: Words) -> float:
        if words in self._ngrams:
            return self._ngrams[words].probability
        if len(words) == 1:
            return self._ngrams.get(("<unk>",), _UNLISTED).probability
        return self._ngrams.get(words[:-1], _UNLISTED).back_off + self._backed_off(words[1:])


_BINARY_SIGNATURE = b"mmap lm"


class _MonotoneDecoder(StackDecoder):  # type: ignore[misc]
    """NLTK has no distortion limit and lets the first phrase jump for free, so order is kept."""

    def expansion_score(self, hypothesis: Any, translation_option: Any, src_phrase_span: tuple[int, int]) -> float:
        covered = hypothesis.src_phrase_span[1] if hypothesis.src_phrase_span else 0
        if src_phrase_span[0] != covered:
            return -inf
        return float(super().expansion_score(hypothesis, translation_option, src_phrase_span))

    def future_score(self, hypothesis: Any, future_score_table: Any, sentence_length: int) -> float:
        """In source order, the hypotheses of one stack all have the same words left."""
        return 0.0


def decode_file(moses_ini: StrPath, source: TextInput, output: StrPath) -> None:
    """Translate line for line. The model is read again for each block of input, keeping only what that needs."""
    ini = MosesIni(moses_ini)
    protect_inputs([output], [source, *ini.files(), ini.folder / FOLDER_MODEL])
    logger.info("a stand-in for Moses, for short sentences: no reordering, and a narrow search")
    write_chunks(output, (translate_lines(ini, lines) for lines in read_chunks(source)))


def translate_lines(ini: MosesIni, lines: list[str]) -> list[str]:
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
    decoder.beam_threshold = _BEAM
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


def _read_arpa(path: Path, vocabulary: set[str]) -> Iterator[tuple[Words, _Ngram]]:
    with path.open("rb") as stream:
        if stream.read(len(_BINARY_SIGNATURE)) == _BINARY_SIGNATURE:
            return
    for number, line in enumerate((to_text(line) for block in read_blocks(path) for line in split_block(block)), 1):
        fields = line.rstrip(" ").split("\t")
        if len(fields) == 1:
            continue
        words = fields[1].split(" ")
        if vocabulary.issuperset(words):
            try:
                yield tuple(words), _Ngram(float(fields[0]), float(fields[2]) if len(fields) > 2 else 0.0)
            except ValueError:
                raise bad_line(path, number, "bad n-gram; write probability, words and back-off, with tabs") from None
