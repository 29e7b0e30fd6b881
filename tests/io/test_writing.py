"""Outputs: whole or absent, and never in the place of an input."""

import gzip
import os
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from mtconn import MtconnError
from mtconn.io.outputs import protect_inputs, write_file, write_folder, write_lines
from tests.support import CAUSAL, TAGGED, TINY, lines, write
from tests.support.commands import fail, succeed


@pytest.fixture
def text():
    write("folder/text", [CAUSAL])
    Path("link").symlink_to("folder/text")
    Path("hard").hardlink_to("folder/text")
    Path("linked-folder").symlink_to("folder")


@pytest.mark.parametrize("name", ["./folder/text", "folder/../folder/text", "link", "hard", "linked-folder/text"])
def test_an_input_is_known_under_any_name(name, text):
    for output, source in ((name, Path("folder/text").resolve()), ("folder/text", name)):
        with pytest.raises(MtconnError, match="is also read by this command"):
            protect_inputs([None, output], [None, source])


@pytest.mark.parametrize(
    ("output", "source", "problem"),
    [
        ("linked-folder", "folder/text", "linked-folder holds folder/text"),
        ("folder", "link", "folder holds link"),
        ("link", "folder", "link is part of folder"),
    ],
)
def test_folders_count(output, source, problem, text):
    with pytest.raises(MtconnError, match=problem):
        protect_inputs([output], [source])


def test_two_outputs_cannot_be_one_file(text):
    with pytest.raises(MtconnError, match="is also written"):
        protect_inputs(["folder/new", "linked-folder/./new"], [])


def test_what_destroys_nothing_is_allowed(text):
    protect_inputs(["folder/new", "hard", "/dev/null", "/dev/null", "-", "-"], ["folder", "/dev/null", ["hard"]])


@pytest.mark.parametrize("redirections", ["-o text < text", "text >> text", "/dev/stdin -o /dev/stdout < text >> text"])
def test_a_redirection_is_a_name_too(redirections):
    write("text", [CAUSAL])
    assert "is also read" in fail("sh", "-c", f"mtconn-tag {redirections}")
    assert lines("text") == [CAUSAL]


@pytest.mark.parametrize("output", ["/dev/stdout >> log", "/dev/stderr 2>> log", "/dev/fd/3 3>> log"])
def test_an_open_file_is_appended_to(output):
    write("log", ["earlier"])
    succeed("sh", "-c", f"mtconn-tag --model {TINY} -o {output}", stdin=CAUSAL)
    assert lines("log") == ["earlier", TAGGED]


def test_what_is_replaced_keeps_its_mode_and_its_links():
    write("secret", "old").chmod(0o600)
    Path("link").symlink_to("secret")
    Path("empty").mkdir(0o700)
    with write_file("link") as stream, write_folder("empty"):
        stream.write(b"new\n")
        assert {stat.S_IMODE(draft.stat().st_mode) for draft in Path().glob(".*.partial")} == {0o600, 0o700}
    assert [stat.S_IMODE(Path(name).stat().st_mode) for name in ("secret", "empty")] == [0o600, 0o700]
    assert (Path("link").is_symlink(), lines("secret")) == (True, ["new"])


@pytest.mark.parametrize(("link", "file"), [("link.gz", "file"), ("link", "file.gz")])
def test_a_link_to_or_under_a_compressed_name_is_compressed(link, file):
    Path(link).symlink_to(file)
    write_lines(link, ["a"])
    assert gzip.decompress(Path(file).read_bytes()) == b"a\n"


def test_a_pipe_with_a_compressed_name_is_compressed():
    os.mkfifo("pipe.gz")
    with ThreadPoolExecutor() as threads:
        received = threads.submit(lines, "pipe.gz")
        write_lines("pipe.gz", ["a"])
        assert received.result() == ["a"]


def test_the_longest_name_can_be_written():
    write_lines("n" * 255, ["a"])
    assert os.listdir() == ["n" * 255]


@pytest.mark.parametrize("name", ["folder", "new/"])
def test_a_folder_is_refused_before_the_work(name, text):
    with pytest.raises(MtconnError, match="is a folder"), write_file(name):
        pytest.fail("the work has begun")


def test_an_error_from_elsewhere_does_not_blame_the_output():
    with pytest.raises(OSError) as caught, write_file("out"):
        raise OSError(28, "No space left on device")
    assert (caught.value.filename, os.listdir()) == (None, [])


def test_a_folder_is_replaced_whole_or_not_at_all():
    write("folder/old", "old")
    with pytest.raises(ZeroDivisionError), write_folder("folder", replaces=True) as draft:
        write(draft / "new", str(1 / 0))
    assert (os.listdir(), os.listdir("folder")) == (["folder"], ["old"])
    with write_folder("folder", replaces=True) as draft:
        write(draft / "new", "new")
    assert (os.listdir(), os.listdir("folder")) == (["folder"], ["new"])
