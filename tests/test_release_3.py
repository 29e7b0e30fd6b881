"""What release 7fea916 stored gives the answers that it gave then."""

import shutil
from pathlib import Path

import pytest

from moses_scripts import Translator
from phrase_table_tools import rewrite_model
from tests.support import FIXTURES, lines
from tests.test_release_2 import assert_answers


@pytest.fixture(autouse=True)
def stored(tmp_path):
    shutil.copytree(FIXTURES / "release-3", tmp_path, dirs_exist_ok=True)
    for ini in tmp_path.glob("*/moses.ini"):
        ini.write_text(ini.read_text().replace("/srv/mt", str(tmp_path)))


@pytest.mark.parametrize("model", ["framed.mtconn", "rewritten", "overlay"])
def test_a_model_gives_its_answers(model):
    assert_answers(model, "rewritten-answers.jsonl")


def test_a_model_and_its_lexicon_give_the_same_answers_from_a_folder_of_today():
    rewrite_model("model/moses.ini", "again", model="framed.mtconn", target="lexicon.csv")
    assert_answers("again", "rewritten-answers.jsonl")


@pytest.mark.parametrize("folder", ["rewritten", "overlay"])
def test_a_folder_translates_as_it_did(folder, monkeypatch):
    monkeypatch.delenv("MOSES_ROOT", raising=False)
    with Translator(folder) as translator:
        translator.translate_file("document.txt", "again.fr")
    assert lines("again.fr") == lines("document.fr")
    assert Path("again.fr").read_text().count("Puisque") == 1
