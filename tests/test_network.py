"""The small network: what it reads, that numpy answers as torch trained it, and its file."""

import json
import zipfile

import numpy as np
import pytest

from mtconn import MtconnError, Tagger
from mtconn.classifier.model import Model
from mtconn.classifier.storage import load_model, save_model
from mtconn.features.occurrence import Occurrence
from mtconn.features.window import PLACEHOLDERS, SIDE, WIDTH, Vocabulary, ending_entry
from mtconn.text.connectives import Inventory
from mtconn.text.sentence import Sentence
from mtconn.text.tag_set import default_tag_set

WORDS = [*PLACEHOLDERS, ending_entry("d"), ending_entry("ed"), *", . we left it rained first if".split()]
CLASSES = {"since": ["CAUSE", "TEMPORAL"], "then": ["CAUSE", "NONE", "TEMPORAL"]}
LABELLED = [
    ("", "we left , since it rained .", "CAUSE"),
    ("", "it rained since 1990 .", "TEMPORAL"),
    ("first it rained .", "then we left .", "TEMPORAL"),
    ("if it rained .", "then we left .", "CAUSE"),
]


def occurrence(line, previous=""):
    sentence = Sentence.of(line)
    sentence.previous = Sentence.of(previous) if previous else None
    (span,) = Inventory([*CLASSES, "even though"]).find(sentence.words)
    return Occurrence(sentence, span)


@pytest.fixture(scope="module")
def student(tmp_path_factory):
    pytest.importorskip("torch")
    from recipes.distil import Lesson, Student

    vectors = tmp_path_factory.mktemp("network") / "vectors.npz"
    np.savez(vectors, words=WORDS, vectors=np.eye(len(WORDS), dtype=np.float32))
    student = Student(vectors, CLASSES)
    student.learn([Lesson(occurrence(line, previous), {sense: 1.0}) for previous, line, sense in LABELLED] * 16, 40)
    return student


@pytest.fixture
def model_file(student, tmp_path):
    save_model(Model(default_tag_set(), student.classifier()), tmp_path / "network.mtconn")
    return tmp_path / "network.mtconn"


def test_a_window_has_the_connective_in_one_place_and_the_previous_sentence_before_it():
    (window,) = Vocabulary(WORDS).windows([occurrence("we left even though 1990 35 poured cold hail", "it rained .")])
    assert [WORDS[number] for number in window[SIDE - 7 : SIDE + 7]] == [
        *("no word", "it", "rained", ".", "line break", "we", "left", "the connective"),
        *("a year", "a number", "ends in ed", "ends in d", "unknown word", "no word"),
    ]


def test_regions_count_the_pauses_from_the_connective_and_end_at_a_stop():
    vocabulary = Vocabulary(WORDS)
    (places,) = vocabulary.places(vocabulary.windows([occurrence("we , left since it , we , it , we . it")]))
    assert list(places % WIDTH) == list(range(WIDTH))
    assert list(places[SIDE - 4 : SIDE + 10] // WIDTH) == [3, 1, 1, 0, 0, 0, 1, 1, 2, 2, 2, 2, 3, 3]


def test_a_stored_network_tags_as_it_was_taught(model_file):
    tagger = Tagger(model_file)
    assert [tagger.label(line, previous=previous)[0].tag for previous, line, _ in LABELLED] == [
        sense for _, _, sense in LABELLED
    ]
    assert list(tagger.label("since it rained")[0].probabilities) == CLASSES["since"]


def test_numpy_gives_the_scores_that_torch_was_trained_on(student):
    unseen = occurrence("we , first it . if then rained , left 7 we")
    scores = student.network.eval()(*student.inputs([unseen]))
    (probabilities,) = student.classifier().predict([unseen])
    assert np.log(list(probabilities.values())) == pytest.approx(scores[0].log_softmax(0).tolist(), abs=0.05)


def test_an_answer_does_not_depend_on_the_batch():
    classifier = load_model("eu").classifier
    occurrences = [occurrence(f"{'we , ' * count}left since it rained {'. it ' * count}") for count in range(70)]
    assert classifier.predict(occurrences) == [classifier.predict([one])[0] for one in occurrences]
    assert classifier.predict([]) == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda header: header["vocabulary"].append("one word too many"),
        lambda header: header["vocabulary"].remove("unknown word"),
        lambda header: header["outputs"].append("EXTRA"),
        lambda header: header["classes"].update(yet=["CAUSE"]),
        lambda header: header["classes"].update(since=["OTHER"]),
        lambda header: header["shapes"]["hidden"].reverse(),
    ],
)
def test_parts_that_do_not_fit_are_refused(model_file, tmp_path, damage):
    with zipfile.ZipFile(model_file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    header = json.loads(members["model.json"])
    damage(header["classifier"])
    with zipfile.ZipFile(tmp_path / "damaged", "w") as archive:
        for name, content in (members | {"model.json": json.dumps(header)}).items():
            archive.writestr(name, content)
    with pytest.raises(MtconnError, match="damaged"):
        load_model(tmp_path / "damaged")
