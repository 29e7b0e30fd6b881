"""Markdown keeps its structure, and its prose is translated: here, into capitals."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mtconn import MtconnError


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The bridge\n~~~~~~~~~~\n\nIt is shut.", "THE BRIDGE\n~~~~~~~~~~\n\nIT IS SHUT."),
        ("One\n~~~~\n\nIt is shut.\n\nTwo\n~~~~\n", "ONE\n~~~~\n\nIT IS SHUT.\n\nTWO\n~~~~\n"),
        ("---\nNote: it is shut.\n\nWe left.", "---\nNOTE: IT IS SHUT.\n\nWE LEFT."),
        ("1. ```sh\n   make all\n   ```\n\nWe left.", "1. ```sh\n   make all\n   ```\n\nWE LEFT."),
        ("```\nWe left.\n\n~~~\nmake all\n~~~", "```\nWE LEFT.\n\n~~~\nmake all\n~~~"),
        ("$$\n\nWe left.", "$$\n\nWE LEFT."),
        ("<pre>\n\nWe left.", "<pre>\n\nWE LEFT."),
        ("    The toll(s) rose and the\n    bridge was shut.", "    THE TOLL (S) ROSE AND THE BRIDGE WAS SHUT."),
        ("It cost the town\n$ 5 million in all.", "IT COST THE TOWN $5 MILLION IN ALL."),
        ("<!-- a note --> We left.", "<!-- a note --> WE LEFT."),
        ("It is a ` sign.\nWe left.\nIt is a ` too.", "IT IS A 'SIGN.\nWE LEFT.\nIT IS A 'TOO."),
    ],
)
def test_prose_is_not_taken_for_code(translate, text, expected):
    assert translate(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See [the map].\n\n[the map]: /a", "SEE [THE MAP][the map].\n\n[the map]: /a"),
        ("See [the map][].\n\n[The map]: /a", "SEE [THE MAP][the map].\n\n[The map]: /a"),
        ("See [the map](m.md), and go.", "SEE [THE MAP](m.md), AND GO."),
        ("Since **version 2.0**, the tool runs.", "SINCE **VERSION 2.0**, THE TOOL RUNS."),
        ("- the bridge\n  is shut\n  and we left\n- the map.", "- THE BRIDGE IS SHUT AND WE LEFT\n- THE MAP."),
        ("Run `make\nall` now.", "RUN `make all` NOW."),
        ('<img src="a.png"\n     alt="the map">', '<img src="a.png"\n     alt="the map">'),
        ("The bridge is  \nshut, and\\\nwe left.", "THE BRIDGE IS  \nSHUT, AND\\\nWE LEFT."),
        ("> [!NOTE]\n> We left.", "> [!NOTE]\n> WE LEFT."),
        ("---\nlast-name: Li\n---\nWe left.", "---\nlast-name: Li\n---\nWE LEFT."),
        ("| a map | `a \\| b` |\n|---|---|\n| we left | |", "| A MAP | `a \\| b` |\n|---|---|\n| WE LEFT | |"),
        ("We left.[^1]\n\n[^1]: It was shut.", "WE LEFT.[^1]\n\n[^1]: IT WAS SHUT."),
    ],
)
def test_marks_and_links_survive(translate, text, expected):
    assert translate(text) == expected


@pytest.mark.parametrize(
    "block",
    [
        "$$\nthe road\n$$",
        "<pre>\nthe road\n\nis</pre>",
        "<!-- the\nroad.\n\nis -->",
        "    >>> Road()\n    It is shut.",
    ],
)
def test_a_block_that_is_no_prose_is_copied_up_to_its_end(translate, block):
    assert translate(f"{block}\n\nIt rained.") == f"{block}\n\nIT RAINED."


def test_the_format_says_what_indented_lines_are(translate, caplog):
    text = "We left.\n\n    The bridge was shut."
    assert translate(text) == translate(text, format="text") == text.upper()
    assert not caplog.text
    assert translate(text, format="markdown") == text.replace("We left", "WE LEFT")
    assert "line 3: indented text is copied as code; --format text" in caplog.text


def test_markdown_has_a_limit_and_plain_text_has_none(translate, monkeypatch):
    monkeypatch.setattr("mtconn.text.documents.MOST_MARKDOWN_CHARACTERS", 100)
    text = "- We left.\n" * 20
    assert translate(text) == translate(text, format="text") == text.upper()
    with pytest.raises(MtconnError, match="Markdown of over 100 characters"):
        translate(text, format="markdown")


words = st.lists(st.sampled_from(["road", "the", "closed", "we", "since"]), min_size=1, max_size=3).map(" ".join)
MARKS = ["{}", "*{}*", "**{}**", "_{}_", "~~{}~~", "`{}`", "[{}](a.md)", "[{}][map]", "<b>{}</b>", "![{}](a.png)"]
phrases = st.builds(str.format, st.sampled_from([*MARKS, "{} [map]", "{} <https://example.org>"]), words)


@st.composite
def sentences(draw, gaps=(" ", ", ")):
    text = "The"
    for phrase in draw(st.lists(phrases, min_size=1, max_size=4)):
        text += draw(st.sampled_from(gaps)) + phrase
    return f"{text}."


wrapped = sentences(gaps=(" ", ", ", "\n", "  \n"))
blocks = st.one_of(
    wrapped,
    st.builds(str.format, st.sampled_from(["## {}", "{}\n===", "```sh\n{}\n```", "<!-- {} -->"]), sentences()),
    st.builds(str.format, st.sampled_from(["- {}\n- {}", "1. {}\n   - {}", "> {}\n>\n> {}"]), wrapped, wrapped),
    st.builds("| {} | {} |\n|---|--:|\n| {} | 5 |".format, sentences(), sentences(), sentences()),
)


def structure_and_prose(text):
    structure = []
    prose = []
    for block in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text):
        for token in block.children or [block]:
            if token.type == "text":
                prose += token.content.replace("https://example.org", "").split()
            elif token.type != "softbreak":
                structure.append((token.type, token.tag, token.attrs, token.content))
    return structure, prose


@settings(max_examples=100)
@given(st.lists(blocks, min_size=1, max_size=4))
def test_any_document_keeps_its_structure_and_has_all_its_prose_translated(translate, parts):
    text = "\n\n".join([*parts, "[map]: map.png"])
    structure, prose = structure_and_prose(text)
    assert structure_and_prose(translate(text)) == (structure, [word.upper() for word in prose])
