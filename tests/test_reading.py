"""Reading lines from files, pipes and lists."""

import pytest

from mtconn import MtconnError
from mtconn.files.reading import read_blocks, read_chunks, read_lines, read_parallel
from mtconn.files.writing import protect_inputs
from tests.support import write


@pytest.mark.parametrize("lines", [[], [""], ["\ufeffa", "b\r", "", "c\u2028d\x0ce"], ["a"] * 2500])
def test_a_list_reads_as_the_file_of_its_lines(lines):
    path = write("text", lines)
    assert list(read_lines(lines)) == list(read_lines(tuple(lines))) == list(read_lines(path))
    assert b"".join(read_blocks(lines)) == b"".join(read_blocks(path))
    assert [line for chunk in read_chunks(lines) for line in chunk] == [line.lstrip("\ufeff") for line in lines]


def test_an_item_may_end_in_a_newline():
    assert list(read_lines(["a\n", "b\r\n", "\n"])) == ["a", "b", ""]


@pytest.mark.parametrize(
    ("item", "problem"), [("b\nc", "holds a newline"), (b"b", "bytes is no text"), ("\udce9", "not valid UTF-8")]
)
def test_an_item_that_is_no_line_is_refused(item, problem):
    with pytest.raises(MtconnError, match=f"^the list that starts 'a', line 2: {problem}"):
        list(read_lines(["a", item]))


def test_lists_and_files_are_read_side_by_side():
    assert list(read_parallel(["a", "b"], write("other", ["x", "y"]))) == [("a", "x"), ("b", "y")]
    with pytest.raises(MtconnError, match="the list that starts 'a' has 1, other has 2"):
        list(read_parallel(["a"], "other"))


def test_a_line_in_a_list_is_no_file_name():
    protect_inputs([write("out", "")], [["out"]])
    with pytest.raises(MtconnError):
        protect_inputs(["out"], ["out"])
