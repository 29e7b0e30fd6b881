import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from mtconn import Tagger
from phrase_table_tools import rewrite_model
from tests.support import DEMO, TINY
from tests.support.commands import ENVIRONMENT

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_configure(config):
    # A shell's background job ignores Ctrl-C, and so would every command that a test starts and interrupts.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_runtest_setup(item):
    if item.get_closest_marker("moses") and not os.environ.get("MOSES_ROOT"):
        pytest.skip("MOSES_ROOT is not set")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def without_moses(request, monkeypatch):
    """A test without the marker runs as it does where Moses is missing."""
    if not request.node.get_closest_marker("moses"):
        monkeypatch.delenv("MOSES_ROOT", raising=False)
        monkeypatch.delitem(ENVIRONMENT, "MOSES_ROOT", raising=False)


@pytest.fixture(scope="session")
def tagger():
    return Tagger(TINY)


@pytest.fixture(scope="session")
def tiny():
    """The path of `tiny_model`."""
    return TINY


@pytest.fixture(scope="session")
def moses():
    return Path(os.environ.get("MOSES_ROOT", "")) / "bin/moses"


@pytest.fixture(scope="session")
def demo_model(tmp_path_factory):
    """The moses.ini of the rewritten demo system."""
    folder = tmp_path_factory.mktemp("demo") / "tagged"
    rewrite_model(DEMO / "model/moses.ini", folder)
    return folder / "moses.ini"
