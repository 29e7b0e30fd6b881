"""Kills, full disks and lost workers; and what every command does alike."""

import os
import signal
import time
import tomllib
from contextlib import ExitStack
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

from mtconn import __version__
from tests.support import CAUSAL, DEMO, ROOT, TAGGED, fail, lines, start, succeed, write

COMMANDS = list(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["scripts"])


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_a_version_and_an_example(command):
    assert succeed(command, "--version") == f"{command} {__version__}\n"
    assert command in succeed(command, "--help").partition("example:")[2]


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


def test_a_full_standard_output_is_an_error():
    assert "No space left" in fail("sh", "-c", "mtconn-tag > /dev/full", stdin=CAUSAL)


def test_a_dask_cluster_survives_the_loss_of_a_worker():
    text = [line for number in range(3000) for line in (CAUSAL, f"line {number}")]
    with ExitStack() as stack:
        cluster = stack.enter_context(LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None))
        client, address = stack.enter_context(Client(cluster)), cluster.scheduler_address
        workers = []
        for _ in range(2):
            arguments = ["dask", "worker", address, "--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
            workers.append(stack.enter_context(start(*arguments, stderr=None)))
            stack.callback(workers[-1].kill)
        client.wait_for_workers(2, timeout=120)
        with start("mtconn-tag", "--scheduler", address, "-o", "out") as process:
            for half in range(2):
                process.stdin.write("".join(f"{line}\n" for line in text).encode() * 2)
                process.stdin.flush()
                if half == 0:
                    wait_for(lambda: any(draft.stat().st_size for draft in Path().glob(".out.*")))
                    workers[0].kill()
            process.stdin.close()
            assert process.wait(120) == 0, process.stderr.read()
        succeed("mtconn-corpus", write("in", text), "in", "corpus", "--scheduler", address, "--tuning")
    expected = [TAGGED if line == CAUSAL else line for line in text]
    assert (lines("out"), lines("corpus/source")) == (expected * 4, expected)
