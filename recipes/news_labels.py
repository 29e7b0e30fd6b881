"""Join senses to their sentences, as a label file: news_labels.py POSITIONS DATA_DIR OUTPUT"""

import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from mtconn.io.lines import read_lines
from mtconn.io.sheets import SheetFormat
from mtconn.lexicon.labels import LabelRow, write_labels
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.preparation import tokeniser
from mtconn.text.tokens import Sentence

COLUMNS = ("corpus", "line", "token", "connective", "sense")
POSITIONS = SheetFormat("positions", 1, COLUMNS, COLUMNS)


def labels(positions: Path, data: Path) -> Iterator[LabelRow]:
    rows = POSITIONS.read(positions)
    for corpus, own in groupby(rows, key=lambda row: row["corpus"]):
        lines = list(read_lines(data / f"{corpus}.en.gz"))
        for row in own:
            line, at = row.integer("line"), row.integer("token")
            sentence = Sentence.of(tokeniser("en")(lines[line - 1]))
            if sentence.words[at : at + 1] != [row["connective"]]:
                raise row.error(f"no {row['connective']} at this token; use the corpus that was labelled")
            yield LabelRow(line, sentence, ConnectiveSpan(row["connective"], at, at + 1), row["sense"])


if __name__ == "__main__":
    write_labels(sys.argv[3], labels(Path(sys.argv[1]), Path(sys.argv[2])))
