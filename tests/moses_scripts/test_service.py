"""`Translator` in a program that runs for long and has threads."""

import logging
from concurrent.futures import ThreadPoolExecutor

import pytest

from moses_scripts import Translator
from phrase_table_tools import rewrite_model
from tests.support import lines, write
from tests.support.rewriting import system

CAUSAL = "Since the road was closed, we took the train."
CALLS = 40


@pytest.fixture(params=["stand-in", pytest.param("real", marks=pytest.mark.moses)])
def translator(request, tagged):
    with Translator(tagged) as translator:
        yield translator


def numbered(number):
    return f"{CAUSAL}\n\nThe price rose {number}."


def test_each_thread_gets_its_own_translation(translator):
    alone = translator.translate(numbered(0))

    def translate(number):
        if number % 10 == 5:
            translator.close()
        return translator.translate(numbered(number))

    with ThreadPoolExecutor(8) as threads:
        translations = list(threads.map(translate, range(CALLS)))
    assert alone.startswith("Puisque")
    assert translations == [alone.replace("0", str(number)) for number in range(CALLS)]


def test_the_decoder_outlives_the_thread_that_started_it(translator):
    with ThreadPoolExecutor(1) as thread:
        first = thread.submit(translator.translate, CAUSAL).result()
    assert translator.translate(CAUSAL) == first


def test_files_are_translated_from_several_threads(translator):
    def translate(number):
        translator.translate_file(write(f"{number}.en", [numbered(number)]), f"{number}.fr")
        return "\n".join(lines(f"{number}.fr"))

    with ThreadPoolExecutor(4) as threads:
        translations = list(threads.map(translate, range(4)))
    assert translations == [translator.translate(numbered(number)) for number in range(4)]


def test_the_tags_and_confidences_come_with_the_text(translator):
    text = f"The price rose.\n\n{CAUSAL} It is closed since 1990."
    translation = translator.translate_with_tags(text)
    assert translation.text == translator.translate(text)
    assert [(word.line, word.sentence, word.connective, word.tag) for word in translation.words] == [
        (3, CAUSAL, "since", "CAUSE"),
        (3, "It is closed since 1990.", "since", "TEMPORAL"),
    ]
    assert [word.confidence for word in translation.words] == pytest.approx([0.9, 0.9], abs=0.01)


@pytest.mark.moses
@pytest.mark.parametrize(
    ("slow_bytes", "binarise", "says_so"), [(100, False, True), (100, True, False), (10**6, False, False)]
)
def test_a_long_wait_for_text_tables_is_explained(tiny, monkeypatch, caplog, slow_bytes, binarise, says_so):
    rewrite_model(system(), "tagged", model=tiny, binarise=binarise)
    monkeypatch.setattr("moses_scripts.translation.decoder._SLOW_TO_LOAD", slow_bytes)
    with caplog.at_level(logging.INFO), Translator("tagged") as translator:
        translator.translate(CAUSAL)
    assert ("--binarise" in caplog.text) == says_so
