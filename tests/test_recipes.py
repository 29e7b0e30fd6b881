"""How the labels of `en` are joined from frames and senses."""

import pytest

from mtconn import Tagger
from mtconn.lexicon.labels import LabelRow
from mtconn.text.tokens import Sentence
from recipes.en_labels import TAG_SET, borrowed, place_of, tag_of, tagged
from recipes.judged_thresholds import Use, likely_causes
from recipes.judged_weights import choice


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


@pytest.mark.parametrize(
    ("line", "head", "relation", "frame"),
    [
        ("it rained , so we left", "rained", "advmod", "CLAUSE"),
        ("they did so , and left", "left", "mark", "NONE"),
        ("they did so well", "well", "advmod", "PHRASE"),
    ],
)
def test_the_neighbours_of_so_overrule_the_parser(line, head, relation, frame):
    spacy = pytest.importorskip("spacy")
    from recipes.frames import frame_of

    words = line.split()
    heads = [words.index(head)] * len(words)
    classes = ["ADV" if word == "well" else "X" for word in words]
    vocabulary = spacy.blank("en").vocab
    document = spacy.tokens.Doc(vocabulary, words, heads=heads, deps=[relation] * len(words), pos=classes)
    assert frame_of(document[words.index("so")]) == frame


@pytest.mark.parametrize(
    ("line", "tag"), [("it is as big as a house", "COMPARISON-PHRASE"), ("as a friend and as a doctor", "ROLE-NOUN")]
)
def test_a_second_as_closes_a_comparison_unless_it_continues_a_list(line, tag):
    row = parsed(line, "NOUN")
    second = TAG_SET.inventory.find(row.sentence.words)[1]
    assert tag_of(row._replace(span=second)) == tag


def test_as_borrows_only_the_temporal_clauses_of_while():
    rows = [parsed("he sang while he drove", "TIME-CLAUSE"), parsed("he is tall while I am not", "CONTRAST-CLAUSE")]
    lent = [(row.sentence.words[-1], row.sense) for row in borrowed(rows) if row.span.connective == "as"]
    assert lent == [("drove", "TIME-CLAUSE")]


@pytest.mark.parametrize(
    ("french", "taught", "tag"),
    [
        ("alors que", "CONCESSION-CLAUSE", "CONTRAST-CLAUSE"),
        ("alors que", "TIME-CLAUSE", "TIME-CLAUSE"),
        ("bien que", "CONCESSION-CLAUSE", "CONCESSION-CLAUSE"),
    ],
)
def test_the_teachers_concession_yields_to_a_contrast_in_the_french(french, taught, tag):
    row = parsed("while prices rose , wages fell", "CLAUSE", french)
    assert [each.sense for each in tagged([row], {}, {place_of(row): taught})] == [tag]


def test_since_borrows_causal_clauses_and_no_temporal_ones():
    rows = [
        parsed("we left because it rained", "CAUSE-CLAUSE"),
        parsed("we left after it rained", "TIME-CLAUSE"),
    ]
    assert [row.sense for row in borrowed(rows) if row.span.connective == "since"] == ["CAUSE-CLAUSE"]


def test_a_change_is_put_down_to_the_tag_whose_translation_moved():
    kept = {"tag": "TIME-CLAUSE", "in_baseline": [0, 5], "in_system": [0, 5]}
    moved = {"tag": "CAUSE-CLAUSE", "in_baseline": [8, 14], "in_system": [8, 11]}
    change = {"baseline": "quand , depuis", "system": "quand , car", "connectives": [kept, moved]}
    assert likely_causes(change) == [moved]
    assert likely_causes(change | {"connectives": [kept]}) == [kept]


@pytest.mark.parametrize(
    ("own", "counted", "chosen"),
    [((9, 2), (10, 2), "own"), ((9, 2), (12, 2), "counted"), ((8, 8), (7, 8), "none"), ((1, 1), (0, 1), "own")],
)
def test_a_tag_keeps_its_weights_unless_others_or_none_are_clearly_better(own, counted, chosen):
    def uses(better, worse):
        return [Use(1, "better", 1)] * better + [Use(1, "worse", 1)] * worse

    assert choice(uses(*own), uses(*counted)) == chosen


@pytest.mark.parametrize(
    ("model", "sentence", "tag"),
    [
        ("en", "The match was cancelled since the pitch was flooded.", "CAUSE-CLAUSE"),
        ("en", "As it was late, we went home.", "CAUSE-CLAUSE"),
        ("en", "Please wait here while I call the doctor.", "TIME-CLAUSE"),
        ("en", "While I agree with the plan, the price is too high.", "CONCESSION-CLAUSE"),
        ("en", "Although small, the flat is bright.", "CONCESSION-PHRASE"),
        ("en", "I was tired, so I went to bed.", "RESULT-CLAUSE"),
        ("en", "The demand rises as the population ages.", "TIME-CLAUSE"),
        ("en", "When did you leave?", None),
        ("eu", "The match was cancelled since the pitch was flooded.", "CAUSE"),
        ("eu", "Please wait here while I call the doctor.", None),
    ],
)
def test_the_shipped_models_know_everyday_senses(model, sentence, tag):
    assert [decision.tag for decision in Tagger(model).label(sentence)] == [tag]
