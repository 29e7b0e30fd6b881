"""Children and workers: in order, never silent for long, and never left running."""

import logging
import os
import signal
import time
from functools import partial
from pathlib import Path

import pytest

from mtconn import MtconnError
from mtconn.io.children import exchange
from mtconn.io.logged import open_log, run_logged
from mtconn.io.workers import Workers
from tests.support import python
from tests.support.commands import start


def answers(command, timeout=None, text=("a", "b")):
    batches = [(None, {"trial": list(text)})]
    return [line for _, lines in exchange({"trial": command}, batches, timeout) for line in lines["trial"]]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("sleep 600", r"the trial command \(sleep 600\), which has answered 0 of 2 lines"),
        ("cat; sleep 600", r"the trial command \(cat; sleep 600\) to exit"),
    ],
)
def test_a_silent_child_is_named_and_then_given_up(command, message, caplog, monkeypatch):
    monkeypatch.setattr("mtconn.io.children.NOTICE_SECONDS", 0.2)
    with caplog.at_level(logging.INFO), pytest.raises(MtconnError, match=f"waited 1 s for {message}"):
        answers(command, timeout=1)
    assert caplog.messages[0].startswith("waiting for the trial command")


def test_the_child_that_holds_up_another_is_blamed():
    batches = [(None, {"starved": ["a"], "deaf": ["b" * 2**20]})]
    with pytest.raises(MtconnError, match="the deaf command"):
        list(exchange({"starved": "tac", "deaf": "sleep 600"}, batches, timeout=0.3))


def test_a_pause_in_the_input_is_no_fault_of_the_child():
    def batches():
        yield 1, {"trial": ["a"]}
        time.sleep(1.5)
        yield 2, {"trial": ["b"]}

    assert [number for number, _ in exchange({"trial": "cat"}, batches(), timeout=1)] == [1, 2]


def test_a_child_that_closes_its_output_fails_at_once():
    with pytest.raises(MtconnError, match="sent 2 lines, answered 0 and closed its output"):
        answers("exec >&-; sleep 600")


def test_what_a_child_leaves_running_is_not_waited_for():
    assert answers("sleep 600 & cat") == ["a", "b"]


@pytest.mark.parametrize("timeout", [0, -1, float("nan"), "5"])
def test_a_timeout_is_a_length_of_time(timeout):
    with pytest.raises(MtconnError, match="timeout is"):
        answers("cat", timeout)


CHILD = """
import sys, time
from mtconn.io.children import started
# Programs start slowly, as on a busy machine, so the kill comes before anything that follows the child.
sys.addaudithook(lambda event, _: event == "subprocess.Popen" and time.sleep(0.3))
with started("echo ready; sleep 600 | cat") as child:
    child.wait()
"""
GROUP_LEADER = """
import subprocess, sys
from mtconn.io.children import started
leader = "import os; os.setpgrp(); print(flush=True); os.system('sleep 600')"
with started([sys.executable, "-c", leader], stdout=subprocess.PIPE) as child:
    child.stdout.readline()
    print("ready", flush=True)
    child.wait()
"""
WORKERS = """
import time
from mtconn.io.workers import Workers
for _ in Workers(2).map(time.sleep, [0, 600, 600]):
    print("ready", flush=True)
"""


@pytest.mark.parametrize("script", [CHILD, GROUP_LEADER, WORKERS], ids=["child", "group leader", "workers"])
def test_nothing_outlives_a_kill(script):
    with start("sh", "-c", f"exec {python(script)}") as process:
        assert process.stdout.readline() == b"ready\n"
        process.kill()
        # All that it started shares these pipes, so they end only when all of it has.
        assert process.communicate(timeout=60) == (b"", b"")


def test_workers_keep_the_order_and_read_little_ahead():
    read = []
    numbers = (read.append(number) or number for number in range(200))
    for number, square in enumerate(Workers(2).map(partial(pow, exp=2), numbers)):
        assert square == number**2
        assert len(read) < number + 10
    assert len(read) == 200


def refuse(number):
    raise MtconnError(f"chunk {number} is bad")


def die(_):
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.parametrize(("work", "message"), [(refuse, "^chunk 0 is bad$"), (die, "a worker was killed")])
def test_a_workers_failure_is_an_error(work, message):
    with pytest.raises(MtconnError, match=message):
        list(Workers(2).map(work, range(50)))


@pytest.mark.parametrize("jobs", [0, -1, 1.5, "2"])
def test_jobs_is_a_count(jobs):
    with pytest.raises(MtconnError, match="jobs is"):
        Workers(jobs)


@pytest.mark.parametrize("command", ["echo said", "echo said; sleep 600", "yes"])
def test_a_log_that_cannot_be_written_stops_its_step(command):
    with pytest.raises(OSError, match=r"No space left.*/dev/full"), open_log(Path("/dev/full"), "w") as log:
        run_logged(command, Path(), log)
