"""The manual's commands, run as written on the demo system."""

import re
import shutil
from pathlib import Path

import pytest

from tests.support import DEMO, ENVIRONMENT, ROOT, lines, succeed, write

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# mtconn-decode reads neither XML nor lattices, so without Moses those lines only pass through.
STAND_IN = '#!/bin/sh\ncase "$*" in *xml*|*lattice*) cat ;; *) mtconn-decode "$@" ;; esac\n'


def blocks(page, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE))


@pytest.fixture(autouse=True)
def system(in_own_folder):
    shutil.copytree(DEMO / "model", "model")
    shutil.copy(DEMO / "input.en", "input.tok.en")
    shutil.copy(DEMO / "reference.fr", "ref.fr")


@pytest.mark.parametrize("real", [False, pytest.param(True, marks=pytest.mark.moses)])
@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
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
