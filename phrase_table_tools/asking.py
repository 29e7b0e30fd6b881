"""Asking a binarised table for entries. No program lists them, but the decoder's n-best list of a phrase does."""

import math
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path

from mtconn.errors import MtconnError
from mtconn.io.children import started
from mtconn.io.lines import StrPath, in_chunks
from mtconn.io.outputs import write_lines
from mtconn.text.tokens import split_tokens
from phrase_table_tools import probing
from phrase_table_tools.entries import SEPARATOR, Entry, split_fields, to_bytes, to_text
from phrase_table_tools.moses_ini import Feature, MosesIni
from phrase_table_tools.programs import find_program
from phrase_table_tools.sorting import Sorter, join_block
from phrase_table_tools.system import stored_scores

_UNKNOWN = "mtconn-unknown-"
_ALL_ENTRIES = 100_000
# The decoder loads this many entries for every word of a longer phrase too, which is what takes the time.
_ENTRIES_OF_A_LONGER_PHRASE = 200
# A second phrase costs more than the beam allows, so a list holds only whole entries if there are any.
_SEARCH = f"""-v 0 -beam-threshold 1e-30 -max-trans-opt-per-coverage {_ALL_ENTRIES}
-max-partial-trans-opt {_ALL_ENTRIES} -mark-unknown -unknown-word-prefix {_UNKNOWN}
-include-segmentation-in-n-best -print-alignment-info-in-n-best""".split()
_PHRASE_COST = -1000
# Among the orders of these words, the pair takes every orientation towards both its neighbours.
_FEW_ORDERS = ("{0} {1} {0} <wall/> {0}", 6)
_ALL_ORDERS = ("{0} {0} {1} {0} {0}", 120)
_QUOTED_CHARACTERS = 200


class Asker:
    """Reads one binarised table.

    `moses` is the folder of Moses or its decoder. Without it, MOSES_ROOT and PATH are searched.
    """

    def __init__(self, ini: MosesIni, feature: Feature, moses: StrPath | None, scratch: Path) -> None:
        self._ini = ini
        self._feature = feature
        self._scratch = Path(tempfile.mkdtemp(dir=scratch))
        self.path = ini.file_of(feature)
        self._width = stored_scores(ini, feature)
        self._inputs = ini.numbers(feature, "input-factor")
        self._outputs = ini.numbers(feature, "output-factor")
        self._delimiter = ini.setting("factor-delimiter", "|")
        self._is_probing = len(self._inputs) == len(self._outputs) == 1 and probing.is_readable(self.path)
        self._program = None if self._is_probing else find_program("moses", moses)

    @property
    def can_ask(self) -> bool:
        return self._is_probing or self._program is not None

    def entries(self, phrases: Iterable[bytes]) -> Iterator[list[Entry]]:
        """The entries of each of these phrases that the table has."""
        if self._is_probing:
            yield from filter(None, probing.look_up(self.path, phrases))
            return
        # Most phrases are not in the table, and that is quick to learn.
        known_words = Sorter(self._scratch)
        known_phrases = Sorter(self._scratch)
        for chunk in in_chunks(entries[0].line() for entries in self._entries(phrases, 1)):
            sources = [line.partition(to_bytes(SEPARATOR))[0] for line in chunk]
            known_words.add([source for source in sources if b" " not in source])
            known_phrases.add([source for source in sources if b" " in source])
        yield from self._entries(known_words.lines(), _ALL_ENTRIES)
        yield from self._entries(known_phrases.lines(), _ENTRIES_OF_A_LONGER_PHRASE)

    def reordering_lines(self, pairs: Iterable[bytes]) -> Iterator[bytes]:
        """The line of each pair that a reordering table has. The pair is decoded among words that score nothing."""
        kind = self._feature.options.get("type", "").replace("collapseff", "allff")
        template, orders = _FEW_ORDERS if "msd" in kind and "hier" not in kind else _ALL_ORDERS
        other = self._delimiter.join([_UNKNOWN] * len(self._inputs))

        def sentence(pair: bytes) -> bytes:
            source, *targets = split_fields(pair)
            # Some tables are keyed on the source alone, and then any target will do.
            target = targets[0] if targets else self._delimiter.join("x" * len(self._outputs))
            return to_bytes(template.format(other, f'<pair translation="{target}">{source}</pair>'))

        # Moses does not start without a phrase table.
        write_lines(self._scratch / "table", ["mtconn-unused ||| x ||| 1"])
        factors = f"input-factor={self._inputs[0]} output-factor={self._outputs[0]}"
        table = f"PhraseDictionaryMemory name=Other num-features=1 path=table {factors}"
        features = [self._line({"type": kind, "num-features": str(self._width)}), table]
        # Moses decodes no entities in markup, so a pair with one of these cannot be written there.
        writable = (pair for pair in pairs if set(b'"<>').isdisjoint(pair))
        options = ["-xml-input", "exclusive", "-distortion-limit", "-1", "-weight-add", "Other= 0"]
        for pair, answers in self._n_best(features, writable, sentence, orders, options):
            scores = [min(column) for column in zip(*map(_logs, answers), strict=True)]
            if any(scores):
                yield pair + to_bytes(SEPARATOR + " ".join(f"{math.exp(score):g}" for score in scores))

    def _entries(self, phrases: Iterable[bytes], most: int) -> Iterator[list[Entry]]:
        table = self._line({"table-limit": str(most), "tuneable": "true"})
        for phrase, answers in self._n_best([table], phrases, bytes, most, ["-distortion-limit", "0"]):
            source = split_tokens(to_text(phrase))
            entries = []
            for fields in answers:
                _, target, _, _, segments, links = fields
                if " " not in segments and not target.startswith(_UNKNOWN):
                    scores = [f"{math.exp(score):g}" for score in _logs(fields)]
                    entries.append(Entry(source, split_tokens(target), scores, [links]))
            if entries:
                yield entries

    def _line(self, changes: dict[str, str]) -> str:
        """The table's feature, under a name that is easy to find among the scores, and without default ones."""
        link = self._scratch / "folder"
        if not link.exists():
            link.symlink_to(self.path.parent)
        options = self._feature.options | {"name": "Asked", "path": f"folder/{self.path.name}"} | changes
        kept = (f"{key}={value}" for key, value in options.items() if not key.startswith(("sparse-", "default-")))
        return " ".join([self._feature.kind, *kept])

    def _n_best(
        self, features: list[str], keys: Iterable[bytes], text: Callable[[bytes], bytes], size: int, options: list[str]
    ) -> Iterator[tuple[bytes, list[list[str]]]]:
        """Decode each key's `text` with only these features. Gives the key, and the fields of its n-best lines."""
        sections: dict[str, Iterable[object]] = {
            "input-factors": self._inputs,
            "output-factors": self._outputs,
            "factor-delimiter": [self._delimiter],
            "mapping": ["0 T 0"],
            "feature": ["UnknownWordPenalty", "PhrasePenalty", *features],
            "weight": ["UnknownWordPenalty0= 1", f"PhrasePenalty0= {_PHRASE_COST}", "Asked=" + " 0.05" * self._width],
        }
        ini = self._scratch / "moses.ini"
        asked = self._scratch / "asked"
        sent = self._scratch / "sent"
        said = self._scratch / "said"
        ini_lines = []
        for name, values in sections.items():
            ini_lines += [f"[{name}]", *map(str, values)]
        write_lines(ini, ini_lines)
        with asked.open("wb") as key_file, sent.open("wb") as text_file:
            for chunk in in_chunks(keys):
                key_file.write(join_block(chunk))
                text_file.write(join_block(list(map(text, chunk))))
        command = [str(self._program), "-f", ini.name, *_SEARCH, *options, "-n-best-list", "-", str(size)]
        with (
            asked.open("rb") as key_lines,
            sent.open("rb") as stdin,
            said.open("wb") as stderr,
            started(command, cwd=self._scratch, stdin=stdin, stdout=subprocess.PIPE, stderr=stderr) as moses,
        ):
            assert moses.stdout
            lines = (split_fields(line[:-1]) for line in moses.stdout if line.endswith(b"\n"))
            for (_, answers), key in zip(groupby(lines, lambda fields: fields[0]), key_lines, strict=False):
                yield key[:-1], list(answers)
            if moses.wait() or key_lines.read(1):
                last_words = " ".join(to_text(said.read_bytes()).split())[-_QUOTED_CHARACTERS:]
                raise MtconnError(f"Moses could not read {self.path} ({last_words}); check it, or give --text-tables")


def _logs(fields: list[str]) -> list[float]:
    """The asked table's scores on a line of an n-best list."""
    items = fields[2].partition("Asked=")[2].split()
    end = next((index for index, item in enumerate(items) if item.endswith("=")), None)
    return list(map(float, items[:end]))
