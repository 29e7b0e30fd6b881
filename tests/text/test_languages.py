"""The one check of a text's language."""

import pytest

from mtconn import MtconnError
from mtconn.text.languages import in_language, likely_language, other_language

GERMAN = [
    "Weil die Straße gesperrt war, haben wir gestern den letzten Zug genommen.",
    "Obwohl es stark regnete, wollten viele Gäste trotzdem lieber draußen sitzen bleiben.",
    "Sie erklärte uns freundlich, warum dieses alte Haus niemals verkauft werden darf.",
    "Nachdem alle gegessen hatten, gingen sie gemeinsam durch einen dunklen Wald zurück.",
    "Vielleicht kommt er morgen früher, falls seine kleine Schwester wieder gesund ist.",
    "Leider konnte niemand genau sagen, wann ihre neuen Nachbarn endlich einziehen würden.",
]
ENGLISH = [
    "Because the road was closed, we took the last train, although it was slow.",
    "Many guests would rather sit outside, unless it rains or until the kitchen shuts.",
]


@pytest.mark.parametrize(
    "lines",
    [
        ["The rules of res judicata, stare decisis, habeas corpus, mens rea and actus reus all apply here."],
        ["pasta", "mozzarella", "pesto", "salami", "ricotta", "ciabatta", "espresso"],
        ["The words 사랑 and 우정 were on the wall."],
        ["Order a car."],
        [f"{number}. Item | {number * 7}" for number in range(500)],
        ["[a](" * 500],
        GERMAN[:1],
        [*GERMAN, *ENGLISH],
    ],
    ids=["Latin terms", "shopping", "Korean words", "short", "numbered", "no words", "one sentence", "a quotation"],
)
def test_little_evidence_refuses_nothing(lines):
    assert other_language(lines, "en") is None


def test_a_whole_text_shows_its_language():
    assert other_language(GERMAN, "en") == "de"
    assert other_language(GERMAN, "de-AT") is None


@pytest.mark.parametrize("chunks", [[GERMAN], [[line] for line in GERMAN], [GERMAN] * 50])
def test_a_stream_is_refused_however_it_arrives(chunks):
    with pytest.raises(MtconnError, match="the language of a looks like de, not en; mend it"):
        list(in_language("a", chunks, "en", "mend it", iter))


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("quorum est", "fr"),
        ("weil die Straße gesperrt war", "de"),
        ("siccome la strada era chiusa, abbiamo preso il treno della sera", "it"),
    ],
)
def test_a_few_words_show_no_rare_language(text, language):
    assert likely_language([text], "fr") == language
