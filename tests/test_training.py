import json
import random
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from mtconn import RECIPES, LabelledCorpus, MtconnError, Tagger, Training, score_model
from mtconn.classifier.fitting import folds
from mtconn.classifier.storage import model_file
from tests.support import FIXTURES, succeed, write
from tests.test_treebanks import pdtb2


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


def test_probabilities_are_calibrated():
    Training(labels(900, noise=0.2)).save("own.mtconn")
    assert Tagger("own.mtconn").label("so since red")[0].confidence == pytest.approx(0.8, abs=0.04)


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
    thresholds = write("t.tsv", "connective,threshold\nsince,never")
    for name in "ab":
        Training(labels()).save(name, thresholds)
    assert Path("a").read_bytes() == Path("b").read_bytes()
    assert [Tagger("a", threshold=value).tag("so since red") for value in (None, 0)] == [
        "so since red",
        "so since_CAUSE red",
    ]


def test_a_model_of_format_1_gives_the_answers_that_it_always_gave():
    (label,) = Tagger(FIXTURES / "format-1.mtconn").label("we have waited since the red light came on , sadly .")
    assert label.probabilities == pytest.approx(json.loads((FIXTURES / "format-1.json").read_text()), abs=1e-4)


@pytest.mark.parametrize("name", ["eu", "pt", "pt-full", "pt-plus", "pdtb100", "zh"])
def test_shipped_models_are_small_and_hold_no_pickle(name):
    assert model_file(name).stat().st_size < 5e6
    assert zipfile.ZipFile(model_file(name)).namelist() == ["model.json", "weights.f32"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "format 3 is newer"),
        ({"groups": ["prosody"]}, "needs the feature group 'prosody'"),
        ({"senses": []}, "damaged"),
        ({"padding": 97}, "more than 96 MiB"),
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
