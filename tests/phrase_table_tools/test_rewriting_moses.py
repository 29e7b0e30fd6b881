"""Models that differ from the usual, rewritten and then run by real Moses."""

from pathlib import Path

import pytest

from phrase_table_tools import rewrite_model
from phrase_table_tools.moses_ini import MosesIni
from tests.support import DEMO, lines, write
from tests.support.commands import run, succeed
from tests.support.rewriting import SINCE, added_feature, model_with_lexicon, second_table, system

pytestmark = pytest.mark.moses
BOTH_SENSES = "since_CAUSE\nsince_TEMPORAL\n"
TRANSLATED = ["puisque", "depuis"]


def translate(moses, text, folder="tagged"):
    """From another directory, as no path may depend on that."""
    output = succeed(moses, "-f", Path(folder, "moses.ini").resolve(), stdin=text, cwd="/")
    return [line.strip() for line in output.splitlines()]


def kinds():
    return {feature.kind for feature in MosesIni("tagged/moses.ini").features}


def test_a_second_table_of_another_width_supplies_the_connective(moses, tiny):
    narrow = ["since ||| depuis ||| 0.001 0.6", "since ||| puisque ||| 0.001 0.3"]
    ini = system(["yet ||| encore ||| 1 1 1 1"], edits=second_table(narrow, width=2))
    rewrite_model(ini, "tagged", model=tiny, probability_column=2)
    assert translate(moses, f"{BOTH_SENSES}yet_CONTRAST\n") == [*TRANSLATED, "encore"]


def test_two_tables_on_one_path_leak_no_tag(moses, tiny):
    rewrite_model(system(SINCE, edits=second_table(SINCE, "0 T 1")), "tagged", model=tiny)
    assert translate(moses, f"{BOTH_SENSES}yet_TEMPORAL\n") == [*TRANSLATED, "encore"]


def test_files_that_count_from_the_working_directory(moses, tiny):
    edits = [
        ("path=", "path=model/"),
        ("path=model/lm.arpa", "path=lm/french"),
        ("path=model/reordering-table", "path=model/reordering-table sparse-phrase=1 sparse-words-target-top=words"),
        ("[weight]", "[unknown-lhs]\nlabels\n[weight]"),
    ]
    ini = system(SINCE, edits=edits)
    write("lm/french", Path("model/lm.arpa").read_text())
    write("words", ["depuis"])
    write("labels", ["X 1"])
    assert succeed(moses, "-f", ini, stdin="since\n").strip() == "depuis"
    rewrite_model(ini, "tagged", model=tiny)
    assert translate(moses, BOTH_SENSES) == TRANSLATED


@pytest.mark.parametrize(("delimiter", "binarise"), [("++", False), ("|", True)])
def test_factored_input(moses, tiny, delimiter, binarise):
    if binarise and not (moses.parent / "processPhraseTableMin").exists():
        pytest.skip("this Moses has no compact tables")
    table = [line.replace("since", f"since{delimiter}IN") for line in SINCE]
    edits = [
        ("[input-factors]\n0\n", "[input-factors]\n0\n1\n"),
        ("phrase-table input-factor=0", "phrase-table input-factor=0,1"),
        ("[weight]", f"[factor-delimiter]\n{delimiter}\n[weight]"),
    ]
    rewrite_model(system(table, edits=edits), "tagged", model=tiny, binarise=binarise)
    assert translate(moses, BOTH_SENSES.replace("\n", f"{delimiter}IN\n")) == TRANSLATED
    # The table has neither this word, nor that one with this factor.
    assert translate(moses, f"yet_TEMPORAL{delimiter}RB\nsince_TEMPORAL{delimiter}RB\n") == ["encore", "depuis"]


@pytest.mark.parametrize("overlay", [False, True])
def test_a_generation_step_that_lacks_a_translation_leaks_no_tag(moses, tiny, overlay):
    write("model/classes", ["puisque KON 1", "depuis PRP 1"])
    generation = "Generation name=Classes num-features=1 path=classes input-factor=0 output-factor=1"
    edits = [
        *added_feature(generation, "Classes= 0.1"),
        ("0 T 0\n", "0 T 0\n0 G 0\n"),
        ("LM0 factor=0", "LM0 factor=1"),
    ]
    rewrite_model(system(SINCE, edits=edits), "tagged", model=tiny, overlay=overlay)
    assert translate(moses, f"{BOTH_SENSES}yet_TEMPORAL\n") == [*TRANSLATED, "encore"]


def test_the_users_own_back_off_table_comes_before_the_lexicon(moses, tiny):
    edits = [
        ("[input-factors]\n0\n", "[input-factors]\n0\n1\n[decoding-graph-backoff]\n0\n1\n"),
        ("phrase-table input-factor=0", "phrase-table input-factor=0,1"),
        *second_table(["since ||| comme ||| 1 1 1 1 ||| 0-0"]),
    ]
    rewrite_model(system([line.replace("since", "since|IN") for line in SINCE], edits=edits), "tagged", model=tiny)
    assert translate(moses, "since_CAUSE|IN\nsince_CAUSE|RB\n") == ["puisque", "comme"]


def test_an_operation_sequence_model_works_but_not_with_lattices(moses, tiny):
    osm = added_feature("OpSequenceModel name=OSM num-features=5 path=lm.arpa", "OSM= 0 0 0 0 0")
    rewrite_model(system(SINCE, edits=osm), "tagged", model=tiny)
    assert translate(moses, BOTH_SENSES) == TRANSLATED

    # What the refusal of --lattice spares the user.
    ini = MosesIni("tagged/moses.ini")
    ini.extend("feature", ["InputFeature num-features=1 num-input-features=1 real-word-count=0"])
    ini.extend("weight", ["InputFeature0= 1"])
    ini.save("lattice.ini")
    result = run(moses, "-f", "lattice.ini", "-inputtype", "2", stdin="((('since_CAUSE',1,1),),)\n")
    assert result.returncode != 0


def test_french_into_english_leaks_no_tag_however_a_word_is_spelt(moses):
    translations = {
        "alors que": {"CONTRAST": "whereas", "TEMPORAL": "when"},
        "lorsqu'": {"CONDITION": "if", "TEMPORAL": "when"},
    }
    table = ["alors que ||| when ||| 1 1 0.6 1", "alors que ||| whereas ||| 1 1 0.4 1", "il ||| he ||| 1 1 1 1"]
    rewrite_model(system(table), "tagged", model=model_with_lexicon(translations, "fr", "en"))
    text = "alors que il\nalors que 1990\nlorsqu&apos; il\nLorsqu' il\nlorsqu’ il\nlorsqu ’ il\n"
    output = translate(moses, succeed("mtconn-tag", "--model", "tagged", stdin=text))
    assert output[:4] == ["whereas he", "when 1990", "if he", "if he"]
    assert "_" not in "".join(output)


@pytest.mark.parametrize(
    ("tool", "kind"), [("CreateProbingPT", "ProbingPT"), ("processPhraseTableMin", "PhraseDictionaryCompact")]
)
@pytest.mark.parametrize("links", [True, False])
@pytest.mark.parametrize("lattice", [False, True])
def test_a_binarised_model_translates_as_the_text_one(moses, tiny, tool, kind, links, lattice):
    only_tools(moses, tool)
    table = [line if links else line.rpartition(" ||| ")[0] for line in lines(DEMO / "model/phrase-table")]
    ini = system(table)
    rewrite_model(ini, "text", model=tiny, lattice=lattice)
    rewrite_model(ini, "tagged", model=tiny, lattice=lattice, binarise=True, moses="tools")
    Path("tagged/phrase-table.gz").unlink()
    text = succeed("mtconn-tag", "--model", tiny, "--format", "lattice" if lattice else "suffix", DEMO / "input.en")
    assert kind in kinds()
    assert translate(moses, text) == translate(moses, text, "text")


def only_tools(moses, *names):
    """A Moses that can binarise only with these."""
    Path("tools").mkdir()
    for name in (*names, "processLexicalTableMin"):
        if not (moses.parent / name).exists():
            pytest.skip(f"this Moses has no {name}")
        Path("tools", name).symlink_to(moses.parent / name)
    return "tools"


@pytest.mark.parametrize("tool", ["CreateProbingPT", "processPhraseTableMin"])
def test_duplicate_pairs_and_lines_without_links_can_be_binarised(moses, tiny, tool):
    twins = ["he ||| il ||| 0.1 0.1 0.1 0.1 ||| 0-0", "he ||| il ||| 0.9 0.9 0.9 0.9 ||| 0-0"]
    table = [*SINCE, *twins, "he ||| lui ||| 0.5 0.5 0.5 0.5 ||| ||| 1 1 1", "zoo ||| parc ||| 1 1 1 1"]
    ini = system(table, [f"he ||| {word} ||| 0.5 0.5 0.5 0.5 0.5 0.5" for word in ("il", "il", "lui")])
    rewrite_model(ini, "tagged", model=tiny, binarise=True, moses=only_tools(moses, tool))
    assert translate(moses, f"{BOTH_SENSES}he\nzoo\n") == [*TRANSLATED, "il", "parc"]


@pytest.mark.parametrize(
    "group",
    [
        "PhraseDictionaryGroup name=All members=TranslationModel0,Second num-features=8",
        "PhraseDictionaryMultiModel name=All components=TranslationModel0,Second num-features=4 "
        "mode=interpolate lambda=1,1",
    ],
)
def test_the_members_of_a_group_become_compact_tables(moses, tiny, group):
    weights = "All=" + " 0.2" * (8 if "members" in group else 4)
    edits = [
        *second_table(SINCE, ""),
        *added_feature(f"{group} input-factor=0 output-factor=0", weights),
        ("0 T 0", "0 T 2"),
    ]
    tools = only_tools(moses, "CreateProbingPT", "processPhraseTableMin")
    rewrite_model(system(SINCE, edits=edits), "tagged", model=tiny, binarise=True, moses=tools)
    assert translate(moses, BOTH_SENSES) == TRANSLATED
