import os
import shutil
import sys
from pathlib import Path

import pytest

from moses_scripts import Translator, decode_file
from mtconn import MtconnError, Tagger, Tagging, tag_file
from phrase_table_tools import rewrite_model
from tests.support import BOM, DEMO, lines, rewriting, tiny_model, write
from tests.support.commands import fail, run, succeed
from tests.test_release_1 import copy_release
from tests.text.test_languages import GERMAN

DOCUMENT = "The road\n\n“Since the road was closed, we took\nthe train.” The price rose.\n\n\n"
FRENCH = 'La route\n\n"{} la route était fermée, nous avons pris le train." Le prix a augmenté.\n\n\n'
INI = "[input-factors]\n0\n[feature]\nPhraseDictionaryMemory path=table\n[weight]\nPhraseDictionaryMemory0= 1\n"


@pytest.fixture
def no_moses(monkeypatch):
    monkeypatch.delenv("MOSES_ROOT", raising=False)
    monkeypatch.setenv("PATH", os.defpath)


@pytest.fixture
def echo():
    """A decoder that answers with its input without tags, and notes that and each start of its own."""
    log = Path("decoder.log").absolute()
    program = f"""#!{sys.executable}
import re, sys
with open({str(log)!r}, "a", buffering=1) as log:
    log.write("started\\n")
    for line in sys.stdin:
        log.write(line)
        print(re.sub("_[A-Z]+", "", line), end="", flush=True)
"""
    write("echo/bin/moses", program).chmod(0o755)
    return "echo"


def system(*sources, extra=""):
    write("system/table", [f"{source} ||| x ||| 1" for source in sources])
    return write("system/moses.ini", INI + extra).parent


def translate(folder, text, lines=False, format=None, **options):
    with Translator(folder, **{"languages": ["en", "fr"]} | options) as translator:
        return translator.translate(text, lines=lines, format=format)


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
            "It rose. It fell,\nwe left\n \n\x01\na|b [c]"
        )
        assert translator.translate("") == ""
        assert translator.translate("It doesn’t.") == "It does not."
    assert lines("decoder.log") == [
        *("started", "it rose . it fell ,", "we left", "mtconnaddress0x &#91; c &#93;", "it does not ."),
    ]


def test_each_sentence_is_tagged_after_the_one_before_up_to_a_blank_line(tagged, echo, monkeypatch):
    seen = []

    def label_all(_tagger, lines, previous, raw):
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


MARKDOWN = """---
title: the road
---
# The **road** was *closed* ##

> It rained on [the road](https://example.org/the_road "the road"), see ![the road](a.png) and [the road][1].

```sh
the road | wc  # the road

```

    the = road(1)

| The road | 10:30 |
|:---|--:|
|the `a \\| b`|**the road**|

(b) the road
- [x] the road\tthe road
<b>The road</b>, <https://example.org>, a\\*b

[1]: https://example.org/the/road"""


@pytest.mark.parametrize(
    "text",
    [
        "Write to Li_Na@example.org, or see (https://example.org/A_b?c=1&d=2).",
        "See https://example.org/_the_/a, https://example.org/f?t=YWJj== and example.org/help/report, or https://example.org/a_(b).",
        "At 10:30 on 12/05/2020 it was 5°C in /usr/local/bin/my_tool and/or C:\\Users\\me, ~/a.txt or src/a/b.py.",
        "Ask @li_na about #Brexit, C++, AT&T, run(), __init__, ±5 m², US$5, --force and $HOME.",
        "We 🇫🇷 and 👨\u200d👩\u200d👧 left 👍🏽 ❤️ 1️⃣ :-)",
        "**Note.** It is ~~not~~ ***so***, _really_ (**yes**): 2*3*4.",
        "Call +44 (0)20 7946 0958 about %TEMP%, arXiv:2101.00001 or $a + b = 3$ now!!! Why?!",
        MARKDOWN,
    ],
)
@pytest.mark.parametrize("line_for_line", [False, True])
def test_what_is_not_prose_comes_through_whole(text, line_for_line, echo):
    format = "markdown" if text == MARKDOWN else None
    assert translate(system("to", "Li"), text, line_for_line, format, moses=echo, languages=["en", "en"]) == text


def test_only_the_prose_of_markdown_is_translated(no_moses):
    write(system() / "table", ["the road ||| la route . ||| 1"])
    text = "# The **road**\n\n- *the road* `the road` [the road](the/road)\n```\nthe road\n```\nThe road\t5°C"
    assert translate("system", text) == (
        "# The **road**\n\n- *la route* `the road` [la route](the/road)\n```\nthe road\n```\nLa route\t5°C"
    )


def test_a_field_is_decoded_apart_from_its_name_and_a_template_not_at_all(echo):
    text = "Sent to: li@example.org\nHe said: it rose.\nIt costs $5 or $6, {{ the price }}."
    assert translate(system("to"), text, moses=echo, languages=["en", "en"]) == text
    assert lines("decoder.log")[1:] == [
        *("sent to :", "mtconnaddress0x", "he said : it rose .", "it costs $ 5 or $ 6 , mtconnaddress0x ."),
    ]


def test_a_sentence_behind_a_tag_gets_its_capital(echo):
    assert translate(system("the", "it", "Li"), "<p>The road.<br>It rose</p>", moses=echo) == (
        "<p>The road.<br> It rose</p>"
    )


def test_french_has_no_space_between_marks_of_exclamation(echo):
    assert translate(system("no"), "No?!", moses=echo) == "No ?!"


def test_a_connective_is_tagged_across_marks(tagged, echo):
    translate(tagged, "It is closed **since** 1990.", moses=echo)
    assert "since_TEMPORAL" in lines("decoder.log")


def test_an_address_ends_where_chinese_goes_on(echo):
    translate(system("请"), "请访问https://example.org/a了解详情，因为下雨。", moses=echo, languages=["zh", "en"])
    assert lines("decoder.log")[1].replace(" ", "") == "请访问mtconnaddress0x了解详情，因为下雨。"


@pytest.mark.parametrize(
    ("language", "sources", "text", "decoded"),
    [
        ("fi", ["eu:n"], "EU:n talo", "eu:n talo"),
        ("ca", ["col·lecció", "l&apos;"], "Col·lecció de l'home", "col·lecció de l&apos; home"),
        ("ca", ["col · lecció", "l &apos; home"], "Col·lecció de l'home", "col · lecció de l &apos; home"),
        ("ga", ["d&apos;"], "D'fhág sé", "d&apos; fhág sé"),
        ("fr", ["l &apos;eau"], "L'eau", "l &apos;eau"),
        ("en", ["long @-@ term"], "A long-term plan", "a long @-@ term plan"),
        ("en", ["it 's"], 'It\'s "so" & so', 'it \'s " so " & so'),
        ("en", ["do n&apos;t"], "We don't", "we do n&apos;t"),
        ("hi", ["क ् या"], "यह क्या है?", "यह क ् या है ?"),
        ("es", ["por"], "¿Por qué? ¡Hola!", "¿ por qué ? ¡ hola !"),
    ],
)
def test_words_are_cut_as_the_table_expects_and_joined_again(language, sources, text, decoded, echo):
    result = translate(system(*sources), text, True, moses=echo, languages=[language, language])
    assert (lines("decoder.log")[1], result.lower()) == (decoded, text.lower())
    assert result[:2].replace("u", "U") == text[:2]


def test_a_contraction_that_the_table_lacks_is_written_out(echo):
    translate(system("don &apos;t", "won", "&apos;s"), "It's so, I don't, he hasn’t, we'll, they won't", moses=echo)
    assert lines("decoder.log")[1] == "it &apos;s so , i don &apos;t , he has not , we will , they will not"


def test_tokenised_text_is_not_tokenised_twice(echo):
    tokens = "it &apos;s a &quot; road &quot; ."
    assert translate(system("&apos;s"), tokens, moses=echo, languages=["en", "en"]) == 'It\'s a "road".'
    assert lines("decoder.log")[1] == tokens


@pytest.mark.parametrize("has_record", [True, False])
def test_plain_text_is_tagged_as_the_folder_s_corpus_was_prepared(has_record, tiny):
    sources = ["Paris", "it 's", "long @-@ term", "since", "the"]
    write("system/table", [f"{source} ||| depuis ||| 1 1 1 1 ||| 0-0" for source in sources])
    write("system/truecase-model.en", ["the (1/1)", "PARIS (1/1)"])
    rewrite_model(write("system/moses.ini", INI.replace("= 1", "= 1 1 1 1")), "tagged", model=tiny, target="fr")
    Path("tagged/phrase-table.gz" if has_record else "tagged/preparation.json").unlink()
    if has_record:
        write("tagged/phrase-table.gz", "never read")
    plain, expected = "The long-term plan's in Paris", "the long @-@ term plan 's in PARIS"
    tag_file([plain], "out", Tagging("tagged", raw=True))
    assert lines("out") == [Tagger("tagged").tag(plain)] == [expected]


def test_a_document_in_another_language_is_refused(tagged, echo):
    assert translate(tagged, "luxury car dealership", moses=echo) == "luxury car dealership"
    with pytest.raises(MtconnError, match="looks like de, not en"):
        translate(tagged, "\n".join(GERMAN), moses=echo)


@pytest.mark.parametrize("leak", ["since_CAUSE", "Since_TEMPORAL"])
def test_a_tag_in_the_decoder_s_answer_is_an_error(tagged, leak):
    write("moses", f"#!/bin/sh\nwhile read -r line; do echo '{leak} il pleut'; done\n").chmod(0o755)
    assert f"wrote the tag {leak}" in fail(
        "mtconn-translate", tagged, "--moses", "./moses", "-o", "out", stdin=DOCUMENT
    )
    assert not Path("out").exists()


@pytest.mark.parametrize("written", ["Since_TEMPORAL", "since_temporal"])
def test_a_written_tag_is_obeyed_and_never_reaches_the_translation(tagged, no_moses, written):
    assert translate(tagged, "Since the road was closed.") == "Puisque la route était fermée."
    assert translate(tagged, f"{written} the road was closed.").startswith("Depuis")
    assert translate(DEMO / "model", f"{written} the road was closed.").startswith("Depuis")


def test_a_written_tag_that_the_folder_lacks_is_refused(tagged, echo):
    with pytest.raises(MtconnError, match="the model has no tag CUASE for since"):
        translate(tagged, "We left since_CUASE it rained.", moses=echo)


@pytest.mark.parametrize(
    ("answer", "finished"),
    [
        ("depuis qu&apos; la route", "Depuis que la route"),
        ("depuis que il pleut", "Depuis qu'il pleut"),
        ("bien que qu&apos; il pleuve", "Bien qu'il pleuve"),
    ],
)
def test_a_conjunction_suits_the_word_after_it(answer, finished, no_moses):
    write(system() / "table", [f"since ||| {answer} ||| 1"])
    assert translate("system", "Since") == finished


def test_the_stand_in_keeps_the_order_of_words():
    sentence = "although the talks , which began in May , have not ended , we hope that the council will vote today ."
    words = sentence.split()
    table = [f"{word} ||| {word.upper()} ||| {0.9 if len(word) < 2 else 0.1 / len(word)}" for word in words[2:]]
    write(system() / "table", [*table, "will vote ||| WILL VOTE ||| 1"])
    decode_file("system/moses.ini", [sentence], "out")
    assert lines("out")[0].upper() == sentence.upper()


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


@pytest.mark.parametrize(
    "text",
    ["Order a car.\n", "| a | b |\n|---|---|\n| the road | 5 |\n", "1. Item 1\n" * 120, "We took the\ntrain.\n"],
    ids=["short", "table", "numbered", "wrapped"],
)
def test_the_diff_takes_any_document_that_was_translated(tagged, echo, text):
    write("out", translate(tagged, text, moses=echo))
    assert "0 of" in succeed("mtconn-diff", "--model", tagged, "--source", write("document", text), "out", "out")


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


@pytest.mark.moses
def test_the_decoder_shows_the_case_of_a_binarised_table(tiny):
    rewrite_model(DEMO / "model/moses.ini", "tagged", model=tiny, binarise=True)
    Path("tagged/phrase-table.gz").unlink()
    assert translate("tagged", DOCUMENT) == FRENCH.format("Puisque")


@pytest.mark.moses
@pytest.mark.parametrize("folder", ["model", "overlay"])
def test_a_binarised_table_shows_how_its_corpus_was_cut(folder, moses, tiny):
    pairs = [
        "long @-@ term ||| durable",
        "@-@ ||| @-@",
        "'s ||| de",
        "has not ||| pas",
        "since mid @-@ May ||| depuis mi-mai",
    ]
    rewriting.system([*rewriting.SINCE, *(f"{pair} ||| 1 1 1 1 ||| 0-0" for pair in pairs)])
    rewrite_model(
        rewriting.binarised(moses, "ProbingPT"),
        "overlay",
        model=tiny,
        corpus=write("corpus", ["It has rained since mid-May."]),
    )
    assert translate(folder, "long-term\n\nTom's\n\nhasn't").split() == ["durable", "Tom", "de", "pas"]
    assert "since_TEMPORAL mid @-@ May" in rewriting.sources(lines("overlay/phrase-table.gz"))


@pytest.mark.moses
def test_a_binarised_table_shows_whether_a_broken_word_is_a_compound(moses):
    words = ["well-known ||| connu", "committee ||| comité"]
    rewriting.system([*rewriting.SINCE, *(f"{pair} ||| 1 1 1 1 ||| 0-0" for pair in words)])
    rewriting.binarised(moses, "ProbingPT")
    assert translate("model", "well-\nknown\n\ncommit-\ntee").split() == ["connu", "comité"]
