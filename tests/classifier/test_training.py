import json
import random
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from mtconn import RECIPES, BaselineTranslations, LabelledCorpus, MtconnError, Tagger, Training, score_model
from mtconn.classifier.fitting import folds
from mtconn.classifier.storage import load_model, model_file
from mtconn.text.tags import default_tag_set
from tests.classifier.test_treebanks import pdtb2
from tests.support import FIXTURES, write
from tests.support.commands import succeed


def labels(count=60, noise=0.0):
    """`since red` is causal and `since blue` temporal, but for some noise."""
    chance = random.Random(0)
    rows = ["line\tsense\tbefore\tconnective\tafter"]
    for number in range(count):
        causal = number % 3 > 0
        sense = "CAUSE" if causal != (chance.random() < noise) else "TEMPORAL"
        rows.append(f"{number * 100 + 1}\t{sense}\tso\tsince\t{'red' if causal else 'blue'}")
    return LabelledCorpus([write("labels.tsv", rows)])


@pytest.mark.parametrize("design", ["separate", "shared"])
def test_a_model_learns_the_users_labels(design):
    Training(labels(), replace(RECIPES["eu"], design=design)).save("own.mtconn")
    tagger = Tagger("own.mtconn")
    assert [tagger.label(f"so since {word}")[0].tag for word in ("red", "blue")] == ["CAUSE", "TEMPORAL"]


def test_with_dropout_a_model_also_learns_from_a_sign_that_a_surer_one_hides():
    """The next word always gives the sense away, and the word before does nine times in ten."""
    rows = ["line\tsense\tbefore\tconnective\tafter"]
    for number in range(1, 401):
        is_causal = number % 2 == 0
        misleads = number % 20 < 2
        before = "especially" if is_causal != misleads else "ever"
        sense, after = ("CAUSE", "red") if is_causal else ("TEMPORAL", "blue")
        rows.append(f"{number}\t{sense}\t{before}\tsince\t{after}")
    corpus = LabelledCorpus([write("labels.tsv", rows)])

    def chance_of_a_cause(dropout):
        recipe = replace(RECIPES["eu"], groups=("neighbours",), calibrated=False, strength=1, dropout=dropout)
        Training(corpus, recipe).save("own.mtconn")
        return Tagger("own.mtconn").label("especially since green")[0].probabilities["CAUSE"]

    assert chance_of_a_cause(dropout=True) > chance_of_a_cause(dropout=False) + 0.03


def test_calibration_restores_what_regularisation_flattened():
    """Four labels in five are right."""

    def confidence(**changes):
        recipe = replace(RECIPES["eu"], groups=("neighbours",), **changes)
        Training(labels(900, noise=0.2), recipe).save("own.mtconn")
        return Tagger("own.mtconn").label("so since blue")[0].confidence

    assert confidence() == pytest.approx(0.8, abs=0.04)
    assert confidence(strength=0.003, calibrated=False) < 0.65
    assert confidence(strength=0.003) > 0.72


def test_calibration_tempers_a_model_that_has_memorised_noise():
    """Each line has a word of its own, seen twice in one document, and a sense by the toss of a coin."""
    chance = random.Random(0)
    rows = ["line\tsense\tbefore\tconnective\tafter"]
    for number in range(300):
        rows += [f"{number * 10 + 1}\t{chance.choice(['CAUSE', 'TEMPORAL'])}\tso\tsince\tw{number} v{number % 50}"] * 2
    corpus, recipe = LabelledCorpus([write("noise.tsv", rows)]), replace(RECIPES["eu"], strength=10)
    assert Training(corpus, replace(recipe, calibrated=False)).report(folds=3).calibration_error > 0.2
    assert Training(corpus, recipe).report(folds=3).calibration_error < 0.12


def test_a_label_file_brings_its_language():
    rows = ["# source: fr", "sense\tbefore\tconnective\tafter"]
    rows += ["CONDITION\t\tsi\til pleut", "DEGREE\til est\tsi\tgrand"] * 20
    french = LabelledCorpus([write("fr.tsv", rows)])
    Training(french).save("fr.mtconn")
    tagger = Tagger("fr.mtconn")
    assert (tagger.language, tagger.connectives) == ("fr", ("si",))
    assert tagger.tag("il est si grand") == "il est si_DEGREE grand"
    for call in (lambda: Training(labels(), extra=["fr.tsv"]), lambda: score_model("pt", french)):
        with pytest.raises(MtconnError, match=r"fr\.tsv: its sentences are in fr"):
            call()


def genres():
    """In news `since` is causal, and in the two other genres temporal."""
    rows = []
    for genre, sense in [
        ("news", "Contingency.Cause"),
        ("bio", "Temporal.Asynchronous"),
        ("vlog", "Temporal.Asynchronous"),
    ]:
        for title in "ab":
            rows += [
                f"# newdoc id = GUM_{genre}_{title}",
                "\t".join(["1", "since", *"_" * 7, f"PDTB=Explicit:{sense}:since:1:_:_"]),
            ]
    splits = write("splits.tsv", ["doc\tsplit", "GUM_news_a\tdev", "GUM_news_b\tdev"])
    return LabelledCorpus([write("all.conllu", rows)], "gum", splits=splits)


def test_a_genre_is_scored_by_a_model_that_never_saw_it():
    report = Training(genres(), RECIPES["pt"]).report(by_genre=True)
    assert (report.method.partition(",")[0], list(report.genres)) == ("3 folds by genre", ["bio", "news", "vlog"])
    assert (report.genres["news"].examples, report.genres["news"].model.accuracy) == (2, 0)
    with pytest.raises(MtconnError, match="two genres or more"):
        Training(labels()).report(by_genre=True)


def test_the_dev_split_is_scored_by_a_model_that_never_saw_it():
    training = Training(genres(), RECIPES["pt"])
    assert training.report(on="dev").confusion == {"CAUSE": {"ASYNCHRONOUS": 2}}
    for choices, message in [({"on": "test"}, "no test split"), ({"on": "dev", "folds": 2}, "only one of")]:
        with pytest.raises(MtconnError, match=message):
            training.report(**choices)


def test_the_report_has_baseline_confusion_and_ablations():
    labels()
    report = json.loads(
        succeed("mtconn-train", "labels.tsv", "--features", "connective,neighbours", "--ablate", "--json")
    )
    assert (report["model"]["accuracy"], report["commonest"]["accuracy"]) == (1, pytest.approx(2 / 3))
    assert report["confusion"] == {"CAUSE": {"CAUSE": 40}, "TEMPORAL": {"TEMPORAL": 20}}
    assert report["connectives"]["since"]["training"] == {"CAUSE": 40, "TEMPORAL": 20}
    assert report["ablations"]["without neighbours"]["accuracy"] == pytest.approx(2 / 3)


def test_the_pdtb_is_scored_on_section_23_with_its_own_trees():
    for name in ("wsj_0201", "wsj_0301", "wsj_2201", "wsj_2301"):
        treebank = pdtb2(name)
    report = Training(treebank, replace(RECIPES["pt"], groups=("connective", "syntax")), oracle=True).report()
    assert (report.method, report.examples) == ("Test split, oracle features, shared design", 2)
    assert report.connectives["since"].training == {"ASYNCHRONOUS/CAUSE": 2}
    assert score_model("pt", treebank).examples == 2


def test_no_document_is_on_both_sides_of_a_fold():
    documents = [str(number % 7) for number in range(50)]
    for train, test in folds(documents, 5):
        assert {documents[at] for at in train}.isdisjoint(documents[at] for at in test)


def test_training_is_repeatable_and_stores_thresholds():
    thresholds = write("t.tsv", "connective,threshold\nsince,0.7")
    for name in "ab":
        Training(labels()).save(name, thresholds)
    assert Path("a").read_bytes() == Path("b").read_bytes()
    assert Tagger("a").model.thresholds == {"since": 0.7}
    assert Tagger("a").tag("so since red") == "so since_CAUSE red"
    assert Tagger("a", threshold=1).tag("so since red") == "so since red"


def test_a_model_of_format_1_gives_the_answers_that_it_always_gave():
    (label,) = Tagger(FIXTURES / "format-1.mtconn").label("we have waited since the red light came on , sadly .")
    assert label.probabilities == pytest.approx(json.loads((FIXTURES / "format-1.json").read_text()), abs=1e-4)


@pytest.mark.parametrize("name", ["eu", "pt", "pt-full", "pt-plus", "pdtb100", "zh"])
def test_shipped_models_are_small_and_hold_no_pickle(name):
    assert model_file(name).stat().st_size < 5e6
    assert {Path(member).suffix for member in zipfile.ZipFile(model_file(name)).namelist()} <= {".json", ".f16", ".f32"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 5}, "format 5 is newer"),
        ({"groups": ["prosody"]}, "needs the feature group 'prosody'"),
        ({"senses": []}, "damaged"),
        ({"padding": 97}, "more than 96 MiB"),
        ({"features": {"": [""] * 1_500_001}}, "more than 1,500,000 features"),
    ],
)
def test_a_model_that_cannot_be_read_says_why(change, message):
    source = zipfile.ZipFile(FIXTURES / "format-1.mtconn")
    with zipfile.ZipFile("bad", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("model.json", json.dumps(json.loads(source.read("model.json")) | change))
        archive.writestr("weights.f32", source.read("weights.f32") + bytes(change.get("padding", 0) * 2**20))
    with pytest.raises(MtconnError, match=f"bad: .*{message}"):
        Tagger("bad")


def test_a_cut_model_is_refused():
    with pytest.raises(MtconnError, match="damaged"):
        Tagger(write("cut", model_file("eu").read_bytes()[:9000]))


def test_labels_that_contradict_each_other_or_say_nothing_are_refused():
    corpus = labels()
    with pytest.raises(MtconnError, match="empty: no row has a sense"):
        Training(corpus, extra=[write("empty", ["sense,before,connective,after"])])
    write("labels.tsv", Path("labels.tsv").read_text() + "1\tCAUSE\tso\tsince\tblue\n")
    with pytest.raises(MtconnError, match="since in sentence 1 is labelled both TEMPORAL and CAUSE"):
        Training(corpus)


def test_splits_may_neither_contradict_each_other_nor_miss_in_silence(caplog):
    folder = FIXTURES / "release-1"
    corpus = LabelledCorpus([folder / "gold"], "pdtb3", folder / "raw", splits="splits")
    write("splits", ["doc,split", "a,test", "a,test", "bb,test"])
    assert [document.split for document in corpus.documents("zh")] == ["test", "train", "train"]
    assert "1 documents that the corpus lacks, such as 'bb'" in caplog.text
    write("splits", ["doc,split", "a,test", "a,train"])
    with pytest.raises(MtconnError, match="line 3: a is in the split test already"):
        list(corpus.documents("zh"))


def test_a_model_replaces_neither_the_lexicon_nor_a_raw_text():
    lexicon = write("own.csv", ["connective,translation,senses", "since,car,cause"])
    with pytest.raises(MtconnError, match="is also read"):
        Training(labels(), baseline=BaselineTranslations(target=lexicon)).save(lexicon)
    corpus = pdtb2()
    with pytest.raises(MtconnError, match="is part of raw"):
        Training(corpus).save(next(Path(corpus.text).iterdir()))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: LabelledCorpus("labels.tsv"), "give a list"),
        (lambda: LabelledCorpus(["labels.tsv"], "pdtb"), "unknown format"),
        (lambda: Training("labels.tsv"), "give a LabelledCorpus"),
        (lambda: Training(labels(), "eu"), "give a Recipe"),
        (lambda: replace(RECIPES["eu"], design="joint"), "unknown design"),
        (lambda: replace(RECIPES["eu"], connectives="since"), "give a list"),
    ],
)
def test_the_library_refuses_what_the_command_cannot_be_given(call, message):
    with pytest.raises(MtconnError, match=message):
        call()


def test_a_word_with_a_single_sense_gets_no_tag():
    rows = [
        "sense,before,connective,after",
        *["CAUSE,,because,it rains", "CAUSE,,as,it rains", "TEMPORAL,,as,we left"] * 5,
    ]
    Training(LabelledCorpus([write("own.csv", rows)])).save("own.mtconn")
    assert Tagger("own.mtconn").tag_all(["because it rains", "as it rains"]) == [
        "because it rains",
        "as_CAUSE it rains",
    ]


def test_a_shipped_models_name_is_not_taken_for_a_folder_of_that_name():
    Path("eu").mkdir()
    assert model_file(Path("eu").name) == model_file(Path("eu")) != Path("eu")


def test_only_a_model_with_tags_of_its_own_asks_for_its_own_table(caplog):
    rows = ["sense,before,connective,after", *["CAUSE,,as,it rains", "TEMPORAL,,as,we left"] * 5]
    with caplog.at_level("INFO"):
        Training(labels()).save("default.mtconn")
        assert caplog.messages == []
        Training(LabelledCorpus([write("own.csv", rows)])).save("own.mtconn")
    assert "give it to mtconn-rewrite with --model" in caplog.text
    assert load_model("default.mtconn").tag_set.tags_of("while") == default_tag_set().tags_of("while")
