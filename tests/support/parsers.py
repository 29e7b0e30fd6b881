"""A small valid file of every kind that mtconn reads, each with a call that reads and uses it."""

import gzip
import json
import shutil
import zipfile
from functools import partial
from pathlib import Path

import mtconn
from moses_scripts.experiment.config import read_config
from moses_scripts.stand_in import LanguageModel, decode_file
from moses_scripts.translation.finishing import Finisher
from moses_scripts.translation.pipeline import Pipeline
from mtconn import Bitext, Comparison, LabelledCorpus, Tagger, Tagging
from mtconn.classifier.features.groups import add_translation
from mtconn.classifier.storage import load_model
from mtconn.classifier.treebanks.documents import parse_tree
from mtconn.io.lines import read_chunks, read_lines
from mtconn.learning.learner import read_words
from mtconn.lexicon.labels import read_labels
from mtconn.lexicon.lexicon import load_lexicon
from mtconn.text.casing import Truecaser
from mtconn.text.connectives import AMBIGUOUS
from mtconn.text.conventions import Conventions, Preparation
from mtconn.text.documents import EITHER, DocumentReader
from mtconn.text.languages import LanguagePair
from mtconn.text.tags import default_tag_set
from mtconn.text.tokens import Sentence
from phrase_table_tools import rewrite_model, rewrite_table
from phrase_table_tools.moses_ini import MosesIni
from tests.classifier import test_treebanks as treebanks
from tests.support import FIXTURES, tiny_model, write
from tests.support.toy_corpus import ENGLISH, toy_bitext
from tests.text.test_bitext import TMX_UNITS, TSV, tmx

TOKENISED = ["While he ate , we left since 1990 .", "even though it is &quot; not yet &quot; ready"]
MARKUP = ['<n translation="since 1990" prob="0.5">since 1990</n> <wall /> <zone> yet </zone> , since it grew']
PLAIN = ["While Mr. O'Neil ate, we left (since 1990).", "It isn’t ready yet; see <b>www.example.org</b>!"]
TABLE = [
    "since ||| depuis ||| 0.5 0.5 0.6 0.6 ||| 0-0 ||| 9 9 5",
    "since ||| puisque ||| 0.5 0.5 0.4 0.4 ||| 0-0 ||| 9 9 4",
    "since it ||| comme il ||| 1 1 1 1 ||| 0-0 1-1 ||| 1 1 1 ||| ||| {{Counts 1}}",
]


def parsers():
    """Write the valid files into the working folder, and return the calls by file name."""
    shutil.copytree(FIXTURES / "release-1", ".", dirs_exist_ok=True)
    tiny_model("tiny")
    return _texts() | _sheets() | _corpora() | _treebanks() | _models() | _moses_files() | _scored_files()


def _tagging(name, content, **settings):
    write(name, content)
    return {name: partial(mtconn.tag_file, name, "/dev/null", Tagging(**{"model": "tiny"} | settings))}


def _texts():
    write("packed.gz", gzip.compress(b"since it rained\n" * 3, mtime=0))
    write("truecase-model", ["the (90/99) The (9)", "Paris (0.1/0.1)"])
    write("document", ["  A title", "", "- While Mr. Smith ate, we", "  left. He stayed!", "", "It rained."])
    write("words", ["# to try", "since", "as long as", "d'abord"])
    write("translated", [*PLAIN, "", "1. Write to a@example.org: ÉTÉ", "| **a** | [b](c) `d` |", "```", "e"])
    write("baseline-output", ["puisqu&apos; il pleut ||| 0-0 1-1 2-2", "comme |0-0| il pleut |1-2|"])
    return {
        "translated": _translate,
        "baseline-output": partial(_add_translations, load_lexicon("fr")),
        **_tagging("text-for-eu", TOKENISED, model="eu"),
        **_tagging("text-for-pdtb100", TOKENISED, model="pdtb100", format="jsonl", context=True),
        **_tagging("text-for-zh", ["当 他 来 的 时候 ， 但是 我 走 了 。"], model="zh"),
        **_tagging("text-as-lattice", TOKENISED, format="lattice"),
        **_tagging("factors", ["while|IN he|PRP ate|VBD", "mean@@|X while|IN"], format="factor"),
        **_tagging("markup", MARKUP),
        **_tagging("markup-as-xml", [*MARKUP, *TOKENISED], format="xml"),
        **_tagging("plain-text", PLAIN, keep_text=True),
        **_tagging("plain-text-as-jsonl", PLAIN, raw=True, format="jsonl"),
        "packed.gz": lambda: list(read_lines("packed.gz")),
        "truecase-model": lambda: Truecaser.load("truecase-model")("The paris"),
        "document": lambda: list(_paragraphs("document")),
        "words": lambda: read_words("words"),
        "experiment.toml": lambda: read_config("experiment.toml"),
    }


def _translate():
    """All that mtconn-translate does around a decoder that copies its input."""
    pipeline = Pipeline(Preparation("en", Conventions.of_phrases(["while he ate"])), None)
    finisher = Finisher("fr", default_tag_set("en"), is_lower_cased=True)
    for batch in pipeline.prepare(_paragraphs("translated"), "translated", splits=True):
        finisher.finish(batch.passages, batch.pieces.lines)


def _paragraphs(name):
    return DocumentReader(name, EITHER, "en").paragraphs(read_chunks(name))


def _add_translations(lexicon):
    for line in read_lines("baseline-output"):
        add_translation(Sentence.of("since it rains"), line, lexicon)


def _sheets():
    write("lexicon", ["# source: en", "# tags: ROLE", "connective,translation,senses,weak,count,language"])
    with Path("lexicon").open("a") as sheet:
        sheet.write("as,comme / s' (il),ROLE/CAUSE,yes,3,fr\nsince,depuis,TEMPORAL\n")
    write("unicode-text", "connective\tthreshold\r\nsince\t0,9\r\nyet\tnever\r\n".encode("utf-16"))
    write("percentages", ["connective;threshold", "since;90%", "yet;1"])
    write("rules", ["connective,context,tag,threshold,prefer,never", "since,since 1990,TEMPORAL", "yet,,,0.7"])
    with Path("rules").open("a") as sheet:
        sheet.write("since,,CAUSE,,car,comme\nwhile,while he,none\n")
    model = load_model("tiny")
    judged = partial(mtconn.score_judging_sheets, ["judged.csv"], "judging-key.tsv")
    return {
        "lexicon": lambda: load_lexicon("lexicon").hits("as", ["s'", "il"]),
        "labels.csv": lambda: list(read_labels("labels.csv")),
        "labels.tsv": lambda: LabelledCorpus(["labels.tsv"]).examples(AMBIGUOUS),
        "unicode-text": lambda: model.read_thresholds("unicode-text"),
        "percentages": lambda: model.read_thresholds("percentages"),
        "rules": lambda: model.read_rules("rules"),
        "judged.csv": judged,
        "judging-key.tsv": judged,
        "splits.tsv": lambda: list(LabelledCorpus(["gold"], "pdtb3", "raw", splits="splits.tsv").documents("zh")),
    }


def _corpora():
    write("a.en", ["a b c", "d"])
    write("a.fr", ["x y", "z"])
    write("links", ["0-0 2p1", "0-0 ||| -2.5"])
    write("pairs.tsv", TSV)
    write("pairs", TSV.replace("\t", " ||| "))
    write("pairs.tmx", tmx(TMX_UNITS))
    write("projection", Path("projection.jsonl").read_text().splitlines()[:3])
    write("tree", ["( (S (IN Since) (NP-SBJ (-NONE- *)) (VP (VBD rained))) )"])
    return {
        "tree": lambda: [parse_tree(line, "tree", 1).leaves() for line in read_lines("tree")],
        "links": lambda: list(Bitext("a.en", "a.fr", "links").pairs(LanguagePair("en", "fr"))),
        "pairs.tsv": lambda: list(Bitext("pairs.tsv").pairs(LanguagePair("en", "fr"))),
        "pairs": lambda: list(Bitext("pairs").pairs(LanguagePair("en", "fr"))),
        "pairs.tmx": lambda: list(Bitext("pairs.tmx").pairs(LanguagePair("en", "fr"))),
        "projection": lambda: mtconn.study_projection("projection"),
    }


def _treebanks():
    gum, task, _ = treebanks.gum(), treebanks.conll16(), treebanks.pdtb2()
    Path("pipes").rename("pipes2")
    second, third = LabelledCorpus(["pipes2"], "pdtb2", "raw", "trees"), treebanks.pdtb3()
    corpora = {
        "gum/dep/doc.conllu": gum,
        "task/relations.json": task,
        "task/parses.json": task,
        "pipes2/02/wsj_0201.pipe": second,
        "trees/wsj_0201.mrg": second,
        "pipes/doc": third,
        "raw/doc.txt": third,
    }
    return {name: partial(corpus.examples, AMBIGUOUS) for name, corpus in corpora.items()}


def _models():
    mtconn.learn_model(toy_bitext(400, ENGLISH[:1]), "learnt", languages=("en", "fr"), words=["since"])
    write("table", TABLE)
    calls = {"model.mtconn": lambda: Tagger("model.mtconn").tag("since it rained")}
    shutil.copy(FIXTURES / "release-2/learnt.mtconn", "learnt-2")
    for model in ("model.mtconn", "tiny", "learnt", "learnt-2"):
        with zipfile.ZipFile(model) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        header = write(f"{model}.json", json.dumps(json.loads(members.pop("model.json"))))
        calls[header.name] = partial(_use_model, header, members)
    return calls


def _use_model(header, members):
    with zipfile.ZipFile("repacked", "w") as archive:
        for name, content in {"model.json": header.read_bytes(), **members}.items():
            archive.writestr(name, content)
    mtconn.tag_file(["since it rained , while we left"], "/dev/null", Tagging("repacked", "xml"))
    if header.name == "learnt.json":
        rewrite_table("table", "/dev/null", model="repacked")


def _moses_files():
    write("phrases", TABLE)
    write("model/phrase-table", TABLE)
    write("decoded-table", TABLE)
    write("model/reordering-table", [" ||| ".join([*line.split(" ||| ")[:2], "0.5 " * 5 + "0.5"]) for line in TABLE])
    ini = Path("model/moses.ini").read_text()
    write("model/parsed.ini", ini)
    write("model/decoded.ini", ini.replace("=phrase-table", "=../decoded-table"))

    def rewrite():
        shutil.rmtree("tagged", ignore_errors=True)
        rewrite_model("model/moses.ini", "tagged", model="tiny", lattice=True)

    decode = partial(decode_file, "model/decoded.ini", ["since it"], "/dev/null")
    return {
        "phrases": lambda: rewrite_table("phrases", "/dev/null", model="tiny"),
        "model/reordering-table": rewrite,
        "model/moses.ini": rewrite,
        "model/parsed.ini": lambda: MosesIni("model/parsed.ini").weights(),
        "model/decoded.ini": decode,
        "decoded-table": decode,
        "model/lm.arpa": lambda: LanguageModel(Path("model/lm.arpa"), 0.1, {"la", "route"}),
    }


def _scored_files():
    source, reference = ["since it rained", "not yet"], ["comme il pleuvait", "pas encore"]
    write("segmented", ["puisque |0-0| il pleut |1-2|", "pas |0-0| encore |1-1|"])
    write("with-links", ["puisque il pleut ||| 0-0 1-1 2-2", "pas encore_X ||| 0-0 1-1"])
    write("references", ["comme il pleuvait\tpuisqu'il pleut", "pas encore\ttoujours pas"])
    write("scored-source", ['since_CAUSE it <n translation="a">rained</n>', "not yet"])
    write("annotated", ["puis@@ que |0-0| il|UNK|UNK|UNK pleut </s>", "pas encore"])
    return {
        "annotated": lambda: Comparison(source, reference, ["annotated"]),
        "segmented": lambda: mtconn.evaluate(Comparison(source, reference, ["segmented"])),
        "with-links": lambda: mtconn.diff_translations(Comparison(source, None, [reference, "with-links"])),
        "references": lambda: mtconn.evaluate(Comparison(source, "references", [reference])),
        "scored-source": lambda: mtconn.evaluate(Comparison("scored-source", reference, [reference])),
    }
