"""Overlays: tagged entries beside untouched tables, which may be binarised."""

import os
import shutil
from pathlib import Path

import pytest

from moses_scripts.translation.system import System
from mtconn.errors import MtconnError
from mtconn.text.conventions import Conventions
from phrase_table_tools import rewrite_model
from phrase_table_tools.moses_ini import MosesIni
from tests.support import DEMO, lines, write
from tests.support.commands import fail, succeed
from tests.support.rewriting import (
    SINCE,
    SPANISH_PROSE,
    added_feature,
    binarised,
    nearly,
    rewritten,
    scored_translations,
    second_table,
    sources,
    system,
)

INPUT = DEMO / "input.en"
KINDS = ["ProbingPT", "PhraseDictionaryCompact"]
MSD = "num-features=6 type=wbe-msd-bidirectional-fe-allff"


def tagged(table):
    return [line for line in lines(table) if "_" in line.partition("|||")[0]]


def scores(table):
    rows = [line.split(" ||| ") for line in tagged(table)]
    return {(row[0], row[1], place): float(score) for row in rows for place, score in enumerate(row[2].split())}


def translations(moses, folder, text=None):
    return scored_translations(moses, folder, text or succeed("mtconn-tag", "--model", folder, INPUT))


def stand_in_binary():
    """The demo system, and `packed.ini`, whose tables only look binarised."""
    ini = system()
    write("packed.minphr", ["\0"])
    write("packed.minlexr", ["\0"])
    text = Path(ini).read_text().replace("Memory", "Compact").replace("=lm.arpa", "=model/lm.arpa")
    return write("packed.ini", text.replace("=phrase-table", "=packed").replace("=reordering-table", "=packed"))


def test_an_overlay_holds_the_tagged_lines_of_a_full_rewriting():
    rewrite_model(system(), "full")
    succeed("mtconn-rewrite", "--overlay", "model/moses.ini", "overlay")
    for name in ("phrase-table.gz", "reordering-table.gz"):
        assert lines(f"overlay/{name}") == tagged(f"full/{name}")
    assert lines("overlay/preparation.json") == lines("full/preparation.json")
    ini = MosesIni("overlay/moses.ini")
    assert list(ini.section("mapping").values()) == ["0 T 0", "1 T 1"]
    assert ini.weights()["TranslationModel0Tagged"] == ini.weights()["TranslationModel0"]


def test_one_table_alone(tiny):
    assert {"since", "since_CAUSE"} & sources(rewritten(SINCE, model=tiny, overlay=True)) == {"since_CAUSE"}


def test_text_tables_serve_a_binarised_model(tiny):
    rewrite_model(stand_in_binary(), "overlay", model=tiny, text_tables="model/moses.ini")
    rewrite_model("model/moses.ini", "full", model=tiny)
    assert lines("overlay/reordering-table.gz") == tagged("full/reordering-table.gz")
    assert "PhraseDictionaryCompact" in Path("overlay/moses.ini").read_text()
    assert "only Moses reads" in fail("mtconn-translate", "overlay", stdin="Yes.\n", env={"MOSES_ROOT": ""})
    with pytest.raises(MtconnError, match="tagged already"):
        rewrite_model("overlay/moses.ini", "again", corpus=INPUT)


@pytest.mark.parametrize(
    ("ini", "options", "message"),
    [
        ("packed.ini", {}, r"line \d+: this table is binarised; give --text-tables .* or --corpus"),
        ("packed.ini", {"text_tables": "packed.ini"}, "this table is binarised"),
        ("packed.ini", {"text_tables": "narrow.ini"}, "not as many scores"),
        ("packed.ini", {"corpus": INPUT}, "only Moses can read"),
        ("model/moses.ini", {"overlay": True, "lattice": True}, "an overlay needs two"),
    ],
)
def test_refusals(monkeypatch, tiny, ini, options, message):
    monkeypatch.delenv("MOSES_ROOT", raising=False)
    stand_in_binary()
    narrow = Path("model/moses.ini").read_text().replace("path=", "path=model/")
    write("narrow.ini", narrow.replace("num-features=4", "num-features=2"))
    with pytest.raises(MtconnError, match=message):
        rewrite_model(ini, "overlay", model=tiny, **options)
    assert not Path("overlay").exists()


def test_originals_that_have_moved_or_changed_are_named(tiny):
    rewrite_model(system(), "overlay", model=tiny, overlay=True)
    Path("both").mkdir()
    for folder in ("model", "overlay"):
        shutil.move(folder, "both")
    assert System("both/overlay").model
    write("both/model/reordering-table", lines("both/model/reordering-table")[1:])
    assert "reordering-table, which this overlay adds to, has changed" in fail("mtconn-translate", "both/overlay")
    Path("both/model/phrase-table").rename("elsewhere")
    assert "phrase-table, which this overlay adds to, has moved" in fail("mtconn-translate", "both/overlay")


GROUP = "PhraseDictionaryGroup name=All members=TranslationModel0,Second num-features=8 input-factor=0 output-factor=0"
SYSTEMS = {
    "usual": list,
    "default scores": lambda: [(MSD, f"{MSD} default-scores=0.1,0.2,0.3,0.1,0.2,0.3")],
    "one path": lambda: second_table(lines(DEMO / "model/phrase-table"), "0 T 1"),
    "back-off": lambda: [*second_table(SINCE), ("[weight]", "[decoding-graph-backoff]\n0\n1\n[weight]")],
    "group": lambda: [*second_table(SINCE, ""), *added_feature(GROUP, "All=" + " 0.2" * 8), ("0 T 0", "0 T 2")],
}


@pytest.mark.moses
@pytest.mark.parametrize("name", SYSTEMS)
def test_an_overlay_translates_as_full_rewriting(moses, tiny, name):
    ini = system(edits=SYSTEMS[name]())
    rewrite_model(ini, "full", model=tiny)
    rewrite_model(ini, "overlay", model=tiny, overlay=True)
    assert translations(moses, "overlay") == nearly(translations(moses, "full"))


@pytest.mark.moses
@pytest.mark.parametrize("kind", KINDS)
def test_a_binary_table_is_asked_for_the_phrases_of_a_corpus(moses, kind):
    verbs = ["raising ||| augmentant ||| 1 1 1 1 ||| 0-0", "since Monday ||| depuis lundi ||| 1 1 1 1 ||| 0-0 1-1"]
    rewrite_model(system(sorted([*lines(DEMO / "model/phrase-table"), *verbs])), "full")
    plain = [line.replace(" ,", ",").replace(" .", ".") for line in lines(INPUT)]
    corpus = write("corpus", [*plain, "Since Monday, [it] is raising a|b."])
    rewrite_model(binarised(moses, kind), "overlay", corpus=corpus)
    assert {"while_TIME-ING raising", "since_TEMPORAL Monday"} <= sources(lines("overlay/phrase-table.gz"))
    assert [text for text, _ in translations(moses, "overlay")] == [text for text, _ in translations(moses, "full")]
    own, full = scores("overlay/phrase-table.gz"), scores("full/phrase-table.gz")
    copied = [key for key in own if key[2] != 2]
    assert [own[key] for key in copied] == pytest.approx([full[key] for key in copied], rel=1e-4)
    assert Conventions.of_tables([Path("overlay/phrase-table.gz")]).casing == "truecased"
    french = succeed("mtconn-translate", "overlay", "--moses", moses, stdin="Since the road was closed, we took it.")
    assert french.startswith("Puisque la route")


@pytest.mark.moses
@pytest.mark.parametrize(
    ("kind", "width"),
    [("wbe-msd-bidirectional-fe", 6), ("hier-mslr-bidirectional-fe", 8), ("wbe-monotonicity-backward-f", 2)],
)
def test_every_score_of_a_compact_reordering_table_is_found(moses, tiny, kind, width):
    own = " ".join(f"0.{place + 1}" for place in range(width))
    pair = "since ||| puisque" if kind.endswith("fe") else "since"
    edits = [(MSD, f"num-features={width} type={kind}-allff"), ("LexicalReordering0=", "#")]
    edits.append(("[weight]", "[weight]\nLexicalReordering0=" + " 0.1" * width))
    if pair == "since":
        edits.append(("output-factor=0 path=reordering", "path=reordering"))
    system(SINCE, [f"{pair} ||| {own}"], edits)
    rewrite_model(binarised(moses, "ProbingPT"), "overlay", model=tiny, corpus=INPUT)
    (line,) = [
        line for line in lines("overlay/reordering-table.gz") if line.replace("_CAUSE", "").startswith(f"{pair} |")
    ]
    assert [round(float(score), 4) for score in line.split("|||")[-1].split()] == list(map(float, own.split()))


@pytest.mark.moses
def test_a_factored_compact_table(moses, tiny):
    edits = [("[input-factors]\n0\n", "[input-factors]\n0\n1\n"), ("table input-factor=0", "table input-factor=0,1")]
    system([line.replace("since", "since|IN") for line in SINCE], edits=edits)
    rewrite_model(binarised(moses, KINDS[1]), "overlay", model=tiny, corpus=write("corpus", ["since|IN then|RB"]))
    assert translations(moses, "overlay", "since_CAUSE|IN\n")[0][0] == "puisque"


@pytest.mark.moses
def test_a_corpus_or_a_table_that_gives_nothing_is_named(moses, tiny):
    system(["zoo ||| parc ||| 1 1 1 1 ||| 0-0"])
    ini = binarised(moses, "ProbingPT")
    rewrite_model(ini, "listed", model=tiny, corpus=write("corpus", "zoo\n"))
    assert translations(moses, "listed", "since_TEMPORAL zoo\n")[0][0] == "depuis parc"
    for text, message in [
        ("", "starts with no text"),
        ("xyz\n", "knows no word"),
        (f"zoo{SPANISH_PROSE}", "--corpus .*source language"),
    ]:
        with pytest.raises(MtconnError, match=message):
            rewrite_model(ini, "overlay", model=tiny, corpus=write("corpus", text))
    os.truncate("model/binary-table/TargetColl.dat", 9)
    with pytest.raises(MtconnError, match="damaged"):
        rewrite_model(ini, "overlay", model=tiny, corpus=write("corpus", "zoo\n"))


@pytest.mark.moses
@pytest.mark.parametrize("kind", [None, "PhraseDictionaryCompact"])
def test_an_overlay_is_filtered_and_tuned(moses, tiny, kind):
    ini = system()
    options = {"corpus": INPUT, "binarise": True} if kind else {"overlay": True}
    rewrite_model(binarised(moses, kind) if kind else ini, "overlay", model=tiny, **options)
    text = Path(write("tagged.en", succeed("mtconn-tag", "--model", "overlay", INPUT))).absolute()
    scripts, overlay = moses.parent.parent / "scripts/training", Path("overlay/moses.ini").absolute()
    succeed(scripts / "filter-model-given-input.pl", Path("filtered").absolute(), overlay, text)
    assert translations(moses, "filtered", text.read_text()) == nearly(translations(moses, "overlay"))
    tuning = ["--mertdir", moses.parent, "--maximum-iterations", "1", "--nbest", "5", "--random-restarts", "0"]
    succeed(scripts / "mert-moses.pl", text, DEMO / "reference.fr", moses, overlay, *tuning)
    assert System("filtered").folder == System("mert-work").folder == overlay.parent
    assert len(translations(moses, "mert-work", text.read_text())) == len(lines(INPUT))


@pytest.mark.moses
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("old", "new"), [("puisque", "weil"), ("0.1 0.", "0.1 0.0")], ids=["words", "scores"])
def test_text_tables_are_checked_against_the_binary_ones(moses, tiny, kind, old, new):
    table = ["since ||| puisque ||| 0.4 0.1 0.9 0.1 ||| 0-0", "yet ||| encore ||| 0.4 0.1 0.8 0.1 ||| 0-0"]
    shutil.copytree(system([line.replace(old, new) for line in table]).parent, "other")
    shutil.copytree(system(table).parent, "text")
    ini = binarised(moses, kind)
    rewrite_model(ini, "overlay", model=tiny, text_tables="text/moses.ini")
    with pytest.raises(MtconnError, match=r"binary-table was not made from .*other/phrase-table"):
        rewrite_model(ini, "wrong", model=tiny, target="fr", text_tables="other/moses.ini")
    assert not Path("wrong").exists()
