"""The tutorial's commands, run as written on the demo system."""

import os
import re
import runpy
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest

from mtconn import Tagger
from tests.support import DEMO, lines, stand_in_tools, write
from tests.support.commands import ENVIRONMENT, run, succeed
from tests.support.rewriting import binarised, sources, system
from tests.test_docs import FRENCH, blocks

TUTORIAL = "docs/tutorial.md"
# What a reader does by eye: wait until the server has loaded. It ends with the script.
WAIT = """
server=$!
trap 'kill $server' EXIT
until (: > /dev/tcp/127.0.0.1/8080) 2> /dev/null; do kill -0 $server; sleep 0.05; done
"""
# A command that needs no shell, and so starts at once.
PLAIN_COMMAND = re.compile(r"(mtconn-[^<>|]*)(?:< (\S+) > (\S+))?")


@pytest.fixture(autouse=True)
def files(in_own_folder):
    system()
    shutil.copy(DEMO / "document.txt", ".")
    shutil.copy(DEMO / "input.en", "input.tok.en")
    shutil.copy(DEMO / "reference.fr", "ref.fr")


def in_bash(script, programs, inside=()):
    env = {"PATH": os.pathsep.join([str(programs), ENVIRONMENT["PATH"]]), "MOSES_ROOT": ""}
    return succeed(*inside, "bash", "-euo", "pipefail", "-c", script, env=env)


def test_the_tutorial():
    """With text tables, and stand-ins for Moses and Slurm."""
    runpy.run_path(DEMO / "make_corpus.py", run_name="__main__")
    programs, output, port = stand_in_tools.install("bin"), "", None
    with ExitStack() as stack:
        for line in blocks(TUTORIAL, "sh").splitlines():
            if line.endswith("&"):
                port = stack.enter_context(stand_in_tools.served(line.split()[2]))
            elif not (plain := PLAIN_COMMAND.fullmatch(line.replace("8080", str(port)))):
                output += in_bash(line, programs)
            elif plain[2]:
                write(plain[3], succeed(*plain[1].split(), stdin=Path(plain[2]).read_bytes()))
            else:
                output += succeed(*plain[1].split())
    assert lines("document.fr") == FRENCH != lines("baseline.txt")
    assert "Car la route" in lines("corrected.fr")[0]
    assert [lines(name)[0].split()[0] for name in ("baseline.fr", "output.fr")] == ["depuis", "car"]
    assert "0 of 6" in output
    assert "since,37,42,CAUSE-CLAUSE,TEMPORAL" in Path("suspects.csv").read_text()
    assert "since_CAUSE-CLAUSE" in sources(lines("learnt/phrase-table.gz"))
    assert lines("corpus.tagged.en") == Tagger().tag_all(lines("corpus.en"))


@pytest.mark.moses
def test_the_first_screen_with_a_binarised_and_served_model(moses):
    if b"Xmlrpc-c" not in run(moses, "--version").stdout:
        pytest.skip("this Moses has no server")
    # Moses listens on every interface, so it gets a network of its own.
    if run("sh", "-c", "unshare -rn ip link set lo up").returncode:
        pytest.skip("no network namespace can be made here")
    binarised(moses, "ProbingPT")
    shutil.copy(DEMO / "document.txt", "corpus.en")
    commands = "".join(blocks(TUTORIAL, "sh").partition("changes.html")[:2])
    in_bash("ip link set lo up\n" + commands.replace(" &\n", f" &{WAIT}"), moses.parent, ["unshare", "-rn"])
    assert lines("document.fr") == FRENCH
    assert "3 of 5 lines changed" in Path("changes.html").read_text()
