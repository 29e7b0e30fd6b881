"""The scan that spares most lines from being split."""

import pytest

from mtconn.text.connectives import Inventory
from mtconn.text.tokens import plain_words


@pytest.mark.parametrize(
    ("language", "connective", "line"),
    [
        ("en", "as", "AS"),
        ("en", "as", "“\tAs|IN it|PRP\r"),
        ("en", "notwithstanding", "\udcff notwithstanding that"),
        ("en", "if … then", "If so , then no"),
        ("fr", "d'abord", "D’ abord"),
        ("fr", "lorsqu'", "lorsqu &apos; il pleut"),
        ("fr", "c'est-à-dire", "c&apos; est @-@ À @-@ dire"),
        ("fr", "dès que", "DE\u0300S que"),
        ("ru", "хотя", "Хотя так"),
        ("zh", "虽然", "他 虽 然 来"),
        ("en", "+", "a + b"),
    ],
)
def test_no_spelling_of_a_connective_is_missed(language, connective, line):
    inventory = Inventory([connective], language)
    assert inventory.find(plain_words(line))
    assert {0, 3} <= set(inventory.lines_to_search([line, "", "no", line]))


def test_a_connective_inside_a_word_is_passed_over():
    inventory = Inventory(["as", "so"])
    assert inventory.lines_to_search(["he has some", "so , as it is", "also ask", "", "as"]) == [1, 4]
    assert inventory.lines_to_search([]) == inventory.lines_to_search([""]) == []
