"""Small inputs that several test files share."""

import atexit
import gzip
import os
import shlex
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from mtconn.classifier.linear import LinearClassifier, Profile, Weights
from mtconn.classifier.model import Model
from mtconn.classifier.storage import save_model
from mtconn.text.tags import default_tag_set
from tests.support.commands import start

ROOT = Path(__file__).parents[2]
DEMO = ROOT / "examples/demo"
FIXTURES = ROOT / "tests/fixtures"
DATA = Path(os.environ.get("MTCONN_DATA", ROOT.parent / "shared")) / "data"
BOM = b"\xef\xbb\xbf"
CAUSAL = "since the road was closed , we took the train ."
TAGGED = "since_CAUSE the road was closed , we took the train ."
TINY_SENSES = {
    "since": ("CAUSE", "TEMPORAL"),
    "while": ("CONTRAST", "TEMPORAL"),
    "yet": ("CONTRAST", "TEMPORAL"),
    "even though": ("CONCESSION", "CONTRAST"),
}

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the corpora are absent; set MTCONN_DATA")
needs_parser = pytest.mark.skipif(not find_spec("en_core_web_sm"), reason="spaCy's en_core_web_sm is not installed")
needs_wordnet = pytest.mark.skipif(
    not any(Path(path).expanduser().exists() for path in ("/usr/share/wordnet", "~/nltk_data/corpora/wordnet.zip")),
    reason="WordNet is not installed",
)


def tiny_model(path="tiny.mtconn", senses=None, language="en", **fields):
    """A model file with fixed answers, for tests of plumbing. `fields` are those of `Model`.

    A connective's first sense has probability 0.9, or 0.6 before `maybe`. Before `1990` or `.`, its second has 0.9.
    """
    senses = senses or TINY_SENSES
    odds = {"bias": (9, 1), "+1=maybe": (1, 6), "+1=1990": (1, 81), "+1=.": (1, 81)}
    weights = Weights(list(odds), np.log([(1, *pair) for pair in odds.values()]))
    profiles = {connective: Profile(list(own), True) for connective, own in senses.items()}
    classifier = LinearClassifier(language, ("neighbours",), profiles, dict.fromkeys(senses, weights))
    save_model(Model(default_tag_set(language).extended(senses), classifier, **fields), path)
    return str(Path(path).resolve())


@contextmanager
def dask_cluster():
    """The address of a cluster on this machine, and its two worker processes, for a test to kill."""
    distributed = pytest.importorskip("distributed")
    with ExitStack() as stack:
        cluster = stack.enter_context(distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None))
        client, address = stack.enter_context(distributed.Client(cluster)), cluster.scheduler_address
        workers = []
        for _ in range(2):
            arguments = ["dask", "worker", address, "--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
            workers.append(stack.enter_context(start(*arguments, stderr=None)))
            stack.callback(workers[-1].kill)
        client.wait_for_workers(2, timeout=120)
        yield address, workers


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    text = "".join(f"{line}\n" for line in content) if isinstance(content, list) else content
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def lines(path):
    data = Path(path).read_bytes()
    return (gzip.decompress(data) if str(path).endswith(".gz") else data).decode().split("\n")[:-1]


def python(code):
    """A shell command that stands in for a decoder."""
    return shlex.join([sys.executable, "-c", f"import sys\n{code}"])


def as_saved(text):
    """A sheet in the ways that people and spreadsheets save it. Its cells hold no comma or semicolon."""
    return {
        "bom": BOM + text.encode(),
        "crlf": text.replace("\n", "\r\n").encode(),
        "unterminated": text.rstrip("\n").encode(),
        "capitals": text.upper().encode(),
        "empty rows": text.replace("\n", "\n\n\t\t\n").encode(),
        "commas": text.replace("\t", ",").encode(),
        "semicolons": text.replace("\t", ";").encode(),
        "title": b"My sheet\n" + text.encode(),
        "padded": text.replace("\t", " \t ").encode(),
    }


# One for the whole run, and made on import, since parameters of tests name it.
_tiny_folder = tempfile.TemporaryDirectory()
atexit.register(_tiny_folder.cleanup)
TINY = tiny_model(Path(_tiny_folder.name, "tiny.mtconn"))
