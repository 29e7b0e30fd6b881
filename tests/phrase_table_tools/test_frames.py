"""Entries for tags that carry a frame."""

import pytest

from mtconn import Tagger
from phrase_table_tools import rewrite_model
from tests.support import write
from tests.support.rewriting import SINCE, entries, rewritten, system


def entry(source, target, links="0-0"):
    return f"{source} ||| {target} ||| 0.5 0.5 0.5 0.5 ||| {links} ||| 2 2 1"


@pytest.mark.parametrize(
    ("line", "tag"),
    [
        ("prices have doubled since 1990 .", "TIME-NOUN"),
        ("prices have doubled since the new law came into force .", "TIME-CLAUSE"),
        ("since the road was closed , we took the train .", "CAUSE-CLAUSE"),
        ("he resigned after the bank had lost its licence .", "TIME-CLAUSE"),
        ("he resigned after the vote .", "TIME-NOUN"),
        ("we cut costs while raising wages .", "TIME-ING"),
        ("the flat , although very small , is bright .", "CONCESSION-PHRASE"),
        ("the match was cancelled because of the rain .", "CAUSE-NOUN"),
        ("she works as a nurse .", "ROLE-NOUN"),
    ],
)
def test_en_tags_the_sense_and_the_frame(line, tag):
    assert [decision.tag for decision in Tagger("en").label(line)] == [tag]


@pytest.mark.parametrize(
    "line",
    [
        "as things stand , the plan will fail .",
        "as it happens , I know her .",
        "be that as it may , we must vote .",
        "the text , as it stands , is too long .",
        "he is , as it were , our memory .",
        "even as we speak , the river is rising .",
        "but after what Tom did , he cannot stay .",
        "she likes this school so much .",
    ],
)
def test_en_leaves_a_set_phrase_to_the_table(line):
    assert Tagger("en", threshold=0).tag(line) == line


def test_a_set_phrase_does_not_hide_a_cause_that_starts_alike():
    assert "as_CAUSE-CLAUSE it may" in Tagger("en").tag("take a coat , as it may be cold outside .")


def test_a_frame_keeps_only_the_translations_that_suit_it():
    table = rewritten([*SINCE, entry("since", "depuis que", "0-0 0-1")])
    assert entries(table, "since_TIME-NOUN").keys() == {"depuis"}
    assert entries(table, "since_TIME-CLAUSE").keys() == {"depuis que", "depuis qu&apos;"}


@pytest.mark.parametrize(
    ("language", "word", "tag", "right", "wrong"),
    [
        ("fr", "though", "CONCESSION-CLAUSE", "même si", "si"),
        ("fr", "though", "CONCESSION-PHRASE", "bien que", "même si"),
        ("fr", "until", "TIME-CLAUSE", "avant que", "tant que"),
        ("fr", "as", "TIME-CLAUSE", "alors que", "à mesure que"),
        ("fr", "so", "RESULT-CLAUSE", "de sorte que", "de sorte"),
        ("de", "while", "CONCESSION-CLAUSE", "obwohl", "während"),
        ("de", "while", "TIME-ING", "während", "ohne"),
        ("de", "though", "CONTRAST-ADVERB", "jedoch", "obwohl"),
        ("de", "after", "TIME-CLAUSE", "nachdem", "nach"),
        ("de", "as", "TIME-CLAUSE", "während", "da"),
        ("de", "before", "TIME-ADVERB", "zuvor", "vor"),
        ("de", "until", "TIME-CLAUSE", "bis", "solange"),
    ],
)
def test_a_tag_withholds_a_translation_that_moses_would_misuse(language, word, tag, right, wrong):
    table = rewritten([entry(word, right), entry(word, wrong)], target=language)
    offered = entries(table, f"{word}_{tag}")
    assert right in offered
    assert wrong not in offered


def test_a_connective_is_joined_to_the_verb_form_that_it_governs():
    verbs = [entry("raising", target) for target in ("augmentant", "en levant", "augmenter", "hausse")]
    table = rewritten([*SINCE, *verbs, entry("voting", "voter"), entry("voting", "voté")])
    assert entries(table, "while_TIME-ING raising").keys() == {"tout en augmentant", "tout en levant"}
    assert entries(table, "while_TIME-ING also raising").keys() == {"tout en augmentant", "tout en levant"}
    assert entries(table, "before_TIME-ING raising").keys() == {"avant d&apos; augmenter"}
    assert entries(table, "before_TIME-ING voting").keys() == {"avant de voter"}
    assert entries(table, "after_TIME-ING voting").keys() == {"après avoir voté"}
    assert "before_TIME-ING voting ||| avant de voter ||| 0.05 0.5 1 0.5 ||| 0-0 0-1 1-2 ||| 2 2 1" in table


def test_a_passive_is_not_joined_to_a_connective_as_if_it_were_active():
    table = rewritten([*SINCE, entry("being attacked", "attaqué", "1-0"), entry("attacking", "attaqué")])
    assert entries(table, "after_TIME-ING attacking").keys() == {"après avoir attaqué"}
    assert not entries(table, "after_TIME-ING being attacked")


def test_a_governing_translation_without_its_verb_is_a_last_resort():
    table = rewritten([*SINCE, entry("while", "tout en", "0-0 0-1")])
    assert entries(table, "while_TIME-ING") == {"tout en": "5e-05 0.5 1 0.5"}
    assert entries(table, "while_SIMULTANEITY") == {"tout en": "0.5 0.5 1 0.5"}


def test_a_clauses_entry_may_leave_its_verb_to_the_next_one():
    table = rewritten([*SINCE, entry("before", "avant de", "0-0 0-1"), entry("before we", "avant de", "0-0 1-1")])
    assert entries(table, "before_TIME-CLAUSE we")["avant de"].split()[0] == "0.15"
    assert entries(table, "before_TIME-CLAUSE")["avant de"].split()[0] == "1.5e-05"
    assert entries(table, "before_TIME-ING we")["avant de"].split()[0] == "5e-05"


def test_a_word_before_the_connective_is_no_subject_of_its_clause():
    table = rewritten([*SINCE, entry(", before", ", avant de", "0-0 1-1 1-2")])
    assert entries(table, ", before_TIME-CLAUSE")[", avant de"].split()[0] == "1.5e-05"


def test_a_word_without_rows_loses_its_tags_and_a_stray_tag_changes_nothing():
    lexicon = write("own.csv", ["connective,translation,senses,weights", "after,après que,,TIME-CLAUSE"])
    rewrite_model(system(SINCE), "tagged", target=lexicon)
    line = "since it rained , we left after the match had ended ."
    assert Tagger("tagged").tag(line) == line.replace("after", "after_TIME-CLAUSE")
    assert entries(rewritten(SINCE, target=lexicon), "since_CAUSE-CLAUSE") == entries(SINCE, "since")


def test_a_lexicon_without_frames_gets_the_model_without_them():
    lexicon = write("own.csv", ["connective,translation,senses", "since,car,cause", "since,depuis,temporal"])
    rewrite_model(system(SINCE), "tagged", target=lexicon)
    assert Tagger("tagged").tag("since it rained , we left .") == "since_CAUSE it rained , we left ."


def test_a_verb_that_translates_no_source_word_is_not_made_up():
    linked = entry("while keeping", "tout en préservant", "0-0 0-1 1-2")
    bare = [entry("while", target, "0-0 0-1") for target in ("tout en", "tout en préservant")]
    table = rewritten([*SINCE, *bare, linked])
    assert entries(table, "while_TIME-ING").keys() == {"tout en"}
    assert "tout en préservant" in entries(table, "while_TIME-ING keeping")
