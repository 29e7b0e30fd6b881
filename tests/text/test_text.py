import pytest

from mtconn import MtconnError
from mtconn.lexicon.lexicon import load_lexicon
from mtconn.text.connectives import AMBIGUOUS, PDTB100, Inventory
from mtconn.text.links import parse_links
from mtconn.text.tags import default_tag_set
from mtconn.text.tokens import plain_words
from tests.support import as_saved, write

LEXICON = "connective\ttranslation\tsenses\nsince\tya que\tcause\nsince\tdesde\ttemporal\n"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("WHILE it rained", ["while"]),
        ("Even Though it rained , though", ["even though", "though"]),
        ("as though it rained", []),
        ("tea rather than coffee", []),
        ("for a while , it was worth while", []),
        ("worthwhile sincerely yeti", []),
        ("while|IN he|PRP", ["while"]),
    ],
)
def test_finds_connectives_but_not_their_lookalikes(line, expected):
    assert [candidate.connective for candidate in AMBIGUOUS.find(plain_words(line))] == expected


def test_the_inventories_have_their_sizes():
    assert (len(AMBIGUOUS.connectives), len(set(PDTB100))) == (15, 100)


def test_paired_and_multi_word_connectives():
    found = Inventory(PDTB100).find(plain_words("if it rains , then we stay , for example"))
    assert [(c.connective, c.positions) for c in found] == [("if … then", (0, 4)), ("for example", (8, 9))]


@pytest.mark.parametrize("words", [["当", "他", "来", "的", "时候"], ["当", "他", "来", "的时候"]])
def test_chinese_connectives_match_under_any_segmentation(words):
    (found,) = Inventory(["当 … 的时候"], "zh").find(words)
    assert found.paired == (3, len(words))


@pytest.mark.parametrize("spelling", ["bien qu&apos; il", "bien qu' il", "bien qu ’ il", "Bien qu &apos; il"])
def test_every_spelling_of_an_elision_is_one_translation(spelling):
    (hit,) = load_lexicon("fr").hits("although", plain_words(spelling))
    assert (hit.translation.forms[0], hit.translation.sense) == ("bien que", "CONCESSION")


def test_a_form_can_need_the_next_word():
    hits = [load_lexicon("fr").hits("while", plain_words(text)) for text in ("s&apos; il", "s&apos; ouvre")]
    assert [[(hit.start, hit.end) for hit in each] for each in hits] == [[(0, 1)], []]


@pytest.mark.parametrize("target", ["fr", "de"])
def test_shipped_lexicons_translate_every_known_tag(target):
    lexicon = load_lexicon(target)
    assert [(c, tag) for c, tag in default_tag_set().pairs if not lexicon.options(c, tag)] == []


@pytest.mark.parametrize("way", as_saved(LEXICON))
def test_a_lexicon_reads_the_same_however_it_is_saved(way):
    translations = load_lexicon(write("own.tsv", as_saved(LEXICON)[way])).translations
    assert [(t.forms, t.sense) for t in translations] == [(("ya que",), "CAUSE"), (("desde",), "TEMPORAL")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LEXICON + "since\tx\tcausal\n", "line 4: unknown sense CAUSAL; write CAUSE"),
        (LEXICON + "since\tya que, puesto que\tcause\n", "line 4: .* looks like a list"),
        (LEXICON + "since\tdesde\tcause\n", "line 4: 'desde' is on line 3 too"),
        (LEXICON + "since\tx\n", "line 4: no sense"),
        (LEXICON + "# a comment\n#REF!\tx\tcause\n", "line 5: '#REF!' is no connective"),
        ("# mtconn lexicon 9\n" + LEXICON, "format 9 is newer"),
        ("since\tdesde\ttemporal\n", "no header row"),
    ],
)
def test_a_bad_lexicon_is_named_with_its_line(content, message):
    with pytest.raises(MtconnError, match=f"own.tsv.*{message}"):
        load_lexicon(write("own.tsv", content))


@pytest.mark.parametrize("text", ["0-2", "2-0", "0:1", "-1-0", "0-1p"])
def test_bad_links_are_refused(text):
    with pytest.raises(ValueError, match="link"):
        parse_links(text, 2, 2)
