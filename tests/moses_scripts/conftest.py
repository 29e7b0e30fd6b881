import pytest

from phrase_table_tools import rewrite_model
from tests.support import DEMO


@pytest.fixture(scope="module")
def tagged(tmp_path_factory, tiny):
    folder = tmp_path_factory.mktemp("rewritten") / "tagged"
    rewrite_model(DEMO / "model/moses.ini", folder, model=tiny)
    return folder
