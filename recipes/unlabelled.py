"""Gather English training text for the teacher: unlabelled.py DATA_DIR GUM TED_MDB_TEXTS OUTPUT

Each output line is the sentence before, a tab, and a sentence, both tokenised. No line of a test set is among them.
"""

import re
import sys
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

from mtconn.corpora.labelled_corpus import LabelledCorpus
from mtconn.files.reading import read_lines
from mtconn.files.writing import write_lines
from mtconn.text.preparation import tokeniser

# With the number of lines to take, where a corpus would drown the others.
CORPORA = {
    **dict.fromkeys(("en-zh/wmt", "en-zh/newscomm", "en-zh/ted_eval", "en-zh/ted_sample")),
    **dict.fromkeys(f"en-de/newstest{year}" for year in range(2015, 2020)),
    "en-fr/europarl-2010": 10_000,
}
TEST_SETS = ("en-fr/europarl-test", "en-fr/newstest2010", "en-fr/newstest2011", "en-fr/newstest2012")
# A line of this many letters is not found in a talk by chance.
TELLING_LENGTH = 20


def letters(text: str) -> str:
    """What is left of a sentence whatever its tokenisation, case and punctuation."""
    return re.sub(r"[\W_]+", "", text.lower())


class TestText:
    """TED-MDB's talks are not cut into sentences, so a line is sought anywhere in them."""

    def __init__(self, data: Path, gum: Path, talks: Path) -> None:
        self._lines = {letters(line) for name in TEST_SETS for line in read_lines(data / f"{name}.en.gz")}
        for document in LabelledCorpus([gum / "dep"], "gum").documents("en"):
            self._lines.update(letters("".join(sentence.words)) for sentence in document.sentences)
        self._talks = letters("".join(file.read_text(errors="replace") for file in sorted(talks.rglob("*.txt"))))

    def __contains__(self, line: str) -> bool:
        key = letters(line)
        return key in self._lines or (len(key) >= TELLING_LENGTH and key in self._talks)


def pairs(data: Path, test_text: TestText) -> Iterator[str]:
    seen = set()
    for name, count in CORPORA.items():
        lines = islice(read_lines(data / f"{name}.en.gz"), count)
        tokenised = ("" if line in test_text else tokeniser("en")(line) for line in lines)
        for previous, line in pairwise(tokenised):
            if line and line not in seen:
                seen.add(line)
                yield f"{previous}\t{line}"


if __name__ == "__main__":
    data, gum, talks, output = map(Path, sys.argv[1:])
    write_lines(output, pairs(data, TestText(data, gum, talks)))
