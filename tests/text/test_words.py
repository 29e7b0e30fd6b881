import pytest

from mtconn.text.casing import AS_WRITTEN, LOWER, TRUECASED, casing_of_lines
from mtconn.text.words import allows_elision, listed_words, needs_elision, word_rows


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
