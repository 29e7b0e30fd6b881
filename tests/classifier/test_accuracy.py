"""Floors under the accuracy of the shipped English models, on tuning data. Each lies a little below today's figure."""

import tarfile

import pytest

from mtconn import Bitext, LabelledCorpus, Tagger, score_model, spot_corpus
from mtconn.lexicon.labels import read_labels
from tests.support import DATA, lines, needs_data, needs_parser, needs_wordnet

pytestmark = needs_data
TUNING = DATA / "moses-en-fr/tune"


@pytest.fixture(scope="module")
def spotted(tmp_path_factory):
    """The uses of *since* and *while* whose French translation shows a sense."""
    path = tmp_path_factory.mktemp("spotted") / "labels.tsv"
    spot_corpus(Bitext(*(TUNING.with_suffix(suffix) for suffix in (".en", ".fr", ".align"))), path)
    return [label for label in read_labels(path) if label.sense and label.span.connective in ("since", "while")]


@pytest.fixture(scope="module")
def gum_dev(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gum")
    with tarfile.open(DATA / "senses/gum-gdtb-v11.tar.xz") as archive:
        files = {m.name: archive.extractfile(m).read() for m in archive if m.name.endswith((".conllu", "splits.md"))}
    dev = files["gum/splits.md"].decode().partition("## dev")[2].partition("##")[0]
    for name in dev.replace("*", "").split():
        if f"gum/dep/{name}.conllu" in files:
            (folder / f"{name}.conllu").write_bytes(files[f"gum/dep/{name}.conllu"])
    return LabelledCorpus([folder], "gum")


@pytest.mark.parametrize(
    ("name", "floor"),
    [
        ("eu", 0.78),
        ("pt", 0.73),
        ("pdtb100", 0.68),
        pytest.param("pt-full", 0.69, marks=[needs_parser, needs_wordnet]),
        pytest.param("pt-plus", 0.69, marks=[needs_parser, needs_wordnet]),
    ],
)
def test_tags_agree_with_the_french_reference(spotted, name, floor):
    """A use that is left without a tag is taken as temporal, since the treebank models leave *since 1990* so."""
    source, outputs, links = (lines(f"{TUNING}.{suffix}") for suffix in ("en", "base.fr", "base.align"))
    translations = [f"{outputs[label.line - 1]} ||| {links[label.line - 1]}" for label in spotted]
    decisions = Tagger(name, threshold=0).label_all([source[label.line - 1] for label in spotted], translations)
    right = 0
    for label, found in zip(spotted, decisions, strict=True):
        (tag,) = [decision.tag for decision in found if decision.start == label.span.start]
        right += (tag or "TEMPORAL") == label.sense
    assert right / len(spotted) >= floor


def test_pt_on_the_dev_split(gum_dev):
    """The other treebank models have learnt from this split."""
    scores = score_model("pt", gum_dev).model
    assert scores.accuracy >= 0.77
    assert scores.span_f1 >= 0.92


@pytest.mark.parametrize(
    "line",
    ["yet another bank closed its doors on Monday .", "by then the shop had closed .", "she has not arrived yet ."],
)
def test_a_fixed_phrase_is_no_connective(line):
    assert [decision.sense for decision in Tagger("pt").label(line)] == [None]
