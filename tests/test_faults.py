"""Kills, full disks and lost workers; and what every command does alike."""

import json
import os
import re
import signal
import time
import tomllib
from pathlib import Path

import pytest

from mtconn import __version__
from mtconn.cli import common
from tests.support import CAUSAL, DEMO, ROOT, TAGGED, TINY, dask_cluster, lines, write
from tests.support.commands import fail, run, start, succeed
from tests.support.release_interface import output_of

COMMANDS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["scripts"]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_a_version_and_an_example(command):
    assert output_of(f"{command} --version") == f"{command} {__version__}\n"
    assert command in output_of(f"{command} --help").partition("example:")[2]


@pytest.mark.parametrize(
    "command",
    [
        "mtconn-tag gone",
        "mtconn-tag --model gone",
        "mtconn-rewrite gone out",
        "mtconn-spot gone gone",
        "mtconn-corpus gone gone out",
        "mtconn-route gone --baseline cat --tagged cat",
        "mtconn-train gone",
        "mtconn-project study gone",
    ],
)
def test_a_missing_file_is_one_line(command):
    assert "gone" in fail(*command.split())
    assert os.listdir() == []


@pytest.mark.parametrize(("ending", "drafts"), [(signal.SIGKILL, 1), (signal.SIGTERM, 0)])
def test_a_kill_leaves_no_output_that_looks_whole(ending, drafts):
    with start("mtconn-tag", "-o", "out", bufsize=0) as process:
        process.stdin.write(f"{CAUSAL}\n".encode())
        wait_for(os.listdir)
        process.send_signal(ending)
        process.wait()
    assert [name.endswith(".partial") for name in os.listdir()] == [True] * drafts


@pytest.mark.parametrize(
    "command", ["mtconn-tag in -o out", "mtconn-corpus in in out", f"mtconn-rewrite {DEMO}/model/moses.ini out"]
)
def test_a_full_disk_leaves_nothing(command):
    write("in", [CAUSAL] * 500)
    assert "File too large" in fail("sh", "-c", f"ulimit -f 1; exec {command}", env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert os.listdir() == ["in"]


def test_a_full_folder_for_temporary_files_is_named(tmp_path):
    write("in", [CAUSAL] * 20_000)
    command = "ulimit -f 1; exec mtconn-diff --source in in in"
    message = fail("sh", "-c", command, env={"TMPDIR": tmp_path, "PYTHONDONTWRITEBYTECODE": "1"})
    assert f"temporary files in {tmp_path} (TMPDIR): File too large" in message


@pytest.mark.parametrize("to_group", [False, True])
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_workers_quietly(ending, to_group):
    with start("mtconn-tag", "--model", TINY, "--jobs", "2", bufsize=0, process_group=0) as process:
        process.stdin.write(f"{CAUSAL}\n".encode())
        assert process.stdout.readline().decode() == f"{TAGGED}\n"
        (os.killpg if to_group else os.kill)(process.pid, ending)
        assert process.wait(60) == 128 + ending
        assert process.communicate(timeout=60)[1] == b""


@pytest.mark.parametrize(
    ("on_import", "status", "message"),
    [
        ("import os, signal; os.kill(os.getpid(), signal.SIGINT)", -signal.SIGINT, ""),
        ("raise MemoryError", 1, "mtconn-tag: error: cannot load a library (out of memory)"),
    ],
)
def test_trouble_during_start_up_prints_no_traceback(on_import, status, message, tmp_path):
    assert all(target.startswith("moses_scripts.dispatch:") for target in COMMANDS.values())
    write("argparse.py", on_import)
    result = run("mtconn", "tag", env={"PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)])})
    assert (result.returncode, result.stderr.decode().partition(";")[0]) == (status, message)


def test_running_out_of_memory_is_one_line(capsys):
    assert common.command(lambda: bytearray(2**60))() == 1
    assert "error: out of memory" in capsys.readouterr().err


def test_a_file_name_need_not_be_utf8():
    name = write(os.fsdecode(b"caf\xe9"), lines(DEMO / "reference.fr"))
    compared = ["mtconn-eval", "--source", DEMO / "input.en", "--reference", name, name]
    assert json.loads(succeed(*compared, "--json", "--html", "page"))["systems"][0]["name"].startswith("caf\\")
    assert "caf\\" in Path("page").read_text()
    assert "two\\nlines" in fail("mtconn-tag", "two\nlines")


def test_mtconn_alone_lists_every_command_and_runs_each():
    listed = re.findall(r"^  ([a-z]+)  ", succeed("mtconn"), re.MULTILINE)
    assert sorted(["mtconn", *(f"mtconn-{name}" for name in listed)]) == sorted(COMMANDS)
    assert succeed("mtconn", "tag", "--model", TINY, stdin=CAUSAL) == f"{TAGGED}\n"
    assert fail("mtconn", "tag", "gone").startswith("mtconn-tag: error: gone")
    misspelt = run("mtconn", "rewite")
    assert (misspelt.returncode, misspelt.stderr) == (2, b"mtconn: error: no command 'rewite'; did you mean rewrite?\n")


def test_a_full_standard_output_is_an_error():
    assert "No space left" in fail("sh", "-c", "mtconn-tag > /dev/full", stdin=CAUSAL)


def test_a_dask_cluster_survives_the_loss_of_a_worker():
    text = [line for number in range(3000) for line in (CAUSAL, f"line {number}")]
    with dask_cluster() as (address, workers):
        with start("mtconn-tag", "--model", TINY, "--scheduler", address, "-o", "out") as process:
            for half in range(2):
                process.stdin.write("".join(f"{line}\n" for line in text).encode() * 2)
                process.stdin.flush()
                if half == 0:
                    wait_for(lambda: any(draft.stat().st_size for draft in Path().glob(".out.*")))
                    workers[0].kill()
            process.stdin.close()
            assert process.wait(120) == 0, process.stderr.read()
        succeed("mtconn-corpus", write("in", text), "in", "corpus", "--model", TINY, "--scheduler", address, "--tuning")
    expected = [TAGGED if line == CAUSAL else line for line in text]
    assert (lines("out"), lines("corpus/source")) == (expected * 4, expected)
