"""The manual's commands, run as written on the demo system."""

import re
import shutil
from pathlib import Path

import pytest

from tests.support import DEMO, ENVIRONMENT, ROOT, lines, succeed, write

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# mtconn-decode reads neither XML nor lattices, so without Moses those lines only pass through.
STAND_IN = '#!/bin/sh\ncase "$*" in *xml*|*lattice*) cat ;; *) mtconn-decode "$@" ;; esac\n'
FRENCH = [
    "La route est fermée depuis 1990. Puisque la route était fermée, nous avons pris le train.",
    "",
    '"Le prix est trop élevé." Le prix a baissé dans le nord, tandis que le prix a augmenté dans le sud.',
    "",
    "Le projet n'est pas encore prêt.",
]


def blocks(page, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE))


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


@pytest.mark.parametrize("real", [False, pytest.param(True, marks=pytest.mark.moses)])
@pytest.mark.parametrize("page", ["docs/tutorial.md"])
def test_the_shell_commands(page, real, moses):
    write("bin/moses", STAND_IN).chmod(0o755)
    folder = moses.parent if real else Path("bin").resolve()
    output = succeed(
        "bash", "-euo", "pipefail", "-c", blocks(page, "sh"), env={"PATH": f"{folder}:{ENVIRONMENT['PATH']}"}
    )
    assert [lines(name)[0].split()[0] for name in ("baseline.fr", "output.fr")] == ["depuis", "puisque"]
    assert "0 of 6" in output


def test_the_python_examples():
    names = {}
    exec(blocks("docs/python.md", "python"), names)
    assert names["report"].occurrences == 6


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
