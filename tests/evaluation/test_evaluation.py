"""The scores of mtconn-eval."""

import csv
import json
import random
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.significance import PairedTest
from scipy.stats import binomtest

from mtconn import Comparison, MtconnError, evaluate
from mtconn.evaluation.exports import write_suspects
from mtconn.evaluation.scores import Act, Delta, SenseErrors, WordMatch
from mtconn.evaluation.suspects import Suspect
from mtconn.lexicon.lexicon import Lexicon, Translation
from mtconn.text.languages import LanguagePair
from tests.support import DATA, needs_data, tiny_model, write
from tests.support.commands import fail, succeed
from tests.support.comparisons import ARGUMENTS, CASES, compare, score


def test_act_delta_and_sense_errors():
    report = evaluate(compare())
    baseline, system = report.systems
    assert (report.lines, report.occurrences) == (6, 6)
    assert system.overall.act == Act([1] * 6, pytest.approx(100 / 3), 50)
    assert (baseline.overall.delta, system.overall.delta) == (None, Delta(2, 3, 1, 1.0))
    assert (baseline.overall.sense_errors, system.overall.sense_errors) == (
        SenseErrors(4, 3, 75),
        SenseErrors(4, 2, 50),
    )
    assert system.connectives == {"since": system.overall}


def test_a_synonym_must_have_all_of_the_references_senses():
    one, other = "bien que cela tombe .", "alors que cela tombe ."
    items = Comparison(["although it rains ."] * 2, [one, other], [[other, one]]).items
    assert [item.case(0) for item in items] == [2, 3]
    assert [item.is_error(0) for item in items] == [False, False]


def test_a_connective_is_scored_on_its_own_lines():
    source = ["since it rains , we stay .", "it rains .", "not yet , they said ."]
    reference = ["car il pleut , nous restons .", "il pleut .", "pas encore , ont-ils dit ."]
    output = [reference[0], "ça tombe .", "jamais"]
    connectives = evaluate(Comparison(source, reference, [output])).systems[0].connectives
    assert [(name, round(each.bleu.score), each.act.acta) for name, each in connectives.items()] == [
        ("since", 100, 100),
        ("yet", 0, 0),
    ]
    assert connectives["since"].chrf == 100 > connectives["yet"].chrf


@pytest.mark.parametrize(("better", "worse"), [(9, 1), (1, 9), (0, 5), (4, 4), (3, 4), (900, 1000)])
def test_the_sign_test(better, worse):
    delta = Delta.of(["better"] * better + ["worse"] * worse + ["equal"] * 50)
    assert delta == Delta(better, 50, worse, pytest.approx(binomtest(better, better + worse).pvalue))


def test_links_decide_between_two_listed_words():
    texts = ["since x y"], ["depuis car z"], [["car y z"]]
    assert Comparison(*texts).items[0].case(0) == 3
    assert Comparison(*texts, reference_alignment=["0-1"]).items[0].case(0) == 1


# BLEU and chrF


def test_bleu_is_sacrebleus_on_detokenised_text():
    report = evaluate(compare(tail="l&apos; eau coule sous le pont ."))
    reference, _, output = ([f"{case[at]} l'eau coule sous le pont." for case in CASES] for at in range(3))
    assert report.systems[1].overall.bleu.score == pytest.approx(sacrebleu.corpus_bleu(output, [reference]).score)


SENTENCE = st.lists(st.sampled_from("a b a b ab é 1,5 2-c x. (y) &amp; ,. \xa0 😀".split(" ")), max_size=9).map(
    " ".join
)


@given(st.lists(st.tuples(SENTENCE, SENTENCE, SENTENCE, SENTENCE), min_size=1, max_size=5), st.integers(1, 2))
def test_bleu_and_chrf_are_sacrebleus(rows, reference_count):
    baseline, system, *references = (list(column) for column in zip(*rows, strict=True))
    comparison = Comparison(["x"] * len(rows), references[:reference_count], [baseline, system], languages=("en", "xx"))
    plain = [list(text.plain) for text in comparison.references]
    for text, scored in zip(comparison.systems, evaluate(comparison).systems, strict=True):
        assert scored.overall.bleu.score == pytest.approx(sacrebleu.corpus_bleu(list(text.plain), plain).score)
        assert scored.overall.chrf == pytest.approx(sacrebleu.corpus_chrf(list(text.plain), plain).score)


@pytest.mark.parametrize("seed", [None, "7"])
def test_the_bootstrap_is_sacrebleus(monkeypatch, seed):
    if seed:
        monkeypatch.setenv("SACREBLEU_SEED", seed)
    words = "le chat gris dort sur la chaise du salon bleu.".split()
    reference = [" ".join(words[line % 5 :]) for line in range(11)]
    baseline = [" ".join(words[: 3 + line % 4] + words[-1:]) for line in range(11)]
    system = [" ".join(words[line % 3 :: 1 + line % 2]) for line in range(11)]
    test = PairedTest([("a", baseline), ("b", system)], {"BLEU": sacrebleu.BLEU()}, [reference], "bs", 1000)
    signatures, results = test()
    report = evaluate(Comparison(["x"] * 11, reference, [baseline, system], languages=("en", "xx")))
    assert report.bleu_signature == signatures["BLEU"].format()
    for ours, theirs in zip(report.systems, results["BLEU"], strict=True):
        expected = {
            "score": theirs.score,
            "bootstrap_mean": theirs.mean,
            "interval": theirs.ci,
            "p_value": theirs.p_value,
        }
        assert asdict(ours.overall.bleu) == pytest.approx(expected, abs=1e-4)


def test_equal_scores_are_not_significantly_different():
    assert evaluate(compare([("comme", "car", "puisque")] * 9)).systems[1].overall.bleu.p_value == 1


@needs_data
def test_the_recorded_baseline_has_its_known_bleu():
    source, reference, output = (DATA / f"moses-en-fr/news.{suffix}" for suffix in ("en", "fr", "base.fr"))
    assert round(evaluate(Comparison(source, reference, [output])).systems[0].overall.bleu.score, 2) == 18.96


@pytest.mark.parametrize("options", [{}, {"target": "zh"}, {"languages": ("en", "zh-CN")}])
def test_chinese_is_scored_with_its_own_tokeniser(options):
    reference, output = "因为下雨了，我们留在家里看书。", "因为下雪了，我们留在家里看书。"
    report = evaluate(Comparison(["Since it rained, we stayed."], [reference], [[output]], **options))
    expected = sacrebleu.corpus_bleu([output], [[reference]], tokenize="zh").score
    assert report.systems[0].overall.bleu.score == pytest.approx(expected)
    assert "tok:zh" in report.bleu_signature


def test_japanese_is_scored_by_words_or_else_by_characters(caplog):
    reference, output = "雨が降ったので、私たちは家で本を読みました。", "雪が降ったので、私たちは家で本を読みました。"
    report = evaluate(Comparison(["Since it rained, we stayed."], [reference], [[output]]))
    tokeniser = "ja-mecab" if find_spec("MeCab") else "char"
    expected = sacrebleu.corpus_bleu([output], [[reference]], tokenize=tokeniser).score
    assert report.systems[0].overall.bleu.score == pytest.approx(expected)
    assert f"tok:{tokeniser}" in report.bleu_signature
    assert ("sacrebleu[ja]" in caplog.text) == (tokeniser == "char")


# Several references


@pytest.mark.parametrize("references", [["one", "--reference", "two"], ["two", "--reference", "one"], ["both"]])
def test_an_output_may_match_any_reference(references):
    one, two = "car la route est fermée .", "depuis que le chemin est barré ."
    write("source", ["since the road is closed ."]), write("one", [one]), write("two", [two])
    write("both", [f"{two}\t{one}"])
    report = json.loads(succeed("mtconn-eval", "--source", "source", "--reference", *references, "one", "--json"))
    scores = report["systems"][0]["overall"]
    assert (round(scores["bleu"]["score"]), scores["chrf"], scores["act"]["acta"]) == (100, 100, 100)
    assert "nrefs:2" in report["bleu_signature"]
    assert "nrefs:2" in report["chrf_signature"]


def test_a_later_reference_can_show_the_sense():
    comparison = Comparison(["since it rains ."], [["il pleut ."], ["car il pleut ."]], [["depuis il pleut ."]])
    (system,) = evaluate(comparison).systems
    assert [(each.reference_words, each.reference) for each in system.suspects] == [("car", "car il pleut .")]


# Paraphrases


@pytest.mark.parametrize(
    ("source", "reference", "output", "target"),
    [
        (
            "Although he is rich, he walks.",
            "Bien qu'il soit riche, il marche.",
            "Il a beau être riche, il marche.",
            "fr",
        ),
        ("He dozed while reading.", "Il somnolait pendant qu'il lisait.", "Il somnolait en lisant.", "fr"),
        ("Since he knew it, he left.", "Comme il le savait, il partit.", "Connaissant cela, il partit.", "fr"),
        ("Although he is rich, he walks.", "Obwohl er reich ist, geht er.", "Er mag reich sein, er geht.", "de"),
    ],
)
def test_a_paraphrase_is_not_judged(source, reference, output, target):
    system = score(source, reference, output, target=target)
    assert system.overall.act.cases == [0, 0, 0, 1, 0, 0]
    assert (system.overall.sense_errors, system.suspects) == (SenseErrors(1, 0, None, not_judged=1), [])


@pytest.mark.parametrize(
    "output",
    [
        "il est riche , il marche .",
        "en étant riche , il marche .",
        "il est riche , il marche tous les jours et l' on a beau dire .",
    ],
)
def test_a_dropped_connective_is_an_error_despite_a_paraphrase_of_another_sense_or_place(output):
    system = score("although he is rich , he walks .", "bien qu' il soit riche , il marche .", output)
    assert system.overall.sense_errors == SenseErrors(1, 1, 100, not_judged=0)


# Word match


def linked(reference, baseline, system, **options):
    """The report on `since it rains`, where each translation is the words linked to *since*."""
    texts, links = [], []
    for words in (reference, baseline, system):
        texts.append([f"{words} x y".strip()])
        links.append([" ".join(f"0-{at}" for at in range(len(words.split())))])
    source = ["since it rains"]
    return evaluate(
        Comparison(source, texts[0], texts[1:], reference_alignment=links[0], alignments=links[1:], **options)
    )


@pytest.mark.parametrize(
    ("reference", "output", "matches"),
    [
        ("puisque", "Puisqu&apos;", 1),
        ("puisqu’", "puisque la", 1),
        ("bien que", "bien", 1),
        ("... car", "car", 1),
        ("puisque", "car", 0),
        ("bien que", "alors que", 0),
        ("car", "cas", 0),
        ("s&apos;", "qu&apos;", 0),
        ("car", "", 0),
    ],
)
def test_word_match_looks_for_the_references_own_word(reference, output, matches):
    baseline, system = (each.overall.word_match for each in linked(reference, "z", output).systems)
    assert baseline == WordMatch(1, 0, 0, None)
    assert system == WordMatch(1, matches, 100 * matches, Delta(matches, 1 - matches, 0, None))


def test_word_match_needs_no_lexicon():
    report = linked("porque", "porque", "desde", target="es")
    scores = report.systems[1].overall
    assert (scores.word_match.delta.worse, scores.delta, scores.act) == (1, None, Act([0] * 6, None, None))
    assert "0 of 1 (0.0%)" in str(report)
    assert "ACTa" not in str(report)
    assert "take a lexicon" in str(report)


def test_word_match_leaves_out_a_connective_that_the_reference_does_not_link():
    assert linked("", "car", "car").systems[1].overall.word_match is None


def test_the_same_sentence_is_never_better_for_its_links():
    line = ["car il pleut"]
    comparison = Comparison(
        ["since it rains"], line, [line, line], reference_alignment=["0-0"], alignments=[["0-1"], ["0-0"]]
    )
    assert evaluate(comparison).systems[1].overall.word_match.delta == Delta(0, 1, 0, None)


@pytest.mark.parametrize("links", [{}, {"reference_alignment": ["0-0"] * 6}, {"alignments": [["0-0"] * 6] * 2}])
def test_without_links_the_report_says_what_word_match_needs(links):
    report = evaluate(compare(**links))
    assert report.systems[1].overall.word_match is None
    assert "give --reference-alignment" in str(report)


def test_missing_links_can_be_learnt():
    nouns = {"cats": "chats", "dogs": "chiens", "birds": "oiseaux", "cows": "vaches"}
    source = ["hello", *(f"since {noun}" for noun in nouns)]
    right, wrong = (["salut", *(f"{word} {noun}" for noun in nouns.values())] for word in ("car", "depuis"))
    comparison = Comparison(source, right, [wrong, right], reference_alignment=["0-0"] * 5, align=True)
    assert evaluate(comparison).systems[1].overall.word_match == WordMatch(4, 4, 100, Delta(4, 0, 0, 0.125))


@pytest.mark.parametrize("align", [False, True])
def test_word_match_does_not_depend_on_the_other_systems(align):
    chance = random.Random(0)
    source = [f"since {chance.choice('abc')} {chance.choice('def')}" for _ in range(30)]
    reference, output, *others = (
        [" ".join(chance.sample(["car", "puisque", "depuis", "x", "y"], 3)) for _ in source] for _ in range(5)
    )

    def last_of(*systems):
        links = {} if align else {"reference_alignment": ["0-0"] * 30, "alignments": [["0-0"] * 30] * len(systems)}
        comparison = Comparison(source, reference, systems, align=align, languages=("en", "xx"), **links)
        match = evaluate(comparison).systems[-1].overall.word_match
        return match.occurrences, match.matches, list(comparison.systems[-1].links.lines)

    assert last_of(output) == last_of(*others, output) == last_of(reference, output)


# Other words and languages


def french_model():
    senses = {"comme": ("BECAUSE", "LIKE")}
    translations = [Translation("comme", (sense.lower(),), (sense,)) for sense in senses["comme"]]
    return tiny_model("fr.mtconn", senses, "fr", lexicon=Lexicon(translations, LanguagePair("fr", "en")))


def test_a_model_brings_its_languages_words_and_lexicon():
    source, reference = ["Comme il pleut, mais peu, on n'y va pas."], ["Because it rains a bit, we don't go."]
    outputs = [["like it rains a bit , we don &apos;t go ."], ["comme_LIKE it rains ."]]
    comparison = Comparison(source, reference, outputs, model=french_model())
    baseline, system = evaluate(comparison).systems
    assert comparison.systems[0].plain[0] == "like it rains a bit, we don't go."
    assert (list(baseline.connectives), baseline.suspects[0].found_sense, system.leaked_tags) == (["comme"], "LIKE", 1)


def test_a_rewritten_folder_stands_for_its_model():
    Path("folder").mkdir()
    Path(french_model()).rename("folder/model.mtconn")
    assert list(score("comme il pleut", "because rain", "like rain", model="folder").connectives) == ["comme"]


def test_a_model_without_a_lexicon_adds_its_words_to_the_usual_ones():
    model = tiny_model(senses={"as": ("CAUSE", "TEMPORAL")})
    assert list(score("however , as it rains", "mais , comme", "mais , quand", model=model).connectives) == [
        "as",
        "however",
    ]


def test_a_lexicon_adds_its_own_words():
    write(
        "own.tsv",
        ["connective\ttranslation\tsenses", "as\tcomo\tCAUSE", "as\tcuando\tTEMPORAL", "then\tluego\tTEMPORAL"],
    )
    system = score("as it rains , then", "como llueve", "cuando llueve", target="own.tsv")
    assert (list(system.connectives), system.overall.sense_errors.errors) == (["as"], 1)


def test_a_language_has_its_connectives_without_a_model():
    links = {"reference_alignment": ["0-0"], "alignments": [["0-0"]]}
    system = score("alors qu&apos; il pleut", "while it rains", "while rain", languages=("fr", "en"), **links)
    assert [each.word_match.matches for each in system.connectives.values()] == [1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"systems": "baseline"}, "systems is 'baseline'; give a list"),
        ({"systems": []}, "systems is empty"),
        ({"alignments": "links"}, "alignments is 'links'; give a list"),
        ({"alignments": ["a", "b"]}, "1 systems but 2 alignments"),
        ({"reference": None, "reference_alignment": ["0-0"]}, "there is no reference"),
        ({"languages": "en"}, "languages is 'en'; give a list"),
        ({"languages": ["en"]}, "give the source's code and the target's"),
        ({"languages": ["english", "fr"]}, "give the source's code and the target's"),
        ({"languages": ["en", "french"]}, "give the source's code and the target's"),
        ({"languages": ["en", "es"], "target": "de"}, "both de and es"),
        ({"languages": ["de", "fr"], "model": "eu"}, "the model translates from en"),
        ({"languages": ["de", "fr"], "target": "own.tsv"}, "translates from en, not from de"),
        ({"target": "french"}, "no lexicon french"),
        ({"target": 3}, "give a language code"),
        ({"model": 3}, "model is 3"),
        ({"source": [], "reference": [], "systems": [[]]}, "the source is empty"),
        ({"source": "-", "reference": "-"}, "only one file can be standard input"),
    ],
)
def test_faulty_arguments_are_refused(options, message):
    write("own.tsv", ["connective\ttranslation\tsenses", "since\tcomo\tCAUSE"])
    arguments = {"source": ["since"], "reference": ["car"], "systems": [["car"]]}
    with pytest.raises(MtconnError, match=message):
        Comparison(**arguments | options)


def test_evaluate_needs_a_comparison_with_a_reference():
    with pytest.raises(MtconnError, match="need a reference"):
        evaluate(compare(reference=None))
    with pytest.raises(MtconnError, match="give a Comparison"):
        evaluate("baseline")


# Leaked tags


@pytest.mark.parametrize(
    ("output", "leaked"),
    [
        ("since_CAUSE il pleut", 1),
        ("Since_cause, il pleut while_CONTRAST.", 2),
        ("since _ CAUSE il pleut", 1),
        ("since_puisque il pleut as_COMME", 2),
        ("donc_CAUSE il pleut", 1),
        ("car file_name , it_rains et mot_clé", 0),
    ],
)
def test_leaked_tags_are_counted(output, leaked):
    assert score("since it rains as a file_name", "car it_rains", output).leaked_tags == leaked


# Suspects and reports


def test_each_sense_error_is_listed_with_its_place():
    system = score(
        "“Él” left, Since it rained.", "« Él » partit, puisqu'il pleuvait.", "« Él » partit depuis qu'il pleut."
    )
    assert system.suspects == [
        Suspect(
            *(1, "since", 11, 16, "CAUSE", "TEMPORAL", None, "puisqu'", "depuis qu'"),
            source="“Él” left, Since it rained.",
            reference="« Él » partit, puisqu'il pleuvait.",
            translation="« Él » partit depuis qu'il pleut.",
        )
    ]


def test_the_errors_file_holds_what_the_json_does():
    compare()
    report = json.loads(succeed("mtconn-eval", *ARGUMENTS, "--json", "--errors", "errors.csv"))
    assert (report["delta_form"], report["systems"][1]["overall"]["delta"]["better"]) == ("automatic", 2)
    expected = []
    for system in report["systems"]:
        for suspect in system["suspects"]:
            cells = {name: "" if cell is None else str(cell) for name, cell in suspect.items()}
            expected.append({"system": system["name"]} | cells)
    assert list(csv.DictReader(Path("errors.csv").read_text("utf-8-sig").splitlines()[1:])) == expected
    assert [(row["line"], row["system_words"]) for row in expected[3:]] == [("3", "depuis"), ("4", "")]


def test_a_long_line_is_not_repeated_for_each_of_its_errors():
    system = score(
        "since it rains , " * 300 + "yet .", "car il pleut , " * 300 + "mais .", "depuis il pleut , " * 300 + "encore ."
    )
    last = system.suspects[-1]
    assert (len(system.suspects), last.start) == (301, 5100)
    assert system.suspects[9].context() == "since it rains , since it rains , since it rains"
    assert (last.source[-6:], last.translation[-9:]) == ("yet .…", "encore .…")
    assert max(len(each.source + each.reference + each.translation) for each in system.suspects) < 400


def test_a_line_with_too_many_connectives_is_refused():
    with pytest.raises(MtconnError, match="line 2: more than 120,000 connectives"):
        Comparison(["a", "yet " * 120_001], None, [["a", "b"]])


@pytest.mark.parametrize("option", ["--html", "--errors"])
def test_no_output_replaces_the_lexicon(option):
    compare()
    lexicon = write("own.tsv", ["connective\ttranslation\tsenses", "since\tcar\tCAUSE"])
    assert "own.tsv" in fail("mtconn-eval", *ARGUMENTS, "--target", lexicon, option, "./own.tsv")
    assert lexicon.read_text().startswith("connective")


def test_no_output_replaces_the_model_or_a_text():
    comparison = compare(model=tiny_model())
    for name in ("tiny.mtconn", "reference"):
        with pytest.raises(MtconnError, match=name):
            write_suspects(name, comparison, evaluate(comparison))


def test_a_source_given_twice_is_refused():
    assert "--source is given twice" in fail("mtconn-eval", *ARGUMENTS, "--source", "other")


def test_the_table_shows_each_score():
    rows = str(evaluate(compare(CASES[:1] * 9))).splitlines()
    cells = [[cell.strip() for cell in row.split("|")[1:-1]] for row in rows]
    assert rows[2] == "9 lines, 9 connectives"
    assert dict(zip(cells[5], cells[8], strict=True)) == {
        "system": "system",
        "BLEU": "100.00",
        "mean": "100.00",
        "p": "<0.001",
        "chrF": "100.00",
        "ACTa": "100.00",
        "ACTa5+6": "100.00",
        "sense errors": "0 of 9 (0.0%)",
        "not judged": "0",
        "Δ +/=/−": "9/0/0 (100/0/0%)",
        "sign p": "0.004",
        "tags": "0",
    }
    assert ["since", *cells[8][:-1]] in cells
