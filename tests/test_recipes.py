"""How the labels of `en` are joined from frames and senses."""

import pytest

from mtconn import Tagger
from mtconn.lexicon.labels import LabelRow
from mtconn.text.tokens import Sentence
from recipes.en_labels import TAG_SET, borrowed, tag_of


def parsed(line, frame, french=""):
    sentence = Sentence.of(line)
    return LabelRow(1, sentence, TAG_SET.inventory.find(sentence.words)[0], frame, french)


@pytest.mark.parametrize(("given", "french"), [("CAUSE", ""), (None, "puisque")])
def test_a_known_sense_overrules_the_parsers_frame(given, french):
    assert tag_of(parsed("we left since the shop closed", "NOUN", french), given) == "CAUSE-CLAUSE"


def test_a_translation_with_two_senses_decides_nothing():
    assert tag_of(parsed("he slept while she drove", "CLAUSE", "pendant que")) == "TIME-CLAUSE"
    assert tag_of(parsed("he slept while she drove", "CLAUSE", "alors que")) is None
    assert tag_of(parsed("he slept while she drove", "CLAUSE", "tandis que")) is None
    assert tag_of(parsed("while I agree , I cannot help", "CLAUSE", "tout en")) is None


def test_since_borrows_causal_clauses_and_no_temporal_ones():
    rows = [
        parsed("we left because it rained", "CAUSE-CLAUSE"),
        parsed("we left after it rained", "TIME-CLAUSE"),
    ]
    assert [row.sense for row in borrowed(rows) if row.span.connective == "since"] == ["CAUSE-CLAUSE"]


@pytest.mark.parametrize(
    ("model", "sentence", "tag"),
    [
        ("en", "The match was cancelled since the pitch was flooded.", "CAUSE-CLAUSE"),
        ("en", "As it was late, we went home.", "CAUSE-CLAUSE"),
        ("en", "Please wait here while I call the doctor.", "TIME-CLAUSE"),
        ("en", "While I agree with the plan, the price is too high.", "CONCESSION-CLAUSE"),
        ("en", "When did you leave?", None),
        ("eu", "The match was cancelled since the pitch was flooded.", "CAUSE"),
        ("eu", "Please wait here while I call the doctor.", None),
    ],
)
def test_the_shipped_models_know_everyday_senses(model, sentence, tag):
    assert [decision.tag for decision in Tagger(model).label(sentence)] == [tag]
