"""Files as users bring them to scoring: each gets the score of its sentences, a warning, or a clear refusal."""

import re
import unicodedata

import pytest

from mtconn import Comparison, MtconnError, evaluate
from tests.support import write
from tests.support.commands import fail
from tests.support.comparisons import ARGUMENTS, CASES, compare, score
from tests.support.rewriting import SPANISH_PROSE

SOURCE = "since it rains , we stay ."
FRENCH = "puisque la pluie tombe , nous restons ."


def test_files_of_unequal_length_give_no_score():
    compare(CASES[:3])
    write("reference", ["a"] * 4)
    assert "source has 3, reference has 4, baseline has 3" in fail("mtconn-eval", *ARGUMENTS)


def test_links_are_checked_on_every_line():
    texts = [SOURCE, "it rains"], [FRENCH, "il pleut"], [[FRENCH, "il pleut"]]
    with pytest.raises(MtconnError, match="the alignment of the reference has 1"):
        Comparison(*texts, reference_alignment=["0-0"])
    with pytest.raises(MtconnError, match="the alignment of baseline, line 2: link 1-2 is outside"):
        Comparison(*texts, alignments=[["0-0", "1-2"]])


@pytest.mark.parametrize(
    "output",
    [
        "puisque |0-0| la pluie tombe |1-2| , nous restons . |3-6| ",
        "puisque |0-0,wa=0-0 ,total=-1.5| la pluie tombe , nous restons . |1-6,wa=0-0 1-1 ,total=-9|",
        "|lm=(1:-4.6,2:-1.1)| puisque |0-0,wa=0-0 ,total=-1.5| la pluie tombe , nous restons . |1-6,total=-9|",
        "puisque la pluie tombe , nous restons . ||| 0-0 1-1 2-3",
        "puisque |0-0| la pluie tombe , nous restons . |1-6|  ||| 0-0",
        "puis@@ que la pluie tombe , nous rest@@ ons .",
        "▁puis que ▁la ▁pluie ▁tombe , ▁nous ▁rest ons .",
        "puis ##que la pluie tombe , nous restons .",
        "puis￭ que la pluie tombe ￭, nous restons ￭.",
        "puisque|C la|D pluie|N tombe|V ,|, nous|P restons|V .|.",
        "puisque la pluie|UNK|UNK|UNK tombe , nous restons .",
        "<pad> puisque la pluie tombe , nous restons .</s><pad><pad>",
        "<s> puisque la pluie tombe , nous restons . </s>",
    ],
)
def test_what_a_decoder_adds_is_not_scored(output):
    scores = score(SOURCE, FRENCH, output).overall
    assert (round(scores.bleu.score, 6), scores.act.cases[0]) == (100, 1)


def test_links_in_the_output_are_used_unless_others_are_given():
    texts = "since x y", "car y z", "depuis car z ||| 0-1"
    assert score(*texts, reference_alignment=["0-0 1p1 ||| -3.5"]).overall.word_match.matches == 1
    assert score(*texts, reference_alignment=["0-0"], alignments=[["0-0"]]).overall.word_match.matches == 0


def test_links_over_subword_pieces_are_refused():
    with pytest.raises(MtconnError, match="baseline has subword pieces"):
        score(SOURCE, FRENCH, "puis@@ que la pluie", alignments=[["0-0"]])


@pytest.mark.parametrize(
    "line",
    ["le score | final ||| est 2-1 .", "3 jours , 2-1 , |a| et {x}", "écrivez à a@@b ou #c", "-5 degrés ce soir"],
)
def test_ordinary_sentences_are_left_alone(line):
    comparison = Comparison([SOURCE], [FRENCH], [[line]])
    assert comparison.systems[0].lines[:] == [line]


@pytest.mark.parametrize("side", range(3))
@pytest.mark.parametrize(
    ("lines", "form"),
    [
        (["0 ||| car il pleut ||| LM0= -9 ||| -3"] * 4, "an n-best list"),
        (["S-0\tsince", "H-0\t-0.5\tcar", "P-0\t-0.5"], "a fairseq log"),
        (['<refset setid="a">', '<seg id="1">car</seg>', "</refset>"], "SGML"),
        (['<seg id="1">car il pleut</seg>'] * 3, "SGML"),
        (['<?xml version="1.0"?>', "<tmx>", "</tmx>"], "TMX"),
        (['{"text": "car il pleut"}'] * 3, "JSON"),
        (["((('since',1,1),),)"] * 3, "a word lattice"),
        (["0-0 1-1"] * 3, "word links"),
        (["-12.5 car il pleut"] * 3, "score before each sentence"),
        (['msgid "since"', 'msgstr "car"', ""], "gettext"),
        (["# text = car", "1\tcar" + "\t_" * 8, ""], "CoNLL"),
        (["Translating: since", "car", "car"], "Moses's log"),
        (["since ||| car"] * 3, "fields with"),
    ],
)
def test_other_forms_are_refused_by_name(side, lines, form):
    texts = [[SOURCE] * 3, [FRENCH] * 3, [FRENCH] * 3]
    texts[side] = lines
    with pytest.raises(MtconnError, match=form):
        Comparison(texts[0], texts[1], texts[2:])


@pytest.mark.parametrize(
    ("lines", "form"),
    [(["0 car", "1 car", "2 car"], "a number before each sentence"), (["doc-1\tcar il pleut"] * 3, "column")],
)
def test_a_translation_may_have_numbers_or_columns_only_if_its_source_has(lines, form):
    with pytest.raises(MtconnError, match=form):
        Comparison([SOURCE] * 3, lines, [[FRENCH] * 3])
    with pytest.raises(MtconnError, match=form):
        Comparison([SOURCE] * 3, [FRENCH] * 3, [lines])
    source = [line.replace("car", "since") for line in lines]
    assert len(Comparison(source, None, [lines])) == 3


def test_subtitles_can_be_compared():
    source = ["1", "00:00:01,000 --> 00:00:02,000", SOURCE]
    assert len(Comparison(source, None, [[*source[:2], FRENCH]])) == 3


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ([f"{SOURCE}\t{FRENCH}"] * 2, "a column that is no translation"),
        (["a\tb", "a\tb\tc"], "more tabs on some lines"),
    ],
)
def test_columns_that_are_no_references_are_refused(reference, message):
    with pytest.raises(MtconnError, match=message):
        Comparison([SOURCE] * 2, reference, [[FRENCH] * 2])


def test_a_stray_tab_or_a_run_of_years_is_text():
    reference, output = ["car\til pleut", "oui", "non"], ["2001 car", "2002 oui", "2003 non"]
    comparison = Comparison([SOURCE] * 3, reference, [output])
    assert [text.lines[:] for text in (*comparison.references, *comparison.systems)] == [reference, output]


@pytest.mark.parametrize(
    "source",
    [
        "since_CAUSE it rains , we stay .",
        "since_PUISQUE it rains , we stay .",
        "since|CAUSE it|O rains|O ,|O we|O stay|O .|O",
        '<n translation="car||while" prob="0.5||0.5">since</n> it rains , <wall /> we stay .',
        "sin@@ ce it rains , we stay .",
    ],
)
def test_a_source_as_it_went_to_the_decoder_is_read_as_its_words(source):
    comparison = Comparison([source], [FRENCH], [[FRENCH]])
    assert comparison.source.words(0) == SOURCE.split()
    assert [item.case(0) for item in comparison.items] == [1]


def test_an_identifier_in_the_source_is_no_tag():
    line = "since a while_loop and file_NAME run ."
    comparison = Comparison([line], [FRENCH], [[FRENCH]])
    assert (comparison.source.lines[0], comparison.warnings) == (line, [])


# A text is refused for its language only if it has plenty of different words.
SPANISH = " ".join(SPANISH_PROSE.split())
LONG_FRENCH = (
    "Puisque la route est fermée, nous prenons le train avec nos amis, qui habitent dans un petit village de montagne "
    "où les commerces ont presque tous disparu pendant ce long hiver, mais personne ne sait encore quand arriveront "
    "les aides promises aux familles, dont beaucoup réclament aussi des écoles neuves, de meilleurs chemins et "
    "quelques autobus nocturnes pour leurs jeunes, toujours obligés de chercher du travail vers des villes lointaines."
)
ENGLISH = "Since the road is closed, we take the train with our friends."


def test_a_source_in_the_wrong_language_is_refused_unless_the_user_insists():
    with pytest.raises(MtconnError, match="the source looks like fr, not en"):
        Comparison([LONG_FRENCH], [ENGLISH], [[LONG_FRENCH]])
    assert Comparison([LONG_FRENCH], [ENGLISH], [[LONG_FRENCH]], languages=("en", "fr")).languages == ("en", "fr")


def test_a_target_language_that_nothing_names_is_read_off_the_reference():
    assert Comparison([ENGLISH], [SPANISH], [[SPANISH]]).languages == ("en", "es")
    with pytest.raises(MtconnError, match="the reference looks like es, not fr"):
        Comparison([ENGLISH], [SPANISH], [[SPANISH]], target="fr-FR")


@pytest.mark.parametrize(
    ("source", "reference", "output", "warning"),
    [
        (ENGLISH, LONG_FRENCH, SPANISH, "language of baseline looks like es"),
        (ENGLISH, ENGLISH, LONG_FRENCH, "the reference is in the source's language"),
    ],
)
def test_a_doubtful_language_draws_a_warning(source, reference, output, warning):
    assert warning in Comparison([source], [reference], [[output]]).warnings[0]


def test_a_language_that_is_named_draws_no_warning():
    assert Comparison([ENGLISH], [SPANISH], [[SPANISH]], target="es").warnings == []


def test_a_source_without_connectives_gets_no_share_of_nothing():
    report = evaluate(Comparison(["it rains ."], ["il pleut ."], [["il pleut ."]]))
    assert "0 of 0" not in str(report)
    assert "Warning: the source has no en connective to score." in str(report)


PLAIN = "Même s'il pleut, l'été est là : restons."


@pytest.mark.parametrize(
    ("output", "aspects"),
    [
        (PLAIN, []),
        (PLAIN.lower(), ["casing"]),
        ("Même s&apos; il pleut , l&apos; été est là : restons .", []),
        ("Même s &apos; il pleut , l &apos; été est là : restons .", ["elision"]),
        ("Même s &apos;il pleut , l &apos;été est là : restons .", ["elision"]),
        ("même s ’ il pleut , l ’ été est là : restons .", ["casing", "apostrophes", "elision"]),
        (unicodedata.normalize("NFD", PLAIN), ["Unicode normalisation"]),
        (PLAIN.replace(" :", "\xa0:").replace("e s", "e\xa0s"), ["spaces"]),
        (PLAIN.replace("'", "’"), ["apostrophes"]),
        (PLAIN.replace("'", "' "), ["elision"]),
        (PLAIN.replace("'", "&#39;").replace("é", "&eacute;"), []),
    ],
)
def test_the_same_text_spelt_another_way_has_the_same_scores(output, aspects):
    for reference, system in ((PLAIN, output), (output, PLAIN)):
        report = evaluate(Comparison(["Although it rains, we stay."], [reference], [[system]]))
        scores = report.systems[0].overall
        assert (round(scores.bleu.score, 6), round(scores.chrf, 6), scores.act.cases[0]) == (100, 100, 1)
        assert re.findall("differ in ([^:]+)", str(report)) == aspects
        assert ("evened:" in report.bleu_signature) == ("evened:" in report.chrf_signature) == bool(aspects)


def test_only_the_capitals_that_truecasing_takes_are_forgiven():
    reference = "Il pleut à Paris. « Nous restons à Lyon », dit-il."
    outputs = ["il pleut à Paris . « nous restons à Lyon » , dit-il .", reference.replace("Lyon", "lyon")]
    truecased, wrong = evaluate(Comparison(["since"], [reference], [[each] for each in outputs])).systems
    assert wrong.overall.chrf < truecased.overall.chrf == 100


def test_a_second_reference_may_be_spelt_another_way():
    references = [["Oui, l'hiver est fini."], [PLAIN.replace("'", "’")]]
    assert round(evaluate(Comparison(["since"], references, [[PLAIN]])).systems[0].overall.bleu.score) == 100


def test_a_translation_that_is_only_spelt_another_way_is_no_change():
    baseline, system = Comparison(["since"], None, [[PLAIN], [PLAIN.lower().replace("'", "’")]]).systems
    assert not system.differs(baseline, 0)


def test_decomposed_accents_are_found_in_tokenised_text():
    system = score("although it rains .", unicodedata.normalize("NFD", "même si ça tombe ."), "même si ça tombe .")
    assert system.overall.act.cases[0] == 1


def test_an_elision_with_a_space_scores_as_one_without():
    scores = score("since it rains", "parce qu'il pleut très fort", "parce qu' il pleut très fort").overall
    assert (round(scores.bleu.score), scores.act.cases[0]) == (100, 1)


@pytest.mark.parametrize(
    ("output", "problem"),
    [
        ("car il est lÃ\xa0 .", "garbled accents"),
        ("car il est l\\u00e0 .", "codes for letters"),
        ('<c translation="car">since</c> il est là .', "only with -xml-input"),
    ],
)
def test_damaged_text_gets_no_score(output, problem):
    source, reference = ["since he is there ."], ["car il est &#91; là &#93; ."]
    for texts in ((reference, [[output]]), ([output], [reference])):
        with pytest.raises(MtconnError, match=problem):
            Comparison(source, *texts)
    assert Comparison(source, reference, [["car il est là ."]]).warnings == []


def test_lists_of_tokens_are_refused():
    with pytest.raises(MtconnError, match="looks like lists of tokens"):
        Comparison(["since it rains"], ["car il pleut"], [["['car', 'il', 'pleut']"]])


def test_thai_is_scored_by_characters():
    report = evaluate(Comparison(["since it rains"], ["เพราะฝนตกวันนี้"], [["เพราะฝนตกพรุ่งนี้"]], target="th"))
    assert "tok:char" in report.bleu_signature
    assert report.systems[0].overall.bleu.score > 50


@pytest.mark.parametrize(
    ("output", "casing"),
    [
        (["Car il pleut", "À Paris", "« oui »"], "capitalised"),
        (["car il pleut", "à Paris", "Paris dort"], "truecased"),
        (["car il pleut", "Paris dort", "1990"], "truecased"),
    ],
)
def test_the_casing_of_a_text_is_told_from_its_first_letters(output, casing):
    (warning,) = Comparison(["since", "a", "b"], ["car il pleut", "à paris", "oui"], [output]).warnings
    assert f"the reference looks lower-cased, but baseline looks {casing};" in warning


@pytest.mark.parametrize("output", ["car l' eau monte vite.", "car l &apos;eau monte vite ."])
def test_it_does_not_matter_where_an_elision_was_cut(output):
    assert round(score("since", "car l&apos; eau monte vite .", output).overall.bleu.score) == 100


def test_a_reference_with_its_connectives_translated_draws_no_warning():
    assert Comparison(["since a"] * 4, ["car a", "a", "a", "a"], [["a"] * 4]).warnings == []


def test_a_target_may_have_a_region_and_only_an_unnamed_one_follows_the_script():
    assert Comparison(["since"], ["weil"], [["weil"]], target="de-CH").lexicon.languages.target == "de"
    assert Comparison(["since"], ["因为"], [["因为"]], languages=("en", "ja")).languages.target == "ja"


def test_only_one_text_can_be_standard_input_but_any_file_can_be_given_twice(monkeypatch):
    write("(1)", ["since"])
    assert len(Comparison("(1)", "(1)", ["(1)"])) == 1
    monkeypatch.setattr("mtconn.evaluation.inputs.read_lines", lambda _: ["since"])
    with pytest.raises(MtconnError, match="only one file can be standard input"):
        Comparison("-", "-", ["(1)"])


@pytest.mark.parametrize(("start", "count"), [(0, 8), (0, 100), (55, 100)])
def test_a_translation_that_is_shifted_by_a_line_is_refused(start, count):
    lengths = [number * number * 7 % 23 for number in range(1, count + 1)]
    source = [f"since it rained{' and rained' * length} , we left ." for length in lengths]
    french = [f"comme il pleuvait{' et pleuvait' * length} , on partit ." for length in lengths]
    assert len(Comparison(source, None, [french], languages=["en", "fr"])) == count
    with pytest.raises(MtconnError, match="baseline is 1 line behind the source"):
        Comparison(source, None, [[*french[:start], "", *french[start:-1]]], languages=["en", "fr"])
