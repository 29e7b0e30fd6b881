import os
import re
import select
import signal
from pathlib import Path
from unittest import mock

import pytest

from moses_scripts import decode_file, run_experiment
from moses_scripts.experiment.config import read_config
from moses_scripts.experiment.steps import Steps, shell
from moses_scripts.experiment.systems import Experiment
from mtconn import MtconnError
from mtconn.io.lines import DATA
from tests.support import CAUSAL, DEMO, TAGGED, lines, stand_in_moses, write
from tests.support.commands import fail, run, start, succeed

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


def test_a_file_added_to_a_steps_folder_is_never_deleted():
    two_steps()
    write("work/first/notes", "mine"), write("a.en", "changed")
    with pytest.raises(MtconnError, match="notes was not made by this experiment"):
        two_steps()
    assert Path("work/first/notes").exists()


def test_a_step_runs_again_under_another_version(monkeypatch):
    two_steps()
    monkeypatch.setattr("moses_scripts.experiment.steps.__version__", "99")
    two_steps()
    assert lines("ran") == ["first", "second"] * 2


def test_the_steps_that_write_tags_depend_on_the_tag_set():
    steps = mock.Mock(**{"run.side_effect": lambda name, *_: Path(name), "has_run.return_value": False})
    experiment = Experiment(read_config(write("c.toml", CONFIG)), mock.MagicMock(), steps)
    experiment.decoded("reweight", own_weights=False), experiment.decoded("spotted", own_weights=False)
    dependent = {call.args[0] for call in steps.run.mock_calls if DATA / "tags.tsv" in call.args[1]}
    assert dependent == {"model-reweight", "input-eu-suffix", "corpus-spotted"}


def test_a_log_spells_out_bytes_that_are_not_utf8():
    Steps(Path("work").resolve(), dry_run=False).run("cut", [], r"printf 'caf\303\n' >&2")
    assert Path("work/logs/cut.log").read_bytes().endswith(b"\ncaf\\xc3\n")


def test_a_full_disk_under_a_log_gives_one_line(tmp_path):
    Path("work/logs").mkdir(parents=True)
    Path("work/logs/prepare-train.log").symlink_to("/dev/full")
    moses = stand_in_moses.install(tmp_path / "moses")
    result = run("mtconn-experiment", write("c.toml", CONFIG), env={"MOSES_ROOT": moses})
    assert result.returncode == 1
    assert re.search(r"error: .*prepare-train\.log.*space", result.stderr.decode().splitlines()[-1])
    assert not Path("work/prepare-train/done").exists()


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_one_run_at_a_time_and_nothing_outlives_it(ending, tmp_path, monkeypatch):
    moses = stand_in_moses.install(tmp_path / "moses")
    os.mkfifo("alive")
    write(moses / "scripts/tokenizer/tokenizer.perl", f"#!/bin/sh\nsleep 600 > {tmp_path}/alive\n")
    monkeypatch.setenv("MOSES_ROOT", str(moses))
    with start("env", f"MOSES_ROOT={moses}", "mtconn-experiment", write("c.toml", CONFIG)) as first:
        # This pipe opens when the step starts, and ends when the last of its processes does.
        with Path("alive").open() as alive:
            with pytest.raises(MtconnError, match="another experiment is running in"):
                run_experiment("c.toml")
            first.send_signal(ending)
            assert select.select([alive], [], [], 60)[0]
        assert b"Traceback" not in first.communicate()[1]
    with Steps(tmp_path / "work", dry_run=False).locked():
        assert not Path("work/prepare-train/done").exists()


@pytest.mark.parametrize(
    ("settings", "languages", "conditions"),
    [
        ('target = "DE"\nconditions = []', ("en", "de"), ["baseline"]),
        ('target = "fi"', ("en", "fi"), ["baseline", "learnt"]),
        ('source = "fr"\ntarget = "en"', ("fr", "en"), ["baseline", "learnt"]),
        ('model = "pt"', ("en", "fr"), ["baseline", "reweight", "routed"]),
        ('conditions = ["Learnt", "eu"]', ("en", "fr"), ["baseline", "learnt", "eu"]),
    ],
)
def test_languages_and_conditions_follow_from_the_keys(settings, languages, conditions):
    config = read_config(write("c.toml", f"{settings}\n{CONFIG}"))
    assert (config.languages, config.conditions) == (languages, conditions)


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
        (f"version = 3\n{CONFIG}", "format 3 is newer"),
        (f'work = "~nobodyx/work"\n{CONFIG}', "cannot work in .*~nobodyx"),
        (f'source = "a.en"\n{CONFIG}', "give a language code here"),
        (f'source = "fr"\n{CONFIG}', "give the target language too"),
        (f'source = "fr"\nmodel = "eu"\n{CONFIG}', "the model reads en, but source is fr"),
        (f'model = "gone.mtconn"\n{CONFIG}', "no model .*gone"),
        (f'target = "gone.tsv"\n{CONFIG}', "no lexicon .*gone"),
        (f'target = "fi"\nconditions = "xml"\n{CONFIG}', "serve xml for en-fi; use the condition learnt"),
        (f'target = "fi"\nmodel = "pt"\n{CONFIG}', "reweight needs a lexicon for en-fi"),
        (f"threads 2\n{CONFIG}", "line 1"),
        (CONFIG.replace("a.fr", "b.fr"), "no file"),
    ],
)
def test_a_bad_configuration_is_named(content, message):
    with pytest.raises(MtconnError, match=rf"c\.toml: .*{message}"):
        read_config(write("c.toml", content))


def test_moses_is_checked_before_any_work(tmp_path):
    assert "no Moses decoder at" in fail("mtconn-experiment", write("c.toml", CONFIG), env={"MOSES_ROOT": tmp_path})
    assert not Path("work").exists()


def test_the_stand_in_translates_by_sense(demo_model):
    decode_file(demo_model, write("in", [CAUSAL, "", TAGGED]), "out")
    rest = "la route était fermée , nous avons pris le train ."
    assert lines("out") == [f"depuis {rest}", "", f"puisque {rest}"]


def test_the_stand_in_copies_unknown_words_as_moses_does():
    decode_file(DEMO / "model/moses.ini", write("in", ["since_CAUSE the road"]), "out")
    assert lines("out") == ["since_CAUSE la route"]
