"""Each corpus reader, on one small text written out in its format."""

import json
from pathlib import Path

import pytest

from mtconn import LabelledCorpus, MtconnError
from mtconn.classifier.treebanks.documents import sense_name
from mtconn.text.connectives import AMBIGUOUS
from tests.support import BOM, write

TEXT = "We left since it rained.\nIt is still wet.\n"
SENTENCES = [["We", "left", "since", "it", "rained", "."], ["It", "is", "still", "wet", "."]]
TREES = [
    "( (S (NP-SBJ (PRP We)) (VP (VBD left) (NP (-NONE- *)) (SBAR-PRP (IN since) (S (PRP it) (VBD rained)))) (. .)) )",
    "( (S (NP (PRP It)) (VP (VBZ is) (RB still) (JJ wet)) (. .)) )",
]
CAUSE = "Contingency.Cause.Reason"
TIME = "Temporal.Asynchronous.Succession"


def pipe(size, fields):
    return "|".join(fields.get(at, "") for at in range(size)) + "\n"


def pdtb2(name="wsj_0201"):
    explicit = pipe(48, {0: "Explicit", 3: "8..13", 8: "since", 11: CAUSE, 12: TIME, 22: "0..7", 32: "14..23"})
    write(f"pipes/{name[4:6]}/{name}.pipe", explicit + pipe(48, {0: "Implicit"}))
    write(f"raw/{name}", TEXT)
    write(f"trees/{name}.mrg", TREES)
    return LabelledCorpus(["pipes"], "pdtb2", "raw", "trees")


def pdtb3(span="8..13", text=TEXT, more=""):
    explicit = pipe(34, {0: "Explicit", 1: span, 7: "since", 8: CAUSE, 9: TIME, 14: "0..7", 20: "14..23"})
    write("pipes/doc", explicit + more)
    write("raw/doc.txt", text)
    return LabelledCorpus(["pipes"], "pdtb3", "raw")


def conll16():
    def tokens(*positions):
        return {"TokenList": [[0, 0, at, 0, at] for at in positions]}

    parts = {"Connective": tokens(2), "Arg1": tokens(0, 1), "Arg2": tokens(3, 4)}
    write("task/relations.json", json.dumps({"DocID": "doc", "Type": "Explicit", "Sense": [CAUSE, TIME], **parts}))
    parses = []
    for words, tree in zip(SENTENCES, TREES, strict=True):
        parses.append({"words": [[word, {}] for word in words], "parsetree": tree})
    write("task/parses.json", json.dumps({"doc": {"sentences": parses}}))
    return LabelledCorpus(["task"], "conll16")


def conllu_row(token_id, word, misc="_"):
    unused_columns = ["_"] * 7
    return "\t".join([str(token_id), word, *unused_columns, misc])


def gum():
    relations = "PDTB=" + ";".join(f"Explicit:{sense}:since:3:1-2:4-5" for sense in (CAUSE, TIME))
    rows = ["# newdoc id = doc", conllu_row("1-2", "Weleft")]
    for words in SENTENCES:
        for number, word in enumerate(words, 1):
            rows.append(conllu_row(number, word, relations if word == "rained" else "_"))
        rows.append("")
    write("gum/dep/doc.conllu", rows)
    write("gum/const/doc.ptb", TREES)
    return LabelledCorpus(["gum"], "gum")


@pytest.mark.parametrize("treebank", [pdtb2, pdtb3, conll16, gum])
def test_every_reader_gives_the_same_examples(treebank):
    files = treebank()
    assert files.examples(AMBIGUOUS).examples[0].arguments is None
    corpus = files.examples(AMBIGUOUS, oracle=True)
    since, still = corpus.examples
    assert (since.span[:3], since.label) == (("since", 2, 3), "ASYNCHRONOUS/CAUSE")
    assert since.arguments == (["we", "left"], ["it", "rained"])
    assert (still.span.connective, still.label) == ("still", "NONE")
    assert (corpus.unplaced, corpus.missed) == (0, [])


def test_a_conllu_file_may_hold_several_documents():
    gum()
    first = Path("gum/dep/doc.conllu").read_text()
    renamed = first.replace("id = doc", "id = other")
    unnamed = first.replace(" id = doc", "")
    write("gum/dep/doc.conllu", first + renamed + unnamed)
    write("gum/splits.md", ["## test", "* other"])
    examples = LabelledCorpus(["gum"], "gum").examples(AMBIGUOUS).examples
    assert [example.label for example in examples] == ["ASYNCHRONOUS/CAUSE", "NONE"] * 3
    splits = [(example.document, example.split) for example in examples[::2]]
    assert splits == [("doc", "train"), ("other", "test"), ("doc-3", "train")]


def test_the_annotation_tools_own_files_are_no_annotation():
    corpus = pdtb3()
    write("pipes/adjudication_groups.xml", "<groups/>")
    assert len(corpus.examples(AMBIGUOUS).examples) == 2


@pytest.mark.parametrize("treebank", [pdtb2, pdtb3, conll16, gum])
def test_in_context_a_sentence_knows_the_one_before(treebank):
    since, still = treebank().examples(AMBIGUOUS, context=True).examples
    assert (since.sentence.previous, still.sentence.previous.tokens) == (None, SENTENCES[0])
    assert treebank().examples(AMBIGUOUS).examples[1].sentence.previous is None


def test_trees_lose_their_traces_and_function_tags():
    tree = pdtb2().examples(AMBIGUOUS).examples[0].sentence.tree
    assert tree.leaves() == SENTENCES[0]
    assert {node.label() for node in tree.subtrees()} >= {"NP", "SBAR"}


@pytest.mark.parametrize(("name", "split"), [("wsj_0201", "train"), ("wsj_2201", "unused"), ("wsj_2300", "test")])
def test_the_pdtb_is_split_by_section(name, split):
    assert pdtb2(name).examples(AMBIGUOUS).examples[0].split == split


@pytest.mark.parametrize("span", ["8..13", "9..14"])
def test_offsets_may_count_a_bom_or_not(span):
    assert pdtb3(span, BOM + TEXT.encode()).examples(AMBIGUOUS).examples[0].label == "ASYNCHRONOUS/CAUSE"


def test_a_span_that_fits_no_token_is_counted():
    assert pdtb3("10..12").examples(AMBIGUOUS).unplaced == 1


def test_rejected_rows_are_skipped():
    rejected = pipe(34, {0: "Explicit", 1: "31..36", 8: CAUSE, 27: "Rejected"})
    assert pdtb3(more=rejected).examples(AMBIGUOUS).examples[1].label == "NONE"


@pytest.mark.parametrize(
    ("treebank", "file", "content", "message"),
    [
        (pdtb3, "pipes/doc", "\nExplicit|8..13\n", "line 2: 2 fields"),
        (pdtb3, "pipes/doc", pipe(34, {0: "Explicit", 1: "8-13"}), "line 1: '8-13' is no list of spans"),
        (pdtb2, "trees/wsj_0201.mrg", "\n(S (NP We)\n", "line 2: this tree is never closed"),
        (gum, "gum/dep/doc.conllu", "# c\n1 We _\n", "line 2: 1 columns"),
        (conll16, "task/relations.json", "\n{}\n", "line 2: no relation"),
        (conll16, "task/parses.json", "[]", "line 1: not the shared task's"),
    ],
)
def test_a_malformed_file_is_named_with_its_line(treebank, file, content, message):
    corpus = treebank()
    write(file, content)
    with pytest.raises(MtconnError, match=f"{file}, {message}"):
        corpus.examples(AMBIGUOUS)


def test_the_cdtbs_eight_senses_become_four():
    expected = {
        "Alternative": "EXPANSION",
        "Causation": "CONTINGENCY",
        "Conditional": "CONTINGENCY",
        "Conjunction": "EXPANSION",
        "Contrast": "COMPARISON",
        "Expansion": "EXPANSION",
        "Purpose": "CONTINGENCY",
        "Temporal": "TEMPORAL",
    }
    assert {sense: sense_name(sense, top_level=True) for sense in expected} == expected
