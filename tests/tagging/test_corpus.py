"""mtconn-spot and mtconn-corpus."""

import os
from pathlib import Path

import pytest

from mtconn import Bitext, MtconnError, Tagging, build_corpus, spot_corpus
from mtconn.lexicon.labels import read_labels
from mtconn.lexicon.lexicon import Lexicon, Translation
from mtconn.text.languages import LanguagePair
from mtconn.text.tags import default_tag_set
from tests.support import CAUSAL, TAGGED, TINY, as_saved, lines, tiny_model, write
from tests.support.commands import run, succeed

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
    build_corpus(corpus or bitext(), "out", **{"tagging": Tagging(TINY)} | options)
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
    rows = built(bitext(ROWS[:1] * 19))
    sources = [row[0] for row in rows]
    assert (sources.count(TAGGED), sources.count(CAUSAL)) == (19, 1)
    assert {("since_TEMPORAL", "depuis", "0-0"), ("although", "bien que", "0-0 0-1")} <= set(rows)
    assert {f"{word}_{tag}" for word, tags in default_tag_set().tags_by_word.items() for tag in tags} <= set(sources)


def test_a_factored_corpus_has_a_factor_on_every_token():
    assert {token.count("|") for row in built(tagging=Tagging(TINY, "factor")) for token in row[0].split()} == {1}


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


def test_spotting_tags_only_what_the_model_will_tag():
    corpus = bitext([("however , since 1990", "cependant , depuis 1990", "0-0 2-2")])
    assert built(corpus, spot=True, tuning=True)[0][0] == "however , since_TEMPORAL 1990"
    build_corpus(corpus, "all", Tagging(TINY, all_labels=True), spot=True, tuning=True)
    assert lines("all/source") == ["however_CONTRAST , since_TEMPORAL 1990"]


def test_the_summary_counts_pairs_and_tags():
    summary = build_corpus(bitext(), "out", Tagging(TINY), gold=write("gold.tsv", GOLD))
    assert (summary.read, summary.removed, summary.tagged, summary.tags) == (5, 2, 1, {"since_CAUSE": 1})
    assert summary.added == len(lines("out/source")) - 3
    assert "5 read, 2 removed, 1 tagged" in str(summary)


def test_a_model_of_another_language_pair_brings_its_own_back_off_pairs():
    lexicon = Lexicon([Translation("alors que", ("whereas",), ("WHEREAS",))], LanguagePair("fr", "en"))
    model = tiny_model(senses={"alors que": ("WHEREAS", "WHEN")}, language="fr", lexicon=lexicon)
    rows = built(bitext([("alors que lui", "whereas he", "0-0")]), tagging=Tagging(model))
    assert rows[0][0] == "alors que_WHEREAS lui"
    assert {("que_WHEREAS", "whereas", "0-0"), ("que_WHEN", "que", "0-0")} <= set(rows)


@pytest.mark.parametrize(
    ("gold", "message"),
    [
        (GOLD.partition("\n")[0], "no row has a sense"),
        (GOLD + "3\ttemporal\tshut\tsince\t1990\n", "line 3: line 2 labels the same word as CAUSE"),
        (GOLD.replace("cause", "causal"), "line 2: unknown sense CAUSAL; write CAUSE"),
    ],
)
def test_an_ambiguous_gold_file_is_refused(gold, message):
    with pytest.raises(MtconnError, match=message):
        built(gold=write("gold.tsv", gold))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tagging": Tagging(format="xml")}, "choose from suffix, factor"),
        ({"tagging": Tagging(raw=True)}, "set raw on the Bitext"),
        ({"gold": "gold.tsv", "spot": True}, "choose one"),
    ],
)
def test_the_library_refuses_what_the_command_refuses(options, message):
    with pytest.raises(MtconnError, match=message):
        built(**options)


def test_a_spanish_corpus_gets_no_french_back_off_pairs():
    spanish = "como la carretera estaba cerrada , tomamos el tren y llegamos muy tarde a la ciudad ."
    assert [target for _, target, _ in built(bitext([(CAUSAL, spanish, "0-0")]))] == [spanish]


def test_a_corpus_without_a_tag_earns_a_warning(caplog):
    built()
    assert caplog.messages == []
    build_corpus(Bitext(["it rains"], ["il pleut"]), "untagged", Tagging(TINY))
    assert "got a tag" in caplog.text


def test_a_files_name_is_no_corpus_and_a_models_name_no_tagging():
    for call in (build_corpus, spot_corpus):
        with pytest.raises(MtconnError, match="corpus is 'en'; give a Bitext"):
            call("en", "out")
    with pytest.raises(MtconnError, match="tagging is 'pt'; give a Tagging"):
        build_corpus(bitext(), "out", "pt")


@pytest.mark.parametrize("options", [[], ["--raw"]])
def test_a_plain_corpus_is_written_tokenised(options):
    write("en", ["since the road was closed, we took the train."])
    write("fr", ["puisque la route était fermée, nous avons pris le train."])
    succeed("mtconn-corpus", "en", "fr", "out", "--model", TINY, "--tuning", *options)
    assert (lines("out/source"), lines("out/target")) == ([TAGGED], [ROWS[0][1]])


def test_gold_labels_count_the_empty_rows_of_a_table():
    write("labels", ["line\tsense\tbefore\tconnective\tafter", "3\tCAUSE\t\tsince\tit rained ."])
    corpus = Bitext(["yes .\toui .", "", "since it rained .\tpuisqu' il pleuvait ."])
    build_corpus(corpus, "out", gold="labels", tuning=True)
    assert lines("out/source") == ["yes .", "since_CAUSE it rained ."]
