"""The manual's commands, run as written on the demo system."""

import re
import shutil

import pytest

from phrase_table_tools import rewrite_model
from tests.support import DEMO, ROOT, lines
from tests.support.commands import succeed

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FRENCH = [
    "La route est fermée depuis 1990. Puisque la route était fermée, nous avons pris le train.",
    "",
    '"Le prix est trop élevé." Le prix a baissé dans le nord, tandis que le prix a augmenté dans le sud.',
    "",
    "Le projet n'est pas encore prêt. Le prix a augmenté après que la route était fermée.",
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
    assert "après {+que+} la route" in output
    assert "3 of 5 lines changed" in output


def test_the_demo_runs_the_commands_of_the_readme():
    in_demo = re.findall(r'^step "(mtconn-.*)"$', (DEMO / "run.sh").read_text(), re.MULTILINE)
    in_readme = re.findall(r"^[^#\n].*", blocks("README.md", "sh"), re.MULTILINE)
    assert in_demo == in_readme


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
