"""The two promises: what a release offered keeps working, and what it stored still opens.

A later release may add to the record in fixtures/release-1, and may take nothing from it.
"""

import json
import pkgutil
import re
import shutil
from contextlib import chdir
from pathlib import Path

import pytest

import mtconn
from moses_scripts import decode_file
from moses_scripts.experiment.config import read_config
from mtconn import Bitext, Comparison, LabelledCorpus, Tagger, Tagging, Training
from tests.support import FIXTURES, lines, write
from tests.support import release_interface as interface

RELEASE = FIXTURES / "release-1"
RECORD = json.loads((RELEASE / "interface.json").read_text())


def copy_release(folder):
    shutil.copytree(RELEASE, folder, dirs_exist_ok=True)
    ini = folder / "rewritten/moses.ini"
    ini.write_text(ini.read_text().replace("/srv/mt", str(folder)))


@pytest.fixture
def stored(tmp_path):
    """The stored files, in the working folder, which none of the tests may change."""
    copy_release(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    yield
    assert [path for path, content in before.items() if path.read_bytes() != content] == []


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    copy_release(folder)
    with chdir(folder):
        return interface.results()


@pytest.mark.parametrize("name", RECORD["names"])
def test_a_released_call_means_the_same(name):
    value, released = pkgutil.resolve_name(name), RECORD["names"][name]
    if released:
        today = interface.signature_of(value)
        assert today["positional"][: len(released["positional"])] == released["positional"]
        assert set(today["required"]) <= set(released["required"])
        assert {name: today["defaults"].get(name, "gone") for name in released["defaults"]} == released["defaults"]


@pytest.mark.parametrize("function", RECORD["fields"])
def test_a_result_keeps_its_fields(function, results):
    assert [path for path in RECORD["fields"][function] if not interface.reaches(results[function], path)] == []


@pytest.mark.parametrize("command", RECORD["options"])
def test_a_command_keeps_its_options(command):
    assert set(RECORD["options"][command]) - set(interface.options_of(command)) == set()


@pytest.mark.parametrize("command", RECORD["json"])
def test_json_keeps_its_keys(command, stored):
    output = interface.json_of(command)
    assert [path for path in RECORD["json"][command] if not interface.reaches(output, path)] == []


def test_a_stored_model_gives_the_same_answers(stored):
    mtconn.tag_file("input.en", "answers", Tagging("model.mtconn", "jsonl"))
    for line, released in zip(lines("answers"), lines("model-answers.jsonl"), strict=True):
        for answer, expected in zip(json.loads(line)["connectives"], json.loads(released)["connectives"], strict=True):
            for key, value in expected.items():
                assert answer[key] == pytest.approx(value, abs=2e-4)


def test_a_stored_model_of_another_language_still_tags(stored):
    assert Tagger("projected.mtconn").tag("但是 他 来 了 。") == "但是_COMPARISON 他 来 了 。"


@pytest.mark.parametrize("sheet", ["labels.tsv", "labels.csv"])
def test_stored_labels_are_read_whole(sheet, stored):
    mtconn.build_corpus(Bitext("input.en", "reference.fr"), "built", gold=sheet, tuning=True)
    tags = re.findall(r"\w+_[A-Z]+", Path("built/source").read_text())
    every = ["since_CAUSE", "since_TEMPORAL", "while_CONCESSION", "while_CONTRAST", "yet_CONTRAST", "yet_TEMPORAL"]
    assert tags == (every if sheet == "labels.tsv" else ["since_TEMPORAL"])


def test_stored_labels_still_train(stored):
    assert Training(LabelledCorpus(["training.tsv"])).report(folds=2).examples == 24


def test_a_stored_lexicon_is_read_whole(stored):
    write("en", ["since it rained", "since 1990"]), write("fr", ["puisque il pleut", "depuis 1990"])
    report = mtconn.evaluate(Comparison("en", "fr", ["fr"], target="lexicon.tsv"))
    assert report.systems[0].overall.sense_errors.occurrences == 2


def test_stored_thresholds_still_hold(stored):
    # The file asks for 0.65 throughout. The model is 0.73 sure of the first line and 0.55 of the second.
    tagger = Tagger("model.mtconn", threshold=0, thresholds=write("own.tsv", thresholds_of("since", "while")))
    assert [tagger.label(line)[0].tag for line in lines("input.en")[1:3]] == ["TEMPORAL", None]
    assert Tagger(thresholds="thresholds.tsv").tag("it has been shut since 1990 .").count("since_TEMPORAL") == 1


def thresholds_of(*connectives):
    version, header, *rows = lines("thresholds.tsv")
    return [version, header, *(row for row in rows if row.startswith(connectives))]


def test_a_stored_judging_sheet_and_its_key_give_the_same_score(stored):
    report = mtconn.score_judging_sheets(["judged.csv"], "judging-key.tsv")
    assert (report.items, report.overall.better, report.overall.worse) == (6, 3, 3)
    assert mtconn.score_judging_sheets(["judged.csv", "judging-sheet.csv"], "judging-key.tsv").overall == report.overall


def test_a_stored_projection_and_splits_are_read_whole(stored):
    assert mtconn.study_projection("projection.jsonl").pairs == 18
    gold = LabelledCorpus(["gold"], "pdtb3", "raw", splits="splits.tsv")
    report = mtconn.evaluate_projection("projection.jsonl", gold, split="test", folds=2)
    assert report.connectives == 2
    mtconn.train_projected("projection.jsonl", "again.mtconn")
    assert Tagger("again.mtconn").tag("因为 他 走 了 。") == "因为_CONTINGENCY 他 走 了 。"


def test_a_stored_experiment_keeps_its_meaning(stored):
    config = read_config("experiment.toml")
    trained = ["gold", "spotted", "eu", "pt-full", "pt-plus", "factored"]
    assert config.conditions == ["baseline", "paper", "reweight", "xml", "lattice", *trained, "routed"]
    assert (config.languages, config.model, config.uses_shipped_tags) == (("en", "fr"), None, True)
    names = [path.name for path in (config.lexicon, config.gold_labels, config.work)]
    assert names == ["lexicon.tsv", "labels.tsv", "work"]
    assert (config.threads, config.tuning_rounds, config.pop_limit) == (1, 2, 50)
    assert {name: texts.prepared for name, texts in config.held_out.items()} == {"tune": True, "demo": False}


def test_a_stored_folder_translates_as_it_did(stored):
    decode_file("rewritten/moses.ini", "tagged.en", "again.fr")
    assert lines("again.fr") == lines("output.fr")


def test_the_default_tagger_writes_no_tag_that_a_stored_table_lacks(stored):
    sources = {entry.partition(" |||")[0] for entry in lines("rewritten/phrase-table.gz")}
    tagger = Tagger(threshold=0)
    # A label gives a probability to every tag that its word can get, so one sentence for each word shows them all.
    labels = [label for word in tagger.connectives for label in tagger.label(f"we left , {word} it rained .")]
    assert {label.connective for label in labels} == set(tagger.connectives)
    possible = {f"{label.connective.split()[-1]}_{tag}" for label in labels for tag in label.tag_probabilities}
    assert len(possible) > 10
    assert possible - sources == set()
