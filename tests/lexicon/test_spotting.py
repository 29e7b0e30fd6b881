import pytest

from mtconn import Bitext, MtconnError, spot_corpus
from mtconn.lexicon.labels import read_labels
from mtconn.lexicon.lexicon import load_lexicon
from mtconn.lexicon.spotter import Spotter
from tests.support import write
from tests.support.commands import succeed

FRENCH_TO_ENGLISH = [
    "# source: fr",
    "connective\ttranslation\tsenses\tlanguage",
    "alors que\twhereas\tcontrast\ten",
    "alors que\twhen\ttemporal",
    "comme\tsince\tcause",
]
PAIRS = [
    "Comme l’eau monte, on part.\tSince the water is rising, we leave.",
    "Il dort alors que je lis.\tHe sleeps whereas I read.",
    "Rien ici.\tNothing here.",
]


def test_a_lexicon_names_its_own_words_in_any_source_language():
    succeed("mtconn-spot", write("c.tsv", PAIRS), "--raw", "--target", write("fr-en.tsv", FRENCH_TO_ENGLISH), "-o", "x")
    labels = list(read_labels("x"))
    assert [(row.line, row.span.connective, row.sense) for row in labels] == [
        (1, "comme", "CAUSE"),
        (2, "alors que", "CONTRAST"),
    ]
    assert labels[0].sentence.words[:3] == ["comme", "l'", "eau"]


def test_each_connective_of_a_long_line_gets_its_own_translation():
    lexicon = load_lexicon("fr")
    source = "since it rained , since then ,".split() * 100
    target = "puisque il pleut , depuis lors ,".split() * 100
    spans = [span for span in lexicon.inventory.find(source) if span.connective == "since"]
    for links in ([], [(position, position) for position in range(len(source))]):
        hits = map(Spotter(lexicon, len(source), target, links).spot, spans)
        assert [hit.start for hit in hits] == [span.start for span in spans]


def test_a_link_outweighs_nearness():
    lexicon = load_lexicon("fr")
    target = "depuis a b c d e f puisque".split()
    (hit,) = map(Spotter(lexicon, 2, target, [(0, 7), (1, 0), (1, 1)]).spot, lexicon.inventory.find(["since", "x"]))
    assert hit.translation.sense == "CAUSE"


@pytest.mark.parametrize(
    ("pair", "message"),
    [
        ("since it rained ||| ya que llovía", "no lexicon translates en to es"),
        (
            "puisqu' il pleut ||| since it rains",
            "the target language is en, which the source should be; swap the two sides",
        ),
    ],
)
def test_the_wrong_languages_are_refused(pair, message):
    with pytest.raises(MtconnError, match=message):
        spot_corpus(Bitext([pair], alignment=["0-0"]), "labels.tsv")


def test_an_output_may_be_named_like_a_shipped_lexicon_but_not_replace_one_s_own():
    corpus = Bitext(["since it rained ||| puisqu' il pleuvait"], alignment=["0-0"])
    spot_corpus(corpus, "fr")
    assert [row.sense for row in read_labels("fr")] == ["CAUSE"]
    own = write("own.tsv", FRENCH_TO_ENGLISH)
    with pytest.raises(MtconnError, match="own"):
        spot_corpus(corpus, "labels.tsv", target=own, counted_lexicon=own)
