"""A folder and its tags belong together, wherever its files go."""

import os
import re
import shutil
from pathlib import Path

import pytest

from moses_scripts import Translator
from mtconn import MtconnError
from phrase_table_tools import rewrite_model
from tests.support import BOM, CAUSAL, DEMO, FIXTURES, TAGGED, lines, tiny_model, write
from tests.support.commands import fail, run, succeed
from tests.support.rewriting import system

ENGLISH = "Since the road was closed, we took the train."


@pytest.fixture(params=["stand-in", pytest.param("real", marks=pytest.mark.moses)])
def decoder(request, monkeypatch):
    if request.param == "stand-in":
        monkeypatch.delenv("MOSES_ROOT", raising=False)
        monkeypatch.setenv("PATH", os.defpath)


@pytest.fixture(params=["today's", "an earlier release's"])
def cur(request, tiny):
    rewrite_model(system(), "cur", model=tiny)
    if request.param != "today's":
        write("cur/moses.ini", [line for line in lines("cur/moses.ini") if not line.startswith("#")])


def opening(folder):
    with Translator(folder, languages=["en", "fr"]) as translator:
        return translator.translate(ENGLISH).split()[0]


def rewrite_anew():
    Path("cur").rename("old")
    rewrite_model("model/moses.ini", "cur", model=tiny_model(senses={"yet": ("CONTRAST", "TEMPORAL")}))


def script(moses, name):
    return moses.parents[1] / "scripts/training" / name


def test_a_copy_of_moses_ini_keeps_its_tags(cur, decoder):
    assert opening(write("elsewhere/tuned.ini", lines("cur/moses.ini"))) == "Puisque"


def test_a_moved_folder_reads_its_own_tables(cur, decoder):
    shutil.copy("cur/moses.ini", "cur/tuned.ini")
    rewrite_anew()
    assert [opening(name) for name in ("old", "old/tuned.ini", "cur")] == ["Puisque", "Puisque", "Depuis"]


def test_a_folder_works_in_a_path_with_a_space(cur, decoder):
    Path("my systems #1").mkdir()
    for folder in ("model", "cur"):
        shutil.move(folder, "my systems #1")
    assert [opening(f"my systems #1/{name}") for name in ("cur", "model")] == ["Puisque", "Depuis"]


@pytest.mark.moses
@pytest.mark.parametrize("overlay", [False, True])
def test_a_binarised_folder_works_under_a_name_with_a_space(tiny, overlay):
    rewrite_model(system(), "cur", model=tiny, binarise=True, overlay=overlay)
    assert opening(Path("cur").rename("my system")) == "Puisque"


@pytest.mark.parametrize("release", ["release-1", "release-2"])
def test_a_stored_folder_works_where_it_was_unpacked(release, decoder):
    assert opening(FIXTURES / release / "rewritten") in ("Puisque", "Car")


def test_a_baseline_kept_in_a_rewritten_folder_gets_no_tags(cur, decoder):
    text = Path("model/moses.ini").read_text()
    write("cur/baseline.ini", text.replace("path=", f"path={Path('model').resolve()}/"))
    assert opening("cur/baseline.ini") == "Depuis"


def test_a_baselines_relative_paths_count_from_where_moses_runs(cur, decoder, monkeypatch):
    shutil.copy("model/moses.ini", "cur/baseline.ini")
    monkeypatch.chdir("model")
    assert opening("../cur/baseline.ini") == "Depuis"


def test_tagged_tables_without_their_model_are_refused_until_it_is_back(cur, decoder, tiny):
    Path("cur/model.mtconn").unlink(), Path("cur/summary.md").unlink()
    ini = write("elsewhere/moses.ini", lines("cur/moses.ini"))
    with pytest.raises(MtconnError, match=r"its tables know tags.*elsewhere/model\.mtconn"):
        opening(ini)
    shutil.copy(tiny, "elsewhere/model.mtconn")
    assert opening(ini) == "Puisque"


@pytest.mark.moses
def test_a_filtered_model_keeps_its_tags_or_is_refused(cur, moses):
    succeed(script(moses, "filter-model-given-input.pl"), "filtered", "cur/moses.ini", write("text", [TAGGED]))
    assert opening("filtered") == "Puisque"
    rewrite_anew()
    if "mtconn folder" in Path("old/moses.ini").read_text():
        assert opening("filtered") == "Puisque"
    shutil.rmtree("old")
    with pytest.raises(MtconnError, match="gone or replaced"):
        opening("filtered")


@pytest.mark.moses
def test_a_filtered_baseline_gets_no_tags(cur, moses):
    succeed(
        script(moses, "filter-model-given-input.pl"),
        "../cur/a",
        "moses.ini",
        write("text", [CAUSAL]).resolve(),
        cwd="model",
    )
    shutil.copy("model/lm.arpa", "cur/a")
    assert opening("cur/a") == "Depuis"


@pytest.mark.moses
@pytest.mark.parametrize("lattice", [False, True])
def test_a_tuned_model_keeps_its_tags_and_its_tables(moses, tiny, lattice):
    rewrite_model(DEMO / "model/moses.ini", "cur", model=tiny, lattice=lattice)
    text = succeed("mtconn-tag", "--model", "cur", "--format", "lattice" if lattice else "suffix", DEMO / "input.en")
    reference = succeed(moses, "-f", "cur/moses.ini", stdin=text)
    files = [
        write("text", text).resolve(),
        write("reference", reference).resolve(),
        moses,
        Path("cur/moses.ini").resolve(),
    ]
    options = ["--mertdir", moses.parent, "--batch-mira", "--return-best-dev", "--maximum-iterations", 1]
    succeed(script(moses, "mert-moses.pl"), *files, *options)
    assert succeed(moses, "-f", "mert-work/filtered/moses.ini", stdin=text) == reference
    assert [opening(name) for name in ("mert-work", "mert-work/filtered")] == ["Puisque"] * 2


@pytest.mark.moses
def test_moses_takes_a_windows_ini_and_its_loading_is_not_shown():
    ini = system()
    write(ini, BOM + ini.read_bytes().partition(b"\n")[2].replace(b"\n", b"\r\n"))
    result = run("mtconn-translate", "model", "--languages", "en", "fr", stdin=ENGLISH, env={})
    assert (result.returncode, result.stdout[:6], result.stderr) == (0, b"Depuis", b"")


@pytest.mark.moses
def test_the_error_that_stops_moses_is_quoted():
    system(edits=[("LM0= ", "LM7= 1\nLM0= ")])
    message = fail("mtconn-translate", "model", "--languages", "en", "fr", stdin=ENGLISH, env={})
    assert re.search(r"Moses stopped with status 1 \(The following weights have no feature.*LM7", message)


def test_a_killed_moses_is_called_so():
    write("moses", "#!/bin/sh\nkill -KILL $$\n").chmod(0o755)
    assert "Moses was killed" in fail(
        "mtconn-translate", DEMO / "model", "--languages", "en", "fr", "--moses", "./moses", stdin=ENGLISH
    )


@pytest.mark.parametrize("section", ["[report-segmentation]\nfalse", "[print-id]"])
def test_a_note_that_moses_would_write_is_refused(section):
    with pytest.raises(MtconnError, match="remove that section"):
        opening(system(edits=[("[weight]", f"{section}\n[weight]")]))
