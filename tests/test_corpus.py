"""mtconn-spot and mtconn-corpus."""

import os
from pathlib import Path

import pytest

from mtconn import Bitext, MtconnError, Tagging, build_corpus, spot_corpus
from mtconn.spotting.labels import read_labels
from mtconn.text.tags import known_tags
from tests.support import CAUSAL, TAGGED, as_saved, lines, run, succeed, write

ROWS = [
    (CAUSAL, "puisque la route était fermée , nous avons pris le train .", "0-0 1-1 2-2"),
    ("", "", ""),
    ("shut since 1990", "fermé depuis 1990", ""),
    ("since it rains", "il pleut", "1-0 2-1"),
    ("plain", "simple", "0-0"),
]
GOLD = "line\tsense\tbefore\tconnective\tafter\n3\tcause\tshut\tsince\t1990\n"


def bitext(rows=ROWS):
    return Bitext(*(write(name, [row[at] for row in rows]) for at, name in enumerate(["en", "fr", "links"])))


def built(corpus=None, **options):
    build_corpus(corpus or bitext(), "out", **options)
    return list(zip(*(lines(f"out/{name}") for name in ("source", "target", "alignment")), strict=True))


def test_spotting_labels_each_occurrence_by_its_translation():
    report = spot_corpus(bitext(), "labels.tsv")
    labels = [(row.line, row.sense, row.translation) for row in read_labels("labels.tsv")]
    assert labels == [(1, "CAUSE", "puisque"), (3, "TEMPORAL", "depuis"), (4, None, "")]
    assert "since: 3 occurrences, 33.3% unlabelled" in str(report)


def test_spotting_aligns_raw_text_with_empty_sides():
    write("en", ["Since it's late, we left.", "", "Not yet.", "While he ate."] * 3)
    write("fr", ["Puisqu’il est tard, nous partons.", "Seul.", "Pas encore.", ""] * 3)
    succeed("mtconn-spot", "--raw", "en", "fr", "-o", "labels.csv")
    assert [row.sense for row in read_labels("labels.csv")] == ["CAUSE", "TEMPORAL", None] * 3


def test_spotting_another_language():
    spot_corpus(bitext([("since it rains", "weil es regnet", "0-0")]), "labels.tsv", target="de")
    assert [row.sense for row in read_labels("labels.tsv")] == ["CAUSE"]


def test_a_classifier_tags_the_source_and_all_stays_in_step():
    rows = built(tuning=True)
    assert [row[1:] for row in rows] == [row[1:] for row in ROWS]
    assert [row[0] for row in rows[:3]] == [TAGGED, "", "shut since_TEMPORAL 1990"]


def test_spotted_labels_leave_an_untranslated_connective_bare():
    assert [row[0] for row in built(spot=True, tuning=True)[2:4]] == ["shut since_TEMPORAL 1990", "since it rains"]


@pytest.mark.parametrize("way", [way for way in as_saved(GOLD) if way != "capitals"])
def test_gold_labels_remove_pairs_with_an_unlabelled_connective(way):
    rows = built(gold=write("gold.tsv", as_saved(GOLD)[way]), tuning=True)
    assert rows == [ROWS[1], ("shut since_CAUSE 1990", *ROWS[2][1:]), ROWS[4]]


@pytest.mark.parametrize(("edit", "message"), [(("1990", "1991"), "not that line"), (("3\t", "9\t"), "beyond")])
def test_gold_labels_of_another_corpus_are_refused(edit, message):
    with pytest.raises(MtconnError, match=message):
        built(gold=write("gold.tsv", GOLD.replace(*edit)))


def test_a_training_corpus_teaches_bare_words_and_every_tag():
    sources = [row[0] for row in built(bitext(ROWS[:1] * 10))]
    assert CAUSAL in sources
    assert {f"{word}_{tag}" for word, tags in known_tags().items() if " " not in word for tag in tags} <= set(sources)


def test_a_factored_corpus_has_a_factor_on_every_token():
    assert {token.count("|") for row in built(tagging=Tagging(format="factor")) for token in row[0].split()} == {1}


@pytest.mark.parametrize(
    ("links", "message"), [(["0-0"], "en has 5, fr has 5, links has 1"), ([""] * 4 + ["0-1"], "links, line 5")]
)
def test_a_faulty_alignment_leaves_no_partial_corpus(links, message):
    corpus = bitext()
    write("links", links)
    with pytest.raises(MtconnError, match=message):
        built(corpus)
    assert sorted(os.listdir()) == ["en", "fr", "links"]


@pytest.mark.parametrize("labels", [[], ["--spot"]])
def test_workers_give_the_same_bytes(labels):
    bitext(ROWS * 700)
    for jobs in "12":
        assert run("mtconn-corpus", "en", "fr", jobs, "--alignment", "links", "--jobs", jobs, *labels).returncode == 0
    assert Path("1/source").read_bytes() == Path("2/source").read_bytes()


def test_a_chinese_corpus_gets_no_english_back_off_pairs():
    assert len(built(bitext([("但是 他 走 了", "but he left", "0-0")]), tagging=Tagging("zh"))) == 1


def test_spotting_passes_over_a_line_that_is_a_whole_document(caplog):
    spot_corpus(bitext([("while it rained , " * 50_000, "x", ""), ROWS[0]]), "labels.tsv")
    assert [row.line for row in read_labels("labels.tsv")] == [2]
    assert "line 1 has over 1000 tokens" in caplog.text
