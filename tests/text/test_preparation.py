import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacremoses import MosesDetokenizer, MosesTokenizer

from mtconn import MtconnError
from mtconn.text.casing import Truecaser, capitalise, copy_capitals
from mtconn.text.forms import looks_plain, refuse_xml
from mtconn.text.preparation import detokeniser, tokeniser
from tests.support import write
from tests.support.commands import succeed

CASING = ["while (9/10) While (1)", "Paris (5/5)", "may (7/9) May (2)", "the (3/3)"]
WORDS = (
    "a The No. Mr. U.S. etc. 5 1,000 3, ,b it's 'tis boys' l'été (so) end. ... x.. a|b <b> [c] & é- 中 $ % ?".split()
)
sentences = st.lists(st.sampled_from(WORDS), max_size=12).map(lambda words: " ".join([*words, "end"]))


@pytest.mark.parametrize(
    ("language", "plain", "tokens"),
    [
        ("en", "It doesn’t.", "It doesn &apos;t ."),
        ("en", "“So”, he said — twice…", "&quot; So , &quot; he said - twice ..."),
        ("en", "Mr. Li left the U.S.", "Mr. Li left the U.S ."),
        ("en", "mean\xadwhile\u2028it\r rose", "meanwhile it rose"),
        ("en", " \t", ""),
        ("fr", "Lorsqu’il a vu l’été\xa0!", "Lorsqu&apos; il a vu l&apos; été !"),
        ("fr", "«\xa0me\u0302me si\xa0»", "&quot; même si &quot;"),
        ("zh", "他说：“但是下雨了。”", "他 说 ： “ 但是 下雨 了 。 ”"),
    ],
)
def test_plain_text_gets_the_tokens_that_a_model_knows(language, plain, tokens):
    assert tokeniser(language)(plain) == tokens


@settings(max_examples=200)
@given(sentences, st.sampled_from(["en", "fr", "de"]))
def test_word_by_word_gives_what_sacremoses_gives_for_the_line(line, language):
    tokens = MosesTokenizer(language).tokenize(line, return_str=True)
    assert tokeniser(language)(line) == tokens
    assert detokeniser(language)(tokens) == MosesDetokenizer(language).detokenize(tokens.split())


def test_chinese_is_joined_again():
    assert detokeniser("zh")("他 说 ： “ 但是 下雨 了 。 ”") == "他说：“但是下雨了。”"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("&quot; While he ate", "&quot; while he ate"),
        ("May we go in May ? While THE paris sun shines", "may we go in May ? while the Paris sun shines"),
        ("Unknown words Stay", "Unknown words Stay"),
    ],
)
def test_truecasing(line, expected):
    assert Truecaser.load(write("casing", CASING))(line) == expected


def test_a_model_with_fractional_counts_is_read():
    assert tokeniser("en", str(write("fractions", ["Hello (0.1/0.1)"]).absolute()))("hello!") == "Hello !"


@pytest.mark.parametrize(("content", "message"), [(["a (1/1)", "two words"], "line 2: not as in"), ([], "is empty")])
def test_another_file_is_no_truecasing_model(content, message):
    with pytest.raises(MtconnError, match=message):
        Truecaser.load(write("casing", content))


@pytest.mark.moses
def test_the_tokens_are_those_of_moses_s_scripts():
    scripts = Path(os.environ["MOSES_ROOT"], "scripts")
    plain = ["“While it doesn’t rain”, Mr. Li said — in May…", "(May I?) The No. 5 left PARIS for the U.S."]
    text = "".join(f"{line}\n" for line in plain)
    text = succeed(scripts / "tokenizer/normalize-punctuation.perl", stdin=text)
    text = succeed(scripts / "tokenizer/tokenizer.perl", "-q", stdin=text)
    text = succeed(scripts / "recaser/truecase.perl", "--model", write("casing", CASING), stdin=text)
    assert list(map(tokeniser("en", str(Path("casing").absolute())), plain)) == text.splitlines()


def test_capitals_come_back_at_the_start_of_each_sentence():
    line = "&quot; été . voici : un mot : &quot; oui ! iPhone"
    assert capitalise(line) == "&quot; Été . Voici : un mot : &quot; Oui ! iPhone"


def test_names_take_their_case_from_the_source():
    assert copy_capitals("On Monday , A and NATO met Li", "on a vu li et nato") == "on a vu Li et NATO"


@pytest.mark.parametrize(
    ("line", "plain"),
    [
        ("Since it rained, we left.", True),
        ("it doesn’t", True),
        ("但是下雨了。", True),
        ("since it rained , we left .", False),
        ("Mr. Li paid 1,000 in the U.S.", None),
        ("not yet", None),
        ("l&apos; eau monte .", False),
    ],
)
def test_plain_text_is_told_from_tokens(line, plain):
    assert looks_plain([line]) == plain


def test_markup_for_the_decoder_is_no_xml_document():
    refuse_xml("input", ['<n translation="depuis">since</n> 1990'])
    with pytest.raises(MtconnError, match="input is a TMX file"):
        refuse_xml("input", ["", '<?xml version="1.0"?>', '<tmx version="1.4">'])
