import pytest

from mtconn.text.casing import AS_WRITTEN, LOWER, TRUECASED, casing_of_lines
from mtconn.text.connectives import read_word_list
from mtconn.text.words import allows_elision, listed_words, needs_elision, word_rows
from tests.support import write


def test_a_language_has_only_the_words_of_its_own_sheet():
    assert listed_words("fr", "clitic") == {"se", "s'"}
    assert not listed_words("de", "clitic")
    assert not listed_words("xx", "clitic")
    assert not listed_words(None, "clitic")
    assert word_rows("en", "filler")[0] == ("also", [], ["while", "whilst"])


@pytest.mark.parametrize(
    ("word", "allows", "needs"),
    [("Été", True, True), ("homme", True, False), ("onze", False, False), ("la", False, False)],
)
def test_elision_goes_by_the_next_word(word, allows, needs):
    assert (allows_elision("fr", word), needs_elision("fr", word)) == (allows, needs)
    assert not allows_elision("de", word)


@pytest.mark.parametrize(
    ("lines", "casing"),
    [
        (["It rose", "5"], AS_WRITTEN),
        (["it rose in May", "Li left"], TRUECASED),
        (["it rose"], LOWER),
        (["", "5"], None),
    ],
)
def test_the_case_of_sentences(lines, casing):
    assert casing_of_lines(lines) == casing


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_word_list_may_have_comments_and_be_as_windows_saves_it(encoding):
    text = "# to try\r\nsince # causal\r\n\r\nmême si\r\n"
    assert list(read_word_list(write("words", text.encode(encoding)))) == [(2, "since"), (4, "même si")]
