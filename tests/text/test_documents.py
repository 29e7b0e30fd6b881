"""Lines, paragraphs and sentences of plain text, and what in them is copied. A translated word is in capitals."""

import textwrap
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtconn import MtconnError
from mtconn.text.documents import EITHER, MARKDOWN, TEXT, DocumentReader, as_line, format_of
from mtconn.text.forms import refuse_structured
from mtconn.text.sentences import split_sentences

SENTENCES = [
    "The harbour of Saint Brieuc has been closed since Monday, when Dr. Le Goff of the Port Authority found a crack.",
    "“It doesn’t look good,” she said.",
    "While repairs go on, ferries to Jersey and Guernsey will leave from St. Malo, about 90 km. to the east.",
    "Nobody knows yet what they will cost.",
]


@pytest.fixture(params=[TEXT, EITHER])
def unwrapped(request):
    def read(text):
        """One line to a chunk, so that each break is also a break between chunks."""
        reader = DocumentReader("text", request.param, "en", {"long", "term", "commit", "committee"}.__contains__)
        chunks = reader.paragraphs([line] for line in text.split("\n"))
        return "\n".join(as_line(paragraph) for chunk in chunks for paragraph in chunk)

    return read


@given(st.integers(35, 135))
def test_a_wrapped_paragraph_is_joined_again(unwrapped, width):
    paragraph = " ".join(SENTENCES)
    assert unwrapped(textwrap.fill(paragraph, width)) == paragraph


@pytest.mark.parametrize(
    ("text", "whole"),
    [
        ("The commit-\ntee rejected the pro-\nposal.", "The committee rejected the proposal."),
        ("It is a long-\nterm plan of the Anglo-\nSaxons.", "It is a long-term plan of the Anglo-Saxons."),
        ("- lower costs for the group, which we\n  expect soon", "- lower costs for the group, which we expect soon"),
    ],
)
def test_a_broken_word_or_item_is_mended(unwrapped, text, whole):
    assert unwrapped(text) == whole


@pytest.mark.parametrize(
    "text",
    [
        "The police accused the chairman of the\nNature Society of blackmail.",
        "The road has been closed to us since\n2001. Nobody knows why.",
        "The road was closed and the\nprice rose\nagain",
        "The ferry did not sail on Monday.\nOn Tuesday it sailed, and then it\nsank.",
        "The ferry " + "did not sail and " * 6 + "waited for John\nSmith.",
    ],
)
def test_a_break_inside_a_sentence_is_mended(unwrapped, text):
    assert unwrapped(text) == text.replace("\n", " ")


def test_in_plain_text_a_dash_inside_a_sentence_starts_no_item(translate):
    assert translate("It is a maker of\n- as ever - ships.", format=TEXT) == "IT IS A MAKER OF - AS EVER - SHIPS."


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(SENTENCES),
        "\n".join([*SENTENCES, "A title without a full stop", "iPhones sell well.", *SENTENCES]),
        "a) the budget\nb) the staff",
        "eggs\nmilk",
        "- Fruit\n  Apples and pears",
        "buy some fresh eggs\ncall the bank today\npay the rent",
        "Government announces a new plan to cut the deficit by half\nThe minister spoke on Monday.",
        "Council approves the new budget for the city after a long debate\nMembers voted on Monday.",
        "Dear Ms Li,\nThank you for your letter.",
        "since it rained , we left .\nwe came back .",
        "# Port closed\nIt rained. We left.\n \n\n  - first item\n  - second item\n2. Third",
    ],
)
def test_sentences_items_and_headings_keep_their_lines(unwrapped, text):
    assert unwrapped(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Country    Sales\nthe north\t950", "COUNTRY    SALES\nTHE NORTH\t950"),
        ("Results ....... 5", "RESULTS ....... 5"),
        ("1  Results\niv. Costs\n(b) the staff\nA: No", "1  RESULTS\niv. COSTS\n(b) THE STAFF\nA: NO"),
        ("-   the road", "-   THE ROAD"),
        ("'The toll rose,' he said.", "'THE TOLL ROSE,' HE SAID."),
    ],
)
def test_columns_and_counters_are_no_part_of_a_sentence(translate, text, expected):
    assert translate(text) == expected


@pytest.mark.parametrize("format", [TEXT, EITHER])
def test_subtitles_keep_their_numbers_and_times(translate, format):
    text = "1\n00:00:01,000 --> 00:00:03,000\nthe toll rose.\n\n2\n00:04.000 --> 00:05.000\n- we left.\n- why?\n"
    assert translate(text, format=format) == text.upper()


@pytest.mark.parametrize(
    "name",
    [
        *("%s", "%1$s", "%(name)s", "%.2f", "%@", "{name}", "{0}", "{{ the name }}", "${name}", "$name", ":name"),
        *("%{name}", "<name>", "7'6\"", "example.dev/plan", "example.org/help/report", "https://example.org/f?t=Yj=="),
        *("10:30", "12/05/2020", "5°c", "/usr/local/bin/my_tool", "🇫🇷", "👨\u200d👩\u200d👧", "👍🏽"),
    ],
)
def test_what_is_no_prose_is_copied_whole(translate, name):
    assert translate(f"It is {name} wide, or {name}.") == f"IT IS {name} WIDE, OR {name}."


@pytest.mark.parametrize(
    ("name", "lines", "kind"),
    [
        ("-", ["# a comment", 'msgid "Save"', 'msgstr ""'], "a gettext catalogue"),
        ("-", ["<!DOCTYPE html>"], "HTML document"),
        ("fr.json", ["{}"], "a .json file"),
    ],
)
def test_a_structured_file_is_refused_by_name(name, lines, kind):
    with pytest.raises(MtconnError, match=kind):
        refuse_structured(name, lines)


def test_the_format_is_the_given_one_or_else_the_suffix_s():
    assert [format_of(name, None) for name in ("a.TXT", "a.md", "a", "-")] == [TEXT, MARKDOWN, EITHER, EITHER]
    assert format_of("a.md", TEXT) == TEXT


def test_plain_text_is_read_as_it_arrives():
    def chunks():
        yield ["It rained.", "", "We"]
        raise AssertionError("the reader waited for more")

    first = next(DocumentReader("-", EITHER, "en").paragraphs(chunks()))
    assert list(map(as_line, first)) == ["It rained.", ""]


@pytest.mark.parametrize(
    ("start", "part"),
    [("", "see http://a.org/b and `c`, "), ("http://a.org/", ")"), ("", "**a** b "), ("", "```a\n")],
)
def test_four_times_the_text_takes_about_four_times_as_long(translate, start, part):
    def seconds(characters):
        began = time.process_time()
        translate(start + part * (characters // len(part)))
        return time.process_time() - began

    assert seconds(40_000) < 8 * seconds(10_000) + 0.2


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
def test_sentences_are_split_by_their_language_s_rules(language, sentences):
    assert split_sentences(" ".join(sentences), language) == sentences
