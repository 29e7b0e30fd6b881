import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtconn.text.documents import read_paragraphs
from mtconn.text.sentences import split_sentences

SENTENCES = [
    "The harbour of Saint Brieuc has been closed since Monday, when Dr. Le Goff of the Port Authority found a crack.",
    "“It doesn’t look good,” she said.",
    "While repairs go on, ferries to Jersey and Guernsey will leave from St. Malo, about 90 km. to the east.",
    "Nobody knows yet what they will cost.",
]


def paragraphs(text, language="en"):
    """One line to a chunk, so that each break is also a break between chunks."""
    chunks = [[line] for line in text.split("\n")]
    read = read_paragraphs(chunks, language, {"long", "term", "commit", "committee"}.__contains__)
    return [(margin, split_sentences(text, language)) for chunk in read for own in chunk for margin, text in own]


@given(st.integers(35, 135))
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
    ("text", "whole"),
    [
        ("The commit-\ntee rejected the pro-\nposal.", "The committee rejected the proposal."),
        ("It is a long-\nterm plan of the Anglo-\nSaxons.", "It is a long-term plan of the Anglo-Saxons."),
        ("The police accused the chairman of the\nNature Society of blackmail.", None),
        ("The police accused the chairman, John\nSmith, of blackmail.", None),
        ("It is the seat of a maker of small aircraft\n- the largest in Spain.", None),
        ("- lower costs for the group, which we\n  expect soon", "- lower costs for the group, which we expect soon"),
        ("1. a letter that we sent\n   Mr Li in May", "1. a letter that we sent Mr Li in May"),
        ("The road has been closed to us since\n2001. Nobody knows why.", None),
    ],
)
def test_a_break_inside_a_sentence_is_mended(text, whole):
    assert paragraphs(text) == paragraphs(whole or text.replace("\n", " "))


@pytest.mark.parametrize(
    "text",
    [
        "a) the budget\nb) the staff",
        "eggs\nmilk",
        "- Fruit\n  Apples and pears",
        "The road was closed to all of us and\nwe left.\n\nIt rained all day and all night in the north and in the "
        "south.\nThe train came late on Monday night.\nThe bus came early.",
        "buy some fresh eggs\ncall the bank today\npay the rent",
        "Government announces a new plan to cut the deficit by half\nThe minister spoke on Monday.",
        "Council approves the new budget for the city after a long debate\nMembers voted on Monday.",
        "Dear Ms Li,\nThank you for your letter.",
        "since it rained , we left .\nwe came back .",
    ],
)
def test_items_and_headings_keep_their_lines(text):
    assert len(paragraphs(text)) == text.replace("and\n", "").count("\n") + 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Country    Sales\nthe north    950",
            [("", "Country"), ("    ", "Sales"), ("", "the north"), ("    ", "950")],
        ),
        ("Results ....... 5", [("", "Results"), (" ....... ", "5")]),
        (
            "1  Results\nI. Costs\nB. Staff\nA: No",
            [("1  ", "Results"), ("I. ", "Costs"), ("B. ", "Staff"), ("A: ", "No")],
        ),
        ("-   the road", [("-   ", "the road")]),
        ("$$$ for all", [("", "$$$ for all")]),
        ("M. Roy left", [("", "M. Roy left")]),
    ],
)
def test_columns_and_counters_are_no_part_of_a_sentence(text, expected):
    assert paragraphs(text) == [(margin, [words]) for margin, words in expected]


@pytest.mark.parametrize(
    "block", ["$$\nthe road\n$$", "<pre>\nthe road\n\nis</pre>", "<!-- the\nroad -->", "$$ a b $$"]
)
def test_a_block_that_is_no_prose_is_copied_up_to_its_end(block):
    assert paragraphs(f"{block}\nIt rained.") == [*((line, []) for line in block.split("\n")), ("", ["It rained."])]


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["The work ended in May.", "Prices rose.", "He said no.", "Nobody left."]),
        ("en", ["Arch.Design employees met in the '90s.", "The boys' toys fell."]),
        ("en", ["It is in the U.S.", "The U.S. Senate met J. K. Li."]),
        ("en", ["**It fell.**", "*See* `a. B` at example.org/a?b.", "It rose."]),
        ("en", ["(It fell.)", "It rose (in Jan.) Smith said."]),
        ("fr", ["M. Roy est là.", "Il pleut."]),
        ("de", ["Am 3. Mai kam er.", "Dann nicht."]),
        ("zh", ["来了。", "走吧！"]),
    ],
)
def test_other_languages_are_split_by_their_own_rules(language, sentences):
    assert split_sentences(" ".join(sentences), language) == sentences
