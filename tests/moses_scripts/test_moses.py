"""Every way of passing a label, with real Moses."""

import re
from pathlib import Path

import pytest

from mtconn.tagging.formats import XML_MODE
from phrase_table_tools import rewrite_model
from tests.support import DEMO, TINY
from tests.support.commands import succeed

pytestmark = pytest.mark.moses
INPUT = (DEMO / "input.en").read_text()
OPENINGS = ["puisque", "la route est fermée depuis", "même si", "le prix a baissé dans le nord , tandis qu"]


def assert_senses_are_right(translations):
    assert len(translations) == INPUT.count("\n")
    assert translations[0].startswith(("puisque", "car"))
    assert all(map(str.startswith, translations[1:], OPENINGS[1:]))


@pytest.mark.parametrize("method", ["reweight", "paper"])
def test_a_rewritten_model_translates_by_sense(moses, method):
    rewrite_model(DEMO / "model/moses.ini", "tagged", method=method)
    tagged = succeed("mtconn-tag", "--threshold", "0", stdin=INPUT)
    assert_senses_are_right(
        succeed(moses, "-f", Path("tagged/moses.ini").resolve(), stdin=tagged, cwd="/").splitlines()
    )


def test_untagged_input_translates_as_before(moses, demo_model):
    before = succeed(moses, "-f", "moses.ini", stdin=INPUT, cwd=DEMO / "model")
    assert before.startswith("depuis")
    assert succeed(moses, "-f", demo_model, stdin=INPUT) == before


def test_no_tag_is_unknown(moses, demo_model):
    text = "still_CONTRAST then_CAUSE however_CONTRAST even though_CONCESSION while_SIMULTANEITY she ate\n"
    succeed(moses, "-f", demo_model, "-output-unknowns", "unknown", stdin=text)
    assert sorted(Path("unknown").read_text().split()) == ["ate", "even", "she"]


def test_xml_works_with_the_untouched_model(moses):
    text = succeed("mtconn-tag", "--format", "xml", stdin=f"{INPUT}a | <b> [c] since 1990\n")
    output = succeed(moses, "-f", "moses.ini", "-xml-input", XML_MODE, stdin=text, cwd=DEMO / "model").splitlines()
    assert output[0].startswith(("puisque", "car"))
    assert output[-1].strip() == "a &#124; &lt;b&gt; &#91;c&#93; depuis 1990"


def test_lattices_survive_empty_lines_and_quotes(moses):
    succeed("mtconn-rewrite", DEMO / "model/moses.ini", "tagged", "--lattice")
    # A model of fixed confidence, since the decoder may overrule an unsure arc.
    text = succeed("mtconn-tag", "--model", TINY, "--format", "lattice", stdin=f"\n  \nit's a\\b .\n{INPUT}")
    output = succeed(moses, "-f", "tagged/moses.ini", stdin=text).splitlines()
    assert [line.strip() for line in output[:3]] == ["", "", "it's a\\b ."]
    assert len(output) == 3 + INPUT.count("\n")
    assert output[3].startswith(("puisque", "car"))
    assert output[4].startswith(OPENINGS[1])


def test_routing_between_two_decoders(moses, demo_model):
    commands = ["--baseline", f"cd {DEMO / 'model'} && {moses} -f moses.ini", "--tagged", f"{moses} -f {demo_model}"]
    assert_senses_are_right(succeed("mtconn-route", *commands, stdin=INPUT).splitlines())


def test_markup_reaches_the_decoder_whole(moses):
    line = '<n translation="dès 1990">since 1990</n> <wall /> , since the road was closed [x]\n'
    text = succeed("mtconn-tag", "--model", TINY, "--format", "xml", stdin=line)
    output = succeed(moses, "-f", "moses.ini", "-xml-input", XML_MODE, stdin=text, cwd=DEMO / "model")
    assert re.fullmatch(r"dès 1990 , (car|puisque) la route était fermée &#91;x&#93;", output.strip())


def test_a_router_escapes_brackets_for_its_baseline_too(moses):
    decoder = f"cd {DEMO / 'model'} && {moses} -f moses.ini -xml-input {XML_MODE}"
    output = succeed("mtconn-route", "--format", "xml", "--baseline", decoder, "--tagged", decoder, stdin="[x] rose\n")
    assert output.strip() == "&#91;x&#93; a augmenté"
