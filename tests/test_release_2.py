"""What release 8400431 stored gives the answers that it gave then."""

import json
import re
import shutil
from dataclasses import asdict

import pytest

from moses_scripts import Translator, decode_file
from moses_scripts.experiment.config import read_config
from mtconn import Tagging, score_judging_sheets, tag_file
from phrase_table_tools import rewrite_model, rewrite_table
from tests.support import FIXTURES, ROOT, lines

FRENCH = ROOT / "mtconn/data/lexicons/fr.tsv"
DEFAULT_TAG = re.compile("_(CAUSE|CONCESSION|CONTRAST|SIMULTANEITY|TEMPORAL)")


@pytest.fixture(autouse=True)
def stored(tmp_path):
    shutil.copytree(FIXTURES / "release-2", tmp_path, dirs_exist_ok=True)
    ini = tmp_path / "rewritten/moses.ini"
    ini.write_text(ini.read_text().replace("/srv/mt", str(tmp_path)))


def assert_answers(model, released):
    tag_file("input.en", "answers", Tagging(model, "jsonl"))
    for line, expected_line in zip(lines("answers"), lines(released), strict=True):
        answers, expected = (json.loads(text)["connectives"] for text in (line, expected_line))
        for answer, one in zip(answers, expected, strict=True):
            assert answer == {key: pytest.approx(value, abs=2e-4) for key, value in one.items()}


@pytest.mark.parametrize("model", ["rewritten", "separate.mtconn", "shared.mtconn", "learnt.mtconn"])
def test_a_model_gives_its_answers_and_again_from_a_folder_of_today(model):
    released = f"{model.removesuffix('.mtconn')}-answers.jsonl"
    assert_answers(model, released)
    rewrite_model("model/moses.ini", "again", model=model, target=FRENCH if model == "separate.mtconn" else None)
    assert_answers("again", released)


def test_a_folder_translates_as_it_did(monkeypatch):
    monkeypatch.delenv("MOSES_ROOT", raising=False)
    tag_file("input.en", "tagged.en", Tagging("rewritten"))
    decode_file("rewritten/moses.ini", "tagged.en", "again.fr")
    assert lines("again.fr") == lines("output.fr")
    with Translator("rewritten") as translator:
        assert translator.translate("Since the road was closed, we took the train.").startswith("Puisque la route")


def test_a_learnt_model_rewrites_a_table_as_it_did():
    rewrite_table("model/phrase-table", "table", model="learnt.mtconn")
    assert [line for line in lines("table") if not DEFAULT_TAG.search(line)] == lines("learnt-table")


def test_a_learnt_lexicon_still_fits_its_model():
    summary = rewrite_table("model/phrase-table", "table", model="learnt.mtconn", target="learnt.tsv")
    assert summary.added["since", "PUISQUE"] == summary.added["since", "DEPUIS"] == 1


def test_a_judging_sheet_gives_its_score():
    expected = json.loads("".join(lines("judged-answers.json")))
    # One differing pair has no p-value.
    for word in ("since", "yet"):
        expected["connectives"][word]["p_value"] = None
    assert asdict(score_judging_sheets(["judged.csv"], "judging-key.tsv")) == expected


def test_an_experiment_keeps_its_meaning():
    config = read_config("experiment.toml")
    assert (config.languages, config.model.name, config.words) == (("en", "fr"), "learnt.mtconn", "all")
    assert config.conditions == ["baseline", "reweight", "routed"]
