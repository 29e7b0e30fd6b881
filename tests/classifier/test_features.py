import pytest
from nltk import Tree

from mtconn import MtconnError
from mtconn.classifier.features.batch import Batch
from mtconn.classifier.features.columns import stacked
from mtconn.classifier.features.groups import GROUPS, add_translation
from mtconn.classifier.features.occurrence import Occurrence
from mtconn.classifier.features.syntax import add_trees
from mtconn.classifier.recipes import ANY_LANGUAGE_GROUPS, RECIPES
from mtconn.lexicon.lexicon import load_lexicon
from mtconn.text.connectives import AMBIGUOUS, ConnectiveSpan
from mtconn.text.tokens import Sentence
from tests.support import FIXTURES, needs_parser, needs_wordnet
from tests.support.commands import fail

TREE = "(S (NP (PRP We)) (VP (VBD left) (, ,) (SBAR (IN since) (S (NP (PRP it)) (VP (VBD rained))))) (. .))"


def extracted(group, occurrences):
    """The sorted features of each occurrence."""
    batch = Batch(occurrences, clusters={"we": "1"})
    bag = stacked(GROUPS[group].extract(batch))
    padded_rows = bag.values[bag.codes.T]
    return [sorted(filter(None, row)) for row in padded_rows]


def features(group, sentence):
    """The features of the first connective in a sentence or a line."""
    if isinstance(sentence, str):
        sentence = Sentence.of(sentence)
    span = AMBIGUOUS.find(sentence.words)[0]
    (found,) = extracted(group, [Occurrence(sentence, span)])
    return set(found)


@pytest.mark.parametrize(
    ("group", "expected"),
    [
        ("connective", {"connective=since"}),
        ("clause-edges", {"first1=we", "first2=it", "last2=rained"}),
        ("punctuation", {"marks=A,CA."}),
        ("syntax", {"pos=IN", "pos2=PRP", "type2=pronoun", "parents=SBAR VP S"}),
        ("categories", {"self=IN", "parent=SBAR", "left=none", "right=S"}),
        ("depth", {"depth=3"}),
        ("pos-bigrams", {"bigram=PRP VBD", "bigram=, IN"}),
        ("production-pairs", {"production=SBAR S", "production=VP VBD"}),
        ("adjacent-marks", {"before=mark", "mark after=False"}),
        ("sequence-pairs", {"sequence=IN S", "sequence=, SBAR"}),
        ("ancestor-sizes", {"size1=2", "size2=3", "size3=3"}),
        ("characters", {"characters=5"}),
        ("neighbours", {"-1=,", "+1+2=it rained"}),
        ("mark-distances", {"from mark=0", "to mark=2", "between=, ."}),
        ("word-classes", {"c+1=PRP"}),
        ("shape", {"place=comma"}),
        ("cues", {"governs=clause", "perfect=False"}),
        ("clause-words", {"pre=left", "in=rained"}),
    ],
)
def test_each_group_alone(group, expected):
    sentence = Sentence.of("We left , since it rained .")
    sentence.tree = Tree.fromstring(TREE)
    assert features(group, sentence) >= expected


@pytest.mark.parametrize("group", sorted({*RECIPES["en"].groups, *RECIPES["eu"].groups, *ANY_LANGUAGE_GROUPS}))
def test_a_neighbour_in_the_batch_changes_no_feature(group):
    lines = ["since", "While he has been eating , we left since 1990", "yet , yet that while", "it has"]
    sentences = [Sentence.of(line) for line in lines]
    occurrences = [
        Occurrence(sentence, ConnectiveSpan(word, start, start + 1))
        for sentence in sentences
        for start, word in enumerate(sentence.words)
    ]
    occurrences.append(occurrences[3]._replace(arguments=(["prices", "rose"], [])))
    alone = [extracted(group, [occurrence])[0] for occurrence in occurrences]
    assert extracted(group, occurrences) == alone


def test_a_fronted_clause_is_the_second_one():
    assert features("clause-edges", "While he ate , we left .") == {"first1=we", "last1=left", "first2=he", "last2=ate"}


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("demand grows as the population ages .", "changing"),
        ("as the report says , it is late .", "saying"),
        ("he waved as he hurried past .", "moving"),
        ("she smiled as she stepped in .", "moving"),
        ("it is known as the great fall .", "none"),
    ],
)
def test_a_verbs_kind_is_found_in_any_form_but_not_in_a_noun(line, kind):
    sentence = Sentence.of(line)
    start = sentence.words.index("as")
    (found,) = extracted("verb-kinds", [Occurrence(sentence, ConnectiveSpan("as", start, start + 1))])
    assert f"k {kind}" in found


def test_the_other_half_of_a_comparison_is_sought_up_to_a_comma():
    sentence = Sentence.of("the same street as mine , as ever")
    near, parted = extracted("comparisons", [Occurrence(sentence, ConnectiveSpan("as", at, at + 1)) for at in (3, 6)])
    assert "opener=same then=NN" in near
    assert "opener= then=" in parted


def test_only_some_words_have_their_clauses_compared():
    sentence = Sentence.of("we left when it rained , while they stayed")
    spans = [ConnectiveSpan("when", 2, 3), ConnectiveSpan("while", 6, 7)]
    of_when, of_while = extracted("clause-pair", [Occurrence(sentence, span) for span in spans])
    assert not of_when
    assert "first2=they" in of_while


def test_tense_aspect_time_and_order():
    found = features("temporal", "prices have risen since the war began in 1990 .")
    assert found >= {"tense1=present perfect", "tense2=past", "order=before", "time2=year"}


@pytest.mark.parametrize(
    ("output", "sense"),
    [("bien qu&apos; il pleuve ||| 0-0 0-1", "CONCESSION"), ("alors qu&apos; il pleut", "NONE"), ("il pleut", "NONE")],
)
def test_a_missing_or_ambiguous_translation_is_none(output, sense):
    sentence = Sentence.of("although it rains")
    add_translation(sentence, output, load_lexicon("fr"))
    assert f"translated sense={sense}" in features("translation", sentence)


@needs_wordnet
def test_antonyms_across_the_clauses():
    assert "antonym=cold hot" in features("wordnet", "the day is hot while the night is cold .")
    assert "antonyms=0" in features("wordnet", "the car is red while the soup is cold .")


def test_missing_wordnet_names_its_install_command(tmp_path):
    hidden = dict.fromkeys(("WNSEARCHDIR", "NLTK_DATA", "HOME"), tmp_path)
    arguments = [FIXTURES / "release-1/training.tsv", "--features", "wordnet"]
    assert "nltk.downloader wordnet" in fail("mtconn-train", *arguments, env=hidden)


@needs_parser
def test_a_parse_keeps_the_tokens():
    sentence = Sentence.of("we left because of it , since it didn &apos;t stop .")
    add_trees([sentence], "en")
    assert len(sentence.tree.leaves()) == len(sentence.tokens)
    assert "pos=IN" in features("syntax", sentence)


def test_a_missing_parser_names_its_install_command():
    pytest.importorskip("spacy")
    with pytest.raises(MtconnError, match="spacy download xx_core_news_sm"):
        add_trees([Sentence.of("a")], "xx")


def test_a_line_too_long_to_parse_is_refused():
    with pytest.raises(MtconnError, match="starts 'a a a a a a' has more than 20,000 tokens"):
        add_trees([Sentence.of("a " * 20_001)], "en")
