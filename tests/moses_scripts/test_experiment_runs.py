"""Whole experiments on a toy corpus: with a stand-in for each Moses program, and with real Moses."""

import json
import os
import random
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from moses_scripts import Translator, run_experiment
from moses_scripts.experiment.commands import MosesCommands
from moses_scripts.experiment.config import read_config
from moses_scripts.experiment.preparation import prepare
from moses_scripts.experiment.steps import Steps
from mtconn import MtconnError
from phrase_table_tools import rewrite_model
from phrase_table_tools.binarising import can_binarise
from tests.support import lines, needs_parser, needs_wordnet, stand_in_moses, write
from tests.support.commands import succeed
from tests.support.toy_corpus import FRENCH, NOUNS, toy_corpus

THINGS = {"road": "route", "shop": "boutique", "bank": "banque", "door": "porte", "station": "gare", "pool": "piscine"}
STATES = {"closed": "fermée", "open": "ouverte", "empty": "vide", "full": "pleine"}
PEOPLE = {"he": "il", "she": "elle", "nobody": "personne"}
DEEDS = {"leaves": "part", "waits": "attend", "stays": "reste", "sleeps": "dort"}


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    monkeypatch.setenv("MOSES_ROOT", str(stand_in_moses.install(tmp_path / "moses")))


@pytest.fixture(params=["stand-in", pytest.param("real", marks=pytest.mark.moses)])
def any_moses(request):
    if request.param == "stand-in":
        request.getfixturevalue("stand_in")


def about_since(rounds):
    """English and French. *Since* is `puisque` before a clause, and more often `depuis`, before a year."""
    chance, pairs = random.Random(0), []
    for _ in range(rounds):
        words = [chance.choice(list(kind.items())) for kind in (THINGS, STATES, PEOPLE, DEEDS)]
        (thing, chose), (state, etat), (who, qui), (does, fait) = words
        year = chance.randrange(1980, 2000)
        pairs += [
            (f"The {thing} is {state} since {year}.", f"La {chose} est {etat} depuis {year}."),
            (f"Since the {thing} is {state}, {who} {does}.", f"Puisque la {chose} est {etat}, {qui} {fait}."),
            (f"{who.title()} {does} since {year}.", f"{qui.title()} {fait} depuis {year}."),
            (f"In {year}, {who} {does}.", f"En {year}, {qui} {fait}."),
        ]
    return pairs


def about_si():
    """French and English. Only a later word tells *if* from *whether*."""
    french, english, _ = toy_corpus(800, FRENCH, [(chose, thing) for thing, chose in NOUNS])
    return list(zip(french, english, strict=True))


def configuration(pairs, settings=""):
    tables = ""
    for name, own in {"tune": pairs[:24], "test.small": pairs[24:48], "train": pairs[48:]}.items():
        write(f"{name}.src", [source for source, _ in own]), write(f"{name}.tgt", [target for _, target in own])
        tables += f'[{name}]\nsource = "{name}.src"\ntarget = "{name}.tgt"\n'
    return write("experiment.toml", f"tuning_rounds = 1\nthreads = 1\n{settings}\n{tables}")


def scores():
    systems = json.loads(Path("work/results/results.json").read_text())["small"]["systems"]
    return {Path(system["name"]).stem: system for system in systems}


def causal_openings(system):
    return sum(line.lower().startswith("puisque") for line in lines(f"work/results/small/{system}.output"))


def word_matches(system):
    return scores()[system]["connectives"]["si"]["word_match"]["matches"]


def steps_to_run(capfd):
    capfd.readouterr()
    run_experiment("experiment.toml", dry_run=True)
    return {line.removesuffix(":") for line in capfd.readouterr().out.splitlines() if not line.startswith(" ")}


@pytest.mark.slow
@needs_parser
@needs_wordnet
def test_every_default_condition_runs_and_resumes(stand_in, capfd):
    configuration(about_since(42))
    assert {"train-baseline", "results"} < steps_to_run(capfd)
    assert not Path("work").exists()

    table = succeed("mtconn-experiment", "experiment.toml", env={"MOSES_ROOT": os.environ["MOSES_ROOT"]})
    assert [system["leaked_tags"] for system in scores().values()] == [0] * 19
    assert [causal_openings(system) for system in ("reweight", "xml", "eu", "factored", "spotted")] == [6] * 5
    assert len(lines("work/results/small/source")) == 18
    assert " p " not in table

    assert run_experiment("experiment.toml") + "\n" == table
    assert steps_to_run(capfd) == set()
    configuration(about_since(41))
    assert "train-baseline" in steps_to_run(capfd)


@pytest.mark.moses
@needs_parser
@needs_wordnet
def test_real_moses_runs_every_kind_of_step():
    """The other conditions differ from these only in who labels the corpus."""
    run_experiment(configuration(about_since(42), 'conditions = ["reweight", "xml", "lattice", "factored", "pt-plus"]'))
    assert [system["leaked_tags"] for system in scores().values()] == [0] * 8
    assert [causal_openings(system) for system in ("reweight", "xml", "factored")] == [6] * 3
    assert all("0-0" in links.split() for links in lines("work/results/small/xml.alignment"))


def test_a_model_is_learnt_for_any_language_and_can_be_named(any_moses, capfd):
    write("words", ["si"])
    configuration(about_si(), 'source = "fr"\ntarget = "en"\nwords = "words"')
    run_experiment("experiment.toml")
    assert list(scores()) == ["baseline", "learnt"]
    uses = sum(" si " in line for line in lines("test.small.src"))
    assert word_matches("baseline") < word_matches("learnt") == uses
    assert scores()["learnt"]["leaked_tags"] == 0

    model = write("own.mtconn", Path("work/learn/learnt.mtconn").read_bytes())
    configuration(about_si(), 'model = "own.mtconn"')
    assert "train-baseline" not in steps_to_run(capfd)
    run_experiment("experiment.toml")
    assert list(scores()) == ["baseline", "reweight", "routed-bleu", "routed-act"]
    assert word_matches("reweight") == uses

    # A zip file may have anything before it, so this is another file with the same model.
    model.write_bytes(b"changed" + model.read_bytes())
    assert steps_to_run(capfd) == {"input-model-suffix", "model-reweight", "decode-reweight", "results", "system"}


@pytest.mark.parametrize(("conditions", "opening"), [('"reweight"', "Puisque"), ("[]", None)])
def test_one_corpus_file_gives_a_system_that_can_be_moved(any_moses, tiny, conditions, opening):
    write("corpus.tsv", ["\t".join(pair) for pair in about_since(60)])
    settings = f'tuning_rounds = 1\nthreads = 1\nmodel = "{tiny}"\nconditions = {conditions}'
    run_experiment(write("experiment.toml", f'{settings}\n[train]\nsource = "corpus.tsv"'))
    train, tune, test = (set(lines(f"work/prepare-{name}/source")) for name in ("train", "tune", "held_out"))
    assert tune and test and len(train | tune | test) == len(train) + len(tune) + len(test)

    Path("work/system").rename("mine")
    shutil.rmtree("work")
    assert {"truecase-model.en", "truecase-model.fr"} < set(os.listdir("mine"))
    assert Path("mine/model.mtconn").exists() == bool(opening)
    is_binarised = "PhraseDictionaryMemory" not in Path("mine/moses.ini").read_text()
    assert is_binarised == can_binarise()
    with Translator(Path("mine").rename("my system")) as translator:
        french = translator.translate("Since the road is closed, he waits.")
    assert french.endswith(" la route est fermée, il attend.")
    assert french.startswith(opening or ("Depuis", "Puisque"))


def test_a_corpus_too_small_to_hold_lines_out_is_refused(stand_in):
    write("corpus.tsv", ["\t".join(pair) for pair in about_since(2)])
    with pytest.raises(MtconnError, match=r"too small to hold lines out of it; give \[tune\]"):
        run_experiment(write("experiment.toml", '[train]\nsource = "corpus.tsv"'))


def test_labels_kept_in_a_steps_folder_are_not_deleted(stand_in):
    write("work/logs/corpus.log", "")
    labels = write("work/corpus/labels.tsv", "sense\tbefore\tconnective\tafter\n")
    with pytest.raises(MtconnError, match=r"work/corpus holds .*labels\.tsv, which this command reads; move that out"):
        run_experiment(configuration(about_since(13), f'gold_labels = "{labels}"'))
    assert (labels.exists(), sorted(os.listdir("work"))) == (True, ["corpus", "logs"])


def test_another_test_set_needs_no_new_training(stand_in):
    run_experiment(configuration(about_since(42), "conditions = []"))
    trained = Path("work/train-baseline/done").read_text()
    write("test.small.src", ["He waits since 1990."]), write("test.small.tgt", ["Il attend depuis 1990."])
    run_experiment("experiment.toml")
    assert len(lines("work/results/small/source")) == 1
    assert Path("work/train-baseline/done").read_text() == trained


def test_a_tuning_set_of_a_few_lines_is_refused_before_training(stand_in):
    configuration(about_since(42), "conditions = []")
    for name in ("tune.src", "tune.tgt"):
        write(name, lines(name)[:4])
    with pytest.raises(MtconnError, match="tuning needs at least 20 lines, but has 4"):
        run_experiment("experiment.toml")
    assert not Path("work/train-baseline").exists()


def test_lines_without_a_connective_are_tuned_on_too(stand_in):
    write("corpus.tsv", ["\t".join(pair) for pair in about_since(100)])
    run_experiment(write("experiment.toml", 'conditions = []\n[train]\nsource = "corpus.tsv"'))
    assert {"since" in line for line in lines("work/tune-baseline/source")} == {True, False}


@pytest.mark.parametrize(
    ("weights", "is_tuned"), [("0.2 0.2 0.2 0.2", False), ("0.25 0.25 0.25 0.25", False), ("0.1 0.2 0.4 0.3", True)]
)
def test_default_weights_are_never_called_tuned(stand_in, weights, is_tuned):
    tuner = f'#!/bin/sh\nmkdir mert && sed "s/0.2 0.2 0.2 0.2/{weights}/" "$4" > mert/moses.ini\n'
    write("moses/scripts/training/mert-moses.pl", tuner)
    table = run_experiment(configuration(about_since(42), "conditions = []"))
    assert ("tuned on only 24 lines" in table) == is_tuned
    for text in (table, Path("work/system/moses.ini").read_text()):
        assert ("default weights" in text) != is_tuned


@pytest.mark.moses
def test_one_round_of_tuning_tries_new_weights_and_an_untagged_system_keeps_its_languages():
    pairs = [(target, source) for source, target in about_since(42)]
    run_experiment(configuration(pairs, 'source = "fr"\ntarget = "en"\nconditions = []'))
    assert Path("work/tune-baseline/mert/run2.out").exists()
    with Translator("work/system") as translator:
        assert translator.languages == ("fr", "en")
        assert translator.translate("Il attend depuis 1990.") == "He waits since 1990."


@pytest.mark.moses
def test_a_system_takes_house_rules_by_its_own_command(tiny):
    run_experiment(configuration(about_since(42), f'model = "{tiny}"\nconditions = "reweight"'))
    rules = write("rules.csv", ["connective,context,tag", "since,since the road,TEMPORAL"])
    options = {"model": tiny, "text_tables": "work/train-baseline/model/moses.ini", "binarise": True}
    rewrite_model("work/untagged/moses.ini", "work/system", rules=rules, **options)
    with Translator("work/system") as translator:
        assert translator.translate("Since the road is closed, he waits.").startswith("Depuis")


def test_any_number_of_threads_prepares_the_same_text(any_moses):
    configuration(about_since(42))
    texts = []
    for threads in (1, 3):
        config = replace(read_config("experiment.toml"), threads=threads, work=Path(f"work-{threads}").resolve())
        prepared = prepare(Steps(config.work, dry_run=False), MosesCommands(threads), config)
        texts.append([lines(prepared.corpus / side) for side in ("source", "target")])
    assert texts[0] == texts[1]
