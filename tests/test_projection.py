import json
import random

import numpy as np
import pytest
from scipy import sparse

from mtconn import (
    Bitext,
    LabelledCorpus,
    MtconnError,
    Tagger,
    evaluate_projection,
    project_labels,
    study_projection,
    train_projected,
)
from mtconn.classifier.fitting import maxent
from mtconn.projection.cascade import cascade, unlabelled_weights
from mtconn.projection.records import read_projection
from tests.support import lines, succeed, write
from tests.test_treebanks import pipe

# English, its connective's sense, Chinese, links. 时 is never linked, and 的 only by accident.
PATTERNS = [
    ("when he came , we left .", "TEMPORAL", "当 他 来 时 ， 我们 走 了 。", "0-0 1-1 2-2 4-5 5-6"),
    ("but he left .", "COMPARISON", "但是 他 的 车 走 了 。", "0-0 1-1 2-4"),
    ("he left .", "", "他 的 车 的 确 走 了 。", "0-0 1-5"),
    ("it is his car .", "", "这 是 他 的 那 辆 红 的 老 的 大 的 车 。", "0-0 1-1 2-2 3-12"),
]
ODDITIES = [
    ("but he left .", "COMPARISON", "他 的 车 走 了 。", "0-1"),
    ("but he left .", "COMPARISON", "他 的 车 走 了 。", "0-1"),
    ("but he left .", "COMPARISON", "然而 他 走 了 。", "0-0"),
    ("but he left .", "COMPARISON", "但是 他 走 了 。", ""),
    ("and he left . we stayed .", "EXPANSION", "他 走 了 ， 我们 留下 。", "0-3"),
    ("", "", "", ""),
]


@pytest.fixture
def corpus():
    rows = PATTERNS * 40 + PATTERNS[2:] * 40 + ODDITIES
    labels = [f"{n}\t{row[1]}\t\t" + row[0].replace(" ", "\t", 1) for n, row in enumerate(rows, 1) if row[1]]
    write("labels.tsv", ["line\tsense\tbefore\tconnective\tafter", *labels])
    return Bitext(*(write(name, [row[at] for row in rows]) for name, at in (("en", 0), ("zh", 2), ("links", 3))))


@pytest.fixture
def projection(corpus):
    project_labels(corpus, "projection", labels="labels.tsv")
    return "projection"


def test_the_harvest_finds_pairs_and_drops_noise(projection):
    inventory, records = read_projection(projection)
    assert set(inventory.connectives) == {"但是", "当", "当 … 时"}
    projected = [[(p.sense, p.target and p.target.positions) for p in record.connectives] for record in records]
    assert projected[:3] == [[("TEMPORAL", (0, 3))], [("COMPARISON", (0,))], []]
    assert projected[-4:-2] == [[("COMPARISON", None)], [("COMPARISON", (0,))]]


def test_a_word_seen_once_with_each_part_of_speech_is_dropped():
    files = write("en", ["but he left ."] * 4), write("zh", ["但是"] * 2 + ["可"] * 2), write("links", ["0-0"] * 4)
    project_labels(Bitext(*files), "out", trees=write("trees", ["(AD 但是)", "(AD 但是)", "(AD 可)", "(VV 可)"]))
    assert read_projection("out")[0].connectives == ("但是",)


def test_the_study(projection):
    report = study_projection(projection)
    assert (report.packaging["1-many"].sentences, report.packaging["1-many"].mean_length) == (1, 9)
    assert (report.mismatches["COMPARISON"].connectives, report.commonest_mismatches) == (44, {"but": 3})
    assert (report.punctuation, report.ambiguous) == ({"，": {"EXPANSION": 1}}, {})


def test_a_projected_model_tags_the_target_language(projection):
    train_projected(projection, "own.mtconn")
    assert Tagger("own.mtconn").tag("但是 当 她 来 时 ， 下雨 了") == "但是_COMPARISON 当_TEMPORAL 她 来 时 ， 下雨 了"


def test_evaluation_counts_connectives_off_the_list(projection):
    for name in "abc":
        write(f"raw/{name}", "但是 他 走 了 。\n所以 我 来 。\n当 他 来 时 。\n")
        senses = {"0..2": "Comparison", "11..13": "Contingency", "20..21;26..27": "Temporal"}
        write(f"gold/{name}", "".join(pipe(34, {0: "Explicit", 1: span, 8: sense}) for span, sense in senses.items()))
    gold = LabelledCorpus(["gold"], "pdtb3", "raw", splits=write("splits", "doc,split\na,test"))
    report = evaluate_projection(projection, gold, split="test", folds=3)
    scores = {row.system: (row.use_f1, row.span_f1) for row in report.systems}
    assert (scores["cascade"], scores["supervised, train split"]) == ((1, 0.8), (1, 1))
    assert report.relations["TEMPORAL"] == {"cascade": 1, "supervised": 1}


def test_raw_text_is_segmented_aligned_and_labelled():
    chance = random.Random(0)
    people = {"He": "他", "She": "她", "We": "我们", "They": "他们"}
    verbs = {"left": "离开", "slept": "睡觉", "worked": "工作", "sang": "唱歌"}
    rows = []
    for _ in range(200):
        (who, subject), (did, verb) = (chance.choice(list(words.items())) for words in (people, verbs))
        rows += [
            (f"{who} {did}.", f"{subject}{verb}。"),
            (f"However, {who.lower()} {did}.", f"然而，{subject}{verb}。"),
        ]
    write("en", [row[0] for row in rows]), write("zh", [row[1] for row in rows])
    succeed("mtconn-project", "label", "--raw", "en", "zh", "-o", "out.gz")
    assert json.loads(lines("out.gz")[0])["connectives"] == ["然而"]


@pytest.mark.parametrize(
    ("links", "message"), [([""], "differ in length from line 2"), (["0-99"] * 246, "links, line 1: link 0-99")]
)
def test_faulty_files_are_named_with_the_line(corpus, links, message):
    write("links", links)
    with pytest.raises(MtconnError, match=message):
        project_labels(corpus, "out")


@pytest.mark.parametrize(
    ("edit", "message"), [(('"version": 1', '"version": 2'), "newer"), (("[0]", "[99]"), "line 2")]
)
def test_a_projection_file_that_cannot_be_read_says_why(projection, edit, message):
    write(projection, [line.replace(*edit) for line in lines(projection)])
    with pytest.raises(MtconnError, match=message):
        study_projection(projection)


def test_the_cascade_recovers_a_known_labelling_rate_and_the_true_labels():
    chance, rate, size = np.random.default_rng(0), 0.3, 6000
    kinds = chance.integers(10, size=size)
    positive = kinds < 5
    labelled = positive & (chance.random(size) < rate)
    matrix = sparse.csr_matrix(np.eye(10)[kinds])
    estimate, weights = unlabelled_weights(matrix, labelled, strength=10)
    assert estimate == pytest.approx(rate, abs=0.02)
    assert 0 <= weights.min() <= weights.max() <= 1
    assert weights[positive[~labelled]].mean() > 0.9 > 0.05 > weights[~positive[~labelled]].mean()
    naive, learnt = ((matrix @ learn(matrix, labelled)).argmax(axis=1) for learn in (maxent(10), cascade(10)))
    assert (naive.sum(), (learnt == positive).mean()) == (0, 1)


@pytest.mark.parametrize(
    ("options", "text", "expected"),
    [
        ([], "但是 他 没有 来 。", "但是_COMPARISON 他 没有 来 。"),
        (["--raw"], "他没有来，因为下雨了。", "因为_CONTINGENCY"),
        (["--format", "factor"], "但是 他 走 了", "但是|COMPARISON 他|O"),
        (["--format", "lattice"], "但是 他 走 了", "('但是_COMPARISON',"),
        (["--format", "xml"], "但是 他 走 了", "但是 他 走 了"),
        (["--format", "jsonl"], "当 他 来 的 时候 ， 我 走 了 。", '"paired": [3, 5]'),
    ],
)
def test_the_shipped_chinese_model(options, text, expected):
    assert expected in succeed("mtconn-tag", "--model", "zh", *options, stdin=text)
