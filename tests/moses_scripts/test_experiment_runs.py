"""Whole experiments on a toy corpus: with a stand-in for each Moses program, and with real Moses."""

import json
import os
import random
import shutil
from pathlib import Path

import pytest

from moses_scripts import Translator, run_experiment
from mtconn import MtconnError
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
    with Translator("mine") as translator:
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
