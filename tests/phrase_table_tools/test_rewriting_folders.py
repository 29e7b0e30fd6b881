"""The folder that a whole Moses system is rewritten into."""

import os
import random
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtconn import MtconnError, Tagger
from mtconn.classifier.storage import load_model
from mtconn.text.tags import default_tag_set
from phrase_table_tools import rewrite_model
from phrase_table_tools.cli import columns
from phrase_table_tools.moses_ini import MosesIni
from phrase_table_tools.system import LATTICE_WEIGHT
from tests.support import DATA, DEMO, lines, needs_data, tiny_model, write
from tests.support.commands import succeed
from tests.support.rewriting import (
    SINCE,
    added_feature,
    entries,
    model_with_lexicon,
    pairs,
    second_table,
    sources,
    system,
)

OTHER_WORDS = ["he ||| il ||| 1 1 1 1", "yet ||| encore ||| 1 1 1 1"]


def assert_ready_for_moses(original, tag_set):
    table, reordering = lines("tagged/phrase-table.gz"), lines("tagged/reordering-table.gz")
    for rows in (table, reordering):
        assert rows == sorted(rows, key=str.encode)
        assert len(set(pairs(rows))) == len(rows)
    added = set(table) - set(original)
    assert set(original) <= set(table)
    assert set(pairs(added)) <= set(pairs(reordering))
    assert sources(added) >= {f"{word}_{tag}" for word, tags in tag_set.tags_by_word.items() for tag in tags}


def options_of(name):
    return next(feature.options for feature in MosesIni("tagged/moses.ini").features if feature.name == name)


phrases = st.lists(st.sampled_from(["while", "While", "whilst", "since", "yet", "he", "état"]), min_size=1, max_size=3)
targets = st.sampled_from(["alors que", "tandis qu&apos; il", "depuis", "car encore", "si", "il"])


@given(table=st.sets(st.tuples(phrases.map(" ".join), targets), min_size=1, max_size=12), seed=st.integers())
def test_a_rewritten_model_is_sorted_and_keeps_its_entries(tiny, table, seed):
    order = random.Random(seed).sample(sorted(table), len(table))
    original = [f"{source} ||| {target} ||| 0.1 0.2 0.3 0.4" for source, target in order]
    reordering = [f"{source} ||| {target} ||| 1 2 3 4 5 6" for source, target in order]
    shutil.rmtree("tagged", ignore_errors=True)
    rewrite_model(system(original, reordering), "tagged", model=tiny)
    assert_ready_for_moses(original, load_model(tiny).writable)


@needs_data
def test_the_real_model():
    model = DATA / "moses-en-fr"
    rewrite_model(model / "moses.ini", "tagged")
    assert_ready_for_moses(lines(model / "phrase-table.gz"), default_tag_set())


def test_the_folder_holds_its_model_and_lexicon():
    model = tiny_model(thresholds={"since": 0.95})
    rewrite_model(system(["since ||| weil ||| 1 1 1 1"]), "tagged", model=model, target="de")
    stored = load_model("tagged")
    assert (stored.writable, stored.thresholds) == (load_model(model).writable, {"since": 0.95})
    assert (stored.language, stored.lexicon.languages.target) == ("en", "de")


def test_without_a_model_the_folder_holds_en_and_knows_all_default_tags():
    rewrite_model(system(), "tagged")
    assert load_model("tagged").thresholds == load_model("en").thresholds
    assert "however_CONTRAST" in sources(lines("tagged/phrase-table.gz"))


def test_the_model_of_a_paper_folder_leaves_no_word_without_its_entries():
    model = tiny_model(thresholds={"since": 0.95})
    rewrite_model(system(), "tagged", model=model, method="paper")
    assert "since" in sources(lines("tagged/phrase-table.gz"))
    assert [Tagger(name).tag("since it rained") for name in (model, "tagged")] == [
        "since it rained",
        "since_CAUSE it rained",
    ]


def test_a_new_pair_gets_its_originals_reordering_scores_or_else_the_average(tiny):
    reordering = ["he ||| il ||| 2 2 2 2 2 2", "since|||car|||1 2 3 4 5 6", "since ||| depuis ||| 6 5 4 3 2 1"]
    rewrite_model(system(SINCE, reordering), "tagged", model=tiny)
    table = lines("tagged/reordering-table.gz")
    assert entries(table, "since_CAUSE") == {"car": "1 2 3 4 5 6", "puisque": "3 3 3 3 3 3"}
    assert set(reordering) <= set(table)


def test_a_reordering_table_without_targets_gets_one_line_for_each_source(tiny):
    twins = [*SINCE, "Since ||| parce que ||| 1 1 1 1"]
    rewrite_model(system(twins, ["he ||| 1 1 1", "since ||| 3 2 1"]), "tagged", model=tiny)
    table = lines("tagged/reordering-table.gz")
    assert [line for line in table if line.startswith("since_")] == [
        "since_CAUSE ||| 3 2 1",
        "since_TEMPORAL ||| 3 2 1",
    ]


def test_a_reordering_table_on_words_serves_a_factored_phrase_table(tiny):
    edits = [("phrase-table input-factor=0 output-factor=0", "phrase-table input-factor=1,0 output-factor=1,0")]
    table = ["IN|since ||| KON|car ||| 1 1 1 1", "RB|since ||| KON|car ||| 1 1 1 1"]
    rewrite_model(system(table, ["he ||| il ||| 1 1", "since ||| car ||| 3 2"], edits), "tagged", model=tiny)
    assert "IN|since_CAUSE" in sources(lines("tagged/phrase-table.gz"))
    assert lines("tagged/reordering-table.gz").count("since_CAUSE ||| car ||| 3 2") == 1


def test_a_bad_reordering_line_is_named(tiny):
    with pytest.raises(MtconnError, match="reordering-table, line 2: bad scores"):
        rewrite_model(system(SINCE, ["he ||| il ||| 1 2 3", "since ||| car ||| 1 2"]), "tagged", model=tiny)


def test_the_result_has_absolute_paths_a_summary_and_the_truecasing_models(tiny):
    write("model/truecase-model.en", "the (1/1)\n")
    summary = rewrite_model(system(), "tagged", model=tiny)
    paths = [Path(options_of(name)["path"]) for name in ("TranslationModel0", "LexicalReordering0", "LM0")]
    assert paths == [
        Path(name).resolve() for name in ("tagged/phrase-table.gz", "tagged/reordering-table.gz", "model/lm.arpa")
    ]
    assert summary.added["since", "CAUSE"] == 2
    assert Path("tagged/summary.md").read_text().endswith(f"{summary}\n")
    files = """lexicon.tsv made.json model.mtconn moses.ini phrase-table.gz preparation.json reordering-table.gz
    rules.csv summary.md truecase-model.en"""
    assert sorted(os.listdir("tagged")) == files.split()


def test_a_table_that_lacks_a_word_gets_no_entry_that_another_table_has(tiny):
    summary = rewrite_model(system(OTHER_WORDS, edits=second_table(SINCE)), "tagged", model=tiny)
    first, second = lines("tagged/phrase-table.gz"), lines("tagged/phrase-table.1.gz")
    assert entries(second, "since_TEMPORAL") == {"depuis": "0.5 0.1 1 0.1"}
    assert not {"since_CAUSE", "since_TEMPORAL"} & sources(first)
    assert not {"yet_CONTRAST", "yet_TEMPORAL", "while_CONTRAST"} & sources(second)
    assert {"yet_CONTRAST", "while_CONTRAST"} <= sources(first)
    assert summary.added.total() == len(first) + len(second) - len(OTHER_WORDS) - len(SINCE)


def test_the_untagged_word_of_one_table_comes_before_the_lexicon_in_another(tiny):
    rewrite_model(system(OTHER_WORDS, edits=second_table(SINCE[:1])), "tagged", model=tiny)
    assert "since_TEMPORAL" not in sources(lines("tagged/phrase-table.gz"))
    assert entries(lines("tagged/phrase-table.1.gz"), "since_TEMPORAL").keys() == {"car"}


@pytest.mark.parametrize("step", ["0 T 1", "T 1"])
def test_every_table_of_one_decoding_path_gets_every_tag(tiny, step):
    rewrite_model(system(OTHER_WORDS, edits=second_table(SINCE, step)), "tagged", model=tiny)
    for name in ("phrase-table.gz", "phrase-table.1.gz"):
        assert {"since_CAUSE", "yet_CONTRAST", "while_CONTRAST"} <= sources(lines(f"tagged/{name}"))


@pytest.mark.parametrize("column", [2, {"Second": 2}, columns("TranslationModel0=3, Second=2")])
def test_tables_may_differ_in_width(tiny, column):
    edits = second_table(["yet ||| encore ||| 0.2 0.3"], width=2)
    rewrite_model(system(SINCE, edits=edits), "tagged", model=tiny, probability_column=column)
    assert entries(lines("tagged/phrase-table.gz"), "since_TEMPORAL") == {"depuis": "0.5 0.1 1 0.1"}
    assert entries(lines("tagged/phrase-table.1.gz"), "yet_TEMPORAL") == {"encore": "0.2 1"}


def test_a_table_on_another_factor_and_a_glue_grammar_stay_as_they_are(tiny):
    write("model/glue", ["<s> [X] ||| <s> [S] ||| 1"])
    write("model/tags", ["since ||| IN ||| 1"])
    edits = [
        *added_feature("PhraseDictionaryMemory name=Glue path=glue"),
        *added_feature("PhraseDictionaryMemory name=Tags path=tags input-factor=1"),
        ("0 T 0\n", "0 T 0\n0 T 2\n0 G 0\n1 T 1\n"),
    ]
    rewrite_model(system(edits=edits), "tagged", model=tiny)
    assert [options_of(name)["path"] for name in ("Glue", "Tags")] == [
        str(Path(name).resolve()) for name in ("model/glue", "model/tags")
    ]


def test_other_features_on_source_words_are_named(tiny, caplog):
    rewrite_model(system(edits=added_feature("OpSequenceModel name=OSM path=lm.arpa")), "tagged", model=tiny)
    assert "warning: OSM (OpSequenceModel) is keyed on source words" in caplog.text
    assert caplog.text.count("is keyed") == 1


def test_a_relative_path_may_count_from_the_working_directory(tiny):
    ini = system(edits=[("path=lm.arpa", "path=lm/french"), ("path=phrase-table", "path=model/phrase-table")])
    write("lm/french", "")
    rewrite_model(ini, "tagged", model=tiny)
    assert options_of("LM0")["path"] == str(Path("lm/french").resolve())


def test_a_path_with_two_meanings_counts_from_where_the_other_files_are(tiny):
    write("lm.arpa", "")
    rewrite_model(system(), "tagged", model=tiny)
    assert options_of("LM0")["path"] == str(Path("model/lm.arpa").resolve())


def test_every_kind_of_file_is_carried_over(tiny):
    for name in ("labels", "weights", "words", "lexicon", "binary.minphr", "corpus.en.mct"):
        write(f"model/{name}", "")
    sections = (
        "[unknown-lhs]\nlabels\n[weight-file]\nweights\n[alternate-weight-setting]\nid=a weight-file=weights x=1\n"
    )
    edits = [
        ("[weight]", f"{sections}[weight]"),
        ("path=reordering-table", "path=reordering-table sparse-words-source-top=words sparse-phrase=1"),
        *added_feature("Other name=Other lex-e2f=lexicon table-limit=20 factor=words path=binary"),
        *added_feature("Prefixed name=Prefixed path=corpus."),
    ]
    rewrite_model(system(edits=edits), "tagged", model=tiny)
    ini, model = MosesIni("tagged/moses.ini"), Path("model").resolve()
    assert [ini.setting(name, "") for name in ("unknown-lhs", "weight-file", "alternate-weight-setting")] == [
        f"{model}/labels",
        f"{model}/weights",
        f"id=a weight-file={model}/weights x=1",
    ]
    assert options_of("Prefixed")["path"] == f"{model}/corpus."
    assert options_of("LexicalReordering0")["sparse-words-source-top"] == f"{model}/words"
    assert list(options_of("Other").values()) == ["Other", f"{model}/lexicon", "20", "words", f"{model}/binary"]


def test_a_model_in_a_folder_with_a_space_is_reached_by_links(tiny):
    system(edits=added_feature("KENLM name=LM1 path=lm.arpa")).parent.rename("my model")
    rewrite_model("my model/moses.ini", "tagged", model=tiny)
    for name in ("LM0", "LM1"):
        assert " " not in options_of(name)["path"]
        assert Path(options_of(name)["path"]).samefile("my model/lm.arpa")


def test_another_factor_delimiter(tiny):
    edits = [("[weight]", "[factor-delimiter]\n++\n[weight]"), ("input-factor=0", "input-factor=0,1")]
    table, reordering = ["since++IN a|b++X ||| car a|b ||| 1 1 1 1 ||| 0-0"], ["since++IN a|b++X ||| car a|b ||| 1 2"]
    rewrite_model(system(table, ["he++X ||| il ||| 3 4", *reordering], edits), "tagged", model=tiny)
    assert {"since_CAUSE++IN a|b++X", "since_TEMPORAL++IN"} <= sources(lines("tagged/phrase-table.gz"))
    assert "since_CAUSE++IN a|b++X ||| car a|b ||| 1 2" in lines("tagged/reordering-table.gz")


def test_a_lattice_folder_weighs_its_arcs_against_the_other_features(tiny):
    rewrite_model(system(edits=[("[weight]", "[inputtype]\n0\n[weight]")]), "tagged", model=tiny, lattice=True)
    ini, original = MosesIni("tagged/moses.ini"), MosesIni("model/moses.ini")
    assert (ini.takes_lattices, original.takes_lattices) == (True, False)
    others = sum(abs(weight) for weights in original.weights().values() for weight in weights) - 1
    assert ini.weights()["InputFeature0"] == [pytest.approx(LATTICE_WEIGHT * others, rel=1e-3)]


def test_a_tuned_lattice_weight_is_kept(tiny):
    rewrite_model(
        system(edits=added_feature("InputFeature", "InputFeature0= 0.07")), "tagged", model=tiny, lattice=True
    )
    assert MosesIni("tagged/moses.ini").weights()["InputFeature0"] == [0.07]


@pytest.mark.parametrize(
    ("edits", "options", "message"),
    [
        ([("path=phrase-table", "path=gone")], {}, r"line \d+: no file gone; make the path absolute"),
        ([("path=phrase-table", "path=..")], {}, "no file .*; give the path of a text table"),
        ([("path=lm.arpa", "path=/absent/lm")], {}, "no file /absent/lm; check the path"),
        ([("path=lm.arpa", "path=lm")], {}, "no file lm;"),
        ([("path=lm.arpa", "path=")], {}, "an empty path"),
        ([("path=lm.arpa", "path=my lm")], {}, "'lm' is no key=value"),
        ([(" path=phrase-table", "")], {}, "names no file"),
        ([("[weight]", "[unknown-lhs]\ngone\n[weight]")], {}, "no file gone"),
        ([("[feature]", "[other]")], {}, r"no \[feature\]"),
        ([("[weight]", "[ttable-file]\n0 0 0 5 table\n[weight]")], {}, "the old format"),
        ([("input-factor=0", "input-factor=1")], {}, "no phrase table on words"),
        ([("input-factor=0", "input-factor=word")], {}, "bad input-factor"),
        ([("0 T 0", "0 T 1")], {}, "no phrase table 1"),
        ([("[weight]", "[factor-delimiter]\n_\n[weight]")], {}, "a tag would be a factor"),
        ([("0 T 0", "0 T 0\n1 T 0")], {"lattice": True}, r"only with one \[mapping\] step"),
        ([("LM0= ", "LM0= high ")], {"lattice": True}, "bad weights"),
        (added_feature("OpSequenceModel path=lm.arpa"), {"lattice": True}, "aborts on a lattice with OpSequenceModel"),
        ([], {"probability_column": {"Second": 1}}, "no table is named Second; use TranslationModel0"),
        ([], {"probability_column": {"TranslationModel0": -1}}, "probability_column is -1"),
        ([], {"probability_column": -1}, "probability_column is -1"),
        ([], {"moses": "model"}, "no Moses decoder at model"),
        ([], {"moses": "model", "binarise": True}, "needs Moses's CreateProbingPT"),
        ([], {"folder": "my model"}, "Moses cannot read a path"),
        ([], {"folder": "model"}, "no empty folder"),
    ],
)
def test_a_model_that_cannot_be_rewritten_is_refused(tiny, edits, options, message):
    write("model/packed.minlexr", "")
    with pytest.raises(MtconnError, match=message):
        rewrite_model(system(edits=edits), **{"folder": "tagged", "model": tiny, **options})
    assert os.listdir() == ["model"]


def test_a_windows_ini_reads_the_same(tiny):
    text = system().read_text()
    rewrite_model(write("model/moses.ini", "\ufeff" + text.replace("\n", " # note\r\n").rstrip()), "tagged", model=tiny)
    assert MosesIni("tagged/moses.ini").weights() == MosesIni(DEMO / "model/moses.ini").weights()


def stand_in_tool(name, script='echo "$@" > "$0.arguments"'):
    write(f"moses/bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)


def test_binarising_changes_the_kind_of_a_table_and_keeps_its_weights(tiny, monkeypatch):
    stand_in_tool("CreateProbingPT")
    monkeypatch.setenv("MOSES_ROOT", "moses")
    edits = [("name=TranslationModel0 ", ""), ("TranslationModel0=", "PhraseDictionaryMemory0=")]
    rewrite_model(system(edits=edits), "tagged", model=tiny, binarise=True)
    table = next(feature for feature in MosesIni("tagged/moses.ini").features if feature.kind == "ProbingPT")
    assert (table.name, Path(table.options["path"]).name) == ("PhraseDictionaryMemory0", "phrase-table")
    assert lines("moses/bin/CreateProbingPT.arguments")[0].endswith("/phrase-table --num-scores 4")
    assert options_of("LexicalReordering0")["path"].endswith(".gz")


def test_a_tool_that_fails_is_quoted_and_nothing_is_left(tiny):
    stand_in_tool("moses")
    stand_in_tool("processPhraseTableMin", "echo out of memory >&2; exit 3")
    with pytest.raises(MtconnError, match=r"processPhraseTableMin failed with status 3 \(out of memory\)"):
        rewrite_model(system(), "tagged", model=tiny, binarise=True, moses="moses/bin/moses")
    assert sorted(os.listdir()) == ["model", "moses"]


@pytest.mark.parametrize(
    ("table", "edits", "message"),
    [
        ([*SINCE, "zoo ||| parc ||| 1 1 1 1 ||| 0-0 ||| 1 1 1 ||| rare 1"], [], "line 4: sparse features"),
        (SINCE, added_feature("PhraseDictionaryGroup members=TranslationModel0"), "needs Moses's processPhraseTable"),
    ],
)
def test_what_cannot_be_binarised_is_refused_before_the_work(tiny, table, edits, message):
    stand_in_tool("CreateProbingPT")
    with pytest.raises(MtconnError, match=message):
        rewrite_model(system(table, edits=edits), "tagged", model=tiny, binarise=True, moses="moses")
    assert os.listdir("moses/bin") == ["CreateProbingPT"]


def test_the_folder_keeps_a_models_lexicon_unless_another_replaced_it():
    model = model_with_lexicon({"since": {"CAUSE": "puisque", "TEMPORAL": "depuis"}}, "en", "fr")
    rewrite_model(system(SINCE), "learnt", model=model)
    rewrite_model(
        system(SINCE), "listed", model=model, target=write("own", ["connective,translation,senses", "since,car,cause"])
    )
    assert [load_model(name).lexicon.translations[0].forms for name in ("learnt", "listed")] == [("puisque",), ("car",)]


def test_a_line_of_a_folders_table_without_scores_is_named(tiny):
    with pytest.raises(MtconnError, match="phrase-table, line 4: too few fields"):
        rewrite_model(system([*SINCE, "yes ||| oui"]), "tagged", model=tiny)


def test_a_factored_system_gets_a_table_of_tagged_words_without_factors(tiny):
    edits = [("[input-factors]\n0\n", "[input-factors]\n0\n1\n"), ("table input-factor=0", "table input-factor=0,1")]
    ini = system([line.replace("since", "since|IN") for line in SINCE], edits=edits)
    rewrite_model(ini, "tagged", model=tiny)
    assert list(MosesIni("tagged/moses.ini").section("mapping").values()) == ["0 T 0", "1 T 1"]
    known = sources(lines(options_of("TaggedWords")["path"]))
    assert known >= {
        f"{word}_{tag}" for word, tags in load_model("tagged").writable.tags_by_word.items() for tag in tags
    }
    assert {"yet_TEMPORAL", "although_CONCESSION"} < known
    with pytest.raises(MtconnError, match="factored table would let a tag through"):
        rewrite_model(ini, "lattices", model=tiny, lattice=True)
    with pytest.raises(MtconnError, match="factored table would let a tag through"):
        rewrite_model(write(ini, [*lines(ini), "[search-algorithm]", "3"]), "chart", model=tiny)


def test_a_truecaser_beside_the_language_model_serves_the_tagger_too(tiny):
    ini = system(edits=[("path=lm.arpa", "path=../lm/lm.arpa")])
    write("lm/lm.arpa", lines("model/lm.arpa"))
    write("lm/truecase-model.en", "THE (1/1)\n")
    rewrite_model(ini, "tagged", model=tiny)
    assert succeed("mtconn-tag", "--model", "tagged", stdin="The end.\n") == "THE end .\n"
