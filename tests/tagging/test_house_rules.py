"""House rules, from the sheet through mtconn-rewrite to the tags and the French of the demo system."""

from pathlib import Path

import pytest

from tests.support import CAUSAL, DEMO, TINY, write
from tests.support.commands import fail, succeed

HEADER = "connective,context,tag,threshold,prefer,never"
MANUAL_RULES = [
    "as,as they damage,CAUSE-CLAUSE,,,",
    "yet,yet another,NONE,,,",
    "as,,,0.9,,",
    "while,,,never,,",
    "since,,CAUSE-CLAUSE,,étant donné que,puisque",
]


def rewriting(rows, model=TINY, header=HEADER):
    """The command that rewrites the demo system with these rules."""
    sheet = write("rules.csv", [header, *rows])
    return ["mtconn-rewrite", DEMO / "model/moses.ini", "tagged", "--model", model, "--rules", sheet]


def tagged(*sentences):
    return succeed("mtconn-tag", "--model", "tagged", write("input", list(sentences))).splitlines()


def translated(*sentences):
    return succeed("mtconn-translate", "tagged", "--lines", stdin="\n".join(sentences) + "\n").splitlines()


@pytest.mark.parametrize("decoder", ["stand-in", pytest.param("moses", marks=pytest.mark.moses)])
def test_a_sheet_with_every_kind_of_rule_changes_the_tags_and_the_french(decoder):
    # This context keeps the test from depending on what the shipped model has learnt.
    succeed(*rewriting([*MANUAL_RULES, "since,since the road,CAUSE-CLAUSE,,,"], model="en"))
    bare = ["it is yet another plan .", "while I agree with the plan , the price is too high ."]
    assert tagged("pins are forbidden as they damage the clothes .", *bare) == [
        "pins are forbidden as_CAUSE-CLAUSE they damage the clothes .",
        *bare,
    ]
    (french,) = translated("Since the road was closed, we took the train.")
    assert french.startswith("Étant donné que la route")


def test_a_context_sets_the_tag_and_the_longest_wins():
    succeed(*rewriting(["since,since the,TEMPORAL,,,", "since,since the price,CAUSE,,,", "since,rose since,NONE,,,"]))
    assert tagged(CAUSAL, "since the price rose .", "it rose since 1990 .", "since we took it .") == [
        "since_TEMPORAL the road was closed , we took the train .",
        "since_CAUSE the price rose .",
        "it rose since 1990 .",
        "since_CAUSE we took it .",
    ]
    ruled, unruled = translated("Since the road was closed.", "Since we took the train.")
    assert ruled.startswith("Depuis")
    assert unruled.startswith("Puisque")


def test_a_context_fits_however_the_line_is_tokenised():
    succeed(*rewriting(['since,"Well, since it’s late",TEMPORAL,,,']))
    assert tagged("well , since it &apos;s late .") == ["well , since_TEMPORAL it &apos;s late ."]


def test_a_threshold_leaves_doubtful_words_bare_but_yields_to_a_context():
    succeed(*rewriting(["since,,,0.7,,", "while,,,never,,", "while,while we,TEMPORAL,,,"]))
    assert tagged("since maybe it rose .", "since it rose .", "while it rose .", "while we took it .") == [
        "since maybe it rose .",
        "since_CAUSE it rose .",
        "while it rose .",
        "while_TEMPORAL we took it .",
    ]


@pytest.mark.parametrize(
    ("row", "opening"),
    [
        ("since,,CAUSE,,car,", "Car la"),
        ("since,,CAUSE,,vu que,", "Vu que la"),
        ("since,,,,,puisque", "Car la"),
        ("since,,,,,puisqu'", "Car la"),
    ],
)
def test_a_translation_can_be_preferred_or_banned(row, opening):
    succeed(*rewriting([row]))
    (french,) = translated("Since the road was closed, we took the train.")
    assert french.startswith(opening)


@pytest.mark.parametrize(
    ("rows", "line", "problem"),
    [
        (["sinse,,,0.5,,"], 2, "no connective 'sinse'; write since"),
        (["yet,,,0.5,,", "since,since the,REASON,,,"], 3, "takes no tag 'REASON'"),
        (["since,since the,CAUSE,,,", "since,Since  the,NONE,,,"], 3, "contradicts line 2"),
        (["since,,,0.5,,", "since,,,never,,"], 3, "contradicts line 2"),
        (["since,,CAUSE,,car,", "since,,,,,car"], 2, "contradicts"),
        (["since,,CAUSE,,puisque,puisqu'"], 2, "contradicts"),
        (["since,the road,CAUSE,,,"], 2, "finds no 'since' in this context"),
        (["since,,,90,,"], 2, "a number from 0 to 1"),
        (["since,,CAUSE,,,"], 2, "sets nothing"),
        (["since,,,,,puisqe"], 2, "write 'puisque'"),
    ],
)
def test_a_wrong_rule_is_one_line_with_its_row(rows, line, problem):
    message = fail(*rewriting(rows))
    assert f"rules.csv, line {line}" in message
    assert problem in message
    assert not Path("tagged").exists()


def test_a_ban_may_not_leave_a_tag_without_a_translation():
    write("own.tsv", ["connective\ttranslation\tsenses", "since\tcar\tCAUSE", "since\tdepuis\tTEMPORAL"])
    message = fail(*rewriting(["since,,,0.5,,", "since,,,,,depuis"]), "--target", "own.tsv")
    assert "rules.csv, line 3" in message
    assert "leaves since as TEMPORAL no translation" in message


def test_a_misspelt_column_is_not_ignored():
    assert "write prefer in the header" in fail(*rewriting(["since,0.5,car"], header="connective,threshold,prefre"))


@pytest.mark.parametrize(
    "senses",
    [
        ("CAUSE-CLAUSE", "TIME-CLAUSE", "NONE"),
        ("CAUSE-CLAUSE", "CAUSE-CLAUSE", "CAUSE-CLAUSE"),
    ],
)
def test_training_on_three_labels_stops_and_points_to_the_rules(senses):
    uses = ["pins are forbidden,as,they damage the clothes .", "we left,as,night fell .", "he works,as,a cook ."]
    labels = ["sense,before,connective,after", *(f"{sense},{use}" for sense, use in zip(senses, uses, strict=True))]
    message = fail("mtconn-train", write("fix.csv", labels), "--recipe", "en", "-o", "fix.mtconn")
    assert "with 3 labels" in message
    assert "mtconn-rewrite --rules" in message
    assert not Path("fix.mtconn").exists()
