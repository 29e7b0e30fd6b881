"""A valid file of every kind, damaged token by token. Anything but success or a one-line error is a fault."""

import os
import re
from contextlib import chdir
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtconn import MtconnError
from tests.support.parsers import parsers

EXAMPLES = int(os.environ.get("MTCONN_FUZZ_EXAMPLES", 200))
TOKEN = re.compile(rb'"[^"\n]{0,40}"|[\w.+-]+|.', re.DOTALL)
ODD_TOKENS = [
    *b"0 -1 1 2 99 0.5 -0.0 1e999 1e-999 nan NaN inf Infinity 99999999999999999999 0,9 1..0 0-99 0p0".split(),
    *b'null true [] {} [[]] [null] {"a":1} "" " "" \' _ __ | || ||| @@ < > /> </ <a> & &#124; &#0; &#xD800;'.split(),
    *rb"# = , ; : / \ ( ) [ ] { } % * ? + $ ~ ~nobodyx . .. - since since_CAUSE NONE \u0000 \ud800".split(),
    *(text.encode() for text in ("²", "٣", "İ", "ß", "但", "…", "’", "e\u0301", "\u00a0", "\u2028", "\ufeff")),
    *(b"", b" ", b"\t", b"\n", b"\r", b"\r\n", b"\0", b"\xff", b"\xc3", b"9" * 5000, b"(" * 2000, b"[" * 2000),
]


@pytest.fixture(scope="module")
def valid(tmp_path_factory):
    folder = tmp_path_factory.mktemp("valid")
    with chdir(folder):
        return folder, parsers()


@st.composite
def damaged(draw, content):
    tokens = TOKEN.findall(content)
    replacements = st.sampled_from(ODD_TOKENS) | st.sampled_from(tokens)
    for place, token in draw(st.dictionaries(st.integers(0, len(tokens) - 1), replacements, max_size=3)).items():
        tokens[place] = token
    return b"".join(tokens)


def test_every_undamaged_file_is_accepted(valid):
    folder, calls = valid
    with chdir(folder):
        for call in calls.values():
            call()


@settings(max_examples=EXAMPLES)
@given(st.data())
def test_a_damaged_file_is_read_or_refused_in_one_line(valid, data):
    folder, calls = valid
    name = data.draw(st.sampled_from(sorted(calls)))
    path = Path(folder, name)
    content = path.read_bytes()
    path.write_bytes(data.draw(damaged(content)))
    try:
        with chdir(folder):
            calls[name]()
    except (MtconnError, OSError) as error:
        message = str(error)
        assert len(message.split()) >= 3
        assert "\n" not in message
    finally:
        path.write_bytes(content)
