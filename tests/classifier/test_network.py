"""The network in a folder that release 8400431 rewrote. tests/test_release_2.py has its answers."""

import json
import zipfile

import pytest

from mtconn import MtconnError, Tagger
from tests.support import FIXTURES

NETWORK = FIXTURES / "release-2/rewritten/model.mtconn"


def test_an_answer_does_not_depend_on_the_batch():
    tagger = Tagger(NETWORK)
    lines = [f"{'we , ' * count}left since it rained {'. it ' * count}" for count in range(30)]
    assert tagger.label_all(lines) == list(map(tagger.label, lines))


@pytest.mark.parametrize(
    "damage",
    [
        lambda header: header["vocabulary"].remove("unknown word"),
        lambda header: header["classes"].update(whereas=["CAUSE"]),
        lambda header: header["classes"].update(since=["OTHER"]),
        lambda header: header["shapes"]["hidden"].reverse(),
    ],
)
def test_parts_that_do_not_fit_are_refused(damage):
    with zipfile.ZipFile(NETWORK) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    header = json.loads(members["model.json"])
    damage(header["classifier"])
    members["model.json"] = json.dumps(header)
    with zipfile.ZipFile("damaged", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    with pytest.raises(MtconnError, match="damaged"):
        Tagger("damaged")
