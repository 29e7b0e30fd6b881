"""Looking phrases up in a ProbingPT folder.

Moses has no program for that, and its decoder reads every entry of *the* anew for each phrase that holds the word.
"""

import math
import mmap
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path

from mtconn.errors import MtconnError
from phrase_table_tools.entries import Entry, to_text

_VERSION = b"15"
# A slot of the hash table: a phrase's key, and where its entries start.
_SLOT = struct.Struct("=QQ")
_COUNT = struct.Struct("=Q")
_NO_ENTRIES = 2**64 - 1


def is_readable(folder: Path) -> bool:
    return (folder / "config").is_file() and dict(_rows(folder / "config")).get(b"API_VERSION") == _VERSION


def look_up(folder: Path, phrases: Iterable[bytes]) -> Iterator[list[Entry]]:
    """The entries of each phrase. Only the vocabularies are held in memory."""
    try:
        yield from _look_up(folder, phrases)
    except (ValueError, KeyError, struct.error):
        raise MtconnError(f"{folder}: damaged or cut short; get a whole copy") from None


def _look_up(folder: Path, phrases: Iterable[bytes]) -> Iterator[list[Entry]]:
    config = {name: int(value) for name, value in _rows(folder / "config")}
    hashes = {word: int(number) for word, number in _rows(folder / "source_vocabids")}
    words = {int(number): to_text(word) for word, number in _rows(folder / "TargetVocab.dat")}
    links = {int(number): _links(to_text(ends).split()) for number, ends in _rows(folder / "Alignments.dat")}
    # An entry: the number of its links, its length, its scores, and any reordering scores. Its words follow.
    head = struct.Struct(f"=I4xH6x{config[b'num_scores']}f{4 * config[b'num_lex_scores']}x")
    with _mapped(folder / "probing_hash.dat") as slots, _mapped(folder / "TargetColl.dat") as targets:
        for phrase in phrases:
            entries = []
            offset = _find(slots, [hashes.get(word, 0) for word in phrase.split(b" ")])
            if offset != _NO_ENTRIES:
                (count,) = _COUNT.unpack_from(targets, offset)
                offset += _COUNT.size
                for _ in range(count):
                    alignment, length, *scores = head.unpack_from(targets, offset)
                    target = [words[word] for word in struct.unpack_from(f"={length}I", targets, offset + head.size)]
                    offset += head.size + 4 * length
                    written = [f"{math.exp(score) if config[b'log_prob'] else score:g}" for score in scores]
                    entries.append(Entry(to_text(phrase).split(" "), target, written, [links[alignment]]))
            yield entries


def _find(slots: mmap.mmap, hashes: list[int]) -> int:
    if all(hashes):
        key = sum(word << position for position, word in enumerate(hashes)) % 2**64
        size = len(slots) // _SLOT.size
        for slot in range(key, key + size):
            found, offset = _SLOT.unpack_from(slots, slot % size * _SLOT.size)
            if found == key:
                return int(offset)
            if not found:
                break
    return _NO_ENTRIES


def _links(ends: list[str]) -> str:
    return " ".join(f"{source}-{target}" for source, target in zip(ends[::2], ends[1::2], strict=True))


def _rows(file: Path) -> Iterator[tuple[bytes, bytes]]:
    with file.open("rb") as lines:
        for line in lines:
            yield line.removesuffix(b"\n").rpartition(b"\t")[::2]


def _mapped(file: Path) -> mmap.mmap:
    with file.open("rb") as stream:
        return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
