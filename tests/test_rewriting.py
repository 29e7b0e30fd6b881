import os
import random
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtconn import MtconnError
from mtconn.text.tags import known_tags
from phrase_table_tools import rewrite_model, rewrite_table
from phrase_table_tools.moses_ini import MosesIni
from tests.support import DATA, DEMO, lines, needs_data, succeed, write

SINCE = [
    "since ||| car ||| 0.2 0.1 0.1 0.1 ||| 0-0 ||| 50 100 10",
    "since ||| depuis ||| 0.5 0.1 0.6 0.1 ||| 0-0 ||| 120 100 60",
    "since ||| puisque ||| 0.4 0.1 0.3 0.1 ||| 0-0 ||| 75 100 30",
]
ONE_WORD_TAGS = {f"{word}_{tag}" for word, tags in known_tags().items() if " " not in word for tag in tags}


def rewritten(table, **options):
    rewrite_table(write("in", table), "out", **options)
    return lines("out")


def entries(table, source):
    """Scores by target."""
    rows = (line.split(" ||| ") for line in table if line.startswith(f"{source} ||| "))
    return {fields[1]: fields[2] for fields in rows}


def pairs(table):
    return [tuple(line.split(" ||| ")[:2]) for line in table]


def assert_ready_for_moses(original, table, reordering):
    for rows in (table, reordering):
        assert rows == sorted(rows, key=str.encode)
        assert len(set(pairs(rows))) == len(rows)
    added = pairs(set(table) - set(original))
    assert set(original) <= set(table)
    assert set(added) <= set(pairs(reordering))
    assert {source for source, _ in added} >= ONE_WORD_TAGS


def system(table=None, reordering=None, edit=lambda ini: ini):
    """A copy of the demo system in `model/`, with changes."""
    shutil.copytree(DEMO / "model", "model", dirs_exist_ok=True)
    for name, content in (("phrase-table", table), ("reordering-table", reordering)):
        if content:
            write(f"model/{name}", content)
    return write("model/moses.ini", edit(Path("model/moses.ini").read_text()))


def test_reweight_keeps_the_originals_and_conditions_on_the_sense():
    table = rewritten(SINCE)
    assert set(SINCE) <= set(table)
    assert entries(table, "since_CAUSE") == {"car": "0.2 0.1 0.25 0.1", "puisque": "0.4 0.1 0.75 0.1"}
    assert entries(table, "since_TEMPORAL") == {"depuis": "0.5 0.1 1 0.1"}


def test_paper_relabels_unambiguous_entries_with_probability_one():
    ambiguous = "although ||| alors que ||| 0.1 0.1 0.1 0.1 ||| 0-0 0-1"
    table = rewritten([*SINCE, ambiguous], method="paper")
    assert entries(table, "since") == {}
    assert entries(table, "since_CAUSE") == {"car": "0.2 0.1 1 0.1", "puisque": "0.4 0.1 1 0.1"}
    assert ambiguous in table


def test_the_alignment_says_which_word_translates_the_connective():
    table = rewritten(["since then ||| car depuis ||| 1 1 1 1 ||| 0-0 1-1"])
    assert entries(table, "since_CAUSE then") == {"car depuis": "1 1 1 1"}
    assert entries(table, "since_TEMPORAL then") == {}


def test_a_phrase_with_two_connectives_gets_every_combination():
    table = rewritten(["yet , since ||| pourtant , depuis ||| 1 1 1 1 ||| 0-0 1-1 2-2"])
    assert {source for source, target in pairs(table) if target == "pourtant , depuis"} == {
        f"yet{first} , since{second}" for first in ("", "_CONTRAST") for second in ("", "_TEMPORAL")
    }


def test_five_scores_and_later_fields_survive():
    rest = "||| 0-0 0-1 ||| 10 9 2 ||| ||| {{Counts 10 9 2}}"
    table = rewritten([f"while ||| tandis que ||| 0.2 0.1 0.3 0.1 2.718 {rest}"])
    assert f"while_CONTRAST ||| tandis que ||| 0.2 0.1 1 0.1 2.718 {rest}" in table
    assert all(line.split(" ||| ")[2].endswith(" 2.718") for line in table)


def test_an_unknown_score_layout_is_asked_about():
    table = ["since ||| car ||| 0.2 0.3"]
    with pytest.raises(MtconnError, match="--probability-column"):
        rewritten(table)
    assert entries(rewritten(table, probability_column=2), "since_CAUSE") == {"car": "0.2 1"}


def test_spaces_around_separators_are_optional():
    assert "while_CONTRAST ||| alors que ||| 0.1 0.1 1 0.1" in rewritten(["while|||alors que|||0.1 0.1 0.1 0.1"])


def test_hierarchical_rules():
    table = rewritten(["since [X][X] [X] ||| [X][X] depuis [X] ||| 1 1 0.5 1 ||| 0-1 1-0"])
    assert entries(table, "since_TEMPORAL [X][X] [X]") == {"[X][X] depuis [X]": "1 1 1 1"}
    assert all(target.endswith(" [X]") for target in entries(table, "since_CAUSE [X]"))
    assert entries(table, "since_CAUSE [X]")


def test_factors_are_kept():
    assert entries(rewritten(["since|IN ||| car|KON ||| 1 1 1 1 ||| 0-0"]), "since_CAUSE|IN") == {"car|KON": "1 1 1 1"}


def test_other_lines_pass_whatever_bytes_they_hold():
    rewrite_table(write("in", b"caf\xe9 ||| caf\xe9 ||| 1 1 1 1\nsince \xe9 ||| car \xe9 ||| 1 1 1 1\n"), "out")
    assert {b"caf\xe9 ||| caf\xe9 ||| 1 1 1 1", b"since_CAUSE \xe9 ||| car \xe9 ||| 1 1 1 1"} <= set(
        Path("out").read_bytes().split(b"\n")
    )


def test_a_tag_seen_only_in_longer_phrases_gets_a_one_word_entry():
    assert "tandis que" in entries(rewritten(["while he ||| tandis qu&apos; il ||| 1 1 1 1"]), "while_CONTRAST")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("no separator", "too few fields"),
        ("since ||| car ||| 1 1 1", "3 scores"),
        ("since ||| car ||| -1 -2 -3 -4", "bad scores"),
        ("since ||| car ||| 1 1 1 1 ||| 0-7", "link 0-7"),
        ("since_CAUSE ||| car ||| 1 1 1 1", "since_CAUSE is tagged already"),
        ("\0\1\2", "this table is binarised"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_left(line, message):
    with pytest.raises(MtconnError, match=f"in, line 2: {message}"):
        rewritten([SINCE[0], line])
    assert os.listdir() == ["in"]


phrases = st.lists(st.sampled_from(["while", "While", "whilst", "since", "yet", "he", "état"]), min_size=1, max_size=3)
targets = st.sampled_from(["alors que", "tandis qu&apos; il", "depuis", "car encore", "si", "il"])


@given(st.sets(st.tuples(phrases.map(" ".join), targets), min_size=1, max_size=12), st.integers())
def test_a_rewritten_model_is_sorted_and_keeps_its_entries(table, seed):
    order = random.Random(seed).sample(sorted(table), len(table))
    original = [f"{source} ||| {target} ||| 0.1 0.2 0.3 0.4" for source, target in order]
    shutil.rmtree("tagged", ignore_errors=True)
    rewrite_model(system(original, [f"{s} ||| {t} ||| 1 2 3 4 5 6" for s, t in order]), "tagged")
    assert_ready_for_moses(original, lines("tagged/phrase-table.gz"), lines("tagged/reordering-table.gz"))


@needs_data
def test_the_real_model():
    model = DATA / "moses-en-fr"
    succeed("mtconn-rewrite", model / "moses.ini", "tagged")
    tables = (lines(f"tagged/{name}-table.gz") for name in ("phrase", "reordering"))
    assert_ready_for_moses(lines(model / "phrase-table.gz"), *tables)


def test_a_new_pair_gets_its_originals_reordering_scores():
    rewrite_model(system(SINCE, ["since ||| car ||| 1 2 3 4 5 6", "since ||| depuis ||| 6 5 4 3 2 1"]), "tagged")
    assert "since_CAUSE ||| car ||| 1 2 3 4 5 6" in lines("tagged/reordering-table.gz")


def test_the_result_has_absolute_paths_and_a_summary():
    summary = rewrite_model(system(), "tagged")
    paths = [Path(f.options["path"]) for f in MosesIni("tagged/moses.ini").features if "path" in f.options]
    assert [path.is_absolute() and path.is_file() for path in paths] == [True] * 3
    assert summary.added["since", "CAUSE"] == 2
    assert Path("tagged/summary.md").read_text() == f"{summary}\n"


def test_every_table_is_rewritten_and_other_source_features_are_named(caplog):
    extra = "PhraseDictionaryMemory num-features=4 path=second\nOpSequenceModel name=OSM path=lm.arpa\nDistortion\n"
    write("model/second", SINCE)
    rewrite_model(system(edit=lambda ini: ini.replace("Distortion\n", extra)), "tagged")
    assert entries(lines("tagged/phrase-table.1.gz"), "since_TEMPORAL") == {"depuis": "0.5 0.1 1 0.1"}
    assert "OSM (OpSequenceModel)" in caplog.text


@pytest.mark.parametrize(
    ("edit", "folder", "message"),
    [
        (("Memory", "Compact"), "tagged", "line 15: .*binarised; give the text table"),
        (("path=phrase-table", "path=gone"), "tagged", "line 15: no file"),
        (("[feature]", "[other]"), "tagged", r"no \[feature\]"),
        (("", ""), "my model", "Moses cannot read a path"),
        (("", ""), "model", "no empty folder"),
    ],
)
def test_a_model_that_cannot_be_rewritten_is_refused(edit, folder, message):
    with pytest.raises(MtconnError, match=message):
        rewrite_model(system(edit=lambda ini: ini.replace(*edit)), folder)
    assert os.listdir() == ["model"]


def test_a_windows_ini_reads_the_same():
    rewrite_model(system(edit=lambda ini: "\ufeff" + ini.replace("\n", "\r\n").rstrip()), "tagged")
    assert MosesIni("tagged/moses.ini").weights() == MosesIni(DEMO / "model/moses.ini").weights()
