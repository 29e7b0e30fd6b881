"""The encoder path, offline, on a tiny BERT with random weights."""

import json
import pickle
import sys
import zipfile
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import pytest

from mtconn import RECIPES, FineTuning, LabelledCorpus, MtconnError, Tagger, Tagging, Training, score_model, tag_file
from mtconn.classifier.encoder import place_of
from mtconn.classifier.storage import load_model
from mtconn.text.connectives import AMBIGUOUS, ConnectiveSpan
from mtconn.text.tokens import Sentence
from phrase_table_tools import rewrite_model
from tests.classifier.test_training import labels
from tests.classifier.test_treebanks import conllu_row
from tests.support import DEMO, lines, write
from tests.support.commands import fail, succeed

WORDS = "[PAD] [UNK] [CLS] [SEP] [MASK] so since red blue then go if first .".split()


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("bert")
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(WORDS), max_position_embeddings=96, initializer_range=0.2, **sizes)
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    write(folder / "vocab.txt", WORDS)
    return FineTuning(folder, epochs=30, learning_rate=0.003)


@pytest.fixture(scope="module")
def model(settings, tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("encoder")):
        Training(labels(), fine_tuning=settings).save("own.mtconn")
        return Path("own.mtconn").resolve()


def then_treebank():
    """`then go` follows from `if`, and comes after `first`; only the sentence before tells which."""
    cases = [("if", "Contingency.Cause"), ("first", "Temporal.Asynchronous")]
    rows = []
    for number in range(24):
        word, sense = cases[number % 2]
        rows += [
            f"# newdoc id = d{number}",
            conllu_row(1, word),
            conllu_row(2, "."),
            conllu_row(1, "then", f"PDTB=Explicit:{sense}:then:3:1:4"),
            conllu_row(2, "go"),
        ]
    return LabelledCorpus([write("then.conllu", rows)], "gum")


def changed(model, name, change):
    with zipfile.ZipFile(model) as source, zipfile.ZipFile("changed", "w") as archive:
        for member in source.namelist():
            content = source.read(member)
            archive.writestr(member, change(content) if member == name else content)
    return "changed"


def test_an_encoder_learns_the_labels_and_is_stored_without_a_pickle(model):
    assert Tagger(model).tag_all(["so since red", "so since blue"]) == ["so since_CAUSE red", "so since_TEMPORAL blue"]
    assert zipfile.ZipFile(model).namelist() == ["model.json", "config.json", "tokenizer.json", "weights.safetensors"]
    assert score_model(model, labels()).model.accuracy == 1


def test_the_command_trains_the_same_bytes_and_reports(model, settings):
    labels()
    options = ["--encoder", settings.encoder, "--epochs", 30, "--learning-rate", 0.003, "--device", "cpu"]
    report = json.loads(succeed("mtconn-train", "labels.tsv", *options, "-o", "again", "--json"))
    assert report["method"].startswith("Documents held out")
    assert (report["examples"], report["model"]["accuracy"]) == (6, 1)
    assert Path("again").read_bytes() == model.read_bytes()


def test_a_rewritten_folder_holds_the_encoder(model):
    rewrite_model(DEMO / "model/moses.ini", "tagged", model=model)
    tag_file(["so since blue"], "out", Tagging("tagged"))
    assert lines("out") == ["so since_TEMPORAL blue"]


def test_an_answer_does_not_depend_on_its_batch(model):
    tagger = Tagger(model)
    texts = ["so since red", "since blue go . since red", "go " * 200 + "since red", "§ " * 70 + "since"]
    assert tagger.label_all(texts) == [tagger.label(text) for text in texts]


def test_a_connective_beyond_the_encoders_reach_gets_its_usual_sense(model):
    assert Tagger(model).label("§§§§§§§§§§ " * 30 + "since blue")[0].sense == "CAUSE"


def test_an_encoder_can_be_sent_to_a_worker(model):
    assert Tagger(pickle.loads(pickle.dumps(load_model(model)))).tag("so since red") == "so since_CAUSE red"


def test_the_sentence_before_is_read_when_given(settings):
    training = Training(then_treebank(), RECIPES["pt"], fine_tuning=replace(settings, epochs=60), context=True)
    training.save("then.mtconn")
    tag_file(["if .", "then go", "first .", "then go"], "out", Tagging("then.mtconn", context=True))
    assert lines("out")[1::2] == ["then_CAUSE go", "then_TEMPORAL go"]
    assert score_model("then.mtconn", then_treebank(), context=True).model.accuracy == 1
    assert score_model("then.mtconn", then_treebank()).model.accuracy == 0.5


def test_probabilities_are_calibrated_on_documents_held_out(settings):
    """One epoch at a low rate leaves the scores too flat, since the held-out labels have no noise."""

    def confidence(calibrated):
        recipe = replace(RECIPES["eu"], calibrated=calibrated)
        Training(labels(300), recipe, fine_tuning=replace(settings, epochs=2, learning_rate=0.001)).save("m")
        return Tagger("m").label("so since red")[0].confidence

    assert confidence(calibrated=False) + 0.02 < confidence(calibrated=True)


def test_only_the_chosen_layers_are_kept_and_trained(settings):
    from safetensors.torch import load, load_file

    before = load_file(settings.encoder / "model.safetensors")

    def trained_layers(**choices):
        Training(labels(), fine_tuning=replace(settings, epochs=3, **choices)).save("m")
        after = load(zipfile.ZipFile("m").read("weights.safetensors"))
        names = [name for name in before if f"body.{name}" in after and not after[f"body.{name}"].equal(before[name])]
        return {name.split(".")[2] for name in names}

    assert trained_layers() == {"0", "1"}
    assert trained_layers(layers=1) == {"0"}
    assert trained_layers(frozen_layers=1) == {"1"}


def test_the_device_comes_from_the_environment(model, settings, monkeypatch):
    monkeypatch.setenv("MTCONN_DEVICE", "abacus")
    with pytest.raises(MtconnError, match="cannot use the device 'abacus'"):
        Tagger(model).tag("since red")
    Training(labels(), fine_tuning=replace(settings, epochs=1, device="cpu")).save("m")


def test_without_the_extra_the_message_says_what_to_install(model, settings, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    advice = r"pip install .*\[encoder\]"
    with pytest.raises(MtconnError, match=advice):
        Tagger(model).tag("since red")
    with pytest.raises(MtconnError, match=advice):
        Training(labels(), fine_tuning=settings).save("m")


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("weights.safetensors", lambda content: content[:500]),
        ("tokenizer.json", lambda content: b"{}"),
        ("config.json", lambda content: content.replace(b'"bert"', b'"gpt2"')),
        ("config.json", lambda content: content.replace(b'"hidden_size": 32', b'"hidden_size": 16')),
        ("model.json", lambda content: content.replace(b'"outputs":[', b'"outputs":["MORE",')),
    ],
)
def test_a_damaged_encoder_is_refused(model, name, change):
    with pytest.raises(MtconnError, match="damaged"):
        Tagger(changed(model, name, change)).tag("since red")


@pytest.mark.parametrize("missing", ["config.json", "model.safetensors", "vocab.txt"])
def test_an_incomplete_folder_is_refused(settings, missing):
    for file in settings.encoder.iterdir():
        if file.name != missing:
            write(f"folder/{file.name}", file.read_bytes())
    with pytest.raises(MtconnError, match=r"the encoder .*folder"):
        Training(labels(), fine_tuning=FineTuning(Path("folder").resolve())).save("m")


@pytest.mark.parametrize(
    "choice", [{"epochs": 0}, {"learning_rate": 0}, {"learning_rate": float("nan")}, {"layers": 0}, {"most_uses": 1.5}]
)
def test_settings_are_checked(choice):
    with pytest.raises(MtconnError, match=next(iter(choice))):
        FineTuning("name", **choice)


def test_an_encoders_option_needs_an_encoder():
    assert "give --encoder too" in fail("mtconn-train", "labels.tsv", "--layers", 2)


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("we don &apos;t go , since|IN it rains .", "We don't go, since it rains."),
        ("We do n't go , since it rains .", "We don't go, since it rains."),
        ("我们 不 去 ， since 下雨 。", "我们不去， since 下雨。"),
    ],
)
def test_a_passage_reads_as_plain_text(line, text):
    sentence = Sentence.of(line)
    (span,) = AMBIGUOUS.find(sentence.words)
    assert place_of(sentence, span) == (text, [(text.index("since"), text.index("since") + 5)])


def test_a_long_line_is_read_near_the_connective():
    sentence = Sentence.of("a " * 500 + "since " + "b " * 500)
    place = place_of(sentence, ConnectiveSpan("since", 500, 501))
    assert [place.text[start:end] for start, end in place.characters] == ["since"]
    assert len(place.text.split()) == 80
