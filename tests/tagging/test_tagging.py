import ast
import gzip
import json
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtconn import MtconnError, Tagger, Tagging, tag_file
from mtconn.text.tags import default_tag_set
from tests.support import BOM, CAUSAL, TAGGED, TINY, as_saved, lines, needs_parser, needs_wordnet, python, write
from tests.support.commands import fail, run, start, succeed

PIECES = ["while", "While", "SINCE", "even though", "yet", "a", "it rained", ",", ".", "1990", "|", "<b>", "é", "_"]
SPACES = [" ", " ", " ", "  ", "\t", "\u2028", "\x85", "\x0c", "\xa0", "\r", ""]
any_line = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(SPACES)).map("".join), max_size=12).map("".join)
THRESHOLDS = "connective\tthreshold\nsince\tnever\nwhile\t0.5\n"


def tagged(content, **settings):
    tag_file(write("in", content), "out", Tagging(**{"model": TINY} | settings))
    return Path("out").read_bytes().decode()


def test_a_fresh_install_tags_a_line():
    assert re.fullmatch(
        r"while_[A-Z]+ he ate , we left \.\n", succeed("mtconn-tag", stdin="While he ate , we left .\n")
    )


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (CAUSAL, TAGGED),
        ("it has been shut since 1990 .", "it has been shut since_TEMPORAL 1990 ."),
        ("Even though it rained , we left .", "Even though_CONCESSION it rained , we left ."),
        ("we must cut costs while protecting jobs .", "we must cut costs while_SIMULTANEITY protecting jobs ."),
        ("it is not ready yet .", "it is not ready yet_TEMPORAL ."),
    ],
)
def test_the_default_model_on_clear_cases(line, expected):
    assert Tagger().tag(line) == expected


@given(any_line)
def test_removing_the_tags_gives_back_the_line(tagger, line):
    output = tagger.tag(line).replace("&#124;", "|")
    pieces = zip(*(re.split("([ \t])", text) for text in (line, output)), strict=True)
    for before, after in pieces:
        word, bar, factors = before.partition("|")
        stem = word.removesuffix("\r")
        tags = default_tag_set().tags_of(stem.lower())
        assert after in [before, *(f"{stem.lower()}_{tag}{word[len(stem) :]}{bar}{factors}" for tag in tags)]


@given(any_line)
def test_tagging_twice_changes_nothing(tagger, line):
    assert tagger.tag(tagger.tag(line)) == tagger.tag(line)


@given(st.lists(any_line, max_size=6), st.sampled_from(["suffix", "factor", "xml", "lattice", "jsonl"]))
def test_one_line_in_is_one_line_out(text, form):
    assert tagged(["first", *text], format=form).count("\n") == 1 + len(text)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"", ""),
        (b"\n", "\n"),
        (CAUSAL, f"{TAGGED}\n"),
        (f"{CAUSAL}\r\n\r\n", f"{TAGGED}\r\n\r\n"),
        (BOM + CAUSAL.capitalize().encode(), f"{TAGGED}\n"),
        (f"{CAUSAL} a\u2028b c\x85d e\x0cf g\x1ch\nnext\n", f"{TAGGED} a\u2028b c\x85d e\x0cf g\x1ch\nnext\n"),
        (f"&quot; {CAUSAL.capitalize()}\n  \n", f"&quot; {TAGGED}\n  \n"),
    ],
)
def test_all_but_the_tag_is_left_as_it_came(content, expected):
    assert tagged(content, threshold=0) == expected


def test_reserved_characters_are_escaped_where_moses_would_misread_them():
    line = "news | while a|b fell ||| [sic] <b> &#124;\n"
    assert re.sub("_[A-Z]+", "", tagged(line)) == line.replace("|", "&#124;")
    words = [token.rpartition("|")[0] for token in tagged(line, format="factor").split()]
    assert " ".join(words) == "news &#124; while a&#124;b fell &#124;&#124;&#124; &#91;sic&#93; &lt;b&gt; &#124;"
    for form in ("xml", "lattice"):
        assert not re.search(r"\[sic|<b>|a\|b", tagged(line, format=form))


def test_every_token_gains_one_factor():
    assert tagged("nothing here .\n", format="factor") == "nothing|O here|O .|O\n"
    assert tagged("Since|IN 1990|CD\n", format="factor") == "since|IN|TEMPORAL 1990|CD|O\n"


def test_xml_offers_the_translations_of_the_sense():
    option = ElementTree.fromstring(f"<s>{tagged(CAUSAL, format='xml')}</s>")[0]
    forms = option.get("translation").split("||")
    assert (option.text, len(forms)) == ("since", len(option.get("prob").split("||")))
    assert "car" in forms
    assert "depuis" not in forms


def test_a_lattice_has_the_distribution_and_a_bare_arc():
    first, empty = map(ast.literal_eval, tagged([CAUSAL, ""], format="lattice").splitlines())
    arcs = {word: probability for word, probability, _ in first[0]}
    assert arcs == pytest.approx({"since_CAUSE": 0.9 / 1.001, "since_TEMPORAL": 0.1 / 1.001, "since": 0.000999}, 1e-3)
    assert first[1] == (("the", 1, 1),)
    assert len(empty) == 1


def test_jsonl_lists_every_candidate():
    output = tagged([CAUSAL, ""], format="jsonl", thresholds=write("t", THRESHOLDS))
    first, second = map(json.loads, output.splitlines())
    (label,) = first["connectives"]
    probabilities, confidence = label.pop("probabilities"), label.pop("confidence")
    assert label == {"start": 0, "end": 1, "connective": "since", "sense": "CAUSE", "tag": None}
    assert (confidence, probabilities) == (0.9, {"CAUSE": 0.9, "TEMPORAL": 0.1})
    assert second == {"connectives": []}


def test_a_threshold_leaves_unsure_words_bare(tagger):
    (label,) = tagger.label(CAUSAL)
    assert [Tagger(TINY, threshold=label.confidence + step).tag(CAUSAL) for step in (0, 1e-6)] == [TAGGED, CAUSAL]


@pytest.mark.parametrize("way", as_saved(THRESHOLDS))
def test_thresholds_read_the_same_however_they_are_saved(way):
    assert Tagger(TINY, thresholds=write("t.tsv", as_saved(THRESHOLDS)[way])).tag(CAUSAL) == CAUSAL


@pytest.mark.parametrize("row", ["yet\t1.5", "yet\thigh", "whilst\t0.5", "since\t0.1"])
def test_a_bad_threshold_is_named(row):
    with pytest.raises(MtconnError, match=r"t\.tsv, line 4"):
        Tagger(TINY, thresholds=write("t.tsv", THRESHOLDS + row))


def test_raw_text_is_tokenised_escaped_and_truecased():
    write("casing", ["the (9/10) The (1)", "Paris (5/5)"])
    output = succeed(
        "mtconn-tag", "--model", TINY, "--truecase-model", "casing", stdin="The shop isn't in Paris [sic] since 1990.\n"
    )
    assert output == "the shop isn &apos;t in Paris &#91; sic &#93; since_TEMPORAL 1990 .\n"
    assert json.loads(tagged("Not yet.", raw=True, format="jsonl"))["tokens"] == ["Not", "yet", "."]


def test_invalid_utf8_is_named_with_its_line():
    message = fail("mtconn-tag", stdin=b"ok\ncaf\xe9 shut since it rained\nok\n", env={"LC_ALL": "C"})
    assert "standard input, line 2: not valid UTF-8" in message


@pytest.mark.parametrize(
    ("model", "times"),
    [pytest.param(TINY, 50_000, id="tiny"), pytest.param("pt-full", 500, marks=[needs_parser, needs_wordnet])],
)
def test_a_very_long_line_is_one_line(model, times):
    (line,) = tagged("while it rained , " * times, model=model, format="jsonl").splitlines()
    assert len(json.loads(line)["connectives"]) == times


@pytest.mark.parametrize("options", [[], ["--jobs", "2"]])
def test_a_line_on_an_open_pipe_is_answered_at_once(options):
    with start("mtconn-tag", "--model", TINY, *options, bufsize=0) as process:
        for _ in range(2):
            process.stdin.write(f"{CAUSAL}\n".encode())
            assert process.stdout.readline().decode() == f"{TAGGED}\n"


def test_a_closed_pipe_ends_quietly():
    write("in", [CAUSAL] * 50_000)
    result = run("sh", "-c", f"mtconn-tag --model {TINY} in | head -1")
    assert (result.stdout.decode(), result.stderr) == (f"{TAGGED}\n", b"")


@pytest.mark.parametrize("suffix", [".gz", ".xz", ".bz2"])
def test_compression_goes_by_suffix(suffix):
    tag_file(write("in", [CAUSAL]), f"middle{suffix}", Tagging(TINY))
    tag_file(f"middle{suffix}", "out", Tagging(TINY))
    assert not Path(f"middle{suffix}").read_bytes().startswith(b"since")
    assert lines("out") == [TAGGED]


def test_a_damaged_input_leaves_no_output():
    write("in.gz", gzip.compress(f"{CAUSAL}\n".encode() * 9000)[:-20])
    with pytest.raises(MtconnError, match=r"in\.gz: damaged"):
        tag_file("in.gz", "out")
    assert [path.name for path in Path().iterdir()] == ["in.gz"]


def test_an_input_is_never_overwritten():
    with pytest.raises(MtconnError, match="also read"):
        tag_file(write("in", [CAUSAL]), "./in")
    assert lines("in") == [CAUSAL]


def test_tagging_imports_no_heavy_library():
    code = "import sys, mtconn; mtconn.Tagger().tag('yet'); print(*sys.modules)"
    assert not {"sklearn", "scipy", "nltk", "sacremoses", "spacy"} & set(succeed(sys.executable, "-c", code).split())


@pytest.mark.parametrize("name", ["pt", "pdtb100", pytest.param("pt-full", marks=[needs_parser, needs_wordnet])])
def test_treebank_models_tag_connectives_and_leave_other_uses_bare(name):
    text = ["we stayed at home , since it was raining .", "he is still at home after lunch ."]
    assert tagged(text, model=name).splitlines() == [text[0].replace("since", "since_CAUSE"), text[1]]


def test_all_labels_writes_senses_that_no_table_knows():
    assert Tagger("pdtb100", all_labels=True).tag("we left because it rained .").count("because_CONTINGENCY") == 1


@pytest.mark.parametrize("word", ["meanwhile", "nonetheless"])
def test_pt_is_unsure_of_connectives_that_it_barely_saw(word):
    (label,) = Tagger("pt").label(f"{word} , the price fell .")
    assert label.confidence < 0.9


@needs_parser
@needs_wordnet
def test_pt_plus_sends_only_the_lines_that_need_it_to_one_decoder():
    decoder = python("for line in sys.stdin: print('puisque ||| 0-0', flush=True); open('seen', 'a').write(line)")
    assert tagged(["no connective", CAUSAL], model="pt-plus", translator=decoder) == f"no connective\n{TAGGED}\n"
    assert lines("seen") == [CAUSAL]


@needs_parser
@needs_wordnet
def test_pt_plus_heeds_the_translation():
    tagger = Tagger("pt-plus")
    cause, time = (tagger.label(CAUSAL, f"{word} ||| 0-0")[0].probabilities["CAUSE"] for word in ("car", "depuis"))
    assert cause > time


def test_pt_plus_says_what_it_needs():
    with pytest.raises(MtconnError, match="--translator"):
        tagged(CAUSAL, model="pt-plus")


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(MtconnError, match=r"pip install '\.\[dask\]'"):
        tag_file(write("in", CAUSAL), "out", scheduler="tcp://127.0.0.1:1")
