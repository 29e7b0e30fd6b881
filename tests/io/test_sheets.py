"""Sheets as people and spreadsheets save them."""

import csv
import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtconn import MtconnError
from mtconn.classifier.storage import load_model
from mtconn.io.sheets import SheetFormat
from tests.support import as_saved, tiny_model, write

SHEET = SheetFormat("trial", 1, ("word", "share", "remark"), ("word", "share"))
TEXT = "# mtconn trial 1\nword\tshare\nmême si\t0.9\nyet\t1\n"
ROWS = [("même si", 0.9), ("yet", 1)]
SAVED = as_saved(TEXT) | {
    "Excel's Unicode text": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": f"\ufeff{TEXT}".encode("utf-16-be"),
    "Excel for Mac": TEXT.replace("\n", "\r"),
    "CR with a last LF": TEXT.replace("\n", "\r") + "\n",
    "CRLF converted twice": TEXT.replace("\n", "\r\r\n"),
    "decimal commas": "sep=;\r\n# mtconn trial 1;;\r\nword;share;\r\nmême si;0,9;\r\nyet;1,00;\r\n;;\r\n",
    "all quoted": '"# mtconn trial 1",""\n"word","share"\n"même si","0,9"\n"yet","1"\n',
    "percentages": "word,share\nmême si,90%\nyet,100 %\n",
    "scientific": "word,share\nmême si,9.00E-01\nyet,1E+00\n",
    "a margin and a column of one's own": ",share,word,seen\n,0.9,même si,often\n,1,yet,12\n",
    "pasted with its fence": f"```text\n{TEXT}```\n",
    "Markdown": "| word | share |\n|---|--:|\n| même si | 0.9 |\n| yet | 1 |\n",
}


def read(content):
    return [(row["word"].lower(), row.fraction("share")) for row in SHEET.read(write("sheet", content))]


@pytest.mark.parametrize("way", SAVED)
def test_a_sheet_reads_the_same_however_it_is_saved(way):
    assert read(SAVED[way]) == ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("word,share,Share\nyet,1,0\n", "line 1: several columns are named share"),
        ("word,share\nsince,0,9\n", "line 2: share could be 0 or 0.9"),
        ("word,share,\nsince,0,9\n", "line 2: share could be 0 or 0.9"),
        ("word,share,note\nsince,0,9\n", "line 2: share could be 0 or 0.9"),
        ("word,share\nya que, puesto que,1\n", "line 2: more cells than the header"),
        ("word  share\nyet   1\n", "not by spaces"),
    ],
)
def test_an_ambiguous_sheet_is_refused(content, message):
    with pytest.raises(MtconnError, match=f"sheet.*{message}"):
        read(content)


@pytest.mark.parametrize("name", ["sheet.tsv", "sheet.csv"])
@given(st.text("a\r\n\t,;\"'=#- ", max_size=8).map(str.strip).filter(lambda cell: "\r\n" not in cell))
def test_any_cell_survives_us_and_a_spreadsheet(name, cell):
    SHEET.write(name, [(cell, 1, cell)])
    assert [(row["word"], row["remark"]) for row in SHEET.read(name)] == [(cell, cell)]
    as_opened = io.StringIO(Path(name).read_bytes().decode(), newline="")
    assert len(list(csv.reader(as_opened, delimiter="," if name.endswith("csv") else "\t"))) == 3


def test_a_cr_that_the_first_release_left_unquoted_is_read():
    assert read("# mtconn trial 1\nword\tshare\na\rb\t1\n") == [("a\rb", 1)]


def test_a_thresholds_word_and_number_may_be_spelt_in_any_way():
    sheet = write("sheet", "connective;threshold\nME\u0302ME  SI;9,00E-01\nlorsqu’;75 %\n")
    model = tiny_model(senses=dict.fromkeys(["même si", "lorsqu'"], ("CAUSE", "TEMPORAL")), language="fr")
    assert load_model(model).read_thresholds(sheet) == {"même si": 0.9, "lorsqu'": 0.75}


def test_no_break_spaces_part_words_only_in_a_cell_that_has_no_others():
    rows = "word\tshare\nbien\xa0qu'il\xa0pleuve\t1\nde 1\xa0000\xa0000\t1\n1\xa0000\t1\n"
    assert [word for word, _ in read(rows)] == ["bien qu'il pleuve", "de 1\xa0000\xa0000", "1\xa0000"]


def test_a_space_before_a_formula_does_not_hide_it():
    SHEET.write("out.csv", [(" =1+1", 1, "")])
    assert "' =1+1" in Path("out.csv").read_text()
