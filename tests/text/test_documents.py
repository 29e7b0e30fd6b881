import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtconn.text.documents import read_paragraphs, split_sentences

SENTENCES = [
    "The harbour of Saint Brieuc has been closed since Monday, when Dr. Le Goff of the Port Authority found a crack.",
    "“It doesn’t look good,” she said.",
    "While repairs go on, ferries to Jersey and Guernsey will leave from St. Malo, about 90 km. to the east.",
    "Nobody knows yet what they will cost.",
]


def paragraphs(text, language="en"):
    """One line to a chunk, so that each break is also a break between chunks."""
    chunks = [[line] for line in text.split("\n")]
    return [paragraph for chunk in read_paragraphs(chunks, language) for paragraph in chunk]


@given(st.integers(60, 100))
def test_a_wrapped_paragraph_is_joined_again(width):
    assert paragraphs(textwrap.fill(" ".join(SENTENCES), width)) == [("", SENTENCES)]


def test_a_line_that_is_wrapped_after_a_full_stop_is_joined_too():
    lines = ["The ferry did not sail on Monday, and it did not sail on Tuesday.", "On Wednesday " + "it " * 16, "sank."]
    assert len(paragraphs("\n".join(lines))) == 1


def test_one_sentence_a_line_keeps_its_lines():
    assert paragraphs("\n".join(SENTENCES)) == [("", [sentence]) for sentence in SENTENCES]


def test_headings_lists_and_blank_lines_keep_their_places():
    text = "# Port closed\nIt rained. We left.\r\n \n\n  - first item\n  - second item,\n    wrapped\n2. Third"
    assert paragraphs(text) == [
        ("# ", ["Port closed"]),
        ("", ["It rained.", "We left."]),
        ("", []),
        ("", []),
        ("  - ", ["first item"]),
        ("  - ", ["second item, wrapped"]),
        ("2. ", ["Third"]),
    ]


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("fr", ["M. Roy est là.", "Il pleut."]),
        ("de", ["Am 3. Mai kam er.", "Dann nicht."]),
        ("zh", ["来了。", "走吧！"]),
    ],
)
def test_other_languages_are_split_by_their_own_rules(language, sentences):
    assert split_sentences(" ".join(sentences), language) == sentences
