"""Every way of passing a label, with real Moses."""

import json
from itertools import product
from pathlib import Path

import pytest

from phrase_table_tools import rewrite_model
from tests.support import DEMO, lines, needs_parser, needs_wordnet, run, succeed, write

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
    output = succeed(moses, "-f", "moses.ini", "-xml-input", "exclusive", stdin=text, cwd=DEMO / "model").splitlines()
    assert output[0].startswith(("puisque", "car"))
    assert output[-1].strip() == "a &#124; &lt;b&gt; &#91;c&#93; depuis 1990"


def test_lattices_survive_empty_lines_and_quotes(moses):
    succeed("mtconn-rewrite", DEMO / "model/moses.ini", "tagged", "--lattice")
    text = succeed("mtconn-tag", "--format", "lattice", stdin=f"\n  \nit's a\\b\n{INPUT}")
    output = succeed(moses, "-f", "tagged/moses.ini", stdin=text).splitlines()
    assert [line.strip() for line in output[:3]] == ["", "", "it's a\\b"]
    assert_senses_are_right(output[3:])


def test_routing_between_two_decoders(moses, demo_model):
    commands = ["--baseline", f"cd {DEMO / 'model'} && {moses} -f moses.ini", "--tagged", f"{moses} -f {demo_model}"]
    assert_senses_are_right(succeed("mtconn-route", *commands, stdin=INPUT).splitlines())


def write_corpus(name, places):
    """Causal and temporal `since`, which only the words after it tell apart."""
    things = {"road": "route", "shop": "boutique", "bank": "banque", "door": "porte", "school": "école"}
    rows = []
    for (thing, chose), year in product(things.items(), places):
        rows.append((f"The {thing} has been closed since {year}.", f"La {chose} est fermée depuis {year}."))
        rows.append((f"Since the {thing} was closed, we left.", f"Puisque la {chose} était fermée, nous partons."))
        rows.append((f"We left the {thing} in {year}.", f"Nous quittons la {chose} en {year}."))
    for side, suffix in enumerate(["en", "fr"]):
        write(f"{name}.{suffix}", [row[side] for row in rows])
    return f'source = "{name}.en"\ntarget = "{name}.fr"\n'


@needs_parser
@needs_wordnet
def test_an_experiment_runs_every_condition_and_resumes():
    sets = {"train": range(1980, 2000), "tune": [1985, 1986], "test.small": [1990, 1991]}
    tables = "".join(f"[{name}]\n{write_corpus(name, years)}" for name, years in sets.items())
    write("experiment.toml", f"tuning_rounds = 1\nthreads = 1\n{tables}")
    assert "train-model.perl" in succeed("mtconn-experiment", "experiment.toml", "--dry-run")
    assert not Path("work").exists()

    table = succeed("mtconn-experiment", "experiment.toml")
    systems = json.loads(Path("work/results/results.json").read_text())["small"]["systems"]
    assert len(systems) == 19
    assert [system["leaked_tags"] for system in systems] == [0] * 19
    assert lines("work/results/small/eu.output")[1].startswith("Puisque")

    again = run("mtconn-experiment", "experiment.toml")
    assert (again.stdout.decode(), b"running" in again.stderr) == (table, False)
    write_corpus("train", range(1981, 2000))
    assert "train-baseline:" in succeed("mtconn-experiment", "experiment.toml", "--dry-run")
