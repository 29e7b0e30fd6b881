"""The manual's commands, run as written on the demo system."""

import os
import re
import shutil
import socket
import sys
import time
from pathlib import Path

import pytest

from phrase_table_tools import rewrite_model
from tests.support import CAUSAL, DEMO, ROOT, TAGGED, lines, stand_in_tools
from tests.support.commands import ENVIRONMENT, run, start, succeed

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TUTORIAL = "docs/tutorial.md"
SERVER = re.compile(r"^(moses .*) &$", re.MULTILINE)
FRENCH = [
    "La route est fermée depuis 1990. Puisque la route était fermée, nous avons pris le train.",
    "",
    '"Le prix est trop élevé." Le prix a baissé dans le nord, tandis que le prix a augmenté dans le sud.',
    "",
    "Le projet n'est pas encore prêt.",
]


def blocks(page, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(port):
    for _ in range(600):
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    pytest.fail("the server did not start")


@pytest.fixture(autouse=True)
def system(in_own_folder):
    shutil.copytree(DEMO / "model", "model")
    shutil.copy(DEMO / "input.en", "input.tok.en")
    shutil.copy(DEMO / "reference.fr", "ref.fr")


def test_the_demo_translates_the_document_better():
    output = succeed("sh", DEMO / "run.sh", "demo", env={"MOSES_ROOT": ""})
    assert lines("demo/document.fr") == FRENCH
    assert "[-Depuis-] la route" in output
    assert "[-pendant-] que le prix" in output
    assert "2 of 5 lines changed" in output


def test_the_demo_runs_the_commands_of_the_readme():
    in_demo = re.findall(r'^step "(mtconn-.*)"$', (DEMO / "run.sh").read_text(), re.MULTILINE)
    in_readme = re.findall(r"^[^#\n].*", blocks("README.md", "sh"), re.MULTILINE)
    assert in_demo == in_readme


@pytest.fixture(params=["stand-in", pytest.param("real", marks=pytest.mark.moses)])
def programs(request, moses):
    """The environment in which the tutorial finds Moses and Slurm."""
    real = request.param == "real"
    folders = [stand_in_tools.install("bin", with_moses=not real), *([moses.parent] if real else [])]
    return {"PATH": os.pathsep.join([*map(str, folders), ENVIRONMENT["PATH"]]), "MOSES_ROOT": ""}


def test_the_tutorial(programs):
    shutil.copy(DEMO / "document.txt", ".")
    succeed(sys.executable, DEMO / "make_corpus.py")
    commands = SERVER.sub("", blocks(TUTORIAL, "sh"))
    output = succeed("bash", "-euo", "pipefail", "-c", commands, env=programs)
    assert lines("document.fr") == lines("learnt.txt") == lines("fast.txt") == FRENCH != lines("baseline.txt")
    first_words = [lines(name)[0].split()[0] for name in ("baseline.fr", "output.fr")]
    assert first_words == ["depuis", "puisque"]
    assert "0 of 6" in output
    assert "since,37,42,CAUSE,TEMPORAL" in Path("suspects.csv").read_text()
    assert lines("corpus.tagged.en") == succeed("mtconn-tag", "corpus.en").splitlines()


def test_the_server_of_the_tutorial(programs, capsys):
    if b"Xmlrpc-c" not in run("sh", "-c", "moses --version", env=programs).stdout:
        pytest.skip("this Moses has no server")
    succeed("mtconn-rewrite", "--binarise", "model/moses.ini", "fast/", env=programs)
    (server,) = SERVER.findall(blocks(TUTORIAL, "sh"))
    port = free_port()
    with start("env", f"PATH={programs['PATH']}", *server.replace("8080", str(port)).split()) as process:
        try:
            wait_for(port)
            exec(blocks(TUTORIAL, "python").replace("8080", str(port)), {})
        finally:
            process.kill()
    assert capsys.readouterr().out.startswith("puisque la route")


def test_the_labeller_for_ems():
    (command,) = re.findall(r'^source-labeller = "(.*)"', blocks(TUTORIAL, "ini"))
    assert succeed("sh", "-c", command, stdin=f"{CAUSAL}\n") == f"{TAGGED}\n"


def test_the_translator_example(monkeypatch):
    monkeypatch.delenv("MOSES_ROOT", raising=False)
    rewrite_model("model/moses.ini", "tagged")
    names = {}
    exec(blocks("docs/translating.md", "python"), names)
    assert names["french"] == "Puisque la route était fermée, nous avons pris le train."


def test_the_python_examples():
    names = {}
    exec(blocks("docs/python.md", "python"), names)
    assert names["report"].occurrences == 6


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
