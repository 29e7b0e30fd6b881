import json
import os
import signal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy.stats import ttest_1samp

from mtconn import Comparison, MtconnError, Tagger, Tagging, combine, route, tune
from mtconn.classifier.linear import LinearClassifier
from tests.support import CAUSAL, TAGGED, TINY, lines, python, write
from tests.support.commands import fail, start, succeed

BASELINE, SYSTEM = "sed -u 's/^/B:/'", "sed -u 's/^/T:/'"
MANY = [
    line for number in range(50_000) for line in (f"line {number}", f"since {number} ." if number % 20 == 0 else "")
]


@settings(max_examples=15)
@given(st.lists(st.sampled_from([CAUSAL, "", "  ", "plain", "a\u2028b"]), max_size=8))
def test_each_line_goes_to_one_system_and_keeps_its_place(text):
    route(write("in", text), "out", BASELINE, SYSTEM, Tagging(TINY))
    assert lines("out") == [f"T:{TAGGED}" if line == CAUSAL else f"B:{line}" for line in text]


def test_one_unsure_label_sends_the_whole_sentence_untagged_to_the_baseline():
    both = f"{CAUSAL} it is not ready yet ."
    write("t.tsv", "connective\tthreshold\nyet\tnever\n")
    options = ["--model", TINY, "--baseline", BASELINE, "--tagged", SYSTEM, "--thresholds", "t.tsv", "--log", "log"]
    assert succeed("mtconn-route", *options, stdin=f"{both}\n{CAUSAL}") == f"B:{both}\nT:{TAGGED}\n"
    log = list(map(json.loads, lines("log")))
    assert [(entry["line"], entry["system"]) for entry in log] == [(1, "baseline"), (2, "tagged")]
    assert log[0]["connectives"] == [
        {"connective": "since", "sense": "CAUSE", "confidence": 0.9, "confident": True},
        {"connective": "yet", "sense": "TEMPORAL", "confidence": 0.9, "confident": False},
    ]


def test_children_that_flood_stderr_or_answer_only_at_the_end():
    noisy = python("sys.stderr.write('x' * 2**20); sys.stdout.writelines(sys.stdin)")
    late = python("sys.stdout.write(sys.stdin.read())")
    output = succeed("mtconn-route", write("in", MANY), "--baseline", noisy, "--tagged", late)
    assert output.replace("_TEMPORAL", "").replace("_CAUSE", "").splitlines() == MANY


@pytest.mark.parametrize(
    ("child", "message"),
    [
        ("head -10", r"sent \d+ lines, answered 10"),
        ("sed 1d", "sent 97500 lines, answered 97499"),
        ("cat; exit 3", "exited with status 3"),
        ("sed p", "one line for each"),
    ],
)
def test_a_child_that_dies_or_drops_lines_is_an_error_with_the_counts(child, message):
    with pytest.raises(MtconnError, match=f"baseline command .*{message}"):
        route(write("in", MANY), "out", child, "cat", Tagging(TINY))
    assert os.listdir() == ["in"]


def test_routing_streams():
    with start("mtconn-route", "--model", TINY, "--baseline", BASELINE, "--tagged", SYSTEM, bufsize=0) as process:
        for line, expected in (("plain", "B:plain"), (CAUSAL, f"T:{TAGGED}")):
            process.stdin.write(f"{line}\n".encode())
            assert process.stdout.readline().decode() == f"{expected}\n"


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_process_behind(ending):
    child = "read line; echo $$; sleep 600 | cat"
    with start("mtconn-route", "--baseline", child, "--tagged", "sleep 600", bufsize=0) as process:
        process.stdin.write(b"plain\n")
        assert process.stdout.readline().strip().isdigit()
        process.send_signal(ending)
        assert process.wait(60) == 128 + ending
        # The children share this pipe, so it ends only when all of them have.
        assert process.communicate(timeout=60)[1] == b""


def test_two_finished_outputs_are_combined():
    counts = combine(
        write("in", [CAUSAL, "plain"]), "out", write("b", ["b1", "b2"]), write("t", ["t1", "t2"]), Tagging(TINY)
    )
    assert (lines("out"), counts) == (["t1", "b2"], {"baseline": 1, "tagged": 1})


def test_outputs_of_unequal_length_are_refused():
    files = ["--baseline", write("b", ["1"]), "--tagged", write("t", ["1", "2"])]
    assert "b has 1, t has 2" in fail("mtconn-route", "--combine", *files, stdin="a\nb\n")


@pytest.fixture
def comparison():
    """The tagged system mends `since` and spoils `yet`."""
    rows = [
        (CAUSAL, *(f"{word} la route était fermée ." for word in ("puisque", "depuis", "puisque"))),
        ("it is not ready yet .", *(f"ce n&apos; est pas {word} prêt ." for word in ("encore", "encore", "pourtant"))),
    ] * 11
    source, reference, *systems = (
        write(name, list(column)) for name, column in zip("srbt", zip(*rows, strict=True), strict=True)
    )
    return Comparison(source, reference, systems)


@pytest.mark.parametrize("metric", ["bleu", "act"])
def test_tuning_keeps_the_tags_that_help(comparison, metric):
    report = tune(comparison, "thresholds.tsv", model=TINY, metric=metric, test=comparison, plot="plot.png")
    tagger = Tagger(TINY, thresholds="thresholds.tsv")
    assert [tagger.tag(line) for line in (CAUSAL, "it is not ready yet .")] == [TAGGED, "it is not ready yet ."]
    scores = report.test["all"]
    assert scores.comb == pytest.approx(100)
    assert max(scores.base, scores.ttc) < 90
    assert scores.p_value < 0.05
    assert Path("plot.png").read_bytes().startswith(b"\x89PNG")


def test_the_tune_command(comparison):
    output = succeed(
        "mtconn-tune", "--model", TINY, "--source", "s", "--reference", "r", "b", "t", "-o", "out", "--json"
    )
    assert json.loads(output)["thresholds"]["yet"] > 1
    assert "yet\t\t\tnever\t\t" in lines("out")


def judged(*rows):
    """A comparison of source lines, each with whether the tagged system mends (1), spoils (-1) or keeps (0) it."""
    words = {"since": ("puisque", "depuis"), "yet": ("pourtant", "encore")}
    reference, baseline, tagged = [], [], []
    for source, effect in rows:
        right, wrong = (f"{word} il pleut ." for word in words[source.split()[0]])
        reference.append(right)
        baseline.append(wrong if effect > 0 else right)
        tagged.append(wrong if effect < 0 else right)
    return Comparison([source for source, _ in rows], reference, [baseline, tagged])


def test_the_threshold_parts_sure_tags_from_unsure_ones():
    comparison = judged(*[("since it", 1), ("since maybe", -1)] * 5)
    report = tune(comparison, "out", model=TINY, metric="act")
    assert 0.6 < report.thresholds["since"] <= 0.9
    assert vars(report.tuning["since"]) == {"lines": 10, "base": 50, "ttc": 50, "comb": 100, "p_value": None}
    assert "| tuning: since | 0." in str(report)


@pytest.mark.parametrize(("spoilt", "gets_its_own"), [(1, False), (2, True)])
def test_one_sentence_cannot_set_a_threshold(spoilt, gets_its_own):
    comparison = judged(*[("since it", 1)] * 10, *[("yet it", -1)] * spoilt, *[("yet it", 0)] * 8)
    thresholds = tune(comparison, "out", model=TINY, metric="act").thresholds
    assert (thresholds["yet"] > 0.9) == gets_its_own


def test_the_tuner_scores_what_the_router_does():
    rows = [("since it , yet maybe", -1), ("since it", 1), ("yet it", 1), ("since maybe", -1)] * 5
    comparison = judged(*rows)
    report = tune(comparison, "thresholds.tsv", model=TINY, metric="act")
    source, baseline, tagged = (list(text.tokenised_lines) for text in (comparison.source, *comparison.systems))
    counts = combine(source, "out", baseline, tagged, Tagging(TINY, thresholds="thresholds.tsv"))
    assert counts == {"baseline": 10, "tagged": 10}
    assert lines("out") == list(comparison.reference.tokenised_lines)
    assert report.tuning["all"].comb > max(report.tuning["all"].base, report.tuning["all"].ttc)


def test_tuning_reads_the_baseline_with_the_comparisons_lexicon(monkeypatch):
    seen = []

    def predict(self, occurrences):
        seen.extend(occurrence.sentence.translations for occurrence in occurrences)
        return [{"CAUSE": 1.0} for _ in occurrences]

    monkeypatch.setattr(LinearClassifier, "needs", frozenset({"translation"}))
    monkeypatch.setattr(LinearClassifier, "predict", predict)
    tune(Comparison(["since it rains"], ["weil es regnet"], [["seit es regnet"]] * 2, target="de"), "out", model=TINY)
    assert seen == [{0: ("TEMPORAL", "seit")}]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "ter"}, "unknown metric"),
        ({"plot": "plot.gif"}, "must end in .png"),
        ({"test": "file"}, "give a Comparison"),
        ({"plot": TINY}, "choose another name"),
    ],
)
def test_tuning_checks_its_arguments_before_it_writes(options, message):
    with pytest.raises(MtconnError, match=message):
        tune(judged(("since it", 1)), "out", model=TINY, **options)
    assert os.listdir() == []


@pytest.mark.parametrize(("form", "expected"), [("xml", "B:&#91;x&#93; <wall/>"), ("suffix", "B:[x] <wall/>")])
def test_the_baseline_gets_the_same_escaping_as_the_tagged_system(form, expected):
    route(["[x] <wall/>\r"], "out", BASELINE, SYSTEM, Tagging(TINY, form))
    assert lines("out") == [expected]


def test_a_silent_decoder_meets_the_timeout():
    assert "sleep 100" in fail(
        "mtconn-route", "--baseline", "sleep 100", "--tagged", "cat", "--timeout", "1", stdin="a"
    )


def test_a_line_with_a_written_tag_goes_to_the_tagged_system():
    text = ["since maybe", "since_TEMPORAL maybe"]
    route(text, "out", BASELINE, SYSTEM, Tagging(TINY, threshold=0.7))
    assert lines("out") == ["B:since maybe", "T:since_TEMPORAL maybe"]
    combine(text, "out", ["B", "B"], ["T", "T"], Tagging(TINY, threshold=0.7))
    assert lines("out") == ["B", "T"]


def test_no_output_replaces_a_file_that_a_decoder_is_given():
    write("my model/moses.ini", ["kept"])
    with pytest.raises(MtconnError, match="is also read"):
        route([CAUSAL], "./my model/moses.ini", "cat", "moses -f 'my model/moses.ini'", Tagging(TINY))
    with pytest.raises(MtconnError, match="is also read"):
        route([CAUSAL], "my model/moses.ini", "cat", "cat", Tagging(TINY, translator="moses -f my\\ model/moses.ini"))


def test_the_t_test_compares_routing_with_the_better_system_fold_by_fold():
    # Each fold has four lines, of which the tagged system spoils so many.
    spoilt = [2, 1, 1, 1, 0]
    rows = [row for count in spoilt for row in [("since it", 1)] * (4 - count) + [("since maybe", -1)] * count]
    report = tune(judged(*rows), "out", model=TINY, metric="act", test=judged(*rows))
    assert report.test["all"].p_value == pytest.approx(ttest_1samp([50, 25, 25, 25, 0], 0).pvalue)
    assert report.tuning["all"].p_value is None


def test_the_plot_shows_each_connectives_three_curves(monkeypatch):
    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))
    tune(judged(*[("since it", 1), ("since maybe", -1)] * 5), "out", model=TINY, metric="act", plot="plot.svg")
    everything, since = figures[0].axes
    assert (everything.get_title(), since.get_subplotspec().get_geometry()[:2]) == ("all: 10 lines", (1, 4))
    base, ttc, comb = since.lines
    assert (base.get_ydata()[0], ttc.get_ydata()[0]) == (50, 50)
    scores = dict(zip(comb.get_xdata(), comb.get_ydata(), strict=True))
    assert (min(scores), max(scores)) == (0.4, 0.95)
    assert [scores[threshold] for threshold in (0.4, 0.75, 0.95)] == [50, 100, 50]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"raw": True}, ["B:It &apos;s late .", "T:since_CAUSE it &apos;s late ."]),
        ({"keep_text": True}, ["B:It's late.", "T:Since_CAUSE it's late."]),
    ],
)
def test_both_systems_get_plain_text_in_the_same_form(settings, expected):
    route(["It's late.", "Since it's late."], "out", BASELINE, SYSTEM, Tagging(TINY, **settings))
    assert lines("out") == expected


@pytest.mark.parametrize("command", ["kill -9 $$", "sh -c 'kill -9 $$'; exit $?"])
def test_a_killed_decoder_is_reported_as_killed(command):
    with pytest.raises(MtconnError, match=r"was killed by SIGKILL.*memory"):
        route(["it rose ."], "out", command, "cat")
