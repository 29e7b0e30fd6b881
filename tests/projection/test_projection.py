import json
import random
import tarfile
from itertools import product
from pathlib import Path

import pytest

from mtconn import (
    Bitext,
    FineTuning,
    LabelledCorpus,
    MtconnError,
    Tagger,
    evaluate_projection,
    project_labels,
    score_projected,
    study_projection,
    train_projected,
)
from mtconn.classifier.features.occurrence import Occurrence
from mtconn.classifier.fitting import fit
from mtconn.classifier.model import best_class
from mtconn.classifier.recipes import Recipe
from mtconn.classifier.storage import load_model
from mtconn.classifier.treebanks.documents import LabelledOccurrence
from mtconn.projection.records import read_projection
from mtconn.projection.training import fit_cascade
from mtconn.text.connectives import ConnectiveSpan, read_word_list
from mtconn.text.tokens import Sentence
from tests.classifier.test_treebanks import pipe
from tests.support import DATA, lines, needs_data, tiny_model, write
from tests.support.commands import succeed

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
    with pytest.raises(MtconnError, match="the corpus has 4, trees has 1 lines"):
        project_labels(Bitext(*files), "out", trees=write("trees", ["(AD 但是)"]))


def projected(rows, **options):
    """Project (English, target, links) rows with the shipped English model, and list what each target word got."""
    project_labels(Bitext(*map(list, zip(*rows, strict=True))), "out", **options)
    return {(p.target.connective, p.sense) for r in read_projection("out")[1] for p in r.connectives if p.target}


BUT = ("but he left .", "但是 他 走 了 。", "0-0 1-1")
IN_ORDER_TO = ("he left in order to sleep .", "为了 睡觉 ， 他 走 了 。", "3-0 5-1")
NOT_ONLY = ("not only did he sing , but he danced .", "他 不但 唱歌 ， 而且 跳舞 。", "1-1 6-4")


def test_markers_label_listed_expressions_and_pairs():
    rows = [BUT] * 5 + [IN_ORDER_TO] * 3 + [NOT_ONLY]
    assert projected(rows) == {("但是", "COMPARISON"), ("为了", "CONTINGENCY"), ("不但 … 而且", "EXPANSION")}
    assert list(study_projection("out").mismatches) == ["COMPARISON"]
    assert projected(rows, paper_harvest=True) == {("但是", "COMPARISON")}


@pytest.mark.parametrize(
    "rows",
    [
        [IN_ORDER_TO] * 2,
        [IN_ORDER_TO] * 3 + [("him", "为了 他", "0-0")] * 13,
        [("he went to the town .", "为了 他", "2-0")] * 9,
        [("he left in order to sleep .", "睡觉", "3-0")] * 9,
    ],
    ids=["too few links", "too small a share", "to before a noun", "not listed"],
)
def test_an_expression_that_the_corpus_does_not_bear_out_is_left(rows):
    assert projected([BUT] * 5 + rows) == {("但是", "COMPARISON")}


def test_the_papers_harvest_stands_in_where_the_list_keeps_nothing():
    assert projected([BUT] * 3 + [("he left .", BUT[1], "0-1")] * 17) == {("但是", "COMPARISON")}


def test_a_marker_claims_no_word_without_a_link():
    projected([IN_ORDER_TO] * 3 + [(*IN_ORDER_TO[:2], "")])
    assert [bool(record.connectives[0].target) for record in read_projection("out")[1]] == [True] * 3 + [False]


def test_a_users_list_serves_any_language():
    rows = [("he left in order to sleep .", "er ging , um dort zu schlafen .", "3-3")] * 3
    write("list", "\ufeff# purpose\r\n\r\nDamit | Um ... zu\r\n")
    assert projected(rows, language="de", connectives="list") == {("um … zu", "CONTINGENCY")}
    with pytest.raises(MtconnError, match="no word is linked"):
        projected(rows, language="de")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# none", "lists no expression"),
        *((f"但\n{line}", "list, line 2") for line in ("a … b … c", "a …", "a||b", "a,b")),
    ],
)
def test_a_faulty_list_is_refused(text, message):
    with pytest.raises(MtconnError, match=message):
        projected([BUT] * 5, connectives=write("list", text))


def test_a_word_that_mostly_translates_skipped_ones_leaves_the_model():
    projected([BUT] * 5 + [IN_ORDER_TO] * 3)
    train_projected("out", "model", skip=["In order to"])
    assert Tagger("model").connectives == ("但是",)


def test_training_accepts_a_connective_that_translators_mostly_leave_implicit():
    """Only a third of the uses have a label, so without the cascade none would be tagged."""
    implicit = ("he left .", BUT[1], "0-1")
    projected([BUT, implicit, implicit] * 100)
    train_projected("out", "model")
    assert Tagger("model").tag(BUT[1]) == "但是_COMPARISON 他 走 了 。"
    for name in "ab":
        write(f"raw/{name}", BUT[1])
        write(f"gold/{name}", pipe(34, {0: "Explicit", 1: "0..2", 8: "Comparison"}))
    report = evaluate_projection("out", LabelledCorpus(["gold"], "pdtb3", "raw"), folds=2)
    assert [(row.system, row.span_f1) for row in report.systems[:2]] == [("baseline", 0), ("cascade", 1)]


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
    train_projected(projection, "model")
    options = ["--text", "raw", "--splits", "splits", "--on", "test", "--json"]
    stored = json.loads(succeed("mtconn-project", "score", "model", "gold", *options))
    assert (stored["candidates"], stored["off_the_list"], stored["systems"][1]["span_f1"]) == (2, 1, 0.8)


@needs_data
def test_the_shipped_model_keeps_its_accuracy_on_the_dev_split():
    with tarfile.open(DATA / "en-zh/tedcdb.tar.gz") as archive:
        for member in archive:
            if member.isfile() and "/tokens/" in member.name:
                write(member.name, archive.extractfile(member).read())
    splits = DATA / "en-zh/tedcdb.splits.tsv"
    gold = LabelledCorpus(["TED_CDB_Data/Ann/tokens"], "pdtb3", "TED_CDB_Data/raw/tokens", splits=splits)
    report = score_projected("zh", gold, split="dev")
    assert (report.connectives + report.off_the_list, report.unplaced) == (530, 27)
    every_candidate, model = report.systems
    assert model.span_f1 > max(0.73, every_candidate.span_f1 + 0.06)
    assert model.sense_accuracy > 0.89


def test_the_shipped_model_keeps_its_words_and_tags():
    words = [word for _, word in read_word_list(Path(__file__).parents[2] / "recipes/zh-words.txt")]
    tags = ["COMPARISON", "CONTINGENCY", "EXPANSION", "TEMPORAL"]
    assert set(load_model("zh").tag_set.pairs) == set(product(words, tags))


@pytest.fixture
def encoder():
    """A tiny BERT with random weights."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    words = [*"[PAD] [UNK] [CLS] [SEP] [MASK] when he left .".split(), *"但是他走红了。"]
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = transformers.BertConfig(vocab_size=len(words), initializer_range=0.2, **sizes)
    transformers.BertModel(config).save_pretrained("bert")
    write("bert/vocab.txt", words)
    return FineTuning("bert", epochs=30, learning_rate=0.003)


def test_an_encoder_learns_from_both_languages_and_teaches_a_linear_model(encoder):
    projected([BUT, ("red .", "但是 红 走 了 。", "0-1")] * 20)
    english = write("english.tsv", ["line\tsense\tbefore\tconnective\tafter", "1\tTEMPORAL\t\twhen\the left ."])
    train_projected("out", "encoder", groups=["neighbours"], fine_tuning=encoder, english=LabelledCorpus([english]))
    train_projected("out", "student", groups=["neighbours"], teacher="encoder")
    for model in map(Tagger, ["encoder", "student"]):
        assert model.connectives == ("但是",)
        assert [model.label(f"但是 {word} 走 了 。")[0].sense for word in "他红"] == ["COMPARISON", None]
    assert "TEMPORAL" in load_model("encoder").classifier.outputs


def test_a_student_learns_the_teachers_labels_not_the_projected_ones():
    projected([BUT] * 5)
    train_projected("out", "student", teacher=tiny_model(senses={"但是": ("TEMPORAL", "COMPARISON")}, language="zh"))
    assert Tagger("student").tag("但是 他") == "但是_TEMPORAL 他"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"teacher": "pt"}, "the teacher lacks"),
        ({"teacher": "zh", "fine_tuning": FineTuning("name")}, "drop --encoder or --teacher"),
        ({"english": LabelledCorpus(["labels.tsv"])}, "give --encoder too"),
        ({"skip": "but"}, "give a list"),
    ],
)
def test_training_options_are_checked(projection, options, message):
    with pytest.raises(MtconnError, match=message):
        train_projected(projection, "model", **options)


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


def test_the_cascade_recovers_the_true_labels_from_a_third_of_them():
    chance = random.Random(0)
    examples = []
    for kind in (chance.randrange(10) for _ in range(6000)):
        label = "CAUSE" if kind < 5 and chance.random() < 0.3 else "NONE"
        examples.append(LabelledOccurrence("", "train", Sentence.of(f"so w{kind}"), ConnectiveSpan("so", 0, 1), label))
    recipe = Recipe(("so",), ("neighbours",), strength=10, calibrated=False)

    def senses(classifier):
        uses = [Occurrence(Sentence.of(f"so w{kind}"), ConnectiveSpan("so", 0, 1)) for kind in range(10)]
        return list(map(best_class, classifier.predict(uses)))

    assert senses(fit(examples, recipe)) == ["NONE"] * 10
    assert senses(fit_cascade(examples, recipe)) == ["CAUSE"] * 5 + ["NONE"] * 5


@pytest.mark.parametrize(
    ("options", "text", "expected"),
    [
        ([], "但是 他 没有 来 。", "但是_COMPARISON 他 没有 来 。"),
        (["--raw"], "他没有来，因为下雨了。", "因为_CONTINGENCY"),
        ([], "为了 看 她 ， 他 走 了 。", "为了_CONTINGENCY"),
        (["--format", "factor"], "但是 他 走 了", "但是|COMPARISON 他|O"),
        (["--format", "lattice"], "但是 他 走 了", "('但是_COMPARISON',"),
        (["--format", "xml"], "但是 他 走 了", "但是 他 走 了"),
        (["--format", "jsonl"], "当 他 来 的 时候 ， 我 走 了 。", '"paired": [3, 5]'),
    ],
)
def test_the_shipped_chinese_model(options, text, expected):
    assert expected in succeed("mtconn-tag", "--model", "zh", *options, stdin=text)
