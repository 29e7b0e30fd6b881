"""Input that is more than tokenised sentences: markup, pieces of words, plain text, context, other factors."""

import json
from dataclasses import replace

import pytest

from mtconn import MtconnError, Tagger, Tagging, tag_file
from mtconn.classifier.linear import LinearClassifier
from mtconn.classifier.storage import load_model
from mtconn.text.preparation import token_offsets
from tests.support import TINY, lines, tiny_model, write
from tests.support.commands import fail, succeed
from tests.text.test_languages import ENGLISH, GERMAN

FORCED = '<n translation="since 1990 > [x]">since 1990</n>'
MARKED = f"{FORCED} <wall /> prices rose , since <wall/> 1990 [a]"


@pytest.fixture
def tagged(tiny):
    def tag(*text, **settings):
        tag_file(write("in", list(text)), "out", Tagging(**{"model": tiny} | settings))
        return "\n".join(lines("out"))

    return tag


def test_markup_is_kept_and_hidden_from_the_features(tagged):
    assert tagged(MARKED) == f"{FORCED} <wall /> prices rose , since_TEMPORAL <wall/> 1990 [a]"


def test_xml_and_factors_escape_the_text_around_markup(tagged):
    output = tagged(MARKED, format="xml")
    assert output.startswith(f'{FORCED} <wall /> prices rose , <c translation="depuis')
    assert output.endswith("since</c> <wall/> 1990 &#91;a&#93;")
    assert tagged(output, format="xml") == output
    assert tagged("<zone>Since it</zone>\r", format="factor") == "<zone>since|CAUSE it|O</zone>"


def test_positions_count_the_text_without_markup(tagged):
    found = json.loads(tagged(MARKED, format="jsonl"))["connectives"]
    assert [(each["start"], each["sense"], each["tag"]) for each in found] == [
        (0, "TEMPORAL", None),
        (5, "TEMPORAL", "TEMPORAL"),
    ]


def test_a_phrase_that_markup_cuts_stays_bare(tagged):
    assert tagged("<zone> even </zone> though it", "<wall/> even though <wall/> it").split("\n") == [
        "<zone> even </zone> though it",
        "<wall/> even though_CONCESSION <wall/> it",
    ]


@pytest.mark.parametrize("text", ["<b> a </b>", '<n translation="x"> a', "a </zone>", "<zone> a </ne>"])
def test_other_tags_are_text(tagged, text):
    assert tagged(text, format="xml") == text.replace("<", "&lt;").replace(">", "&gt;")


def test_plain_text_is_tokenised_around_its_markup(tagged):
    output = tagged('It fell, <n translation="a, b">since 1990</n>.<wall/>Not yet.', raw=True)
    assert output == 'It fell , <n translation="a, b"> since 1990 </n> . <wall/> Not yet_TEMPORAL .'


@pytest.mark.parametrize(("line", "problem"), [("a <wall/> b", "no markup in a lattice"), ("a *EPS* b", "EPS")])
def test_what_a_lattice_cannot_hold_is_refused(tagged, line, problem):
    with pytest.raises(MtconnError, match=f"in, line 70002: .*{problem}"):
        tagged(*["<"] * 70_000, "a*EPS*", line, format="lattice")


@pytest.mark.parametrize("line", ["mean@@ while , it", "▁mean while ▁it", "while ##d away", "mean￭ while it"])
def test_a_piece_of_a_word_is_never_tagged(tagged, line, caplog):
    assert tagged("fine", line, line).split("\n") == ["fine", line, line]
    (warning,) = caplog.messages
    assert "line 2 has pieces of words" in warning


def test_a_whole_word_among_pieces_is_tagged(tagged):
    assert tagged("pri@@ ces while ri@@ sing") == "pri@@ ces while_CONTRAST ri@@ sing"


def test_evidently_plain_text_is_tagged_as_with_raw(tagged, tagger):
    plain, expected = (
        "Since it rained, we didn't leave yet.",
        "since_CAUSE it rained , we didn &apos;t leave yet_TEMPORAL .",
    )
    assert set(tagged(*[plain] * 9000).split("\n")) == {expected}
    assert (
        tagger.tag(plain) == tagger.tag(expected.replace("_CAUSE", "").replace("_TEMPORAL", ""), raw=True) == expected
    )
    assert [decision.start for decision in tagger.label(plain)] == [0, 8]
    assert tagger.tag_text(plain) == "Since_CAUSE it rained, we didn't leave yet_TEMPORAL."
    assert tagger.tag("not yet.", raw=False) == "not yet."


@pytest.mark.parametrize("name", ["http://x.org/since/it", "/since/it", "@since", "`a since b`", "since@x.org"])
def test_no_word_of_an_address_or_of_code_is_tagged(tagged, name):
    assert tagged(f"See {name}, not yet.", keep_text=True) == f"See {name}, not yet_TEMPORAL."
    assert tagged(f"See {name}, not yet.", raw=True).split() == f"See {name} , not yet_TEMPORAL .".split()


def test_keep_text_adds_tags_and_changes_nothing_else(tagged):
    line = "“While it doesn’t…  cafe\u0301 & <b>”,\tnot YET.\r"
    expected = line.replace("While", "While_CONTRAST").replace("YET", "YET_TEMPORAL")
    assert tagged(line, keep_text=True) == expected
    assert tagged(expected, keep_text=True) == expected


def test_jsonl_gives_character_offsets_in_plain_text(tiny):
    line = "«Oui»… even  though it's <wall/> 3.5%, since then"
    record = json.loads(succeed("mtconn-tag", "--model", tiny, "--raw", "--format", "jsonl", stdin=line))
    assert [line[each["char_start"] : each["char_end"]] for each in record["connectives"]] == ["even  though", "since"]


def test_offsets_follow_the_letters_whatever_became_of_the_marks():
    plain = " L’e\u0301te\u0301\u200b — well-known (x)…"
    tokens = ["l&apos;", "été", "-", "well", "@-@", "known", "(", "x", ")", "..."]
    found = [plain[start:end] for start, end in token_offsets(plain, tokens)]
    assert found == ["L’", "e\u0301te\u0301", "—", "well", "-", "known", "(", "x", ")", "…"]


def test_another_factor_delimiter(tagged, caplog):
    line = "Since++IN 1990++CD a|b++NN"
    assert tagged(line, factor_delimiter="++") == "since_TEMPORAL++IN 1990++CD a|b++NN"
    assert tagged(line, factor_delimiter="++", format="factor") == "since++IN++TEMPORAL 1990++CD++O a|b++NN++O"
    assert not caplog.text
    with pytest.raises(MtconnError, match=r"--factor-delimiter '\+\+'"):
        tagged(line)


def test_a_connective_is_found_however_its_accents_are_spelt():
    tagger = Tagger(tiny_model(senses={"même": ("EVEN", "SAME"), "à": ("TO", "AT")}, language="fr"))
    assert tagger.tag_all(["Me\u0302me lui", "À lui", "MÊME ."]) == ["me\u0302me_EVEN lui", "à_TO lui", "même_SAME ."]
    tagger = Tagger(tiny_model(senses={"если": ("IF", "WHEN")}, language="ru"))
    assert tagger.tag("ЕСЛИ так") == "если_IF так"


class ReadsContext(LinearClassifier):
    """Causal only after a sentence that ends in a question mark."""

    needs = frozenset({"context"})

    def predict(self, occurrences):
        before = [occurrence.sentence.previous for occurrence in occurrences]
        return [{"CAUSE" if each and each.words[-2:] == ["yet", "?"] else "TEMPORAL": 1.0} for each in before]


@pytest.mark.parametrize(("context", "tags"), [(True, "CAUSE TEMPORAL CAUSE"), (False, "TEMPORAL TEMPORAL TEMPORAL")])
def test_context_crosses_chunks_and_ends_at_a_blank_line(tiny, monkeypatch, context, tags):
    model = load_model(tiny)
    reading = replace(model, classifier=ReadsContext(**vars(model.classifier)))
    monkeypatch.setattr("mtconn.tagging.tagger.load_model", lambda _: reading)
    chunks = [["yet ?"], [], ["since", "yet ?", " ", "since", "yet_CONTRAST ? <wall/>", "since"]]
    monkeypatch.setattr("mtconn.tagging.stream.read_chunks", lambda *_: chunks)
    tag_file([], "out", Tagging(context=context))
    output = lines("out")
    assert [line for line in output if line.startswith("since")] == [f"since_{tag}" for tag in tags.split()]


def test_a_line_may_end_in_a_newline(tiny):
    assert Tagger(tiny).tag_all(["a\n", "not yet\r\n", "Yet\n"]) == ["a\n", "not yet_CONTRAST\r\n", "yet_CONTRAST\n"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Tagging(threshold=60), "threshold is 60"),
        (lambda: Tagging(threshold=float("nan")), "threshold is nan"),
        (lambda: Tagger(threshold="0.5"), "threshold is '0.5'"),
        (lambda: Tagging(format="plf"), "unknown format 'plf'"),
        (lambda: Tagging(format="xml", keep_text=True), "leave out --keep-text"),
        (lambda: Tagging(translator="cat", translations="file"), "keep one of them"),
        (lambda: Tagging(factor_delimiter="_"), "marks other than _"),
        (lambda: Tagging(factor_delimiter="++", format="xml"), r"only with \| between"),
        (lambda: tag_file(["a"], "out", jobs=0), "jobs is 0"),
        (lambda: Tagger().label_all("since"), "give a list"),
        (lambda: Tagger().tag(["since"]), "no string"),
        (lambda: Tagger().tag("a\nb"), "several lines"),
        (lambda: Tagger().label_all(["a", "b"], ["x"]), "translations has 1 items for 2 lines"),
        (lambda: Tagger().label_all(["a"], previous="a"), "previous is 'a'; give a list"),
    ],
)
def test_the_library_checks_its_arguments(call, message):
    with pytest.raises(MtconnError, match=message):
        call()


def test_settings_are_plain_values():
    assert Tagging() == Tagging()
    assert Tagging(truecase_model="casing") == Tagging(truecase_model="casing", raw=True)


def test_a_threshold_is_compared_with_all_the_senses_of_a_tag():
    tagger = Tagger(tiny_model(senses={"since": ("SYNCHRONY", "ASYNCHRONOUS")}), threshold=0.99)
    (decision,) = tagger.label("since maybe")
    assert (decision.sense, decision.tag) == ("SYNCHRONY", "TEMPORAL")
    assert (decision.confidence, decision.tag_confidence) == (pytest.approx(0.6), pytest.approx(1))


def test_the_library_drops_a_bom_as_the_command_does(tagger):
    assert tagger.tag("\ufeffSince 1990") == "since_TEMPORAL 1990"
    assert [decision.tag for decision in tagger.label("\ufeffSince 1990")] == ["TEMPORAL"]


@pytest.mark.parametrize("written", ["Since_TEMPORAL", "since_temporal", "SINCE_Temporal"])
@pytest.mark.parametrize("rest", ["it rained , not yet .", "it rained, not yet."])
def test_a_written_tag_is_obeyed_in_any_case_and_the_other_words_are_still_tagged(tagged, written, rest):
    assert tagged(f"{written} {rest}") == "since_TEMPORAL it rained , not yet_TEMPORAL ."


def test_another_suffix_is_no_tag(tagged):
    assert tagged("the while_loop and ROOT_CAUSE .") == "the while_loop and ROOT_CAUSE ."


def test_text_that_kept_its_form_can_be_tagged_for_moses(tagged):
    plain = "Since it rained, we left."
    assert tagged(tagged(plain, keep_text=True)) == tagged(plain)


def test_a_tag_that_the_folder_lacks_is_refused(tagged, demo_model):
    with pytest.raises(MtconnError, match="in, line 2: the model has no tag CUASE for since; write one of"):
        tagged("since_CAUSE it rained .", "since_CUASE it rained .", model=demo_model.parent)


FORMS = {
    "B &amp; Q grew since 1990 with Acme Inc.": "B &amp; Q grew since_TEMPORAL 1990 with Acme Inc.",
    "It has been wet since.": "It has been wet since_TEMPORAL .",
    "it is not ready yet .": "it is not ready yet_TEMPORAL .",
    "Item 7": "Item 7",
}


@pytest.mark.parametrize("before", FORMS)
@pytest.mark.parametrize("count", [0, 1, 99, 100])
def test_a_line_is_tagged_the_same_wherever_it_stands(tagged, before, count):
    assert tagged(*[before] * count, *FORMS).split("\n")[count:] == list(FORMS.values())


def test_it_does_not_matter_how_the_lines_arrive(tagged, monkeypatch):
    text = [*FORMS, "We waited", "    since = 1", "```", "while true", "```", "Not yet."]
    at_once = [tagged(*text, keep_text=keeps) for keeps in (False, True)]
    monkeypatch.setattr("mtconn.tagging.stream.read_chunks", lambda *_: ([line] for line in text))
    assert [tagged(keep_text=keeps) for keeps in (False, True)] == at_once


def test_a_lattice_or_json_is_no_input():
    for own_format in ("lattice", "jsonl"):
        tag_file(["since 1990"], "once", Tagging(TINY, own_format))
        with pytest.raises(MtconnError, match="once, line 1: a lattice or JSON"):
            tag_file("once", "twice", Tagging(TINY))


def test_a_line_with_too_many_connectives_is_refused(tagger):
    with pytest.raises(MtconnError, match=r"starts 'yet yet .* more than 120,000 connectives"):
        tagger.label("yet " * 120_001)


def test_xml_options_share_their_probability_by_count_plus_one():
    lexicon = write("own.csv", ["connective,translation,senses,count", "since,car,cause,5", "since,comme,cause,1"])
    tag_file(["since it"], "out", Tagging(TINY, "xml", target=lexicon))
    assert lines("out") == ['<c translation="car||comme" prob="0.75||0.25">since</c> it']


def test_the_bare_arc_of_a_lattice_has_the_probability_that_no_tag_has():
    model = tiny_model(senses={"since": ("CAUSE", "EXPANSION")})
    tag_file(["since"], "out", Tagging(model, "lattice"))
    assert lines("out") == ["((('since_CAUSE',0.9,1),('since',0.1,1),),)"]
    (decision,) = Tagger(model).label("since 1990")
    assert (decision.sense, decision.tag_confidence) == ("EXPANSION", 0)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("it rained in|the north .", "it rained in&#124;the north ."),
        ("It rained in|the north.", "It rained in &#124; the north ."),
        ("a | b &#124;", "a &#124; b &#124;"),
        ("a|X b|Y", "a|X b|Y"),
    ],
)
def test_a_bar_is_escaped_unless_it_parts_factors(tagged, line, expected):
    assert tagged(line) == expected


def test_every_connective_of_several_batches_is_labelled(tagger):
    assert tagger.tag("yet " * 600) == "yet_CONTRAST " * 600


def test_a_single_line_is_tagged_with_its_translation(monkeypatch):
    def by_translation(self, occurrences):
        return [{occurrence.sentence.translations[0][0]: 1.0} for occurrence in occurrences]

    monkeypatch.setattr(LinearClassifier, "needs", frozenset({"translation"}))
    monkeypatch.setattr(LinearClassifier, "predict", by_translation)
    assert Tagger(TINY).tag("since it", "depuis il") == "since_TEMPORAL it"


def test_keep_text_leaves_a_block_of_code_alone():
    text = "---\nsince: 1\n---\nSince it rained, we left.\n\n"
    text += "```\nwhile true; do sleep 1; done\n```\n\n    since = {}\n\nNot yet.\n"
    tagged = succeed("mtconn-tag", "--model", TINY, "--keep-text", stdin=text)
    assert tagged == text.replace("Since", "Since_CAUSE").replace("yet", "yet_TEMPORAL")


def test_a_text_in_another_language_is_refused_but_a_quotation_in_one_is_not():
    assert "looks like de, not en" in fail("mtconn-tag", write("german", GERMAN), "-o", "out")
    mixed = [*GERMAN, *ENGLISH]
    assert len(succeed("mtconn-tag", write("mixed", mixed)).splitlines()) == len(mixed)
