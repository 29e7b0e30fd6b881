"""mtconn-delta: blind sheets for people, and their scores."""

import csv
import json
import os
from pathlib import Path

import pytest

from mtconn import Comparison, MtconnError, score_judging_sheets, write_judging_sheet
from mtconn.evaluation.scores import Delta
from tests.support import write
from tests.support.commands import fail, succeed
from tests.support.comparisons import compare


def sheet_rows(name="sheet.csv"):
    return list(csv.reader(Path(name).read_text("utf-8-sig").splitlines()))


def fill(name, judge, encoding="utf-8-sig", **dialect):
    """Save a copy of the sheet with the judge's choice on every row."""
    rows = sheet_rows()
    for row in rows[3:]:
        row[1] = judge(row[4], row[5])
    with Path(name).open("w", encoding=encoding, newline="") as copy:
        csv.writer(copy, **dialect).writerows(rows)
    return name


def prefers_causal(a, b):
    causal = [text.startswith(("car", "puisque")) for text in (a, b)]
    return "Same" if causal[0] == causal[1] else "ba"[causal[0]]


def prefers_other(a, b):
    return prefers_causal(b, a)


@pytest.mark.parametrize("saved", [{}, {"delimiter": ";", "encoding": "cp1252"}, {"quoting": csv.QUOTE_ALL}])
def test_a_filled_sheet_is_scored_however_it_was_saved(saved):
    assert write_judging_sheet(compare(), "sheet.csv", "key.tsv") == 5
    report = score_judging_sheets([fill("one.csv", prefers_causal, **saved)], "key.tsv")
    assert (report.items, report.identical, report.unjudged) == (6, 1, 0)
    assert report.overall == report.judges["one.csv"] == report.connectives["since"] == Delta(3, 2, 1, 0.625)
    (agreement,) = report.agreement
    assert (agreement.second, agreement.items, agreement.percent) == ("automatic", 5, 80)
    assert "6 items, 1 translated identically, 0 without a judgement" in str(report)
    assert "kappa" in str(report)


def test_the_sheet_is_blind_and_holds_no_formula():
    write_judging_sheet(compare([("=1+1", "@old", "-new")] * 30), "sheet.csv", "key.tsv", per_connective=20)
    rows = sheet_rows()[3:]
    assert len(rows) == 20
    assert {row[4][:5] for row in rows} == {"'@old", "'-new"}
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)


def test_a_row_shows_the_connective_and_plain_translations():
    source, outputs = ["&quot; no &quot; , even though ."], [["a , b ."], ["a , c ."]]
    write_judging_sheet(Comparison(source, ["quoique , d ."], outputs), "sheet.csv", "key.tsv")
    _, better, connective, marked, a, b, reference = sheet_rows()[3]
    assert (better, connective, marked) == ("", "even though", '" no " , [[even though]] .')
    assert ({a, b}, reference) == ({"a, b.", "a, c."}, "quoique, d.")


def test_identical_pairs_keep_their_share_of_a_sample():
    cases = [("car", "depuis", "car")] * 200 + [("car", "car", "car")] * 800
    assert write_judging_sheet(compare(cases), "sheet.csv", "key.tsv", per_connective=50) == 50
    assert all(row[4] != row[5] for row in sheet_rows()[3:])
    overall = score_judging_sheets([fill("one.csv", prefers_causal)], "key.tsv").overall
    assert overall.better == 50
    assert 140 < overall.equal < 260


def test_each_connective_has_its_own_sample_and_the_seed_decides_it():
    source = [f"{word} it rains {n} ." for word in ("since", "while") for n in range(9)]
    comparison = Comparison(source, None, [["car ."] * 18, ["depuis ."] * 18])
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        write_judging_sheet(comparison, f"{name}.csv", f"{name}.tsv", per_connective=3, seed=seed)
    assert sorted(row[2] for row in sheet_rows("a.csv")[3:]) == ["since"] * 3 + ["while"] * 3
    assert sheet_rows("a.csv") == sheet_rows("b.csv") != sheet_rows("c.csv")


def test_the_command_needs_no_reference_and_compares_judges():
    compare()
    succeed(
        "mtconn-delta", "sample", "--source", "source", "baseline", "system", "--sheet", "sheet.csv", "--key", "key"
    )
    sheets = fill("one.csv", prefers_causal), fill("two.csv", lambda a, b: "same")
    (between,) = json.loads(succeed("mtconn-delta", "score", "--key", "key", *sheets, "--json"))["agreement"]
    assert (between["percent"], between["kappa"]) == (20, 0)


def test_the_majority_decides_and_a_tie_is_equal():
    write_judging_sheet(compare(), "sheet.csv", "key.tsv")
    against, one, two = fill("0.csv", prefers_other), fill("1.csv", prefers_causal), fill("2.csv", prefers_causal)
    assert score_judging_sheets([against, one, two], "key.tsv").overall == Delta(3, 2, 1, 0.625)
    assert score_judging_sheets([against, one], "key.tsv").overall == Delta(0, 6, 0, None)


def test_a_first_version_key_scores_as_it_did():
    key = ["# mtconn judging key 1", "item\tline\tconnective\tsystem\tautomatic"]
    write("key", key + [f"s-{n}\t{n}\tsince\tA\tequal" for n in range(3)])
    report = score_judging_sheets([write("sheet", ["item,better", "s-0,A", "s-1,same", "s-2,"])], "key")
    assert (report.items, report.unjudged, report.overall) == (3, 1, Delta(1, 1, 0, None))


@pytest.mark.parametrize(
    ("rows", "key_row", "message"),
    [
        (["s-1,maybe"], "", "sheet, line 2: 'maybe' is no judgement"),
        (["s-1,a", "s-1,b"], "", "line 3: item s-1 is judged twice"),
        (["s-9,a"], "", "has no item 's-9'"),
        (["s-1,"], "s-2,2,since,identical,equal", "no judgements"),
        (["s-1,a"], "s-2,2,since,C,equal", "the key has been changed"),
        (["s-1,a"], "s-2,2,since,A,good", "the key has been changed"),
        (["s-1,a"], "s-1,2,since,B,equal", "the key has been changed"),
    ],
)
def test_judgements_are_never_guessed(rows, key_row, message):
    write("key", ["item,line,connective,system,automatic", "s-1,1,since,A,better", key_row])
    with pytest.raises(MtconnError, match=message):
        score_judging_sheets([write("sheet", ["item,better", *rows])], "key")


@pytest.mark.parametrize(
    ("sheets", "message"), [("a.csv", "give a list"), ([], "empty"), (["a", "./a"], "given twice")]
)
def test_each_judge_has_one_sheet(sheets, message):
    with pytest.raises(MtconnError, match=message):
        score_judging_sheets(sheets, "key")


@pytest.mark.parametrize(
    ("sheet", "key", "options", "message"),
    [
        ("filled.csv", "key", {}, "may hold judgements"),
        ("sheet", "filled.csv", {}, "may hold judgements"),
        ("sheet", "system", {}, "system"),
        ("sheet", "key", {"per_connective": 0}, "per_connective is 0"),
        ("sheet", "key", {"seed": None}, "seed is None"),
        ("filled.csv/sheet", "key", {}, "filled.csv"),
    ],
)
def test_a_refused_sample_leaves_nothing(sheet, key, options, message):
    comparison = compare()
    write("filled.csv", ["item,better"])
    before = sorted(os.listdir())
    with pytest.raises((MtconnError, OSError), match=message):
        write_judging_sheet(comparison, sheet, key, **options)
    assert sorted(os.listdir()) == before


def test_the_sheet_is_not_its_own_key():
    compare()
    arguments = "--source", "source", "baseline", "system", "--sheet", "a.csv", "--key", Path("a.csv").resolve()
    assert "a.csv" in fail("mtconn-delta", "sample", *arguments)
    assert not Path("a.csv").exists()


@pytest.mark.parametrize(
    ("outputs", "message"), [([["car"]], "two outputs"), ([["car"], ["car "]], "nothing to judge")]
)
def test_a_sheet_needs_two_outputs_that_differ(outputs, message):
    with pytest.raises(MtconnError, match=message):
        write_judging_sheet(Comparison(["since"], None, outputs), "sheet", "key")


def test_the_key_numbers_its_items_and_lines_from_one():
    write_judging_sheet(compare(), "sheet.csv", "key.csv")
    rows = sheet_rows("key.csv")[2:]
    assert [row[0].partition("-")[2] for row in rows] == sorted(row[1] for row in rows) == list("123456")
