import os
import shutil
import sys
from pathlib import Path

import pytest

from moses_scripts import Translator, decode_file
from mtconn import MtconnError, Tagger
from phrase_table_tools import rewrite_model
from tests.support import BOM, DEMO, lines, tiny_model, write
from tests.support.commands import fail, run
from tests.test_release_1 import copy_release

DOCUMENT = "The road\n\n“Since the road was closed, we took\nthe train.” The price rose.\n\n\n"
FRENCH = 'La route\n\n"{} la route était fermée, nous avons pris le train." Le prix a augmenté.\n\n\n'
INI = "[input-factors]\n0\n[feature]\nPhraseDictionaryMemory path=table\n[weight]\nPhraseDictionaryMemory0= 1\n"


@pytest.fixture
def no_moses(monkeypatch):
    monkeypatch.delenv("MOSES_ROOT", raising=False)
    monkeypatch.setenv("PATH", os.defpath)


@pytest.fixture(scope="module")
def tagged(tmp_path_factory, tiny):
    folder = tmp_path_factory.mktemp("translating") / "tagged"
    rewrite_model(DEMO / "model/moses.ini", folder, model=tiny)
    return folder


@pytest.fixture
def echo():
    """A decoder that answers with its input, and notes that and each start of its own."""
    log = Path("decoder.log").absolute()
    program = f"""#!{sys.executable}
import sys
with open({str(log)!r}, "a", buffering=1) as log:
    log.write("started\\n")
    for line in sys.stdin:
        log.write(line)
        print(line, end="", flush=True)
"""
    write("echo/bin/moses", program).chmod(0o755)
    return "echo"


def system(*sources, extra=""):
    write("system/table", [f"{source} ||| x ||| 1" for source in sources])
    return write("system/moses.ini", INI + extra).parent


def translate(folder, text, lines=False, **options):
    with Translator(folder, **{"languages": ["en", "fr"]} | options) as translator:
        return translator.translate(text, lines=lines)


def test_a_document_comes_out_finished_with_its_paragraphs(tagged, no_moses, caplog):
    assert translate(tagged, DOCUMENT, languages=None) == FRENCH.format("Puisque")
    assert "no Moses found" in caplog.text


def test_an_untagged_folder_gets_the_same_preparation(no_moses):
    assert translate(DEMO / "model", DOCUMENT, languages=None) == FRENCH.format("Depuis")


def test_an_abbreviation_at_the_end_shares_its_full_stop(no_moses):
    folder = system()
    write(folder / "table", ["january ||| janv. ||| 1"])
    assert translate(folder, "In January. And so...") == "In janv. And so..."


def test_a_folder_that_the_first_release_wrote_is_tagged_for(echo):
    copy_release(Path("old").absolute())
    translate("old/rewritten", "Since the road was closed, we took the train.", moses=echo)
    assert lines("decoder.log")[1].startswith("since_CAUSE the road")


def test_the_command_reads_a_file_as_windows_saves_it(tagged):
    document = BOM + DOCUMENT.rstrip().replace("\n", "\r\n").encode()
    result = run("mtconn-translate", tagged, stdin=document, env={"MOSES_ROOT": ""})
    assert result.stdout.decode() == FRENCH.format("Puisque").rstrip() + "\n"


def test_lines_stay_lines_and_one_decoder_serves_every_string(tagged, echo):
    with Translator(tagged, moses=echo) as translator:
        assert translator.translate("It rose. It fell,\nwe left\n \n\x01\na|b [c]", lines=True) == (
            "It rose. It fell,\nWe left\n\n\nA | b [c]"
        )
        assert translator.translate("") == ""
        assert translator.translate("It doesn’t.") == "It doesn 't."
    assert lines("decoder.log") == [
        *("started", "it rose . it fell ,", "we left", "a &#124; b &#91; c &#93;", "it doesn &apos;t ."),
    ]


def test_each_sentence_is_tagged_after_the_one_before_up_to_a_blank_line(tagged, echo, monkeypatch):
    seen = []

    def label_all(_tagger, lines, previous):
        seen.extend(previous)
        return [[] for _ in lines]

    monkeypatch.setattr(Tagger, "label_all", label_all)
    translate(tagged, "It rose. It fell.\nIt rose.\n\nIt fell.", moses=echo)
    assert seen == ["", "it rose .", "it fell .", ""]


@pytest.mark.parametrize(
    ("sources", "decoded", "finished"),
    [
        (["the", "nato", "left"], "the nato left paris", "The NATO left Paris"),
        (["the", "the a", "NATO", "Left", "paris"], "the NATO Left paris", "The NATO Left paris"),
        (["the", "the a", "The", "NATO", "left"], "The NATO left Paris", "The NATO left Paris"),
    ],
    ids=["lower-cased", "truecased", "as written"],
)
def test_the_table_tells_how_the_model_is_cased(sources, decoded, finished, echo):
    assert translate(system(*sources), "The NATO left Paris", moses=echo) == finished
    assert lines("decoder.log")[1] == decoded


def test_a_truecasing_model_beside_the_table_or_given_comes_first(echo):
    folder = system("the", "nato")
    write("system/truecase-model.en", ["the (1/1)", "Nato (1/1)"])
    translate(folder, "The NATO", moses=echo)
    translate(folder, "The NATO", moses=echo, truecase_model=write("given", ["THE (1/1)"]))
    assert lines("decoder.log")[1::2] == ["the Nato", "THE NATO"]


def test_addresses_come_through_whole(echo):
    text = "Write to Li_Na@example.org, or see (https://example.org/A_b?c=1&d=2)."
    assert translate(system("to"), text, moses=echo) == text


def test_an_overlong_line_is_decoded_in_pieces(echo):
    text = "While it rained, " + "while it rained, " * 120 + "we left."
    assert translate(system("while"), text, lines=True, moses=echo) == text
    assert [len(line.split()) for line in lines("decoder.log")[1:]] == [200, 200, 87]


def test_the_folder_records_its_languages(echo):
    write("fr-en.tsv", ["# source: fr", "connective\ttranslation\tsenses\tlanguage", "comme\tsince\tcause\ten"])
    write("system/table", ["comme ||| since ||| 1 1 1 1 ||| 0-0", "l&apos; ||| the ||| 1 1 1 1 ||| 0-0"])
    ini = write("system/moses.ini", INI.replace("= 1", "= 1 1 1 1"))
    model = tiny_model(senses={"comme": ("CAUSE", "TEMPORAL")}, language="fr")
    rewrite_model(ini, "tagged", model=model, target="fr-en.tsv")
    assert translate("tagged", "Comme l’eau ?", moses=echo, languages=None).endswith(" eau?")  # French has "eau ?"
    assert lines("decoder.log")[1] == "comme_CAUSE l&apos; eau ?"
    with pytest.raises(MtconnError, match="translates from fr, not from en"):
        Translator("tagged", languages=["en", "fr"])


@pytest.mark.parametrize(
    ("extra", "options", "message"),
    [
        ("", {"languages": "en fr"}, "languages"),
        ("", {"languages": ["English", "French"]}, "give the source's code"),
        ("", {"moses": "nowhere"}, "no Moses decoder at nowhere"),
        ("[input-factors]\n1\n", {}, "reads factors"),
        ("[print-alignment-info]\ntrue\n", {}, "remove that section"),
        ("[output-hypo-score]\n1\n", {}, "remove that section"),
        ("[n-best-list]\n-\n1\n", {}, "remove that section"),
        ("[input-file]\ntext\n", {}, "would take the place of your text"),
    ],
)
def test_what_cannot_work_is_refused_before_any_text_is_read(extra, options, message):
    with pytest.raises(MtconnError, match=message):
        Translator(system("a", extra=extra), **{"languages": ["en", "fr"]} | options)


def test_a_tmx_file_is_no_document(tagged, echo):
    with pytest.raises(MtconnError, match="TMX"):
        translate(tagged, '<?xml version="1.0"?>\n<tmx>', moses=echo)


def test_a_decoder_that_fails_leaves_no_output(tagged):
    write("moses", "#!/bin/sh\nexit 3\n").chmod(0o755)
    message = fail("mtconn-translate", tagged, "--moses", "./moses", "-o", "out", stdin=DOCUMENT)
    assert "status 3" in message
    assert not Path("out").exists()


@pytest.mark.parametrize("name", ["moses.ini", "phrase-table", "reordering-table", "lm.arpa"])
def test_no_file_of_the_model_can_be_overwritten(name, no_moses):
    shutil.copytree(DEMO / "model", "model")
    with pytest.raises(MtconnError, match=name):
        decode_file("model/moses.ini", ["it"], f"model/../model/{name}")
    with pytest.raises(MtconnError, match=name):
        Translator("model", languages=["en", "fr"]).translate_file(["it"], f"model/{name}")
    assert Path("model", name).read_bytes() == (DEMO / "model" / name).read_bytes()


@pytest.mark.moses
@pytest.mark.parametrize("options", [{}, {"lattice": True}, {"binarise": True}], ids=str)
def test_real_moses_translates_with_every_kind_of_folder(options, tiny):
    rewrite_model(DEMO / "model/moses.ini", "tagged", model=tiny, **options)
    assert translate("tagged", DOCUMENT, languages=None) == FRENCH.format("Puisque")
