import csv
import json
import os
import shutil
from pathlib import Path

import pytest
import sacrebleu
from playwright.sync_api import sync_playwright

from mtconn import Comparison, MtconnError, evaluate, score_judging_sheets, write_judging_sheet, write_page
from mtconn.evaluation.metrics import Delta
from tests.support import DATA, fail, needs_data, succeed, write

# The connective in the reference, the baseline and the system: the system meets ACT's cases 1 to 6 in turn.
CASES = [
    ("puisque", "depuis", "puisque"),
    ("puisque", "depuis", "car"),
    ("puisque", "puisque", "depuis"),
    ("puisque", "depuis", "et"),
    ("et", "et", "car"),
    ("et", "et", "et"),
]
ARGUMENTS = ["--source", "source", "--reference", "reference", "baseline", "system"]


def compare(cases=CASES, tail="la route est fermée ."):
    write("source", ["since the road is closed ."] * len(cases))
    for column, name in enumerate(["reference", "baseline", "system"]):
        write(name, [f"{case[column]} {tail}" for case in cases])
    return Comparison("source", "reference", ["baseline", "system"])


def test_act_delta_and_sense_errors():
    baseline, system = evaluate(compare()).systems
    scores = system.overall
    assert (scores.act.cases, scores.act.acta, scores.act.acta5_6) == ([1] * 6, pytest.approx(100 / 3), 50)
    assert (scores.delta.better, scores.delta.equal, scores.delta.worse) == (2, 3, 1)
    assert [(s.overall.sense_errors.errors, s.overall.sense_errors.occurrences) for s in (baseline, system)] == [
        (3, 4),
        (2, 4),
    ]
    assert system.connectives == {"since": scores}


def test_a_synonym_must_have_all_of_the_references_senses():
    write("source", ["although it rains ."] * 2)
    one, other = "bien que cela tombe .", "alors que cela tombe ."
    items = Comparison("source", write("reference", [one, other]), [write("output", [other, one])]).items
    assert [item.case(0) for item in items] == [2, 3]


def test_the_sign_test():
    assert Delta.of(["better"] * 9 + ["worse"] + ["equal"] * 50).p_value == pytest.approx(22 / 1024)


def test_bleu_is_sacrebleus_on_detokenised_text():
    report = evaluate(compare(tail="l&apos; eau coule sous le pont ."))
    reference, _, output = ([f"{case[at]} l'eau coule sous le pont." for case in CASES] for at in range(3))
    assert report.systems[1].overall.bleu.score == pytest.approx(sacrebleu.corpus_bleu(output, [reference]).score)
    assert "tok:13a" in report.bleu_signature


def test_equal_scores_are_not_significantly_different():
    assert evaluate(compare([("comme", "car", "puisque")] * 3)).systems[1].overall.bleu.p_value == 1


def test_links_decide_between_two_listed_words():
    write("source", ["since x y"])
    files = ("source", write("reference", ["depuis car z"]), [write("output", ["car y z"])])
    assert Comparison(*files).items[0].case(0) == 3
    assert Comparison(*files, reference_alignment=write("links", ["0-1"])).items[0].case(0) == 1


def test_leaked_tags_are_counted():
    assert evaluate(compare([("car", "car", "since_CAUSE")])).systems[1].leaked_tags == 1


def test_differently_prepared_files_draw_a_warning(caplog):
    write("source", ["Since it rains, we stay."])
    reference, output = write("r", ["Puisqu'il pleut, nous restons."]), write("o", ["car il pleut , nous restons ."])
    assert Comparison("source", reference, [output]).items[0].case(0) == 2
    assert "differ in tokenisation" in caplog.text
    assert "differ in casing" in caplog.text


def test_files_of_unequal_length_give_no_score():
    compare(CASES[:3])
    write("reference", ["a"] * 4)
    assert "source has 3, reference has 4, baseline has 3" in fail("mtconn-eval", *ARGUMENTS)


def test_the_command_writes_json():
    compare()
    report = json.loads(succeed("mtconn-eval", *ARGUMENTS, "--json"))
    assert (report["delta_form"], report["systems"][1]["overall"]["delta"]["better"]) == ("automatic", 2)


@needs_data
def test_the_recorded_baseline_has_its_known_bleu():
    source, reference, output = (DATA / f"moses-en-fr/news.{suffix}" for suffix in ("en", "fr", "base.fr"))
    assert round(evaluate(Comparison(source, reference, [output])).systems[0].overall.bleu.score, 2) == 18.96


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_the_page_filters_and_highlights_in_a_browser():
    comparison = compare(tail="&lt;img src=x onerror=alert(1)&gt; <script> .")
    write_page("page.html", comparison, evaluate(comparison))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(Path("page.html").resolve().as_uri())
        rows = page.locator("#changes tbody tr:visible")
        assert rows.count() == 5
        page.select_option("#verdict", "worse")
        page.select_option("#connective", "since")
        assert rows.locator("mark").all_inner_texts() == ["since", "puisque", "puisque", "depuis"]
        assert "<img src=x onerror=alert(1)> <script>" in rows.inner_text()
        assert len(requests) == 1


def fill(name, judge, encoding="utf-8-sig", **dialect):
    """Save a copy of the sheet with the judge's choice on every row."""
    with Path("sheet.csv").open(encoding="utf-8-sig", newline="") as sheet:
        rows = list(csv.reader(sheet))
    for row in rows[3:]:
        row[1] = judge(row[4], row[5])
    with Path(name).open("w", encoding=encoding, newline="") as copy:
        csv.writer(copy, **dialect).writerows(rows)
    return name


def prefers_causal(a, b):
    causal = [text.startswith(("car", "puisque")) for text in (a, b)]
    return "Same" if causal[0] == causal[1] else "ba"[causal[0]]


@pytest.mark.parametrize("saved", [{}, {"delimiter": ";", "encoding": "cp1252"}, {"quoting": csv.QUOTE_ALL}])
def test_a_filled_sheet_is_scored_however_it_was_saved(saved):
    write_judging_sheet(compare(), "sheet.csv", "key.tsv")
    report = score_judging_sheets([fill("one.csv", prefers_causal, **saved)], "key.tsv")
    assert (report.overall.better, report.overall.equal, report.overall.worse) == (3, 2, 1)
    assert report.agreement[0].percent == pytest.approx(80)


def test_the_sheet_is_blind_and_holds_no_formula():
    write_judging_sheet(compare([("=1+1", "@old", "-new")] * 30), "sheet.csv", "key.tsv", per_connective=20)
    rows = list(csv.reader(Path("sheet.csv").read_text("utf-8-sig").splitlines()))[3:]
    assert len(rows) == 20
    assert {row[4][:5] for row in rows} == {"'@old", "'-new"}
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)


def test_the_delta_command_reports_agreement_between_judges():
    compare()
    succeed("mtconn-delta", "sample", *ARGUMENTS, "--sheet", "sheet.csv", "--key", "key.tsv")
    sheets = fill("one.csv", prefers_causal), fill("two.csv", lambda a, b: "same")
    between = json.loads(succeed("mtconn-delta", "score", "--key", "key.tsv", *sheets, "--json"))["agreement"][0]
    assert (between["percent"], between["kappa"]) == (20, 0)


def test_judgements_are_never_overwritten_or_guessed():
    write_judging_sheet(compare(), "sheet.csv", "key.tsv")
    with pytest.raises(MtconnError, match="may hold judgements"):
        write_judging_sheet(compare(), "sheet.csv", "other.tsv")
    assert "other.tsv" not in os.listdir()
    with pytest.raises(MtconnError, match=r"one\.csv, line 4: 'maybe' is no judgement"):
        score_judging_sheets([fill("one.csv", lambda a, b: "maybe")], "key.tsv")


def test_a_small_p_value_keeps_its_digits():
    assert "0.004" in str(evaluate(compare(CASES[:1] * 9)))
