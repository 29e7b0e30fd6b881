"""mtconn-learn: what it learns from a corpus whose answers are known, and what it refuses."""

import json
import os
import random
import sys
from pathlib import Path

import pytest

from mtconn import Bitext, MtconnError, Tagger, learn_model
from mtconn.classifier.storage import load_model
from mtconn.lexicon.lexicon import linked_hit, load_lexicon
from mtconn.text.languages import LanguagePair
from phrase_table_tools import rewrite_table
from tests.support import BOM, DATA, dask_cluster, lines, needs_data, write
from tests.support.commands import fail, succeed
from tests.support.toy_corpus import (
    ENGLISH,
    FRENCH,
    NOUNS,
    OPPOSITE,
    PAST,
    STATE,
    Word,
    sentence,
    toy_bitext,
    toy_corpus,
)

EN_FR = ("en", "fr")
# A list makes the learner find these words' senses itself, and not start from the model en.
WORDS = ["since", "while", "as long as", "but", "although", "because"]


def learn(corpus, output, **options):
    return learn_model(corpus, output, **{"words": WORDS if options["languages"] == EN_FR else None} | options)


@pytest.fixture(scope="module")
def learnt(tmp_path_factory):
    """The folder with the model, page and sheet of the toy corpus, and the report."""
    folder = tmp_path_factory.mktemp("learnt")
    report = learn(toy_bitext(), folder / "model", languages=EN_FR, html=folder / "page", lexicon=folder / "sheet")
    return folder, report


def senses_in(report):
    return {word.word: {sense.tag: set(sense.translations) for sense in word.senses} for word in report.kept}


def corpus_files(corpus):
    source, target, links = (write(name, text) for name, text in zip(("src", "tgt", "links"), corpus, strict=True))
    return source, target, "--alignment", links


def test_tags_part_senses_and_keep_synonyms_and_phrases_whole(learnt):
    assert senses_in(learnt[1]) == {
        "since": {"DEPUIS": {"depuis"}, "PUISQUE": {"puisque", "car"}},
        "while": {"PENDANT-QUE": {"pendant que"}, "ALORS-QUE": {"alors que"}},
        "as long as": {"TANT-QUE": {"tant que"}, "POURVU-QUE": {"pourvu que"}},
    }


@pytest.mark.parametrize("spellings", [("premier", "première"), ("parce que", "parce qu'")])
def test_forms_of_one_translation_are_one_sense_though_the_context_parts_them(spellings):
    word = Word("since", {PAST: [spellings[0]], STATE: [spellings[1]], OPPOSITE: ["depuis"]})
    report = learn(toy_bitext(words=[word]), "model", languages=EN_FR)
    assert [set(sense.translations) == {"depuis"} for sense in report.kept[0].senses] == [False, True]


def test_translations_that_translate_back_alike_are_one_sense_though_the_context_parts_them():
    since = Word("since", {PAST: ["car"], STATE: ["puisque"], OPPOSITE: ["depuis"]})
    # Rare enough not to count among the commonest words, which are linked to anything.
    because = Word("because", {PAST: ["car", "puisque"]})
    report = learn(toy_bitext(words=[*[since] * 20, because]), "model", languages=EN_FR)
    assert list(senses_in(report)["since"].values()) == [{"car", "puisque"}, {"depuis"}]


def test_a_rare_translation_joins_the_sense_whose_contexts_it_shares():
    word = Word("since", {PAST: ["depuis"], STATE: ["puisque"] * 39 + ["attendu"]})
    report = learn(toy_bitext(words=[word]), "model", languages=EN_FR)
    assert senses_in(report) == {"since": {"DEPUIS": {"depuis"}, "PUISQUE": {"puisque", "attendu"}}}


@needs_data
def test_eu_wide_tags_most_uses_with_the_sense_of_their_translation():
    model, tagger = load_model("eu-wide"), Tagger("eu-wide")
    tuning = Bitext(*(DATA / f"moses-en-fr/tune.{suffix}" for suffix in ("en", "fr", "align")))
    verdicts = []
    for _, source, target, links in tuning.pairs(LanguagePair("en", "fr")):
        tokens = tagger.tag(" ".join(source.tokens)).split(" ")
        for span in model.inventory.find(source.words):
            hit = linked_hit(model.lexicon.hits(span.connective, target.words), span.linked(links))
            if hit and (tag := tokens[span.end - 1].partition("_")[2]):
                verdicts.append(tag == hit.translation.sense)
    assert len(verdicts) >= 250
    assert sum(verdicts) / len(verdicts) >= 0.85


def test_the_model_tags_by_a_distant_cue(learnt):
    uses = [("since", "ended"), ("Since", "matters"), ("as long as", "matters"), ("but", "ended")]
    tagged = ["since_DEPUIS", "since_PUISQUE", "as long as_POURVU-QUE", "but"]
    expected = [sentence(word, cue) for word, (_, cue) in zip(tagged, uses, strict=True)]
    assert list(Tagger(learnt[0] / "model").tag_all([sentence(*use) for use in uses])) == expected


def test_a_longer_connective_hides_a_learnt_one(learnt):
    line = sentence("since then", "ended")
    assert Tagger(learnt[0] / "model").tag(line) == line


def test_the_report_says_why_a_word_was_dropped(learnt):
    why = {word.word: word.dropped for word in learnt[1].words}
    assert why["but"].startswith("one sense (")
    assert why["although"] == "fewer than 100 different uses"
    assert why["but"] in str(learnt[1])
    assert f"{len(learnt[1].rare)} with none" in str(learnt[1])
    assert why["but"] in (learnt[0] / "page").read_text()


def test_the_report_has_two_examples_of_each_tag_and_the_gain(learnt):
    for word in learnt[1].kept:
        assert word.better > 20 > word.worse
        for sense in word.senses:
            assert [example.word for example in sense.examples] == [word.word] * 2
            assert all(example.translation in sense.translations for example in sense.examples)


def test_a_word_that_its_neighbour_already_settles_is_dropped():
    plain = Word("while", {PAST: ["pendant"]})
    source, target, links = toy_corpus(3000, words=[ENGLISH[0], plain])
    for number in range(0, len(source), 2):
        if "while" in source[number]:
            words = source[number].split()
            words[words.index("while") + 1] = "others"
            source[number], target[number] = " ".join(words), target[number].replace("pendant", "tandis")
    report = learn(Bitext(source, target, links), "model", languages=EN_FR)
    (dropped,) = report.dropped
    assert (dropped.word, len(dropped.senses)) == ("while", 2)
    assert dropped.dropped.startswith("no clear gain")


def test_a_tag_reaches_its_synonyms_alike_and_no_other_sense(learnt):
    entries = [f"since ||| {word} ||| 0.5 0.5 0.3 0.5 ||| 0-0 ||| 9 9 3" for word in ("car", "depuis", "puisque")]
    rewrite_table(write("table", entries), "new", model=learnt[0] / "model")
    pairs = {tuple(line.split(" ||| ")[:2]) for line in lines("new") if line.startswith(("since_D", "since_P"))}
    assert pairs == {("since_DEPUIS", "depuis"), ("since_PUISQUE", "car"), ("since_PUISQUE", "puisque")}


def test_the_sheet_is_a_lexicon_with_the_same_tags(learnt, caplog):
    lexicon = load_lexicon(learnt[0] / "sheet")
    assert [option.forms for option in lexicon.options("since", "PUISQUE")] == [("puisque",), ("car",)]
    assert (lexicon.languages.target, caplog.text) == ("fr", "")


def test_markup_in_the_corpus_stays_text_on_the_page():
    learn(toy_bitext(nouns=[("<b>", "&lt;i&gt;"), *NOUNS[:2]]), "model", languages=EN_FR, html="page")
    page = Path("page").read_text()
    assert "&lt;b&gt;" in page
    assert "<b>" not in page
    assert "<i>" not in page


def test_a_language_without_a_list_is_served_by_the_targets():
    words = [Word("als dan", {("eindigde", "ended"): ["when"], ("telt", "matters"): ["if"]})]
    words.append(Word("maar", {("telt", "matters"): ["but"]}))
    report = learn(toy_bitext(words=words), "model", languages=("nl", "en"))
    assert senses_in(report) == {"als dan": {"WHEN": {"when"}, "IF": {"if"}}}


def test_tags_can_be_in_any_script():
    words = [Word("since", {PAST: ["自从"], STATE: ["因为"]}), Word("while", {PAST: ["пока"], STATE: ["хотя"]})]
    learn(toy_bitext(words=words), "model", languages=("en", "xx"), words=WORDS)
    assert [tag for _, tag in load_model("model").writable.pairs] == ["因为", "自从", "ПОКА", "ХОТЯ"]


@pytest.mark.parametrize("words", ["all", ["bank"], "saved"])
def test_other_words_are_tried_on_request(words):
    write("saved", BOM + b"# my words\r\n\r\n  Bank ")
    corpus = toy_bitext(words=[Word("bank", {PAST: ["rive"], STATE: ["banque"]})], nouns=NOUNS[:3])
    report = learn(corpus, "model", languages=EN_FR, words=words)
    assert [word.word for word in report.kept if not word.shipped] == ["bank"]


def test_plain_text_is_tokenised_and_aligned():
    source, target, _ = toy_corpus(words=ENGLISH[:1], size=700)
    plain = [[line.replace(" .", ".").capitalize() for line in side] for side in (source, target)]
    report = learn(Bitext(*plain, raw=True), "model", languages=EN_FR)
    assert senses_in(report) == {"since": {"DEPUIS": {"depuis"}, "PUISQUE": {"puisque", "car"}}}


def shuffled(texts):
    return random.Random(0).sample(texts, len(texts))


SOURCE, TARGET, LINKS = toy_corpus()
# The toy corpus has too few different words for its language to be identified.
FRENCH_PROSE = [
    "nous avons longuement discuté hier soir avec les habitants du village voisin .",
    "leurs enfants prennent chaque matin un vieux train pour aller à cette école lointaine .",
    "le gouvernement voudrait pourtant fermer plusieurs lignes qui coûtent beaucoup trop cher .",
    "personne ne sait encore comment ces familles pourront vivre sans aucune voiture .",
    "elles espèrent toujours que leur député défendra mieux sa région pendant la prochaine séance .",
]


@pytest.mark.parametrize(
    ("corpus", "options", "message"),
    [
        (Bitext(FRENCH_PROSE, SOURCE[:5]), {}, "looks like fr, not en; swap the two sides"),
        (Bitext(SOURCE, TARGET[1:]), {}, "differ in length"),
        (Bitext(SOURCE, shuffled(TARGET)), {}, "do not translate each other line for line, first in lines 1 to 1000"),
        (Bitext(SOURCE, TARGET, shuffled(LINKS)), {}, "line [0-9]+: link .* is outside"),
        (Bitext(SOURCE, TARGET, [""] * len(LINKS)), {}, "only 0% of the source words have a link"),
        (Bitext(TARGET, SOURCE, LINKS), {}, "swap"),
        (Bitext(["a b"], ["c d e f"], ["0-0 3-1"]), {}, "they fit with the sides swapped"),
        (Bitext([], []), {}, "no sentence pairs"),
        (toy_bitext(200), {}, r"too little data: in 200 pairs.* give about [0-9],000 pairs"),
        (toy_bitext(2000, ENGLISH[3:]), {}, r"no word gains .* \(but: one sense"),
        (toy_bitext(), {"words": ["absent"]}, "none of the words to try is in the source"),
        (toy_bitext(), {"words": ["since, while"]}, "line 1: 'since, while' is no word or phrase"),
        (toy_bitext(), {"words": ["# nothing"]}, "no words"),
        (toy_bitext(), {"languages": ("nl", "fi")}, "neither nl nor fi has a list"),
        (toy_bitext(), {"languages": ("english", "fr")}, "give the source's code"),
        (toy_bitext(), {"languages": "en"}, "give a list"),
        (toy_bitext(), {"html": "model"}, "model"),
        (toy_bitext(), {"jobs": 0}, "jobs is 0"),
    ],
)
def test_bad_input_is_refused_and_leaves_no_model(corpus, options, message):
    with pytest.raises(MtconnError, match=message):
        learn(corpus, "model", **{"languages": EN_FR} | options)
    assert os.listdir() == []


def test_a_stretch_that_is_out_of_step_is_not_learnt_from(caplog):
    source, target, _ = toy_corpus(5000, ENGLISH[:1])
    learn(Bitext(source, target), "clean", languages=EN_FR)
    source[1000:1000] = SOURCE[:1000]
    target[1000:1000] = shuffled(TARGET[:1000])
    learn(Bitext(source, target), "model", languages=EN_FR)
    assert Path("model").read_bytes() == Path("clean").read_bytes()
    assert "first in lines 1001 to 2000; 1,000 lines are left out" in caplog.text


def test_the_command_gives_the_same_bytes_on_two_processes(learnt):
    arguments = [*corpus_files(toy_corpus()), "--languages", *EN_FR, "--words", write("words", WORDS)]
    report = succeed("mtconn-learn", *arguments, "-o", "model", "--jobs", 2, "--json", env={"PYTHONHASHSEED": "7"})
    assert Path("model").read_bytes() == (learnt[0] / "model").read_bytes()
    assert json.loads(report)["pairs"] == 1600
    assert "src" in fail("mtconn-learn", *arguments, "-o", "src")
    assert lines("src") == SOURCE


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_bytes(learnt, monkeypatch):
    with dask_cluster() as (address, workers):

        def killing_a_worker(results, *_):
            for result in results:
                workers[0].kill()
                yield result

        monkeypatch.setattr("mtconn.learning.learner.progress", killing_a_worker)
        learn(toy_bitext(), "model", languages=EN_FR, scheduler=address)
        assert workers[0].wait(10) < 0
    assert Path("model").read_bytes() == (learnt[0] / "model").read_bytes()


def test_tagging_imports_no_training_library(learnt):
    code = f"import mtconn, sys; mtconn.Tagger({str(learnt[0] / 'model')!r}).tag('since a'); print(*sys.modules)"
    assert {"sklearn", "scipy"}.isdisjoint(succeed(sys.executable, "-c", code).split())


@pytest.mark.moses
def test_french_to_english_on_real_moses(moses):
    nouns = [(french, english) for english, french in NOUNS]
    succeed("mtconn-learn", *corpus_files(toy_corpus(600, FRENCH, nouns)), "--languages", "fr", "en", "-o", "my.model")
    pairs = [("si", "if", 0.6), ("si", "whether", 0.4), ("finit", "ended", 1), *((f, e, 1) for f, e in nouns)]
    write("model/table", sorted(f"{f} ||| {e} ||| {p} {p} {p} {p} ||| 0-0 ||| 9 9 9" for f, e, p in pairs))
    features = ["UnknownWordPenalty", "Distortion", "PhraseDictionaryMemory name=TM num-features=4 path=table"]
    weights = ["UnknownWordPenalty0= 1", "Distortion0= 1", "TM= 0.2 0.2 0.2 0.2"]
    ini = ["[input-factors]", "0", "[mapping]", "0 T 0", "[feature]", *features, "[weight]", *weights]
    write("model/moses.ini", [line.replace("path=", "input-factor=0 output-factor=0 path=") for line in ini])
    succeed("mtconn-rewrite", "--model", "my.model", "model/moses.ini", "tagged")
    line = "chosea si choseb chosec finit\n"
    assert succeed(moses, "-f", "moses.ini", stdin=line, cwd="model").split()[1] == "if"
    tagged = succeed("mtconn-tag", "--model", "tagged", stdin=line)
    assert succeed(moses, "-f", "tagged/moses.ini", stdin=tagged).split()[1] == "whether"


def test_a_longer_form_is_another_translation():
    word = Word("since", {PAST: ["depuis"], STATE: ["depuis que"]})
    report = learn(toy_bitext(words=[word]), "model", languages=EN_FR)
    assert senses_in(report) == {"since": {"DEPUIS": {"depuis"}, "DEPUIS-QUE": {"depuis que"}}}


def test_a_doubled_corpus_claims_no_more_than_the_single_one(learnt):
    report = learn(Bitext(*(side * 2 for side in toy_corpus())), "model", languages=EN_FR)
    assert [(word.word, word.better, word.worse) for word in report.kept] == [
        (word.word, word.better, word.worse) for word in learnt[1].kept
    ]


def test_a_sense_that_is_no_connective_gets_no_tag():
    like = Word("comme", {("finit", "ended"): ["because"], ("compte", "matters"): ["resembling"]})
    corpus = toy_bitext(3200, [*FRENCH, like], [pair[::-1] for pair in NOUNS])
    report = learn_model(corpus, "model", languages=("fr", "en"))
    assert [word.word for word in report.kept] == ["si"]
    assert ("comme", "its other senses are no connectives") in [(word.word, word.dropped) for word in report.dropped]


def test_an_edited_sheet_is_not_overwritten():
    for _ in range(2):
        learn(toy_bitext(), "model", languages=EN_FR, lexicon="sheet")
    edited = [line for line in lines("sheet") if not line.startswith("while")]
    write("sheet", edited)
    with pytest.raises(MtconnError, match="sheet exists and may hold your edits"):
        learn(toy_bitext(), "model", languages=EN_FR, lexicon="sheet")
    assert lines("sheet") == edited


def test_into_french_the_shipped_tags_and_weights_stay_and_other_words_join_them():
    then = Word("then", {PAST: ["ensuite"], STATE: ["donc"]})
    learn_model(toy_bitext(words=[then]), "model", languages=EN_FR)
    line = "prices have doubled since the new law came into force ."
    assert Tagger("model").label(line) == Tagger("en").label(line)
    assert "then_DONC" in Tagger("model").tag(sentence("then", "matters"))
    assert load_model("model").lexicon.options("since", "TIME-CLAUSE") == load_lexicon("fr").options(
        "since", "TIME-CLAUSE"
    )


def test_a_shipped_word_is_reported_with_the_corpus_own_counts_and_examples():
    pairs = [(f"it has been shut since {1990 + year} .", f"il est fermé depuis {1990 + year} .") for year in range(7)]
    report = learn_model(
        Bitext(*map(list, zip(*pairs, strict=True)), ["0-0 3-2 4-3 5-4"] * 7), "model", languages=EN_FR
    )
    (since,) = (word for word in report.kept if word.word == "since")
    (seen,) = (sense for sense in since.senses if sense.translations)
    assert (seen.tag, seen.translations) == ("TIME-NOUN", {"depuis": 7})
    assert [example.before for example in seen.examples] == ["It has been shut"]
    assert "depuis 7" in str(report) and "CLAUSE" not in str(report) and "although:" not in str(report)


def framed_corpus():
    """Spanish has no shipped lexicon. Its word for *after* depends on the frame, but translators often make a noun."""
    chance = random.Random(0)
    rows = []
    for number in range(600):
        place = f"pueblo{number}"
        clause = (f"the bank of town{number} had lost its money", f"{place} perdió su dinero")
        noun = (f"the vote in town{number}", f"{place} y su votación")
        english, spanish = noun if number % 2 else clause
        word = "tras" if number % 2 or chance.random() < 0.4 else "después de que"
        links = f"0-0 1-1 2-2 6-{2 + len(word.split())}"
        rows.append((f"he left after {english} .", f"él verbo{number % 97} {word} {spanish} .", links))
        rows.append((f"he left town{number} .", f"él salió del pueblo{number} .", "0-0 1-1 2-3 3-4"))
    return Bitext(*map(list, zip(*rows, strict=True)))


def test_into_another_language_the_frames_get_their_weights_from_the_corpus():
    learn_model(framed_corpus(), "model", languages=("en", "es"), html="page")
    lexicon = load_model("model").lexicon
    options = [[each.forms[0] for each in lexicon.options("after", tag)] for tag in ("TIME-CLAUSE", "TIME-NOUN")]
    assert options == [["después de que"], ["tras"]]
    assert (
        Tagger("model").tag("since it rained , he left after the vote .")
        == "since it rained , he left after_TIME-NOUN the vote ."
    )
    assert "He left" in Path("page").read_text()
