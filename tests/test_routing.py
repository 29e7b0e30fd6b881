import json
import os
import signal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtconn import Comparison, MtconnError, Tagger, Tagging, combine, route, tune
from tests.support import CAUSAL, TAGGED, fail, lines, python, start, succeed, write

BASELINE, SYSTEM = "sed -u 's/^/B:/'", "sed -u 's/^/T:/'"
MANY = [
    line for number in range(50_000) for line in (f"line {number}", f"since {number} ." if number % 20 == 0 else "")
]


@settings(max_examples=15)
@given(st.lists(st.sampled_from([CAUSAL, "", "  ", "plain", "a\u2028b"]), max_size=8))
def test_each_line_goes_to_one_system_and_keeps_its_place(text):
    route(write("in", text), "out", BASELINE, SYSTEM)
    assert lines("out") == [f"T:{TAGGED}" if line == CAUSAL else f"B:{line}" for line in text]


def test_one_unsure_label_sends_the_whole_sentence_untagged_to_the_baseline():
    both = f"{CAUSAL} it is not ready yet ."
    write("t.tsv", "connective\tthreshold\nyet\tnever\n")
    options = ["--baseline", BASELINE, "--tagged", SYSTEM, "--thresholds", "t.tsv", "--log", "log"]
    assert succeed("mtconn-route", *options, stdin=f"{both}\n{CAUSAL}") == f"B:{both}\nT:{TAGGED}\n"
    log = list(map(json.loads, lines("log")))
    assert [(entry["line"], entry["system"]) for entry in log] == [(1, "baseline"), (2, "tagged")]
    assert [label["confident"] for label in log[0]["connectives"]] == [True, False]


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
        route(write("in", MANY), "out", child, "cat", Tagging(threshold=0))
    assert os.listdir() == ["in"]


def test_routing_streams():
    with start("mtconn-route", "--baseline", BASELINE, "--tagged", SYSTEM, bufsize=0) as process:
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
    counts = combine(write("in", [CAUSAL, "plain"]), "out", write("b", ["b1", "b2"]), write("t", ["t1", "t2"]))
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
    report = tune(comparison, "thresholds.tsv", metric=metric, test=comparison, plot="plot.png")
    tagger = Tagger(thresholds="thresholds.tsv")
    assert [tagger.tag(line) for line in (CAUSAL, "it is not ready yet .")] == [TAGGED, "it is not ready yet ."]
    scores = report.test["all"]
    assert scores.comb == pytest.approx(100)
    assert max(scores.base, scores.ttc) < 90
    assert scores.p_value < 0.05
    assert Path("plot.png").read_bytes().startswith(b"\x89PNG")


def test_the_tune_command(comparison):
    output = succeed("mtconn-tune", "--source", "s", "--reference", "r", "b", "t", "-o", "out", "--json")
    assert json.loads(output)["thresholds"]["yet"] > 1
    assert "yet\tnever" in lines("out")
