"""Moses's own reading of moses.ini: what a new folder must follow, and Moses's check that it does."""

import os
import random
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtconn import MtconnError
from phrase_table_tools import rewrite_model
from tests.support import DEMO, lines, write
from tests.support.rewriting import SINCE, binarised, nearly, scored_translations, system

pytestmark = pytest.mark.moses
PLAIN = (DEMO / "input.en").read_text()
TAGS = ["since_CAUSE", "since_TEMPORAL", "while_CONTRAST", "while_TEMPORAL", "yet_CONTRAST"]
TAGGED = "".join(f"{word}\n{word} the road was closed , we took the train .\n" for word in TAGS)
SECOND_TABLES = {
    "other entries": [*SINCE, "the road ||| la voie ||| 1 1 1 1 ||| 0-0 1-1"],
    "glossary": ["zoo ||| parc ||| 1 1 1 1 ||| 0-0"],
}
MAPPINGS = {
    "own path": ["[mapping]", "0 T 0", "1 T 1"],
    "one path": ["[mapping]", "0 T 0", "0 T 1"],
    "back-off": ["[mapping]", "0 T 0", "1 T 1", "[decoding-graph-backoff]", "0", "1"],
    "group": ["[mapping]", "0 T 2"],
    "group with default scores": ["[mapping]", "0 T 2"],
}
REORDERINGS = {
    "allff": (6, "type=wbe-msd-bidirectional-fe-allff"),
    "collapseff": (2, "type=wbe-msd-bidirectional-fe-collapseff"),
    "default scores": (6, "type=wbe-msd-bidirectional-fe-allff default-scores=0.1,0.2,0.3,0.1,0.2,0.3"),
}
FACTORS = "input-factor=0 output-factor=0"


@dataclass
class Configuration:
    """The demo system with other weights, and perhaps a second table. A name of None leaves it to Moses."""

    names: tuple[str | None, str | None] = ("TranslationModel0", "Second")
    second: str | None = None
    combined: str = "own path"
    has_mapping: bool = True
    overwrites: bool = False
    reordering: str = "allff"
    seed: int = 0

    def write(self):
        shutil.rmtree("model", ignore_errors=True)
        system()
        chance = random.Random(self.seed)
        features = ["UnknownWordPenalty", "WordPenalty", "Distortion", "KENLM name=LM0 factor=0 path=lm.arpa order=2"]
        widths = {"WordPenalty0": 1, "Distortion0": 1, "LM0": 1}
        names = self._add_tables(features, widths)
        width, options = REORDERINGS[self.reordering]
        features.append(f"LexicalReordering num-features={width} {options} {FACTORS} path=reordering-table")
        widths["LexicalReordering0"] = width

        def weights_of(name):
            return f"{name}= " + " ".join(f"{chance.uniform(0.05, 0.5):.4f}" for _ in range(widths[name]))

        ini = ["[input-factors]", "0", "[distortion-limit]", "6", "[feature]", *features]
        ini += ["[weight]", "UnknownWordPenalty0= 1", *map(weights_of, widths)]
        if self.overwrites:
            ini += ["[weight-overwrite]", f"{weights_of(names[0])} {weights_of('LexicalReordering0')}"]
        if self.second:
            ini += MAPPINGS[self.combined]
        elif self.has_mapping:
            ini += ["[mapping]", "0 T 0"]
        return write("model/moses.ini", ini)

    def _add_tables(self, features, widths):
        """Gives the names by which Moses knows the tables."""
        files = ["phrase-table"]
        if self.second:
            files.append(write("model/second", SECOND_TABLES[self.second]).name)
        names = []
        unnamed = 0
        for file, name in zip(files, self.names, strict=False):
            naming = f"name={name}" if name else ""
            features.append(f"PhraseDictionaryMemory {naming} num-features=4 path={file} {FACTORS}")
            names.append(name or f"PhraseDictionaryMemory{unnamed}")
            unnamed += not name
        widths |= dict.fromkeys(names, 4)
        if self.second and self.combined.startswith("group"):
            defaults = "default-scores=" + ",".join(["-3"] * 8) if "default" in self.combined else ""
            members = ",".join(names)
            features.append(f"PhraseDictionaryGroup name=All members={members} num-features=8 {FACTORS} {defaults}")
            widths["All"] = 8
        return names


def words_and_scores(moses, folder, text):
    """Unknown words can tie in several orders, so the order is left to the score to show."""
    return [(" ".join(sorted(line.split())), score) for line, score in scored_translations(moses, folder, text)]


def assert_both_folders_are_right(moses, model, configuration):
    ini = configuration.write()
    before = words_and_scores(moses, "model", PLAIN)
    results = {}
    for folder in ("full", "overlay"):
        shutil.rmtree(folder, ignore_errors=True)
        rewrite_model(ini, folder, model=model, overlay=folder == "overlay")
        results[folder] = words_and_scores(moses, folder, PLAIN + TAGGED)
    assert results["overlay"] == nearly(results["full"])
    assert results["full"][: len(before)] == nearly(before)
    assert not any("_" in text for text, _ in results["full"])


KNOWN_TRAPS = {
    "a group's default scores": Configuration(second="other entries", combined="group with default scores"),
    "an unnamed table after a named one": Configuration(names=("TM", None), second="other entries"),
    "a name with an underscore": Configuration(names=("TM", "TM_news"), second="other entries"),
    "no mapping": Configuration(has_mapping=False),
    "overwritten weights": Configuration(overwrites=True),
    "a glossary": Configuration(second="glossary"),
    "collapseff": Configuration(reordering="collapseff"),
}


@pytest.mark.parametrize("trap", KNOWN_TRAPS)
def test_a_folder_follows_moses_in_reading(moses, tiny, trap):
    assert_both_folders_are_right(moses, tiny, KNOWN_TRAPS[trap])


configurations = st.builds(
    Configuration,
    names=st.tuples(st.sampled_from(["TM", None]), st.sampled_from(["TM_news", "Second", None])),
    second=st.sampled_from([*SECOND_TABLES, None]),
    combined=st.sampled_from(list(MAPPINGS)),
    has_mapping=st.booleans(),
    overwrites=st.booleans(),
    reordering=st.sampled_from(list(REORDERINGS)),
    seed=st.integers(0, 1000),
)


@settings(max_examples=20)
@given(configuration=configurations)
def test_an_overlay_translates_as_full_rewriting_and_untagged_text_as_before(moses, tiny, configuration):
    assert_both_folders_are_right(moses, tiny, configuration)


@pytest.mark.parametrize("kind", ["ProbingPT", "PhraseDictionaryCompact"])
@pytest.mark.parametrize("trap", ["a glossary", "collapseff", "an unnamed table after a named one"])
def test_binary_tables_are_followed_too(moses, tiny, trap, kind):
    ini = KNOWN_TRAPS[trap].write()
    rewrite_model(ini, "full", model=tiny)
    binarised(moses, kind)
    rewrite_model(ini, "overlay", model=tiny, corpus=DEMO / "input.en", binarise=True)
    texts = [[text for text, _ in scored_translations(moses, name, TAGGED)] for name in ("overlay", "full")]
    assert texts[0] == texts[1]


def assert_refused(ini, message, **options):
    with pytest.raises(MtconnError, match=message):
        rewrite_model(ini, "tagged", **options)
    assert os.listdir() == ["model"]


def test_moses_finds_a_twin_with_other_weights(tiny, monkeypatch):
    ini = Configuration(overwrites=True).write()
    monkeypatch.setattr("phrase_table_tools.moses_ini._WEIGHT_SECTIONS", ["weight"])
    assert_refused(ini, r"Moses weighs TranslationModel0 \[.*but would weigh its tagged", model=tiny, overlay=True)


def test_moses_finds_a_tag_that_would_reach_the_translation(tiny, monkeypatch):
    monkeypatch.setattr("phrase_table_tools.new_system.add_one_word_entries", lambda *_: None)
    assert_refused(system(SINCE), r"Moses copies \w+_[A-Z]+ into its translation", model=tiny)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [(("LM0= ", "LM7= 1\nLM0= "), "LM7"), (("Distortion\n", "Distorsion\n"), "Distorsion")],
)
def test_moses_finds_a_model_that_it_cannot_load(tiny, edit, cause):
    assert_refused(system(edits=[edit]), f"Moses cannot load the new model .*{cause}", model=tiny)


def test_the_check_works_where_temporary_files_have_a_space(tiny, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(write("my files/other", "").parent.absolute()))
    assert rewrite_model(system(), "tagged", model=tiny).added


def test_the_check_loads_no_whole_table(moses, tiny):
    many = [f"w{number:06} ||| x ||| 1 1 1 1 ||| 0-0" for number in range(100_000)]
    ini = system([*lines(DEMO / "model/phrase-table"), *many])
    counting = f'#!/bin/sh\nzcat *.gz | wc -l >> "$0.lines"\nexec {moses} "$@"\n'
    write("counting", counting).chmod(0o755)
    rewrite_model(ini, "tagged", model=tiny, moses=Path("counting").absolute())
    assert 0 < int(*lines("counting.lines")) < len(many) / 10
