"""Tag sets, and what a model can write."""

import pytest

from mtconn import MtconnError, Tagger
from mtconn.classifier.storage import load_model, save_model
from mtconn.lexicon.lexicon import Lexicon, Translation, load_lexicon
from mtconn.tagging.written_tags import WrittenTags
from mtconn.text.languages import LanguagePair
from mtconn.text.tags import TagSet, default_tag_set
from tests.support import TINY_SENSES, tiny_model, write

FRENCH = {"si": ("IF", "SO"), "alors que": ("WHEREAS", "WHEN")}


def test_senses_map_onto_the_default_tags():
    senses = ["SYNCHRONY", "ASYNCHRONOUS/SYNCHRONY", "CONTRAST/SYNCHRONY", "PURPOSE", "NONE"]
    assert [default_tag_set().tag_for("while", sense) for sense in senses] == ["TEMPORAL", "TEMPORAL", None, None, None]


def test_each_sense_can_be_a_tag_of_its_own():
    tags = TagSet.of_senses("de", {"da": ["CAUSE/TEMPORAL", "ORT", "NONE"], "auch wenn … doch": ["X"]})
    assert tags.pairs == (("auch wenn … doch", "X"), ("da", "CAUSE-TEMPORAL"), ("da", "ORT"))
    assert tags.tag_for("da", "CAUSE/TEMPORAL") == "CAUSE-TEMPORAL"
    assert tags.tags_by_word == {"wenn": ("X",), "da": ("CAUSE-TEMPORAL", "ORT")}


def test_a_tag_set_is_extended_by_new_words_and_own_tags_but_not_by_finer_senses():
    senses = {"as": ["MANNER", "NONE", "CAUSE/MANNER"], "since": ["SYNCHRONY", "PURPOSE", "AGO", "CONTRAST"]}
    added = set(default_tag_set().extended(senses).pairs) - set(default_tag_set().pairs)
    assert added == {("as", "MANNER"), ("since", "AGO"), ("since", "CONTRAST")}


@pytest.mark.parametrize("tag", ["", "cause", "A B", "A|B", "A_B", "<A>", "1A", "A'", "A\u200b"])
def test_a_tag_that_moses_would_misread_is_refused(tag):
    with pytest.raises(ValueError, match="not safe"):
        TagSet("en", {"as": {tag: ()}})


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("Since_cause, yet_TEMPORAL.", 2),
        ("because_CONTINGENCY while_CONTRAST-SYNCHRONY", 2),
        ("root_cause since_then _CAUSE", 0),
    ],
)
def test_tags_are_counted_in_any_case_and_on_any_word(line, count):
    assert default_tag_set().count_in(line) == count


def test_only_tags_on_listed_words_are_removed():
    assert WrittenTags("en").remove_from("While_CONTRAST, ROOT_CAUSE since_x") == "While, ROOT_CAUSE since_x"


@pytest.mark.parametrize("name", ["eu", "pt", "pt-full", "pt-plus", "pdtb100"])
def test_the_models_of_the_papers_carry_the_default_tags(name):
    model = load_model(name)
    assert model.tag_set == default_tag_set()
    assert {("since", "CAUSE"), ("since", "TEMPORAL"), ("while", "CONTRAST")} <= set(model.writable.pairs)


def test_a_model_can_write_only_what_its_classes_reach():
    model = load_model(tiny_model(senses={"since": ("SYNCHRONY", "PURPOSE"), "yet": ("CONTRAST", "TEMPORAL")}))
    assert model.writable.pairs == (("since", "TEMPORAL"), ("yet", "CONTRAST"), ("yet", "TEMPORAL"))


def test_a_phrase_without_tags_hides_the_word_inside_it():
    model = load_model(tiny_model(senses=FRENCH, language="fr"))
    save_model(type(model)(model.tag_set.extended({"même si": []}), model.classifier), "hiding.mtconn")
    assert Tagger("hiding.mtconn").tag("Si tôt , me\u0302me si tard") == "si_IF tôt , me\u0302me si tard"
    assert load_model("hiding.mtconn").writable.connectives == ("alors que", "même si", "si")


def test_a_model_file_keeps_its_thresholds_and_lexicon():
    translations = [Translation("si", ("if",), ("IF",), weak=True, count=3)]
    model = load_model(
        tiny_model("m", FRENCH, "fr", thresholds={"si": 0.7}, lexicon=Lexicon(translations, LanguagePair("fr", "en")))
    )
    assert model.thresholds == {"si": 0.7}
    for target in (None, "en"):
        lexicon = model.lexicon_for(target)
        assert (lexicon.translations, lexicon.languages.target, lexicon.source_language) == (translations, "en", "fr")


def test_a_lexicon_of_another_source_language_is_refused():
    model = load_model(tiny_model(senses=FRENCH, language="fr"))
    with pytest.raises(MtconnError, match="no lexicon translates fr to de"):
        model.lexicon_for("de").required()


def test_a_folder_gives_the_model_that_it_was_rewritten_for():
    tiny_model("tagged/model.mtconn")
    tiny_model("eu/model.mtconn")
    write("plain/moses.ini", "")
    assert Tagger("tagged").connectives == Tagger("./eu").connectives == tuple(sorted(TINY_SENSES))
    assert "although" in Tagger("eu").connectives
    with pytest.raises(MtconnError, match="plain holds no mtconn model"):
        Tagger("plain")


def test_a_lexicon_declares_its_language_and_tags_and_keeps_them_when_saved(caplog):
    header = ['"# source: FR",,', "# tags: CAUSAL; WHEREAS,,", "connective,translation,senses"]
    load_lexicon(write("own.csv", [*header, "Alors Que,whereas,whereas", "comme,as,causal"])).save("saved.csv")
    tags = load_lexicon("saved.csv").tag_set
    assert (tags.language, tags.pairs) == ("fr", (("alors que", "WHEREAS"), ("comme", "CAUSAL")))
    assert not caplog.text


def test_an_undeclared_sense_earns_one_warning_and_a_misspelt_word_is_refused(caplog):
    rows = ["connective,translation,senses", "as,comme,guise", "as,en tant que,guise"]
    assert ("as", "GUISE") in load_lexicon(write("own.csv", rows)).tag_set.pairs
    (warning,) = caplog.messages
    assert "line 2: unknown sense GUISE" in warning
    with pytest.raises(MtconnError, match="line 4: 'sinse' looks like a slip for 'since'"):
        load_lexicon(write("own.csv", [*rows, "sinse,car,cause"]))


@pytest.mark.parametrize(("slip", "meant"), [("causal", "CAUSE"), ("temp", "TEMPORAL"), ("kontrast", "CONTRAST")])
def test_a_misspelt_sense_is_refused_but_a_new_name_is_not(slip, meant):
    with pytest.raises(MtconnError, match=f"line 2: unknown sense {slip.upper()}; write {meant}, the nearest"):
        load_lexicon(write("own.csv", ["connective,translation,senses", f"since,car,{slip}"]))
    own = load_lexicon(write("own.csv", ["connective,translation,senses", "since,car,reason"]))
    assert own.senses == {"since": ["REASON"]}


@pytest.mark.parametrize(("note", "language"), [("FR", "fr"), ("pt-BR", "pt"), ("Europarl", "en"), ("TED talks", "en")])
def test_only_a_code_declares_the_source_language(note, language):
    rows = [f"# Source: {note}", "connective,translation,senses", "since,car,cause"]
    assert load_lexicon(write("own.csv", rows)).source_language == language
