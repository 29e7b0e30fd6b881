"""Reading lines from files, pipes and lists."""

import bz2
import gzip
import lzma
from pathlib import Path

import pytest

from mtconn import MtconnError
from mtconn.io.lines import (
    MAX_LINE_BYTES,
    in_chunks,
    read_blocks,
    read_chunks,
    read_lines,
    read_parallel,
    read_saved_lines,
)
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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_saved_file_may_have_another_encoding_and_a_corpus_may_not(encoding):
    text = ["since it rained", "même s’il a plu, l’été était très chaud"]
    write("text", "\r\n".join(text).encode(encoding))
    assert list(read_saved_lines("text")) == text
    if not encoding.startswith("utf-8"):
        with pytest.raises(MtconnError, match=r"text, line \d: not valid UTF-8"):
            list(read_lines("text"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_a_saved_file_that_looks_like_no_prose_keeps_its_encoding(encoding):
    text = ["où|fût|eût|êtes|été|déjà|entrée|arrivée", "(?:ét|av)ai[st]|[,;:.!?()]"]
    assert list(read_saved_lines(write("text", "\n".join(text).encode(encoding)))) == text


@pytest.mark.parametrize("lines", [["a\rb", "c"], ["a\0b"], ["a\rb", "c" * 200_000], ["a"] * 9 + ["\0\0\0"]])
def test_a_stray_cr_or_nul_in_a_corpus_is_text(lines):
    assert list(read_lines(write("text", lines))) == lines


@pytest.mark.parametrize("as_given", [lambda lines: write("text", lines), list])
def test_the_longest_line(as_given):
    assert len(list(read_lines(as_given(["a", "b" * MAX_LINE_BYTES, "c"])))) == 3
    with pytest.raises(MtconnError, match="line 2: longer than 4 MiB"):
        list(read_lines(as_given(["a", "b" * (MAX_LINE_BYTES + 1), "c"])))


@pytest.mark.parametrize(("suffix", "library"), [(".gz", gzip), (".xz", lzma), (".bz2", bz2)])
def test_compressed_files(suffix, library):
    text = [f"line {number}" for number in range(5000)]
    packed = library.compress(write("text", text).read_bytes())
    Path("link").symlink_to(write(f"text{suffix.upper()}", packed))
    assert list(read_lines("link")) == text
    for damaged in (packed[:-30], packed[:40] + bytes(40) + packed[80:], b"plain text\n"):
        with pytest.raises(MtconnError, match=f"bad{suffix}: damaged or cut short"):
            list(read_lines(write(f"bad{suffix}", damaged)))
    with pytest.raises(MtconnError, match=r"unnamed, line \d+: not valid UTF-8"):
        list(read_lines(write("unnamed", packed)))


@pytest.mark.parametrize("unit", ["a ", "!", "但"])
@pytest.mark.parametrize("ending", ["", "\n"])
def test_a_line_may_have_a_million_tokens(unit, ending, monkeypatch):
    monkeypatch.setattr("mtconn.io.lines.MAX_LINE_TOKENS", 100_000)
    monkeypatch.setattr("mtconn.io.lines.BLOCK_BYTES", 10_000)
    assert len(list(read_lines(write("text", f"a\n{unit * 99_999}&apos;{ending}")))) == 2
    for text in (write("text", f"a\n{unit * 100_001}{ending}"), ["a", unit * 100_001]):
        with pytest.raises(MtconnError, match="line 2: more than 100,000 words and marks"):
            list(read_lines(text))


def test_a_chunk_of_long_lines_has_few():
    assert [len(chunk) for chunk in in_chunks(["a"] * 2001)] == [1000, 1000, 1]
    rows = [(number, ("a" * 300_000, "b" * 300_000)) for number in range(5)]
    assert list(in_chunks(rows)) == [rows[:2], rows[2:4], rows[4:]]


@pytest.mark.parametrize("content", [b"%PDF-1.4\n%\xe2\xe3\n1 0 obj\n", b"{\\rtf1\\ansi\n\\pard The road.\\par}"])
def test_a_word_processor_s_file_is_not_read_as_its_text(content):
    with pytest.raises(MtconnError, match="text is no plain text"):
        list(read_saved_lines(write("text", content)))
