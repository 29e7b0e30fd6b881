"""Where the data lies."""

import os
from pathlib import Path

DATA = Path(os.environ.get("MTCONN_DATA", "../shared")).resolve() / "data"
MODEL = DATA / "moses-en-fr"
TEST_SETS = ("europarl", "news")
