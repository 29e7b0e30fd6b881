from pathlib import Path

import pytest

from moses_scripts import decode_file
from moses_scripts.config import read_config
from moses_scripts.steps import Steps, shell
from mtconn import MtconnError
from tests.support import CAUSAL, DEMO, TAGGED, fail, lines, succeed, write

CONFIG = "".join(f'[{name}]\nsource = "a.en"\ntarget = "a.fr"\n' for name in ("train", "tune", "test.news"))


@pytest.fixture(autouse=True)
def texts(in_own_folder):
    write("a.en", "x"), write("a.fr", "y")


def two_steps(dry_run=False):
    steps = Steps(Path("work").resolve(), dry_run)
    first = steps.run("first", [Path("a.en")], "echo first >> ../../ran; echo said")
    steps.run("second", [first], "echo second >> ../../ran; test ! -e ../../broken")


def test_a_step_runs_once_and_again_when_its_input_changes():
    two_steps()
    two_steps()
    assert lines("ran") == ["first", "second"]
    assert lines("work/logs/first.log")[-1] == "said"
    write("a.en", "changed")
    two_steps()
    assert lines("ran") == ["first", "second"] * 2


def test_a_failed_run_resumes_where_it_stopped():
    write("broken", "")
    with pytest.raises(MtconnError, match=r"step second failed .*second\.log"):
        two_steps()
    Path("broken").unlink()
    two_steps()
    assert lines("ran") == ["first", "second", "second"]


def test_a_dry_run_only_prints(capfd):
    two_steps(dry_run=True)
    assert "echo second" in capfd.readouterr().out
    assert not Path("work").exists()


def test_a_users_folder_is_never_taken_for_a_step():
    write("work/first/notes", "mine")
    with pytest.raises(MtconnError, match="not made by this experiment"):
        two_steps()
    assert Path("work/first/notes").exists()


def test_values_in_commands_stay_text():
    assert succeed("sh", "-c", shell("echo {}", "$(id); it's")) == "$(id); it's\n"


def test_a_windows_configuration_reads_the_same():
    clean = read_config(write("c.toml", CONFIG))
    assert read_config(write("c.toml", "\ufeff" + CONFIG.replace("\n", "\r\n").rstrip())) == clean


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"treads = 2\n{CONFIG}", "unknown key 'treads'"),
        (f'threads = "2"\n{CONFIG}', "threads must be a number"),
        (f'conditions = ["best"]\n{CONFIG}', "unknown condition"),
        (f"version = 2\n{CONFIG}", "format 2 is newer"),
        (f"threads 2\n{CONFIG}", "line 1"),
        (CONFIG.replace("a.fr", "b.fr"), "no file"),
    ],
)
def test_a_bad_configuration_is_named(content, message):
    with pytest.raises(MtconnError, match=rf"c\.toml: .*{message}"):
        read_config(write("c.toml", content))


def test_moses_is_checked_before_any_work(tmp_path):
    assert "cannot run bin/moses" in fail("mtconn-experiment", write("c.toml", CONFIG), env={"MOSES_ROOT": tmp_path})
    assert not Path("work").exists()


def test_the_stand_in_translates_by_sense(demo_model):
    decode_file(demo_model, write("in", [CAUSAL, "", TAGGED]), "out")
    rest = "la route était fermée , nous avons pris le train ."
    assert lines("out") == [f"depuis {rest}", "", f"puisque {rest}"]


def test_the_stand_in_copies_unknown_words_as_moses_does():
    decode_file(DEMO / "model/moses.ini", write("in", ["since_CAUSE the road"]), "out")
    assert lines("out") == ["since_CAUSE la route"]


def test_the_demo_mends_every_connective():
    output = succeed("sh", DEMO / "run.sh", "demo")
    assert "4 of 6" in output
    assert "0 of 6" in output
