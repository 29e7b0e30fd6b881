"""What can be seen without a reference: suspects, changed sentences, and the page that shows them."""

import json
import shutil
from itertools import pairwise
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from mtconn import Comparison, MtconnError, Tagger, evaluate, write_page
from mtconn.classifier.linear import LinearClassifier
from mtconn.evaluation.changes import SourceConnective, diff_translations
from mtconn.evaluation.suspects import check_connectives
from tests.support import DEMO, lines, tiny_model, write
from tests.support.commands import fail, succeed
from tests.support.comparisons import compare

# The tiny model is 0.9 sure of the first sense, 0.6 before `maybe`, and 0.9 sure of the second before `1990`.
SOURCE = ["since maybe it rains .", "since 1990 it rains .", "while it rains .", "it rains .", "since it rains ."]
BASELINE = ["depuis il pleut .", "car 1990 il pleut .", "pendant que ça tombe .", "il pleut .", "car il pleut ."]
SYSTEM = ["car il pleut .", "depuis 1990 il pleut .", "tandis que ça tombe .", "il pleut fort .", "car il pleut ."]


@pytest.fixture
def comparison(tiny):
    return Comparison(SOURCE, None, [BASELINE, SYSTEM], model=tiny)


def suspects(system):
    return [(each.line, each.expected_sense, each.found_sense, each.confidence) for each in system.suspects]


def test_contradictions_are_ranked_by_confidence(comparison):
    baseline, system = check_connectives(comparison, threshold=0.5).systems
    assert suspects(baseline) == [
        (2, "TEMPORAL", "CAUSE", 0.9),
        (1, "CAUSE", "TEMPORAL", 0.6),
    ]
    assert system.suspects == []
    assert len(check_connectives(comparison, threshold=0.7).systems[0].suspects) == 1


@pytest.mark.parametrize(
    ("source", "output", "expected", "not_judged"),
    [
        ("since it rains .", "il pleut .", [(1, "CAUSE", None, 0.2)], 0),
        ("since 1990 .", "faute de 1990 .", [(1, "TEMPORAL", None, 0.2)], 0),
        ("since it rains .", "faute de soleil .", [], 1),
        ("however , it rains .", "il pleut .", [], 1),
        ("while it rains .", "quoique ça tombe .", [], 1),
    ],
)
def test_a_missing_connective_is_a_weaker_suspect_and_the_unknown_is_not_judged(
    tiny, source, output, expected, not_judged
):
    comparison = Comparison([source], None, [[output]], model=tiny)
    (system,) = check_connectives(comparison, threshold=0.2).systems
    assert check_connectives(comparison).systems[0].suspects == []
    assert (suspects(system), system.not_judged) == (expected, not_judged)


def test_a_word_that_the_lexicon_lacks_is_not_judged(tiny):
    write("own.tsv", ["connective\ttranslation\tsenses", "since\tporque\tCAUSE"])
    (system,) = check_connectives(Comparison(["while x"], None, [["mientras x"]], model=tiny, target="own.tsv")).systems
    assert (system.suspects, system.not_judged) == ([], 1)


def test_checking_needs_a_lexicon_a_model_and_a_probability(comparison):
    with pytest.raises(MtconnError, match="checking en to es takes a model and a lexicon"):
        check_connectives(Comparison(["since"], None, [["porque"]], target="es"))
    with pytest.raises(MtconnError, match="threshold is 60"):
        check_connectives(comparison, threshold=60)


def test_eval_checks_plain_text_with_no_reference():
    write("source", ["They have lived here since 1990."]), write("output", ["Ils vivent ici puisque 1990."])
    shown = succeed("mtconn-eval", "--source", "source", "output", "--errors", "errors.tsv")
    assert "since: TIME-NOUN | puisque (CAUSE)" in shown
    assert "output\t1\tsince\t21\t26\tTIME-NOUN\tCAUSE\t" in Path("errors.tsv").read_text()


def test_a_diff_lists_the_changed_lines_with_their_tags(comparison):
    report = diff_translations(comparison)
    assert [change.line for change in report.changes] == [1, 2, 3, 4]
    row = "while → tandis que / tandis qu', CONTRAST=1"
    assert report.changes[2].connectives == [
        SourceConnective("while", 0, 5, "CONTRAST", 0.9, (0, 11), (0, 10), verdict="equal", lexicon_row=row)
    ]
    assert report.changes[1].connectives[0].telling_words == ["1990"]
    assert str(report).split("\n\n")[2:] == [
        "line 3\n  [[while CONTRAST 0.90]] it rains .\n- [-pendant-] que ça tombe .\n+ {+tandis+} que ça tombe .",
        "line 4, no tag\n  it rains .\n- il pleut .\n+ il pleut {+fort+} .",
        "4 of 5 lines changed from baseline to system 1.\n"
        "The lexicon can speak for 3 of them (2 suit their tags better, 0 worse), and not for 0.\n"
        "It is the list that made the changes, so that is no verdict: add --judge, or read them.\n"
        "Counted apart: 1 with no tag, which Moses changed by chance, or which differ for another cause.",
    ]


def test_a_paragraph_is_labelled_a_sentence_at_a_time_as_it_was_translated(tiny, monkeypatch):
    read = []
    label_all = Tagger.label_all

    def remember_lines(tagger, lines, *arguments, **options):
        read.extend(lines)
        return label_all(tagger, lines, *arguments, **options)

    monkeypatch.setattr(Tagger, "label_all", remember_lines)
    paragraph = "Mr. Li has waited since 1990. Since it’s late, he left."
    report = diff_translations(Comparison([paragraph], None, [["Depuis, oui."], ["Car, oui."]], model=tiny))
    assert read == ["Mr. Li has waited since 1990 .", "Since it &apos;s late , he left ."]
    assert "[[since TEMPORAL 0.90]] 1990. [[Since CAUSE 0.90]] it’s" in str(report)


def test_a_word_under_its_threshold_shows_no_tag():
    model = tiny_model(thresholds={"since": 0.7})
    report = diff_translations(Comparison(["however , since maybe"], None, [["mais a"], ["mais b"]], model=model))
    assert "[[however]] , [[since no tag 0.60]] maybe" in str(report)


@pytest.mark.parametrize(
    ("baseline", "system", "target", "removed", "added"),
    [
        ("Il dort, puisqu'il fait nuit noire.", "Il dort, car il fait nuit.", "fr", ["puisqu'", "noire"], ["car"]),
        ("a l&apos; eau , b .", "a  d&apos; eau , b c .", "fr", ["l&apos;"], ["d&apos;", "c"]),
        ("a a b .", "a b .", "fr", ["a"], []),
        ("雨が降ったので帰りました。", "雪が降ったので帰りました。", "ja", ["雨"], ["雪"]),
        ("a " + "b c " * 200 + "d", "a " + "e c " * 200 + "d", "fr", ["b c " * 199 + "b"], ["e c " * 199 + "e"]),
    ],
)
def test_changed_words_are_given_as_offsets(baseline, system, target, removed, added):
    (change,) = diff_translations(Comparison(["it rains"], None, [[baseline], [system]], target=target)).changes
    assert [baseline[start:end] for start, end in change.removed] == removed
    assert [system[start:end] for start, end in change.added] == added


def test_the_same_words_prepared_otherwise_are_no_change():
    outputs = [["Car l'été est là, oui."], ["Car l&apos; e\u0301té est là , oui ."]]
    assert diff_translations(Comparison(["since"], None, outputs)).changes == []


def test_a_terminal_gets_colour_and_no_escape_from_the_text(tiny):
    report = diff_translations(Comparison(["since \x1b[2J"], None, [["car \x07 a"], ["car \x07 \x1b[2J"]], model=tiny))
    assert str(report).replace("\n", "").isprintable()
    assert "\x1b[32m{+\\x1b[2J+}\x1b[0m" in report.text(colour=True)


def test_a_wrapped_document_is_compared_by_paragraph():
    source = ["The train was late, and the people on the platform have", "waited since the morning.", "", "It rains."]
    outputs = [["Ils attendent car le matin.", "", "Il pleut."], ["Ils attendent depuis le matin.", "", "Il pleut."]]
    (change,) = diff_translations(Comparison(source, None, outputs)).changes
    assert change.source == " ".join(source[:2])
    with pytest.raises(MtconnError, match="differ in length"):
        Comparison(source, outputs[0], outputs[1:])


def test_a_diff_takes_two_outputs():
    with pytest.raises(MtconnError, match="a baseline and one system"):
        diff_translations(Comparison(SOURCE, None, [BASELINE]))


def test_the_diff_command(tiny):
    arguments = "--source", write("s", SOURCE), write("a", BASELINE), write("b", SYSTEM), "--model", tiny
    report = json.loads(succeed("mtconn-diff", *arguments, "--json", "--html", "page.html"))
    assert [each["tag"] for change in report["changes"] for each in change["connectives"]] == [
        "CAUSE",
        "TEMPORAL",
        "CONTRAST",
    ]
    assert "<ins>fort</ins>" in Path("page.html").read_text()
    assert "./b is also read by this command" in fail("mtconn-diff", *arguments, "--html", "./b")
    assert Path("b").read_text().startswith(SYSTEM[0])


def test_a_page_takes_a_report(comparison):
    with pytest.raises(MtconnError, match="no report"):
        write_page("page.html", comparison, "report")


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def opened(browser, comparison, report):
    """The report's page, which must load nothing else and raise no error."""
    write_page("page.html", comparison, report)
    page = browser.new_page()
    events = []
    for event in ("request", "pageerror", "dialog"):
        page.on(event, lambda happened: events.append(happened))
    page.goto(Path("page.html").resolve().as_uri())
    assert len(events) == 1
    return page, page.locator("#changes tbody tr:first-child:visible")


def test_the_diff_page_filters_by_connective_and_confidence(browser, comparison):
    page, rows = opened(browser, comparison, diff_translations(comparison))
    assert (rows.count(), page.locator("#verdict").is_visible()) == (4, False)
    page.select_option("#connective", "since")
    assert rows.locator(".tag").all_inner_texts() == ["CAUSE 0.60", "TEMPORAL 0.90"]
    page.fill("#lowest", "0.9")
    assert rows.locator("mark").all_inner_texts() == ["since", "car", "depuis"]
    assert (rows.locator("del").inner_text(), rows.locator("ins").inner_text()) == ("car", "depuis")
    page.select_option("#connective", "")
    assert page.locator("#shown").inner_text() == "2 of 4"
    page.fill("#lowest", "0"), page.fill("#highest", "0.7")
    assert rows.locator(".tag").all_inner_texts() == ["CAUSE 0.60"]


def test_the_eval_page_has_the_same_marks_and_filters_by_verdict(browser, tiny):
    comparison = compare(tail="&lt;img src=x onerror=alert(1)&gt; <script> .", model=tiny, languages=("en", "fr"))
    page, rows = opened(browser, comparison, evaluate(comparison))
    assert rows.count() == 5
    assert "2 of 4 (50.0%)" in page.locator(".scores").first.inner_text()
    page.select_option("#verdict", "worse")
    page.select_option("#connective", "since")
    assert rows.locator("mark").all_inner_texts() == ["since", "puisque", "puisque", "depuis"]
    assert rows.locator(".tag, del, ins").all_inner_texts() == ["CAUSE 0.90", "puisque", "depuis"]
    assert "<img src=x onerror=alert(1)> <script>" in rows.inner_text()


def test_a_correction_on_the_page_changes_the_next_translation(browser, tiny):
    document = write("document.txt", ["The price rose in the north, since the road was closed."])
    earlier_rule = "while,,,never,,"
    write("earlier.csv", ["connective,context,tag,threshold,prefer,never", earlier_rule])
    rewrite = "mtconn-rewrite", DEMO / "model/moses.ini", "tagged", "--model", tiny, "--rules"
    succeed(*rewrite, "earlier.csv")
    assert "puisque la route" in succeed("mtconn-translate", "tagged", document)

    succeed("mtconn-diff", "--model", "tagged", "--source", document, "--html", "page.html")
    page = browser.new_page()
    page.goto(Path("page.html").resolve().as_uri())
    choice = page.locator(".correction select")
    assert choice.locator("option").all_inner_texts() == ["CAUSE", "TEMPORAL", "leave bare"]
    choice.press("ArrowDown")
    assert page.locator("#corrected").inner_text() == "Corrections: 1. Earlier rules: 1."
    with page.expect_download() as saving:
        page.get_by_role("button", name="Save rules.csv").click()
    saving.value.save_as(saving.value.suggested_filename)
    assert lines("rules.csv")[2:] == [earlier_rule, 'since,"in the north, since the road was",TEMPORAL,,,']

    succeed(*rewrite, "rules.csv")
    assert "depuis la route" in succeed("mtconn-translate", "tagged", document)


def test_the_page_names_the_rule_that_set_a_tag_and_can_replace_it(browser, tiny):
    write("earlier.csv", ["connective,context,tag", "since,since it rains,TEMPORAL"])
    succeed("mtconn-rewrite", DEMO / "model/moses.ini", "tagged", "--model", tiny, "--rules", "earlier.csv")
    comparison = Comparison(["Since it rains, we stay."], None, [["Car oui."], ["Depuis oui."]], model="tagged")
    page, _ = opened(browser, comparison, diff_translations(comparison))
    assert "set by the rule for “since it rains”" in page.locator(".correction").inner_text()
    page.select_option(".correction select", label="leave bare")
    with page.expect_download() as saving:
        page.get_by_role("button", name="Save rules.csv").press("Enter")
    assert lines(saving.value.path())[2:] == ["since,since it rains,NONE,,,"]


def test_the_checkers_page_lists_every_suspect_with_its_translation(browser, tiny):
    comparison = Comparison(["since 1990 ."] * 25, None, [[f"car <b> {n} ." for n in range(25)]], model=tiny)
    page, _ = opened(browser, comparison, check_connectives(comparison))
    rows = page.locator("#suspects tbody tr")
    assert rows.count() == 25
    assert "car <b> 24 ." in rows.last.inner_text()
    assert rows.last.locator("mark, .tag").all_inner_texts() == ["since", "car", "TEMPORAL 0.90"]


def test_each_sentence_of_a_document_is_labelled_after_the_one_before(tiny, monkeypatch):
    read = []

    def remember_context(tagger, lines, translations, previous, raw):
        read.extend(zip(previous, lines, strict=True))
        return [[] for _ in lines]

    monkeypatch.setattr(Tagger, "label_all", remember_context)
    monkeypatch.setattr(LinearClassifier, "needs", frozenset({"context"}), raising=False)
    source = ["Not yet.", "It rains. We stay. He left since."]
    diff_translations(Comparison(source, None, [["Non.", "Oui."], ["Pas.", "Si."]], model=tiny))
    assert read == list(pairwise(["", "Not yet .", "It rains .", "We stay .", "He left since ."]))
